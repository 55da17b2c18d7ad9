import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { currentFolder } from '../documents';
import { withProgress } from '../notices';
import { offerDevContainer } from '../runs/no-sandbox';
import type { Services } from '../services';
import { requireTrust } from '../trust';

export async function doctor({ status, reports }: Services): Promise<void> {
  requireTrust();
  const folder = currentFolder() ?? vscode.Uri.file(homedir());
  const { text } = await withProgress('Examining this machine', (work) => status.examine(folder, work));
  await reports.show('Doctor', text);
  offerDevContainer();
}
