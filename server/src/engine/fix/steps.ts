import { checksNothing, commandSteps, scriptsIn, type ReadFile } from '../run/command-steps';
import { programName } from '../run/test-commands';
import { askForNames } from './ask-for-names';

/** A step that starts no runner that is known by its name. */
const OTHER = 'other';
/** By a word of the command, the runner as the classifier names it. */
const RUNNERS = new Map([
  ...'pytest unittest jest vitest mocha playwright prove ctest go cargo'
    .split(' ')
    .map((name) => [name, name] as const),
  ['--test', 'node'],
  ['tape', 'tap'],
  ['bats', 'tap'],
]);
const STOPS_EARLY = /^--?(?:bail|fail-?fast)(?:=(?!0|false)|$)/;
const STARTS_PROGRAM =
  /\b(?:(?:subprocess|session)\.(?:run|call|check_call)|os\.system|(?:exec(?:File)?|spawn)Sync)\(([^)]{0,300})/g;
const MOST_STEPS = 200;

/** The steps of a test command in order. Each is its runner's name. */
export async function stepsOf(command: readonly string[], read: ReadFile): Promise<string[]> {
  const checks = (await commandSteps(command, read)).filter((step) => !checksNothing(step));
  const steps: string[] = [];
  for (const { words, isInLoop } of checks.slice(0, MOST_STEPS)) {
    const named = words.map((word) => RUNNERS.get(programName(word))).find(Boolean);
    const started = named === undefined ? await runnerStartedBy(words, read) : undefined;
    steps.push(named ?? started?.runner ?? OTHER);
    // A loop's later turns, and the tests after the first failure, are a step of their own.
    if (isInLoop || started?.mayGoOn || words.some((word) => STOPS_EARLY.test(word))) steps.push(OTHER);
  }
  const runsToItsEnd = askForNames(command, await scriptsIn(read)).command.at(-1) === '--no-bail';
  return runsToItsEnd && steps.at(-1) === OTHER ? steps.slice(0, -1) : steps;
}

/** A Python or Node script has no steps that can be read. It may have more if it starts a runner among other programs. */
async function runnerStartedBy(
  words: readonly string[],
  read: ReadFile,
): Promise<{ runner: string; mayGoOn: boolean } | undefined> {
  const script =
    programName(words[0] ?? '') === 'nox' ? 'noxfile.py' : words.find((word) => /\.(?:py|[cm]?js)$/.test(word));
  const text = script === undefined ? '' : await read(script);
  const starts = [...text.matchAll(STARTS_PROGRAM)];
  const runner = starts.flatMap(([, args = '']) =>
    args.split(/[\s"'`,[\]]+/).flatMap((word) => RUNNERS.get(word) ?? []),
  )[0];
  return runner === undefined
    ? undefined
    : { runner, mayGoOn: starts.length > 1 || /^\s*(?:for|while)\b|\.forEach\(/m.test(text) };
}

/** Whether a log that holds runs of these runners shows that the last step ran. */
export function reachesLastStep(steps: readonly string[], runners: readonly string[]): boolean {
  const ran = runners.filter((runner) => runner !== 'tox');
  const count = (names: readonly string[]): number => names.filter((name) => name === ran.at(-1)).length;
  if (count(steps) > 0) return steps.at(-1) === ran.at(-1) && count(ran) >= count(steps);
  return ran.length >= steps.length || steps.length < 2;
}

export function upToLastRunner(steps: readonly string[]): readonly string[] {
  return steps.slice(0, steps.findLastIndex((step) => step !== OTHER) + 1);
}
