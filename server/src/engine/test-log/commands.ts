import { withoutWrappers } from '../check/syntax/shell/wrappers';

/** The start of one of those commands in a line of shell, unless it is verbose already. */
const IN_SCRIPT =
  /(?<=(?:^|[;&|(\n])\s{0,8}(?:\w{1,60}=\S{0,200} ){0,8})(?:go test(?! -C)|prove)(?![^\s;&|)])(?![^;&|\n]{0,1000} -(?:v|json)\b)/g;

/** Without `-v`, `go test` and `prove` print the same where every test skips as where every test passes. */
export function showingSkips(command: readonly string[]): readonly string[] {
  const at = command.length - withoutWrappers(command).length;
  const [program = '', ...args] = command.slice(at);
  const name = program.replace(/^.*[/\\]|\.exe$/g, '');
  const isVerbose = args.some((word) => /^--?(?:(?:test\.)?v|verbose|json)(?:=|$)/.test(word));
  if (/^(?:ba|da|z)?sh$/.test(name) && /^-\w{0,8}c$/.test(args[0] ?? '') && args[1] !== undefined) {
    return command.with(at + 2, args[1].replace(IN_SCRIPT, '$& -v'));
  }
  if (isVerbose) return command;
  if (name === 'prove') return command.toSpliced(at + 1, 0, '-v');
  const verb = args[0] === '-C' ? 2 : 0;
  if (name !== 'go' || args[verb] !== 'test') return command;
  // Go takes `-C` only as the first flag.
  const folderWords = args[verb + 1] === '-C' ? 2 : Number(args[verb + 1]?.startsWith('-C=') === true);
  return command.toSpliced(at + verb + folderWords + 2, 0, '-v');
}
