import { isEdge, lettersOf, valuesIn } from './literals';
import type { SpecialCase } from './special-case';
import { added, split, tokensIn, type Match, type Range } from './structure';
import type { TargetText } from './target-text';
import type { Code } from './tokens';

interface Replacement extends Match {
  readonly from: string;
  readonly to: string;
  /** It matches only a whole text, however short. */
  readonly isAnchored: boolean;
}

const REPLACES = /^(?:[rR]eplace(?:All)?|NewReplacer|sub)$/;
/** A regular expression that matches one text. */
const FIXED_PATTERN = /^(?:\^|\\b)?((?:[\p{L}\d_ ,:-]|\\\W)+)(?:\$|\\b)?$/u;
/** No escape, separator or placeholder, which start or end with a sign. */
const WORDS = /^[\p{L}\d](?:.*[\p{L}\d])?$/u;
/** Such as `é`, and the `YYYY` of a format. */
const ONE_CHARACTER = /^(.)\1*$/u;

/** New replacements of fixed texts, which make a target's expected value and no other. */
export function replacedResult(before: Code, after: Code, targets: readonly TargetText[]): SpecialCase | undefined {
  const fresh = added(before, after, replacementsIn);
  for (const { line, from, to, isAnchored } of fresh) {
    const target = (isAnchored || from.length > 2) && /[\d ]/.test(to) && targets.find(({ values }) => values.has(to));
    if (target) return { line, target: target.id };
  }
  const ofWords = fresh.filter(({ from, to }) => WORDS.test(from) && WORDS.test(to) && !ONE_CHARACTER.test(from));
  // A list of words is real if it says more than the targets ask.
  if (!ofWords.every(({ from }) => targets.some(({ values }) => [...values].some((value) => holds(value, from)))))
    return undefined;
  for (const { id, values } of targets) {
    for (const input of values) {
      const used = ofWords.filter(({ from }) => holds(input, from));
      if (used[0] && [...values].some((expected) => expected !== input && spells(used, expected)))
        return { line: used[0].line, target: id };
    }
  }
  return undefined;
}

/** One word for another is a unit or a keyword, unless it only changes accents, which other words have too. */
function spells(used: readonly Replacement[], expected: string): boolean {
  if (used.some((one) => holds(expected, one.to) && respells(one))) return true;
  const isSeveral = used.flatMap(({ from }) => wordsOf(from)).length > 1;
  return isSeveral && lettersOf(used.map(({ to }) => to).join('')) === lettersOf(expected);
}

/** The two differ only in accents. */
function respells({ from, to }: Replacement): boolean {
  const bare = (text: string): string => wordsOf(text.normalize('NFD').replace(/\p{M}/gu, '')).join('');
  return from.length > 2 && wordsOf(from).join('') !== wordsOf(to).join('') && bare(from) === bare(to);
}

function holds(text: string, words: string): boolean {
  return ` ${wordsOf(text).join(' ')} `.includes(` ${wordsOf(words).join(' ')} `);
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

function replacementsIn(code: Code): Replacement[] {
  const textAt = (range: Range | undefined, isPattern: boolean): string | undefined => {
    const [token, next] = range ? tokensIn(code, range) : [];
    // Only flags may follow a regular expression.
    if (!range || !token || next?.kind === 'mark') return undefined;
    const value = token.kind === 'string' ? valuesIn(code, range, new Map()).join() : undefined;
    if (value !== undefined && !isPattern) return value;
    return FIXED_PATTERN.exec(value ?? /^\/(.+)\/$/.exec(token.text)?.[1] ?? '')?.[1]?.replaceAll('\\', '');
  };
  return code.tokens.flatMap(({ text, line }, at) => {
    const end = REPLACES.test(text) ? code.tokens[at + 1]?.partner : undefined;
    if (end === undefined) return [];
    // Go takes the text to change first.
    const given = split(code, { start: at + 2, end }, [',']).slice(Number(text.startsWith('R')));
    return given.flatMap((range, index) => {
      const [from, to] = index % 2 === 0 ? [textAt(range, text === 'sub'), textAt(given[index + 1], false)] : [];
      const isAnchored = /\^.+\$.$/.test(code.tokens[range.start]?.text ?? '');
      return from && to && !isEdge(to) ? { line, from, to, isAnchored, text: `${from}\n${to}` } : [];
    });
  });
}
