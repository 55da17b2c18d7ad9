import { isUtf8 } from 'node:buffer';
import { plural } from '../text/printable';

const LONGEST = 400;

/**
 * The start of a text. Secrets are masked later, by their whole value or their shape, so the cut never falls inside
 * a word or a quoted string.
 */
export function excerpt(text: string): string {
  if (text.length <= LONGEST) return text;
  let end = 0;
  for (const { 0: piece, index } of text.slice(0, LONGEST + 1).matchAll(PIECE)) {
    if (index + piece.length > LONGEST) break;
    end = index + piece.length;
  }
  return `${text.slice(0, end).trimEnd()}…`;
}

const PIECE = /"(?:[^"\\]|\\.?)*"?|'[^']*'?|>[^<]*|[^\s"'>,&?]+|./gs;

/** `start` holds the first of its `bytes`. */
export function bodyExcerpt(start: Buffer, bytes = start.length): string | undefined {
  if (bytes === 0) return undefined;
  // A character may lie across the end.
  const whole = [0, 1, 2, 3].map((less) => start.subarray(0, 4 * LONGEST + 8 - less)).find((part) => isUtf8(part));
  const text = whole?.toString();
  return text === undefined || /[\0-\x08]/.test(text) ? `${plural(bytes, 'byte')} of data` : excerpt(text);
}
