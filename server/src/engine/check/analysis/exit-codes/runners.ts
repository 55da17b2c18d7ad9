import { withoutWrappers } from '../../syntax/shell/wrappers';
import { lineAround, textOf } from '../../../text/span';
import { wordFinder, type Searched } from '../../../text/word-finder';

/** Stands for text that the source does not fix, in a word or a command line. */
export const HOLE = '\uFFFC';

const MENTIONED_RUNNERS =
  'jest vitest mocha _mocha tox nox nose2 nosetests nextest gotestsum rspec phpunit ctest gateproof'.split(' ');
const MENTIONED_TOOLS =
  `npm yarn pnpm bun deno cargo make gmake just dotnet mvn mvnw gradle gradlew playwright hatch pdm
  pixi rye poe django manage.py setup.py`.split(/\s+/);
const MENTION = new RegExp(
  [
    /py\.?test|PYTEST|unittest|--test\b(?<=(?:node|NODE)[^]{0,200})|(?:test|TEST)_?(?:cmd|CMD|Cmd|command|COMMAND|Command)\b/
      .source,
    `\\b(?:${MENTIONED_RUNNERS.join('|')})\\b`,
    // A bare `test` is the shell's `[`, so it counts only soon after a tool that has such a command.
    `\\b(?:go|${MENTIONED_TOOLS.join('|')})\\b[^\\n]{0,120}?(?:test|\\bcheck\\b| t\\b)`,
    // The same tools as the first item of a list, whose other items may come later.
    /["'](?:npm|yarn|pnpm|go|cargo|make)["'][,\]]/.source,
  ].join('|'),
);
/** Every mention holds one of these. */
const possibleMentions = wordFinder([
  ...MENTIONED_RUNNERS,
  ...MENTIONED_TOOLS,
  ...'pytest py.test unittest --test test_c test_C testc testC TEST'.split(' '),
  // The finder needs three characters, so `go` comes with each one that can end a word.
  ...Array.from(' \t!"#$%&\'()*+,-./:;<=>?@[\\]^`{|}~', (next) => `go${next}`),
]);

const RUNNERS = /^(py\.?test(-3)?|unittest|jest|vitest|_?mocha|nose2|nosetests|gotestsum|rspec|phpunit|ctest)$/;
const WITH_TEST_COMMAND = /^(go|cargo|deno|bun|dotnet|playwright|manage\.py|setup\.py|django)$/;
const TASK_RUNNERS = /^(g?make|just|mvnw?|gradlew?|poe)$/;
const PACKAGE_MANAGERS = /^(npm|yarn|pnpm|bun)$/;
const PROJECT_TOOLS = /^(uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|mamba|micromamba|coverage|bundle)$/;
/** Tools that fetch, measure or repeat the program that they are given. */
const TOOL_RUNNERS = /^(retry|npx|bunx|uvx|nyc|c8|cross-env)$/;
const TEST_TASK =
  /^((unit|integration|e2e)[-_:]?)?tests?([-_:](?!.*(lint|type|format|build|setup|clean|deps|install|data|image|compile))[\w:-]+)?$/;
const NOT_A_RUN =
  /^(--version|--help|-h|--co|--collect-?only|--?list|--list-?[tT]ests|--listenvs|--no-run|--showConfig|--fixtures|--markers|--notest|--dry-run|--init|--clearCache)(=|$)/;
/** Options of wrappers and build tools whose value is the next word. */
const TAKES_VALUE =
  /^(-[CXWfkspunw]|--(with|with-requirements|python|extra|group|project|directory|package|prefix|cwd|dir|filter|workspace|name|signal|kill-after|source|rcfile|data-file|from|env-file|reporter|manifest-path))$/;
const MAX_WORDS = 200;

/** A cheap filter: when it is false, no gate rule can report anything in the text. */
export function mayRunTests(file: Searched): boolean {
  const { text } = file;
  let searched = -1;
  for (const index of possibleMentions(file)) {
    if (index <= searched) continue;
    const line = lineAround(text, index);
    searched = line.end;
    const content = textOf(text, line);
    if (content.trimStart().startsWith('#')) continue;
    // `--test` counts after a `node` on an earlier line too.
    const start = content.includes('--test') ? Math.max(0, line.start - 200) : line.start;
    if (MENTION.test(text.slice(start, line.end))) return true;
  }
  return false;
}

/** Whether an argument could become part of a test command, so that the call is worth following. */
export function mayConcernTests(argument: string): boolean {
  return /test|check|jest|mocha|[tn]ox|rspec|phpunit|gateproof/i.test(argument);
}

/** Whether a variable's name says that it holds a test command, for one whose value the file does not show. */
export function namesTestCommand(name: string): boolean {
  return /^(\w{1,20}_)?(py)?test_?(cmd|command)$|^pytest(_bin)?$/i.test(name);
}

/** Stands for the value of such a variable. */
export const SOME_TEST_COMMAND = `${HOLE}tests`;

/** The test runner that a command line starts, through any wrappers. */
export function runnerOf(words: readonly string[]): string | undefined {
  const runner = findRunner(words.slice(0, MAX_WORDS));
  return runner && !words.some((word) => NOT_A_RUN.test(word)) ? runner : undefined;
}

/** Whether a command line is `gateproof run`, behind whatever starts it. */
export function asksGate(words: readonly string[]): boolean {
  const index = words.findIndex((word) => programName(word) === 'gateproof');
  return (
    index >= 0 && words[index + 1] === 'run' && !/^(echo|printf)$/.test(words[0] ?? '') && !words.includes('--help')
  );
}

/** The script in `bash -c SCRIPT`, with whether those options turn `pipefail` on. */
export function inlineScript(
  words: readonly string[],
): { script: string; pipefail: boolean; errexit: boolean } | undefined {
  const shell = words.findIndex((word) => /^(ba|da|z)?sh$/.test(programName(word)));
  const option = words.findIndex((word, index) => index > shell && /^-[a-z]{0,6}c$/.test(word));
  const script = words[option + 1];
  if (shell < 0 || option < 0 || script === undefined) return undefined;
  const options = words.slice(shell + 1, option + 1);
  return {
    script,
    pipefail: options.includes('pipefail'),
    errexit: options.some((word) => /^-[a-z]{0,6}e/.test(word)),
  };
}

export function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1).replace(/\.(exe|cmd|js)$|(?<=.)@[\w.^~]{1,20}$/, '');
}

