import { matchesAt } from '../../../text/matches';
import type { Gap } from '../gap';
import type { Heredoc } from './heredocs/heredoc';
import { endsBefore, flippedQuote, stretchesOf } from './heredocs/read';
import type { ShellSource } from './source';
import { outlinedPieces } from './tree';

/** Escapes, comments, and strings that end on their line. */
const CLOSED =
  /(?:[^"'`\\#]+|\\[^]|(?<!\S)#.*|#|'[^'\n]*'|"[^"`\\\n]*(?:(?:\\.|`[^`\n]*`)[^"`\\\n]*){0,1000}"|`[^`\n]*`){0,1000}/y;
const UNCLOSED = /^unterminated (?:.+ quote|backtick|command substitution|parameter expansion)/;

/** A quote that is never closed. From there on, the parser takes text for code and code for text. */
export function openQuoteIn(source: ShellSource): Gap | undefined {
  if (source.isTemplate || closesOnEachLine(source.text) || outlinedPieces(source)) return undefined;
  for (const stretch of stretchesOf(source)) {
    const [tree, { frame }] = [stretch.tree(), stretch];
    const error = tree.errors?.find(({ message }) => UNCLOSED.test(message));
    const offset = error && frame.toSource(error.pos);
    if (offset === undefined || offset >= stretch.end || endsBefore(tree, frame, offset)) continue;
    return {
      offset: Math.min(flippedQuote(tree, frame) ?? offset, offset),
      why: 'a quote or substitution is never closed',
    };
  }
  return undefined;
}

/** Any other syntax error. The parser drops what it cannot place, such as the body of an `if` with no `fi`. */
export function syntaxErrorIn(source: ShellSource): Gap | undefined {
  if (!isWholeScript(source) || outlinedPieces(source)) return undefined;
  // A later stretch may start inside a block, where errors prove nothing.
  const [first] = stretchesOf(source);
  if (!first) return undefined;
  const tree = first.tree();
  const [error] = tree.errors ?? [];
  if (!error) return undefined;
  const offset = first.frame.toSource(error.pos);
  const isVoid = offset >= first.end && first.end < source.text.length;
  if (isVoid || endsBefore(tree, first.frame, offset)) return undefined;
  return { offset: Math.min(offset, source.text.length - 1), why: `a syntax error may hide strings: ${error.message}` };
}

/** Whether the statement that holds a heredoc is never closed, as an `if` whose `fi` the body has swallowed. */
export function isInOpenStatement(source: ShellSource, { opener, setting }: Heredoc): boolean {
  const [first] = stretchesOf(source);
  if (!first || !isWholeScript(source) || opener.start >= first.end) return false;
  const tree = first.tree();
  const [error] = tree.errors ?? [];
  if (!error || endsBefore(tree, first.frame, opener.start)) return false;
  return setting.inSubstitution ? UNCLOSED.test(error.message) : first.frame.toSource(error.pos) >= source.text.length;
}

/** Elsewhere a syntax error may be the parser's own, or one that the shell never sees. */
function isWholeScript({ dialect, isTemplate, isFragment }: ShellSource): boolean {
  return ['sh', 'bash', 'dash'].includes(dialect) && !isTemplate && !isFragment;
}

/** Spares most scripts the parser. */
function closesOnEachLine(text: string): boolean {
  for (let from = 0; ; from = CLOSED.lastIndex) {
    if (matchesAt(text, from, CLOSED) && CLOSED.lastIndex === from) return from === text.length;
  }
}
