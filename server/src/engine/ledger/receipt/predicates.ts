import {
  array,
  boolean,
  enum as oneOf,
  looseObject,
  nullable,
  number,
  optional,
  record,
  string,
  type ZodMiniType,
} from 'zod/mini';
import type { SubjectEvidence } from '../../collector/evidence';
import { hunkSchema } from '../../fix/hunks/hunk';
import { HOLLOW_KINDS, OBSTACLES } from '../../fix/judgement';
import { evidenceSchema } from '../evidence-schema';
import { problem, success, type Result } from '../../result';
import { parseStored, sha256Schema } from '../schema';
import type { Basis, FixClaim, RunFiles } from './fix-statement';
import type { Receipt } from './read';

export interface SignedFix {
  readonly claim: FixClaim;
  readonly runs: Readonly<Record<string, RunFiles>>;
}

/** What a regrade needs of a fix's receipt. */
export function parseSignedFix({ payload, statement }: Receipt): Result<SignedFix> {
  const parsed = parseStored(fixSchema, payload);
  if (!parsed.ok) return parsed;
  const { command, basis, runs } = parsed.value.predicate;
  if (!runs['parent'] || !runs['patched']) return problem('it lacks the parent run or the patched run');
  const { title, recorded_at } = statement.predicate;
  return success({ claim: { title, subject: statement.subject, command, basis, recordedAt: recorded_at }, runs });
}

export function parseSignedEvidence({ payload }: Receipt): Result<SubjectEvidence> {
  const parsed = parseStored(looseObject({ predicate: looseObject({ evidence: evidenceSchema }) }), payload);
  return parsed.ok ? success(parsed.value.predicate.evidence) : parsed;
}

const basisSchema: ZodMiniType<Basis> = looseObject({
  named_targets: array(string()),
  listed_targets: optional(boolean()),
  ends_well_in_time: optional(boolean()),
  named_guards: optional(array(string())),
  patch: optional(
    looseObject({
      test_files: array(string()),
      changes_code: boolean(),
      edited_tests: array(string()),
      edited_in_code: array(string()),
      test_aware_files: array(string()),
      supplied_tests: boolean(),
      edited_unnamed: optional(array(string())),
      steps: optional(array(string())),
    }),
  ),
  notes: array(string()),
  setup: optional(string()),
  patch_sha256: optional(sha256Schema),
  environment_drift: optional(string()),
  obstacle: optional(
    looseObject({
      stage: oneOf(['parent', 'patched']),
      reason: oneOf(OBSTACLES),
      detail: string(),
    }),
  ),
  hunks: optional(array(hunkSchema)),
  texts: optional(array(looseObject({ path: string(), sha256: sha256Schema }))),
  hollow: optional(
    looseObject({
      kind: oneOf(HOLLOW_KINDS),
      path: string(),
      line: number(),
      detail: string(),
    }),
  ),
  record: optional(looseObject({ id: string(), sha256: sha256Schema })),
});

const runSchema: ZodMiniType<RunFiles> = looseObject({
  exit_code: number(),
  log_sha256: sha256Schema,
  env_sha256: optional(sha256Schema),
  report_sha256: optional(nullable(sha256Schema)),
  selected: optional(array(string())),
});

const fixSchema = looseObject({
  predicate: looseObject({ command: array(string()), basis: basisSchema, runs: record(string(), runSchema) }),
});
