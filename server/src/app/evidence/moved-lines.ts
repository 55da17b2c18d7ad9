import { readFileSync } from 'node:fs';
import { diffArrays } from 'diff';
import { sha256 } from '../../engine/text/digest';
import { textOnDisk } from './editor';

const MOST_EDITS = 1000;

/** A file's text, while it still has the bytes that a record names. */
export function textAsRecorded(file: string, recordedSha256: string | undefined): string | undefined {
  const text = textOnDisk(file);
  try {
    return text !== undefined && sha256(readFileSync(file)) === recordedSha256 ? text : undefined;
  } catch {
    return undefined;
  }
}

/** For each line of `before` that `now` still has, where it stands there. Lines start at 0, and may be indented anew. */
export function movedLines(before: string, now: string): Map<number, number> {
  const linesOf = (text: string): string[] => text.split(/\r\n?|\n/).map((line) => line.trim());
  const moved = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(linesOf(before), linesOf(now), { maxEditLength: MOST_EDITS }) ??
    []) {
    if (!added && !removed) for (let line = 0; line < count; line++) moved.set(from + line, to + line);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return moved;
}
