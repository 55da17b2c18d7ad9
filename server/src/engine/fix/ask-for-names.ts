import { PACKAGE_MANAGERS, scriptEndOf, type PackageScripts } from '../run/package-scripts';
import { programName } from '../run/test-commands';
import { withGoTestFlags, withoutQuietProve } from '../test-log/commands';

export interface NamingCommand {
  readonly command: readonly string[];
  /** Set when pytest may be started out of sight, by `make` or a script. */
  readonly pytestOptions?: string;
}

// A line for each test, and a closing list for when output garbles those. The option outlasts a later -q.
const PYTEST_NAMES = ['--verbosity=1', '-rpfER', '-o', 'verbosity_test_cases=1'];
const PYTEST_FLAGS = [...PYTEST_NAMES, '--continue-on-collection-errors', '--maxfail=0'];
const LAUNCHERS = new Set([
  ...PACKAGE_MANAGERS,
  ...'npx node env exec run uv poetry pdm pipenv coverage cross-env c8 nyc'.split(' '),
]);

/**
 * Makes a runner name every test, by flags that change only what it prints or that keep it from stopping early.
 * A command that is not understood stays as it is. `scripts` are those of the working folder's package.json.
 */
export function askForNames(command: readonly string[], scripts: PackageScripts): NamingCommand {
  const at = runnerIndex(command);
  const runner = programName(command[at] ?? '');
  const rest = command.slice(at + 1);
  if (runner === 'pytest' || runner === 'py.test') return { command: addFlags(command, at, PYTEST_FLAGS) };
  if (runner === 'unittest' && command[at - 1] === '-m') return { command: addFlags(command, at, ['-v']) };
  if (runner === 'manage.py' && rest[0] === 'test') return { command: addFlags(command, at, ['--verbosity=2']) };
  const verboseGo = withGoTestFlags(command, at, ['-v', '-count=1']);
  if (verboseGo) return { command: verboseGo };
  if (runner === 'cargo' && rest[0] === 'test') {
    const flags = rest.slice(1).filter((word) => !['-q', '--quiet', '--no-fail-fast'].includes(word));
    return { command: [...command.slice(0, at + 2), '--no-fail-fast', ...flags] };
  }
  const flags = javaScriptFlags(runner, rest);
  if (flags.length > 0) return { command: [...command, ...flags] };
  return { command: withoutQuietProve(throughScript(command, scripts)), pytestOptions: PYTEST_FLAGS.join(' ') };
}

export function isPython(word: string): boolean {
  return /^(python|pypy)[\d.]{0,8}t?$/.test(programName(word));
}

/** The first word that is not a launcher, one of its flags, or a variable's assignment. */
function runnerIndex(words: readonly string[]): number {
  const module = words.indexOf('-m');
  const launches = (word: string): boolean => isPython(word) || LAUNCHERS.has(programName(word));
  const first = words.findIndex((word) => !launches(word) && !/^(-|\w{1,100}=)/.test(word));
  // The value of a launcher's flag, as in `python -W error -m pytest`, is not the runner.
  return module > 0 && first > 0 && first < module && words[first - 1]?.startsWith('-') && words[first - 1] !== '-m'
    ? module + 1
    : first;
}

function javaScriptFlags(runner: string, args: readonly string[]): string[] {
  if (runner === 'mocha' && args.some((word) => word === '--bail' || word === '-b')) return ['--no-bail'];
  if (args.includes('--') || args.some((word) => word.startsWith('--reporter') || word === '--verbose')) return [];
  if (runner === 'playwright' && args[0] === 'test') return ['--reporter=list'];
  if (runner === 'jest') return ['--verbose'];
  return runner === 'vitest' ? ['--reporter=verbose'] : [];
}

function throughScript(command: readonly string[], scripts: PackageScripts): readonly string[] {
  const end = scriptEndOf(command, scripts);
  if (!end) return command;
  const words = [...end.words, ...command.slice(1).filter((word) => word !== '--')];
  const at = runnerIndex(words);
  const flags = javaScriptFlags(programName(words[at] ?? ''), words.slice(at + 1));
  return flags.length > 0 ? [...end.command, ...flags] : command;
}

/** Last among the flags, so that they win over the user's own. */
function addFlags(command: readonly string[], runnerAt: number, flags: readonly string[]): string[] {
  const dashes = command.indexOf('--', runnerAt);
  return command.toSpliced(dashes < 0 ? command.length : dashes, 0, ...flags);
}
