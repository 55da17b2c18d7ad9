import type { Block, CommandOf } from '../../syntax/shell/program/ast';
import { programOf as parseProgram } from '../../syntax/shell/program/lower';
import { blocksOf, findAll, literalText } from '../../syntax/shell/program/walk';
import { scriptSource } from '../../syntax/shell/source';
import { baseName, words } from '../../syntax/shell/words';
import { withoutWrappers } from '../../syntax/shell/wrappers';
import { isPrinter } from './commands';

/** `likely` is a tool that we do not know, given a subcommand that does not ask for information. */
export type Change = 'certain' | 'likely' | 'none';

const CHANGERS = words(`rm rmdir mv cp ln mkdir touch chmod chown chgrp dd shred truncate kill killall pkill reboot
  shutdown halt poweroff mkfs mkswap umount rsync scp tar unzip patch make useradd userdel usermod groupadd adduser`);
/** As a program's name, or as its subcommand. Those that print a new name, such as `create`, are left out. */
const CHANGING_VERBS = words(`install uninstall add remove delete destroy drop purge prune clean wipe reset restart
  reload start stop enable disable up down init build configure deploy push pull publish sync migrate update upgrade
  apply commit checkout clone merge rebase restore undo rollback serve dev test ci`);
const ASKING_VERBS = words(`status version help list ls ps show get info logs log diff describe inspect config top
  stats images branch is-active is-enabled rev-parse remote addr route`);
const SHELL_WORDS = words(
  ': true false cd export local declare set unset test [ [[ (( sleep exit return trap . source',
);
const ONLY_ASKS = /^--?(?:version|help|dry-run|print[\w-]*|list)$/;
const LONGEST_CODE = 1000;
const MOST_REMEMBERED = 256;
/** The editor asks about the same spans on every keystroke. */
const parsedCode = new Map<string, Block | undefined>();

/** What a command does besides printing. Its redirections are not looked at. */
export function changeBy(command: readonly string[]): Change {
  const [first = '', ...args] = withoutWrappers(command);
  const program = baseName(first).replace(/\.\w+$/, '');
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  if (SHELL_WORDS.has(first) || has(ONLY_ASKS) || (program === 'make' && has(/^-s$|version|^print/))) return 'none';
  if (program === 'sed') return has(/^-[a-zA-Z]*i|^--in-place/) ? 'certain' : 'none';
  // It never ends, and so gives no value.
  if (program === 'tail' && has(/^-[fF]$/)) return 'certain';
  if (program === 'find') return has(/^-delete$|^rm$/) ? 'certain' : 'none';
  if (isPrinter(program)) return program.endsWith('sum') && has(/^-c$|^--check$/) ? 'likely' : 'none';
  if (program === 'curl') return has(/^-[a-zA-Z]*[oOdT]$|^--(?:output|data)/) ? 'likely' : 'none';
  if (CHANGERS.has(program) || CHANGING_VERBS.has(program)) return 'certain';
  // The arguments of a shell function, as in `get_setting update`, are no subcommands.
  const operands = program.includes('_') ? [] : args.filter((word) => !word.startsWith('-')).slice(0, 2);
  if (operands.some((word) => ASKING_VERBS.has(word))) return 'none';
  if (CHANGERS.has(operands[0] ?? '') && operands[0] === args[0] && program !== 'man') return 'certain';
  if (operands.some((word) => CHANGING_VERBS.has(word.slice(word.lastIndexOf(':') + 1)))) return 'certain';
  if (program.split('-').some((part) => CHANGING_VERBS.has(part))) return 'likely';
  return first.startsWith('./') ||
    program === 'wget' ||
    /^[a-z][a-z-]{2,}$/.test(operands.length > 0 ? (args[0] ?? '') : '')
    ? 'likely'
    : 'none';
}

/** Whether a word in the command's name or arguments says that it asks, as in `rbenv version-name`. */
export function asks(code: string): boolean {
  return code.split(/[^a-z]+/, 12).some((part) => ASKING_VERBS.has(part) || isPrinter(part));
}

export function wordsIn(command: CommandOf<'simple'>): string[] {
  return command.words.map((word) => literalText(word) ?? '$');
}

/** The commands of a short piece of code; `undefined` when it is not shell. */
export function commandsIn(code: string): Block | undefined {
  if (code.length > LONGEST_CODE) return [];
  if (!parsedCode.has(code)) {
    if (parsedCode.size >= MOST_REMEMBERED) parsedCode.clear();
    // A slice would keep its whole script in memory.
    const own = Array.from(code).join('');
    const { commands, gap } = parseProgram(scriptSource(own));
    parsedCode.set(own, gap ? undefined : commands);
  }
  return parsedCode.get(code);
}

/** Whether code is run for what it does: its last command changes something, or sends its output to a file. */
export function acts(block: Block): boolean {
  const last = block.at(-1);
  if (!last) return false;
  if (last.kind !== 'simple') return blocksOf(last).some(acts);
  // Whoever captures its messages wants them as the value.
  if (last.redirects.some(({ operator, fromOutput }) => operator === '>&' && !fromOutput)) return false;
  return writesFile(last) || changeBy(wordsIn(last)) === 'certain';
}

export function changesAnything(block: Block): boolean {
  return findAll(block, 'simple').some((command) => writesFile(command) || changeBy(wordsIn(command)) === 'certain');
}

export function writesFile({ redirects }: CommandOf<'simple'>): boolean {
  return redirects.some(
    ({ operator, fromOutput, target }) =>
      fromOutput && /^&?>[>|]?$/.test(operator) && !literalText(target)?.startsWith('/dev/'),
  );
}
