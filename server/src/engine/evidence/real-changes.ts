import type { Delta, Reading, SubjectEvidence } from '../collector/evidence';
import { hasChanged } from '../run/delta';
import type { FileNow } from './staleness';
import type { RealChange } from './view';

interface Seen extends RealChange {
  readonly delta: Delta;
}

/** By path, the time (ISO 8601) of the last record whose change there was seen restored, or was dismissed. */
export type Settled = ReadonlyMap<string, string>;

/**
 * The real files that a run changed, unless that is settled or a later run found them restored. A later run in the
 * sandbox mends nothing, so it hides nothing. `history` is newest first.
 */
export function unrestored(history: readonly SubjectEvidence[], settled?: Settled): Seen[] {
  const open = new Map<string, Seen>();
  for (const { legs, gate, recordedAt } of history.toReversed()) {
    const readings = [
      ...legs.map(({ live }) => ({ delta: live, isReal: true })),
      ...(gate?.runs ?? []).flatMap(({ live, watched, isolated }) =>
        [live, ...watched].map((delta) => ({ delta, isReal: !isolated })),
      ),
    ];
    for (const { delta, isReal } of readings) {
      const { path } = delta;
      const known = open.get(path);
      if (known && isRestored(known, asFile(delta.before))) open.delete(path);
      if (isReal && hasChanged(delta) && recordedAt > (settled?.get(path) ?? '') && !open.has(path))
        open.set(path, { path, recordedAt, delta });
    }
  }
  return [...open.values()];
}

/** One digest says nothing of a folder, a database's log or a write of the same bytes, so those must be dismissed. */
export function isRestored({ delta: { before, after, entries, sidecars } }: Seen, now: FileNow): boolean {
  return !entries?.length && !sidecars?.length && !holds(asFile(after), before) && holds(now, before);
}

function holds(now: FileNow, reading: Reading): boolean {
  return reading.exists ? now.kind === 'present' && now.sha256 === reading.sha256 : now.kind === 'absent';
}

function asFile(reading: Reading): FileNow {
  return reading.exists ? { kind: 'present', sha256: reading.sha256 } : { kind: 'absent' };
}
