import { existsSync } from 'node:fs';
import { verifyReceipt } from '../../../engine/ledger/receipt/read';
import { displayPath } from '../../../host/files/paths';
import { partOf, sectionFor } from '../../../host/ledger/layout';
import { readBounded } from '../../../host/ledger/read';
import { rejudge, type NamedByClaim } from './rejudge';
import type { Finding, Session } from './session';

/**
 * A receipt is judged again only when a trusted key signed it and its files are unaltered. Otherwise a forgery
 * would come out freshly signed. There is no finding for one that another regrade has just moved.
 */
export async function regradeReceipt(
  session: Session,
  file: string,
  named?: NamedByClaim,
): Promise<Finding | undefined> {
  const { ledger, request } = session;
  const skipped = (why: string): Finding => ({
    kind: 'skipped',
    where: displayPath(file, request.cwd),
    why,
    failedVerification: true,
  });
  const read = readBounded(file);
  if (!read.ok) return existsSync(file) ? skipped(read.problem) : undefined;
  const verified = verifyReceipt(read.value, session.trusted);
  if (!verified.ok) return skipped(verified.problem);
  const [content, receipt] = [read.value, verified.value];
  const { id } = receipt;
  const { verdict, files } = receipt.statement.predicate;
  const problems = await session.checker.problems(partOf(sectionFor(ledger, receipt.kind), 'logs'), files);
  if (problems.length > 0) return skipped(problems.join('; '));
  // Its verdict rests on the changes that were seen, and there is no log to read again.
  if (receipt.kind === 'rehearsal') return { kind: 'kept', id };

  const rejudged = await rejudge(ledger, receipt, request.signal, named);
  if (!rejudged.ok) return skipped(rejudged.problem);
  const statement = rejudged.value;
  if (statement.predicate.verdict === verdict) return { kind: 'kept', id };
  return {
    kind: 'changed',
    ...(await session.supersede({ id, holds: 'receipt', content, files, file }, verdict, statement)),
  };
}
