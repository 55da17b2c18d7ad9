import { Option, type Command } from 'commander';
import type { CheckResult } from '../../app/check/check-sources';
import { runCheck } from '../../app/check/run-check';
import { UsageError } from '../../engine/errors';
import type { Severity } from '../../engine/check/rules/rule';
import type { AnnotatedRun } from '../../report/check/annotation';
import { checkJson } from '../../report/check/json';
import { findingsText, skippedText, summaryText } from '../../report/check/text';
import { EXIT, type ExitCode } from '../exit-codes';
import { failOnOption, reaches } from '../fail-on';
import { formatOption } from '../options';
import { isTerminal, paintFor, printExactly, printJson, printNote, printText } from '../output';

interface CheckFlags {
  readonly format: 'text' | 'json' | 'sarif' | 'github';
  readonly failOn: Severity;
  readonly suppressions: boolean;
  readonly fix?: boolean;
  readonly unsafeFixes?: boolean;
  readonly diff?: boolean;
  readonly writeBaseline?: boolean;
  readonly stdinFilename?: string;
  readonly forceExclude?: boolean;
}

export function register(program: Command): void {
  program
    .command('check')
    .description('find mistakes in scripts without running them')
    .argument('[path...]', 'files and folders; - reads standard input', ['.'])
    .option('--fix', 'apply the safe fixes')
    .option('--unsafe-fixes', 'with --fix or --diff, apply the unsafe fixes too')
    .option('--diff', 'show the fixes as a patch, and change no file')
    .addOption(failOnOption())
    .addOption(new Option('--write-baseline', 'accept the current findings').conflicts(['fix', 'diff', 'unsafeFixes']))
    .option('--no-suppressions', 'disregard suppression comments and the baseline')
    .option('--stdin-filename <name>', 'the name of the file on standard input')
    .option('--force-exclude', "honour the project file's exclude for named files too")
    .addOption(formatOption('sarif', 'github'))
    .action(check);
}

async function check(paths: string[], flags: CheckFlags): Promise<void> {
  const { suppressions, writeBaseline, stdinFilename, forceExclude } = flags;
  const fixes = flags.fix === true || flags.diff === true;
  if (paths.includes('-') && flags.fix && !flags.diff && (paths.length > 1 || flags.format !== 'text')) {
    throw new UsageError('--fix prints the fixed standard input, so it takes no other path and no other format.');
  }
  const fix = fixes
    ? { level: flags.unsafeFixes ? ('unsafe' as const) : ('safe' as const), write: !flags.diff }
    : undefined;
  const result = await runCheck({
    cwd: process.cwd(),
    paths,
    stdinFilename,
    forceExclude,
    suppressions,
    writeBaseline,
    fix,
  });
  await print(result, flags);
  process.exitCode = exitCodeOf(result, flags);
}

async function print(result: CheckResult, flags: CheckFlags): Promise<void> {
  const summary = (stream: 'stdout' | 'stderr'): string =>
    skippedText(result, paintFor(stream)) + summaryText(result, flags.diff ? 'shown' : 'written');
  const diffs = flags.diff ? result.changes.map((await import('../../report/check/diff')).unifiedDiff) : undefined;
  if (flags.format === 'json') {
    const fixed = result.changes.map(({ path, fixes }, index) => ({ path, fixes, diff: diffs?.[index] }));
    printJson({ ...checkJson(result), baselined: result.baselined, fixed });
  } else if (flags.format === 'sarif') {
    printJson((await import('../../report/check/sarif')).sarifLog(await annotated(result)));
  } else if (flags.format === 'github') {
    printExactly((await import('../../report/check/github')).githubAnnotations(await annotated(result)));
    printNote(summary('stderr'));
  } else if (diffs) {
    if (isTerminal('stdout')) printText(diffs.join(''));
    else printExactly((await import('../../report/check/diff')).exactPatch(result.changes));
    printNote(summary('stderr'));
  } else if (result.fixedInput) {
    printExactly(result.fixedInput);
    printNote(findingsText(result, paintFor('stderr')) + summary('stderr'));
  } else {
    printText(findingsText(result, paintFor('stdout')) + summary('stdout'));
  }
}

async function annotated(result: CheckResult): Promise<AnnotatedRun> {
  const { repositoryPaths } = await import('../../app/check/repository-paths');
  return (await import('../../report/check/annotated-check')).annotatedCheck(result, repositoryPaths(process.cwd()));
}

function exitCodeOf(result: CheckResult, { failOn, forceExclude }: CheckFlags): ExitCode {
  if (reaches(result, failOn)) return EXIT.failed;
  // pre-commit may hand over nothing but excluded files, and that is no failure.
  return result.skipped.length > 0 || (result.files === 0 && !forceExclude) ? EXIT.undecided : EXIT.ok;
}
