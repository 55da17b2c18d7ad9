import { withoutWrappers } from '../check/syntax/shell/wrappers';
import { programName } from '../run/test-commands';

/** The start of one of those commands in a line of shell, unless it is verbose already. */
const IN_SCRIPT =
  /(?<=(?:^|[;&|(\n])\s{0,8}(?:\w{1,60}=\S{0,200} ){0,8})(?:go test(?! -C)|prove)(?![^\s;&|)])(?![^;&|\n]{0,1000} -(?:v|json|[a-z]{0,8}[qQ]|-quiet|-QUIET)\b)/g;

/** Without `-v`, `go test` and `prove` print the same where every test skips as where every test passes. */
export function showingSkips(command: readonly string[]): readonly string[] {
  const at = command.length - withoutWrappers(command).length;
  const [program = '', ...args] = command.slice(at);
  const name = programName(program);
  const isVerbose = args.some((word) => /^--?(?:(?:test\.)?v|verbose|json)(?:=|$)/.test(word));
  if (/^(?:ba|da|z)?sh$/.test(name) && /^-\w{0,8}c$/.test(args[0] ?? '') && args[1] !== undefined) {
    return command.with(at + 2, args[1].replace(IN_SCRIPT, '$& -v'));
  }
  if (isVerbose) return command;
  // prove refuses `-v` beside a flag that makes it quiet.
  if (name === 'prove') return [...command.slice(0, at + 1), '-v', ...args.flatMap(withoutQuiet)];
  return withGoTestFlags(command, at, ['-v']) ?? command;
}

/** Nothing unless a `go test` starts at `at`. */
export function withGoTestFlags(
  command: readonly string[],
  at: number,
  flags: readonly string[],
): string[] | undefined {
  // Go takes `-C` only as the first flag, before `test` or after it.
  const pastFolder = (index: number): number =>
    index + (command[index] === '-C' ? 2 : Number(command[index]?.startsWith('-C=') === true));
  const verb = pastFolder(at + 1);
  const isGoTest = programName(command[at] ?? '') === 'go' && command[verb] === 'test';
  return isGoTest ? command.toSpliced(pastFolder(verb + 1), 0, ...flags) : undefined;
}

/** Whether the command is one that starts runners out of sight, and not a runner itself. */
export function mayHideRunner(command: readonly string[]): boolean {
  const [program = '', first] = withoutWrappers(command);
  const isModule = first === '-m' && /^python[\d.]*$/.test(programName(program));
  return !isModule && !/^(?:pytest|jest|vitest|mocha|cargo|go|prove)$/.test(programName(program));
}

function withoutQuiet(word: string): string[] {
  if (/^(?:-[qQ]|--quiet|--QUIET)$/.test(word)) return [];
  return [/^-[a-z]{0,8}[qQ][a-z]{0,8}$/.test(word) ? word.replace(/q/i, '') : word];
}
