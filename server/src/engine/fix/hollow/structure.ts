import type { Code, Token } from './tokens';

/** Tokens from `start` up to `end`. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A place where code does something that is looked for. */
export interface Match {
  readonly line: number;
  /** The code that shows it, which tells a new one from an old one. */
  readonly text: string;
}

export interface Definition {
  readonly name: string;
  readonly line: number;
  /** Besides its receiver. */
  readonly takesArguments: boolean;
  readonly parameters: Range;
  readonly body: Range;
}

const CONTINUES = new Set(['.', '?.', '?', ':', '&&', '||', '??', '+', '==', '===', '=', '=>']);
const NOT_NAMES = new Set(['if', 'for', 'while', 'switch', 'catch', 'match', 'with']);
/** Scans go no further, which keeps a minified file linear. */
const FARTHEST = 2000;

export function whole({ tokens }: Code): Range {
  return { start: 0, end: tokens.length };
}

export function tokensIn({ tokens }: Code, { start, end }: Range): readonly Token[] {
  return tokens.slice(start, end);
}

export function textOf(code: Code, range: Range): string {
  return tokensIn(code, range)
    .map(({ text }) => text)
    .join(' ');
}

export function wordsIn(code: Code, range: Range): string[] {
  return tokensIn(code, range).flatMap(({ kind, text }) => (kind === 'word' ? [text] : []));
}

/** The matches that only the later version has. */
export function added<Found extends Match>(before: Code, after: Code, find: (code: Code) => Found[]): Found[] {
  const old = new Map<string, number>();
  for (const { text } of find(before)) old.set(text, (old.get(text) ?? 0) + 1);
  return find(after).filter(({ text }) => {
    const left = old.get(text) ?? 0;
    old.set(text, left - 1);
    return left <= 0;
  });
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(item);
  }
  return groups;
}

/** The first token from `start` on, outside any further brackets, that is one of `stops` or ends the statement. */
export function scanForward(code: Code, start: number, stops: readonly string[] = []): number {
  const last = Math.min(code.tokens.length, start + FARTHEST);
  for (let at = start; at < last; at++) {
    const { text = '', partner = at } = code.tokens[at] ?? {};
    if (
      stops.includes(text) ||
      text === ';' ||
      text === ';;' ||
      partner < at ||
      (at > start && startsStatement(code, at))
    )
      return at;
    at = partner;
  }
  return last;
}

/** Where the expression starts that ends before `end`. */
export function scanBack(code: Code, end: number, stops: readonly string[]): number {
  const first = Math.max(0, end - FARTHEST);
  for (let at = end - 1; at >= first; at--) {
    const { text = '', partner = at } = code.tokens[at] ?? {};
    if (stops.includes(text) || text === ';' || text === ';;' || partner > at) return at + 1;
    at = partner;
    if (startsStatement(code, at)) return at;
  }
  return first;
}

/** The parts of a range between some operators, outside its brackets. */
export function split(code: Code, { start, end }: Range, operators: readonly string[]): Range[] {
  const parts: Range[] = [];
  let from = start;
  for (let at = start; at <= end; at = Math.max(at, code.tokens[at]?.partner ?? at) + 1) {
    if (at < end && !operators.includes(code.tokens[at]?.text ?? '')) continue;
    if (at > from) parts.push({ start: from, end: at });
    from = at + 1;
  }
  return parts;
}

/** Finds the innermost item around a token of `within`. An inner item must come after its outer one. */
export function innermost<Item>(
  items: readonly Item[],
  rangeOf: (item: Item) => Range,
  within: Range,
): (at: number) => Item | undefined {
  const found = new Int32Array(Math.max(within.end - within.start, 0)).fill(-1);
  for (const [index, item] of items.entries()) {
    const { start, end } = rangeOf(item);
    found.fill(index, Math.max(start - within.start, 0), Math.max(end - within.start, 0));
  }
  return (at) => items[found[at - within.start] ?? -1];
}

export function unbracketed({ tokens }: Code, range: Range): Range {
  let { start, end } = range;
  while (tokens[start]?.text === '(' && tokens[start]?.partner === end - 1) [start, end] = [start + 1, end - 1];
  return { start, end };
}

function startsStatement({ tokens, language }: Code, at: number): boolean {
  if (tokens[at]?.indent === undefined) return false;
  const [before, text] = [tokens[at - 1]?.text ?? '', tokens[at].text];
  if (language === 'python') return ![before, text].some((word) => word === 'and' || word === 'or');
  return !CONTINUES.has(text) && (before === ':' || !CONTINUES.has(before));
}

