import type { SubjectEvidence } from '../../engine/collector/evidence';
import { mapEvidencePaths } from '../../engine/collector/paths';
import { displayPath } from '../../host/files/paths';
import { filesOfCause } from '../../engine/run/paths';
import { maskedSources } from '../run/secrets';
import { outsideOf } from '../../engine/collector/outside';
import { releasedEvidence } from '../../engine/ledger/released-runs';
import type { ServiceRequest } from '../../engine/run/effects';

export type ShownEvidence = SubjectEvidence & {
  readonly receipt?: string;
  readonly requests: readonly ServiceRequest[];
};

/** With paths relative to the working folder, where they lie inside it. */
export function forOutput(evidence: SubjectEvidence, cwd: string, receipt?: string): ShownEvidence {
  const relative = (file: string): string => displayPath(file, cwd);
  const shown = releasedEvidence(mapEvidencePaths(evidence, relative));
  return { ...shown, requests: outsideOf(shown).requests, ...(receipt && { receipt: relative(receipt) }) };
}

/** The text of each file that a deciding cause names, by its path as the evidence gives it. */
export function causeSources(subjects: readonly SubjectEvidence[], cwd: string): Promise<Map<string, string>> {
  return maskedSources(
    subjects.flatMap(({ cause, gate }) => filesOfCause(cause ?? gate?.cause)),
    cwd,
  );
}
