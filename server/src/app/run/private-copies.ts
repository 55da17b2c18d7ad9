import { readFileSync } from 'node:fs';
import type { Masker } from '../../engine/run/mask/masker';
import { decodeText } from '../../engine/text/encoding';
import { statIfPresent } from '../../host/files/paths';

const MOST_FILES = 2000;
const MOST_BYTES = 32 * 1024 * 1024;
/** Shorter lines, such as `}` or `done`, are alike in all files. */
const LINE = /\S[^\r\n]{6,}\S/g;

const readBy = new WeakMap<Masker, Set<string>>();

export function notePrivateRead(mask: Masker, file: string): void {
  const files = readBy.get(mask) ?? new Set();
  if (files.size < MOST_FILES) readBy.set(mask, files.add(file));
}

/** Tells whether a text comes mostly from the private files that were read, as after `cat`, `sort` or `grep`. */
export function copyFinder(mask: Masker): (content: () => Uint8Array | undefined) => boolean {
  let known: Set<string> | undefined;
  return (content) => {
    known ??= linesOfAll(readBy.get(mask) ?? []);
    const lines = known.size > 0 ? linesOf(content()) : [];
    return lines.length > 0 && lines.filter((line) => known?.has(line)).length * 2 >= lines.length;
  };
}

function linesOfAll(files: Iterable<string>): Set<string> {
  const lines = new Set<string>();
  let left = MOST_BYTES;
  for (const file of files) {
    const size = statIfPresent(file)?.size ?? Infinity;
    if (size > left) continue;
    left -= size;
    try {
      for (const line of linesOf(readFileSync(file))) lines.add(line);
    } catch {
      // What we cannot read, the command cannot either.
    }
  }
  return lines;
}

function linesOf(bytes: Uint8Array | undefined): string[] {
  return (bytes && decodeText(bytes).text.match(LINE)) ?? [];
}
