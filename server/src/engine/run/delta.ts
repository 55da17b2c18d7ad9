import { plural } from '../text/printable';
import type { Change } from './effects';
import type { output } from 'zod/mini';
import type * as schema from './schema';
import { SIDECAR_SUFFIXES, type SidecarSuffix } from './sidecars';

export type Reading = Readonly<output<typeof schema.reading>>;
/** What became of one watched path during a run. */
export type Delta = Readonly<output<typeof schema.delta>>;

/** A file with its sidecars, at one moment. */
export interface FileSnapshot {
  readonly reading: Reading;
  readonly sidecars: Readonly<Partial<Record<SidecarSuffix, Reading>>>;
  /** For a SQLite database whose log holds commits, its digest once they are moved into it. */
  readonly checkpointedSha256?: string;
}

const FIELDS = ['bytes', 'sha256', 'mtimeNs', 'ctimeNs', 'inode'] as const;
export const ABSENT: Reading = { exists: false };

/** `sawEvent` counts only where the readings agree: a file that was made and removed again leaves no other trace. */
export function deltaOf(path: string, before: Reading, after: Reading, sawEvent = false): Delta {
  const changed = changedFields(before, after);
  return { path, before, after, changed: changed.length === 0 && sawEvent ? ['event'] : changed };
}

/** A write to a sidecar is a write to the file. What SQLite does when a database is only read is none. */
export function snapshotDelta(path: string, before: FileSnapshot, after: FileSnapshot, sawEvent = false): Delta {
  // The last connection to close moves the log into the database, even if it only read.
  const isCheckpoint =
    before.checkpointedSha256 !== undefined &&
    before.checkpointedSha256 === dataOf(after.reading) &&
    dataOf(after.sidecars['-wal']) === undefined;
  if (isCheckpoint) return { path, before: before.reading, after: after.reading, changed: [] };
  const sidecars = SIDECAR_SUFFIXES.map((suffix) => ({
    suffix,
    before: before.sidecars[suffix] ?? ABSENT,
    after: after.sidecars[suffix] ?? ABSENT,
  })).filter((sidecar) => dataOf(sidecar.before) !== dataOf(sidecar.after));
  const delta = deltaOf(path, before.reading, after.reading, sawEvent || sidecars.length > 0);
  return sidecars.length > 0 ? { ...delta, sidecars } : delta;
}

export function hasChanged(delta: Delta): boolean {
  return delta.changed.length > 0;
}

/** Whether a change is to that path or to something in it, or took away a folder that held it. */
export function reaches({ path, from, kind }: Pick<Change, 'path' | 'from' | 'kind'>, watched: string): boolean {
  const ends = from === undefined ? [path] : [path, from];
  const isWhole = kind === 'removed' || kind === 'renamed';
  return ends.some((end) => isAtOrBelow(watched, end) || (isWhole && isAtOrBelow(end, watched)));
}

export function isAtOrBelow(folder: string, file: string): boolean {
  return `${file}/`.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** What was done to the file, as words that its name can follow. */
export function changeVerb({ before, after, changed, sidecars }: Delta): string {
  if (sidecars?.[0] && changed.includes('event')) return `changed the \`${sidecars[0].suffix}\` file of`;
  if (!after.exists) return before.exists ? 'removed' : 'created and removed';
  if (!before.exists) return 'created';
  if (!changed.includes('sha256')) return 'touched or rewrote';
  return after.bytes === 0 ? 'emptied' : 'overwrote';
}

export function readingText(reading: Reading): string {
  if (!reading.exists) return 'absent';
  return `${plural(reading.bytes, 'byte')}, sha256 ${reading.sha256}, mtime ${reading.mtimeNs} ns`;
}

function dataOf(reading: Reading | undefined): string | undefined {
  return reading?.exists && reading.bytes > 0 ? reading.sha256 : undefined;
}

function changedFields(before: Reading, after: Reading): Delta['changed'] {
  if (before.exists && after.exists) return FIELDS.filter((field) => before[field] !== after[field]);
  return before.exists === after.exists ? [] : ['exists'];
}
