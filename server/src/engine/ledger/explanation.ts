import { looseObject, string, type ZodMiniType } from 'zod/mini';
import type { Result } from '../result';
import { parseStored, timeSchema } from './schema';

/** What a quarantine folder's `explanation.json` says. */
export interface Explanation {
  readonly title: string;
  readonly from: string;
  readonly to: string;
  readonly gate_reason: string;
  readonly explanation: string;
  readonly superseded_by: string;
  readonly recorded_at: string;
  readonly regraded_at: string;
}

export function parseExplanation(content: Uint8Array): Result<Explanation> {
  return parseStored(explanationSchema, content);
}

const explanationSchema: ZodMiniType<Explanation> = looseObject({
  title: string(),
  from: string(),
  to: string(),
  gate_reason: string(),
  explanation: string(),
  superseded_by: string(),
  recorded_at: timeSchema,
  regraded_at: timeSchema,
});
