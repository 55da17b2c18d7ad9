import path from 'node:path';
import type { FailedStep } from '../../../engine/run/steps/call-sites';
import { programOf, type CallReader, type TracedProcess } from '../strace';
import { INTERPRETER } from './opened-files';

export const TIMEOUT_EXIT = 124;

const TAKES_VALUE =
  /^(?:(?:ba|da|z|k)?sh [-+]\w*[oO]|python\S* -[WX]|node (?:-r|--require|--import|--loader)|ruby -[Ir])$/;
const TEST_RUNNER =
  /^(?:py\.?test|unittest|jest|_?mocha|vitest|ava|bats|prove|rspec|test_\w+\.py|\S+[._]test\.\w+)(?:\.[cm]?js)? |^(?:go|cargo) test |^node (?:.* )?--test /;

/** For an interpreter, the file or module that it runs. */
export function stepOf(process: Pick<TracedProcess, 'command'>): FailedStep[] {
  const [name, args] = [programOf(process), process.command.slice(1)];
  if (!INTERPRETER.test(name)) return name ? [{ name, args }] : [];
  const at = args.findIndex((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(`${name} ${args[index - 1]}`));
  if (at < 0 || /^-(?:\w*[cepE])?$|^--eval/.test(args[at - 1] ?? ''))
    return name.endsWith('sh') ? [] : [{ name, args, isInline: true }];
  return [{ name: path.basename(args[at] ?? ''), args }];
}

/** Tests make programs fail on purpose. This tells whether a test runner, other than that process, is at work now. */
export function watchTestRunners(reader: CallReader): (process: TracedProcess) => boolean {
  const runners = new Set<TracedProcess>();
  reader.on(['execve'], ({ error, process }) => {
    const steps = [...stepOf(process), { name: programOf(process), args: process.command.slice(1) }];
    if (!error && steps.some(({ name, args = [] }) => TEST_RUNNER.test([name, ...args, ''].join(' '))))
      runners.add(process);
  });
  reader.onExit((process) => {
    runners.delete(process);
    // Strace tells of no process that a signal ends.
    if (process.exitCode === TIMEOUT_EXIT) runners.clear();
  });
  return (process) => runners.size > 0 && !runners.has(process);
}
