import path from 'node:path';
import type { SandboxFault } from '../../../engine/run/effects';
import { CRASH, NOTHING_TO_DO, LineScanner, SHELL_ERROR, USAGE_ERRORS } from '../../../engine/run/error-lines';
import type { FailedStep } from '../../../engine/run/steps/call-sites';
import { namesTests } from '../../../engine/run/test-commands';
import { inBackticks } from '../../../engine/text/printable';
import { statIfPresent } from '../../files/paths';
import { findProgram } from '../../process/programs';
import { programOf, stringsIn, type CallReader, type TracedProcess } from '../strace';
import { isShell } from './opened-files';
import type { Comparison } from './question';
import { stepOf, watchTests } from './steps';

/** The code of a fault that a run with its writes traced confirms or clears. */
export const HIDDEN_ERROR = 'HIDDEN_ERROR';

const NOT_FOUND = /^(?:(.+?): (?:line )?(\d+): )?(?:.*: )?([^\s:]*): (?:command )?not found$/;
const CANNOT_RUN = [126, 127];
/** For these, 1 means "no". */
const ANSWERS_WITH_ONE = /^(?:[ef]?grep|rg|diff|cmp|test|\[|which|pgrep|pidof|false)$/;
const MAY_HIDE_ERRORS = /2>|&>|capture_output|stderr ?=|getoutput|spawn|exec/;
const NO_MODULE = /(?:No module named|Cannot find (?:module|package)) '([^']+)'/;
const LONGEST_TEXT = 64 * 1024;
const MOST_STEPS = 100;

/**
 * Steps that died before their work, and whose errors nobody saw. `errors` are the words for that. Writes are too
 * frequent to trace in every run, so a failure of a step that the script needs leads to a second one, which hears its words.
 */
