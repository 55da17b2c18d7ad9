import type { Delta, OtherChange } from '../../engine/collector/evidence';
import { removesData } from '../../engine/collector/other-changes';
import type { TracedChange } from '../../engine/run/causes/acts';
import { commandLine } from '../../engine/run/command-line';
import { hasChanged } from '../../engine/run/delta';
import type { Cause } from '../../engine/run/effects';
import { outsideActions } from '../../engine/run/outside';
import { traceLinks } from '../../host/files/links';
import type { Effects } from './find-causes';
import type { Rerun } from './traced-run';

export interface TracedHarm extends Effects<OtherChange> {
  /** The line of the harm that decided. */
  readonly cause?: Cause;
  readonly notes: readonly string[];
}

export interface CollectorHarm extends Effects<OtherChange> {
  /** The live file and the watched paths. `changes` holds all others. */
  readonly deltas: readonly Delta[];
  /** Whether the run was refused for removing other files. */
  readonly removalDecides?: boolean;
}

/** `findCauses` for a probe or a gate, whose evidence also names the one line that decided. */
export async function traceHarm(
  rerun: Rerun,
  { deltas, changes, calls, requests, removalDecides }: CollectorHarm,
): Promise<TracedHarm> {
  const { findCauses } = await import('./find-causes');
  const watched = deltas.filter((delta) => hasChanged(delta) && !delta.entries).flatMap(changesOfDelta);
  const { otherNames: _otherNames, ...found } = await findCauses<OtherChange>(rerun, {
    changes: [...watched, ...changes],
    calls,
    requests,
  });
  const others = found.changes.slice(watched.length);
  const deciding = [
    ...found.changes.slice(0, watched.length),
    ...others.filter((change) => change.watched ?? (removalDecides && removesData(change))),
  ];
  const cause = (deciding.length > 0 ? deciding : outsideActions(found)).find((each) => each.cause)?.cause;
  const program = deciding.find((change) => change.program)?.program;
  const unexplained = `No line of your own scripts was found for that${program ? `. The program was \`${commandLine(program)}\`` : ''}.`;
  const notes = cause || found.notes.length > 0 ? found.notes : [unexplained];
  return { ...found, ...(cause && { cause }), changes: others, notes };
}

function changesOfDelta(delta: Delta): TracedChange[] {
  const { real } = traceLinks(delta.path);
  return [...(delta.sidecars ?? []), { ...delta, suffix: '' }].map(({ suffix, before, after }) => ({
    path: real + suffix,
    kind: !before.exists ? 'created' : after.exists ? 'modified' : 'removed',
  }));
}
