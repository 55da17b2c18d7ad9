import { structuredPatch } from 'diff';
import { decodeText, looksBinary } from '../text/encoding';
import { shorten } from '../text/printable';
import { maskBothSides } from './mask/file-text';
import type { Masker } from './mask/masker';

export interface TextDiff {
  readonly linesAdded: number;
  readonly linesRemoved: number;
  /** In unified form, cut short where it is long. */
  readonly diff: string;
}

const MOST_EDITS = 2000;
const MOST_LINES = 200;
const LONGEST_LINE = 400;

/** Absent for binary content, and for texts so unlike that the comparison would take long. */
export function diffTexts(
  before: Uint8Array,
  after: Uint8Array,
  masking?: { file: string; mask: Masker },
): TextDiff | undefined {
  const plain = { before: decodeText(before).text, after: decodeText(after).text };
  const { before: old, after: current } = masking ? maskBothSides(masking.file, plain, masking.mask) : plain;
  if (looksBinary(old) || looksBinary(current)) return undefined;
  const patch = structuredPatch('', '', old, current, '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (!patch) return undefined;
  const lines = patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const shown = lines.slice(0, MOST_LINES).map((line) => shorten(line, LONGEST_LINE));
  const rest = lines.length > MOST_LINES ? [`\\ ${lines.length - MOST_LINES} more lines`] : [];
  return {
    linesAdded: lines.filter((line) => line.startsWith('+')).length,
    linesRemoved: lines.filter((line) => line.startsWith('-')).length,
    diff: [...shown, ...rest].join('\n'),
  };
}