export function watchHiddenSteps(
  reader: CallReader,
  errors: readonly RegExp[],
): { hear: LineScanner['write']; compare: Comparison } {
  const imports = new LineScanner({ stdout: [NO_MODULE], stderr: [NO_MODULE] });
  const [started, succeeded] = [new Set<string>(), new Set<string>()];
  const unstarted = new Map<string, { isByPath: boolean; error: string; process: TracedProcess; args: string[] }>();
  const said = new Map<TracedProcess, string>();
  const failed = new Map<string, TracedProcess>();
  const { isUnderRunner, isUnderTestScript } = watchTests(reader);
  const tested = new WeakSet<TracedProcess>();
  let [missedProgram, rubyMissedProgram] = [false, false];

  reader.on(['execve'], ({ args, error, process, cwd }) => {
    const [file = '', called = '', ...words] = stringsIn(args);
    const name = path.basename(file);
    if (isUnderRunner(process)) return;
    if (!error) started.add(name);
    else if (error === 'ENOENT' || (error === 'EACCES' && statIfPresent(path.resolve(cwd, file))?.isFile()))
      unstarted.set(name, { isByPath: called.includes('/'), error, process, args: words });
  });
  // A shell writes its `echo >&2` to 1.
  reader.on(['write', 'writev'], ({ args, process }) => {
    if (!/^[12]</.test(args) || isUnderRunner(process)) return;
    const text = (said.get(process) ?? '') + stringsIn(args).join('');
    said.set(process, text.slice(-LONGEST_TEXT));
  });
  reader.onExit((process) => {
    if (isUnderRunner(process)) return;
    const { exitCode, command } = process;
    if (isUnderTestScript(process) && !namesTests(command)) tested.add(process);
    if (exitCode === 0) succeeded.add(programOf(process));
    missedProgram ||= exitCode === 127;
    // Ruby searches PATH itself, and its child then ends without a word.
    rubyMissedProgram ||= exitCode === 127 && (command.length === 0 || programOf(process) === 'ruby');
    const isAnswer = exitCode === 0 || (exitCode === 1 && ANSWERS_WITH_ONE.test(programOf(process)));
    if (!isAnswer && failed.size < MOST_STEPS) failed.set(command.join('\0'), process);
  });

  const compare: Comparison = async ({ opened, traces, mayRepeat }) => {
    const absent = [...unstarted].filter(([name]) => !started.has(name)).slice(0, MOST_STEPS);
    const besidesUsage = errors.filter((each) => !USAGE_ERRORS.includes(each));
    const told = [...said].flatMap(([process, text]) =>
      deathsIn(text, process, tested.has(process) ? besidesUsage : errors),
    );
    const maySuspect = mayRepeat && !traces.has(HIDDEN_ERROR);
    const hiding = maySuspect ? opened.ownScripts().filter(({ text }) => MAY_HIDE_ERRORS.test(text)) : [];
    const hearsShells = errors.includes(SHELL_ERROR);
    const doubtsShell =
      hiding.length > 0 && opened.ownScripts().some(({ shell }) => shell === 'dash' || (shell && hearsShells));
    const doubted = maySuspect ? [...failed.values()].flatMap(stepOf) : [];
    const complaints = hearsShells ? [...said].flatMap(([process, text]) => complaintsIn(text, process)) : [];
    const module = NO_MODULE.exec(imports.line ?? '')?.[1];
    const count = absent.length + told.length + doubted.length + complaints.length;
    if (count === 0 && !doubtsShell && !missedProgram && !module) return [];
    const isMissing = (name: string): boolean => !started.has(name) && !findProgram(name, '/');

    // Most runs are spared loading the shell parser.
    const [{ CallSites }, { StepCallers }] = await Promise.all([
      import('../../../engine/run/steps/call-sites'),
      import('../../../engine/run/steps/dead-steps'),
    ]);
    const callers = new StepCallers(new CallSites(opened.ownScripts()), succeeded);
    for (const [name, { isByPath, error, process, args }] of absent) {
      const isDirect = !isByPath || !CANNOT_RUN.includes(process.exitCode ?? 0);
      if (callers.need({ name, args, isDirect }))
        return error === 'EACCES' ? unfinished(`Its step \`${name}\` is not executable.`) : notFound(name);
    }
    for (const [line, step] of [...new Map(told)].slice(0, MOST_STEPS)) {
      if (!callers.need(step)) continue;
      if (NOT_FOUND.test(line)) return notFound(step.name);
      return unfinished(`Its step \`${step.name}\` did not reach its work: ${inBackticks(line.trim())}.`);
    }
    const complaint = complaints.find(({ at }) => callers.areSurprisedAt(at));
    if (complaint) return unfinished(`Its shell skipped a command: ${inBackticks(complaint.line)}.`);
    if (module && callers.needModule(module)) return unfinished(`It could not load ${inBackticks(module)}.`);
    const unfound = rubyMissedProgram && callers.calledSteps.find((step) => isMissing(step.name) && callers.need(step));
    if (unfound) return notFound(unfound.name);
    const isSuspected =
      (missedProgram && hiding.length > 0) ||
      doubted.some((step) => callers.need(step)) ||
      (doubtsShell && ((hearsShells && callers.hideShellErrors) || callers.dashMayNeed(isMissing)));
    return isSuspected ? [{ code: HIDDEN_ERROR, detail: 'A step may have failed with its errors hidden.' }] : [];
  };
  return { hear: (chunk, stream) => imports.write(chunk, stream), compare };
}

/** A shell tells of another program that it cannot find. Any other error is that of a process which then failed. */
function deathsIn(text: string, process: TracedProcess, errors: readonly RegExp[]): [string, FailedStep][] {
  // A failed test has a stack too.
  const own = errors.filter((each) => each !== SHELL_ERROR && (each !== CRASH || !namesTests(process.command)));
  const lines = text.split('\n').filter((line) => own.some((pattern) => pattern.test(line)));
  return lines.flatMap((line): [string, FailedStep][] => {
    const [, script, number, name] = NOT_FOUND.exec(line) ?? [];
    if (name === undefined)
      return process.exitCode && !NOTHING_TO_DO.test(text) ? stepOf(process).map((step) => [line, step]) : [];
    return process.exitCode === 127 || isShell(process, script)
      ? [[line, { name, ...(script && { at: { script, line: Number(number) } }) }]]
      : [];
  });
}

/** A shell's own errors, other than those about a missing program. */
function complaintsIn(text: string, process: TracedProcess): { line: string; at: NonNullable<FailedStep['at']> }[] {
  return text.split('\n').flatMap((line) => {
    const [, script, number] = SHELL_ERROR.exec(line) ?? [];
    return script && isShell(process, script) && !NOT_FOUND.test(line)
      ? { line, at: { script, line: Number(number) } }
      : [];
  });
}

function notFound(name: string): SandboxFault[] {
  return unfinished(
    `Its step \`${name}\` was not found. If that is optional, look for it first, as with \`command -v\`.`,
  );
}

function unfinished(detail: string): SandboxFault[] {
  return [{ code: 'NOT_STARTED', kind: 'unfinished', detail }];
}
