import type { SubjectEvidence } from '../../engine/collector/evidence';
import { mapEvidencePaths } from '../../engine/collector/paths';
import { evidenceStatement } from '../../engine/ledger/receipt/evidence-statement';
import type { KeyPair } from '../../engine/ledger/receipt/keys';
import { kindOfStatement, type GateStatement } from '../../engine/ledger/receipt/statement';
import { writeEvidence } from '../../host/ledger/evidence-files';
import { receiptFile, sectionFor, type Ledger } from '../../host/ledger/layout';
import { storeFile, type LogSource } from '../../host/ledger/stored-files';
import { prepareLedger, writeWhole } from '../../host/ledger/write';
import { toStoredPath } from './stored-paths';
import { releasedEvidence } from '../../engine/ledger/released-runs';

export interface RecordOptions {
  /** The whole log of each gate run. */
  readonly logs?: readonly LogSource[];
  /** Also signs the evidence as a receipt. */
  readonly key?: KeyPair;
}

export interface WrittenReceipt {
  readonly id: string;
  readonly file: string;
}

/** Logs are written first, so that nothing in the ledger ever names one that is not there. */
export async function recordEvidence(
  ledger: Ledger,
  evidence: SubjectEvidence,
  { logs = [], key }: RecordOptions = {},
): Promise<{ readonly file: string; readonly receipt?: WrittenReceipt }> {
  await prepareLedger(ledger);
  for (const log of logs) await storeFile(ledger, log, 'log');
  const stored = mapEvidencePaths(evidence, (file) => toStoredPath(ledger, file));
  const file = await writeEvidence(ledger, releasedEvidence(stored));
  return key ? { file, receipt: await writeReceipt(ledger, evidenceStatement(stored), key) } : { file };
}

export async function writeReceipt(ledger: Ledger, statement: GateStatement, key: KeyPair): Promise<WrittenReceipt> {
  const { signReceipt } = await import('../../engine/ledger/receipt/sign');
  const { id, text } = signReceipt(statement, key);
  const file = receiptFile(sectionFor(ledger, kindOfStatement(statement)), id);
  await writeWhole(ledger, file, text);
  return { id, file };
}
