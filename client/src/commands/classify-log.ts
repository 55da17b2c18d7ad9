import path from 'node:path';
import * as vscode from 'vscode';
import { currentEditor, currentFolder, uriFrom } from '../documents';
import { notify, withProgress } from '../notices';
import { answered, ask } from '../prompts';
import type { Services } from '../services';

const LOG_LANGUAGES = ['log', 'gateproof-log', 'plaintext', 'xml'];

/** Reads the log in the editor, or asks for a file. It runs nothing, so it needs no trust. */
export async function classifyLog(services: Services, argument: unknown): Promise<void> {
  const { server, reports } = services;
  const log = await chooseLog(uriFrom(argument));
  const name = path.basename(log.uri.path);
  const exitCode = await ask({
    title: `Classify ${name}`,
    prompt: 'With which exit code did the test run end? Leave it empty if the log says so, as that of a CI job does.',
    placeHolder: '0 for green, and usually 1 for red',
    validateInput: (text) => (/^\s*(-?\d{1,10})?\s*$/.test(text) ? undefined : 'An exit code is a whole number.'),
  });
  const params = { uri: log.uri.toString(), text: log.text, exitCode: exitCode ? Number(exitCode) : undefined };
  const { text, classification } = await withProgress(`Classifying ${name}`, (work) =>
    server.request('gateproof/classify', params, work),
  );
  await reports.show(`Verdict on ${name}`, text);
  if (classification.reason !== 'unrecognised') return;
  notify('undecided', `${name} cannot be read as a test run.`, {
    'Classify a JUnit Report…': async () => classifyLog(services, await askFile()),
  });
}

async function chooseLog(named: vscode.Uri | undefined): Promise<{ uri: vscode.Uri; text?: string }> {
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
