import { Buffer } from 'node:buffer';
import { verify } from 'node:crypto';
import { problem, success, type Result } from '../../result';
import { isRecord, parseJson } from '../json';
import { sha256 } from '../../text/digest';
import type { PublicKey } from './keys';

export const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
export const MAX_RECEIPT_BYTES = 16 * 1024 * 1024;

/** A DSSE envelope whose signatures have not been checked yet. */
export interface Envelope {
  readonly payload: Uint8Array;
  readonly signatures: readonly { readonly keyId: string; readonly signature: Uint8Array }[];
}

/** `invalid` names a trusted key and does not hold, so the receipt was edited. `untrusted` names another key. */
export type SignatureState = 'verified' | 'invalid' | 'untrusted' | 'unsigned';

export type Signature =
  { readonly state: 'verified'; readonly keyId: string } | { readonly state: Exclude<SignatureState, 'verified'> };

export const SIGNATURE_FAULTS: Readonly<Record<Exclude<SignatureState, 'verified'>, string>> = {
  invalid: 'its signature does not match its payload, so it was edited after signing',
  untrusted: 'its signature was not made by a trusted key',
  unsigned: 'it has no signature',
};

// Each one costs a pass over the payload for every trusted key.
const MAX_SIGNATURES = 16;

export function parseEnvelope(bytes: Uint8Array): Result<Envelope> {
  const json = parseJson(bytes);
  if (!isRecord(json)) return problem('it is cut short or is not a JSON object');
  if (json['payloadType'] !== PAYLOAD_TYPE) return problem(`its payloadType is not ${PAYLOAD_TYPE}`);
  const payload = decodeBase64(json['payload']);
  if (!payload) return problem('its payload is not base64');
  const listed: unknown = json['signatures'];
  if (!Array.isArray(listed)) return problem('it has no list of signatures');
  if (listed.length > MAX_SIGNATURES) return problem(`it has more than ${MAX_SIGNATURES} signatures`);
  const signatures = listed.flatMap((entry: unknown) => {
    if (!isRecord(entry)) return [];
    const signature = decodeBase64(entry['sig']);
    return signature ? [{ keyId: typeof entry['keyid'] === 'string' ? entry['keyid'] : '', signature }] : [];
  });
  return signatures.length === listed.length ? success({ payload, signatures }) : problem('a signature is not base64');
}

/** The key id is not signed, so it only words the failure. Every trusted key is tried. */
export function checkSignature({ payload, signatures }: Envelope, trusted: readonly PublicKey[]): Signature {
  if (signatures.length === 0) return { state: 'unsigned' };
  const signed = signedBytes(payload);
  const signer = trusted.find(({ key }) => signatures.some(({ signature }) => verify(null, signed, key, signature)));
  if (signer) return { state: 'verified', keyId: signer.id };
  return { state: trusted.some(({ id }) => signatures.some(({ keyId }) => keyId === id)) ? 'invalid' : 'untrusted' };
}

/** DSSE's pre-authentication encoding. */
export function signedBytes(payload: Uint8Array): Uint8Array {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

/** A receipt is named after what it says, so writing it twice leaves one. */
export function receiptId(payload: Uint8Array | string): string {
  return sha256(payload).slice(0, 20);
}

/** Takes either alphabet. Node's decoder skips what it does not know, so stray characters are refused here. */
function decodeBase64(text: unknown): Uint8Array | undefined {
  if (typeof text !== 'string') return undefined;
  const digits = text.slice(0, text.endsWith('==') ? -2 : text.endsWith('=') ? -1 : undefined);
  return /[^\w+/-]/.test(digits) || digits.length % 4 === 1 ? undefined : Buffer.from(digits, 'base64');
}
