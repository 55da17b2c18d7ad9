import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { Offer, SubjectView } from '../../../server/src/protocol/panel';
import type { Amendment, CollectorChanges, RehearsalChoice } from '../../../server/src/protocol/requests';
import { parseCommandLine } from '../command-line';
import { parseChangeAddress, parseOfferAddress } from '../panel/panel-messages';
import { ask, askCommand, askWords, confirm, type Question } from '../prompts';
import { agreesToRealSuite, collectorJobs, type Grants } from '../runs/collector-jobs';
import { chosenJob } from '../runs/rehearsal-jobs';
import { startAndShow } from '../runs/start';
import type { Services } from '../services';
import { setting } from '../settings';
import { requireTrust } from '../trust';
import { editProject } from './changes';
import { askArmed, askCommands, runTyped } from './rehearse';

type Extras = Grants & Omit<RehearsalChoice, 'key' | 'folderUri'>;

/** Takes a next step of a subject's result, and runs the subject again. */
export async function takeOffer(services: Services, argument: unknown): Promise<unknown> {
  requireTrust();
  const { key = '', title = '' } = parseOfferAddress(argument) ?? {};
  const subject = services.model.subject(key);
  const offer = [subject?.startOffer, ...(subject?.result?.offers ?? [])].find((each) => each?.title === title);
  if (!subject || !offer) throw new Error('That step belongs to an earlier result.');
  const { action } = offer;
  switch (action.kind) {
    case 'doctor':
      return vscode.commands.executeCommand(COMMANDS.doctor);
    case 'no-sandbox':
      return (await agreesToRealSuite(subject.name)) && rerun(services, subject, { isolate: false });
    case 'read':
      return rerun(services, subject, { read: [action.service] });
    case 'connect':
      return rerun(services, subject, { connect: await askToConnect(subject, action.service) });
    case 'answer': {
      const prompt = 'The line that the command gets as its input. It is not saved.';
      return rerun(services, subject, {
        answer: await ask({ title, prompt, placeHolder: 'y', validateInput: () => undefined }),
      });
    }
    case 'ok-exit':
      return amend(services, subject, { okExit: [action.code] });
    case 'timeout':
      return amend(services, subject, { timeoutSeconds: action.seconds });
    case 'allow':
      return amend(services, subject, { allow: await askGlobs(subject, action.globs) });
    case 'setting':
      // A suite that the project file does not name is asked for by the run.
      if (action.name === 'suite' && subject.kind === 'collector' && !subject.hasSuite)
        return rerun(services, subject, { suite: undefined });
      // The editor's setting outranks the project file.
      if (action.name === 'interpreter' && key.endsWith('.py') && setting('pythonInterpreter', vscode.Uri.file(key)))
        return changePython(services, subject, title);
      return amend(services, subject, { settings: await askSetting(action.name, offer) });
    case 'arm':
    case 'edit':
      return editCommands(services, subject, offer);
  }
}

export async function allowPath(services: Services, argument: unknown): Promise<void> {
  requireTrust();
  const address = parseChangeAddress(argument);
  const subject = address && services.model.subject(address.key);
  if (!subject) return;
  const globs = await services.server.request('gateproof/globs', address);
  await amend(services, subject, { allow: await askGlobs(subject, globs) });
}

/** A collector's evidence is stale once its entry changes, so it is run again. */
export async function saveSubject(services: Services, argument: unknown): Promise<void> {
  const subject = typeof argument === 'string' ? services.model.subject(argument) : undefined;
  if (!subject) return;
  const key = await editProject(services, { key: subject.key });
  if (subject.kind === 'collector') return rerun(services, subject, {});
  services.panel.show({ selection: { type: 'select', key }, preserveFocus: true });
}

/** A typed command carries its settings itself. Anything else has them in the project file. */
function keepsItsOwnSettings({ kind, projectFile }: SubjectView): boolean {
  return kind === 'rehearsal' && projectFile === undefined;
}

async function amend(services: Services, subject: SubjectView, amendment: Amendment): Promise<void> {
  if (keepsItsOwnSettings(subject)) return rerun(services, subject, amendment);
  await editProject(services, { key: subject.key, ...amendment });
  await rerun(services, subject, { replaces: subject.result?.recordedAt });
}

