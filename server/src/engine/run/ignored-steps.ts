// A missing program may be a step that never ran, or the answer to a check for something optional. Only the script
// tells which: a check uses the result, and a step goes on without it.

const HIDES_ERRORS = /2>|&>/;
const HIDES_ALL_ERRORS = /^\s*(?:exec|\}|\)|done|fi)\s[^\n]*(?:2>|&>)/m;
const GOES_ON = /\|\|\s*(?:true|:)(?![\w-])/g;
const CONDITION = /^\s*(?:if|elif|while|until|!)\s/;
const ASKS_ITS_VERSION = /^["']?[\s,["']*(?:--?version|-[vV]|--help|version)(?:["'\]\s]*(?:$|[),;|]|\d?&?>))/;
/** A statement that starts a program and drops the result. */
const DROPPED_CALL = /^\s*(?:require\(\S+\)\.|\w+\.)?(system|spawnSync|run|call)\b(?!.*(?:check=True|\bor\b|==))/;
const COMMAND_WORD = /(?:^|[;|]|&&|\$\(|\b(?:then|do|else)\s)\s*([a-z][\w.-]*)(?=\s)/g;
const FUNCTION = /^\s*(?:function\s+([\w:-]+)|([\w:-]+)\s*\(\))/;
const DEEPEST = 2;
/** Leaving one out costs a second run, and no more. */
const SHELL_WORDS = new Set(
  [
    'if elif then else fi for while until do done case esac cd pushd popd read wait exec eval source command type hash',
    'set unset export local declare shopt trap ulimit umask disown return exit shift alias unalias mapfile time',
  ].flatMap((words) => words.split(' ')),
);

/**
 * How a step is known to have failed. `shell`: a shell could not find it. `path`: a shell could not start that file.
 * `direct`: it was to be started without a shell.
 */
export type StepFailure = 'shell' | 'path' | 'direct';

/** Whether the scripts run `name`, and go on without a word when that fails. */
export function isIgnoredStep(scripts: string, name: string, failure: StepFailure, depth = 0): boolean {
  const word = new RegExp(`(?<![\\w.$-])${name.replace(/\W/g, '\\$&')}(?![\\w.=/-]|\\s*\\(\\))`);
  const hidesAll = HIDES_ALL_ERRORS.test(scripts);
  const lines = linesOf(scripts);
  return lines.some((line, at) => {
    const match = word.exec(line);
    if (!match) return false;
    const [before, after] = [line.slice(0, match.index), line.slice(match.index + name.length)];
    const isTested =
      /&&|\|\|/.test(after.replace(GOES_ON, '')) || /\$\?|PIPESTATUS/.test(after + (lines[at + 1] ?? ''));
    if (isTested || ASKS_ITS_VERSION.test(after)) return false;
    const call = DROPPED_CALL.exec(line)?.[1];
    // Python raises an error for a program that it starts itself, so whoever goes on has handled that.
    if (call && /^\s*\(/.test(line.slice(line.indexOf(call) + call.length)))
      return failure !== 'direct' || call === 'system' || call === 'spawnSync';
    const statement = before.split(/;|\b(?:then|do)\s/).at(-1) ?? '';
    if (CONDITION.test(statement) || /\b(?:command -v|which|type|hash|function)\s/.test(statement)) return false;
    if (failure !== 'path' && !HIDES_ERRORS.test(after) && !(hidesAll && failure === 'shell')) return false;
    // The last command of a function is its result, which the caller may test.
    const isResult = !after.includes('||') && (/;\s*\}/.test(after) || /^\s*\}\s*$/.test(lines[at + 1] ?? ''));
    const owner = isResult ? functionAround(lines.slice(0, at + 1)) : undefined;
    return owner === undefined || (depth < DEEPEST && isIgnoredStep(scripts, owner, 'path', depth + 1));
  });
}

/** What seems to be run with its errors hidden, apart from the shell's own words and the scripts' functions. */
export function quietPrograms(scripts: string): string[] {
  const quiet = linesOf(scripts).filter((line) => HIDES_ERRORS.test(line));
  const words = new Set(quiet.flatMap((line) => [...line.matchAll(COMMAND_WORD)].map(([, word = '']) => word)));
  return [...words].filter((word) => !SHELL_WORDS.has(word) && !scripts.includes(`${word}()`));
}

/** Whether an error could go unseen in these scripts. */
export function mayHideErrors(scripts: string): boolean {
  return /2>|&>|capture_output|stderr ?=/.test(scripts);
}

function functionAround(linesSoFar: readonly string[]): string | undefined {
  const [, named, bare] = linesSoFar.map((line) => FUNCTION.exec(line)).findLast(Boolean) ?? [];
  return named ?? bare;
}

function linesOf(scripts: string): string[] {
  return scripts
    .replace(/\\\r?\n|(?<=&&|\|)[ \t]*\r?\n/g, ' ')
    .split(/\r?\n/)
    .filter((line) => line.length < 1000 && !/^\s*(?:#|\/\/|$)/.test(line));
}
