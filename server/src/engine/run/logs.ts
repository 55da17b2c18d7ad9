import { unfold } from './folding';
import type { ReadContents, RunRecord } from './plan';

export const LOG_FILE = /(?:\.(?:log|err|out)|\/logs?\/[^/]+)$/i;

const MOST_LOGS = 20;
const LAST_BYTES = 8 * 1024;

/** The end of what a run added to each log. A job that runs from cron often sends its errors there. */
export function loggedBy(
  { changes, harmless }: Pick<RunRecord, 'changes' | 'harmless'>,
  contents: ReadContents,
): string[] {
  // A log that was only rotated holds the errors of other days.
  const logs = unfold([...changes, ...harmless]).filter(({ path }) => LOG_FILE.test(path) && !/\.\d+$/.test(path));
  return logs
    .slice(0, MOST_LOGS)
    .map((log) => new TextDecoder().decode(contents(log, 'after')?.subarray(log.before?.bytes).subarray(-LAST_BYTES)));
}
