import { boolean, nullable, enum as oneOf, number, object, regex, string, type ZodMiniType } from 'zod/mini';
import { problem, success, type Result } from '../result';
import { parseJson } from './json';

/** A digest also names a file in the ledger, so nothing else may pass for one. */
export const sha256Schema = string().check(regex(/^[0-9a-f]{64}$/));
export const timeSchema = string().check(regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/));
export const logLineSchema = object({ line: number(), text: string() });

/** How a probe's or a rehearsal's run ended. The exit code is `null` after a time-out. */
export const endingShape = {
  exitCode: nullable(number()),
  timedOut: boolean(),
  durationMs: number(),
  stdoutTail: string(),
  stderrTail: string(),
};

export const runReasonSchema = oneOf([
  'usage-error',
  'timeout',
  'crashed',
  'inconsistent',
  'clean',
  'missing-dependency',
  'collection-error',
  'setup-error',
  'no-tests',
  'coverage-gate',
  'tests-pass',
  'unrecognised',
]);

/** The problem is in words that can follow "FILE: ". */
export function parseStored<Value extends object>(
  schema: ZodMiniType<Value>,
  content: Uint8Array | string,
): Result<Value> {
  const json = parseJson(content);
  if (json === undefined) return problem('it is cut short or is not JSON');
  const parsed = schema.safeParse(json);
  if (parsed.success) return success(parsed.data);
  const [issue] = parsed.error.issues;
  const field = issue?.path.map(String).join('.');
  if (!field) return problem('it is not a JSON object');
  if (issue?.code === 'invalid_value') return problem(`its field ${field} must be one of: ${issue.values.join(', ')}`);
  return problem(
    `its field ${field} ${issue?.code === 'invalid_type' ? `must be of type ${issue.expected}` : 'is not valid'}`,
  );
}
