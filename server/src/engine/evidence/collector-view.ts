import type { ArtifactEvidence, SubjectEvidence } from '../collector/evidence';
import type { FileNow, Present } from './staleness';
import { collectorStatus, currentGate } from './status';
import type { ArtifactView, CollectorView, DeployedNow } from './view';

/** What the ledger and the project file say of a collector. */
export interface CollectorRecords extends Pick<CollectorView, 'key' | 'name' | 'pairs' | 'hasSuite'> {
  /** Newest first. */
  readonly history: readonly SubjectEvidence[];
}

export function collectorView({ history, ...known }: CollectorRecords, present: Present): CollectorView {
  const [evidence] = history;
  const gated = currentGate(history);
  const status = collectorStatus(history, present);
  return {
    ...known,
    status,
    stale: status.stale,
    artifacts: artifactsBehind(history).map((artifact) => artifactView(artifact, present)),
    ...(evidence && { evidence }),
    ...(gated && { gate: gated.gate }),
    ...(gated && gated !== evidence && { earlierGate: { gate: gated.gate, recordedAt: gated.recordedAt } }),
  };
}

/** The files that the view depends on, besides the ledger and the project file. */
export function filesBehind({ key, history }: Pick<CollectorRecords, 'key' | 'history'>): string[] {
  const files = artifactsBehind(history).flatMap(({ path, deployed }) => (deployed ? [path, deployed.path] : path));
  const tests = [history[0], currentGate(history)].flatMap((record) => record?.gate?.files ?? []);
  return [...new Set([key, ...files, ...tests.map(({ path }) => path)])];
}

/** A plain probe does not know the suite, so that comes from the gate. */
function artifactsBehind(history: readonly SubjectEvidence[]): ArtifactEvidence[] {
  const all = [...(history[0]?.artifacts ?? []), ...(currentGate(history)?.artifacts ?? [])];
  return all.filter(({ path }, index) => all.findIndex((other) => other.path === path) === index);
}

function artifactView(artifact: ArtifactEvidence, present: Present): ArtifactView {
  const { deployed } = artifact;
  if (!deployed) return artifact;
  const [copy, candidate] = [present.file(deployed.path), present.file(artifact.path)];
  const holds = (now: FileNow, { digest }: Pick<ArtifactEvidence, 'digest'>): boolean =>
    now.kind === 'present' ? now.sha256 === digest?.sha256 : now.kind === 'absent' && digest === null;
  const deployedNow: DeployedNow = {
    comparison: compare(copy, candidate),
    changedSince: !holds(copy, deployed),
    asRecorded: holds(copy, deployed) && holds(candidate, artifact),
  };
  return { ...artifact, deployedNow };
}

function compare(copy: FileNow, candidate: FileNow): DeployedNow['comparison'] {
  if (copy.kind === 'absent') return 'missing';
  if (copy.kind === 'unreadable' || candidate.kind === 'unreadable') return 'unreadable';
  const same = copy.kind === 'present' && candidate.kind === 'present' && copy.sha256 === candidate.sha256;
  return same ? 'identical' : 'differs';
}
