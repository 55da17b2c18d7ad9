import type { WatchedPath } from '../../../engine/run/plan';
import { traceLinks } from '../../../host/files/links';
import { watching } from '../../../host/files/readings';
import type { Sandbox } from '../../../host/sandbox/sandbox';
import { deltaFromChanges, otherNameWritten, type Effects } from './from-changes';
import { compareSnapshots, type Snapshot, type Snapshots } from './snapshot';

export interface Watched<Outcome> {
  readonly outcome: Outcome;
  readonly watched: readonly WatchedPath[];
}

interface Start {
  readonly name: string;
  readonly real: Snapshot;
  /** Only the file that a sandbox guards has a copy that can be read from outside. */
  readonly copy: Snapshot | undefined;
  /** Where an event means that the run wrote it. */
  readonly places: readonly string[];
}

/** Reads each path before and after `work`. Without a sandbox, what the work did is what happened to the real ones. */
export async function watchAround<Outcome extends Effects>(
  names: readonly string[],
  sandbox: Sandbox | undefined,
  snapshots: Snapshots,
  work: () => Promise<Outcome>,
): Promise<Watched<Outcome>> {
  const copyOf = (name: string): string => sandbox?.pathOutside(name, 'follow') ?? name;
  const starts: Start[] = [];
  for (const name of names) {
    const { real } = traceLinks(name);
    const hasCopy = sandbox !== undefined && sandbox.layout.guarded?.real === real;
    starts.push({
      name,
      real: await snapshots.of(name),
      copy: hasCopy ? await snapshots.of(copyOf(name)) : undefined,
      places: hasCopy ? [copyOf(name), sandbox.pathOutside(name)] : sandbox ? [] : [name, real],
    });
  }
  const { result: outcome, touched } = await watching([...new Set(starts.flatMap(({ places }) => places))], work);

  const watched: WatchedPath[] = [];
  for (const { name, real: before, copy, places } of starts) {
    const sawEvent =
      places.some((place) => touched.has(place)) ||
      (copy !== undefined && otherNameWritten(traceLinks(name).real, outcome.changes) !== undefined);
    const real = compareSnapshots(name, before, await snapshots.of(name), sawEvent && !sandbox);
    if (copy) watched.push({ real, seen: compareSnapshots(name, copy, await snapshots.of(copyOf(name)), sawEvent) });
    else watched.push({ real, seen: sandbox ? deltaFromChanges(name, before, outcome) : real });
  }
  return { outcome, watched };
}
