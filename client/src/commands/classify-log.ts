import path from 'node:path';
import * as vscode from 'vscode';
import { currentEditor, currentFolder, uriFrom } from '../documents';
import { notify, withProgress } from '../notices';
import { answered, ask } from '../prompts';
import type { Services } from '../services';

const LOG_LANGUAGES = ['log', 'gateproof-log', 'plaintext', 'xml'];

interface Log {
  readonly uri: vscode.Uri;
  /** Of an editor with unsaved changes. */
  readonly text?: string;
}

/** Reads the log in the editor, or asks for a file. It runs nothing, so it needs no trust. */
export async function classifyLog(services: Services, argument: unknown): Promise<void> {
  const log = await chooseLog(uriFrom(argument));
  const exitCode = await ask({
    title: `Classify ${path.basename(log.uri.path)}`,
    prompt: 'With which exit code did the test run end? Leave it empty if the log says so, as that of a CI job does.',
    placeHolder: '0 for green, and usually 1 for red',
    validateInput: (text) => (/^\s*(-?\d{1,10})?\s*$/.test(text) ? undefined : 'An exit code is a whole number.'),
  });
  await classify(services, log, exitCode ? Number(exitCode) : undefined);
}

async function classify(services: Services, log: Log, exitCode: number | undefined): Promise<void> {
  const { server, reports } = services;
  const name = path.basename(log.uri.path);
  const params = { uri: log.uri.toString(), text: log.text, exitCode };
  const { text, classification } = await withProgress(`Classifying ${name}`, (work) =>
    server.request('gateproof/classify', params, work),
  );
  await reports.show(`Verdict on ${name}`, text);
  if (classification.reason !== 'unrecognised') return;
  notify('undecided', `${name} cannot be read as a test run.`, {
    'Classify a JUnit Report…': async () => classify(services, { uri: await askFile() }, exitCode),
  });
}

async function chooseLog(named: vscode.Uri | undefined): Promise<Log> {
  if (named) return { uri: named };
  const document = currentEditor()?.document;
  if (
    document &&
    (document.isUntitled || (document.uri.scheme === 'file' && LOG_LANGUAGES.includes(document.languageId)))
  ) {
    return { uri: document.uri, text: document.isDirty || document.isUntitled ? document.getText() : undefined };
  }
  return { uri: await askFile() };
}

async function askFile(): Promise<vscode.Uri> {
  const options = { title: 'Classify Test Log', openLabel: 'Classify', defaultUri: currentFolder() };
  return answered((await vscode.window.showOpenDialog(options))?.[0]);
}
