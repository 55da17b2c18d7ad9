import { cp } from 'node:fs/promises';
import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { Services } from '../services';

const LEAKING_SCRIPT = 'prune-backups.sh';
const STEPS = ['rehearseAll', 'checkWorkspace', 'probeAll'] as const;

/**
 * Opens a copy, since probing writes a ledger and an update replaces the extension's folder. Edits to the copy stay.
 * The walkthrough's steps name their command here, so that it runs on the examples and never on the user's project.
 */
export async function openExamples(services: Services, step: unknown): Promise<void> {
  const { context } = services;
  const examples = openCopy(context);
  if (examples) {
    const command = STEPS.find((each) => each === step);
    if (command !== 'checkWorkspace' && command !== 'probeAll') await showScript(examples);
    return command && vscode.commands.executeCommand(COMMANDS[command]);
  }
  const copy = copyPath(context);
  await cp(context.asAbsolutePath('examples'), copy, { recursive: true, force: false });
  const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(copy), { forceNewWindow });
}

/** The window that `openExamples` opened has an extension host of its own, which does the rest. */
export async function welcomeToExamples({ context }: Services): Promise<void> {
  const examples = openCopy(context);
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  if (!examples || tabs.some(({ input }) => input instanceof vscode.TabInputText)) return;
  await showScript(examples);
  const walkthrough = { category: `${context.extension.id}#start`, step: 'rehearse' };
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', walkthrough, true);
}

async function showScript(examples: vscode.Uri): Promise<void> {
  const options = { viewColumn: vscode.ViewColumn.One, preview: false };
  await vscode.window.showTextDocument(vscode.Uri.joinPath(examples, LEAKING_SCRIPT), options);
}

function openCopy(context: vscode.ExtensionContext): vscode.Uri | undefined {
  const [only, ...others] = vscode.workspace.workspaceFolders ?? [];
  return only?.uri.fsPath === copyPath(context) && others.length === 0 ? only.uri : undefined;
}

function copyPath({ globalStorageUri }: vscode.ExtensionContext): string {
  return vscode.Uri.joinPath(globalStorageUri, 'gateproof-examples').fsPath;
}
