import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../engine/errors';
import type { KeyPair, PublicKey } from '../../engine/receipt/keys';
import { displayPath } from '../../host/files';
import { defaultKeyFile, ensureKeyPair, publicHalfFile, readKeyPair, readPublicKey } from '../../host/keys';

export type { KeyPair, PublicKey };

/** The key that `named` gives, or else the user's default key, which is made on first use. */
export async function openSigningKey(cwd: string, named?: string): Promise<KeyPair> {
  if (named === undefined) return ensureKeyPair(defaultKeyFile());
  const file = path.resolve(cwd, named);
  if (!existsSync(file)) {
    throw new UsageError(`The key ${displayPath(file, cwd)} does not exist. Make it with gateproof receipts keygen.`);
  }
  return readKeyPair(file);
}

/** The public half of the user's own signing key, or nothing where there is none yet. It makes no key. */
export function ownPublicKeys(cwd: string, namedKey?: string): PublicKey[] {
  const file = namedKey === undefined ? defaultKeyFile() : path.resolve(cwd, namedKey);
  if (existsSync(publicHalfFile(file))) return [readPublicKey(publicHalfFile(file))];
  return existsSync(file) ? [readKeyPair(file).publicKey] : [];
}

export function readPublicKeys(cwd: string, files: readonly string[]): PublicKey[] {
  return files.map((file) => readPublicKey(path.resolve(cwd, file)));
}
