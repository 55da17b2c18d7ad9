import type { output } from 'zod/mini';
import type { evidenceSchema } from '../ledger/evidence-schema';

export type { Delta, Reading } from '../run/delta';
export { LEG_NAMES, type LegName } from './leg-names';

/**
 * What one probe or gate found of one collector, as the JSON output, the ledger and receipts hold it. The schema
 * explains each field. Paths are absolute in memory, and made relative for output and storage.
 */
export type SubjectEvidence = Readonly<output<typeof evidenceSchema>>;

export type ProbeVerdict = SubjectEvidence['verdict'];
export type ProbeReason = SubjectEvidence['reason'];
export type ProbeMode = SubjectEvidence['mode'];
export type SourceCheck = SubjectEvidence['sourceCheck'];
export type StepOutcome = SourceCheck['outcome'];
export type ChosenInterpreter = NonNullable<SubjectEvidence['interpreter']>;
export type OtherChange = NonNullable<SubjectEvidence['changes']>[number];
export type LegEvidence = SubjectEvidence['legs'][number];
export type ArtifactEvidence = SubjectEvidence['artifacts'][number];
export type DeployedCopy = NonNullable<ArtifactEvidence['deployed']>;
export type GateEvidence = NonNullable<SubjectEvidence['gate']>;
export type GateRun = GateEvidence['runs'][number];
export type DigestPair = NonNullable<GateEvidence['pair']>;
