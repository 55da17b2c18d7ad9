import type { Command, DoubleQuotedPart, SingleQuotedPart, SyntaxNode, Word, WordPart } from 'unbash';
import { lastAtOrBefore, type Span } from '../../../../text/span';
import { escapesOf, expansionsOf } from '../heredocs/expansions';
import { sliceFrame, sourceSpan, type Frame } from '../heredocs/frame';
import type { Expansion, Setting, SimpleCommand } from '../heredocs/heredoc';
import { mayBeOpen, readsOn, stretchesOf } from '../heredocs/read';
import { placeOf, simpleCommand, walk, type Place } from '../heredocs/walk';
import type { ShellSource } from '../source';
import { stretchesAt } from '../tree';

/** Text between shell quotes. A plain word with a `$$`, or an agent's with backticks, counts too: the shell expands it alike. */
export interface QuotedString {
  /** The opening quote; empty for a plain word. */
  readonly opener: Span;
  readonly body: Span;
  readonly isDoubleQuoted: boolean;
  /** Outermost only, in order. */
  readonly expansions: readonly Expansion[];
  /** Each backslash before a dollar, a backtick, a backslash or a line break, with that character. */
  readonly escapes: readonly Span[];
  readonly setting: Setting;
  /** Present when the string stands in an argument of a command. */
  readonly argument?: Argument;
  /** What its word is to the shell. `path` is the target of a redirection, a tested file or an item of a loop. */
  readonly role?: 'argument' | 'path';
  /** The command that gets it as a here-string. */
  readonly inputOf?: SimpleCommand;
  /** The variable whose value it is part of. */
  readonly assignedTo?: string;
}

export interface Argument {
  readonly command: SimpleCommand;
  /** Its index in the command's words. */
  readonly position: number;
  /** What the word holds before the quote, such as `--body=`. */
  readonly lead: string;
}

/** The innermost command around a string. */
interface Holder {
  readonly node?: Command;
  readonly place: Place;
}

const ROLES: Partial<Record<SyntaxNode['type'], QuotedString['role']>> = {
  Command: 'argument',
  Redirect: 'path',
  TestUnary: 'path',
  For: 'path',
};

