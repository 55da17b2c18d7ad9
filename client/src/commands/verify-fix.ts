import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { FixOptions, FixVerdict, VerifyFixParams } from '../../../server/src/protocol/requests';
import { notify, withProgress } from '../notices';
import { plainLine } from '../plain-text';
import { ask, askCommand, askProject, askWords, choose, confirm, type Question } from '../prompts';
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

const OPTIONS: Readonly<Record<keyof FixOptions, Question>> = {
  junit: { title: 'Use a JUnit Report', prompt: 'The JUnit XML that the command writes: a file, a folder or a glob.' },
  targets: { title: 'Name the Targets', prompt: 'The tests that the patch claims to fix, with spaces between them.' },
  tests: { title: 'Name the Test Files', prompt: 'Globs for the test files, in place of the usual names.' },
  code: { title: 'Name Files as Code', prompt: 'Globs for files that are code, though they look like tests.' },
  setup: { title: 'Give a Setup Command', prompt: 'A shell command that prepares each checkout.' },
};

export async function verifyFix(services: Services): Promise<void> {
  const { server, answers } = services;
  const trust = requireTrust();
  const folder = await askProject(server, 'Which repository holds the fix?');
  const where = await choose('Verify Fix', 'Where is the fix?', [WORKING_TREE, REVISIONS]);
  const revisions = where.label === REVISIONS.label ? await askRevisions() : undefined;
  const prompt = `The command that runs the tests. It runs in a copy of ${vscode.workspace.asRelativePath(folder)}.`;
  const command = await askTests(answers, folder, { title: 'Verify Fix', prompt });
  if (!revisions) await saveFirst([], true);

  await judge(services, { ...trust, ...revisions, folderUri: folder.toString(), command });
}

async function judge(services: Services, params: VerifyFixParams): Promise<void> {
  const { server, reports } = services;
  const result = await withProgress('Verifying the fix', (work) => server.request('gateproof/verifyFix', params, work));
  const { receipt, actions, advised } = result;
  const unprotected = async (why: string): Promise<void> => {
    // This consent is never remembered, since the next patch may be a stranger's.
    const detail = `${why} Without one, the patch's code and tests run with your rights and your network, and can read your signing key.`;
    if (await agreesToNoSandbox('Verify the fix without a sandbox?', detail))
      await judge(services, { ...params, isolate: false, read: undefined, connect: undefined });
  };
  if (result.gateReason === 'empty-patch') {
    const [title, parent, patched] = params.patched ? ['the Working Tree'] : ['the Last Commit', 'HEAD~1', 'HEAD'];
    return notify('undecided', 'The patch changes nothing, so there is no fix to verify.', {
      [`Verify ${title}`]: () => judge(services, { ...params, parent, patched }),
    });
  }
  if (receipt === undefined) return unprotected(result.text);
  const withoutConsent = { ...params, isolate: undefined, connect: undefined };
  const steps = [
    ...(actions.length > 0
      ? [{ label: 'Allow Services', take: async () => judge(services, await withServices(params, actions)) }]
      : []),
    ...advised.map((option) =>
      option === 'isolate'
        ? { label: 'Run Without a Sandbox', take: () => unprotected('The sandbox held the tests back.') }
        : {
            label: OPTIONS[option].title,
            take: async () => judge(services, await withOption(services, withoutConsent, option)),
          },
    ),
  ];
  const [only] = steps;
  // A notification has room for three buttons.
  const next: Record<string, () => unknown> | undefined =
    steps.length > 1
      ? { 'Verify Again With…': async () => (await choose('Verify Fix', 'What shall change?', steps)).take() }
      : only && { [`${only.label}…`]: only.take };
  await reports.show('Verdict on the fix', result.text);
  notify(OUTCOMES[result.verdict], `The fix is ${result.verdict} (${result.why}).`, {
    ...next,
    'Show Evidence': () => vscode.commands.executeCommand(COMMANDS.showEvidence, vscode.Uri.file(receipt)),
    'Show Receipt': () => vscode.commands.executeCommand(COMMANDS.showReceipt, vscode.Uri.file(receipt)),
  });
}

async function askTests(answers: Services['answers'], folder: vscode.Uri, question: Question): Promise<string[]> {
  const { line, words } = await askCommand({ ...question, value: answers.get('testCommand', folder.fsPath) });
  await answers.set('testCommand', line, folder.fsPath);
  return words;
}

async function withOption(
  { answers }: Services,
  params: VerifyFixParams,
  option: keyof FixOptions,
): Promise<VerifyFixParams> {
  const question = OPTIONS[option];
  if (option === 'setup') return { ...params, setup: await ask({ ...question, value: params.setup }) };
  if (option !== 'junit') return { ...params, [option]: await askWords(question) };
  const { title } = question;
  const prompt =
    'The command that runs the tests, with the flag that makes it write a report, such as --junitxml=report.xml.';
  const command = await askTests(answers, vscode.Uri.parse(params.folderUri), { title, prompt });
  const value = params.junit ?? command.map((word) => /([^=\s]+\.xml)\b/.exec(word)?.[1]).find(Boolean);
  return { ...params, command, junit: await ask({ ...question, value }) };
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
