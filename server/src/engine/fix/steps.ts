import { simpleCommands } from '../check/syntax/shell/simple-commands';
import { withoutWrappers } from '../check/syntax/shell/wrappers';
import { parseJson } from '../ledger/json';
import { askForNames, programName } from './ask-for-names';
import { PACKAGE_MANAGERS, scriptName, scriptsOfPackage, type PackageScripts } from './package-scripts';

/** Gives a file's text by its path from the working folder, and nothing where there is no such file. */
export type ReadFile = (path: string) => Promise<string>;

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
/** These check nothing, so it does not matter whether they ran. */
const NO_CHECK = new Set(': [ . cd echo exit export false mkdir popd printf pushd rm set source trap true'.split(' '));
const STOPS_EARLY = /^--?(?:bail|fail-?fast)(?:=(?!0|false)|$)/;
const SHELLS = /^(?:ba|da|z)?sh$/;
const DEEPEST = 6;
const MOST_STEPS = 200;

/** The steps of a test command in order, through package scripts, recipes and shell scripts. Each is its runner's name. */
export async function stepsOf(command: readonly string[], read: ReadFile): Promise<string[]> {
  const steps: string[] = [];
  const visit = async (whole: readonly string[], depth: number): Promise<void> => {
    const words = withoutWrappers(whole);
    if (NO_CHECK.has(words[0] ?? ':') || steps.length >= MOST_STEPS) return;
    const scripts = depth < DEEPEST ? await scriptsOf(words, read) : [];
    for (const { words: inner, isInLoop } of scripts.flatMap(simpleCommands)) {
      const before = steps.length;
      await visit(inner, depth + 1);
      if (isInLoop && steps.length > before) steps.push(OTHER);
    }
    if (scripts.length > 0) return;
    steps.push(words.map((word) => RUNNERS.get(programName(word))).find(Boolean) ?? OTHER);
    // The tests after the first failure are a step of their own.
    if (words.some((word) => STOPS_EARLY.test(word))) steps.push(OTHER);
  };
  await visit(command, 0);
  const runsToItsEnd = askForNames(command, await scriptsIn(read)).command.at(-1) === '--no-bail';
  return runsToItsEnd && steps.at(-1) === OTHER ? steps.slice(0, -1) : steps;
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

/** The shell text that a command stands for. */
async function scriptsOf([first = '', ...args]: readonly string[], read: ReadFile): Promise<string[]> {
  const program = programName(first);
  const operands = args.filter((word) => !word.startsWith('-') && !word.includes('='));
  if (SHELLS.test(program)) {
    const [operand = ''] = operands;
    const inline = args[args.findIndex((word) => /^-\w{0,8}c$/.test(word)) + 1];
    return [args.some((word) => /^-\w{0,8}c$/.test(word)) ? (inline ?? '') : await read(operand)].filter(Boolean);
  }
  if (PACKAGE_MANAGERS.includes(program)) return packageScripts([scriptName(operands)], read);
  if (['run-s', 'npm-run-all'].includes(program)) return packageScripts(operands, read);
  if (program === 'make') return recipes(await firstOf(['GNUmakefile', 'makefile', 'Makefile'], read), operands);
  if (program === 'just') return recipes(await firstOf(['justfile', 'Justfile'], read), operands);
  if (program === 'tox')
    return (/^\[testenv\][^]*?^commands *=(.*(?:\r?\n[ \t].*)*)/m.exec(await read('tox.ini')) ?? []).slice(1);
  const script = first.includes('/') ? await read(first) : '';
  return /^#!.{0,100}\b(?:ba|da|z)?sh\b/.test(script) ? [script] : [];
}

async function firstOf(paths: readonly string[], read: ReadFile): Promise<string> {
  return (await Promise.all(paths.map(read))).find(Boolean) ?? '';
}

async function scriptsIn(read: ReadFile): Promise<PackageScripts> {
  return scriptsOfPackage(parseJson(await read('package.json')));
}

async function packageScripts(names: readonly string[], read: ReadFile): Promise<string[]> {
  const scripts = await scriptsIn(read);
  const matching = (name: string): string[] =>
    name.endsWith('*') ? Object.keys(scripts).filter((key) => key.startsWith(name.replace(/\*{1,2}$/, ''))) : [name];
  return names
    .flatMap(matching)
    .flatMap((name) => [`pre${name}`, name, `post${name}`].map((key) => scripts[key]))
    .filter((script) => typeof script === 'string');
}

/** The lines that a Makefile or justfile runs for these goals, those of their prerequisites first. */
function recipes(source: string, goals: readonly string[]): string[] {
  const text = source.replaceAll('\r', '').replaceAll('\\\n', ' ');
  const variables = new Map([...text.matchAll(/^(\w{1,80}) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  const expand = (line: string): string =>
    line.replace(/\$[({](\w{1,80})[)}]/g, (_, name: string) => variables.get(name) ?? name.toLowerCase());
  const rules = [...text.matchAll(/^([\w/-][^:=#\n]{0,200}):(?!=):?([^;#\n]*)(?:;(.*))?.*((?:\n(?:[\t #].*)?)*)/gm)];
  const seen = new Set<string>();
  const linesOf = (goal: string): string[] => {
    if (goal === '' || seen.has(goal)) return [];
    seen.add(goal);
    return rules
      .filter(([, targets = '']) => targets.split(/\s+/).includes(goal))
      .flatMap(([, , needs = '', inline = '', body = '']) => [
        ...expand(needs).split(/\s+/).flatMap(linesOf),
        ...`${inline}${body}`.split('\n').map((line) => expand(line).replace(/^[\s@+-]+/, '')),
      ]);
  };
  return (goals.length > 0 ? goals : [rules[0]?.[1]?.split(' ')[0] ?? '']).flatMap(linesOf).filter(Boolean);
}
