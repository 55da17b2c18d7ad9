import { join } from 'node:path/posix';
import { simpleCommands } from '../check/syntax/shell/simple-commands';
import { withoutWrappers } from '../check/syntax/shell/wrappers';
import { parseJson } from '../ledger/json';
import { PACKAGE_MANAGERS, scriptName, scriptsOfPackage, type PackageScripts } from './package-scripts';
import { namesTests, programName } from './test-commands';

/** Gives a file's text by its path from the working folder, and nothing where there is no such file. */
export type ReadFile = (path: string) => Promise<string>;

/** A command that stands for no script that can be read. */
export interface Step {
  readonly words: readonly string[];
  readonly isInLoop: boolean;
}

export const TASK_FILES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile'],
  task: ['Taskfile.yml', 'Taskfile.yaml'],
} as const;

/** These leave no work undone if they do not run. */
const CLOSING = new Set(': cat echo exit printf tail tee true'.split(' '));
/** These may mention tests, and run none. */
const NO_CHECK = new Set(': [ . cd echo exit export false mkdir popd printf pushd rm set source trap true'.split(' '));
const SHELLS = /^(?:ba|da|z)?sh$/;
const FILE_FLAG = /^(?:-f|--(?:make|just)?file)$/;
const FOLDER_FLAG = /^(?:-C|--directory)$/;
const DEEPEST = 6;
const MOST_STEPS = 2000;

/** What a command runs, in order, through package scripts, recipes and shell scripts. */
export async function commandSteps(command: readonly string[], read: ReadFile): Promise<Step[]> {
  const steps: Step[] = [];
  const visit = async (step: Step, depth: number): Promise<void> => {
    const words = withoutWrappers(step.words);
    if (words.length === 0 || steps.length >= MOST_STEPS) return;
    const scripts = depth < DEEPEST ? await scriptsOf(words, read) : [];
    if (scripts.length === 0) steps.push({ ...step, words });
    for (const inner of scripts.flatMap(simpleCommands)) {
      await visit({ ...inner, isInLoop: inner.isInLoop || step.isInLoop }, depth + 1);
    }
  };
  await visit({ words: command, isInLoop: false }, 0);
  return steps;
}

export function checksNothing({ words: [program = ''] }: Step): boolean {
  return NO_CHECK.has(program);
}

/** A failed test ends a script. Only where nothing but tests would have followed has such a run done all its work. */
export async function endsWithTests(command: readonly string[], read: ReadFile): Promise<boolean> {
  const steps = await commandSteps(command, read);
  const mentionsTests = (step: Step): boolean =>
    !checksNothing(step) && !/^(?:test|cp|mv|cat)$/.test(step.words[0] ?? '') && namesTests(step.words);
  const runsTests = (step: Step): boolean =>
    mentionsTests(step) &&
    (step.words[0] !== 'make' || goalsOf(step.words.slice(1)).every((goal) => namesTests([goal])));
  const work = steps.filter(({ words }) => !CLOSING.has(words[0] ?? ''));
  const first = work.findIndex(mentionsTests);
  // The one command of `make test` runs the tests, whatever it is called.
  if (first < 0)
    return (
      work.length === 1 &&
      /^(?:make|just|tox)$/.test(command[0] ?? '') &&
      runsTests({ words: command, isInLoop: false })
    );
  return steps.length < MOST_STEPS && work.slice(first).every(runsTests);
}

function goalsOf(args: readonly string[]): string[] {
  const isValue = (at: number): boolean => [FILE_FLAG, FOLDER_FLAG].some((flag) => flag.test(args[at - 1] ?? ''));
  return args.filter((word, at) => !/^-|=|^\d+$/.test(word) && !isValue(at));
}

/** The shell text that a command stands for. */
async function scriptsOf([first = '', ...args]: readonly string[], read: ReadFile): Promise<string[]> {
  const program = programName(first);
  const operands = args.filter((word) => !word.startsWith('-') && !word.includes('='));
  if (SHELLS.test(program)) {
    const [operand = ''] = operands;
    const flag = args.findIndex((word) => /^-\w{0,8}c$/.test(word));
    return [flag < 0 ? await read(operand) : (args[flag + 1] ?? '')].filter(Boolean);
  }
  if (PACKAGE_MANAGERS.includes(program)) return packageScripts([scriptName(operands)], read);
  if (['run-s', 'npm-run-all'].includes(program)) return packageScripts(operands, read);
  if (program === 'make' || program === 'just') return taskScripts(program, args, read);
  if (program === 'tox')
    return (/^\[testenv\][^]*?^commands *=(.*(?:\r?\n[ \t].*)*)/m.exec(await read('tox.ini')) ?? []).slice(1);
  const script = first.includes('/') && !first.includes('/.bin/') ? await read(first) : '';
  return script !== '' && (/\.(?:ba)?sh$/.test(first) || /^\uFEFF?#!.{0,100}\b(?:ba|da|z)?sh\b/.test(script))
    ? [script]
    : [];
}

export async function scriptsIn(read: ReadFile): Promise<PackageScripts> {
  return scriptsOfPackage(parseJson((await read('package.json')).trim()));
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

async function taskScripts(tool: 'make' | 'just', args: readonly string[], read: ReadFile): Promise<string[]> {
  const valueOf = (flag: RegExp): string | undefined => args.find((_, at) => flag.test(args[at - 1] ?? ''));
  const file = valueOf(FILE_FLAG);
  const names = file === undefined ? TASK_FILES[tool] : [file];
  const texts = await Promise.all(names.map((name) => read(join(valueOf(FOLDER_FLAG) ?? '', name))));
  return recipes(texts.find(Boolean) ?? '', goalsOf(args));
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
