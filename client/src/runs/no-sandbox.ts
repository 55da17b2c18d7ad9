import path from 'node:path';
import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import { copyDevContainer } from '../dev-container';
import { showSource } from '../documents';
import { notify, reportingFailure } from '../notices';
import { plainLine } from '../plain-text';
import { askFolder } from '../prompts';

const AGREE = 'Run Without a Sandbox';

/** On Linux the sandbox can be mended. Elsewhere it takes a container. */
const REMEDY =
  process.platform === 'linux'
    ? { title: 'Run Doctor', take: () => vscode.commands.executeCommand(COMMANDS.doctor) }
    : { title: 'Add a Dev Container', take: addDevContainer };

/** The one dialog that gives this consent. No setting and no project file can. */
export async function agreesToNoSandbox(question: string, detail: string): Promise<boolean> {
  const chosen = await vscode.window.showWarningMessage(
    plainLine(question),
    { modal: true, detail },
    REMEDY.title,
    AGREE,
  );
  if (chosen === REMEDY.title) void reportingFailure(REMEDY.take);
  return chosen === AGREE;
}

export function offerDevContainer(): void {
  if (process.platform === 'linux') return;
  notify('undecided', 'The sandbox needs Linux, which a dev container gives you.', { [REMEDY.title]: REMEDY.take });
}

async function addDevContainer(): Promise<void> {
  const project = await askFolder('Which folder gets the dev container?');
  await showSource(await copyDevContainer(path.join(__dirname, '../devcontainer'), project.fsPath));
  notify(
    'passed',
    "Now run Dev Containers: Reopen in Container. It tests your scripts with Linux's tools, not with this machine's.",
  );
}
