import type { ResultOf } from '../../../server/src/protocol/requests';
import { notify, withProgress } from '../notices';
import { askFolder, confirm } from '../prompts';
import type { Services } from '../services';
import { requireTrust } from '../trust';

/** A dry run comes first, so that nothing is retracted or signed before the user has seen what would be. */
export async function regradeLedger({ server, reports }: Services): Promise<void> {
  const trust = requireTrust();
  const folderUri = (await askFolder('Whose ledger?')).toString();
  const regrade = (dryRun: boolean): Promise<ResultOf<'gateproof/regrade'>> =>
    withProgress('Regrading the ledger', (work) =>
      server.request('gateproof/regrade', { ...trust, folderUri, dryRun }, work),
    );

  const trial = await regrade(true);
  if (trial.kept + trial.changed + trial.skipped === 0)
    return notify('undecided', 'The ledger holds no receipts to regrade.');
  await reports.show('Regrade', trial.text);
  if (trial.changed === 0) return;
  const detail = `Verdicts that change: ${trial.changed}. Each old receipt moves to quarantine, and a new one supersedes it.`;
  await confirm('Retract the verdicts that no longer hold?', detail, 'Regrade');
  await reports.show('Regrade', (await regrade(false)).text);
}
