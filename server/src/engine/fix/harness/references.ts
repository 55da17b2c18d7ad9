import { basename, dirname, extname, join } from 'node:path/posix';
import { withoutWrappers } from '../../check/syntax/shell/wrappers';
import { programName } from '../../run/test-commands';
import { isPython } from '../ask-for-names';

const PLUGIN_FLAG =
  /(?:^|[\s"'=[,])(?:-p|-r|-c|--(?:require|import|loader|file|config|reporter|test-reporter|setupFiles\w{0,10}|globalSetup|env-file|runner|testRunner))(?:[= ]|["'], ?)["']?([^\s"',\]]{1,300})/g;
const PLUGIN_KEY =
  /\b(?:pytest_plugins|TEST_RUNNER|setupFiles\w{0,10}|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|snapshot(?:Serializers|Resolver)|reporters?|runner|resolver|transform|preset|require|import|file)["']? {0,9}[:=]\s{0,40}(\[[^\]]{0,2000}|\([^)]{0,2000}|\{[^}]{0,2000}|.{1,300}(?:\n {0,20}- .{1,300}){0,20})/g;
const INTERPRETERS = new Set('sh bash dash zsh source . node tsx ts-node bun perl ruby'.split(' '));
const PREFIXES = new Set('npx exec cross-env c8 nyc uv poetry coverage run if then do ! commands ='.split(' '));
const RUNNERS =
  /\b(?:py\.?test|unittest|jest|vitest|mocha|prove|bats|tox|node:test|--test|(?:go|cargo|npm|yarn|pnpm) test)\b/;
const SCRIPT_ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.mts', '/index.js'];
const MODULE_ENDINGS = ['.py', '/__init__.py', '/__main__.py'];
const BETWEEN_COMMANDS = /[\n;&|]+/;

/** The plugins, set-up files and further settings that a command line or a runner's settings name. */
export function pluginsNamed(text: string): string[] {
  // `-p` and `-r` mean other things to mkdir, cp and tsc. A line that starts with a flag continues a list of them.
  const flagged = text
    .split(BETWEEN_COMMANDS)
    .filter((line) => startsRunner(line) || /\b(?:node|tape|ava|addopts|ADDOPTS)\b|^[\s"']*-/.test(line))
    .flatMap((line) => [...line.matchAll(PLUGIN_FLAG)].map(([, name = '']) => name));
  const values = [...text.matchAll(PLUGIN_KEY)].flatMap(([, value = '']) => value.split(/[\s"'`,()[\]{}]+/));
  return [...flagged, ...values].filter((name) => /\w/.test(name));
}

/** The programs and scripts that shell lines start. Their other arguments may well be code. */
export function programsStarted(lines: string): string[] {
  return lines.split(BETWEEN_COMMANDS).flatMap((command) => {
    const words = withoutWrappers(command.split(/[\s"'@]+/).filter((word) => word !== ''));
    // What follows a flag may be its value, unless nothing else is left to be the script.
    const mayBeValue = (at: number): boolean =>
      at < words.length - 1 && /^-(?![meux]+$)[^=]+$/.test(words[at - 1] ?? '');
    const [program, script] = words.filter(
      (word, at) => !PREFIXES.has(word) && !/^(-|\w+=)/.test(word) && !mayBeValue(at),
    );
    if (program === undefined || words.includes('--test')) return [];
    const isInterpreter = isPython(program) || INTERPRETERS.has(programName(program)) || program.startsWith('$(');
    return isInterpreter ? (script ?? []) : program;
  });
}

/** The text of the package scripts that these lines lead to. */
export function scriptsReached(lines: string, scripts: Readonly<Record<string, unknown>>): string {
  const reached = new Map<string, string>();
  const visit = (text: string): void => {
    if (!/\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|--run)\b/.test(text)) return;
    const words = text.split(/[\s"';&|]+|npm:/).map((word) => (word === 't' ? 'test' : word));
    for (const name of words.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
      const script = scripts[name];
      if (typeof script !== 'string' || reached.has(name)) continue;
      reached.set(name, script);
      visit(script);
    }
  };
  visit(lines);
  return [...reached.values()].join('\n');
}

/** A script that starts a runner is harness. One that does not may be the program under test. */
export function startsRunner(text: string): boolean {
  return RUNNERS.test(text);
}

/** The paths that a name could mean, as a file or as a module, from each of these folders. */
export function possiblePaths(name: string, folders: readonly string[]): string[] {
  const bare = name.replace(/^(?:<rootDir>|\$\{?\w{1,40}\}?|.{0,100}\))\//, '');
  const module = bare.replaceAll('.', '/');
  const forms = bare.includes('/')
    ? SCRIPT_ENDINGS.map((ending) => bare + ending)
    : MODULE_ENDINGS.flatMap((ending) => [module + ending, `src/${module}${ending}`]);
  return folders.flatMap((folder) => [bare, ...forms].map((form) => join(folder, form)));
}

/** The word by which other source would import this file. */
export function moduleWord(file: string): string {
  const stem = basename(file, extname(file));
  const isFolder = ['__init__', 'index', 'mod'].includes(stem) || file.endsWith('.go');
  return isFolder && dirname(file) !== '.' ? basename(dirname(file)) : stem;
}

/** The ways in which source names a data file's folder. None at the root. */
export function folderSpellings(file: string): string[] {
  const folder = basename(dirname(file));
  return folder === '.' ? [] : [`${folder}/`, `/${folder}"`, `/${folder}'`, `"${folder}"`, `'${folder}'`];
}
