import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../engine/errors';
import type { KeyPair, PublicKey } from '../../engine/ledger/receipt/keys';
import { ancestors, displayPath } from '../../host/files/paths';
import { defaultKeyFile } from '../../host/ledger/key-files';
import { ensureKeyPair, publicHalfFile, readKeyPair, readPublicKey } from '../../host/ledger/keys';

/** The key that `named` gives, or else the user's default key, which is made on first use. */
export async function openSigningKey(cwd: string, named?: string): Promise<KeyPair> {
  return named === undefined ? ensureKeyPair(defaultKeyFile()) : namedKey(cwd, named);
}

/** The same, but no key is made. */
export function existingSigningKey(cwd: string, named?: string): KeyPair | undefined {
  if (named !== undefined) return namedKey(cwd, named);
  return existsSync(defaultKeyFile()) ? readKeyPair(defaultKeyFile()) : undefined;
}

export interface GeneratedKey {
  readonly keyFile: string;
  readonly publicKeyFile: string;
  readonly keyId: string;
  /** Whether it lies in a git work tree, from where it could be committed. */
  readonly inRepository: boolean;
}

/** Never replaces a key: every receipt that it signed would lose its proof. */
export async function generateKey(cwd: string, named?: string): Promise<GeneratedKey> {
  const keyFile = named === undefined ? defaultKeyFile() : path.resolve(cwd, named);
  const publicKeyFile = publicHalfFile(keyFile);
  const taken = [keyFile, publicKeyFile].find((file) => existsSync(file));
  if (taken) {
    throw new UsageError(
      `${displayPath(taken, cwd)} exists, and a key is never replaced. Name another file with --key.`,
    );
  }
  const { publicKey } = await ensureKeyPair(keyFile);
  const inRepository = named !== undefined && [...ancestors(keyFile)].some((dir) => existsSync(path.join(dir, '.git')));
  return { keyFile, publicKeyFile, keyId: publicKey.id, inRepository };
}

/** The public half of the user's own signing key, or nothing where there is none yet. It makes no key. */
export function ownPublicKeys(cwd: string, named?: string): PublicKey[] {
  const file = named === undefined ? defaultKeyFile() : path.resolve(cwd, named);
  if (existsSync(publicHalfFile(file))) return [readPublicKey(publicHalfFile(file))];
  return existsSync(file) ? [readKeyPair(file).publicKey] : [];
}

export function readPublicKeys(cwd: string, files: readonly string[]): PublicKey[] {
  return files.map((file) => readPublicKey(path.resolve(cwd, file)));
}

function namedKey(cwd: string, named: string): KeyPair {
  const file = path.resolve(cwd, named);
  if (!existsSync(file)) {
    throw new UsageError(`The key ${displayPath(file, cwd)} does not exist. Make it with gateproof receipts keygen.`);
  }
  return readKeyPair(file);
}
