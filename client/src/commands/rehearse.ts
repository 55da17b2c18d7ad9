import path from 'node:path';
import * as vscode from 'vscode';
import type { RehearsalChoice, TypedRehearsal } from '../../../server/src/protocol/requests';
import { showSource } from '../documents';
import { notify } from '../notices';
import { askCommandLine, askProject, savedFile } from '../prompts';
import { chosenJob, rehearsalJob } from '../runs/rehearsal-jobs';
import { start, startAndShow } from '../runs/start';
import type { Services } from '../services';
import { requireTrust } from '../trust';

type Commands = Pick<TypedRehearsal, 'safe' | 'armed'>;

/** The argument is a script, or the key of a rehearsal to run again. The project file's commands need no questions. */
export async function rehearse(services: Services, argument: unknown): Promise<void> {
  requireTrust();
  const { server, model } = services;
  const known = typeof argument === 'string' ? model.subject(argument) : undefined;
  if (known?.kind === 'rehearsal') return startAndShow(services, [rehearsalJob(services, known)]);

  const script = await savedFile(argument, 'script');
  const { listed, folder, ...proposed } = await server.request('gateproof/proposeRehearsal', {
    uri: script.toString(),
  });
  const name = path.basename(script.fsPath);
  const cwd = vscode.Uri.parse(proposed.folderUri).fsPath;
  const jobs = listed.map((key) => rehearsalJob(services, { key, name: model.subject(key)?.name ?? name, cwd }));
  if (jobs.length === 0) {
    const typed = await askCommands(`Rehearse ${name}`, folder, proposed);
    jobs.push(await chosenJob(services, { ...proposed, ...typed }, typed.safe, cwd));
  }
  await startAndShow(services, jobs, [script.fsPath]);
}

export async function rehearseCommand(services: Services): Promise<void> {
  requireTrust();
  const { server, answers } = services;
  const folder = await askProject(server, 'Where shall the command run?');
  const cwd = folder.fsPath;
  const last = { safe: answers.get('safeCommand', cwd) ?? '', armed: answers.get('armedCommand', cwd) };
  const typed = await askCommands('Rehearse a Command', path.basename(cwd), last);
  const choice = { ...typed, folderUri: folder.toString(), replaces: answers.get('lastAttempt', cwd) };
  await runTyped(services, choice, typed, cwd);
}

/** Runs commands that the user has just typed, which are then what the next prompt offers. */
export async function runTyped(
  services: Services,
  choice: RehearsalChoice,
  typed: Commands,
  cwd: string,
): Promise<void> {
  const { answers, model } = services;
  await answers.set('safeCommand', typed.safe, cwd);
  await answers.set('armedCommand', typed.armed, cwd);
  const job = await chosenJob(services, choice, typed.safe, cwd);
  await startAndShow(services, [job]);
  await answers.set('lastAttempt', model.subject(job.key)?.result?.recordedAt, cwd);
}

/** Every row of the panel that can run, saved or not, as in the Testing view. */
export async function rehearseAll(services: Services): Promise<void> {
  requireTrust();
  const { model, panel } = services;
  const { rehearsals, problems } = await model.read(true);
  const jobs = rehearsals.filter(({ canRun }) => canRun).map((view) => rehearsalJob(services, view));
  const broken = problems.find((problem) => path.basename(problem.path) === 'gateproof.json');
  if (broken) {
    notify('failed', `The saved rehearsals were not run. ${broken.message}`, {
      'Open gateproof.json': () => showSource(broken.path),
    });
  } else if (jobs.length === 0) {
    notify('undecided', 'There is nothing to rehearse yet. Start with Rehearse This Script or Rehearse a Command.');
  }
  if (jobs.length === 0) return;
  panel.show({ preserveFocus: true });
  await start(services, jobs);
}

export async function askCommands(title: string, folder: string, proposed: Commands): Promise<Commands> {
  const safe = await askCommandLine({
    title: `${title} (1 of 2)`,
    prompt: `The safe command, which should change nothing. It runs in ${folder}, in a sandbox that throws its writes away.`,
    placeHolder: 'npm run deploy -- --dry-run',
    value: proposed.safe,
  });
  // The last armed command is no use for another job.
  const isSameJob = (line: string): boolean => line.split(' ').some((word) => /[./]/.test(word) && safe.includes(word));
  const value = safe === proposed.safe || isSameJob(proposed.armed ?? '') ? proposed.armed : undefined;
  return { safe, armed: (await askArmed(`${title} (2 of 2)`, value)) || undefined };
}

export function askArmed(title: string, value: string | undefined): Promise<string> {
  const prompt =
    'The armed command: the same job with the safety off. It runs in the sandbox too. Leave it empty to skip it.';
  return askCommandLine({ title, prompt, value }, 'optional');
}
