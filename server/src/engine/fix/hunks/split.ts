import { diffArrays } from 'diff';
import { looksBinary } from '../../text/encoding';
import type { Hunk, Need } from './hunk';

/** A hunk, with what it takes to undo it. */
export interface Edit extends Omit<Hunk, keyof Need> {
  /** Where its added lines start, from 0, and what stood there. Absent for a file that is undone whole. */
  readonly undo?: { readonly start: number; readonly lines: readonly string[] };
}

const MOST_EDITS = 4000;

/** Each run of changed lines is one edit. A version is absent where the file is, or where it is no plain file. */
export function editsIn(path: string, before: string | undefined, after: string | undefined): Edit[] {
  const isText = !looksBinary(before ?? '') && !looksBinary(after ?? '');
  const [old, current] = isText && before !== after ? [linesOf(before), linesOf(after)] : [[], []];
  const isComparable = isText && before !== undefined && after !== undefined && before !== after;
  const parts = isComparable ? diffArrays(old, current, { maxEditLength: MOST_EDITS }) : undefined;
  if (!parts) return [{ path, line: 1, endLine: current.length || 1, added: current.length, removed: old.length }];

  const runs: { start: number; added: number; lines: string[] }[] = [];
  let at = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    const isNewRun = !parts[index - 1]?.added && !parts[index - 1]?.removed;
    if ((added || removed) && isNewRun) runs.push({ start: at, added: 0, lines: [] });
    const run = runs.at(-1);
    if (run && added) run.added += value.length;
    if (run && removed) run.lines = run.lines.concat(value);
    else at += value.length;
  }
  return runs.map(({ start, added, lines }) => {
    const line = Math.min(start + 1, current.length || 1);
    return { path, line, endLine: Math.max(line, start + added), added, removed: lines.length, undo: { start, lines } };
  });
}

/** The patched text with these edits, which are in order, taken out. */
export function withoutEdits(after: string, edits: readonly Edit[]): string {
  const lines = linesOf(after);
  let [text, done] = ['', 0];
  for (const { undo, added } of edits) {
    if (!undo) continue;
    text += lines.slice(done, undo.start).join('') + undo.lines.join('');
    done = undo.start + added;
  }
  return text + lines.slice(done).join('');
}

/** Each keeps its line end. */
function linesOf(text = ''): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}
