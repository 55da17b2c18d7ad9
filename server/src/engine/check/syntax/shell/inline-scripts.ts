import type { Command, DoubleQuotedChild, Word, WordPart } from 'unbash';
import { replacements, type TextEdit } from '../../../text/edits';
import { matchesAt } from '../../../text/matches';
import { holdsAny, type Span } from '../../../text/span';
import { wordFinder } from '../../../text/word-finder';
import { mayBeOpen, stretchesOf } from './heredocs/read';
import { placeOf, walk } from './heredocs/walk';
import type { ShellSource } from './source';
import { stretchesAt } from './tree';
import { baseName, words } from './words';
import { withoutWrappers, wrappedCommand, wrapperOf } from './wrappers';

/** An argument that another shell runs, as in `bash -c '…'` and `ssh host "…"`. */
export interface InlineScript extends Span {
  /** The shell and its options. */
  readonly launcher: readonly string[];
  /** What takes the quotes and escapes out, in order. */
  readonly unquoting: readonly TextEdit[];
  /** What the outer shell fills in. */
  readonly expansions: readonly Span[];
  readonly parts: readonly { readonly start: number; readonly quoting: 'single' | 'double' | 'other' }[];
}

const SHELL = /^(?:(?:ba|da|a|k|z)?sh|\$\{?(?:SHELL|BASH)\}?)$/;
const TAKES_COMMAND = words('su runuser');
const PRINTERS = words('echo printf :');
const COMMAND_OPTION = /^(?:-[A-Za-z]*c[a-z]*|--command)$/;
const possibleLaunchers = wordFinder([
  ...['sh', 'su'].flatMap((name) => Array.from(' \t"\'\\', (next) => name + next)),
  ...'runuser SHELL BASH ssh SSH'.split(' '),
]);
/** `ssh`, or a `-c` soon after on the same line. */
const SIGN = /(?:ssh|SSH)\w{0,4}[\s"'}]|(?:[^\n]|\n(?<=\\\n)){0,200}?\s-(?:[A-Za-z]{0,8}c[a-z]{0,8}|-command)\s/y;
const MOST_WORDS = 100;

/** Which word of a command is a script, and what runs it. */
export function scriptAmong(command: readonly string[]): { index: number; launcher: readonly string[] } | undefined {
  if (PRINTERS.has(command[0] ?? '')) return undefined;
  for (const [at, word] of command.entries()) {
    const name = baseName(word);
    if (TAKES_COMMAND.has(name)) {
      const option = command.findIndex((each, index) => index > at && COMMAND_OPTION.test(each));
      const endsOptions = command.slice(at, option).some((each) => each === '--');
      if (option > 0 && !endsOptions) return { index: option + 1, launcher: ['bash'] };
    }
    if (!SHELL.test(name)) continue;
    let index = at + 1;
    while (/^[-+][-\w]*$/.test(command[index] ?? '')) index += /^[-+][a-z]*[oO]$/.test(command[index] ?? '') ? 2 : 1;
    const options = command.slice(at + 1, index);
    if (options.some((option) => COMMAND_OPTION.test(option))) {
      return { index, launcher: [name.startsWith('$') ? 'bash' : name, ...options] };
    }
  }
  const [first = '', ...args] = withoutWrappers(command);
  const wrapper = wrapperOf(first);
  const isOneWord = wrapper?.joins && wrappedCommand(wrapper, args).length === 1;
  return isOneWord ? { index: command.length - 1, launcher: ['bash'] } : undefined;
}

/** The quoted scripts of a source. It is parsed only if its text shows a sign of one. */
export function inlineScripts(source: ShellSource): InlineScript[] {
  const { text } = source;
  const signs = possibleLaunchers(source).filter((offset) => matchesAt(text, offset, SIGN));
  if (signs.length === 0) return [];
  const found: InlineScript[] = [];
  for (const stretch of stretchesAt(stretchesOf(source), signs)) {
    const { start: shift, end } = stretch;
    const tree = stretch.tree();
    walk(tree, placeOf(stretch), {
      enter(node, { setting }) {
        const start = node.pos + shift;
        // Between backticks the text is unescaped once more, which the parts' offsets do not show.
        if (setting.inBackticks || start >= end) return false;
        if (!holdsAny(signs, start, mayBeOpen(node, tree) ? end : node.end + shift)) return false;
        const script = node.type === 'Command' ? scriptIn(node, text, shift) : undefined;
        if (script) found.push(script);
        return true;
      },
    });
  }
  return found;
}

function scriptIn({ name, args }: Command, text: string, shift: number): InlineScript | undefined {
  if (!name) return undefined;
  const command = [name, ...args.slice(0, MOST_WORDS)];
  const script = scriptAmong(command.map((word) => (word.type === 'Word' ? word.value : word.text)));
  const word = script && command[script.index];
  if (!script || word?.type !== 'Word' || !/["']/.test(word.text)) return undefined;
  return { launcher: script.launcher, ...unquoted(word, text, shift) };
}

function unquoted(word: Word, text: string, shift: number): Omit<InlineScript, 'launcher'> {
  const unquoting: TextEdit[] = [];
  const expansions: Span[] = [];
  const spanOf = ({ pos, end }: Word | WordPart): Span => ({ start: pos + shift, end: end + shift });
  const unescape = (span: Span, escapes: RegExp, meaning: (character: string) => string): void => {
    for (const edit of replacements(text, span, escapes, ([escape]) => meaning(escape.slice(1)))) unquoting.push(edit);
  };
  const literally = (character: string): string => (character === '\n' ? '' : character);
  const drop = (start: number, end: number): void => void unquoting.push({ start, end, text: '' });
  const add = (part: WordPart | DoubleQuotedChild, escapes: RegExp): void => {
    const { start, end } = spanOf(part);
    if (part.type === 'Literal' || part.type === 'Glob') return unescape({ start, end }, escapes, literally);
    if (part.type !== 'SingleQuoted' && part.type !== 'DoubleQuoted' && part.type !== 'AnsiCQuoted') {
      return void expansions.push({ start, end });
    }
    const inside = start + (part.type === 'AnsiCQuoted' ? 2 : 1);
    drop(start, inside);
    if (part.type === 'DoubleQuoted') for (const child of part.parts) add(child, /\\[$`"\\\n]/g);
    if (part.type === 'AnsiCQuoted') {
      unescape({ start: inside, end: end - 1 }, /\\[nt\\'"]/g, (letter) => ({ n: '\n', t: '\t' })[letter] ?? letter);
    }
    if (end > inside && /["']/.test(text[end - 1] ?? '')) drop(end - 1, end);
  };
  const parts = (word.parts ?? []).map((part) => {
    add(part, /\\[^]/g);
    const quoting = part.type === 'SingleQuoted' ? 'single' : part.type === 'DoubleQuoted' ? 'double' : 'other';
    return { start: part.pos + shift, quoting } as const;
  });
  return { ...spanOf(word), unquoting, expansions, parts };
}
