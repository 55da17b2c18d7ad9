import { Option, type Command } from 'commander';
import { verifyBatch, type BatchEntry } from '../../app/fix/batch';
import { EmptyPatchError } from '../../app/fix/patch-source';
import { readInput } from '../../app/fix/read-input';
import { DEFAULT_REPEAT, DEFAULT_TIMEOUT_SECONDS, type FixResult, type VerifyFixRequest } from '../../app/fix/request';
import { NoSandboxError, verifyFix } from '../../app/fix/verify-fix';
import { pathsFrom } from '../../app/show-path';
import { UsageError } from '../../engine/errors';
import type { ServiceAccess } from '../../engine/run/plan';
import {
  batchJson,
  batchText,
  progressText,
  unjudgedJson,
  unjudgedText,
  verdictOf,
  type ClaimReport,
  type Unjudged,
} from '../../report/fix/batch';
import { fixAnnotations, fixMarkdown } from '../../report/fix/pull-request';
import { fixJson, fixText, type FixReport } from '../../report/fix/verdict';
import { printable } from '../../report/terminal';
import { EXIT, worstExit, type ExitCode } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import {
  collect,
  formatOption,
  keyOption,
  ledgerOption,
  positiveInteger,
  positiveNumber,
  withServiceOptions,
} from '../options';
import { paintFor, printExactly, printJson, printNote, printText } from '../output';

interface Options extends Omit<VerifyFixRequest, 'cwd' | 'command' | 'patch'>, ServiceAccess {
  readonly patch?: string;
  readonly batch?: string;
  readonly jobs?: number;
  readonly target?: readonly string[];
  readonly timeout: number;
  readonly format: 'text' | 'json' | 'markdown' | 'github';
}

const EXITS = { verified: EXIT.ok, falsified: EXIT.failed, indeterminate: EXIT.undecided } as const;

export function register(program: Command): void {
  const command = program
    .command('verify-fix')
    .description('judge a claimed fix and sign a receipt')
    .usage('[options] -- <test...>')
    .argument('<test...>', 'the test command, after --')
    .option('--parent <rev>', 'the revision that has the fault (default: HEAD)')
    .option('--patched <rev>', 'the revision that claims to fix it (default: the working tree)')
    .addOption(new Option('--patch <file>', 'the fix as a diff, or - for standard input').conflicts('patched'))
    .addOption(
      new Option('--batch <file>', "many fixes: one JSON object a line, with SWE-bench's fields").conflicts([
        'patch',
        'patched',
      ]),
    )
    .option('--jobs <n>', 'how many fixes of a batch are judged at once (default: 1)', positiveInteger)
    .option(
      '--target <id>',
      'a test that the patch claims to fix (repeatable; default: its own failing tests, or all)',
      collect,
    )
    .option('--tests <glob>', 'the test files, in place of the usual names (repeatable)', collect)
    .option('--code <glob>', 'files that are code, though they look like tests or their settings (repeatable)', collect)
    .option('--setup <command>', 'a shell command that prepares each checkout')
    .option('--timeout <seconds>', 'the limit for each run', positiveNumber, DEFAULT_TIMEOUT_SECONDS)
    .option('--repeat <n>', 'runs of each side, to catch flaky tests', positiveInteger, DEFAULT_REPEAT)
    .option('--reference <rev>', 'a fix that is known to be good; if it fails too, that is drift')
    .option('--environment <sha256>', "the env_sha256 that the parent's run must have")
    .option('--junit <path>', 'the JUnit XML that the command writes: a file, a folder or a glob')
    .option('--no-hunks', 'skip the runs that tell which hunks the tests need')
    .addOption(new Option('--isolate').hideHelp())
    .option('--no-isolate', 'run the setup and the tests without a sandbox, with your rights and network');
  withServiceOptions(command)
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption('markdown', 'github'))
    .action(run);
}

async function run(
  command: string[],
  { target, timeout, format, patch, batch, jobs, read, network, connect, ...options }: Options,
): Promise<void> {
  if (jobs !== undefined && batch === undefined) throw new UsageError('--jobs is for --batch.');
  // Standard input is read first, while Ctrl-C still ends the process.
  const claims = batch === undefined ? undefined : await readInput(batch, 'the batch');
  const diff = patch === undefined ? undefined : await readInput(patch, 'the patch');
  const request = {
    ...options,
    cwd: process.cwd(),
    command,
    targets: target,
    services: { read, network, connect },
    timeoutSeconds: timeout,
    signal: interruptSignal(),
  };
  process.exitCode = claims
    ? await runBatch(request, claims, jobs ?? 1, format)
    : await runOne({ ...request, patch: diff }, format);
}

async function runOne(request: VerifyFixRequest, format: Options['format']): Promise<ExitCode> {
  try {
    const report = reportOf(await verifyFix({ ...request, onProgress: showProgress }));
    if (format === 'json') printJson(fixJson(report));
    else if (format === 'text') printText(fixText(report, paintFor('stdout')));
    else printForPullRequest([report], format);
    return EXITS[report.predicate.verdict];
  } catch (error) {
    if (!(error instanceof EmptyPatchError || error instanceof NoSandboxError)) throw error;
    const reason = error instanceof EmptyPatchError ? 'empty-patch' : 'sandbox-failed';
    const unjudged = { reason, detail: error.message } as const;
    if (format === 'json') printJson(unjudgedJson(unjudged));
    else if (format === 'text') printText(unjudgedText(unjudged, paintFor('stdout')));
    else printForPullRequest([unjudged], format);
    return EXIT.undecided;
  }
}

async function runBatch(
  request: VerifyFixRequest,
  claims: Buffer,
  jobs: number,
  format: Options['format'],
): Promise<ExitCode> {
  const entries = await verifyBatch({
    ...request,
    claims,
    jobs,
    onStart: (id) => showProgress(`Judging ${printable(id)}`),
    onOneByOne: () => printNote('With --no-isolate the claims may be sharing a port, so they are judged one by one.'),
    onJudged: (entry, done, total) => printNote(progressText(claimReportOf(entry), done, total)),
  });
  const reports = entries.map(claimReportOf);
  if (format === 'json') printJson(batchJson(reports));
  else if (format === 'text') printText(batchText(reports, paintFor('stdout')));
  else printForPullRequest(reports, format);
  return worstExit(reports.map((report) => EXITS[verdictOf(report)]));
}

function printForPullRequest(reports: readonly (FixReport | Unjudged)[], format: 'markdown' | 'github'): void {
  if (format === 'github') printExactly(reports.map(fixAnnotations).join(''));
  else printText(reports.map(fixMarkdown).join('\n\n'));
}

function showProgress(message: string): void {
  printNote(paintFor('stderr')('quiet', message));
}

function reportOf({ predicate, receipt, log }: FixResult): FixReport {
  const show = pathsFrom(process.cwd());
  return { predicate, receipt: show(receipt.file), log: show(log) };
}

function claimReportOf(entry: BatchEntry): ClaimReport {
  return 'result' in entry ? { id: entry.id, line: entry.line, ...reportOf(entry.result) } : entry;
}
