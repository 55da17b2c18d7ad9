import path from 'node:path';
import { describeFailure } from '../../app/errors';
import type { RehearsalRequest } from '../../app/rehearse/request';
import { rehearsalRecordFolders, shortPath, textOnDisk } from '../../app/evidence/editor';
import type { TrackedRehearsal } from '../../app/evidence/rehearsal-views';
import { editorLedger, ledgersOf, projectFolder } from '../../app/evidence/survey';
import { UsageError } from '../../engine/errors';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import type { SubjectView } from '../../protocol/panel';
import type { RehearsalChoice } from '../../protocol/requests';
import type { ServerContext } from '../feature';
import type { Keys } from '../evidence/keys';
import type { EvidenceStore } from '../evidence/store';
import { REHEARSALS } from '../evidence/subjects';
import { uriOf } from '../workspace';
import { pathOf } from './params';
import type { Responder } from './responder';

type Records = TrackedRehearsal['records'];

const PHASES = { safe: 'safe run', armed: 'armed run', causes: 'finding the line' };

const scripts = () => import('../../app/evidence/scripts');

export function answerRehearsals(responder: Responder, context: ServerContext, store: EvidenceStore, keys: Keys): void {
  const { workspace, documents } = context;
  const { subjects } = store;

  /** An edit to the project file that was saved a moment ago must count. */
  const readAll = async (): Promise<Records[]> => {
    await subjects.reread([REHEARSALS]);
    return subjects.rehearsals.map(({ records }) => records);
  };

  const requestFor = async (choice: RehearsalChoice): Promise<{ key: string; request: RehearsalRequest }> => {
    const { amended, keyedRequest, repeatedRequest, typedRequest } = await scripts();
    const all = await readAll();
    if (!('key' in choice)) return typedRequest(choice, pathOf(choice.folderUri), all);
    const request = repeatedRequest(recordsOf(choice.key, all));
    return keyedRequest({ ...request, spec: amended(request.spec, choice) }, all);
  };

  /** An attempt that could not run shows nothing once its command is mended, and nor does one with an earlier secret. */
  const forgetAttempt = async (recordedAt: string | undefined, next: Rehearsal): Promise<void> => {
    const shown = ({ settings }: Rehearsal): string => JSON.stringify([settings.safe, settings.env]);
    const isRetyped = (each: Rehearsal): boolean => each.identity !== next.identity && shown(each) === shown(next);
    const failed = subjects.rehearsals
      .flatMap(({ records }) => records.history)
      .filter((each) => each.recordedAt === recordedAt && !each.projectFile)
      .filter((each) => each.reason === 'could-not-run' || isRetyped(each));
    if (failed.length === 0) return;
    const { forgetRecords } = await import('../../app/evidence/forget');
    await forgetRecords(rehearsalRecordFolders(failed, ledgersOf(await store.survey(), workspace)));
  };

  responder.answer('gateproof/proposeRehearsal', async (params) => {
    const { commandsOf, proposeCommands, runsScript } = await scripts();
    const placed = (cwd: string) => ({ folderUri: uriOf(cwd), folder: shortPath(cwd, []) });
    if ('key' in params) {
      const { cwd, ...commands } = commandsOf(recordsOf(params.key, await readAll()));
      return { ...commands, ...placed(cwd), listed: [] };
    }
    const file = pathOf(params.uri);
    const open = documents.get(params.uri);
    const text = open?.getText() ?? textOnDisk(file);
    if (text === undefined) throw new UsageError(`${path.basename(file)} cannot be read as a script.`);
    const cwd = projectFolder(file, workspace.folders);
    await store.include(cwd);
    const own = (await readAll()).filter((records) => runsScript(records, file));
    const timeOf = ({ history }: Records): string => history[0]?.recordedAt ?? '';
    const [last] = own
      .filter(({ key, listed, history }) => isRepeatable(subjects.get(key)) && (listed ?? history[0])?.cwd === cwd)
      .sort((one, other) => timeOf(other).localeCompare(timeOf(one)));
    const { safe, armed, okExit, replaces } = last
      ? commandsOf(last)
      : { ...proposeCommands({ file, text, languageId: open?.languageId }, cwd), replaces: undefined };
    return {
      safe,
      armed,
      okExit,
      replaces,
      ...placed(cwd),
      listed: own.flatMap(({ key, listed }) => (listed ? key : [])),
    };
  });

  responder.answer('gateproof/rehearsalKey', async (choice) => (await requestFor(choice)).key);

  responder.answer('gateproof/rehearse', async (params, { signal, report }) => {
    const [{ rehearse }, { recordRehearsal }, { requireSecrets, TYPED_INPUT }] = await Promise.all([
      import('../../app/rehearse/rehearse'),
      import('../../app/ledger/rehearsals'),
      scripts(),
    ]);
    const { key, request } = await requestFor(params);
    requireSecrets(
      request,
      subjects.rehearsals.map(({ records }) => records),
    );
    const name = subjects.get(key)?.name ?? params.safe ?? '';
    const onProgress: RehearsalRequest['onProgress'] = ({ phase }) => {
      responder.tell('gateproof/running', { kind: 'rehearsal', key, name, phase, legs: [] });
      report(PHASES[phase]);
    };
    const answer = params.answer ?? subjects.sessions.get(key)?.answer;
    const stdin = answer === undefined ? request.stdin : { path: TYPED_INPUT, bytes: Buffer.from(`${answer}\n`) };
    subjects.remember(key, ({ read = [] }) => ({
      answer,
      typed: request.spec,
      read: [...read, ...(params.read ?? [])],
      notStarted: undefined,
    }));
    try {
      const signingKey = params.sign ? await keys.signing() : undefined;
      const result = await rehearse({ ...request, stdin, connect: params.connect, signal, onProgress });
      const ledger = editorLedger(path.join(request.cwd, 'any'), workspace.folders);
      const recordingFailure = await forgetAttempt(params.replaces, result.rehearsal)
        .then(() => recordRehearsal(ledger, result, signingKey))
        .then(
          () => undefined,
          (error: unknown) => describeFailure(error).message,
        );
      if (recordingFailure !== undefined)
        subjects.remember(key, ({ unrecorded = [] }) => ({ unrecorded: [...unrecorded, result.rehearsal] }));
      await store.include(path.dirname(ledger.dir));
      const { verdict, reason, detail } = result.rehearsal;
      return { key, verdict, reason, detail, recordingFailure };
    } catch (error) {
      const { kind, message } = describeFailure(error);
      if (kind !== 'cancelled') subjects.remember(key, () => ({ notStarted: message }));
      throw error;
    } finally {
      await subjects.reread([REHEARSALS]);
    }
  });
}

function isRepeatable(subject: SubjectView | undefined): boolean {
  return subject?.kind === 'rehearsal' && subject.canRun && !subject.lacksSecret;
}

function recordsOf(key: string, all: readonly Records[]): Records {
  const found = all.find((each) => each.key === key);
  if (!found) throw new UsageError('That rehearsal is no longer there.');
  return found;
}
