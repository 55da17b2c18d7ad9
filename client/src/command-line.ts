export type CommandLine =
  { readonly words: string[]; readonly problem?: undefined } | { readonly words?: undefined; readonly problem: string };

const NEEDS_A_SHELL = '|&;<>()$`';

/** Splits a typed command into words as a shell would. It refuses what only a shell could carry out. */
export function parseCommandLine(line: string, takesVariables = false): CommandLine {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let index = 0; index < line.length; index++) {
    let character = line.charAt(index);
    if (quote ? character === quote : `'"`.includes(character)) {
      quote = quote ? undefined : character;
      character = '';
    } else if (character === '\\' && escapes(quote, line.charAt(index + 1))) {
      character = line.charAt(++index);
    } else if (!quote && NEEDS_A_SHELL.includes(character)) {
      return { problem: `No shell runs this, so ${character} would be plain text. Quote it, or use sh -c '…'.` };
    } else if (!quote && /\s/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word = (word ?? '') + character;
  }
  if (quote) return { problem: `The quote ${quote} is never closed.` };
  if (word !== undefined) words.push(word);
  if (!takesVariables && /^\w+=/.test(words[0] ?? ''))
    return { problem: 'To set a variable, start the command with env.' };
  return words[0] ? { words } : { problem: 'Type a command.' };
}

/** Before a letter a backslash stays, so that Windows paths need no doubling. */
function escapes(quote: string | undefined, next: string): boolean {
  return next !== '' && quote !== "'" && (quote ? '"\\$`' : `'"\\ ${NEEDS_A_SHELL}`).includes(next);
}
