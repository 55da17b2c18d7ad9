import type { WatchedPath } from '../../../engine/run/plan';
import { traceLinks } from '../../../host/files/links';
import { watchNames, type NameWatch } from '../../../host/files/readings';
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
  /** Of a backdated copy, which no other program can change meanwhile. */
  readonly copy: Snapshot | undefined;
  /** Where an event means that the run wrote it. */
  readonly places: readonly string[];
}

/**
 * Reads each path before and after `work`. That calls `onReady` just before its command starts, and again before a
 * repeat. Without a sandbox, what the work did is what happened to the real ones.
 */
export async function watchAround<Outcome extends Effects>(
  names: readonly string[],
  sandbox: Sandbox | undefined,
  snapshots: Snapshots,
  work: (onReady: () => Promise<void>) => Promise<Outcome>,
): Promise<Watched<Outcome>> {
  const copyOf = (name: string): string => sandbox?.pathOutside(name, 'follow') ?? name;
  const starts: Start[] = [];
  const events: { watch?: NameWatch } = {};
  const onReady = async (): Promise<void> => {
    await events.watch?.stop();
    starts.length = 0;
    for (const name of names) {
      const [target, real] = [traceLinks(name).real, await snapshots.of(name)];
      const hasCopy = sandbox?.seeds.get(target)?.kind === 'backdated';
      starts.push({
        name,
        real,
        copy: hasCopy ? await snapshots.ofCopy(copyOf(name), real) : undefined,
        places: hasCopy ? [copyOf(name), sandbox.pathOutside(name)] : sandbox ? [] : [name, target],
      });
    }
    events.watch = watchNames([...new Set(starts.flatMap(({ places }) => places))]);
  };
  const outcome = await work(onReady).finally(() => events.watch?.stop());

  const watched: WatchedPath[] = [];
  for (const { name, real: before, copy, places } of starts) {
    const sawEvent =
      places.some((place) => events.watch?.touched.has(place)) ||
      (copy !== undefined && otherNameWritten(traceLinks(name).real, outcome) !== undefined);
    const real = compareSnapshots(name, before, await snapshots.of(name), sawEvent && !sandbox);
    if (copy)
      watched.push({ real, seen: compareSnapshots(name, copy, await snapshots.ofCopy(copyOf(name)), sawEvent) });
    else watched.push({ real, seen: sandbox ? deltaFromChanges(name, before, outcome) : real });
  }
  return { outcome, watched };
}
