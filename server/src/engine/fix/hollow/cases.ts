import { assignedName, literalAt, resultOf, valuesIn, type Constants, type Values } from './literals';
import { blockAt, enclosingBracket, scanBack, scanForward, statementsIn, tokensIn, type Range } from './structure';
import type { Code, Token } from './tokens';

/** A place where code answers a literal input in a way of its own: a branch, an arm of a switch, or a table's entry. */
export interface Case {
  /** The index of its first token. */
  readonly at: number;
  readonly input: Values;
  /** Where the answer is a literal. */
  readonly result: Values | undefined;
  /** The same for the cases of one chain, switch or table. */
  readonly subject: string;
  /** The name of the table that holds it. */
  readonly table?: string;
}

interface Branch {
  readonly condition: Range;
  readonly outcome: Range;
  /** The condition is a pattern or a key, with no comparison of its own. */
  readonly subject?: string;
  readonly table?: string;
}

const EQUAL = /^(?:===?|=|-eq|in|is|matches|includes|contains|has|startswith|endswith|\w{0,8}equals?|eq)$/i;
const UNEQUAL = ['!=', '!==', '-ne'];
const BEFORE_EXPRESSION = ['return', '=', '=>', ',', ':', '?', 'else', 'then', 'do'];

export function casesIn(code: Code, constants: Constants): Case[] {
  return code.tokens.flatMap((token, at): Case[] => {
    const branch = branchAt(code, token, at);
    if (!branch) return [];
    const { condition, outcome, subject, table } = branch;
    const words = tokensIn(code, condition);
    const isNegated = words.some(({ text }) => UNEQUAL.includes(text));
    const isEqual = words.some(({ text }) => EQUAL.test(text));
    if (subject === undefined && !isEqual && !isNegated) return [];
    const input = comparedValues(code, condition, constants);
    if (input.length === 0) return [];
    const answer = subject === undefined && !isEqual ? otherwise(code, outcome) : outcome;
    const results = statementsIn(code, answer).map((statement) => resultOf(code, statement, constants));
    const variables = words.filter(
      ({ kind, text }) => kind === 'word' && !constants.has(text) && (code.language !== 'shell' || text.includes('$')),
    );
    return [
      {
        at: condition.start,
        input,
        result: results.find(Boolean),
        subject: subject ?? variables.map(({ text }) => text).join(' '),
        table,
      },
    ];
  });
}

function branchAt(code: Code, { text, indent, partner }: Token, at: number): Branch | undefined {
  const { language, tokens } = code;
  const until = (...stops: string[]): Range => ({ start: at + 1, end: scanForward(code, at + 1, stops) });
  const since = (stops: readonly string[]): Range => ({ start: scanBack(code, at, stops), end: at });
  const leading = (condition: Range, subject?: string): Branch => ({
    condition,
    outcome: blockAt(code, condition.end),
    subject,
  });
  if (text === 'if' || text === 'elif') {
    if (language === 'javascript') return leading({ start: at + 1, end: (tokens[at + 1]?.partner ?? at) + 1 });
    if (language === 'go' || language === 'rust') return leading(until('{'));
    const condition = until(':', 'else', 'then');
    if (language === 'shell')
      return { condition, outcome: blockAt(code, condition.end + Number(tokens[condition.end]?.text === ';')) };
    return tokens[condition.end]?.text === ':' ? leading(condition) : { condition, outcome: since(BEFORE_EXPRESSION) };
  }
  if (text === '?' && language === 'javascript') return { condition: since(BEFORE_EXPRESSION), outcome: until(':') };
  if (text === '&&' && language === 'shell') {
    return { condition: since(BEFORE_EXPRESSION.filter((word) => word !== '=')), outcome: blockAt(code, at + 1) };
  }
  if (text === 'case' && language !== 'shell' && (indent !== undefined || language !== 'python'))
    return leading(until(':'), 'switch');
  if (text === '=>' && language === 'rust') return leading(since([',']), 'switch');
  if (text === ')' && language === 'shell' && partner === undefined) return leading(since(['in']), 'switch');
  return text === ':' ? entryAt(code, since([',']), until(',')) : undefined;
}

/** An entry of a table with literal keys. */
function entryAt(code: Code, key: Range, value: Range): Branch | undefined {
  const { tokens } = code;
  if (!['{', ','].includes(tokens[key.start - 1]?.text ?? '') || !literalAt(code, key, new Map())) return undefined;
  const opener = enclosingBracket(code, key.start);
  if (tokens[opener]?.text !== '{') return undefined;
  const table = assignedName(code, scanBack(code, opener, ['=', ':=']) - 1);
  return { condition: key, outcome: value, subject: `table ${opener}`, table };
}

/** The literals of a condition, but for its subscripts, which pick a part of the input. */
function comparedValues(code: Code, { start, end }: Range, constants: Constants): Values {
  const { tokens } = code;
  const isSubscript = (at: number): boolean =>
    code.language !== 'shell' &&
    tokens[at - 1]?.text === '[' &&
    tokens[at + 1]?.text === ']' &&
    tokens[at - 2]?.kind === 'word' &&
    tokens[at - 2]?.text !== 'in';
  // In a shell, these are commands and no values.
  const isCommand = (at: number): boolean => code.language === 'shell' && tokens[at]?.text === 'test';
  return Array.from({ length: end - start }, (_, index) => start + index)
    .filter((at) => !isSubscript(at) && !isCommand(at))
    .flatMap((at) => valuesIn(code, { start: at, end: at + 1 }, constants));
}

/** What runs when a branch is not taken: its `else`, or the statement after it. */
function otherwise(code: Code, { end }: Range): Range {
  let at = end;
  while (['}', ';', 'fi', 'else', ':'].includes(code.tokens[at]?.text ?? '')) at++;
  return blockAt(code, at);
}
