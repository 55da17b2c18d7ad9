import { parsePatch, type StructuredPatch } from 'diff';
import { shorten } from '../../text/printable';
import { hunksSummary, needPhrase, type Hunk } from './hunk';

/** A stored patch as the panel shows it. The files with marks come first. */
export interface MarkedPatch {
  readonly summary: string;
  readonly files: readonly { readonly path: string; readonly rows: readonly PatchRow[] }[];
}

/** A line of a unified diff, or the mark of the hunk that starts below it. */
export type PatchRow = string | (Hunk & { readonly phrase: string });

const MOST_LINES = 600;
const LONGEST_LINE = 300;

export function markPatch(patch: string, hunks: readonly Hunk[]): MarkedPatch {
  const parsed = new Map(filesIn(patch).map((file) => [pathOf(file), file]));
  let room = MOST_LINES;
  const files = [...new Set([...hunks.map(({ path }) => path), ...parsed.keys()])].flatMap((path) => {
    const waiting = hunks.filter((hunk) => hunk.path === path).map((hunk) => ({ ...hunk, phrase: needPhrase(hunk) }));
    const lines = linesOf(parsed.get(path));
    const shown = lines.slice(0, room);
    room -= shown.length;
    const rows = shown.flatMap(({ text, line }): PatchRow[] => {
      const due = /^[+-]/.test(text) ? waiting.filter((hunk) => hunk.line <= line).length : 0;
      return [...waiting.splice(0, due), shorten(text, LONGEST_LINE)];
    });
    if (lines.length > shown.length) rows.push(`\\ ${lines.length - shown.length} more lines`);
    return shown.length + waiting.length > 0 ? { path, rows: [...rows, ...waiting] } : [];
  });
  return { summary: hunksSummary(hunks), files };
}

/** Where the text cannot be read, the marks stand alone. */
function filesIn(patch: string): StructuredPatch[] {
  try {
    return parsePatch(patch);
  } catch {
    return [];
  }
}

function pathOf({ oldFileName, newFileName }: StructuredPatch): string {
  return (newFileName === '/dev/null' ? oldFileName : newFileName)?.slice(2) ?? '';
}

/** Each with its place in the patched file. A removed line has the place of the next. */
function linesOf(file: StructuredPatch | undefined): { text: string; line: number }[] {
  return (file?.hunks ?? []).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let line = newStart;
    return [
      { text: `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, line },
      ...lines.map((text) => ({ text, line: /^[ +]/.test(text) ? line++ : line })),
    ];
  });
}