/** The statements of a range, without those inside its brackets or its indented blocks. */
export function statementsIn(code: Code, { start, end }: Range): Range[] {
  const indent = code.language === 'python' ? (code.tokens[start]?.indent ?? Infinity) : Infinity;
  const found: Range[] = [];
  for (let at = start; at < end;) {
    const next = Math.min(scanForward(code, at), end);
    if (next > at && (code.tokens[at]?.indent ?? 0) <= indent) found.push({ start: at, end: next });
    at = Math.max(next, at + 1);
  }
  return found;
}

/** What the `{`, `:`, `then` or `=>` at `at` leads to, or the one statement that starts there. */
export function blockAt(code: Code, at: number): Range {
  const { tokens, language } = code;
  const { text = '', partner } = tokens[at] ?? {};
  if (text === '{' && partner !== undefined) return { start: at + 1, end: partner };
  if (text === '=>' && tokens[at + 1]?.text === '{') return blockAt(code, at + 1);
  if (text === '=>') return { start: at + 1, end: scanForward(code, at + 1, [',']) };
  if (text !== ':' && text !== 'then' && text !== ')') return { start: at, end: scanForward(code, at, ['else']) };
  const indent = tokens[at + 1]?.indent;
  const ends = (token: Token): boolean =>
    language === 'python'
      ? (token.indent ?? Infinity) < (indent ?? Infinity)
      : ['case', 'default', 'fi', 'else', 'elif', ';;'].includes(token.text);
  let end = at + 1;
  for (let token; (token = tokens[end]) && !ends(token) && (token.partner ?? end) >= end && end < at + FARTHEST;) {
    end = (token.partner ?? end) + 1;
  }
  return { start: at + 1, end };
}

/** Functions and methods, with those that are assigned to a name. An inner one comes after its outer one. */
export function definitionsIn(code: Code): Definition[] {
  const { tokens, language } = code;
  return tokens.flatMap((token, at): Definition[] => {
    const nameAt = (index: number): string => tokens[index]?.text.replace(/^['"]|['"]$/g, '') ?? '';
    const assigned = (start: number): string => {
      const sign = start - (tokens[start - 1]?.text === 'async' ? 2 : 1);
      return ['=', ':', ':='].includes(nameAt(sign)) ? nameAt(sign - 1) : '';
    };
    const define = (name: string, parameters: Range, body: Range): Definition[] => {
      const takesArguments = tokensIn(code, parameters).some(
        ({ kind, text }) => kind === 'word' && !['self', 'cls', 'mut'].includes(text),
      );
      return name === '' || NOT_NAMES.has(name) ? [] : [{ name, line: token.line, takesArguments, parameters, body }];
    };
    if (token.text === 'lambda') {
      const colon = scanForward(code, at, [':']);
      return define(
        assigned(at),
        { start: at + 1, end: colon },
        { start: colon + 1, end: scanForward(code, colon + 1, [',']) },
      );
    }
    if (language === 'javascript' && token.kind === 'word' && nameAt(at + 1) === '=>') {
      return define(assigned(at), { start: at, end: at + 1 }, blockAt(code, at + 1));
    }
    if (token.text !== '(' || token.partner === undefined) return [];
    const parameters = { start: at + 1, end: token.partner };
    const opener = scanForward(code, token.partner + 1, language === 'python' ? [':'] : ['{', '=>', ',']);
    const keyword = { python: 'def', rust: 'fn', go: 'func', javascript: '', shell: '' }[language];
    const isDeclared =
      nameAt(at - 2) === keyword || (language === 'go' && nameAt((tokens[at - 2]?.partner ?? -1) - 1) === keyword);
    if (keyword !== '') return isDeclared ? define(nameAt(at - 1), parameters, blockAt(code, opener)) : [];
    if (opener > token.partner + 1 && nameAt(token.partner + 1) !== ':') return [];
    if (nameAt(opener) === '=>') return define(assigned(at), parameters, blockAt(code, opener));
    if (nameAt(opener) !== '{') return [];
    const name = nameAt(at - 1) === 'function' ? assigned(at - 1) : nameAt(at - 1);
    // Any shell function may be given arguments.
    return define(name, language === 'shell' ? { start: at - 1, end: at } : parameters, blockAt(code, opener));
  });
}

/** A body's statements, without its docstring. */
export function bodyOf(code: Code, { body }: Pick<Definition, 'body'>): Range[] {
  const statements = statementsIn(code, body);
  const isDocstring = ({ start, end }: Range): boolean => end - start === 1 && code.tokens[start]?.kind === 'string';
  return code.language === 'python' && statements.length > 1
    ? statements.filter((range) => !isDocstring(range))
    : statements;
}
