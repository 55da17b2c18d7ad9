import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../../engine/errors';
import { parseRecords, recordDigest, type ForeignRecord, type RecordLine } from '../../../engine/ledger/records';
import { fixStatement, type FixClaim, type ObservedRun } from '../../../engine/ledger/receipt/fix-statement';
import { parseSignedFix } from '../../../engine/ledger/receipt/predicates';
import { inspectReceipt } from '../../../engine/ledger/receipt/read';
import { problem, success, type Result } from '../../../engine/result';
import { decodeText, looksBinary } from '../../../engine/text/encoding';
import type { Stage } from '../../../engine/fix/judgement';
import { causeOf, displayPath, readNamedFile } from '../../../host/files/paths';
import { receiptFiles } from '../../../host/ledger/entries';
import { portableName, storedFilePath } from '../../../host/ledger/layout';
import { quarantineFolder } from '../../../host/ledger/quarantine';
import { readBounded } from '../../../host/ledger/read';
import { mapInTurns } from '../../../host/turns';
import { sha256OfFile } from '../../../host/files/file-digest';
import { storedFileFault, storeFile } from '../../../host/ledger/stored-files';
import { writeReceipt } from '../record';
import { readRun } from '../../fix/read-run';
import { regradeReceipt } from './regrade-receipt';
import { unaltered, type NamedByClaim } from './rejudge';
import type { Finding, Session } from './session';

interface RecordedLog {
  readonly stage: Stage;
  readonly file: string;
  readonly exitCode: number;
  readonly sha256: string;
  readonly writtenAt: string;
}

/** The receipt that an earlier regrade signed for a record. */
interface Imported {
  readonly file: string;
  readonly supersedes: string | null;
}

/** One job for each line. The records and their logs are only read. */
export async function recordJobs(session: Session, from: string): Promise<(() => Promise<Finding | undefined>)[]> {
  const file = path.resolve(session.request.cwd, from);
  const { text } = decodeText(readNamedFile(file, 'the records file'));
  if (looksBinary(text) || text.trimStart().startsWith('[')) {
    throw new UsageError(
      `The records file ${displayPath(file, session.request.cwd)} must hold one JSON object a line.`,
    );
  }
  const imported = await importedRecords(session);
  return parseRecords(text).map((line) => () => regradeLine(session, file, line, imported));
}

async function regradeLine(
  session: Session,
  recordsFile: string,
  { line, text, record: parsed }: RecordLine,
  imported: ReadonlyMap<string, Imported>,
): Promise<Finding | undefined> {
  const { ledger, request } = session;
  const where = `${displayPath(recordsFile, request.cwd)}:${line}`;
  const skipped = (why: string): Finding => ({ kind: 'skipped', where, why, failedVerification: false });
  if (!parsed.ok) return skipped(parsed.problem);
  const record = parsed.value;
  const parentLog = await findLog(record, 'parent', path.dirname(recordsFile));
  if (!parentLog.ok) return skipped(parentLog.problem);
  const patchedLog = await findLog(record, 'patched', path.dirname(recordsFile));
  if (!patchedLog.ok) return skipped(patchedLog.problem);
  const [parent, patched] = [parentLog.value, patchedLog.value];

  if (!request.dryRun) for (const log of [parent, patched]) await ensureStored(session, log);
  const digest = recordDigest(record, parent.sha256, patched.sha256);
  const id = `${portableName(record.id)}-${digest.slice(0, 8)}`;
  const earlier = imported.get(digest);
  const wasCutOff = earlier?.supersedes === id && !existsSync(quarantineFolder(ledger, id));
  if (earlier && !wasCutOff) {
    const finding = await regradeReceipt(session, earlier.file, namedBy(record));
    return finding?.kind === 'skipped' ? finding : finding && { ...finding, id: record.id };
  }

  const runs = [await observe(session, parent), await observe(session, patched)];
  const claim = claimOf(record, digest, [parent, patched]);
  const statement = fixStatement(claim, runs);
  if (statement.predicate.verdict === record.verdict) {
    if (!request.dryRun) await writeReceipt(ledger, statement, await session.openForWriting());
    return { kind: 'kept', id: record.id };
  }
  const retracted = { id, holds: 'record', content: `${text}\n`, files: statement.predicate.files } as const;
  const change = await session.supersede(retracted, record.verdict, fixStatement(claim, runs, id));
  return { kind: 'changed', ...change, id: record.id };
}

/** By the digest of their record. One that a stranger signed is among them, so that it is reported and not replaced. */
async function importedRecords({ ledger, trusted, request }: Session): Promise<Map<string, Imported>> {
  const imported = new Map<string, Imported>();
  const note = (file: string): void => {
    const content = readBounded(file);
    const inspected = content.ok ? inspectReceipt(content.value, trusted) : content;
    if (!inspected.ok || inspected.value.kind !== 'fix') return;
    const receipt = inspected.value;
    const fix = parseSignedFix(receipt);
    const digest = fix.ok ? fix.value.claim.basis.record?.sha256 : undefined;
    const isVerified = receipt.signature.state === 'verified';
    if (digest === undefined || (imported.has(digest) && !isVerified)) return;
    imported.set(digest, { file, supersedes: isVerified ? receipt.statement.predicate.supersedes : null });
  };
  await mapInTurns(receiptFiles(ledger), note, request.signal);
  return imported;
}

async function findLog(record: ForeignRecord, stage: Stage, folder: string): Promise<Result<RecordedLog>> {
  const { log, exitCode } = record[stage];
  const file = path.resolve(folder, log);
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return problem(`its ${stage} log ${log} is not a plain file`);
    return success({ stage, file, exitCode, sha256: await sha256OfFile(file), writtenAt: stats.mtime.toISOString() });
  } catch (error) {
    return problem(`its ${stage} log ${log} cannot be read: ${causeOf(error)}`);
  }
}

/** This also mends a stored copy that was damaged since an earlier regrade. */
async function ensureStored(session: Session, { file, sha256 }: RecordedLog): Promise<void> {
  if (!(await storedFileFault(storedFilePath(session.ledger, { sha256, type: 'log' }), sha256))) return;
  await session.openForWriting();
  await storeFile(session.ledger, { file }, 'log');
}

/** The stored copy is what gets judged, so that the receipt never names bytes which the ledger lacks. */
async function observe(session: Session, { stage, file, exitCode, sha256 }: RecordedLog): Promise<ObservedRun> {
  const { ledger, request } = session;
  const log = unaltered(request.dryRun ? file : storedFilePath(ledger, { sha256, type: 'log' }), sha256);
  const classification = await readRun({ exitCode, log }, request.signal);
  return { name: stage, files: { exit_code: exitCode, log_sha256: sha256 }, classification };
}

function namedBy({ targets = [], FAIL_TO_PASS, PASS_TO_PASS }: ForeignRecord): NamedByClaim {
  return {
    named_targets: [...targets, ...(FAIL_TO_PASS ?? [])],
    listed_targets: FAIL_TO_PASS?.length ? true : undefined,
    named_guards: PASS_TO_PASS ?? undefined,
  };
}

function claimOf(record: ForeignRecord, sha256: string, logs: readonly RecordedLog[]): FixClaim {
  const { id } = record;
  const notes = ['Another pipeline made these runs, once each. The gate read only their logs and exit codes.'];
  return {
    title: id,
    subject: [{ name: id, digest: { sha256 } }],
    command: [],
    basis: { ...namedBy(record), notes, record: { id, sha256 } },
    recordedAt: logs.map((log) => log.writtenAt).reduce((a, b) => (a > b ? a : b)),
  };
}
