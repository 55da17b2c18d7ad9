import type { SubjectEvidence } from '../../engine/collector/evidence';
import type { ListedChange, Rehearsal } from '../../engine/ledger/rehearsal';
import { resolveLinks } from '../../host/files/paths';
import { whyPrivate } from '../run/secrets';

// Version 0.1 kept the text of any file, and a file may have been closed to others since its run.

export function rehearsalWithoutPrivateText(rehearsal: Rehearsal): Rehearsal {
  const hide = (change: ListedChange): ListedChange => ({
    ...withoutText(change, () => whyPrivate({ ...change, path: resolveLinks(change.path) }, rehearsal.cwd)),
    ...(change.inside && { inside: change.inside.map(hide) }),
  });
  const runs = rehearsal.runs.map((run) => ({
    ...run,
    changes: run.changes.map(hide),
    harmless: run.harmless.map(hide),
  }));
  return { ...rehearsal, runs };
}

export function evidenceWithoutPrivateText(evidence: SubjectEvidence, cwd: string): SubjectEvidence {
  return {
    ...evidence,
    legs: evidence.legs.map((leg) => withoutText(leg, () => whyPrivate(leg.live.path, cwd))),
    artifacts: evidence.artifacts.map(({ deployed, ...artifact }) => ({
      ...artifact,
      ...(deployed && {
        deployed: withoutText(deployed, () => whyPrivate(deployed.path, cwd) ?? whyPrivate(artifact.path, cwd)),
      }),
    })),
  };
}

function withoutText<Item extends { readonly diff?: string; readonly text?: number }>(
  item: Item,
  why: () => string | undefined,
): Item {
  const noDiff = item.diff === undefined && item.text === undefined ? undefined : why();
  return noDiff ? { ...item, diff: undefined, text: undefined, noDiff } : item;
}
