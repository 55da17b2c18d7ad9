import { randomParts } from './recognise';

const HEADER = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/g;
const FOOTER = '-----END';
const LONGEST_KEY = 16 * 1024;
/** One piece of a line, also where the line ends are written as `\n`. */
const BASE64 = /(?:(?<=\\[rn])|(?<![\\A-Za-z\d+/]))[A-Za-z\d+/]+={0,2}/g;
const BEFORE_FOOTER = /^(?:\\+[rn]|\W){0,40}-----END|^[^\n]{0,8}\r?\n[^\n]{0,80}-----END/;
const FULL_LINE = 40;

/**
 * The encoded text after each private key's header. Code and its tests also name the header alone, so the words that
 * follow one stay.
 */
export function privateKeysIn(text: string): [start: number, end: number][] {
  return [...text.matchAll(HEADER)].flatMap(({ 0: header, index }) => {
    const start = index + header.length;
    const rest = text.slice(start, start + LONGEST_KEY);
    const end = rest.search(/-----(?:END|BEGIN)/);
    const body = end < 0 ? rest : rest.slice(0, end);
    const pieces = [...body.matchAll(BASE64)];
    const isEncoded = (piece: string): boolean => piece.length >= FULL_LINE || randomParts(piece).length > 0;
    const isKey = !/\S[ \t]+\S/.test(body) || pieces.some(([piece]) => isEncoded(piece));
    const isLast = (at: number): boolean => isKey && BEFORE_FOOTER.test(rest.slice(at, at + 100));
    return pieces
      .filter(({ 0: piece, index: at }) => isEncoded(piece) || (piece.length > 1 && isLast(at + piece.length)))
      .map(({ 0: piece, index: at }): [number, number] => [start + at, start + at + piece.length]);
  });
}

/** How much of a growing text can be masked now: all but the lines of a key that has not ended yet. */
export function lengthBeforeOpenKey(text: string): number {
  const start = [...text.matchAll(HEADER)].at(-1)?.index;
  if (start === undefined || text.length - start > LONGEST_KEY || text.includes(FOOTER, start)) return text.length;
  return text.lastIndexOf('\n', start) + 1;
}