async function rerun(services: Services, subject: SubjectView, extras: Extras): Promise<void> {
  const { key, name } = subject;
  if (subject.kind === 'rehearsal')
    return startAndShow(services, [await chosenJob(services, { key, ...extras }, name, subject.cwd)]);
  const kind = subject.gate || subject.evidence?.suiteSkipped ? 'gate' : 'probe';
  const typed = parseCommandLine(services.answers.get('suite', key) ?? '').words;
  const suite = isDeepStrictEqual(typed, subject.gate?.suite) ? typed : undefined;
  await startAndShow(services, collectorJobs(services, kind, [key], { suite, ...extras }));
}

async function editCommands(services: Services, subject: SubjectView, { title, action, line }: Offer): Promise<void> {
  if (subject.kind !== 'rehearsal') return;
  const { key, cwd } = subject;
  const { folder, replaces, ...last } = await services.server.request('gateproof/proposeRehearsal', { key });
  const typed =
    action.kind === 'arm'
      ? { safe: last.safe, armed: await askArmed(title, line ?? last.armed ?? last.safe) }
      : await askCommands(title, folder, last);
  const amendment = { safe: typed.safe, armed: typed.armed ?? '' };
  if (!keepsItsOwnSettings(subject)) return amend(services, subject, amendment);
  await runTyped(services, { key, ...amendment, replaces }, typed, cwd);
}

/** Changes the setting at the level where it is set. */
async function changePython(services: Services, subject: SubjectView, title: string): Promise<void> {
  const name = 'pythonInterpreter';
  const settings = vscode.workspace.getConfiguration('gateproof', vscode.Uri.file(subject.key));
  const { workspaceFolderValue, workspaceValue } = settings.inspect<string>(name) ?? {};
  const { WorkspaceFolder, Workspace, Global } = vscode.ConfigurationTarget;
  const prompt = `The Python for all collectors. It is saved in the setting gateproof.${name}.`;
  const value = await ask({ title, prompt, value: settings.get(name) });
  await settings.update(name, value, workspaceFolderValue ? WorkspaceFolder : workspaceValue ? Workspace : Global);
  await rerun(services, subject, {});
}

async function askSetting(name: keyof CollectorChanges, { title, line }: Offer): Promise<CollectorChanges> {
  const question = (prompt: string, placeHolder: string): Question => ({
    title,
    prompt: `${prompt} It is saved in gateproof.json, for this collector alone.`,
    placeHolder,
  });
  switch (name) {
    case 'constant':
      return { constant: await ask(question('The variable that holds the live path.', 'SNAPSHOT_PATH')) };
    case 'interpreter':
      return { interpreter: await ask(question('The program that runs the collector.', '.venv/bin/python')) };
    case 'markers':
      return {
        markers: [await ask(question('A piece of its guard, spelled as in the source.', 'samefile(SNAPSHOT_PATH)'))],
      };
    case 'args':
      return { args: await askWords(question('The arguments that every run of the probe gets.', '--site test')) };
    case 'suite':
      return { suite: (await askCommand({ ...question('The command that runs its tests.', ''), value: line })).words };
  }
}

async function askGlobs(subject: SubjectView, globs: readonly string[]): Promise<string[]> {
  const saved = keepsItsOwnSettings(subject) ? '' : ' It is saved in gateproof.json.';
  const several = globs.length > 1;
  const typed = await ask({
    title: several ? 'Allow These Paths' : 'Allow This Path',
    prompt: `What may change. A * stands for any part of a name, and ** for any folders.${saved}`,
    value: globs.join(', '),
  });
  return several ? typed.split(/,\s+/).filter(Boolean) : [typed];
}

/** The services that the last run really used are needed again, so the user is asked about them all. */
async function askToConnect({ result }: SubjectView, service: string): Promise<string[]> {
  const requests = result?.runs.flatMap((run) => run.requests) ?? [];
  const all = [...new Set([...requests.flatMap((request) => (request.unchecked ? request.service : [])), service])];
  await confirm(
    `Really connect to ${all.join(' and ')}?`,
    'The traffic will be real and unchecked: whatever is written or deleted there stays so. Do this only for a test service. It holds for this one run, and is never saved.',
    'Connect for Real',
  );
  return all;
}
