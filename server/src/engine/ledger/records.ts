import {
  array,
  enum as oneOf,
  int,
  looseObject,
  minLength,
  maxLength,
  nullish,
  optional,
  pipe,
  string,
  transform,
  type ZodMiniType,
} from 'zod/mini';
import { sha256 } from '../text/digest';
import type { FixVerdict } from '../fix/judgement';
import { problem, type Result } from '../result';
import { parseJson } from './json';
import { parseStored } from './schema';

/** A verdict that another pipeline reached. */
export interface ForeignRecord {
  readonly id: string;
  readonly verdict: FixVerdict;
  readonly parent: RecordedRun;
  readonly patched: RecordedRun;
  readonly targets?: readonly string[];
  readonly FAIL_TO_PASS?: readonly string[] | null;
  readonly PASS_TO_PASS?: readonly string[] | null;
}

export interface RecordedRun {
  /** Relative to the records file. */
  readonly log: string;
  readonly exitCode: number;
}

export interface RecordLine {
  /** Starts at 1. */
  readonly line: number;
  readonly text: string;
  readonly record: Result<ForeignRecord>;
}

const namesSchema = pipe(
  transform((value) => (typeof value === 'string' ? (parseJson(value) ?? value) : value)),
  array(string().check(minLength(1))),
);

/** SWE-bench's two lists. Its data sets hold each as a string of JSON. */
export const testListsShape = { FAIL_TO_PASS: nullish(namesSchema), PASS_TO_PASS: nullish(namesSchema) };

/** One bad line does not stop the rest. */
export function parseRecords(text: string): RecordLine[] {
  const firstLines = new Map<string, number>();
  return text.split(/\r\n?|\n/).flatMap((raw, index): RecordLine[] => {
    const found = { line: index + 1, text: raw.trim() };
    if (found.text === '') return [];
    const record = parseStored(recordSchema, found.text);
    if (!record.ok) return [{ ...found, record }];
    const first = firstLines.get(record.value.id);
    if (first !== undefined) return [{ ...found, record: problem(`its id is that of line ${first}`) }];
    firstLines.set(record.value.id, found.line);
    return [{ ...found, record }];
  });
}

/**
 * The same for one record wherever its files lie, and different once its verdict or runs change. The two lists are
 * left out, so that a receipt which was signed without them is found and judged again.
 */
export function recordDigest(record: ForeignRecord, parentLogSha256: string, patchedLogSha256: string): string {
  const { id, verdict, targets = [], parent, patched } = record;
  return sha256(
    JSON.stringify([id, verdict, targets, parent.exitCode, parentLogSha256, patched.exitCode, patchedLogSha256]),
  );
}

const runSchema = looseObject({ log: string().check(minLength(1)), exitCode: int() });

const recordSchema: ZodMiniType<ForeignRecord> = looseObject({
  id: string().check(minLength(1), maxLength(1000)),
  verdict: oneOf(['verified', 'falsified', 'indeterminate']),
  parent: runSchema,
  patched: runSchema,
  targets: optional(array(string().check(minLength(1)))),
  ...testListsShape,
});
