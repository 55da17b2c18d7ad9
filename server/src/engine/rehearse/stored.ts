import type { ChangeTexts, Rehearsal, StoredRehearsal } from '../ledger/rehearsal';
import { sha256 } from '../text/digest';
import { releasedRehearsalRun } from '../ledger/released-runs';

/** A record, and the JSON files that it names by their digests. */
export interface SplitRehearsal {
  readonly record: StoredRehearsal;
  readonly lists: readonly string[];
  readonly texts?: string;
}

/** Takes a rehearsal whose paths are already as the ledger stores them. */
export function splitRehearsal(rehearsal: Rehearsal, keptTexts: readonly ChangeTexts[]): SplitRehearsal {
  const parts = rehearsal.runs.map(({ changes, harmless, calls, ...run }) => {
    const lists = JSON.stringify({ changes, harmless, calls });
    const counts = { changes: changes.length, harmless: harmless.length, calls: calls.length };
    return { lists, run: { ...releasedRehearsalRun(run), counts, listsSha256: sha256(lists) } };
  });
  const texts = keptTexts.length > 0 ? JSON.stringify(keptTexts) : undefined;
  return {
    record: { format: 1, ...rehearsal, runs: parts.map(({ run }) => run), textsSha256: texts && sha256(texts) },
    lists: parts.map(({ lists }) => lists),
    texts,
  };
}
