import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { FixVerdict, VerifyFixParams } from '../../../server/src/protocol/requests';
import { notify, withProgress } from '../notices';
import { plainLine } from '../plain-text';
import { ask, askCommand, askProject, choose, confirm } from '../prompts';
import { agreesToNoSandbox } from '../runs/no-sandbox';
import { saveFirst } from '../runs/save-first';
import type { Services } from '../services';
import { requireTrust } from '../trust';

const OUTCOMES = { verified: 'passed', falsified: 'failed', indeterminate: 'undecided' } as const;
const WORKING_TREE = {
  label: 'The working tree',
  detail: 'What is not committed yet, new files included, against HEAD.',
};
const REVISIONS = { label: 'Two revisions…', detail: 'A fix that is committed.' };

export async function verifyFix(services: Services): Promise<void> {
  const { server, answers } = services;
  const trust = requireTrust();
  const folder = await askProject(server, 'Which repository holds the fix?');
  const where = await choose('Verify Fix', 'Where is the fix?', [WORKING_TREE, REVISIONS]);
  const revisions = where.label === REVISIONS.label ? await askRevisions() : undefined;
  const value = answers.get('testCommand', folder.fsPath);
  const prompt = `The command that runs the tests. It runs in a copy of ${vscode.workspace.asRelativePath(folder)}.`;
  const { line, words } = await askCommand({ title: 'Verify Fix', prompt, value });
  await answers.set('testCommand', line, folder.fsPath);
  if (!revisions) await saveFirst([], true);

  await judge(services, { ...trust, ...revisions, folderUri: folder.toString(), command: words });
}

async function judge(services: Services, params: VerifyFixParams): Promise<void> {
  const { server, reports } = services;
  const result = await withProgress('Verifying the fix', (work) => server.request('gateproof/verifyFix', params, work));
  const { receipt, actions } = result;
  if (receipt === undefined) {
    // This consent is never remembered, since the next patch may be a stranger's.
    const detail = `${result.text} Without one, the patch's code and tests run with your rights and your network, and can read your signing key.`;
    if (await agreesToNoSandbox('Verify the fix without a sandbox?', detail))
      await judge(services, { ...params, isolate: false });
    return;
  }
  await reports.show('Verdict on the fix', result.text);
  notify(OUTCOMES[result.verdict], `The fix is ${result.verdict} (${result.why}).`, {
    ...(actions.length > 0 && { 'Allow Services…': async () => judge(services, await withServices(params, actions)) }),
    'Show Evidence': () => vscode.commands.executeCommand(COMMANDS.showEvidence, vscode.Uri.file(receipt)),
    'Show Receipt': () => vscode.commands.executeCommand(COMMANDS.showReceipt, vscode.Uri.file(receipt)),
  });
}

async function withServices(params: VerifyFixParams, actions: FixVerdict['actions']): Promise<VerifyFixParams> {
  const named = (kind: 'read' | 'connect'): string[] =>
    actions.flatMap((action) => (action.kind === kind ? action.service : []));
  const detail = [
    ...named('read').map((service) => `Reads reach ${plainLine(service)}, and writes are held back.`),
    ...named('connect').map((service) => `All traffic to ${plainLine(service)} is real, writes too.`),
  ];
  await confirm('Verify the fix again, with these services?', detail.join('\n'), 'Allow and Verify');
  const { read = [], connect = [] } = params;
  return { ...params, read: [...read, ...named('read')], connect: [...connect, ...named('connect')] };
}

async function askRevisions(): Promise<Pick<VerifyFixParams, 'parent' | 'patched'>> {
  return {
    parent: await ask({ title: 'Verify Fix', prompt: 'The revision before the fix.', value: 'HEAD~1' }),
    patched: await ask({ title: 'Verify Fix', prompt: 'The revision with the fix.', value: 'HEAD' }),
  };
}
