import { settle } from '../../app/evidence/settled';
import { ledgersOf, projectFolder } from '../../app/evidence/survey';
import { recordFolders, rehearsalRecordFolders } from '../../app/evidence/editor';
import type { TrackedRehearsal } from '../../app/evidence/rehearsal-views';
import { UsageError } from '../../engine/errors';
import type { SubjectView } from '../../protocol/panel';
import type { EvidenceStore } from '../evidence/store';
import { REHEARSALS } from '../evidence/subjects';
import type { ServerContext } from '../feature';
import { uriOf } from '../workspace';
import type { Responder } from './responder';

interface Found {
  readonly subject: SubjectView;
  /** Where it runs. */
  readonly cwd: string;
  /** Absent for a collector. */
  readonly records?: TrackedRehearsal['records'];
}

/** What can be asked of a collector and of a rehearsal alike. */
export function answerSubjects(responder: Responder, { workspace }: ServerContext, store: EvidenceStore): void {
  const { subjects } = store;
  const find = async (key: string): Promise<Found> => {
    const records = (await subjects.readRehearsals()).find((each) => each.key === key)?.records;
    const subject = subjects.get(key);
    if (!subject) throw new UsageError('That collector or rehearsal is no longer there.');
    return {
      subject,
      records,
      cwd: subject.kind === 'rehearsal' ? subject.cwd : projectFolder(key, workspace.folders),
    };
  };
  const ledgers = async () => ledgersOf(await store.survey(), workspace);

  responder.answer('gateproof/change', async (address) => {
    const { sidesOf } = await import('../../app/evidence/change-sides');
    const { subject, cwd, records } = await find(address.key);
    return sidesOf(subject, address, { rehearsal: records?.history[0], ledgers: await ledgers(), cwd });
  });

  responder.answer('gateproof/globs', async (address) => {
    const [{ changeAt }, { globsFor }] = await Promise.all([
      import('../../app/evidence/change-sides'),
      import('../../app/evidence/edit-project'),
    ]);
    const { subject, cwd } = await find(address.key);
    const change = changeAt(subject, address);
    if (!change) throw new UsageError('The latest evidence holds no such change.');
    return globsFor([change.path, change.from ?? change.path], cwd);
  });

  responder.answer('gateproof/projectText', async ({ key, ...amendment }) => {
    const { textWithCollector, textWithRehearsal } = await import('../../app/evidence/edit-project');
    // An edit to the project file that was saved a moment ago must count.
    await subjects.reread([REHEARSALS]);
    const { subject, cwd, records } = await find(key);
    const read = [...subject.unsavedReads, ...(amendment.read ?? [])];
    const saved = await (records
      ? textWithRehearsal(records, amendment)
      : textWithCollector(key, cwd, { ...amendment, read }));
    // From here on the file says what it may read, so that removing a service there takes effect.
    subjects.remember(key, () => ({ read: [] }));
    return { uri: uriOf(saved.file), text: saved.text, key: saved.key ?? key };
  });

  responder.answer('gateproof/forget', async ({ key }) => {
    const { forgetRecords } = await import('../../app/evidence/forget');
    const { records } = await find(key);
    const stored = await forgetRecords(
      records ? rehearsalRecordFolders(records.history, await ledgers()) : recordFolders(key, workspace.folders),
    );
    const inMemory = subjects.sessions.get(key)?.unrecorded?.length ?? 0;
    subjects.sessions.delete(key);
    await subjects.reread([records ? REHEARSALS : key]);
    store.viewOutdated();
    return { forgotten: stored + inMemory };
  });

  responder.answer('gateproof/dismiss', async ({ key }) => {
    const { subject } = await find(key);
    const place = { collector: key, ledgers: await ledgers() };
    if (subject.kind === 'collector' && subject.result)
      for (const { path } of subject.realChanges) await settle(place, path, subject.result.recordedAt);
    await subjects.reread([key]);
    return null;
  });
}
