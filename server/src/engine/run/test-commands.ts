import { basename } from 'node:path/posix';

const TEST_WORD =
  /(?:^|[^a-z])(?:(?:py|unit|c|vi|doc|next|run)?tests?|r?specs?|mocha|jest|[tn]ox|prove|bats|ava|tap)(?![a-z])/i;

/** Whether a command's words speak of tests. */
export function namesTests(command: readonly string[]): boolean {
  return command.some((word) => TEST_WORD.test(/\s/.test(word) ? word : basename(word)));
}

export function programName(word: string): string {
  return (word.split(/[\\/]/).at(-1) ?? '').replace(/\.(exe|cmd|[cm]?js)$/, '');
}
