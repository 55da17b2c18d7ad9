import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import { plainLine } from '../plain-text';

const AGREE = 'Run Without a Sandbox';
const DOCTOR = 'Run Doctor';

/** The one dialog that gives this consent. No setting and no project file can. */
export async function agreesToNoSandbox(question: string, detail: string): Promise<boolean> {
  const chosen = await vscode.window.showWarningMessage(plainLine(question), { modal: true, detail }, DOCTOR, AGREE);
  if (chosen === DOCTOR) void vscode.commands.executeCommand(COMMANDS.doctor);
  return chosen === AGREE;
}
