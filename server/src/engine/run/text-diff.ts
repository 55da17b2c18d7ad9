import { structuredPatch } from 'diff';
import { decodeText, looksBinary } from '../text/encoding';
import { shorten } from '../text/printable';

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
  redact: (text: string) => string,
): TextDiff | undefined {
  const [old, current] = [decodeText(before).text, decodeText(after).text];
  if (looksBinary(old) || looksBinary(current)) return undefined;
  const patch = structuredPatch('', '', old, current, '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (!patch) return undefined;
  const lines = patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const shown = lines.slice(0, MOST_LINES).map((line) => shorten(redact(line), LONGEST_LINE));
  const rest = lines.length > MOST_LINES ? [`\\ ${lines.length - MOST_LINES} more lines`] : [];
  return {
    linesAdded: lines.filter((line) => line.startsWith('+')).length,
    linesRemoved: lines.filter((line) => line.startsWith('-')).length,
    diff: [...shown, ...rest].join('\n'),
  };
}
