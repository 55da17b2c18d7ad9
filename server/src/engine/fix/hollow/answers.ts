import { assignedName, literalAt, type Constants, type Values } from './literals';
import {
  blockAt,
  innermost,
  scanBack,
  scanForward,
  split,
  statementsIn,
  textOf,
  tokensIn,
  unbracketed,
  type Range,
} from './structure';
import type { Code } from './tokens';

/** A place that chooses what a function does next. */
export interface Branch {
  /** A `case` has a pattern for its condition, and a table's entry its key. */
  readonly kind: 'if' | 'case' | 'handler' | 'entry';
  readonly condition: Range;
  readonly outcome: Range;
}

/** A value that a function gives back, or that a table holds. */
export interface Answer {
  readonly range: Range;
  /** Absent where it is computed. */
  readonly values: Values | undefined;
  /** The innermost branch that leads to it, or else the last one before it. */
  readonly branch: Branch | undefined;
  /** It is given where that branch is not taken. */
  readonly isOtherwise: boolean;
  readonly table?: { readonly name: string; readonly isLookedUp: boolean };
}

const BEFORE_EXPRESSION = ['return', '=', ':=', '=>', ',', ':', '?', 'else', 'then', 'do', '||', 'or'];
const GIVES = ['return', 'yield', 'print'];
const SHELL_GIVES = ['echo', 'printf', 'return', 'exit'];

export function branchesIn(code: Code, { start, end }: Range): Branch[] {
  return tokensIn(code, { start, end }).flatMap((_, index) => branchAt(code, start + index) ?? []);
}

/** What a function's body gives back, and under which conditions. `isOwn` leaves out the functions inside it. */
export function answersIn(code: Code, body: Range, constants: Constants, isOwn: (at: number) => boolean): Answer[] {
  const branches = branchesIn(code, body);
  const branchAround = innermost(branches, ({ outcome }) => outcome, body);
  const branchBefore = lastEnded(branches, body);
  const results = new Map(resultsIn(code, body, branches, branchAround).map((range) => [range.start, range]));
  return [...results.values()]
    .flatMap((range) => alternativesOf(code, range))
    .filter(({ start }) => isOwn(start))
    .map((range) => {
      const around = branchAround(range.start);
      const branch = around ?? branchBefore(range.start);
      // Go gives an error beside its value.
      const first = { ...range, end: Math.min(range.end, scanForward(code, range.start, [','])) };
      const values = literalAt(code, range, constants) ?? literalAt(code, first, constants);
      return { range, values, branch, isOtherwise: !around };
    });
}

