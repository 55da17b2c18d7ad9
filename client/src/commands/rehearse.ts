import path from 'node:path';
import * as vscode from 'vscode';
import type { TypedRehearsal } from '../../../server/src/protocol/requests';
import { showSource } from '../documents';
import { notify } from '../notices';
import { askCommandLine, askProject, savedFile } from '../prompts';
import { rehearsalJob } from '../runs/rehearsal-jobs';
import type { Job } from '../runs/runs';
import { start } from '../runs/start';
import type { Services } from '../services';
import { requireTrust } from '../trust';
import { editProject } from './changes';

/** The argument is a script, or the key of a rehearsal to run again. The project file's commands need no questions. */
export async function rehearse(services: Services, argument: unknown): Promise<void> {
  requireTrust();
  const { server, model } = services;
  const known = typeof argument === 'string' ? model.rehearsal(argument) : undefined;
  if (known) return runAndShow(services, [rehearsalJob(server, known)]);

  const script = await savedFile(argument, 'script');
  const { listed, folder, ...proposed } = await server.request('gateproof/proposeRehearsal', {
    uri: script.toString(),
  });
  const name = path.basename(script.fsPath);
  if (listed.length === 0) {
    return runTyped(services, await askCommands(`Rehearse ${name}`, folder, proposed), [script.fsPath]);
  }
  const cwd = vscode.Uri.parse(proposed.folderUri).fsPath;
  const jobs = listed.map((key) => rehearsalJob(server, model.rehearsal(key) ?? { key, name, cwd }));
  await runAndShow(services, jobs, [script.fsPath]);
}

export async function rehearseCommand(services: Services): Promise<void> {
  requireTrust();
  const { server, answers } = services;
  const folder = await askProject(server, 'Where shall the command run?');
  const last = { folderUri: folder.toString(), safe: answers.get('safeCommand', folder.fsPath) ?? '' };
  const typed = await askCommands('Rehearse a Command', path.basename(folder.fsPath), last);
  await answers.set('safeCommand', typed.safe, folder.fsPath);
  await runTyped(services, typed, []);
}

export async function rehearseAll(services: Services): Promise<void> {
  requireTrust();
  const { server, model, panel } = services;
  const listed = (await model.read(true)).rehearsals.filter(({ projectFile }) => projectFile !== undefined);
  if (listed.length === 0) {
    return notify('undecided', 'No gateproof.json lists a rehearsal. Run Rehearse This Script, and save it there.');
  }
  panel.show({ preserveFocus: true });
  await start(
    services,
    listed.map((view) => rehearsalJob(server, view)),
  );
}

async function askCommands(title: string, folder: string, proposed: TypedRehearsal): Promise<TypedRehearsal> {
  const safe = await askCommandLine({
    title: `${title} (1 of 2)`,
    prompt: `The safe command, which should change nothing. It runs in ${folder}, in a sandbox that throws its writes away.`,
    placeHolder: 'npm run deploy -- --dry-run',
    value: proposed.safe,
  });
  const armed = await askCommandLine(
    {
      title: `${title} (2 of 2)`,
      prompt:
        'The armed command: the same job with the safety off. It runs in the sandbox too. Leave it empty to skip it.',
      value: proposed.armed,
    },
    'optional',
  );
  return { ...proposed, safe, armed: armed || undefined };
}

async function runTyped(services: Services, typed: TypedRehearsal, inputs: readonly string[]): Promise<void> {
  const key = await services.server.request('gateproof/rehearsalKey', typed);
  const subject = { key, name: typed.safe, cwd: vscode.Uri.parse(typed.folderUri).fsPath };
  await runAndShow(services, [rehearsalJob(services.server, subject, typed)], inputs);
}

async function runAndShow(services: Services, jobs: readonly Job[], inputs: readonly string[] = []): Promise<void> {
  const judged = (await start(services, jobs, inputs)).find(({ type }) => type === 'judged');
  const view = judged && services.model.rehearsal(judged.job.key);
  if (!view) return;
  const { key, status, evidence, projectFile, canRun } = view;
  services.panel.show({ selection: { type: 'selectRehearsal', key }, preserveFocus: true });
  if (projectFile !== undefined || !canRun) return;
  const [safe] = evidence?.runs ?? [];
  const cause = [...(safe?.changes ?? []), ...(safe?.calls ?? [])].find((each) => each.cause)?.cause;
  const isInSight = vscode.window.visibleTextEditors.some(({ document }) => document.fileName === cause?.path);
  notify(status.outcome ?? 'undecided', status.summary.replaceAll('`', ''), {
    'Save in gateproof.json': () => editProject(services, { key }),
    ...(cause && !isInSight && { 'Show the Line': () => showSource(cause.path, cause.line) }),
  });
}
