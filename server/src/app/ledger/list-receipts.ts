import { andThen } from '../../engine/result';
import type { DamagedFile, DecodedReceipt, ReceiptListing, ListedReceipt } from '../../engine/ledger/contents';
import { parseExplanation, type Explanation } from '../../engine/ledger/explanation';
import { storedJson } from '../../engine/ledger/json';
import type { PublicKey } from '../../engine/ledger/receipt/keys';
import { inspectReceipt } from '../../engine/ledger/receipt/read';
import { statIfPresent } from '../../host/files/paths';
import { quarantineEntries, receiptFiles, type QuarantineEntry } from '../../host/ledger/entries';
import { checkFormat } from '../../host/ledger/format';
import type { Ledger } from '../../host/ledger/layout';
import { readBounded } from '../../host/ledger/read';
import { mapInTurns } from '../../host/turns';
import { readVerified } from './verify-receipts';

type Entry = ListedReceipt | DamagedFile;
type Remembered = Map<string, { readonly stamp: string; readonly entry: Entry }>;

// Checking signatures is most of the work, and the editor lists a ledger again whenever it gains a file.
const lastListings = new Map<string, Remembered>();

export async function listReceipts(
  ledger: Ledger,
  trusted: readonly PublicKey[],
  signal?: AbortSignal,
): Promise<ReceiptListing> {
  const formatDamage = checkFormat(ledger);
  const earlier = lastListings.get(ledger.dir);
  const remembered: Remembered = new Map();
  const keyIds = trusted.map((key) => key.id.slice(0, 16)).join();
  const summarise = (file: string): Entry => {
    const stats = statIfPresent(file);
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs} ${keyIds}`;
    const known = earlier?.get(file);
    const entry = known?.stamp === stamp ? known.entry : readSummary(file, trusted);
    remembered.set(file, { stamp, entry });
    return entry;
  };
  const current = await mapInTurns(receiptFiles(ledger), summarise, signal);
  const retracted = await mapInTurns(quarantineEntries(ledger), (entry) => readRetracted(entry, summarise), signal);
  lastListings.set(ledger.dir, remembered);

  const entries = [...current, ...retracted.flat()];
  const damaged = [...formatDamage, ...entries.filter((entry) => 'why' in entry)];
  return { receipts: linkAndSort(entries.filter((entry) => 'id' in entry)), damaged };
}

/** The payload of one receipt, only if a trusted key signed it. */
export function decodeReceipt(file: string, trusted: readonly PublicKey[]): DecodedReceipt {
  const receipt = readVerified(file, trusted);
  if (!receipt.ok) return { verified: false, why: receipt.problem };
  return { verified: true, id: receipt.value.id, payload: storedJson(receipt.value.statement) };
}

function readSummary(file: string, trusted: readonly PublicKey[]): Entry {
  const receipt = andThen(readBounded(file), (content) => inspectReceipt(content, trusted));
  if (!receipt.ok) return { file, why: receipt.problem };
  const { title, verdict, gate_reason, detail, recorded_at, stage, runs, files, supersedes } =
    receipt.value.statement.predicate;
  const { id, kind, signature } = receipt.value;
  return {
    id,
    file,
    kind,
    subject: title,
    verdict,
    gateReason: gate_reason,
    detail,
    recordedAt: recorded_at,
    signature: signature.state,
    ...(signature.state === 'verified' && { keyId: signature.keyId }),
    stage,
    runs: Object.entries(runs).map(([name, { exit_code, passed, reason, log_sha256, lines }]) => ({
      name,
      exitCode: exit_code,
      passed,
      reason,
      logSha256: log_sha256,
      lines,
    })),
    files,
    lines: runs[stage ?? '']?.lines ?? [],
    ...(supersedes !== null && { supersedes }),
  };
}

function readRetracted(entry: QuarantineEntry, summarise: (file: string) => Entry): Entry[] {
  const parsed = andThen(readBounded(entry.explanationFile), parseExplanation);
  if (!parsed.ok) return [{ file: entry.explanationFile, why: parsed.problem }];
  const explanation = parsed.value;
  const summary = entry.holds === 'record' ? recordSummary(entry, explanation) : summarise(entry.file);
  if ('why' in summary) return [summary];
  const { from, to, gate_reason, regraded_at } = explanation;
  const retraction = { from, to, gateReason: gate_reason, explanation: explanation.explanation };
  return [{ ...summary, quarantine: { ...retraction, regradedAt: regraded_at } }];
}

function recordSummary({ id, file }: QuarantineEntry, { title, from, recorded_at }: Explanation): ListedReceipt {
  return {
    id,
    file,
    kind: 'record',
    subject: title,
    verdict: from,
    gateReason: '',
    detail: 'Another pipeline reached this verdict.',
    recordedAt: recorded_at,
    signature: 'unsigned',
    runs: [],
    files: [],
    lines: [],
  };
}

function linkAndSort(summaries: readonly ListedReceipt[]): ListedReceipt[] {
  // A regrade that was cut off leaves a receipt in both places. The later one, from the quarantine, wins.
  const byId = new Map(summaries.map((summary) => [summary.id, summary]));
  for (const { id, supersedes, signature } of summaries) {
    const replaced = byId.get(supersedes ?? '');
    // Anyone can write a file that claims to replace a trusted receipt.
    const believed = signature === 'verified' || replaced?.signature !== 'verified';
    if (replaced && believed) byId.set(replaced.id, { ...replaced, supersededBy: id });
  }
  return [...byId.values()].sort(newestFirst);
}

/** A successor has the time of what it replaces, and goes above it. */
function newestFirst(a: ListedReceipt, b: ListedReceipt): number {
  if (a.recordedAt !== b.recordedAt) return a.recordedAt < b.recordedAt ? 1 : -1;
  return Number(a.supersededBy !== undefined) - Number(b.supersededBy !== undefined);
}
