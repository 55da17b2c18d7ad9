import { setImmediate as nextTurn } from 'node:timers/promises';
import { throwIfCancelled } from '../../../engine/errors';
import type { Regrade } from '../../../engine/ledger/findings';
import { receiptFiles } from '../../../host/ledger/entries';
import { requireKnownFormat } from '../../../host/ledger/format';
import { regradeReceipt } from './regrade-receipt';
import { recordJobs } from './regrade-records';
import { Session, type Finding, type RegradeRequest } from './session';

/** Judges every receipt again from its stored logs, or with `from` every record of another pipeline. Nothing is run. */
export async function regrade(request: RegradeRequest): Promise<Regrade> {
  const session = new Session(request);
  const { ledger } = session;
  requireKnownFormat(ledger);
  const jobs =
    request.from === undefined
      ? receiptFiles(ledger).map((file) => () => regradeReceipt(session, file))
      : await recordJobs(session, request.from);

  const findings: Finding[] = [];
  for (const [index, job] of jobs.entries()) {
    await nextTurn();
    throwIfCancelled(request.signal);
    const finding = await job();
    if (finding) findings.push(finding);
    request.onProgress?.(index + 1, jobs.length);
  }
  return {
    kept: findings.flatMap((finding) => (finding.kind === 'kept' ? [finding.id] : [])),
    changed: findings.filter((finding) => finding.kind === 'changed'),
    skipped: findings.filter((finding) => finding.kind === 'skipped'),
  };
}
