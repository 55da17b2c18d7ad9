import { existsSync } from 'node:fs';
import path from 'node:path';
import { andThen, type Result } from '../../engine/result';
import { UsageError } from '../../engine/errors';
import type { DamagedFile } from '../../engine/ledger/contents';
import { parseExplanation } from '../../engine/ledger/explanation';
import type { CheckedReceipt, Verification } from '../../engine/ledger/findings';
import type { PublicKey } from '../../engine/ledger/receipt/keys';
import { verifyReceipt, type Receipt } from '../../engine/ledger/receipt/read';
import { ancestors, displayPath, statIfPresent } from '../../host/files/paths';
import { quarantineEntries, receiptFiles, type QuarantineEntry } from '../../host/ledger/entries';
import { checkFormat } from '../../host/ledger/format';
import { formatFile, partOf, sectionFor, type Ledger } from '../../host/ledger/layout';
import { quarantineFolder } from '../../host/ledger/quarantine';
import { readBounded } from '../../host/ledger/read';
import { FileChecker } from './check-files';
import { locateExistingLedger } from './locate';

export interface VerifyRequest {
  readonly cwd: string;
  readonly ledger?: string;
  /** When empty, the whole ledger is verified. */
  readonly files: readonly string[];
  readonly trusted: readonly PublicKey[];
}

/** Checks signatures against the given keys alone, and every stored file that a receipt names against its digest. */
export async function verifyReceipts(request: VerifyRequest): Promise<Verification> {
  const { cwd, files, trusted } = request;
  const checker = new FileChecker(cwd);
  if (files.length === 0) return verifyLedger(locateExistingLedger(cwd, request.ledger), trusted, checker);
  const receipts: CheckedReceipt[] = [];
  for (const file of files.map((name) => existingFile(cwd, name))) {
    const home = request.ledger === undefined ? ledgerAround(file) : undefined;
    const ledger = locateExistingLedger(cwd, home ?? request.ledger);
    receipts.push(await check(file, readVerified(file, trusted), ledger, checker));
  }
  return { receipts, damaged: [] };
}

export function readVerified(file: string, trusted: readonly PublicKey[]): Result<Receipt> {
  return andThen(readBounded(file), (content) => verifyReceipt(content, trusted));
}

async function verifyLedger(
  ledger: Ledger,
  trusted: readonly PublicKey[],
  checker: FileChecker,
): Promise<Verification> {
  const entries = quarantineEntries(ledger);
  const retractedReceipts = entries.filter((entry) => entry.holds === 'receipt').map((entry) => entry.file);
  const receipts: CheckedReceipt[] = [];
  const successorFiles = new Map<string, Receipt['statement']['predicate']['files']>();
  for (const file of [...receiptFiles(ledger), ...retractedReceipts]) {
    const receipt = readVerified(file, trusted);
    receipts.push(await check(file, receipt, ledger, checker));
    if (!receipt.ok) continue;
    const { supersedes, files } = receipt.value.statement.predicate;
    if (supersedes !== null) successorFiles.set(supersedes, files);
  }

  const damaged = checkFormat(ledger);
  for (const entry of entries) {
    const files = successorFiles.get(entry.id);
    // Without this, moving a receipt into the folder would be enough to retract it.
    const faults = files ? await checker.problems(entry.folder, files) : ['no trusted receipt supersedes it'];
    damaged.push(...faults.map((why) => ({ file: entry.folder, why })), ...explanationDamage(entry));
  }
  const present = new Set(entries.map((entry) => entry.id));
  for (const id of [...successorFiles.keys()].filter((retracted) => !present.has(retracted))) {
    const why = 'a receipt supersedes it, but it is not in quarantine (run the regrade again to finish it)';
    damaged.push({ file: quarantineFolder(ledger, id), why });
  }
  return { receipts, damaged };
}

async function check(
  file: string,
  read: Result<Receipt>,
  ledger: Ledger,
  checker: FileChecker,
): Promise<CheckedReceipt> {
  if (!read.ok) return { file, problems: [read.problem], logsChecked: false, quarantined: false };
  const receipt = read.value;
  const { verdict, gate_reason, files } = receipt.statement.predicate;
  const logsChecked = existsSync(ledger.dir) || files.length === 0;
  return {
    file,
    problems: [
      ...(isMisnamed(file, receipt.id) ? [`its name is not its id, which is ${receipt.id}`] : []),
      ...(logsChecked ? await checker.problems(partOf(sectionFor(ledger, receipt.kind), 'logs'), files) : []),
    ],
    signed: { id: receipt.id, verdict, gateReason: gate_reason },
    logsChecked,
    quarantined: existsSync(quarantineFolder(ledger, receipt.id)),
  };
}

/** A valid receipt that is copied over another would hide that one. Away from a ledger, a copy may have any plain name. */
function isMisnamed(file: string, id: string): boolean {
  const isRetracted = path.basename(path.dirname(path.dirname(file))) === 'quarantine';
  const name = isRetracted ? path.basename(path.dirname(file)) : path.basename(file, '.json');
  const claimsId = name.length === id.length && /^[\da-f]+$/.test(name);
  const isInLedger = isRetracted || path.basename(path.dirname(file)) === 'receipts';
  return name !== id && (claimsId || (isInLedger && ledgerAround(file) !== undefined));
}

function explanationDamage({ explanationFile: file }: QuarantineEntry): DamagedFile[] {
  const explanation = andThen(readBounded(file), parseExplanation);
  return explanation.ok ? [] : [{ file, why: explanation.problem }];
}

function existingFile(cwd: string, name: string): string {
  const file = path.resolve(cwd, name);
  const stats = statIfPresent(file);
  if (stats && !stats.isDirectory()) return file;
  const cause = stats ? 'is a folder. Name a ledger with --ledger' : 'does not exist';
  throw new UsageError(`The receipt ${displayPath(file, cwd)} ${cause}.`);
}

/** A receipt lies in its ledger's `receipts`, or one folder deeper in its quarantine or its rehearsals. */
function ledgerAround(file: string): string | undefined {
  return [...ancestors(path.dirname(file))].slice(1, 3).find((dir) => existsSync(formatFile({ dir })));
}
