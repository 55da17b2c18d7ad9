import { mapCause, mapChange, mapOutside } from '../run/paths';
import type { Delta, GateEvidence, SubjectEvidence } from './evidence';

/** Converts every field that holds a path. Commands and output stay as they ran. */
export function mapEvidencePaths(evidence: SubjectEvidence, convert: (file: string) => string): SubjectEvidence {
  const moved = <Item extends { readonly path: string }>(item: Item): Item => ({ ...item, path: convert(item.path) });
  const movedEffects = <Part extends GateEvidence | SubjectEvidence>(part: Part): Part => ({
    ...mapCause(part, convert),
    ...(part.changes && { changes: part.changes.map((change) => mapChange(change, convert)) }),
  });
  const movedGate = (gate: GateEvidence): GateEvidence => ({
    ...movedEffects(gate),
    ...(gate.cwd !== undefined && { cwd: convert(gate.cwd) }),
    ...(gate.files && { files: gate.files.map(moved) }),
    runs: gate.runs.map((run) => ({
      ...mapOutside(run, convert),
      live: moved(run.live),
      watched: run.watched.map<Delta>(moved),
    })),
  });
  const { livePath, gate } = evidence;
  return {
    ...moved(movedEffects(evidence)),
    ...(livePath !== undefined && { livePath: convert(livePath) }),
    legs: evidence.legs.map((leg) => ({
      ...mapOutside(leg, convert),
      standIn: moved(leg.standIn),
      live: moved(leg.live),
    })),
    artifacts: evidence.artifacts.map((artifact) => ({
      ...moved(artifact),
      ...(artifact.deployed && { deployed: moved(artifact.deployed) }),
    })),
    ...(gate && { gate: movedGate(gate) }),
  };
}
