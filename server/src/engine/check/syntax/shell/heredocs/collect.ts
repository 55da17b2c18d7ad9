import type { Command, HereDoc, ParsedScript, ParseError, Redirected, SyntaxNode } from 'unbash';
import { offsetsOf } from '../../../../text/matches';
import { holdsAny, lineAround, textOf, type Span } from '../../../../text/span';
import type { ShellSource } from '../source';
import { endingOf, strayTerminator, type ReadBody } from './ending';
import { bodyParts, copiedVariables, escapesOf, expansionsOf, plainVariables } from './expansions';
import { sliceFrame, sourceSpan, type Frame } from './frame';
import type { Ending, Heredoc, SimpleCommand } from './heredoc';
import { descriptorOf, simpleCommand, walk, type Place, type Visitor } from './walk';

/** A level of heredocs inside heredocs reads the inner text again, so it counts for many levels of the tree. */
const BODY_DEPTH = 20;

/** What one parse shows. */
export interface Pass {
  /** In the order of their `<<`. */
  readonly heredocs: readonly Heredoc[];
  readonly errors: readonly { readonly offset: number; readonly message: string }[];
  /** The first body that the parser took to end elsewhere than we do. What it read after that is void. */
  readonly derailed?: { readonly bodyStart: number; readonly resumeAt: number };
  readonly tooDeepAt?: number;
}

