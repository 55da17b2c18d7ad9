import { Buffer } from 'node:buffer';
import type { ChangeTexts, ListedChange } from '../ledger/rehearsal';
import { decodeText, looksBinary } from '../text/encoding';
import type { Change } from './effects';
import type { Folded } from './folding';
import type { ReadContents } from './plan';
import type { Masker } from './mask/masker';
import { diffTexts } from './text-diff';
import { maskBothSides, withoutDigests } from './mask/file-text';

const LARGEST_FILE_BYTES = 1024 * 1024;
const MOST_BYTES = 8 * 1024 * 1024;
const MOST_FILES = 2000;
const MOST_DIFFS = 50;

/** How the text of a run's changes is read. */
export interface TextSource {
  readonly contents: ReadContents;
  readonly mask: Masker;
  /** Why no text of this file may be kept, as words that can follow "since". */
  readonly whyPrivate: (change: Change) => string | undefined;
}

/** Adds to `texts` the masked text before and after of one run's first changes, and gives the very first a diff. */
export function keepTexts(
  changes: readonly Folded[],
  { contents, mask, whyPrivate }: TextSource,
  texts: ChangeTexts[],
): ListedChange[] {
  const left = { bytes: MOST_BYTES, files: MOST_FILES, diffs: MOST_DIFFS };
  const keep = <Item extends Change>(change: Item): Item & ListedChange => {
    const sizes = [change.before?.bytes ?? 0, change.after?.bytes ?? 0] as const;
    if (!changesBytes(change)) return change;
    const hasRoom = left.files > 0 && sizes[0] + sizes[1] <= left.bytes;
    const secret = whyPrivate(change);
    if (secret) return { ...withoutDigests(change), noDiff: secret };
    if (Math.max(...sizes) > LARGEST_FILE_BYTES) return { ...change, noDiff: 'it is larger than 1 MiB' };
    if (!hasRoom) return { ...change, noDiff: 'the run changed too many files' };
    left.files--;
    left.bytes -= sizes[0] + sizes[1];
    const [before, after] = [textOf(change, 'before', contents), textOf(change, 'after', contents)];
    if (before === undefined || after === undefined) return { ...change, noDiff: 'it is not readable text' };
    const masked = maskBothSides(change.path, { before, after }, mask);
    const diff = left.diffs-- > 0 && diffTexts(Buffer.from(masked.before), Buffer.from(masked.after))?.diff;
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
