import * as z from 'zod/mini';
import { messageOf } from '../errors';
import { BASELINE_VERSION, type BaselineEntry } from './baseline';

const versioned = z.object({ version: z.int() });
const baselineFile = z.object({
  findings: z.array(z.object({ path: z.string(), rule: z.string(), fingerprint: z.string(), count: z.int() })),
});

export function parseBaseline(text: string): { entries: BaselineEntry[] } | { problem: string } {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { problem: `it is not valid JSON (${messageOf(error)}). Restore it, or delete it and write it again` };
  }
  const version = z.safeParse(versioned, json).data?.version;
  if (version !== undefined && version > BASELINE_VERSION) {
    return { problem: `it has format version ${version}, which needs a newer gateproof` };
  }
  const entries = z.safeParse(baselineFile, json).data?.findings;
  return version !== undefined && entries ? { entries } : { problem: 'it is not a baseline that gateproof wrote' };
}

/** Sorted, with one entry to a line, so that it merges well. */
export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const lines = entries.map(
    ({ path, rule, fingerprint, count }) => `\n    ${JSON.stringify({ path, rule, fingerprint, count })}`,
  );
  return `{\n  "version": ${BASELINE_VERSION},\n  "findings": [${lines.sort().join(',')}\n  ]\n}\n`;
}
