import type { Cause, Change } from '../../engine/run/effects';
import { hasChanged } from '../../engine/run/delta';
import type { Delta, OtherChange } from '../../engine/collector/evidence';
import { traceLinks } from '../../host/files/links';
import type { CausesRequest } from './find-causes';

export interface Causes {
  /** The line that changed the first of the deciding paths whose line is known. */
  readonly cause?: Cause;
  readonly changes: readonly OtherChange[];
}

type Traced = Pick<Change, 'path' | 'kind' | 'cause'>;

/** Traces a run that changed the live file or a watched path. `deltas` are those paths, and `changes` all others. */
export async function traceHarm(
  trace: Omit<CausesRequest<Traced>, 'changes'>,
  deltas: readonly Delta[],
  changes: readonly OtherChange[],
): Promise<Causes> {
  const { findCauses } = await import('./find-causes');
  const listed = new Set(changes.map(({ path }) => path));
  const deciding = deltas.filter((delta) => hasChanged(delta) && !delta.entries).flatMap(changesOfDelta);
  const unlisted = deciding.filter(({ path }) => !listed.has(path));
  const found = await findCauses<Traced>({ ...trace, changes: [...unlisted, ...changes] });
  const causes = new Map(found.changes.map(({ path, cause }) => [path, cause]));
  const cause = [...deciding, ...changes.filter(({ watched }) => watched)]
    .map(({ path }) => causes.get(path))
    .find(Boolean);
  return {
    ...(cause && { cause }),
    changes: changes.map((change) =>
      causes.get(change.path) ? { ...change, cause: causes.get(change.path) } : change,
    ),
  };
}

function changesOfDelta(delta: Delta): Traced[] {
  const { real } = traceLinks(delta.path);
  return [...(delta.sidecars ?? []), { ...delta, suffix: '' }].map(({ suffix, before, after }) => ({
    path: real + suffix,
    kind: !before.exists ? 'created' : after.exists ? 'modified' : 'removed',
  }));
}
