import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import { notify, withProgress } from '../notices';
import { ask, askCommand, askFolder } from '../prompts';
import type { Services } from '../services';
import { requireTrust } from '../trust';

const OUTCOMES = { verified: 'passed', falsified: 'failed', indeterminate: 'undecided' } as const;

export async function verifyFix({ server, answers, reports }: Services): Promise<void> {
  const trust = requireTrust();
  const folder = await askFolder('Which repository holds the fix?');
  const title = (step: number): string => `Verify Fix (${step} of 3)`;
  const parent = await ask({ title: title(1), prompt: 'The revision before the fix.', value: 'HEAD~1' });
  const patched = await ask({
    title: title(2),
    prompt: 'The revision with the fix. It must be committed.',
    value: 'HEAD',
  });
  const value = answers.get('testCommand', folder.fsPath);
  const { line, words } = await askCommand({ title: title(3), prompt: 'The command that runs the tests.', value });
  await answers.set('testCommand', line, folder.fsPath);

  const params = { ...trust, folderUri: folder.toString(), parent, patched, command: words };
  const result = await withProgress('Verifying the fix', (work) => server.request('gateproof/verifyFix', params, work));
  await reports.show('Verdict on the fix', result.text);
  notify(OUTCOMES[result.verdict], `The fix is ${result.verdict} (${result.gateReason}).`, {
    'Show Receipt': () => vscode.commands.executeCommand(COMMANDS.showReceipt, vscode.Uri.file(result.receipt)),
  });
}
