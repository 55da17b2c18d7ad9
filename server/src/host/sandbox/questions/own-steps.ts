import { existsSync } from 'node:fs';
import path from 'node:path';
import { withoutWrappers } from '../../../engine/check/syntax/shell/wrappers';
import type { SandboxFault } from '../../../engine/run/effects';
import type { FailedStep } from '../../../engine/run/steps/call-sites';
import { namesTests } from '../../../engine/run/test-commands';
import { inBackticks } from '../../../engine/text/printable';
import { holds } from '../machine';
import { programOf, type CallReader, type TracedProcess } from '../strace';
import type { OpenedFiles } from './opened-files';
import type { Comparison } from './question';
import { stepOf, TIMEOUT_EXIT, watchTests } from './steps';

/** The code of a fault that a run with its reads and writes traced confirms or clears. */
export const FAILED_STEP = 'FAILED_STEP';

/** One program, from its start. The counts are those of the whole run at that time. */
interface Started {
  readonly starts: number;
  readonly errors: number;
  hasWritten?: boolean;
  lostItsReader?: boolean;
  hasReadItsScript?: boolean;
}

interface Failure extends Pick<Started, 'starts'> {
  readonly step: FailedStep;
  readonly exitCode: number;
  readonly isSilent: boolean;
  readonly startedNothing: boolean;
  readonly isTimedOut: boolean;
}

const RUNS_PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn) (?:.* )?(?:run|run-script|start)(?: |$)/;
const RUNS_TASK = /^(?:make|just|(?:go|cargo) run)(?: |$)/;
/** A shell gives these for a step that a signal ended, as a closed pipe or the script's own `kill` does. */
const FIRST_SIGNAL_EXIT = 128;
const MOST_FAILURES = 1000;

/**
 * A script or task of the project that fails has not shown its work, whatever its caller makes of that. It has only
 * answered "no" if it says nothing and its caller asks.
 */