const BARE_WORD = /^[^"'`\\$]*\$\$[^"'`\\$]+$/;
/** How far a node's text is searched for a quote, before its children are visited instead. */
const NEAR = 400;

/** Visits the strings that hold one of some ascending offsets, and only the branches that lead to them. */
export function forEachStringAt(
  source: ShellSource,
  offsets: readonly number[],
  visit: (string: QuotedString) => void,
): void {
  if (offsets.length === 0) return;
  const { text } = source;
  const mayHoldOne = (start: number, end: number): boolean => {
    const last = offsets[lastAtOrBefore(offsets, end - 1)] ?? -1;
    // A string that holds an offset opens at or before it.
    return last >= start && (last - start >= NEAR || /["'`]|\$\$/.test(text.slice(start, last + 2)));
  };
  for (const stretch of stretchesAt(stretchesOf(source), offsets)) {
    if (!mayHoldOne(stretch.start, stretch.end)) continue;
    const limit = stretch.end;
    const tree = stretch.tree();
    const isMisread = tree.errors?.some(({ message }) => !readsOn(source) || message.startsWith('unterminated'));
    const commands: { node: Command; place: Place }[] = [];
    const ancestors: SyntaxNode[] = [];
    const holderAt = (start: number, place: Place): Holder => {
      commands.length = commands.findLastIndex((held) => held.place.frame.toSource(held.node.end) > start) + 1;
      return commands.at(-1) ?? { place };
    };
    const enter = (node: SyntaxNode, place: Place, depth: number): boolean => {
      ancestors[depth] = node;
      const start = place.frame.toSource(node.pos);
      if (start >= limit || !mayHoldOne(start, mayBeOpen(node, tree) ? limit : place.frame.toSource(node.end)))
        return false;
      if (node.type === 'Command') commands.push({ node, place });
      if (node.type === 'Word' && BARE_WORD.test(node.text)) visit(bareWord(node, place, source));
      if (node.type === 'Word' && source.typedByAgent && node.parts?.some(isBackticks)) {
        const word = bareWord({ pos: node.pos, end: node.end, parts: node.parts.filter(isBackticks) }, place, source);
        visit({ ...word, ...useOf(node, place.frame, holderAt(start, place), ancestors[depth - 1]) });
      }
      if (node.type !== 'DoubleQuoted' && node.type !== 'SingleQuoted') return true;
      // After a syntax error the quotes may pair up wrongly, and such a pair runs over several lines.
      if (isMisread && node.text.includes('\n') && !endsInOpenBacktick(node) && !endsInWord(node, place.frame))
        return false;
      visit(quotedString(node, place.frame, holderAt(start, place), ancestors[depth - 2], source));
      return true;
    };
    walk(tree, placeOf(stretch), { enter });
  }
}

function endsInOpenBacktick(node: DoubleQuotedPart | SingleQuotedPart): boolean {
  return node.type === 'DoubleQuoted' && /^"[^\n`"]*`[^\n`"]*"[^`]*$/.test(node.text);
}

function endsInWord(node: DoubleQuotedPart | SingleQuotedPart, { text }: Frame): boolean {
  return node.type === 'SingleQuoted' && /^[a-z]'[a-z]$/i.test(text.slice(node.end - 2, node.end + 1));
}

function isBackticks({ type, text }: WordPart): boolean {
  return type === 'CommandExpansion' && text.startsWith('`');
}

function bareWord(
  { pos, end, parts = [] }: Pick<Word, 'pos' | 'end' | 'parts'>,
  { frame, setting }: Place,
  { dialect }: ShellSource,
): QuotedString {
  return {
    opener: sourceSpan(frame, { pos, end: pos }),
    body: sourceSpan(frame, { pos, end }),
    isDoubleQuoted: true,
    expansions: expansionsOf({ parts, frame }, dialect),
    escapes: [],
    setting,
  };
}

function quotedString(
  node: DoubleQuotedPart | SingleQuotedPart,
  frame: Frame,
  holder: Holder,
  ownerOfWord: SyntaxNode | undefined,
  { dialect }: ShellSource,
): QuotedString {
  const isDoubleQuoted = node.type === 'DoubleQuoted';
  const bodyEnd = node.text.length > 1 && node.text.endsWith(node.text.charAt(0)) ? node.end - 1 : node.end;
  const expansions = isDoubleQuoted ? expansionsOf({ parts: node.parts, frame }, dialect) : [];
  return {
    opener: sourceSpan(frame, { pos: node.pos, end: node.pos + 1 }),
    body: sourceSpan(frame, { pos: node.pos + 1, end: bodyEnd }),
    isDoubleQuoted,
    expansions,
    escapes: isDoubleQuoted ? escapesOf(sliceFrame(frame, node.pos + 1, bodyEnd), expansions) : [],
    setting: holder.place.setting,
    ...useOf(node, frame, holder, ownerOfWord),
  };
}

function useOf(
  node: SyntaxNode,
  frame: Frame,
  holder: Holder,
  ownerOfWord: SyntaxNode | undefined,
): Pick<QuotedString, 'role' | 'inputOf' | 'assignedTo' | 'argument'> {
  const isOwn = holder.place.frame === frame;
  const position = isOwn
    ? (holder.node?.args.findIndex(({ pos, end }) => pos <= node.pos && node.pos < end) ?? -1)
    : -1;
  const word = holder.node?.args[position];
  return {
    role: ownerOfWord && ROLES[ownerOfWord.type],
    inputOf:
      ownerOfWord?.type === 'HereString' && holder.node?.redirects.includes(ownerOfWord)
        ? simpleCommand(holder.node, frame)
        : undefined,
    assignedTo: ownerOfWord?.type === 'Assignment' ? ownerOfWord.name : undefined,
    argument: holder.node &&
      word && {
        command: simpleCommand(holder.node, frame),
        position: position + 1,
        lead: frame.text.slice(word.pos, node.pos),
      },
  };
}