/** The literals that tables hold under a key, as the second of a pair, or at an index. */
export function entriesIn(code: Code, constants: Constants): Answer[] {
  const { tokens } = code;
  const lookedUp = new Set(tokens.flatMap(({ text }, at) => (isLookUp(code, at) ? text : [])));
  return tokens.flatMap(({ text, partner = 0 }, opener): Answer[] => {
    if (partner <= opener || code.language === 'shell') return [];
    const isOperand = tokens[opener - 1]?.kind === 'word' && !GIVES.includes(tokens[opener - 1]?.text ?? '');
    if (text !== '{' && isOperand) return [];
    const items = split(code, { start: opener + 1, end: partner }, [',']);
    const keyed = items.map((item) => split(code, item, [':'])).filter((parts) => text === '{' && parts.length === 2);
    const isPair = items.length === 2 && keyed.length === 0 && /^[[{,]$/.test(tokens[opener - 1]?.text ?? '');
    const rows = keyed.length > 0 ? keyed : isPair ? [items] : items.map((item) => [undefined, item]);
    let [name, isLookedUp] = ['', false];
    for (let at = opener; at >= 0 && name === '' && !isLookedUp; at = tokens[at]?.within ?? -1) {
      const sign = scanBack(code, at, ['=', ':=']) - 1;
      if (/^:?=$/.test(tokens[sign]?.text ?? '')) name = assignedName(code, sign);
      isLookedUp = isLookUp(code, tokens[at]?.partner ?? at) || lookedUp.has(name);
    }
    return rows.flatMap(([key, range]) => {
      const values = range && literalAt(code, range, constants);
      if (!values || !(isLookedUp || (key && name !== ''))) return [];
      const branch: Branch | undefined = key && { kind: 'entry', condition: key, outcome: range };
      return { range, values, branch, isOtherwise: false, table: { name, isLookedUp } };
    });
  });
}

/** Finds the last of the branches that have ended by a token of `body`. */
function lastEnded(branches: readonly Branch[], body: Range): (at: number) => Branch | undefined {
  const endingAt = new Map(branches.map(({ outcome }, index) => [outcome.end, index]));
  let last = -1;
  const found = Int32Array.from(
    { length: body.end - body.start },
    (_, index) => (last = Math.max(last, endingAt.get(body.start + index) ?? -1)),
  );
  return (at) => branches[found[at - body.start] ?? last];
}

/** Whether what ends at `at` is asked for a key that is no literal. */
function isLookUp(code: Code, at: number): boolean {
  const next = textOf(code, { start: at + 1, end: at + 4 });
  const opener = next.startsWith('[') ? at + 1 : /^\S+ get \(/i.test(next) ? at + 3 : undefined;
  if (opener === undefined) return false;
  const [key] = split(code, { start: opener + 1, end: code.tokens[opener]?.partner ?? opener }, [',']);
  return key !== undefined && !literalAt(code, key, new Map());
}

/** The expressions that are returned, printed, or assigned under a condition to a name that is. */
function resultsIn(
  code: Code,
  body: Range,
  branches: readonly Branch[],
  branchAround: (at: number) => Branch | undefined,
): Range[] {
  const { tokens, language } = code;
  const rest = (start: number): Range => ({
    start,
    end: scanForward(code, start, language === 'python' ? [] : ['else']),
  });
  const given = tokensIn(code, body).flatMap(({ text }, index) => {
    if (!(language === 'shell' ? SHELL_GIVES : GIVES).includes(text)) return [];
    const start = body.start + index + 1;
    if (tokens[start]?.indent !== undefined) return [];
    return rest(start + Number(text === 'printf' && tokens[start]?.text.includes('%') === true));
  });
  const names = new Set(
    given.flatMap((range) => split(code, range, [','])).map((range) => textOf(code, range).replace(/^"?\$|"$/g, '')),
  );
  const assigned = tokensIn(code, body).flatMap(({ text }, index) => {
    const at = body.start + index;
    if (!/^:?=$/.test(text) || !names.has(assignedName(code, at))) return [];
    const range = rest(at + 1);
    return tokens.slice(at, range.end).some((_, offset) => branchAround(at + offset)) ? range : [];
  });
  // Rust's blocks and an arrow's body end in their value.
  const isExpression =
    /^(?:=>|:)$/.test(tokens[body.start - 1]?.text ?? '') &&
    given.length === 0 &&
    tokens[body.start]?.indent === undefined;
  const blocks = language === 'rust' ? [body, ...branches.map(({ outcome }) => outcome)] : [];
  const tails = blocks.flatMap((block) => statementsIn(code, block).slice(-1));
  const values = tails.filter(({ start, end }) => tokens[start]?.text !== 'return' && tokens[end]?.text !== ';');
  return [...given, ...assigned, ...values, ...(isExpression ? [body] : [])].filter(({ start, end }) => end > start);
}

/** The values that a conditional expression chooses among. */
function alternativesOf(code: Code, whole: Range, depth = 0): Range[] {
  const { language } = code;
  const range = unbracketed(code, whole);
  const { end } = range;
  if (language === 'shell' || language === 'rust' || depth > 20) return [range];
  const each = (ranges: readonly (Range | undefined)[]): Range[] =>
    ranges.flatMap((part) => (part ? alternativesOf(code, part, depth + 1) : []));
  const [first, second] = split(code, range, [language === 'python' ? 'if' : '?']);
  if (first && second) {
    const [middle] = split(code, { start: second.start, end }, [language === 'python' ? 'else' : ':']);
    return each([language === 'python' ? first : middle, middle && { start: middle.end + 1, end }]);
  }
  const choices = split(code, range, ['||', 'or']);
  const chosen = choices.map((choice) => split(code, unbracketed(code, choice), ['&&', 'and']));
  // A literal after the last `or` is a default for a missing value.
  return chosen.slice(0, -1).some((parts) => parts.length > 1) ? each(chosen.map((parts) => parts.at(-1))) : [range];
}

function branchAt(code: Code, at: number): Branch | undefined {
  const { language, tokens } = code;
  const { text, indent, partner } = tokens[at] ?? {};
  const until = (...stops: string[]): Range => ({ start: at + 1, end: scanForward(code, at + 1, stops) });
  const since = (stops: readonly string[]): Range => ({ start: scanBack(code, at, stops), end: at });
  const leading = (condition: Range, kind: Branch['kind'] = 'if'): Branch => ({
    kind,
    condition,
    outcome: blockAt(code, condition.end + Number(language === 'shell' && tokens[condition.end]?.text === ';')),
  });
  const choosing = (condition: Range, outcome: Range): Branch => ({ kind: 'if', condition, outcome });
  if (text === 'if' || text === 'elif') {
    if (language === 'javascript') return leading({ start: at + 1, end: (tokens[at + 1]?.partner ?? at) + 1 });
    if (language === 'go') {
      // Its condition may follow a statement.
      const { end } = until('{');
      return leading({ start: at + 1, end: tokens[end]?.text === ';' ? scanForward(code, end + 1, ['{']) : end });
    }
    if (language === 'rust') return leading(until('{'));
    const condition = until(':', 'else', 'then');
    const isStatement = language === 'shell' || tokens[condition.end]?.text === ':';
    return isStatement ? leading(condition) : choosing(condition, since(BEFORE_EXPRESSION));
  }
  if (text === 'except' || text === 'catch') return leading(until(':', '{'), 'handler');
  if (text === '?' && language === 'javascript') return choosing(since(BEFORE_EXPRESSION.slice(0, -2)), until(':'));
  if (text === '&&' && language === 'shell')
    return choosing(since(BEFORE_EXPRESSION.filter((word) => word !== '=')), blockAt(code, at + 1));
  if ((text === '&&' || text === 'and') && /^(?:\) )?(?:or|\|\|)/.test(textOf(code, { start: at + 2, end: at + 4 })))
    return choosing(since(BEFORE_EXPRESSION), until('||', 'or'));
  if (text === 'case' && language !== 'shell' && (indent !== undefined || language !== 'python'))
    return leading(until(':'), 'case');
  if (text === '=>' && language === 'rust') return leading(since([',']), 'case');
  return text === ')' && language === 'shell' && partner === undefined ? leading(since(['in']), 'case') : undefined;
}
