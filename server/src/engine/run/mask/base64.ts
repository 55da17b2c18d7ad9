import { Buffer } from 'node:buffer';

/** In either alphabet, and over the lines into which `base64` and MIME break it. */
const ENCODED = /(?:[\w+/-]{60,}\r?\n){0,2000}[\w+/-]+={0,2}/g;
const SHORTEST_SECRET = 6;
const LONGEST_PART = 48;

/**
 * The characters that stand for a secret inside any longer encoded text. Three bytes make four characters, so they
 * depend on where it starts, and those at its ends also on its neighbours.
 */
export function encodingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  if (bytes.length < SHORTEST_SECRET) return [];
  // Long secrets of one kind often begin alike.
  const part = bytes.subarray(-LONGEST_PART);
  return [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), part])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + part.length) * 4) / 3))
      .replace(/[+/]/g, (mark) => (mark === '+' ? '[+-]' : '[/_]')),
  );
}

/** Replaces each line of every encoded text in which `encodings` finds something. */
export function replaceEncoded(text: string, encodings: RegExp, mask: string): string {
  const holdsOne = (part: string): boolean => encodings.test(part.replace(/\r?\n/g, ''));
  return holdsOne(text) ? text.replace(ENCODED, (run) => (holdsOne(run) ? run.replace(/.+/g, mask) : run)) : text;
}

/** What a secret says if it is encoded text, such as Docker's `auth`, and the password of a `user:password`. */
export function decodingsOf(secret: string): string[] {
  if (!/^[A-Za-z\d+/]{8,}={0,2}$/.test(secret) || secret.length % 4 !== 0) return [];
  const text = Buffer.from(secret, 'base64').toString('latin1').trimEnd();
  return /^[ -~]+$/.test(text) ? [text.replace(/^[\w.@-]+:/, '')] : [];
}
