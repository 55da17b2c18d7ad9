import path from 'node:path';
import { UsageError } from '../../engine/errors';
import type { Hunk } from '../../engine/fix/hunks/hunk';
import type { CheckedReceipt } from '../../engine/ledger/findings';
import { parseSignedFix } from '../../engine/ledger/receipt/predicates';
import type { Statement } from '../../engine/ledger/receipt/statement';
import { andThen } from '../../engine/result';
import { statIfPresent } from '../../host/files/paths';
import { quarantineEntries, receiptFiles } from '../../host/ledger/entries';
import { locateExistingLedger } from './locate';
import { readVerified, verifyReceipts, type VerifyRequest } from './verify-receipts';

export interface ShownReceipt {
  readonly checked: CheckedReceipt;
  /** Present when a trusted key signed it. */
  readonly statement?: Statement;
  /** The marks that such a statement of a fix holds. */
  readonly hunks: readonly Hunk[];
}

/** `name` is a receipt's file, or its id or the start of that. */
export async function showReceipt(name: string, request: Omit<VerifyRequest, 'files'>): Promise<ShownReceipt> {
  const named = path.resolve(request.cwd, name);
  const file = statIfPresent(named)?.isFile() ? named : fileOfId(name, request);
  const [checked] = (await verifyReceipts({ ...request, files: [file] })).receipts;
  if (!checked) throw new Error('A receipt that was named was not checked.');
  const receipt = readVerified(file, request.trusted);
  const fix = andThen(receipt, parseSignedFix);
  const hunks = (fix.ok && fix.value.claim.basis.hunks) || [];
  return { checked, hunks, ...(receipt.ok && { statement: receipt.value.statement }) };
}

function fileOfId(start: string, { cwd, ledger: named }: Omit<VerifyRequest, 'files'>): string {
  const ledger = locateExistingLedger(cwd, named);
  const known = [
    ...receiptFiles(ledger).map((file) => ({ id: path.basename(file, '.json'), file })),
    ...quarantineEntries(ledger).filter(({ holds }) => holds === 'receipt'),
  ];
  const [first, second] = known.filter(({ id }) => id.startsWith(start));
  if (first && !second) return first.file;
  throw new UsageError(
    first
      ? `Several receipts' ids start with "${start}".`
      : `There is no receipt "${start}". See gateproof receipts list.`,
  );
}
