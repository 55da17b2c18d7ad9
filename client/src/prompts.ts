import * as vscode from 'vscode';
import { parseCommandLine } from './command-line';
import { currentFolder } from './documents';
import { plainLine } from './plain-text';

export interface Question {
  readonly title: string;
  readonly prompt: string;
  readonly value?: string;
  readonly placeHolder?: string;
  readonly validateInput?: (text: string) => string | undefined;
}

/** Every prompt here throws `vscode.CancellationError` when the user dismisses it. */
export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function ask(question: Question, token?: vscode.CancellationToken): Promise<string> {
  const options = {
    validateInput: (text: string) => (text.trim() ? undefined : 'This cannot be empty.'),
    ...question,
    title: plainLine(question.title),
    prompt: plainLine(question.prompt),
    ignoreFocusOut: true,
  };
  return answered(await vscode.window.showInputBox(options, token)).trim();
}

export async function askCommand(question: Question): Promise<{ line: string; words: string[] }> {
  const validateInput = (text: string): string | undefined => {
    const parsed = parseCommandLine(text);
    return 'problem' in parsed ? parsed.problem : undefined;
  };
  const line = await ask({ placeHolder: 'python3 -m pytest', ...question, validateInput });
  const parsed = parseCommandLine(line);
  return { line, words: answered('words' in parsed ? parsed.words : undefined) };
}

export async function confirm(question: string, detail: string, button: string): Promise<void> {
  answered(await vscode.window.showWarningMessage(plainLine(question), { modal: true, detail }, button));
}

/** Asks only when the workspace has several folders. */
export async function askFolder(placeHolder: string): Promise<vscode.Uri> {
  if ((vscode.workspace.workspaceFolders?.length ?? 0) > 1) {
    return answered(await vscode.window.showWorkspaceFolderPick({ placeHolder })).uri;
  }
  const folder = currentFolder();
  if (!folder) throw new Error('Open a folder first.');
  return folder;
}