export function watchOwnSteps(reader: CallReader, okExit: readonly number[], cwd: string): Comparison {
  const { isUnderRunner, isUnderTestScript } = watchTests(reader);
  // A subshell or a thread has its starter's command and an exit code of its own, and is not among these.
  const programs = new Map<TracedProcess, Started>();
  const failures = new Map<string, Failure>();
  const counts = { starts: 0, errors: 0 };
  let top: TracedProcess | undefined;
  let lastSubshellExit = 0;
  const isOk = (exitCode = 0): boolean => exitCode === 0 || okExit.includes(exitCode);

  reader.on(['execve'], ({ error, process }) => {
    if (error || isUnderRunner(process)) return;
    top ??= process;
    programs.set(process, { ...counts, starts: ++counts.starts });
  });
  reader.on(['write', 'writev'], ({ args, error, process }) => {
    const program = programs.get(process);
    if (program && error === 'EPIPE') program.lostItsReader = true;
    if (program && /^[12]</.test(args)) program.hasWritten = true;
    if (/^(?:2<(?!\/dev\/null)|1<[^>]*\/stderr>)/.test(args)) counts.errors++;
  });
  reader.on(['read'], ({ args, result, process }) => {
    const program = programs.get(process);
    // Bash and dash keep their script on these descriptors.
    if (program && result === '0' && /^(?:255|10)</.test(args))
      program.hasReadItsScript = !/^(?:python|node|perl|ruby)/.test(programOf(process));
  });
  reader.onExit((process) => {
    const { exitCode = 0, command } = process;
    const [program, key] = [programs.get(process), command.join('\0')];
    programs.delete(process);
    const isTimedOut = exitCode === TIMEOUT_EXIT && programOf(process) === 'timeout';
    const [step] = stepOf(isTimedOut ? { command: withoutWrappers(['timeout', ...command.slice(1)]) } : process);
    if (isUnderRunner(process)) return;
    if (!program) return void (lastSubshellExit = exitCode);
    // An exit code that the user accepts stands for those of the steps inside.
    if (okExit.includes(exitCode))
      for (const [inner, failure] of failures)
        if (failure.starts > program.starts && !neverRan(failure)) failures.delete(inner);
    const hadErrors = counts.errors > program.errors;
    // A script's last command may be a test, such as `[ -n "$verbose" ] && echo done`.
    const ranToItsEnd = exitCode === 0 || (exitCode === 1 && program.hasReadItsScript && !hadErrors);
    if (ranToItsEnd) return void failures.delete(key);
    const wasEnded = exitCode >= FIRST_SIGNAL_EXIT || program.lostItsReader;
    if (!step || wasEnded || namesTests(command) || isUnderTestScript(process) || failures.size >= MOST_FAILURES)
      return;
    const [isSilent, startedNothing] = [!program.hasWritten && !hadErrors, counts.starts === program.starts];
    failures.set(process === top ? '' : key, {
      step,
      exitCode,
      isSilent,
      startedNothing,
      isTimedOut,
      starts: program.starts,
    });
  });

  return async ({ opened, traces, mayRepeat }) => {
    const own = [...failures].filter(([, { step }]) => isOwn(step, opened, cwd));
    const unreached = own.map(([, failure]) => neverRan(failure)).find(Boolean);
    if (unreached) return [{ code: 'NOT_STARTED', kind: 'unfinished', detail: unreached }];
    const failed = own.flatMap(([key, failure]) => (key === '' || isOk(failure.exitCode) ? [] : failure));
    const hasFailedSubshell = !isOk(lastSubshellExit) && lastSubshellExit < FIRST_SIGNAL_EXIT;
    if (!isOk(top?.exitCode) || (failed.length === 0 && !hasFailedSubshell)) return [];

    // Most runs are spared loading the shell parser.
    const [{ CallSites, onlyAsks }, { functionPipedToLog, isAsked, isForeseen }] = await Promise.all([
      import('../../../engine/run/steps/call-sites'),
      import('../../../engine/run/steps/asked-status'),
    ]);
    const calls = new CallSites(opened.ownScripts());
    const piped = hasFailedSubshell && functionPipedToLog(calls);
    if (piped) return stepFailed(piped, lastSubshellExit);
    const doubted = failed.filter(({ step, exitCode }) => {
      const isExpected = step.isInline === true || isForeseen(exitCode, opened.ownScripts());
      return !onlyAsks(step.args) && !(isExpected && isAsked(step, calls));
    });
    const isHeard = traces.has(FAILED_STEP);
    if (doubted.length > 0 && mayRepeat && !isHeard) return [{ code: FAILED_STEP, detail: 'One of its steps failed.' }];
    const failure = doubted.findLast(({ step, isSilent }) => !(isHeard && isSilent && isAsked(step, calls)));
    return failure ? stepFailed(failure.step.name, failure.exitCode) : [];
  };
}

function isOwn(step: FailedStep, opened: OpenedFiles, cwd: string): boolean {
  const { name, args = [], isInline } = step;
  if (isInline === true || [RUNS_TASK, RUNS_PACKAGE_SCRIPT].some((task) => task.test(lineOf(step)))) return true;
  const isModule = /^-\w*m$/.test(args[args.indexOf(name) - 1] ?? '');
  const names = isModule ? [`${name.split('.').at(-1)}.py`, '__main__.py'] : [name];
  return opened
    .ownScripts()
    .some(({ file, text }) => file && text && names.includes(path.basename(file)) && !isInstalled(file, cwd));
}

/** Such as a version manager's shim, or a command of a virtual environment. */
function isInstalled(file: string, cwd: string): boolean {
  const folder = path.dirname(file);
  const isOnPath = process.env['PATH']?.split(path.delimiter).includes(folder) === true && !holds(cwd, file);
  return isOnPath || existsSync(path.join(folder, '../pyvenv.cfg'));
}

/** What no `--ok-exit` excuses. */
function neverRan({ step, isTimedOut, startedNothing }: Failure): string | undefined {
  if (isTimedOut) return `Its own \`timeout\` ended its step ${inBackticks(step.name)}.`;
  return startedNothing && RUNS_PACKAGE_SCRIPT.test(lineOf(step))
    ? `Its step ${inBackticks(step.name)} failed before it had started a script.`
    : undefined;
}

function lineOf({ name, args = [] }: FailedStep): string {
  return [name, ...args].join(' ');
}

function stepFailed(name: string, exitCode: number): SandboxFault[] {
  const detail = `Its step ${inBackticks(name)} exited with ${exitCode}, and the run did not pass that on.`;
  return [{ code: 'STEP_EXIT', kind: 'step-failed', detail, exitCode }];
}
