import { looseObject, maxLength, minLength, nullish, optional, string } from 'zod/mini';
import { parseStored } from '../ledger/schema';
import { testListsShape } from '../ledger/records';
import { isRecord, parseJson } from '../ledger/json';
import { problem, success, type Result } from '../result';

/** One claimed fix of a batch. */
export interface Claim {
  /** Absent where the line leaves it to `--parent`. */
  readonly parent: string | undefined;
  readonly patch: string;
  readonly testPatch: string | undefined;
  readonly targets: readonly string[] | undefined;
  readonly guards: readonly string[] | undefined;
}

export interface ClaimLine {
  /** Starts at 1. */
  readonly line: number;
  readonly id: string;
  readonly claim: Result<Claim>;
}

const claimSchema = looseObject({
  instance_id: string().check(minLength(1), maxLength(1000)),
  base_commit: optional(string().check(minLength(1))),
  model_patch: nullish(string()),
  patch: nullish(string()),
  test_patch: nullish(string()),
  ...testListsShape,
});

/** Reads lines with SWE-bench's fields. One bad line does not stop the rest. */
export function parseClaims(text: string): ClaimLine[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    if (raw.trim() === '') return [];
    const json = parseJson(raw);
    const id = isRecord(json) ? json['instance_id'] : undefined;
    return [{ line: index + 1, id: typeof id === 'string' && id ? id : `line ${index + 1}`, claim: parseClaim(raw) }];
  });
}

function parseClaim(line: string): Result<Claim> {
  const parsed = parseStored(claimSchema, line);
  if (!parsed.ok) return parsed;
  const fields = parsed.value;
  // Beside a model's patch, even an empty one, `patch` is the benchmark's own solution.
  const patch = fields.model_patch === undefined ? fields.patch : fields.model_patch;
  if (patch === undefined) return problem('it has neither model_patch nor patch');
  return success({
    parent: fields.base_commit,
    patch: patch ?? '',
    testPatch: fields.test_patch?.trim() ? fields.test_patch : undefined,
    targets: fields.FAIL_TO_PASS ?? undefined,
    guards: fields.PASS_TO_PASS ?? undefined,
  });
}
