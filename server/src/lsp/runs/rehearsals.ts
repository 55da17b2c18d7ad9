import path from 'node:path';
import { describeFailure } from '../../app/errors';
import type { RehearsalRequest } from '../../app/rehearse/request';
import { shortPath, textOnDisk } from '../../app/evidence/editor';
import type { TrackedRehearsal } from '../../app/evidence/rehearsal-views';
import { editorLedger, ledgersOf, projectFolder } from '../../app/evidence/survey';
import { UsageError } from '../../engine/errors';
import type { ChangeAddress, ListedChange, Rehearsal } from '../../protocol/panel';
import type { RehearsalChoice, TypedRehearsal } from '../../protocol/requests';
import type { ServerContext } from '../feature';
import type { Keys } from '../evidence/keys';
import type { EvidenceStore } from '../evidence/store';
import { uriOf } from '../workspace';
import { pathOf } from './params';
import type { Responder } from './responder';

const PHASES = { safe: 'safe run', armed: 'armed run', causes: 'finding the line' };

export function answerRehearsals(responder: Responder, context: ServerContext, store: EvidenceStore, keys: Keys): void {
  const { workspace, documents } = context;
  const { rehearsals } = store;
  const scripts = () => import('../../app/evidence/scripts');

  const known = async (key: string): Promise<TrackedRehearsal> => {
    const found = (await rehearsals.read()).find((each) => each.key === key);
    if (!found) throw new UsageError('That rehearsal is no longer there.');
    return found;
  };

  const draft = async (typed: TypedRehearsal): Promise<{ key: string; request: RehearsalRequest }> => {
    const all = (await rehearsals.read()).map(({ records }) => records);
    return (await scripts()).typedRequest(typed, pathOf(typed.folderUri), all);
  };

  const requestFor = async (choice: RehearsalChoice): Promise<{ key: string; request: RehearsalRequest }> => {
    // An edit to the project file that was saved a moment ago must count.
    await rehearsals.reread();
    if (!('key' in choice)) return draft(choice);
    return { key: choice.key, request: (await scripts()).repeatedRequest((await known(choice.key)).records) };
  };

  const changeIn = async (address: ChangeAddress): Promise<{ change: ListedChange; evidence: Rehearsal }> => {
    const { changeAt } = await import('../../app/evidence/change-sides');
    const [evidence] = (await known(address.key)).records.history;
    const change = evidence && changeAt(evidence, address);
    if (!change) throw new UsageError('The latest evidence holds no such change.');
    return { change, evidence };
  };

  responder.answer('gateproof/proposeRehearsal', async ({ uri }) => {
    const { proposeCommands, runsScript } = await scripts();
    const file = pathOf(uri);
    const open = documents.get(uri);
    const text = open?.getText() ?? textOnDisk(file);
    if (text === undefined) throw new UsageError(`${path.basename(file)} cannot be read as a script.`);
    const cwd = projectFolder(file, workspace.folders);
    await store.include(cwd);
    const own = (await rehearsals.read()).flatMap(
      ({ key, records }) => (runsScript(records, file) && rehearsals.get(key)) || [],
    );
    const last = own.find((view) => view.canRun && view.cwd === cwd);
    const commands = last
      ? { safe: last.safe, armed: last.armed, okExit: last.evidence?.settings.okExit }
      : proposeCommands({ file, text, languageId: open?.languageId }, cwd);
    const listed = own.flatMap(({ key, projectFile }) => (projectFile === undefined ? [] : key));
    return { ...commands, folderUri: uriOf(cwd), folder: shortPath(cwd, []), listed };
  });

  responder.answer('gateproof/rehearsalKey', async (typed) => (await draft(typed)).key);

  responder.answer('gateproof/rehearse', async (params, { signal, report }) => {
    const [{ rehearse }, { recordRehearsal }] = await Promise.all([
      import('../../app/rehearse/rehearse'),
      import('../../app/ledger/rehearsals'),
    ]);
    const { key, request } = await requestFor(params);
    const name = rehearsals.get(key)?.name ?? ('safe' in params ? params.safe : '');
    const onProgress: RehearsalRequest['onProgress'] = ({ phase }) => {
      responder.tell('gateproof/rehearsing', { key, name, phase });
      report(PHASES[phase]);
    };
    try {
      const signingKey = params.sign ? await keys.signing() : undefined;
      const result = await rehearse({ ...request, signal, onProgress });
      const ledger = editorLedger(path.join(request.cwd, 'any'), workspace.folders);
      const recordingFailure = await recordRehearsal(ledger, result, signingKey).then(
        () => undefined,
        (error: unknown) => describeFailure(error).message,
      );
      await store.include(path.dirname(ledger.dir));
      await rehearsals.attempted(key, { unrecorded: recordingFailure === undefined ? undefined : result.rehearsal });
      const { verdict, reason, detail } = result.rehearsal;
      return { key, verdict, reason, detail, recordingFailure };
    } catch (error) {
      const { kind, message } = describeFailure(error);
      await rehearsals.attempted(key, { notStarted: kind === 'cancelled' ? undefined : message });
      throw error;
    }
  });

  responder.answer('gateproof/change', async (address) => {
    const { sidesOf, sidesOfRefusal } = await import('../../app/evidence/change-sides');
    const probed = store.collectors.peek(address.key)?.evidence;
    if (probed) return sidesOfRefusal(probed) ?? null;
    const { change, evidence } = await changeIn(address);
    return (await sidesOf(change, evidence, ledgersOf(await store.survey(), workspace))) ?? null;
  });

  responder.answer('gateproof/projectText', async ({ key, allow }) => {
    const { projectTextWith } = await import('../../app/evidence/edit-project');
    await rehearsals.reread();
    const change = allow && (await changeIn({ key, ...allow })).change;
    const allowed = change ? [change.path, ...(change.from === undefined ? [] : [change.from])] : [];
    const { file, text } = await projectTextWith((await known(key)).records, allowed);
    return { uri: uriOf(file), text };
  });
}
