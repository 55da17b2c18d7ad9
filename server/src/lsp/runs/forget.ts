import { recordFolders, rehearsalRecordFolders } from '../../app/evidence/editor';
import { ledgersOf } from '../../app/evidence/survey';
import type { ServerContext } from '../feature';
import type { EvidenceStore } from '../evidence/store';
import type { Responder } from './responder';

export function answerForget(responder: Responder, { workspace }: ServerContext, store: EvidenceStore): void {
  responder.answer('gateproof/forget', async ({ key }) => {
    const { forgetRecords } = await import('../../app/evidence/forget');
    const { collectors, rehearsals } = store;
    const history = (await rehearsals.read()).find((each) => each.key === key)?.records.history;
    const places = history
      ? rehearsalRecordFolders(history, ledgersOf(await store.survey(), workspace))
      : recordFolders(key, workspace.folders);
    const counts = await forgetRecords(places);
    const inMemory = history ? rehearsals.forget(history) : collectors.unrecorded.get(key)?.length;
    collectors.unrecorded.delete(key);
    await (history ? rehearsals : collectors).attempted(key);
    store.viewOutdated();
    return { ...counts, forgotten: counts.forgotten + (inMemory ?? 0) };
  });
}
