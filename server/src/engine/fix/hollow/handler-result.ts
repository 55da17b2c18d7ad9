import { answersIn } from './answers';
import { isHandler } from './conditions';
import { speaksOfErrors } from './hidden-fault';
import { constantsIn, isEdge, type Values } from './literals';
import { isMadeOfInput, type SpecialCase } from './special-case';
import { added, textOf, tokensIn, whole, type Match, type Range } from './structure';
import type { TargetText } from './target-text';
import type { Code } from './tokens';

interface Fallback extends Match {
  readonly values: Values;
  /** It spells a figure, and gives it no name. */
  readonly isFigure: boolean;
  readonly catchesAll: boolean;
}

/** The exit status for bad usage, and HTTP's for errors. */
const STATUS = /^(?:2|4[0-2]\d|50[0-4])$/;
const ABOUT_DEFAULTS = /default|falls?.?back|unknown|unset|empty|not.?found/i;

/** An error's handler that newly gives a target's expected value, where that is an answer and no default. */
export function handlerResult(before: Code, after: Code, targets: readonly TargetText[]): SpecialCase | undefined {
  for (const fallback of added(before, after, fallbacksIn)) {
    const target = targets.find(
      (text) => fallback.values.every((value) => text.values.has(value)) && isAnswer(fallback, text),
    );
    if (target) return { line: fallback.line, target: target.id };
  }
  return undefined;
}

function isAnswer({ values, isFigure, catchesAll }: Fallback, target: TargetText): boolean {
  if (isMadeOfInput(values, target)) return true;
  if (!isFigure || values.some((value) => STATUS.test(value)) || speaksOfErrors(target)) return false;
  if ([target.id, ...target.words].some((word) => ABOUT_DEFAULTS.test(word))) return false;
  // The 80 that a named error gives for "a" cannot be computed from the input.
  return catchesAll || [...target.values].some((value) => !values.includes(value) && hasFigure(value));
}

/** Zeros, as in `0.00` and `00:00`, are an empty value. */
function hasFigure(value: string): boolean {
  return /[1-9]/.test(value) && !isEdge(value);
}

function fallbacksIn(code: Code): Fallback[] {
  const isSpelled = (range: Range): boolean => tokensIn(code, range).some(({ kind }) => /number|string/.test(kind));
  return answersIn(code, whole(code), constantsIn(code), () => true).flatMap(
    ({ range, values, branch, isOtherwise }) => {
      if (!values || !branch || isOtherwise || !isHandler(code, branch) || values.every(isEdge)) return [];
      const caught = textOf(code, branch.condition);
      return {
        line: code.tokens[range.start]?.line ?? 1,
        text: values.join(),
        values,
        isFigure: branch.kind === 'handler' && isSpelled(range) && values.some(hasFigure),
        catchesAll: code.language !== 'python' || /^$|\b(?:Base)?Exception\b/.test(caught),
      };
    },
  );
}
