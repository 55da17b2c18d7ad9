import { createHash } from 'node:crypto';
import type { GateRun, SubjectEvidence } from '../../../engine/collector/evidence';
import { UndecidedError } from '../../../engine/errors';
import { evidenceStatement, type EvidencePredicate } from '../../../engine/ledger/receipt/evidence-statement';
import {
  fixStatement,
  type Basis,
  type FixPredicate,
  type ObservedRun,
} from '../../../engine/ledger/receipt/fix-statement';
import { parseSignedEvidence, parseSignedFix, type SignedFix } from '../../../engine/ledger/receipt/predicates';
import type { Receipt } from '../../../engine/ledger/receipt/read';
import type { GateStatement, StoredFile } from '../../../engine/ledger/receipt/statement';
import { judgeGate, runOutcome } from '../../../engine/collector/gate-judgement';
import { success, type Result } from '../../../engine/result';
import { GATE_VERSION } from '../../../engine/version';
import { displayPath } from '../../../host/files/paths';
import { storedFilePath, type Ledger } from '../../../host/ledger/layout';
import { chunksOf } from '../../../host/ledger/stored-files';
import { classifyLog, type LogSource } from '../../test-log/classify';
import { readRun } from '../../fix/read-run';

export type Rejudged = GateStatement<FixPredicate> | GateStatement<EvidencePredicate>;

/** The tests that a claim names. A record may name them where its receipt did not. */
export type NamedByClaim = Pick<Basis, 'named_targets' | 'listed_targets' | 'named_guards'>;

/** What today's gate says of a verified receipt's logs, as the statement that would supersede it. */
export async function rejudge(
  ledger: Ledger,
  receipt: Receipt,
  signal?: AbortSignal,
  named?: NamedByClaim,
): Promise<Result<Rejudged>> {
  const stored = (file: StoredFile): LogSource => unaltered(storedFilePath(ledger, file), file.sha256);
  if (receipt.kind === 'fix') {
    const fix = parseSignedFix(receipt);
    if (!fix.ok) return fix;
    const claim = { ...fix.value.claim, basis: { ...fix.value.claim.basis, ...named } };
    return success(fixStatement(claim, await rereadFix(fix.value, stored, signal), receipt.id));
  }
  const evidence = parseSignedEvidence(receipt);
  return evidence.ok
    ? success(evidenceStatement(await rereadGate(evidence.value, stored, signal), receipt.id))
    : evidence;
}

/** Hashes the very bytes that are judged, so that a file which changes after it was checked is never signed for. */
export function unaltered(file: string, sha256: string): LogSource {
  async function* read(): AsyncGenerator<Uint8Array> {
    const hash = createHash('sha256');
    for await (const chunk of chunksOf(file)) {
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== sha256) throw new UndecidedError(`${displayPath(file)} changed during the regrade.`);
  }
  return { stream: read() };
}

type Stored = (file: StoredFile) => LogSource;

async function rereadFix({ runs }: SignedFix, stored: Stored, signal: AbortSignal | undefined): Promise<ObservedRun[]> {
  const observed: ObservedRun[] = [];
  for (const [name, files] of Object.entries(runs)) {
    const xml = files.report_sha256;
    const report = typeof xml === 'string' ? stored({ sha256: xml, type: 'xml' }) : xml;
    const log = stored({ sha256: files.log_sha256, type: 'log' });
    observed.push({ name, files, classification: await readRun({ exitCode: files.exit_code, log, report }, signal) });
  }
  return observed;
}

/** A probe's verdict rests on readings and not on logs, so only a gate's runs are read again. */
async function rereadGate(
  evidence: SubjectEvidence,
  stored: Stored,
  signal: AbortSignal | undefined,
): Promise<SubjectEvidence> {
  if (!evidence.gate) return evidence;
  const { pair, supersedes, ...gate } = evidence.gate;
  const runs: GateRun[] = [];
  for (const run of gate.runs) {
    const log = stored({ sha256: run.logSha256, type: 'log' });
    const { passed, reason, runner, counts, lines } = await classifyLog({
      ...log,
      exitCode: run.exitCode,
      command: gate.suite,
      mustShowSkips: true,
      signal,
    });
    runs.push({ ...run, passed, reason, runner, counts, lines, outcome: runOutcome({ ...run, passed }) });
  }
  const deciding = runs.find((run) => run.outcome !== 'passed') ?? runs.at(-1);
  if (!deciding) return evidence;
  const judged = judgeGate(deciding, gate.repeat, (file) => file);
  const isGreen = judged.outcome === 'passed';
  // The gate stops at the first run that is not green, so the rest of the row was never made.
  const detail = `Every stored run is green, but only ${runs.length} of ${gate.repeat} were made.`;
  const outcome =
    isGreen && runs.length < gate.repeat ? { outcome: 'undecided' as const, detail } : isGreen && { pair, supersedes };
  return { ...evidence, gateVersion: GATE_VERSION, gate: { ...gate, ...judged, runs, ...outcome } };
}
