import { cp } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Services } from '../services';

/** Opens a copy, since probing writes a ledger and an update replaces the extension's folder. Edits to the copy stay. */
export async function openExamples({ context }: Services): Promise<void> {
  const copy = vscode.Uri.joinPath(context.globalStorageUri, 'gateproof-examples').fsPath;
  await cp(context.asAbsolutePath('examples'), copy, { recursive: true, force: false });
  const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(copy), { forceNewWindow });
}
