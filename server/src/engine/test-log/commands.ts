import { withoutWrappers } from '../check/syntax/shell/wrappers';
import { programName } from '../run/test-commands';

/** A flag that makes `prove` quiet outranks the variable that makes it show its skips. */
export function withoutQuietProve(command: readonly string[]): readonly string[] {
  const at = command.length - withoutWrappers(command).length;
  if (programName(command[at] ?? '') !== 'prove') return command;
  // What follows `::` belongs to the tests.
  const end = command.includes('::') ? command.indexOf('::') : command.length;
  return command.flatMap((word, index) => (index > at && index < end ? withoutQuiet(word) : word));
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

function withoutQuiet(word: string): string[] {
  if (/^(?:-[qQ]|--quiet|--QUIET)$/.test(word)) return [];
  return [/^-[a-z]{0,8}[qQ][a-z]{0,8}$/.test(word) ? word.replace(/q/i, '') : word];
}
