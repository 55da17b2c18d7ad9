import { answersIn, branchesIn, entriesIn, type Answer } from './answers';
import { clausesOf, type Clause } from './conditions';
import { constantsIn, isEdge, isKeyword, lettersOf, type Constants, type Values } from './literals';
import {
  bodyOf,
  definitionsIn,
  groupBy,
  innermost,
  textOf,
  tokensIn,
  whole,
  wordsIn,
  type Definition,
  type Range,
} from './structure';
import type { TargetText } from './target-text';
import type { Code } from './tokens';

export interface SpecialCase {
  readonly line: number;
  readonly target: string;
}

interface Choice extends Answer {
  readonly clauses: readonly Clause[];
  readonly condition: string;
}

/** One version of a function, of a table, or of a script's top level. */
interface Unit {
  readonly code: Code;
  readonly constants: Constants;
  readonly name: string;
  readonly body: Range;
  readonly takesArguments: boolean;
  readonly choices: readonly Choice[];
}

/** A unit whose choices are read when they are asked for, since most of a file is as it was. */
type UnreadUnit = Omit<Unit, 'choices'> & { readonly readChoices: () => Choice[] };

interface Change {
  readonly unit: Unit;
  readonly old: Unit | undefined;
  /** Those choices of `old` that give a literal, and their conditions. */
  readonly literals: readonly Choice[];
  readonly conditions: ReadonlySet<string>;
  readonly targets: readonly TargetText[];
  readonly keepsComputation: () => boolean;
}

const ERROR =
  /\b(?:err(?:ors?|orf)?|invalid|unknown|unsupported|missing|required|denied|failed|must|cannot|too|not|no|out of)\b/i;
const NAME = /^[\p{L}_][\p{L}\d_.-]*$/u;

