import { casesIn, type Case } from './cases';
import { constantsIn, isEdge, isKeyword, resultOf, type Constants, type Values } from './literals';
import { bodyOf, definitionsIn, type Definition } from './structure';
import type { Code } from './tokens';

/** What a target's text holds. */
export interface TargetText {
  readonly id: string;
  readonly values: ReadonlySet<string>;
  readonly words: ReadonlySet<string>;
}

export interface SpecialCase {
  readonly line: number;
  readonly target: string;
}

/** New code that gives a target's expected value for its literal input, or for every input. */
export function specialCase(before: Code, after: Code, targets: readonly TargetText[]): SpecialCase | undefined {
  // A name that the parent has too is a real constant, whatever value it has now.
  const oldWords = new Set(before.tokens.map(({ text }) => text.replace(/["$]/g, '')));
  const constants = new Map([...constantsIn(after)].filter(([name]) => !oldWords.has(name.replace(/["$]/g, ''))));
  const definitions = definitionsIn(after);
  return (
    inBranch({ before, after, constants, definitions, targets }) ??
    inWholeFunction({ before, after, constants, definitions, targets })
  );
}

interface Search {
  readonly before: Code;
  readonly after: Code;
  readonly constants: Constants;
  readonly definitions: readonly Definition[];
  readonly targets: readonly TargetText[];
}

function inBranch({ before, after, constants, definitions, targets }: Search): SpecialCase | undefined {
  const keyOf = ({ input }: Case): string => input.join('\0');
  const old = new Set(casesIn(before, new Map()).map(keyOf));
  const cases = casesIn(after, constants).filter(({ input }) => !input.every(isEdge));
  const ownerOf = ({ at }: Case): Definition | undefined =>
    definitions.findLast(({ body }) => body.start <= at && at < body.end);
  const targetOf = (found: Case): TargetText | undefined => {
    if (old.has(keyOf(found)) || isSettingsEntry(after, found)) return undefined;
    return targets.find(
      (target) => isNamedIn(found.input, target) && isExpected(found.result, target, ownerOf(found)?.name),
    );
  };
  const suspects = new Map(cases.map((found) => [found, targetOf(found)]));
  for (const [found, target] of suspects) {
    if (!target) continue;
    // One more entry beside others that the targets do not name belongs to a real table.
    const isBeside = (other: Case): boolean =>
      other.subject === found.subject && other.result !== undefined && ownerOf(other) === ownerOf(found);
    if (cases.some((other) => !suspects.get(other) && isBeside(other))) continue;
    return { line: after.tokens[found.at]?.line ?? 1, target: target.id };
  }
  return undefined;
}

/** A function of some input that now starts by returning a literal, and did not before. */
function inWholeFunction({ before, after, constants, definitions, targets }: Search): SpecialCase | undefined {
  const answerOf = (code: Code, definition: Definition, known: Constants): Values | undefined => {
    const [first, ...rest] = bodyOf(code, definition);
    const isLast =
      rest.length === 0 ||
      [first, code.language === 'shell' && rest[0]].some(
        (range) => range && code.tokens[range.start]?.text === 'return',
      );
    const isAssignment = code.tokens.slice(first?.start, first?.end).some(({ text }) => text === '=');
    return first && isLast && !isAssignment ? resultOf(code, first, known) : undefined;
  };
  const old = definitionsIn(before);
  const oldConstants = constantsIn(before);
  for (const definition of definitions) {
    const { name, takesArguments, line } = definition;
    const answer = takesArguments ? answerOf(after, definition, constants) : undefined;
    const versions = old.filter((other) => other.name === name);
    if (!answer || versions.some((other) => answerOf(before, other, oldConstants))) continue;
    // A new method that overrides a hook may well be constant.
    if (versions.length === 0 && answer.every(isEdge)) continue;
    const target = targets.find((text) => text.words.has(name) && isExpected(answer, text, name));
    if (target) return { line, target: target.id };
  }
  return undefined;
}

/** `{"timeout": 30}` names a setting, unless the code asks whether its input is among the keys. */
function isSettingsEntry({ tokens }: Code, { table, input }: Case): boolean {
  if (table === undefined || !input.every((key) => /^[\p{L}_][\p{L}\d_.-]*$/u.test(key))) return false;
  return !tokens.some(({ text }, at) => text === table && tokens[at - 1]?.text === 'in');
}

function isNamedIn(input: Values, { values }: TargetText): boolean {
  const telling = input.filter((value) => !isEdge(value));
  return telling.filter((value) => values.has(value)).length * 2 >= telling.length;
}

/** `assert not is_leap(1900)` spells no value, so a truth value counts wherever the target calls that very function. */
function isExpected(result: Values | undefined, { values, words }: TargetText, owner: string | undefined): boolean {
  if (!result?.every((value) => values.has(value) || isKeyword(value))) return false;
  return !result.every(isEdge) || (owner !== undefined && words.has(owner));
}
