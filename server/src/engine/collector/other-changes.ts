import type { ChangeKind } from '../run/effects';
import { hasChanged, isAtOrBelow, reaches } from '../run/delta';
import type { OtherChange } from './evidence';
import { unfold } from '../run/folding';
import { LOG_FILE } from '../run/logs';
import { holdsSecrets, withoutDigests } from '../run/mask/file-text';
import type { RunRecord } from '../run/plan';
import { namesOf } from '../run/sidecars';

/** Real paths, with their links resolved. */
export interface PathsOfInterest {
  /** Not listed: the names of the live file, and the places that we gave the run to write to. */
  readonly expected: readonly string[];
  readonly watched: readonly string[];
}

/** A record holds at most this many. */
export const MOST_CHANGES = 1000;

const OTHERS_MAY_READ = 0o004;
const WORST_FIRST: readonly ChangeKind[] = ['removed', 'modified', 'renamed', 'mode', 'created', 'touched'];

/** What a run changed that it was not expected to. In a watched path, a cache or temporary file counts too. */
export function otherChanges(run: RunRecord, { expected, watched }: PathsOfInterest): OtherChange[] {
  const places = watched.flatMap(namesOf);
  const isWatched = (change: OtherChange): boolean => places.some((place) => reaches(change, place));
  const inWatched = (watched.length > 0 ? unfold(run.harmless) : [])
    .filter(({ why, path }) => why !== 'sqlite' && why !== 'git-refresh' && !path.includes('/__pycache__'))
    .filter(isWatched);
  // Reading a database may move its log into it, which its own readings know to be no change.
  const onlyRead = run.watched.flatMap(({ seen }) => (hasChanged(seen) ? [] : namesOf(seen.path)));
  const isExpected = (file: string): boolean =>
    onlyRead.includes(file) || expected.some((place) => isAtOrBelow(place, file));
  return [...run.changes, ...inWatched]
    .filter(({ path, from = path }) => !isExpected(path) || !isExpected(from))
    .map((change): OtherChange => {
      const { path, kind, from, before, after, entries, held } = isPrivate(change) ? withoutDigests(change) : change;
      const holdsWatched = unfold([change]).some(isWatched);
      return { path, kind, from, before, after, entries, held, ...(holdsWatched && { watched: true }) };
    });
}

function isPrivate({ path, from = path, before, after }: OtherChange): boolean {
  return [path, from].some(holdsSecrets) || [before, after].some((state) => state && !(state.mode & OTHERS_MAY_READ));
}

/** A list of what would change or what went wrong is empty on a good day. */
export const MAY_BE_EMPTY =
  /\.(?:pid|lock)$|(?:^|[^a-z])(?:previews?|dry-?run|diff|errors|warnings|failures|rejects|skipped)(?:[^a-z/][^/]*)?$/i;

/** Whether a file that was there is gone from its place, emptied or overwritten. A log that is rotated or cleared is not. */
export function removesData({ kind, path, from = path, before, after, overwritten }: OtherChange): boolean {
  const isEmptied = kind === 'modified' && Boolean(before?.bytes) && after?.bytes === 0 && !MAY_BE_EMPTY.test(path);
  return (
    overwritten === true ||
    kind === 'removed' ||
    ((kind === 'renamed' || isEmptied) && !LOG_FILE.test(from.replace(/[.-]\d+(?:\.gz)?$/, '')))
  );
}

/** One list for several runs, with watched paths and lost data first. Each path has the change of the first run that made one. */
export function mergeChanges(changes: readonly OtherChange[]): OtherChange[] {
  const byPath = new Map<string, OtherChange>();
  for (const change of changes) {
    const known = byPath.get(change.path);
    byPath.set(
      change.path,
      known
        ? {
            ...(change.overwritten && !known.overwritten ? change : known),
            legs: [...(known.legs ?? []), ...(change.legs ?? [])],
          }
        : change,
    );
  }
  const rank = ({ watched, kind }: OtherChange): number => (watched ? -1 : WORST_FIRST.indexOf(kind));
  return [...byPath.values()].sort((one, other) => rank(one) - rank(other));
}
