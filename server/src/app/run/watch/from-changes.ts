import path from 'node:path';
import type { Change } from '../../../engine/run/effects';
import { ABSENT, deltaOf, isAtOrBelow, reaches, snapshotDelta } from '../../../engine/run/delta';
import type { Delta, Reading } from '../../../engine/collector/evidence';
import { isSqlite, SIDECAR_SUFFIXES } from '../../../engine/run/sidecars';
import { sha256 } from '../../../engine/text/digest';
import { lstatIfPresent, traceLinks } from '../../../host/files/links';
import type { SandboxResult } from '../../../host/sandbox/runner';
import { headerOf, MOST_ENTRIES, type Snapshot } from './snapshot';

export type Effects = Pick<SandboxResult, 'changes' | 'reopened' | 'contentOf'>;

/** What a run in the sandbox did to a path that has no copy of its own to read, from the list of its changes. */
export function deltaFromChanges(name: string, before: Snapshot, effects: Effects): Delta {
  const { changes } = effects;
  const { real, links } = traceLinks(name);
  const relinked = changes.some((change) => links.some((link) => reaches(change, link)));
  if (before.folder === undefined) {
    const sidecars = Object.fromEntries(
      SIDECAR_SUFFIXES.map((suffix) => [suffix, readingAfter(real + suffix, before.sidecars[suffix], effects)]),
    );
    const own = changes.filter((change) => reaches(change, real));
    const written = own.length > 0 ? real : otherNameWritten(real, effects);
    const reading = readingAfter(written ?? real, before.reading, effects);
    const wasPutBack = putBackIn([real], effects.reopened).length > 0;
    return snapshotDelta(name, before, { reading, sidecars }, relinked || wasPutBack || written !== undefined);
  }
  const own = [
    ...changes.filter((change) => reaches(change, real) && !isLeftByReader(change)),
    ...putBackIn([real], effects.reopened),
  ];
  const entries = own
    .flatMap((change) => [change.path, change.from ?? ''])
    .filter((file) => file !== real && isAtOrBelow(real, file))
    .map((file) => path.relative(real, file));
  const after = readingAfter(real, before.reading, effects);
  const delta = deltaOf(name, before.reading, after, relinked || own.length > 0);
  return entries.length > 0 ? { ...delta, entries: entries.slice(0, MOST_ENTRIES) } : delta;
}

/** A file that was written and put back looks as it did. SQLite opens a database for writing even to read it. */
export function putBackIn(places: readonly string[], reopened: readonly string[]): Change[] {
  return reopened
    .filter((file) => places.some((place) => isAtOrBelow(place, file)))
    .filter((file) => !isSqlite(headerOf(file.replace(/-(?:wal|shm)$/, ''))))
    .map((file) => ({ path: file, kind: 'touched' }));
}

/** A list of changes knows no inode or ctime, so those stay as they were. */
function readingAfter(file: string, before: Reading = ABSENT, { changes, contentOf }: Effects): Reading {
  const own = changes.find((change) => change.path === file && change.after);
  const after = own?.after;
  if (!after) {
    const isGone = changes.some(
      ({ kind, path: end, from = end }) => /removed|renamed/.test(kind) && isAtOrBelow(from, file),
    );
    return isGone ? ABSENT : before;
  }
  const { bytes, mtimeNs } = after;
  const content = after.sha256 === undefined ? contentOf(own, 'after') : undefined;
  const digest = after.sha256 ?? (content ? sha256(content) : '');
  return { ctimeNs: mtimeNs, inode: '', ...before, exists: true, bytes, sha256: digest, mtimeNs };
}

/** In the sandbox a write to another hard link leaves the file as it is, and outside it would not. */
export function otherNameWritten(file: string, { changes, reopened }: Effects): string | undefined {
  const stats = lstatIfPresent(file);
  if (!stats || stats.nlink === 1n) return undefined;
  return [...changes, ...putBackIn(['/'], reopened)].find((change) => {
    const other = /modified|touched|mode/.test(change.kind) ? lstatIfPresent(change.path) : undefined;
    return other?.ino === stats.ino && other.dev === stats.dev;
  })?.path;
}

function isLeftByReader({ path: file, before, after }: Change): boolean {
  return file.endsWith('-shm') || (file.endsWith('-wal') && !before?.bytes && !after?.bytes);
}
