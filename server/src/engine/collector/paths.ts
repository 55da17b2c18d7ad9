import type { Cause } from '../run/change';
import type { Delta, GateEvidence, OtherChange, SubjectEvidence } from './evidence';

interface Effects {
  readonly changes?: readonly OtherChange[];
  readonly cause?: Cause;
}

/** Converts every field that holds a path. Commands and output stay as they ran. */
export function mapEvidencePaths(evidence: SubjectEvidence, convert: (file: string) => string): SubjectEvidence {
  const moved = <Item extends { readonly path: string }>(item: Item): Item => ({ ...item, path: convert(item.path) });
  const movedEffects = ({ changes, cause }: Effects): Effects => ({
    ...(cause && { cause: moved(cause) }),
    ...(changes && {
      changes: changes.map((change) => ({
        ...moved(change),
        ...movedEffects(change),
        ...(change.from !== undefined && { from: convert(change.from) }),
      })),
    }),
  });
  const movedGate = (gate: GateEvidence): GateEvidence => ({
    ...gate,
    ...movedEffects(gate),
    ...(gate.files && { files: gate.files.map(moved) }),
    runs: gate.runs.map((run) => ({ ...run, live: moved(run.live), watched: run.watched.map<Delta>(moved) })),
  });
  const { livePath, gate } = evidence;
  return {
    ...moved(evidence),
    ...movedEffects(evidence),
    ...(livePath !== undefined && { livePath: convert(livePath) }),
    legs: evidence.legs.map((leg) => ({ ...leg, standIn: moved(leg.standIn), live: moved(leg.live) })),
    artifacts: evidence.artifacts.map((artifact) => ({
      ...moved(artifact),
      ...(artifact.deployed && { deployed: moved(artifact.deployed) }),
    })),
    ...(gate && { gate: movedGate(gate) }),
  };
}
