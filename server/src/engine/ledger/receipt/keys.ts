import { createPublicKey, type KeyObject } from 'node:crypto';
import { sha256 } from '../../text/digest';

export interface PublicKey {
  /** The sha256 of the key's SPKI bytes. */
  readonly id: string;
  readonly key: KeyObject;
}

export interface KeyPair {
  readonly privateKey: KeyObject;
  readonly publicKey: PublicKey;
}

export function publicKeyOf(key: KeyObject): PublicKey {
  return { id: sha256(key.export({ type: 'spki', format: 'der' })), key };
}

export function keyPairOf(privateKey: KeyObject): KeyPair {
  return { privateKey, publicKey: publicKeyOf(createPublicKey(privateKey)) };
}
