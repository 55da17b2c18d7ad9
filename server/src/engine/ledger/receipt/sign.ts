import { Buffer } from 'node:buffer';
import { sign } from 'node:crypto';
import canonicalize from 'canonicalize';
import { UndecidedError } from '../../errors';
import { storedJson } from '../json';
import { MAX_RECEIPT_BYTES, PAYLOAD_TYPE, receiptId, signedBytes } from './envelope';
import type { KeyPair } from './keys';
import type { GateStatement } from './statement';

export interface SignedReceipt {
  readonly id: string;
  readonly text: string;
}

/** The payload is canonical JSON and Ed25519 uses no randomness, so one statement always gives the same bytes. */
export function signReceipt(statement: GateStatement, { privateKey, publicKey }: KeyPair): SignedReceipt {
  const payload = Buffer.from(canonicalize(statement) ?? '');
  const text = storedJson({
    payloadType: PAYLOAD_TYPE,
    payload: payload.toString('base64'),
    signatures: [{ keyid: publicKey.id, sig: sign(null, signedBytes(payload), privateKey).toString('base64') }],
  });
  if (text.length > MAX_RECEIPT_BYTES) {
    throw new UndecidedError(`The receipt would pass the limit of ${MAX_RECEIPT_BYTES >> 20} MB, so none is signed.`);
  }
  return { id: receiptId(payload), text };
}
