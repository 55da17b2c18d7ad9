import { Buffer } from 'node:buffer';
import type { ChangeTexts, ListedChange } from '../ledger/rehearsal';
import { decodeText, looksBinary } from '../text/encoding';
import type { Change } from './change';
import type { Folded } from './folding';
import type { ReadContents } from './plan';
import type { Redactor } from './redact';
import { diffTexts } from './text-diff';
import { maskBothSides } from './secrets';

const LARGEST_FILE_BYTES = 1024 * 1024;
const MOST_BYTES = 8 * 1024 * 1024;
const MOST_FILES = 2000;
const MOST_DIFFS = 50;

/** Adds to `texts` the masked text before and after of one run's first changes, and gives the very first a diff. */
export function keepTexts(
  changes: readonly Folded[],
  contents: ReadContents,
  redact: Redactor,
  texts: ChangeTexts[],
): ListedChange[] {
  const left = { bytes: MOST_BYTES, files: MOST_FILES, diffs: MOST_DIFFS };
  const keep = <Item extends Change>(change: Item): Item & ListedChange => {
    const sizes = [change.before?.bytes ?? 0, change.after?.bytes ?? 0] as const;
    const fits = left.files > 0 && Math.max(...sizes) <= LARGEST_FILE_BYTES && sizes[0] + sizes[1] <= left.bytes;
    if (!fits || !changesBytes(change)) return change;
    left.files--;
    left.bytes -= sizes[0] + sizes[1];
    const [before, after] = [textOf(change, 'before', contents), textOf(change, 'after', contents)];
    if (before === undefined || after === undefined) return change;
    const masked = maskBothSides(change.path, { before, after }, redact);
    const diff = left.diffs-- > 0 && diffTexts(Buffer.from(masked.before), Buffer.from(masked.after), String)?.diff;
    return { ...change, text: texts.push(masked) - 1, ...(diff && { diff }) };
  };
  // What is listed comes before what lies inside a new folder.
  return changes.map(keep).map((change) => (change.inside ? { ...change, inside: change.inside.map(keep) } : change));
}

function changesBytes({ kind, before, after }: Change): boolean {
  const isOfFiles = (before?.type ?? 'file') === 'file' && (after?.type ?? 'file') === 'file';
  return isOfFiles && (kind === 'created' || kind === 'modified' || kind === 'removed');
}

function textOf(change: Change, side: 'before' | 'after', contents: ReadContents): string | undefined {
  if (!change[side]) return '';
  const bytes = contents(change, side);
  const text = bytes && decodeText(bytes).text;
  return text === undefined || looksBinary(text) ? undefined : text;
}
