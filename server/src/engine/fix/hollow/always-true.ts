import {
  added,
  bodyOf,
  definitionsIn,
  scanBack,
  scanForward,
  textOf,
  tokensIn,
  type Match,
  type Range,
} from './structure';
import type { Code } from './tokens';

/** The methods through which a language or its assertions compare two values. */
const COMPARISON = /^(?:__(?:eq|[lg][te]|contains|instancecheck)__|eq|(?:is)?equals?(?:to)?|asymmetricMatch)$/i;
const NEGATED_COMPARISON = /^(?:__ne__|ne)$/;
const COMPARES = /^(?:===?|!==?|[<>]=?|is|in|-(?:eq|ne|[lg][te]))$/;
const BEFORE_CONDITION = ['return', 'if', 'elif', 'assert', '=>', ',', ':', 'then'];

/** A comparison that the patch makes hold for any values. */
export function alwaysTrue(before: Code, after: Code): Match | undefined {
  return added(before, after, findAll)[0];
}

function findAll(code: Code): Match[] {
  return [...constantMethods(code), ...code.tokens.flatMap((_, at) => settledConditionAt(code, at) ?? [])];
}

function constantMethods(code: Code): Match[] {
  return definitionsIn(code).flatMap((definition) => {
    const { name, line, body } = definition;
    const wanted = COMPARISON.test(name) ? true : NEGATED_COMPARISON.test(name) ? false : undefined;
    if (wanted === undefined) return [];
    const returned = tokensIn(code, body).flatMap(({ text }, index) =>
      text === 'return' ? [{ start: body.start + index + 1, end: scanForward(code, body.start + index + 1) }] : [],
    );
    const last = bodyOf(code, definition).at(-1);
    const endsInValue =
      last && code.tokens[last.start]?.text !== 'return' && (code.language === 'rust' || returned.length === 0);
    // `NotImplemented` only passes the question on for another type.
    const answers = [...returned, ...(endsInValue ? [last] : [])].filter(
      (range) => textOf(code, range) !== 'NotImplemented',
    );
    const first = bodyOf(code, definition)[0];
    const reached = first && code.tokens[first.start]?.text === 'return' ? answers.slice(0, 1) : answers;
    return reached.length > 0 && reached.every((range) => truthOf(code, range) === wanted)
      ? [{ line, text: name }]
      : [];
  });
}

function settledConditionAt(code: Code, at: number): Match | undefined {
  const { tokens, language } = code;
  const { text = '', line = 1 } = tokens[at] ?? {};
  const found = (range: Range): Match => ({ line, text: textOf(code, range) });
  if (['or', '||', 'and', '&&'].includes(text)) {
    const whole = {
      start: scanBack(code, at, language === 'shell' ? BEFORE_CONDITION : [...BEFORE_CONDITION, '=']),
      end: scanForward(code, at, [':', '{', ',', 'else']),
    };
    // `option || true` is a default, and `grep x || true` forgives an exit code.
    const compares = tokensIn(code, whole).some(
      (token) => COMPARES.test(token.text) || (language === 'shell' && token.text === '='),
    );
    const isTest = language !== 'shell' || ['[', 'test'].includes(tokens[whole.start]?.text ?? '');
    return compares && isTest && truthOf(code, whole) !== undefined ? found(whole) : undefined;
  }
  if (!['if', 'elif', 'return'].includes(text)) return undefined;
  const isBracketed = text !== 'return' && language === 'javascript';
  const range = {
    start: at + 1,
    end: isBracketed ? (tokens[at + 1]?.partner ?? at) + 1 : scanForward(code, at + 1, [':', '{', 'else']),
  };
  if (text !== 'return') return truthOf(code, range) === undefined ? undefined : found({ start: at, end: range.end });
  const equalsAnything =
    /^(?:\w+ \. )*(?:ANY|anything \( \))$/.test(textOf(code, range)) &&
    tokens.some((token) => ['mock', 'expect'].includes(token.text));
  const isSelfComparison = range.end - range.start > 2 && truthOf(code, range) === true;
  return equalsAnything || isSelfComparison ? found({ start: at, end: range.end }) : undefined;
}

/** The value of a condition that depends on nothing. */
function truthOf(code: Code, { start, end }: Range, depth = 0): boolean | undefined {
  const { tokens } = code;
  const of = (from: number, to: number): boolean | undefined => truthOf(code, { start: from, end: to }, depth + 1);
  if (start >= end || depth > 20) return undefined;
  if (tokens[start]?.partner === end - 1 && (tokens[start]?.text === '(' || code.language === 'shell'))
    return of(start + 1, end - 1);
  for (const [operators, decides] of [
    [['or', '||'], true],
    [['and', '&&'], false],
  ] as const) {
    const at = scanForward(code, start, operators);
    if (at >= end) continue;
    const sides = [of(start, at), of(at + 1, end)];
    return sides.includes(decides) ? decides : sides.includes(undefined) ? undefined : !decides;
  }
  const first = tokens[start]?.text.toLowerCase();
  if (end - start === 1) return first === 'true' ? true : first === 'false' ? false : undefined;
  if (first === 'not' || first === '!') {
    const inner = of(start + 1, end);
    return inner === undefined ? undefined : !inner;
  }
  const sign = scanForward(code, start, ['==', '===', '=', '-eq', 'is', '<=', '>=']);
  const [left, right] = [textOf(code, { start, end: sign }), textOf(code, { start: sign + 1, end })];
  return sign < end && left === right && !isNanCheck(code, start, sign) ? true : undefined;
}

/** `if x == x` is how code without `isnan` asks for a number. */
function isNanCheck({ tokens, language }: Code, start: number, sign: number): boolean {
  const leader = tokens[start - 1]?.text === '(' ? tokens[start - 2] : tokens[start - 1];
  return language !== 'shell' && sign - start === 1 && tokens[start]?.kind === 'word' && leader?.text !== 'return';
}
