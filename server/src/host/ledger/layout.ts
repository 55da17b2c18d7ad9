import path from 'node:path';
import type { StatementKind, StoredFile } from '../../engine/ledger/receipt/statement';
import { sha256 } from '../../engine/text/digest';

export const LEDGER_FOLDER = '.gateproof';

export interface Ledger {
  /** Absolute. It need not exist yet. */
  readonly dir: string;
}

export const QUARANTINE_FILES = {
  receipt: 'receipt.json',
  record: 'record.json',
  explanation: 'explanation.json',
} as const;

export function partOf(ledger: Ledger, part: 'evidence' | 'logs' | 'receipts' | 'quarantine' | 'tmp'): string {
  return path.join(ledger.dir, part);
}

/** Rehearsals have their own `evidence`, `receipts` and `logs`. */
export function rehearsalsOf(ledger: Ledger): Ledger {
  return { dir: path.join(ledger.dir, 'rehearsals') };
}

/** Where receipts of this kind lie, with the files that they name. */
export function sectionFor(ledger: Ledger, kind: StatementKind | undefined): Ledger {
  return kind === 'rehearsal' ? rehearsalsOf(ledger) : ledger;
}

export function formatFile(ledger: Ledger): string {
  return path.join(ledger.dir, 'ledger.json');
}

export function receiptFile(ledger: Ledger, id: string): string {
  return path.join(partOf(ledger, 'receipts'), `${id}.json`);
}

export function storedName(file: StoredFile): string {
  return `${file.sha256}.${file.type}`;
}

export function storedFilePath(ledger: Ledger, file: StoredFile): string {
  return path.join(partOf(ledger, 'logs'), storedName(file));
}

/** The digest tells collectors of one name apart; the name is there for people. */
export function evidenceFolder(ledger: Ledger, storedPath: string): string {
  const name = `${portableName(path.basename(storedPath))}-${sha256(storedPath).slice(0, 16)}`;
  return path.join(partOf(ledger, 'evidence'), name);
}

/** Any text as part of a file name that every system takes, and that is neither hidden nor a way out. */
export function portableName(text: string): string {
  return text.slice(0, 60).replace(/^\.|[^\w.-]/g, '_');
}
