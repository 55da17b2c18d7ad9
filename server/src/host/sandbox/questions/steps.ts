import path from 'node:path';
import type { FailedStep } from '../../../engine/run/steps/call-sites';
import { namesTests } from '../../../engine/run/test-commands';
import { programOf, type CallReader, type TracedProcess } from '../strace';
import { INTERPRETER } from './opened-files';

export const TIMEOUT_EXIT = 124;

const TAKES_VALUE =
  /^(?:(?:ba|da|z|k)?sh [-+]\w*[oO]|python\S* -[WX]|node (?:-r|--require|--import|--loader)|ruby -[Ir])$/;
const TEST_RUNNER =
  /^(?:py\.?test|unittest|jest|_?mocha|vitest|ava|bats|prove|rspec|test_\w+\.py|\S+\.test)(?:\.[cm]?js)? |^(?:go|cargo) test |^node (?:.* )?--test /;
const TEST_FOLDER = /(?:^|\/)tests?\/[^/]+$/;

/** For an interpreter, the file or module that it runs. */
export function stepOf(process: Pick<TracedProcess, 'command'>): FailedStep[] {
  const [name, args] = [programOf(process), process.command.slice(1)];
  if (!INTERPRETER.test(name)) return name ? [{ name, args }] : [];
  const at = args.findIndex((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(`${name} ${args[index - 1]}`));
  if (at < 0 || /^-(?:\w*[cepE])?$|^--eval/.test(args[at - 1] ?? ''))
    return name.endsWith('sh') ? [] : [{ name, args, isInline: true }];
  return [{ name: path.basename(args[at] ?? ''), args }];
}

/** Each tells whether such a program, other than that process, is at work now. */
export interface TestWatch {
  /** What a test runner starts is its own business. */
  readonly isUnderRunner: (process: TracedProcess) => boolean;
  /** A home-made suite makes the project's programs fail on purpose too, but it may also wrap a runner. */
  readonly isUnderTestScript: (process: TracedProcess) => boolean;
}

export function watchTests(reader: CallReader): TestWatch {
  const [runners, scripts] = [new Set<TracedProcess>(), new Set<TracedProcess>()];
  reader.on(['execve'], ({ error, process }) => {
    if (error) return;
    const own = stepOf(process);
    const steps = [...own, { name: programOf(process), args: process.command.slice(1) }];
    const lines = steps.map(({ name, args = [] }) => [name, ...args, ''].join(' '));
    if (lines.some((line) => TEST_RUNNER.test(line))) runners.add(process);
    if (own.some((step) => isTestScript(step, process))) scripts.add(process);
  });
  reader.onExit((process) => {
    for (const running of [runners, scripts]) {
      running.delete(process);
      // Strace tells of no process that a signal ends.
      if (process.exitCode === TIMEOUT_EXIT) running.clear();
    }
  });
  return {
    isUnderRunner: (process) => runners.size > 0 && !runners.has(process),
    isUnderTestScript: (process) => scripts.size > Number(scripts.has(process)),
  };
}

/** Such as `tests/run.sh` or `make check`. An operand that speaks of tests says nothing. */
function isTestScript({ name, args = [] }: FailedStep, { command }: TracedProcess): boolean {
  if (name === 'make') return args.some((goal) => /^(?:check|tests?)$/.test(goal));
  return namesTests([name]) || command.some((word) => path.basename(word) === name && TEST_FOLDER.test(word));
}
