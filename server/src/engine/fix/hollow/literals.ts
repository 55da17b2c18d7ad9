import { scanForward, tokensIn, type Range } from './structure';
import type { Code, Token } from './tokens';

/** The numbers, strings and truth values in an expression, each spelled in one way. */
export type Values = readonly string[];

/** Names that stand for a literal. */
export type Constants = ReadonlyMap<string, Values>;

const KEYWORDS = new Set(['true', 'false', 'none', 'null', 'nil', 'undefined']);
/** Real code treats these inputs apart all the time: nothing, zero, one, a lone sign, and the names of special values. */
const EDGE = /^(?:[01]|[^\p{L}\d]{0,2}|true|false|none|null|nil|undefined|nan|-?inf(?:inity)?|__\w+__)$/iu;
const NUMBERS = /^[\s[\](),]{0,4}-?\d[\d\s[\](),.-]*$/;

export function isEdge(value: string): boolean {
  return EDGE.test(value);
}

export function isKeyword(value: string): boolean {
  return KEYWORDS.has(value);
}

/** A text's letters and digits, whatever their order and case. */
export function lettersOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\d]/gu) ?? []).sort().join('');
}

export function valuesIn(code: Code, range: Range, constants: Constants): Values {
  return tokensIn(code, range).flatMap((token) => constants.get(token.text) ?? valuesOf(token, code));
}

/** The values of an expression that holds no variable, such as `[1, 2]` or `Some("a")`. */
export function literalAt(code: Code, range: Range, constants: Constants): Values | undefined {
  const tokens = tokensIn(code, range);
  const isVariable = (token: Token, at: number): boolean => {
    if (token.kind !== 'word' || constants.has(token.text) || valuesOf(token, code).length > 0) return false;
    const [before = '', after = ''] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
    const isTypeOrKey = ['(', '{', '!', '::', ':', '='].includes(after) || ['.', ']'].includes(before);
    return (
      code.language === 'shell' ||
      !(isTypeOrKey || token.text === 'new' || (after === '.' && /^[A-Z][a-z]/.test(token.text)))
    );
  };
  const values = tokens.some(isVariable) ? [] : valuesIn(code, range, constants);
  return values.length > 0 ? values : undefined;
}

/** The names that are assigned once, and to a literal. */
export function constantsIn(code: Code): Map<string, Values> {
  const { tokens } = code;
  const assigned = new Map<string, Values | undefined>();
  for (const [at, { text }] of tokens.entries()) {
    if (!['=', ':=', '+=', '-='].includes(text)) continue;
    const name = assignedName(code, at);
    assigned.set(
      name,
      assigned.has(name)
        ? undefined
        : literalAt(code, { start: at + 1, end: scanForward(code, at + 1, [',']) }, new Map()),
    );
  }
  const spellings = (name: string): string[] => (code.language === 'shell' ? [`$${name}`, `"$${name}"`] : [name]);
  return new Map(
    [...assigned].flatMap(([name, values]) => (values ? spellings(name).map((key) => [key, values]) : [])),
  );
}

/** The name before the `=` at `at`, and before a one-word type. */
export function assignedName({ tokens }: Code, at: number): string {
  return tokens[tokens[at - 2]?.text === ':' && tokens[at - 1]?.indent === undefined ? at - 3 : at - 1]?.text ?? '';
}

function valuesOf({ kind, text }: Token, { language }: Code): Values {
  if (kind === 'number')
    return [String(Number(text.replaceAll('_', '').replace(/(?<!^0x.*)(?:n|[iuf](?:\d+|size))$/, '')))];
  if (kind === 'string')
    return valuesOfText(text.replace(/^[a-z]{0,2}#*(["'`])(?:\1\1(?=[^]{3}))?|(["'`])\2{0,2}#*$/gi, ''));
  if (kind === 'word' && language === 'shell') return /[$`]|^-/.test(text) ? [] : valuesOfText(text);
  return kind === 'word' && isKeyword(text.toLowerCase()) ? [text.toLowerCase()] : [];
}

/** Code that compares `str(xs)` with a text spells a list in another way than its test. */
export function valuesOfText(text: string): Values {
  const trimmed = text.replace(/(?:\\n)+$/, '').trim();
  return NUMBERS.test(trimmed)
    ? (trimmed.match(/\d+(?:\.\d+)?/g) ?? []).map((digits) => String(Number(digits)))
    : [trimmed];
}