export function collectHeredocs(tree: ParsedScript, start: Place, source: ShellSource): Pass {
  const root = start.frame;
  const heredocs: Heredoc[] = [];
  const errors: Pass['errors'][number][] = [];
  const rootArrows = offsetsOf(root.text.slice(0, tree.end), '<<');
  const arrows = new Map<Frame, number[]>();
  let derailed: Pass['derailed'];
  let tooDeepAt: number | undefined;
  let bodiesEntered = 0;

  const holdsArrows = (node: SyntaxNode, frame: Frame): boolean => {
    let offsets = frame === root ? rootArrows : arrows.get(frame);
    if (!offsets) arrows.set(frame, (offsets = offsetsOf(frame.text, '<<')));
    return holdsAny(offsets, node.pos, node.end);
  };

  const add = (node: HereDoc, owner: Command | Redirected, command: SimpleCommand, place: Place, depth: number) => {
    const { frame, setting } = place;
    if (!node.delimiter || (node.delimiter.value === '' && !node.delimiter.quoted)) return;
    // A second body on the line cannot be placed until the first has an end.
    if (derailed && bodiesEntered === 0) return;
    const { value: word } = node.delimiter;
    // For Docker's COPY only quotes count, so `<<\EOF` still expands.
    const quoted = source.host === 'dockerfile-copy' ? /["']/.test(node.delimiter.text) : node.delimiter.quoted;
    const { read, unread } = readBody(node, word, place);
    const ending = node.closing || unread || !read.terminator ? endingOf(read) : endingAtParenthesis(read, source);
    // A stray backtick above has paired with one in this body.
    if (setting.inBackticks && !read.terminator && errors.some(({ message }) => message.endsWith('backtick'))) return;
    const end = ending.kind === 'missed' ? (ending.nearMiss?.start ?? read.body.end) : read.body.end;
    const body = sliceFrame(frame, read.body.start, end);

    let expansions = quoted ? [] : source.host === 'dockerfile-copy' ? copiedVariables(body) : plainVariables(body);
    if (!expansions) {
      const parsed = bodyParts(body, node.operator === '<<-');
      expansions = expansionsOf(parsed, source.dialect);
      if (body.text.includes('<<') && (ending.kind !== 'missed' || ending.nearMiss)) {
        const inner = { frame: parsed.frame, setting: { functionName: setting.functionName } };
        bodiesEntered++;
        for (const part of parsed.parts) if (part.text.startsWith('$')) walk(part, inner, visitor, depth + BODY_DEPTH);
        bodiesEntered--;
      }
    }

    const delimiter = sourceSpan(frame, node.delimiter);
    const heredoc: Heredoc = {
      opener: sourceSpan(frame, { pos: node.descriptor?.end ?? node.pos, end: node.delimiter.end }),
      delimiter: { start: delimiter.start, end: delimiter.end, word, quoted },
      stripsTabs: read.stripsTabs,
      feedsStdin: descriptorOf(node) === 0,
      body: sourceSpan(frame, { pos: read.body.start, end }),
      ending: endingInSource(ending, frame),
      expansions,
      escapes: quoted ? [] : escapesOf(body, expansions),
      command,
      compound: owner.type === 'Redirected' ? sourceSpan(frame, owner.command) : undefined,
      setting,
    };
    heredocs.push(heredoc);
    if (bodiesEntered === 0 && (unread || ending.kind !== 'terminated')) {
      derailed ??= { bodyStart: heredoc.body.start, resumeAt: lastLineEnd(heredoc.ending) + 1 };
    }
  };

  const visitor: Visitor = {
    enter(node, place, depth) {
      if (node.type === 'Script' && bodiesEntered === 0 && 'errors' in node)
        errors.push(...errorsOf(node, place.frame));
      // A block that is never closed has no reliable end.
      if ((errors.length === 0 || node.type === 'Word') && !holdsArrows(node, place.frame)) return false;
      if (derailed && place.frame.toSource(node.pos) >= derailed.bodyStart && bodiesEntered === 0) return false;
      if (node.type === 'Command' || node.type === 'Redirected') {
        let command: SimpleCommand | undefined;
        for (const redirect of node.redirects) {
          if (redirect.type === 'HereDoc')
            add(redirect, node, (command ??= simpleCommand(node, place.frame)), place, depth);
        }
      }
      return true;
    },
    tooDeep: (offset) => void (tooDeepAt ??= offset),
  };

  walk(tree, start, visitor);
  heredocs.sort((first, second) => first.opener.start - second.opener.start);
  errors.sort((first, second) => first.offset - second.offset);
  return { heredocs, errors, derailed, tooDeepAt };
}

/** Where the author's heredoc stops, whether or not the shell agrees. */
export function lastLineEnd(ending: Ending): number {
  if (ending.kind === 'missed') return ending.nearMiss?.end ?? ending.reach;
  return ending.kind === 'early' ? ending.intended.end : ending.terminator.end;
}

function errorsOf({ errors = [] }: { readonly errors?: readonly ParseError[] }, frame: Frame): Pass['errors'] {
  return errors.slice(0, 100).map(({ pos, message }) => ({ offset: frame.toSource(pos), message }));
}

/** `unread` marks a body that the parser skipped, because the `$(...)` closed on the opening line. */
function readBody(node: HereDoc, word: string, { frame: { text } }: Place): { read: ReadBody; unread: boolean } {
  const stripsTabs = node.operator === '<<-';
  const { pos, end } = node.body;
  const sharesLine = text.slice(node.end, pos).includes('<<');
  if (text[pos - 1] === '\n' && pos > node.end) {
    const line = lineAround(text, end);
    // In a substitution, the `)` or backtick on the terminator's line leaves `closing` unset.
    const start = end + (stripsTabs ? text.slice(end, line.end).search(/[^\t]|$/) : 0);
    const bare = text.startsWith(word, start) && end < text.length ? { start, end: start + word.length } : undefined;
    const terminator = node.closing ? { start: node.closing.pos, end: node.closing.end } : bare;
    return { read: { text, word, stripsTabs, sharesLine, body: { start: pos, end }, terminator }, unread: false };
  }
  const start = Math.min(lineAround(text, node.end).end + 1, text.length);
  let joined = false;
  for (let next = start; next < text.length;) {
    const line = lineAround(text, next);
    const content = textOf(text, line);
    if (!joined && (stripsTabs ? content.replace(/^\t+/, '') : content) === word) {
      const terminator = { start: line.end - word.length, end: line.end };
      return {
        read: { text, word, stripsTabs, sharesLine, body: { start, end: line.start }, terminator },
        unread: true,
      };
    }
    joined = !node.delimiter?.quoted && content.replaceAll('\\\\', '').endsWith('\\');
    next = line.end + 1;
  }
  return {
    read: { text, word, stripsTabs, sharesLine, body: { start, end: text.length }, terminator: undefined },
    unread: true,
  };
}

/** In `$(...)`, bash also ends a body at a line that starts with the word and holds a `)`. */
function endingAtParenthesis(read: ReadBody, { dialect }: ShellSource): Ending {
  const line = lineAround(read.text, read.body.end);
  const rest = read.text.slice(read.terminator?.end, line.end);
  if (!/^\s*[)`]/.test(rest)) {
    const intended = strayTerminator(read, line.end);
    return intended ? { kind: 'early', terminator: line, intended } : endingOf(read);
  }
  if (rest.startsWith('`') || !['sh', 'dash', 'zsh'].includes(dialect)) return endingOf(read);
  return { kind: 'missed', nearMiss: { ...line, flaw: 'trailing-code' }, reach: read.text.length };
}

function endingInSource(ending: Ending, frame: Frame): Ending {
  const mapped = ({ start, end }: Span): Span => sourceSpan(frame, { pos: start, end });
  switch (ending.kind) {
    case 'terminated':
      return { kind: 'terminated', terminator: mapped(ending.terminator) };
    case 'early':
      return { kind: 'early', terminator: mapped(ending.terminator), intended: mapped(ending.intended) };
    case 'missed': {
      const { nearMiss, closedBy, reach } = ending;
      return {
        kind: 'missed',
        nearMiss: nearMiss && { ...mapped(nearMiss), flaw: nearMiss.flaw },
        closedBy: closedBy && mapped(closedBy),
        reach: frame.toSource(reach),
      };
    }
  }
}
