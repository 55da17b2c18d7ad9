import { parse, type ParameterExpansionPart, type WordPart } from 'unbash';
import { matchesAt } from '../../../../text/matches';
import type { Span } from '../../../../text/span';
import { NONE, trimmed } from '../program/compact';
import type { Dialect } from '../source';
import { decodeFrame, frameOf, sliceFrame, sourceSpan, type Frame } from './frame';
import type { Expansion, Variable } from './heredoc';

const CARRIER = ':<<\u0001gateproof\u0001\n';
const DEEPEST_OPERAND = 16;
const PARAMETER = /^(?:[A-Za-z_]\w*|\d+|[@*#?$!-])$/;
const PLAIN_VARIABLE = /\$(?:[A-Za-z_]\w*|\d|\{[A-Za-z_]\w*\})/y;
/** These shells have forms of `${...}` that bash lacks, so only the plainly foreign ones count as malformed. */
const MALFORMED_IN: Partial<Record<Dialect, RegExp>> = { zsh: /^\$\{(?:\{|\w+\.\w| \w)/, ksh: /^\$\{\{/ };

/** An escape, a reference in one of BuildKit's few forms, or any other `${`. */
const COPIED_REFERENCE =
  /\\[^]|\$(?:([A-Za-z_]\w*|\d+|[@*#?$!-])|\{(\w+|[@*#?$!-])(?:(:?[-+?]|[#%]|\/(?=[^}]{0,200}\/))(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}?|\})|\{[^}\n]{0,200}\}{0,2})/g;

export interface BodyParts {
  readonly parts: readonly WordPart[];
  readonly frame: Frame;
}

/** Parses any text by the rules of an unquoted body, in which quotes protect nothing. */
export function bodyParts(body: Frame, stripsTabs = false): BodyParts {
  if (!/[$`]/.test(body.text)) return { parts: [], frame: body };
  // The shell joins lines and strips tabs while it reads, before it looks for expansions.
  let read = body;
  if (read.text.includes('\\\n')) read = decodeFrame(read, /\\[^]/g, (pair) => (pair === '\\\n' ? '' : pair));
  if (stripsTabs && read.text.includes('<<')) read = decodeFrame(read, /^\t+/gm, () => '');
  const frame = { text: CARRIER + read.text, toSource: (offset: number) => read.toSource(offset - CARRIER.length) };
  const carrier = parse(frame.text).commands[0]?.command;
  const heredoc = carrier?.type === 'Command' ? carrier.redirects[0] : undefined;
  return { parts: (heredoc?.type === 'HereDoc' && heredoc.body.parts) || [], frame };
}

/** The expansions of a body that has only `$name` and `${name}`, as most have. Any other needs the parser. */
export function plainVariables(body: Frame): Variable[] | undefined {
  const { text } = body;
  if (text.includes('`') || (text.includes('\\') && /\\[$\n]/.test(text))) return undefined;
  const variables: Variable[] = [];
  for (let pos = text.indexOf('$'); pos >= 0; pos = text.indexOf('$', PLAIN_VARIABLE.lastIndex)) {
    if (!matchesAt(text, pos, PLAIN_VARIABLE)) return undefined;
    const end = PLAIN_VARIABLE.lastIndex;
    const name = text[pos + 1] === '{' ? text.slice(pos + 2, end - 1) : text.slice(pos + 1, end);
    variables.push({
      kind: 'variable',
      start: body.toSource(pos),
      end: body.toSource(end),
      name,
      operator: '',
      nested: NONE,
    });
  }
  return trimmed(variables);
}

export function expansionsOf({ parts, frame }: BodyParts, dialect: Dialect, depth = 0): Expansion[] {
  const expansions: Expansion[] = [];
  for (const part of parts) {
    if (part.type === 'Literal') continue;
    const { start, end } = sourceSpan(frame, part);
    if (part.type === 'SimpleExpansion') {
      expansions.push({ kind: 'variable', start, end, name: part.text.slice(1), operator: '', nested: [] });
    } else if (part.type === 'ParameterExpansion') {
      if (isMalformed(part, dialect)) expansions.push({ kind: 'malformed', start, end });
      else expansions.push(bracedVariable(part, frame, dialect, depth));
    } else if (part.type === 'ArithmeticExpansion') {
      expansions.push({ kind: /[)\]]$/.test(part.text) ? 'arithmetic' : 'malformed', start, end });
    } else if (part.type === 'CommandExpansion') {
      expansions.push(substitution(part.text, start, end, dialect));
    }
  }
  return expansions;
}

/** The expansions in a word or any other loose text, with offsets into it. */
export function expansionsIn(text: string): Expansion[] {
  return expansionsOf(bodyParts(frameOf(text)), 'bash');
}

/** A Dockerfile's COPY knows variables only, and finds them inside backticks and `$(...)` too. */
export function copiedVariables(body: Frame): Expansion[] {
  return [...body.text.matchAll(COPIED_REFERENCE)].flatMap((match): Expansion[] => {
    const { 0: text, 1: bare, 2: braced, 3: operator = '', index } = match;
    if (text.startsWith('\\')) return [];
    const name = bare ?? braced;
    const span = sourceSpan(body, { pos: index, end: index + text.length });
    return [
      name === undefined ? { kind: 'malformed', ...span } : { kind: 'variable', ...span, name, operator, nested: [] },
    ];
  });
}

export function escapesOf(body: Frame, expansions: readonly Expansion[]): Span[] {
  const escapes: Span[] = [];
  if (!body.text.includes('\\')) return escapes;
  let next = 0;
  for (const { index } of body.text.matchAll(/\\[\\$`\n]/g)) {
    const escape = sourceSpan(body, { pos: index, end: index + 2 });
    while ((expansions[next]?.end ?? Infinity) <= escape.start) next++;
    if ((expansions[next]?.start ?? Infinity) > escape.start) escapes.push(escape);
  }
  return escapes;
}

function substitution(text: string, start: number, end: number, dialect: Dialect): Expansion {
  if (text.startsWith('`')) {
    const closed = text.slice(1).replace(/\\[^]/g, '').endsWith('`');
    return { kind: 'command', start, end, backticks: true, closed, code: text.slice(1, closed ? -1 : undefined) };
  }
  // `${ command; }` is ksh and bash 5.3; without its `;` it is some template language's placeholder.
  const closed = text.startsWith('${') ? dialect === 'ksh' || /[;\n][ \t]?\}$/.test(text) : text.endsWith(')');
  if (!closed) return { kind: 'malformed', start, end };
  return { kind: 'command', start, end, backticks: false, closed, code: text.slice(2, -1) };
}

function isMalformed({ text, parameter, operation }: ParameterExpansionPart, dialect: Dialect): boolean {
  if (!text.endsWith('}')) return true;
  const pattern = MALFORMED_IN[dialect];
  if (pattern) return pattern.test(text);
  return !PARAMETER.test(parameter) || (operation?.type === 'Unknown' && !operation.operator.startsWith('~'));
}

function bracedVariable(part: ParameterExpansionPart, frame: Frame, dialect: Dialect, depth: number): Variable {
  const { start, end } = sourceSpan(frame, part);
  const { parameter, prefix, operation } = part;
  const hasOperand = part.parameterEnd < part.end - 1 && depth < DEEPEST_OPERAND;
  // The parser lets single quotes protect a default value; in a body they do not.
  const nested = hasOperand
    ? expansionsOf(bodyParts(sliceFrame(frame, part.parameterEnd, part.end - 1)), dialect, depth + 1)
    : [];
  const operator = prefix === '#' ? 'length' : (operation?.operator ?? prefix ?? '');
  return { kind: 'variable', start, end, name: parameter, operator, nested };
}
