import { basename } from 'node:path/posix';
import type { Classification, RunReason } from '../test-log/classification';
import { inBackticks } from '../text/printable';
import type { Hindrance } from './effects';
import { CRASH, REJECTED, USAGE } from './error-lines';

/** How a run ended. Its secrets are masked. */
export interface RunEnding {
  readonly command: readonly string[];
  readonly exitCode: number;
  readonly stdoutTail: string;
  readonly stderrTail: string;
}

/** A catch-all may print one and exit with 0. What Python ignores as it shuts down has cost no work. */
const REPORTED_CRASH =
  /(?<!^Exception ignored.*\n)^Traceback \(most recent call last\)|^.{0,200}\b\w*Error(?: \[\w+\])?: .*\n\s+at |^\[Error: E[A-Z]+: /m;
const CLOSED_PIPE = /^Traceback .*\n(?: .*\n)*BrokenPipeError/gm;
const EMPTY_RECAP = /^PLAY RECAP \*+\s*$(?![^]*ok=)/m;
const END_OF_INPUT = /^EOFError: EOF when reading a line$/m;
const CANNOT_START: Readonly<Record<number, string>> = { 126: 'could not be started', 127: 'was not found' };
const LONGEST_QUOTE = 200;

const UNRUN_TESTS: Partial<Readonly<Record<RunReason, string>>> = {
  'no-tests': 'No test ran.',
  'usage-error': 'The test command is wrong, so no test ran.',
  'collection-error': 'Some tests could not be loaded.',
  'missing-dependency': 'Something that the tests need is not installed.',
  'setup-error': 'The set-up of some tests failed.',
  timeout: 'A time limit ended some tests.',
  crashed: 'The test run ended before its tests did.',
};

export function printed(line: string): Hindrance {
  return unfinished(`It printed ${inBackticks(line.trim(), LONGEST_QUOTE)}.`);
}

/** The sandbox sees most prompts itself. This one is left: it came after the last answer that the user gave. */
export function ranOutOfAnswers({ stderrTail }: RunEnding): Hindrance | undefined {
  return END_OF_INPUT.test(stderrTail)
    ? { kind: 'prompt', detail: 'It asked a question, and no answer was left in its input.' }
    : undefined;
}

/** An ending that no `--ok-exit` can turn into a run that did its work. */
export function endedEarly({ command, exitCode, stdoutTail, stderrTail }: RunEnding): Hindrance | undefined {
  if (exitCode in CANNOT_START) return unfinished(`It exited with ${exitCode}: a program ${CANNOT_START[exitCode]}.`);
  const [usage, program = ''] = USAGE.exec(stderrTail) ?? USAGE.exec(stdoutTail) ?? [];
  const isOwnUsage = exitCode !== 0 || command.some((word) => basename(word) === basename(program));
  if (usage && isOwnUsage && !command.some((word) => /^(?:--help|-h|help)$/.test(word))) return printed(usage);
  if (EMPTY_RECAP.test(stdoutTail)) return unfinished('No task of its playbook ran.');
  if (exitCode === 0) return undefined;
  const rejected = REJECTED.exec(stderrTail)?.[0];
  if (rejected) return printed(rejected);
  return CRASH.test(stderrTail)
    ? unfinished(`It exited with ${exitCode}, after an error that it did not handle.`)
    : undefined;
}

/** `errors` is what it wrote to standard error and to its logs. */
export function reportedCrash(errors: string): Hindrance | undefined {
  return REPORTED_CRASH.test(errors.replace(CLOSED_PIPE, ''))
    ? unfinished('It went on after logging the stack of an error.')
    : undefined;
}

/** For output that holds a test log. `isLastStep` says that the command has nothing but tests to do after that. */
export function testsUnfinished(log: Classification, exitCode: number, isLastStep: boolean): Hindrance | undefined {
  const unrun = UNRUN_TESTS[log.reason];
  if (unrun && isLastStep) return unfinished(unrun);
  if (exitCode === 0 || (isLastStep && log.passed !== null && !log.strayError)) return undefined;
  // A line such as "3 passed, 1 failed" may be a checker's own result.
  if (log.runner === 'home-made' && !isLastStep) return undefined;
  return unfinished(`It exited with ${exitCode} after its tests, so the steps that follow them may not have run.`);
}

function unfinished(detail: string): Hindrance {
  return { kind: 'unfinished', detail };
}
