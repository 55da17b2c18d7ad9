import type { ParsedScript, SyntaxNode } from 'unbash';
import { offsetsOf } from '../../../../text/matches';
import { lineAround, type Span } from '../../../../text/span';
import { SpanSet } from '../../../../text/span-set';
import { isWholeBash, oncePerSource, type ShellSource } from '../source';
import {
  isHuge,
  outlinedPieces,
  parseAs,
  parsedPieces,
  piecesOf,
  stretchesAt,
  type Piece,
  type Stretch,
} from '../tree';
import { collectHeredocs, lastLineEnd, type Pass } from './collect';
import { frameOf, sliceFrame, type Frame } from './frame';
import type { Heredoc } from './heredoc';
import { placeOf, walk } from './walk';

/** Starting again after faults may parse this many times the text's length, plus a floor for small texts. */
const REPARSE_FACTOR = 20;
const REPARSE_FLOOR = 2_000_000;
/** The parser stops at a fault, and the text below it is only searched, which is about this much cheaper. */
const SEARCH_FACTOR = 50;
const LIKELY_OPENER = /(?<!<)<<-?[ \t]{0,8}["'\\]?[\p{L}_]/gu;

export interface Reading {
  readonly heredocs: readonly Heredoc[];
  /** The source's pieces, or the parses that were needed to read on after a fault. */
  readonly stretches: readonly Stretch[];
  readonly incomplete?: { readonly offset: number; readonly why: string };
}

/** Every heredoc of a source, including those behind a wrong terminator or a line that does not parse. */
export const readHeredocs = oncePerSource(
  (source) => (readsOn(source) ? undefined : readFaultless(source)) ?? readThroughFaults(source),
);

/** From the first line of the body to the end of the line that was meant to close it. */
export function extentOf(heredoc: Heredoc): Span {
  return { start: heredoc.body.start, end: lastLineEnd(heredoc.ending) };
}

/** The parses that show a source's code. */
export function stretchesOf(source: ShellSource): readonly Stretch[] {
  return source.text.includes('<<') || readsOn(source) ? readHeredocs(source).stretches : piecesOf(source);
}

/** Where a syntax error does not count against a script, the text behind it has to be read. */
export function readsOn(source: ShellSource): boolean {
  return !isWholeBash(source) && source.host !== 'markdown';
}

/** A block in which the parser stopped has no reliable end. Only the last statement can hold one. */
export function mayBeOpen(node: SyntaxNode, { errors, commands }: ParsedScript): boolean {
  const isBlock = !('text' in node) && node.type !== 'Command';
  return errors !== undefined && isBlock && node.pos >= (commands.at(-1)?.pos ?? 0);
}

/** Parses only the pieces with a `<<`. A fault in one may reach into the others, so it gives `undefined`. */
function readFaultless(source: ShellSource): Reading | undefined {
  const stretches = outlinedPieces(source);
  if (!stretches) return undefined;
  const heredocs: Heredoc[] = [];
  for (const stretch of stretchesAt(stretches, offsetsOf(source.text, '<<'))) {
    const pass = collectHeredocs(stretch.tree(), placeOf(stretch), source);
    if (pass.errors.length > 0 || pass.derailed || pass.tooDeepAt !== undefined) return undefined;
    for (const heredoc of pass.heredocs) heredocs.push(heredoc);
  }
  return { heredocs, stretches };
}

function readThroughFaults(source: ShellSource): Reading {
  const readings = parsedPieces(source).map((piece) => readPiece(source, piece));
  if (readings.length === 1 && readings[0]) return readings[0];
  return {
    heredocs: readings.flatMap(({ heredocs }) => heredocs),
    stretches: readings.flatMap(({ stretches }) => stretches),
    incomplete: readings.find(({ incomplete }) => incomplete)?.incomplete,
  };
}

function readPiece(source: ShellSource, piece: Piece): Reading {
  const text = source.text.slice(0, piece.end);
  const isWhole = !isHuge(source);
  const heredocs: Heredoc[] = [];
  const stretches: Stretch[] = [];
  let incomplete: Reading['incomplete'];
  let budget = (isWhole ? REPARSE_FLOOR : 0) + REPARSE_FACTOR * (piece.end - piece.start);
  // Errors prove nothing in a dialect that the parser does not know, or in a stretch that starts inside a block.
  let errorsAreReal = ['sh', 'bash', 'dash'].includes(source.dialect);

  for (let from = piece.start; from < text.length;) {
    const frame = from === 0 ? frameOf(text) : sliceFrame(frameOf(text), from);
    const treeOfStretch = from === piece.start ? piece.tree.bind(piece) : parserOf(source, frame.text);
    const tree = treeOfStretch();
    const pass = collectHeredocs(tree, { frame, setting: {} }, source);
    const { derailed, tooDeepAt } = pass;
    if (tooDeepAt !== undefined) incomplete ??= { offset: tooDeepAt, why: 'the script is nested too deeply' };

    const stop = readsOn(source) ? stopOf(pass, tree, frame, text) : undefined;
    const fault = stop ? undefined : hidingFault(pass, tree, frame, text);
    if (fault && (errorsAreReal || /^(?:unterminated \w+ quote|maximum)/.test(fault.message))) {
      incomplete ??= { offset: fault.offset, why: `a syntax error may hide heredocs: ${fault.message}` };
    }
    const [end, next] =
      stop ??
      (fault
        ? restartAround(fault.offset, from, pass, text)
        : [derailed?.bodyStart ?? text.length, derailed?.resumeAt ?? text.length]);
    for (const heredoc of pass.heredocs)
      if (heredoc.opener.start < (fault || stop ? end : next)) heredocs.push(heredoc);
    stretches.push({ tree: isWhole ? kept(tree) : treeOfStretch, frame, start: from, end });

    budget -= frame.text.length / (stop ? SEARCH_FACTOR : 1);
    if (budget < 0 && (stop || text.includes('<<', next))) {
      incomplete ??= { offset: next, why: 'there are too many faults above this line to read on' };
      break;
    }
    errorsAreReal = false;
    from = Math.max(next, from + 1);
  }
  return { heredocs, stretches, incomplete };
}

// These two stand apart from their caller, whose closures would all keep the tree alive.
function parserOf({ dialect }: ShellSource, text: string): Stretch['tree'] {
  return () => parseAs(dialect, text);
}

function kept(tree: ParsedScript): Stretch['tree'] {
  return () => tree;
}

/** Where the parser gave up before the end, and where to go on: at that very token, or past it if that was tried. */
function stopOf(pass: Pass, tree: ParsedScript, frame: Frame, text: string): [number, number] | undefined {
  const [error] = tree.errors ?? [];
  if (!error || error.message.startsWith('unterminated') || error.pos >= frame.text.trimEnd().length) return undefined;
  const offset = frame.toSource(error.pos);
  if (offset >= (pass.derailed?.bodyStart ?? Infinity) || endsBefore(tree, frame, offset)) return undefined;
  // The body of a heredoc on this line is no code.
  const line = lineAround(text, offset);
  if (pass.heredocs.some(({ opener }) => opener.start >= line.start && opener.start < offset))
    return restartAround(offset, frame.toSource(0), pass, text);
  const token = /^\s*(?:\w+|[^])/.exec(frame.text)?.[0] ?? '';
  return [offset, error.pos < token.length ? frame.toSource(token.length) : offset];
}

/** The first syntax error, if something after it looks like a heredoc that the parser did not see. */
function hidingFault(pass: Pass, tree: ParsedScript, frame: Frame, text: string): Pass['errors'][number] | undefined {
  const [first] = pass.errors;
  if (!first || endsBefore(tree, frame, first.offset)) return undefined;
  const limit = pass.derailed?.bodyStart ?? text.length;
  const flipped = pass.errors.some(({ message }) => /(?:quote|backtick)$/.test(message))
    ? flippedQuote(tree, frame)
    : undefined;
  const fault =
    flipped !== undefined && flipped < first.offset ? { offset: flipped, message: 'unclosed quote' } : first;
  const start = lineAround(text, fault.offset).start;
  const seen = new SpanSet(pass.heredocs.flatMap((heredoc) => [heredoc.opener, extentOf(heredoc)]));
  for (const { index } of text.slice(start, limit).matchAll(LIKELY_OPENER)) {
    const offset = start + index;
    const lead = text.slice(Math.max(0, offset - 200), offset);
    if (!seen.has(offset) && !/^\s*#|\(\([^)]*$/.test(lead.slice(lead.lastIndexOf('\n') + 1))) return fault;
  }
  return undefined;
}

/** After `exit` or `exec wish "$0"` the shell reads no further: what follows is a payload or another language. */
export function endsBefore({ commands }: ParsedScript, frame: Frame, offset: number): boolean {
  return commands.some(({ command, pos, end }) => {
    if (command.type !== 'Command') return false;
    if (command.name?.text !== 'exit' && (command.name?.text !== 'exec' || command.args.length === 0)) return false;
    const { start } = lineAround(frame.text, pos);
    const isIndented = /^(?:\t| \s)/.test(frame.text.slice(start, start + 2));
    return start > 0 && !isIndented && frame.toSource(lineAround(frame.text, end).end) <= offset;
  });
}

/** A quote left open pairs with the next opening quote, so the parser's error lies far below the cause. */
export function flippedQuote(tree: ParsedScript, root: Frame): number | undefined {
  let found: number | undefined;
  walk(
    tree,
    { frame: root, setting: {} },
    {
      enter(node, { frame }) {
        if (found !== undefined) return false;
        const isBackticks = node.type === 'CommandExpansion' && node.text.startsWith('`');
        if (node.type !== 'DoubleQuoted' && node.type !== 'SingleQuoted' && !isBackticks) {
          return node.type !== 'Word' || node.text.includes('\n');
        }
        if (node.text.includes('\n') && /[\w$/.%-]/.test(frame.text[node.end] ?? '')) found = frame.toSource(node.pos);
        return false;
      },
    },
  );
  return found;
}

/** Where this parse stops counting and where the next begins: at the faulty line, or past it if that was tried. */
function restartAround(offset: number, from: number, { heredocs }: Pass, text: string): [number, number] {
  const line = lineAround(text, offset);
  const covering = heredocs.findLast((heredoc) => heredoc.opener.start <= line.end && extentOf(heredoc).end > line.end);
  if (covering?.ending.kind === 'terminated') return [line.end, covering.ending.terminator.end + 1];
  return line.start > from ? [line.start, line.start] : [from, line.end + 1];
}
