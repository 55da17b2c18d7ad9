import { Buffer } from 'node:buffer';
import { decodeBuffer, getEncoding } from 'encoding-sniffer';

/** Only a byte order mark counts, so no more than its length is looked at. */
const UNMARKED = { transportLayerEncodingLabel: 'utf-8', maxBytes: 3 };

export interface DecodedText {
  /** Without the byte order mark, and with line ends as they were. */
  readonly text: string;
  readonly bytes: Uint8Array;
}

/** UTF-8, or UTF-16 where a byte order mark says so. Other bytes become U+FFFD, and `editBytes` keeps them. */
export function decodeText(bytes: Uint8Array): DecodedText {
  return { text: decodeBuffer(asBuffer(bytes), UNMARKED), bytes };
}

/** `UTF-8`, `UTF-16LE` or `UTF-16BE`. */
export function encodingOf(bytes: Uint8Array): string {
  return getEncoding(bytes, UNMARKED);
}

export function isUtf16({ text, bytes }: DecodedText): boolean {
  return bytes.length > text.length && encodingOf(bytes) !== 'UTF-8';
}

/** One character for each byte, so that text tools can work on bytes in any encoding. */
export function bytesAsCharacters(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('latin1');
}

/** Only the start counts: a self-extracting script carries its archive after its text. */
export function looksBinary(text: string): boolean {
  return text.slice(0, 1024).includes('\0');
}

function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