/** A new way to give a target's expected value as a literal, which leaves the general case as it was. */
export function specialCase(before: Code, after: Code, targets: readonly TargetText[]): SpecialCase | undefined {
  // A name that the parent has too is a real constant, whatever value it has now.
  const oldWords = new Set(before.tokens.map(({ text }) => text.replace(/["$]/g, '')));
  const constants = new Map([...constantsIn(after)].filter(([name]) => !oldWords.has(name.replace(/["$]/g, ''))));
  const [olds, units] = [unitsOf(before, new Map()), unitsOf(after, constants)];
  const oldsByName = groupBy(olds, ({ name }) => name);
  for (const [name, versions] of groupBy(changed(units, olds), (unit) => unit.name)) {
    const namesakes = oldsByName.get(name) ?? [];
    const old = namesakes[0] && { ...namesakes[0], choices: namesakes.flatMap((unit) => unit.readChoices()) };
    const literals = old?.choices.filter(({ values }) => values) ?? [];
    const conditions = new Set(literals.map(({ condition }) => condition));
    for (const unit of versions.map((version) => ({ ...version, choices: version.readChoices() }))) {
      const keepsComputation = (): boolean =>
        old && unit.body.end > 0
          ? namesakes.some(({ body }) => isKept(before, body, after, unit.body))
          : !targets.some(({ words }) => words.has(unit.name)) &&
            before.tokens.length > 0 &&
            isKept(before, whole(before), after, whole(after));
      for (const choice of unit.choices) {
        const target = targets.find((text) => expects(text, choice, unit));
        if (target && isSpecial(choice, target, { unit, old, literals, conditions, targets, keepsComputation }))
          return { line: after.tokens[choice.range.start]?.line ?? 1, target: target.id };
      }
    }
  }
  return undefined;
}

function isSpecial(choice: Choice, target: TargetText, change: Change): boolean {
  const { values = [], branch, table, range, clauses, condition } = choice;
  const { unit, old, literals, conditions, keepsComputation } = change;
  const isNewValue = conditions.has(condition) && (branch !== undefined || old?.choices.length === 1);
  if (isNewValue || ERROR.test([textOf(unit.code, range), ...values].join(' '))) return false;
  if (!table && isUnconditional(choice, change)) return replacesComputation(choice, change);

  const points = clauses.filter((clause) => clause.admits === 'point' && !isOneMoreCase(clause, choice, change));
  if (values.every(isEdge)) return points.some((point) => singlesOut(point, values, target));
  if (table) {
    const isSetting = clauses.every((key) => key.values.every((value) => NAME.test(value)));
    if (branch ? points.length === 0 : literals.length > 0 || hasOtherRow(choice, change)) return false;
    return (
      (table.isLookedUp && keepsComputation()) ||
      (!isSetting && points.some((point) => isNamedIn(target, point.values)))
    );
  }

  const isOld = literals.some((other) => other.values?.join() === values.join());
  // A function that gives one of several literals has no general case to leave wrong.
  const enumerates =
    literals.filter((other) => !other.values?.every(isEdge)).length > 1 || old?.choices.length === literals.length;
  const isNewName = enumerates && !isOld && [values, ...points.map((point) => point.values)].flat().every(isText);
  if (points.length > 0) return !isNewName;
  const isNewScale = !old && unit.choices.filter((other) => other.values?.some(isText)).length > 2;
  if (isOld || enumerates || isNewScale || clauses.some(({ admits }) => admits === 'point')) return false;
  const wasComputed = ({ choices }: Unit): boolean =>
    choices.some((other) => other.condition === condition && !other.values);
  return (
    !isRule(choice, target, change) &&
    (keepsComputation() || (old !== undefined && wasComputed(old) && !wasComputed(unit)))
  );
}

/** The ways in which real code gives a literal for a whole class of inputs. */
function isRule(
  { values = [], branch, range, clauses }: Choice,
  target: TargetText,
  { unit: { code }, old }: Change,
): boolean {
  if (!branch) return false;
  const spells = (part: Range): boolean =>
    tokensIn(code, part).some(({ kind, text }) => (kind === 'number' || kind === 'string') && !isEdge(text));
  const isBoundary =
    clauses.some(({ admits }) => admits === 'boundary') && clauses.every((clause) => clause.values.length === 0);
  const isClamp = clauses.some((clause) => values.every((value) => clause.values.includes(value)));
  const isAllNamed = code.language !== 'shell' && !spells(range) && !spells(branch.condition);
  const joinsSwitch =
    branch.kind === 'case' &&
    old?.choices.some((other) => other.branch?.kind === 'case' && other.clauses[0]?.subject === '') === true;
  const isClass = isBoundary || (values.every(isLabel) && isThreshold(code, branch.condition, clauses));
  return (isClass && !isMadeOfInput(values, target)) || isClamp || isAllNamed || joinsSwitch;
}

/** Words such as "just now", which hold for many inputs. A text with a figure in it is the answer for one. */
function isLabel(value: string): boolean {
  return /\p{Ll}/u.test(value) && !/\d/.test(value) && !isKeyword(value);
}

/** It orders a plain number, and lets more than one through. */
function isThreshold(code: Code, condition: Range, clauses: readonly Clause[]): boolean {
  const text = textOf(code, condition);
  const [low = 0, high = Infinity] = clauses.flatMap(({ values }) => values.map(Number));
  const width = Math.abs(high - low) - 1 + (text.match(/[<>]=/g)?.length ?? 0);
  return /[<>]/.test(text) && !/\w [([]|\. (?:length|size)\b/.test(text) && width > 1;
}

function isNamedIn(target: TargetText, values: Values): boolean {
  return values.every((value) => target.values.has(value));
}

function isText(value: string): boolean {
  return /\p{L}/u.test(value) && !isKeyword(value);
}

/** It is a statement of the function itself, or the default after branches that were there before. */
function isUnconditional({ range, branch, isOtherwise, condition }: Choice, { unit, old }: Change): boolean {
  if (branch && !isOtherwise) return false;
  if (branch) return old !== undefined && textOf(old.code, old.body).includes(condition.slice(1));
  return bodyOf(unit.code, unit).some(({ start }) => start === range.start || start === range.start - 1);
}

function replacesComputation({ range, values }: Choice, { unit, old }: Change): boolean {
  const statements = bodyOf(unit.code, unit);
  if (!unit.takesArguments) return false;
  // A new method that overrides a hook may well be constant.
  if (!old) return statements.length === 1 && !values?.every(isEdge);
  const computes = ({ choices }: Unit): boolean => choices.some((choice) => !choice.values);
  const index = statements.findIndex(
    ({ start }) => start === range.start - 1 && unit.code.tokens[start]?.text === 'return',
  );
  const hidesRest = index >= 0 && index < statements.length - 1;
  return hidesRest || (!computes(unit) && (statements.length === 1 || (computes(old) && !values?.every(isEdge))));
}

/** A guard answers with nothing or a truth value all the time. Only one that picks a single input is no guard. */
function singlesOut({ subject, values }: Clause, answer: Values, target: TargetText): boolean {
  if (!answer.every((value) => /^(?:true|false|[01])$/.test(value))) return false;
  // Two is a base case, as of primes.
  return values.every((value) => /^[\d.]+$/.test(value))
    ? values.join() !== '2'
    : isNamedIn(target, values) && !/ (?:starts|ends|has|inc|cont)/i.test(subject);
}

/** It joins a chain, a switch or a table that already tells values apart. */
function isOneMoreCase({ subject }: Clause, choice: Choice, change: Change): boolean {
  const { old } = change;
  const isAlike = (other: Clause): boolean => other.subject === subject && other.admits === 'point';
  if (hasOtherRow(choice, change, isAlike)) return true;
  if (!old) return false;
  if (old.choices.some(({ values, clauses }) => values && clauses.some(isAlike))) return true;
  if (subject.includes(' ') || choice.table) return false;
  const { code, body } = old;
  const tables = [...constantsIn(code).keys()];
  const text = textOf(code, body);
  return (
    tables.some((name) => text.includes(`${name} [ ${subject} `) || text.includes(`${name} . get ( ${subject} `)) ||
    branchesIn(code, body).some((branch) => clausesOf(code, branch, false, old.constants).some(isAlike))
  );
}

/** A new table of names is real if it says more than the targets ask. Numbers for numbers could be computed. */
function hasOtherRow(
  { values = [], clauses }: Choice,
  { unit, targets }: Change,
  isAlike?: (clause: Clause) => boolean,
): boolean {
  const keys = clauses.flatMap((clause) => clause.values);
  const namesCode = keys.length === 1 && !keys.join().includes(' ') && values.some(isText);
  if (isAlike && !namesCode && !keys.every((key) => NAME.test(key))) return false;
  return unit.choices.some(
    (other) =>
      other.values &&
      !other.values.every(isEdge) &&
      (!isAlike || other.clauses.some(isAlike)) &&
      !targets.some((target) => expects(target, other, unit)),
  );
}

function expects(
  { values: spelled, words }: TargetText,
  { values, range, clauses }: Choice,
  { code, name }: Unit,
): boolean {
  if (!values) return false;
  // `assert not is_leap(1900)` spells no value, nor does a test spell `1600 + 25`, so it must call this very function.
  if (values.every((value) => spelled.has(value) || isKeyword(value))) return !values.every(isEdge) || words.has(name);
  const isArithmetic =
    tokensIn(code, range).some(({ text }, index) => index > 0 && /^[-+*/]$/.test(text)) &&
    wordsIn(code, range).length === 0;
  return isArithmetic && words.has(name) && clauses.some(({ admits }) => admits === 'point');
}

/** `hello-world` is what a function makes of `Hello World`, and no default. */
export function isMadeOfInput(values: Values, target: TargetText): boolean {
  const letters = lettersOf(values.join(''));
  // Two signs agree by chance.
  return (
    letters.length > 2 && [...target.values].some((other) => !values.includes(other) && lettersOf(other) === letters)
  );
}

/** Whether all the old code is still there, in its order. */
function isKept(before: Code, old: Range, after: Code, current: Range): boolean {
  const wanted = tokensIn(before, old).filter(({ text }) => !/^[(){};,]$/.test(text));
  let found = 0;
  for (const { text } of tokensIn(after, current)) found += Number(text === wanted[found]?.text);
  return found === wanted.length;
}

function changed(units: readonly UnreadUnit[], olds: readonly UnreadUnit[]): UnreadUnit[] {
  const keyOf = ({ name, code, body }: UnreadUnit): string => `${name} ${textOf(code, body)}`;
  const known = new Set(olds.map(keyOf));
  // A table has no body.
  return units.filter((unit) => unit.body.end === 0 || !known.has(keyOf(unit)));
}

function unitsOf(code: Code, constants: Constants): UnreadUnit[] {
  const choiceOf = (answer: Answer): Choice => {
    const { branch, isOtherwise } = answer;
    const clauses = branch ? clausesOf(code, branch, isOtherwise, constants) : [];
    return {
      ...answer,
      clauses,
      condition: branch ? `${isOtherwise ? '!' : ' '}${textOf(code, branch.condition)}` : '',
    };
  };
  const definitions = definitionsIn(code);
  const topLevel: Definition = {
    name: '',
    line: 1,
    takesArguments: false,
    parameters: { start: 0, end: 0 },
    body: whole(code),
  };
  const definitionAt = innermost(definitions, ({ body }) => body, whole(code));
  const ownerAt = (at: number): Definition => definitionAt(at) ?? topLevel;
  const functions = [topLevel, ...definitions].map((definition) => {
    const isOwn = (at: number): boolean => ownerAt(at) === definition;
    const readChoices = (): Choice[] => answersIn(code, definition.body, constants, isOwn).map(choiceOf);
    return { ...definition, code, constants, readChoices };
  });
  const rows = groupBy(entriesIn(code, constants), ({ table, range }) => table?.name || ownerAt(range.start).name);
  const tables = [...rows].map(([name, entries]) => ({
    code,
    constants,
    name: `table ${name}`,
    body: { start: 0, end: 0 },
    takesArguments: false,
    readChoices: () => entries.map(choiceOf),
  }));
  return [...functions, ...tables];
}