function findRunner(words: readonly string[]): string | undefined {
  const [first, ...args] = withoutWrappers(words);
  if (first === undefined) return undefined;
  if (first === SOME_TEST_COMMAND) return 'the test command';
  const name = programName(first);
  const rest = withoutOptions(args);
  const [subcommand = ''] = rest;
  if (RUNNERS.test(name)) return name === 'vitest' && /^(list|bench|init)$/.test(subcommand) ? undefined : name;
  if (name === 'tox' || name === 'nox') return args.some(isOtherSession) ? undefined : name;
  if (name === 'node' && args.includes('--test')) return 'node --test';
  if (name === 'cargo' && subcommand === 'nextest') return rest[1] === 'run' ? 'cargo nextest' : undefined;
  if (WITH_TEST_COMMAND.test(name) && subcommand === 'test')
    return name === 'go' && args.includes('-c') ? undefined : `${name} test`;
  if (TASK_RUNNERS.test(name)) {
    const isTask = (word: string, index: number): boolean =>
      (TEST_TASK.test(word) || (word === 'check' && name.endsWith('make'))) &&
      !TAKES_VALUE.test(args[index - 1]?.replace(/^-[ks]$/, '') ?? '');
    const task = args.find(isTask);
    return task && !args.includes('-n') && !args.includes('-x') ? `${name} ${task}` : undefined;
  }
  if (PACKAGE_MANAGERS.test(name)) return packageScript(name, withoutOptions(args.filter((word) => word !== '-s')));
  if (PROJECT_TOOLS.test(name)) {
    const command = /^(run|exec)$/.test(subcommand) ? withoutOptions(rest.slice(1)) : [];
    const task = subcommand === 'test' ? subcommand : command[0];
    return task && /^(hatch|pdm|pixi|rye)$/.test(name) && TEST_TASK.test(task)
      ? `${name} ${task}`
      : findRunner(command);
  }
  if (TOOL_RUNNERS.test(name)) return findRunner(rest);
  if (/^(docker|podman|docker-compose|kubectl)$/.test(name)) return inContainer(args);
  // Underscores are what is left of a workflow's `${{ }}`.
  if (/^((python|pypy|py|node)[\d._]*|_+)$/.test(name) || name.includes(HOLE)) {
    const module = args.indexOf('-m');
    const isModule = module >= 0 && module < args.length - rest.length;
    if (isModule) return findRunner(args.slice(module + 1));
    return /(manage|setup)\.py$|node_modules/.test(subcommand) && !args.includes('-c') ? findRunner(rest) : undefined;
  }
  return undefined;
}

function packageScript(name: string, [subcommand = '', ...rest]: readonly string[]): string | undefined {
  if (/^(exec|dlx|x)$/.test(subcommand)) return findRunner(withoutOptions(rest));
  if (subcommand === 'workspace') return packageScript(name, rest.slice(1));
  const script = /^run(-script)?$/.test(subcommand) ? (withoutOptions(rest)[0] ?? '') : subcommand;
  if (TEST_TASK.test(script) || subcommand === 't') return `${name} test`;
  return RUNNERS.test(script) ? script : undefined;
}

/** The options and the image vary too much to parse, so the command is taken to start at the first program known. */
function inContainer(args: readonly string[]): string | undefined {
  const start = args.findIndex((word) => word === 'run' || word === 'exec');
  const known = [
    RUNNERS,
    WITH_TEST_COMMAND,
    TASK_RUNNERS,
    PACKAGE_MANAGERS,
    PROJECT_TOOLS,
    /^(python[\d.]*|npx|tox|pip3?|which)$/,
  ];
  const command = args.findIndex(
    (word, index) => index > start + 1 && args[index - 1] !== '--name' && known.some((names) => names.test(word)),
  );
  return start < 0 || command < 0 ? undefined : findRunner(args.slice(command));
}

/** Skips what a wrapper takes before its command: options, durations and variables. */
function withoutOptions(words: readonly string[]): readonly string[] {
  const isOwn = (word: string): boolean => /^[-+]|^[\d.]+[smhd]?$|^\w+=/.test(word) || /^(\uFFFC|_+)[smh]?$/.test(word);
  const start = words.findIndex(
    (word, index) => !isOwn(word) && (!TAKES_VALUE.test(words[index - 1] ?? '') || isFlagBefore(words, index)),
  );
  return start < 0 ? [] : words.slice(start);
}

/** `uv run -s pytest` has a flag where `npx -p pkg` has an option with a value. */
function isFlagBefore(words: readonly string[], index: number): boolean {
  return /^-.$/.test(words[index - 1] ?? '') && RUNNERS.test(words[index] ?? '') && words[index + 1] !== words[index];
}

function isOtherSession(word: string): boolean {
  return (
    !word.includes('test') &&
    /lint|docs?\b|flake8|mypy|typ(e|ing)|format|style|pep8|black|ruff|build|package|^(-l|list)$/.test(word)
  );
}
