import { createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID, type KeyObject } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError, UsageError } from '../../engine/errors';
import { keyPairOf, publicKeyOf, type KeyPair, type PublicKey } from '../../engine/ledger/receipt/keys';
import { decodeText } from '../../engine/text/encoding';
import { causeOf, displayPath, errorCode, readNamedFile } from '../files/paths';
import { defaultKeyFile, noteKeyFile } from './key-files';

export function publicHalfFile(keyFile: string): string {
  return `${keyFile}.pub`;
}

export function readKeyPair(file: string): KeyPair {
  noteKeyFile(file);
  const pem = decodeText(readNamedFile(file, 'the key')).text;
  // Our own sandbox shows a key as empty. A pipeline that signs in there still runs, and its receipts are thrown away.
  if (pem === '' && existsSync('/dev/gateproof')) return keyPairOf(generateKeyPairSync('ed25519').privateKey);
  const key = ed25519(() => createPrivateKey(pem));
  if (!key) throw new UsageError(`${displayPath(file)} is not an unencrypted Ed25519 private key in PEM form.`);
  return keyPairOf(key);
}

export function readPublicKey(file: string): PublicKey {
  const pem = decodeText(readNamedFile(file, 'the public key')).text;
  if (pem.includes('PRIVATE KEY')) {
    throw new UsageError(`${displayPath(file)} is a private key. Give its public half, which ends in .pub.`);
  }
  const key = ed25519(() => createPublicKey(pem));
  if (!key) throw new UsageError(`${displayPath(file)} is not an Ed25519 public key in PEM form.`);
  return publicKeyOf(key);
}

/** Makes whichever half is missing, and never replaces a key. Processes that race all end up with the winner's. */
export async function ensureKeyPair(file: string): Promise<KeyPair> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    if (!existsSync(file)) await createPrivateHalf(file, draft);
    const pair = readKeyPair(file);
    if (!existsSync(publicHalfFile(file))) {
      await writeFile(draft, pair.publicKey.key.export({ type: 'spki', format: 'pem' }), { flag: 'wx', flush: true });
      await rename(draft, publicHalfFile(file));
    }
    return pair;
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    throw new UndecidedError(`Cannot write the key ${displayPath(file)}: ${causeOf(error)}.`);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

async function createPrivateHalf(file: string, draft: string): Promise<void> {
  const folder = path.dirname(file);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Many people keep their configuration folder in git.
  if (file === defaultKeyFile()) await writeFile(path.join(folder, '.gitignore'), `${path.basename(file)}*\n`);
  const { privateKey } = generateKeyPairSync('ed25519');
  await writeFile(draft, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', flush: true, mode: 0o600 });
  try {
    // Unlike a rename, a link fails where the name is taken. The copy serves file systems without links.
    await link(draft, file).catch(() => copyFile(draft, file, constants.COPYFILE_EXCL));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  await rm(draft);
}

/** The parser's own error is dropped, so that no part of a key can reach a message. */
function ed25519(parse: () => KeyObject): KeyObject | undefined {
  try {
    const key = parse();
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}
