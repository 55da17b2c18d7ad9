import type { Branch } from './answers';
import { isEdge, valuesIn, type Constants, type Values } from './literals';
import { split, textOf, tokensIn, unbracketed, type Range } from './structure';
import type { Code } from './tokens';

/** One of the comparisons that a condition joins with `and` and `or`. */
export interface Clause {
  /**
   * Which inputs it lets through. `point`: those that give a certain value. `boundary`: what is empty, absent or not
   * as it should be. `range`: any others, as with a threshold.
   */
  readonly admits: 'point' | 'boundary' | 'range';
  /** Its literals, but for those at an edge. */
  readonly values: Values;
  /** What it asks about, such as `len xs`. It is empty for a pattern or a key. */
  readonly subject: string;
}

const NEGATION = /^(?:not|!|!==?|-ne|-z)$/;
/** The names of values and tests at the edge of a type, such as `isEmpty` and `math.MinInt64`. */
const EXTREME = /[Ee]mpty|[Bb]lank|[Nn]one|[Nn]a[Nn]$|[Zz]ero|^M(?:ax|in)[A-Z]|^M(?:AX|IN)(?:_|$)|^maxsize$/;
const BELOW = /^(?:<=?|-l[te])$/;
const ORDER = /^(?:[<>]=?|-[lg][te])$/;
const EQUALITY = /^(?:===?|=|-eq|is|in)$/;

export function isHandler(code: Code, { kind, condition }: Branch): boolean {
  return kind === 'handler' || textOf(code, condition).endsWith('err != nil');
}

export function clausesOf(code: Code, branch: Branch, isOtherwise: boolean, constants: Constants): Clause[] {
  const { kind, condition } = branch;
  if (isHandler(code, branch)) return [{ admits: isOtherwise ? 'range' : 'boundary', values: [], subject: kind }];
  return partsOf(code, condition).map((range): Clause => {
    const tokens = tokensIn(code, range);
    const has = (pattern: RegExp): boolean => tokens.some(({ text }) => pattern.test(text));
    const valuesAt = (index: number): Values =>
      valuesIn(code, { start: range.start + index, end: range.start + index + 1 }, constants);
    // A subscript picks a part of the input, and a shell's `test` is a command.
    const isSubscript = (index: number): boolean =>
      code.language === 'shell'
        ? tokens[index]?.text === 'test'
        : tokens[index - 1]?.text === '[' &&
          tokens[index + 1]?.text === ']' &&
          tokens[index - 2]?.kind === 'word' &&
          tokens[index - 2]?.text !== 'in';
    const literals = tokens.flatMap((_, index) => (isSubscript(index) ? [] : valuesAt(index)));
    const values = has(/^typeof$/) ? [] : literals.filter((value) => !isEdge(value));
    const words = tokens.filter(
      ({ kind: type, text }, index) =>
        (type === 'word' || text === '%') &&
        valuesAt(index).length === 0 &&
        !EQUALITY.test(text) &&
        !NEGATION.test(text) &&
        !text.startsWith('-'),
    );
    const subject = kind === 'if' || has(EQUALITY) ? words.map(({ text }) => text).join(' ') : '';
    const isNegated = has(NEGATION) !== isOtherwise;
    const isDivisibility = has(/^%$/) && literals.at(-1) === '0';
    if (values.length > 0)
      return { admits: isNegated || has(ORDER) || isDivisibility ? 'range' : 'point', values, subject };
    const isOfWhole = !tokens.some(({ text }, index) => /^[%*/+]$/.test(text) || isSubscript(index));
    const isEmpty =
      (literals.length > 0 || /^(?!.*\w \( \)).*[[{(] [\]})]/.test(textOf(code, range))) &&
      (has(ORDER) ? has(BELOW) : !has(/^in$/));
    const asks = isEmpty || has(EXTREME);
    const isBoundary = has(ORDER)
      ? isEmpty !== isOtherwise
      : asks !== isNegated || (isNegated && has(/^(?:in|typeof)$/));
    return { admits: isOfWhole && isBoundary ? 'boundary' : 'range', values, subject };
  });
}

function partsOf(code: Code, range: Range, depth = 0): Range[] {
  const parts = split(code, unbracketed(code, range), ['and', 'or', '&&', '||']);
  return parts.length > 1 && depth < 20 ? parts.flatMap((part) => partsOf(code, part, depth + 1)) : parts;
}
