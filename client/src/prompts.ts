import path from 'node:path';
import * as vscode from 'vscode';
import { parseCommandLine, type CommandLine } from './command-line';
import { currentEditor, currentFolder, uriFrom } from './documents';
import { plainLine } from './plain-text';
import type { Server } from './server';

export interface Question {
  readonly title: string;
  readonly prompt: string;
  readonly value?: string;
  readonly valueSelection?: [start: number, end: number];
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
  const validateInput = (text: string): string | undefined => parseCommandLine(text).problem;
  const line = await ask({ placeHolder: 'python3 -m pytest', ...question, validateInput });
  return { line, words: answered(parseCommandLine(line).words) };
}

/** Several values on one line, split and quoted as in a shell. */
export async function askWords(question: Question): Promise<string[]> {
  const parse = (text: string): CommandLine =>
    text.trim() ? parseCommandLine(text, true) : { problem: 'This cannot be empty.' };
  const validateInput = (text: string): string | undefined => parse(text).problem;
  return answered(parse(await ask({ ...question, validateInput })).words);
}

/** A rehearsal's command, which may start with variables. The server splits it. */
export function askCommandLine(question: Question, need: 'optional' | 'required' = 'required'): Promise<string> {
  const validateInput = (text: string): string | undefined =>
    text.trim() || need === 'required' ? parseCommandLine(text, true).problem : undefined;
  return ask({ ...question, validateInput });
}

export async function confirm(question: string, detail: string, button: string): Promise<void> {
  answered(await vscode.window.showWarningMessage(plainLine(question), { modal: true, detail }, button));
}

export async function choose<Choice extends { readonly label: string; readonly detail?: string }>(
  title: string,
  placeHolder: string,
  choices: readonly Choice[],
): Promise<Choice> {
  const items = choices.map((choice) => ({
    label: plainLine(choice.label),
    detail: choice.detail && plainLine(choice.detail),
    choice,
  }));
  const options = { title: plainLine(title), placeHolder, ignoreFocusOut: true };
  return answered(await vscode.window.showQuickPick(items, options)).choice;
}

/** The file that a command names or that is open. `noun` is what the user is told to open. */
export async function savedFile(argument: unknown, noun: string): Promise<vscode.Uri> {
  const uri = uriFrom(argument) ?? currentEditor()?.document.uri;
  if (uri?.scheme === 'file') return uri;
  if (uri?.scheme !== 'untitled') throw new Error(`Open a ${noun} first.`);
  await confirm(`Save this ${noun} first?`, 'Only a file on disk can be run.', 'Save and Continue');
  return answered(await vscode.workspace.save(uri));
}

/** Asks only when the workspace has several projects, and then offers that of the open file first. */
export async function askProject(server: Server, question: string): Promise<vscode.Uri> {
  const projects = await server.request('gateproof/projects', {});
  if (projects.length < 2) return projects[0] === undefined ? askFolder(question) : vscode.Uri.file(projects[0]);
  const file = currentEditor()?.document.uri.fsPath ?? '';
  const depth = (folder: string): number => (file.startsWith(path.join(folder, path.sep)) ? folder.length : 0);
  const choices = projects
    .toSorted((one, other) => depth(other) - depth(one))
    .map((folder) => ({ label: path.basename(folder), detail: folder }));
  return vscode.Uri.file((await choose(question, '', choices)).detail);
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
