import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { HEAD_LENGTH, kindByName, kindOf, mayHaveShebang } from '../../engine/check/kind';
import { MAX_SCRIPT_BYTES, TOO_LARGE } from '../../engine/check/limits';
import { decodeText, looksBinary, type DecodedText } from '../../engine/text/encoding';
import { causeOf } from './paths';

export type SourceFile =
  | ({ readonly kind: 'text' } & DecodedText)
  | { readonly kind: 'unusable'; readonly why: string }
  | { readonly kind: 'other' };

const START_BYTES = 64 * 1024;
let startBuffer: Buffer | undefined;

/** Reads a file to check. Unless it is `wanted`, a file of another language is left after its first lines. */
export function readSourceFile(file: string, wanted: boolean): SourceFile {
  const known = wanted || kindByName(file) !== undefined;
  if (!known && !mayHaveShebang(file)) return { kind: 'other' };
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    if (!known && !kindOf(file, headOf(descriptor))) return { kind: 'other' };
    const start = readStart(descriptor);
    if (start.length < START_BYTES) return sourceOf(start);
    if (fstatSync(descriptor).size > MAX_SCRIPT_BYTES) return { kind: 'unusable', why: TOO_LARGE };
    return sourceOf(readFileSync(descriptor));
  } catch (error) {
    return { kind: 'unusable', why: `it cannot be read: ${causeOf(error)}` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function sourceOf(bytes: Uint8Array): SourceFile {
  if (bytes.length > MAX_SCRIPT_BYTES) return { kind: 'unusable', why: TOO_LARGE };
  const decoded = decodeText(bytes);
  return looksBinary(decoded.text) ? { kind: 'unusable', why: 'it is a binary file' } : { kind: 'text', ...decoded };
}

/** Most scripts end within it, which spares asking for their size. */
function readStart(descriptor: number): Buffer {
  startBuffer ??= Buffer.allocUnsafe(START_BYTES);
  let length = 0;
  // A short read need not be the end, on a network file system.
  for (let more = 1; more > 0 && length < START_BYTES; length += more) {
    more = readSync(descriptor, startBuffer, length, START_BYTES - length, length);
  }
  return Buffer.from(startBuffer.subarray(0, length));
}

function headOf(descriptor: number): string {
  const head = Buffer.allocUnsafe(HEAD_LENGTH);
  const length = readSync(descriptor, head, 0, HEAD_LENGTH, 0);
  return decodeText(head.subarray(0, length)).text;
}
