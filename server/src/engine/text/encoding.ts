import { Buffer, isUtf8 } from 'node:buffer';

export interface Encoding {
  readonly name: 'utf8' | 'utf16le' | 'utf16be' | 'latin1';
  readonly byteOrderMark: boolean;
}

export interface DecodedText {
  /** Without the byte order mark, and with line ends as they were. */
  readonly text: string;
  readonly encoding: Encoding;
}

/** Decodes so that `encodeText` gives the same bytes back. Whatever is not Unicode is read as Latin-1. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const marked = buffer.length % 2 === 0 ? utf16ByMark(buffer) : undefined;
  if (marked) {
    const units = marked === 'utf16be' ? Buffer.from(buffer).swap16() : buffer;
    return { text: units.toString('utf16le', 2), encoding: { name: marked, byteOrderMark: true } };
  }
  if (!isUtf8(buffer)) return { text: buffer.toString('latin1'), encoding: { name: 'latin1', byteOrderMark: false } };
  const byteOrderMark = buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf;
  return { text: buffer.toString('utf8', byteOrderMark ? 3 : 0), encoding: { name: 'utf8', byteOrderMark } };
}

export function encodeText(text: string, encoding: Encoding): Uint8Array {
  const marked = encoding.byteOrderMark ? `\uFEFF${text}` : text;
  return encoding.name === 'utf16be' ? Buffer.from(marked, 'utf16le').swap16() : Buffer.from(marked, encoding.name);
}

export function utf16ByMark(bytes: Uint8Array): 'utf16le' | 'utf16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf16be' : undefined;
}

/** Only the start counts: a self-extracting script carries its archive after its text. */
export function looksBinary(text: string): boolean {
  return text.slice(0, 1024).includes('\0');
}
