import type { ArtifactEvidence, SubjectEvidence } from '../collector/evidence';
import type { FileNow, Present } from './staleness';
import { collectorResult } from './collector-result';
import { isRestored, unrestored, type Settled } from './real-changes';
import { collectorStatus, shownGate } from './status';
import type { ArtifactView, CollectorView, DeployedNow } from './view';

/** What the ledger and the project file say of a collector. */
export interface CollectorRecords extends Pick<
  CollectorView,
  'key' | 'name' | 'pairs' | 'hasSuite' | 'projectFile' | 'unsavedReads'
> {
  /** Newest first. */
  readonly history: readonly SubjectEvidence[];
  /** The test files that the suite's command would find now. */
  readonly tests?: readonly string[];
  readonly settled?: Settled;
}

export function collectorView(records: CollectorRecords, present: Present): CollectorView {
  const { history, tests: _tests, settled, ...known } = records;
  const status = collectorStatus(history, present, newTests(records));
  return {
    kind: 'collector',
    ...known,
    status,
    canRun: !status.stale.some(({ what, change }) => what === 'collector' && change === 'vanished'),
    canSave: known.unsavedReads.length > 0,
    result: collectorResult(history, status, present),
    evidence: history[0],
    gate: shownGate(history)?.gate,
    artifacts: artifactsBehind(history).map((artifact) => artifactView(artifact, present)),
    realChanges: unrestored(history, settled)
      .filter((change) => !isRestored(change, present.file(change.path)))
      .map(({ path, recordedAt }) => ({ path, recordedAt })),
  };
}

/** The files that the view depends on, besides the ledger and the project file. */
export function filesBehind(records: CollectorRecords): string[] {
  const { key, history, settled } = records;
  const files = artifactsBehind(history).flatMap(({ path, deployed }) => (deployed ? [path, deployed.path] : path));
  const others = [...(shownGate(history)?.gate.files ?? []), ...unrestored(history, settled)];
  return [...new Set([key, ...files, ...others.map(({ path }) => path), ...newTests(records)])];
}

function newTests({ history, tests = [] }: CollectorRecords): string[] {
  const gated = shownGate(history);
  const seen = new Set([...(gated?.artifacts ?? []), ...(gated?.gate.files ?? [])].map(({ path }) => path));
  return tests.filter((file) => !seen.has(file));
}

/** A plain probe does not know the suite, so that comes from the gate. */
function artifactsBehind(history: readonly SubjectEvidence[]): ArtifactEvidence[] {
  const all = [...(history[0]?.artifacts ?? []), ...(shownGate(history)?.artifacts ?? [])];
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
