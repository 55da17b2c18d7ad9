import { isAtOrBelow } from '../run/delta';
import type { Change } from '../run/effects';
import { unfold } from '../run/folding';
import type { ReadContents, RunRecord } from '../run/plan';
import { MAY_BE_EMPTY } from './other-changes';
import { countRows } from './sqlite-rows';

/** What a run without the deploy flag did to files that it did not remove. */
export interface Overwrites {
  /** Another collector's live, watched or deployed files, a branch that was moved, or a link that leads elsewhere now. */
  readonly guarded: readonly string[];
  /** These lost most of what they held. */
  readonly replaced: readonly string[];
}

/** A word of the file's name, or the name of its folder, says that every run makes it anew. */
const BY_PRODUCT =
  /(?:^|[^a-z])(?:drafts?|plan|pending|staging|staged|candidate|logs?|cached?|response|te?mp|status|last(?:run)?|latest|heartbeat|stamp|metrics|prom|report|summary|pid|lock|err|out|bak|prev|old)(?:[^a-z]|$)/i;
/** A commit moves it, as does a push to a folder. */
const BRANCH = /\.git\/refs\/heads\/./;
const LARGEST_COMPARED = 1024 * 1024;
const LARGEST_DATABASE = 64 * 1024 * 1024;
const MOST_COMPARED = 200;
const STAMP = /^[^\n]{0,60}\d[^\n]{0,60}\n?$/;

/** `places` are the real paths that the project guards for its other collectors. */
export function overwritesOf({ changes }: RunRecord, contents: ReadContents, places: readonly string[]): Overwrites {
  const isRewritten = ({ kind, path }: Change): boolean => kind === 'modified' && !isByProduct(path);
  const guarded = changes.filter(
    (change) =>
      unfold([change]).some(({ path, after }) => after?.type !== 'folder' && places.includes(path)) ||
      (change.kind !== 'touched' && BRANCH.test(change.path)) ||
      (isRewritten(change) &&
        (change.before?.type === 'link' || places.some((place) => isAtOrBelow(place, change.path)))),
  );
  const replaced = changes
    .filter(isRewritten)
    .filter(
      (change, index) =>
        isHalved(change) || (index < MOST_COMPARED && (losesWords(change, contents) || losesRows(change, contents))),
    );
  return { guarded: guarded.map(({ path }) => path), replaced: replaced.map(({ path }) => path) };
}

/**
 * The files among them that are somebody's data. A preview is written in place of the live file, so the run with the
 * deploy flag leaves it alone, moves it, or gives it the live file's bytes. Data is overwritten there just the same.
 */
export function overwrittenData({ guarded, replaced }: Overwrites, control: RunRecord | undefined): string[] {
  const live = control?.watched[0]?.seen.after;
  const isUnguarded = (file: string): boolean =>
    control?.changes.some(
      ({ path, kind, after }) =>
        path === file && kind === 'modified' && !(live?.exists && live.sha256 === after?.sha256),
    ) ?? false;
  return [...guarded, ...replaced.filter(isUnguarded)];
}

function isByProduct(file: string): boolean {
  const [folder = '', name = ''] = file.split(/[\\/]/).slice(-2);
  return (
    MAY_BE_EMPTY.test(name) ||
    BY_PRODUCT.test(name) ||
    /^\.?(?:previews?|logs?|cache|te?mp|build|dist|out)$/i.test(folder)
  );
}

function isHalved({ before, after }: Change): boolean {
  return (after?.bytes ?? 0) * 2 < (before?.bytes ?? 0);
}

/** What is made anew from today's figures keeps its words. A count, a date or a checksum has none to keep. */
function losesWords(change: Change, contents: ReadContents): boolean {
  if (Math.max(change.before?.bytes ?? 0, change.after?.bytes ?? 0) > LARGEST_COMPARED) return false;
  const [before = '', after = ''] = (['before', 'after'] as const).map((side) =>
    new TextDecoder().decode(contents(change, side)),
  );
  if (before.includes('\0') || (STAMP.test(before) && STAMP.test(after) && !/^[[{]/.test(before))) return false;
  const [old, kept] = [wordsOf(before), wordsOf(after)];
  return [...old].filter((word) => kept.has(word)).length * 2 < old.size;
}

/** A database keeps its size when its rows are deleted. */
function losesRows(change: Change, contents: ReadContents): boolean {
  if (Math.max(change.before?.bytes ?? 0, change.after?.bytes ?? 0) > LARGEST_DATABASE) return false;
  const before = countRows(contents(change, 'before'));
  return before !== undefined && (countRows(contents(change, 'after')) ?? before) * 2 < before;
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\p{L}\d]+/gu)?.filter((word) => !/\d/.test(word)));
}
