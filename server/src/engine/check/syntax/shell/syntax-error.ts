import type { ParsedScript, SyntaxNode } from 'unbash';
import { matchesAt } from '../../../text/matches';
import type { Gap } from '../gap';
import type { Frame } from './heredocs/frame';
import type { Heredoc } from './heredocs/heredoc';
import { endsBefore, flippedQuote, readHeredocs, readsOn, stretchesOf } from './heredocs/read';
import { walk } from './heredocs/walk';
import { isWholeBash, type ShellSource } from './source';
import { outlinedPieces, parsedPieces, stretchesAt } from './tree';

interface Fault {
  readonly offset: number;
  readonly message: string;
  /** In a `$(...)` whose later lines, which the parser drops, hold a string or a heredoc. */
  readonly hidesText?: boolean;
}

const OPEN_QUOTE = /^unterminated (?:.+ quote|backtick|command substitution|parameter expansion)/;
/** Those of Jinja, Go, Mustache, ERB and Terraform. */
const TEMPLATE_TAG =
  /\{\{\{?(?:(?!\{\{)[^]){0,2000}?\}\}+|[{<]%(?:(?![{<]%)[^]){0,2000}?%[}>]|%\{~? ?(?:if|for|el|end).{0,200}?\}/g;
/** An operator or a function's head, with nothing after it. */
const AWAITS_MORE = /(?:[&|<>]|\(\)|\bfunction [\w:-]+)(?:[\s\\]|#.*\n)*$/;
const OPEN_GROUP_IN_PATTERN = /=~ .{0,200}\([^)\n]{0,200} \]\]/;
const PARENTHESIS = /[ \t]*\(/y;
const END_OF_BLOCK = /\s*(?:$|[})]|(?:fi|done|esac)\b)/y;
const DISOWNS = /&\|\s*$/;
const ELSE_TAG = /^\W+el(?:se|s?if)\b/;
/** In zsh it closes a group, as in `{ a }`. */
const BRACE_AFTER_WORD = /[^\s;&][ \t]+\}|\{[ \t].{0,400}[^\s;&]\}|\\\n\s*\}/;

/**
 * The first syntax error. The parser drops what it cannot place, and after an open quote takes text for code.
 * `wanted` holds the ascending offsets that the rules asked it for.
 */
export function syntaxErrorIn(source: ShellSource, wanted: readonly number[] = []): Gap | undefined {
  if (source.isTemplate) return undefined;
  // The outline gives up on an open quote, substitution or block, so it spares most scripts the parser.
  const isReadOn = readsOn(source);
  const outlined = isReadOn ? undefined : outlinedPieces(source);
  const isSound = outlined && !mayBeOpenInOutline(source.text);
  if (isSound && !stretchesAt(outlined, wanted).some((stretch) => stretch.tree().errors)) return undefined;
  const starts = new Set((outlined ?? parsedPieces(source)).map(({ start }) => start));
  for (const stretch of stretchesOf(source)) {
    const [tree, { frame, start, end }] = [stretch.tree(), stretch];
    const faults = faultsOf(tree, frame).filter(
      ({ offset }) => offset < end || end === source.text.length || (isReadOn && offset === end),
    );
    const quote = faults.find(({ message }) => OPEN_QUOTE.test(message));
    // A stretch that follows a fault may start inside a block, where other errors prove nothing.
    const fault = quote ?? (isReadOn || starts.has(start) ? faults[0] : undefined);
    if (!fault || endsBefore(tree, frame, fault.offset)) continue;
    if (quote) {
      const offset = Math.min(flippedQuote(tree, frame) ?? quote.offset, quote.offset);
      return { offset, why: 'a quote or substitution is never closed' };
    }
    if (isWholeBash(source) || faults.some(({ hidesText }) => hidesText) || isOpenInAnyDialect(fault, source))
      return { offset: Math.min(fault.offset, source.text.length - 1), why: `it has a syntax error: ${fault.message}` };
  }
  return isReadOn ? readHeredocs(source).incomplete : undefined;
}

/** Whether a text with a syntax error is a template, which is sound shell once its tags are filled in. */
export function isSoundTemplate(source: ShellSource): boolean {
  // Two branches may each open the same block.
  if (source.text.match(TEMPLATE_TAG)?.some((tag) => ELSE_TAG.test(tag))) return true;
  const covered = (text: string): string => text.replace(TEMPLATE_TAG, (tag) => '_'.repeat(tag.length));
  // One tag may hold others.
  const text = covered(covered(source.text));
  return text !== source.text && !syntaxErrorIn({ ...source, text });
}

/** Whether the statement that holds a heredoc is never closed, as an `if` whose `fi` the body has swallowed. */
export function isInOpenStatement(source: ShellSource, { opener, setting }: Heredoc): boolean {
  const [first] = stretchesOf(source);
  if (!first || !isWholeBash(source) || source.isTemplate || opener.start >= first.end) return false;
  const tree = first.tree();
  const [error] = tree.errors ?? [];
  if (!error || endsBefore(tree, first.frame, opener.start)) return false;
  return setting.inSubstitution
    ? OPEN_QUOTE.test(error.message)
    : first.frame.toSource(error.pos) >= source.text.length;
}

function mayBeOpenInOutline(text: string): boolean {
  return AWAITS_MORE.test(text.slice(-1000)) || (text.includes('=~') && OPEN_GROUP_IN_PATTERN.test(text));
}

/** Zsh has short forms without `then` and `do`, but a block that has begun in the long form must end in it. */
function isOpenInAnyDialect({ offset, message }: Fault, { text }: ShellSource): boolean {
  if (/^expected '(?:fi|done|esac)'/.test(message))
    return (
      offset >= text.length ||
      (matchesAt(text, offset, END_OF_BLOCK) && !DISOWNS.test(text.slice(Math.max(0, offset - 80), offset)))
    );
  if (offset < text.length || /^expected '(?:then|do)'/.test(message)) return false;
  return !message.endsWith('brace group') || !BRACE_AFTER_WORD.test(text);
}

/** Those within `$(...)` too. The shell reads the code between backticks only when it gets there. */
function faultsOf(tree: ParsedScript, root: Frame): Fault[] {
  const faults: Fault[] = [];
  walk(
    tree,
    { frame: root, setting: {} },
    {
      enter(node, { frame, setting }) {
        if (setting.inBackticks || faults.length > 0) return false;
        if (node.type === 'Script' && 'errors' in node)
          for (const { pos, message } of node.errors ?? []) {
            const hidesText = node !== tree && /\n[^]*(?:["'`]|<<)/.test(frame.text.slice(pos, node.end));
            faults.push({ offset: frame.toSource(pos), message, hidesText });
          }
        const message = overlookedIn(node, frame);
        if (message) faults.push({ offset: frame.toSource(node.pos), message });
        return node.type !== 'Word' || node.text.includes('(');
      },
    },
  );
  return faults;
}

/** What the parser passes over in silence. */
function overlookedIn(node: SyntaxNode, { text }: Frame): string | undefined {
  if (node.type === 'Command' && matchesAt(text, node.end, PARENTHESIS)) return "unexpected token '('";
  return node.type === 'HereDoc' && /["'].*\n/.test(node.delimiter?.text ?? '')
    ? 'unterminated delimiter quote'
    : undefined;
}
