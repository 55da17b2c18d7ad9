import { problem, success, type Result } from '../result';

export interface SplitCommand {
  readonly words: readonly string[];
  /** The assignments before the program's name. */
  readonly env: Readonly<Record<string, string>>;
}

const WORD = /(?:[^\s'"\\]|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*")+|\S/g;
const QUOTING = /\\([^])|'([^']*)'|"((?:[^"\\]|\\[^])*)"/g;

/** As one line that a shell, and `splitCommand`, read back as the same words. */
export function commandLine(words: readonly string[], env: Readonly<Record<string, string>> = {}): string {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
  return [...settings, ...words.map(quoted)].join(' ');
}

/** Quotes and a leading `~` work as in a shell. Nothing else is expanded, and an operator is just a word. */
export function splitCommand(line: string, home: string): Result<SplitCommand> {
  const written = (line.match(WORD) ?? []).filter((word) => word !== '\\\n');
  if (written.some((word) => /^['"\\]$/.test(word))) return problem('it ends inside quotes or in a backslash');
  const programAt = written.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  const valueOf = (word: string): string => (/^~(?:\/|$)/.test(word) ? home + unquoted(word.slice(1)) : unquoted(word));
  const words = programAt < 0 ? [] : written.slice(programAt).map(valueOf);
  if (!words[0]) return problem('it names no program');
  const assignments = written.slice(0, programAt).map((word): [string, string] => {
    const equals = word.indexOf('=');
    return [word.slice(0, equals), valueOf(word.slice(equals + 1))];
  });
  return success({ words, env: Object.fromEntries(assignments) });
}

function unquoted(word: string): string {
  return word.replace(QUOTING, (_, escaped?: string, single?: string, double?: string) => {
    return single ?? double?.replace(/\\\n|\\([$`"\\])/g, '$1') ?? (escaped === '\n' ? '' : (escaped ?? ''));
  });
}

function quoted(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
