import type { output } from 'zod/mini';
import type { evidenceSchema } from '../ledger/evidence-schema';

/** The ids of the ways in which a collector is run, in order. `plans/collector.ts` says what each is. */
export const LEG_NAMES = [
  'bare',
  'explicit-live',
  'explicit-live-symlink',
  'explicit-live-dotdot',
  'out-elsewhere',
  'control',
] as const;

export type LegName = (typeof LEG_NAMES)[number];

/**
 * What one probe or gate found of one collector, as the JSON output, the ledger and receipts hold it. The schema
 * explains each field. Paths are absolute in memory, and made relative for output and storage.
 */
export type SubjectEvidence = Declared<output<typeof evidenceSchema>>;

export type ProbeVerdict = SubjectEvidence['verdict'];
export type ProbeReason = SubjectEvidence['reason'];
export type ProbeMode = SubjectEvidence['mode'];
export type SourceCheck = SubjectEvidence['sourceCheck'];
export type StepOutcome = SourceCheck['outcome'];
export type ChosenInterpreter = NonNullable<SubjectEvidence['interpreter']>;
export type OtherChange = NonNullable<SubjectEvidence['changes']>[number];
export type LegEvidence = SubjectEvidence['legs'][number];
export type Delta = LegEvidence['live'];
export type Reading = Delta['before'];
export type ArtifactEvidence = SubjectEvidence['artifacts'][number];
export type DeployedCopy = NonNullable<ArtifactEvidence['deployed']>;
export type GateEvidence = NonNullable<SubjectEvidence['gate']>;
export type GateRun = GateEvidence['runs'][number];
export type DigestPair = NonNullable<GateEvidence['pair']>;

/** Read-only, and without the unknown keys that a loose schema lets through. */
type Declared<Value> = Value extends readonly (infer Item)[]
  ? readonly Declared<Item>[]
  : Value extends object
    ? { readonly [Key in keyof Value as string extends Key ? never : Key]: Declared<Value[Key]> }
    : Value;
