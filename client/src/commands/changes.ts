import path from 'node:path';
import * as vscode from 'vscode';
import type { ParamsOf } from '../../../server/src/protocol/requests';
import { notify } from '../notices';
import { parseChangeAddress } from '../panel/panel-messages';
import { saveFirst } from '../runs/save-first';
import type { Services } from '../services';
import { requireTrust } from '../trust';

/** Opens the editor's diff of what a run would have done to one file. */
export async function showChange({ server, reports }: Services, argument: unknown): Promise<void> {
  const address = parseChangeAddress(argument);
  if (!address) return;
  const name = path.basename(address.path);
  const sides = await server.request('gateproof/change', address);
  if ('noDiff' in sides) return notify('undecided', `There is no diff of ${name}, since ${sides.noDiff}.`);
  await reports.showDiff(name, sides);
}

/** Goes through the editor, so that the edit can be undone and the file keeps its encoding. Gives the subject's key. */
export async function editProject(
  { server, model }: Services,
  params: ParamsOf<'gateproof/projectText'>,
): Promise<string> {
  requireTrust();
  await saveFirst([], false);
  const { uri, text, key } = await server.request('gateproof/projectText', params);
  const file = vscode.Uri.parse(uri);
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(file, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(creation);
  const document = await vscode.workspace.openTextDocument(file);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(file, new vscode.Range(0, 0, document.lineCount, 0), text);
  const isSaved = (await vscode.workspace.applyEdit(edit)) && (!document.isDirty || (await document.save()));
  if (!isSaved) throw new Error(`Could not save ${file.fsPath}.`);
  await model.refresh(true);
  return key;
}
