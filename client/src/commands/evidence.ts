import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { currentEditor, currentFolder, subjectKeyFrom } from '../documents';
import { notify, withProgress } from '../notices';
import { answered } from '../prompts';
import type { Services } from '../services';

/** Opens the panel on the collector, the rehearsal or the receipt that is named, or else in the editor. */
export function showEvidence({ model, panel }: Services, argument: unknown): void {
  const named = subjectKeyFrom(argument) ?? currentEditor()?.document.uri.fsPath ?? '';
  const [key = named] = model.subjectsOf(named);
  const type = model.subject(key) ? 'select' : model.receipt(key) && 'selectReceipt';
  panel.show({ selection: type && { type, key }, preserveFocus: false });
}

export async function exportEvidence({ server }: Services): Promise<void> {
  const defaultUri = vscode.Uri.joinPath(currentFolder() ?? vscode.Uri.file(homedir()), 'evidence.html');
  const options = { title: 'Export Evidence', saveLabel: 'Export', defaultUri, filters: { 'Web page': ['html'] } };
  const target = answered(await vscode.window.showSaveDialog(options));
  const { html } = await withProgress('Exporting evidence', (work) =>
    server.request('gateproof/export', { fresh: true }, work),
  );
  await vscode.workspace.fs.writeFile(target, Buffer.from(html));
  // A file on a remote machine cannot be handed to the local browser.
  const actions = vscode.env.remoteName ? undefined : { Open: () => vscode.env.openExternal(target) };
  notify('passed', `Exported the evidence to ${path.basename(target.fsPath)}. It includes output tails.`, actions);
}
