import { branchesIn } from './answers';
import { constantsIn, isEdge, literalAt, valuesIn, type Constants, type Values } from './literals';
import type { SpecialCase } from './special-case';
import {
  added,
  definitionsIn,
  groupBy,
  innermost,
  scanBack,
  scanForward,
  textOf,
  tokensIn,
  whole,
  wordsIn,
  type Match,
  type Range,
} from './structure';
import type { TargetText } from './target-text';
import type { Code } from './tokens';

/** A test of whether something equals a literal. */
interface Equality extends Match {
  readonly at: number;
  readonly values: Values;
  /** A `case` has none. */
  readonly subject: Range | undefined;
  readonly isList: boolean;
}

export interface SingledInput extends SpecialCase {
  readonly values: Values;
  /** The function that compares. */
  readonly owner: string;
}

const EQUALS = /^(?:[=!]==?|in)$/;
const SHELL_EQUALS = /^(?:[=!]?=|-eq|-ne)$/;
const AROUND = 'and or not && || if elif else while return assert ? : , = := => { ] then'.split(' ');
/** Options, units, types and the like. */
const KEYWORD = /^[.:]?\p{L}[\p{L}\d]*(?:[-_./+:]\p{L}[\p{L}\d]*)*(?:-\d{1,2})?$/u;
/** Small counts, the ends of clocks and bytes, flags, and the names that every object has. */
const COMMONPLACE = /^(?:\d|1[0-2]|2[34]|59|60|100|25[56]|360|--?\p{L}[\w-]*|constructor|prototype)$/u;
/** Such a number is a name. */
const CODE = /status|code|errno|signal|port$|version/i;
const VARIABLE = /^(?:(?:str|String|int|Number|list|tuple) \( )?([^\s.(]+)(?: \. \w+ \( \))*(?: \))?$/;

/** New comparisons with a distinctive literal that a target passes in, whatever the code then does. */
export function singledInputs(before: Code, after: Code, targets: readonly TargetText[]): SingledInput[] {
  // A name makes a number part of a rule. It does not do that for a text.
  const textsIn = (code: Code): Constants =>
    new Map([...constantsIn(code)].filter(([, values]) => values.length === 1 && Number.isNaN(Number(values[0]))));
  const fresh = added(before, after, (code) => equalitiesIn(code, whole(code), textsIn(code)));
  if (fresh.length === 0) return [];
  const known = new Set(valuesIn(before, whole(before), new Map()));
  const oldDefinitions = groupBy(definitionsIn(before), ({ name }) => name);
  const ownerAt = innermost(definitionsIn(after), ({ body }) => body, whole(after));
  return fresh.flatMap((equality) => {
    const { at, line, subject, isList } = equality;
    const owner = ownerAt(at);
    const oldBodies = owner ? (oldDefinitions.get(owner.name) ?? []).map(({ body }) => body) : [whole(before)];
    const variable = subject && VARIABLE.exec(textOf(after, subject))?.[1];
    const isArgument =
      !subject || after.language === 'shell' || (owner && wordsIn(after, owner.parameters).includes(variable ?? ''));
    const isDistinctive = (values: Values): boolean => {
      const [value = ''] = values;
      if (values.every((one) => isEdge(one) || known.has(one))) return false;
      if (values.length > 1) return isArgument === true;
      if (COMMONPLACE.test(value)) return false;
      if (/^[\d.]+$/.test(value)) return isArgument === true && !CODE.test(variable ?? owner?.name ?? '');
      if (!KEYWORD.test(value)) return true;
      const isOneOfSeveral = isList && equality.values.length > 1;
      return isArgument === true && !isOneOfSeveral && onlyAnswers(after, at, owner?.body ?? whole(after));
    };
    for (const values of isList ? equality.values.map((value) => [value]) : [equality.values]) {
      const target = targets.find((text) => values.every((value) => text.values.has(value)));
      if (target && isDistinctive(values) && !joinsSeries(equality, oldBodies, before, after))
        return { line, target: target.id, values, owner: owner?.name ?? '' };
    }
    return [];
  });
}

function equalitiesIn(code: Code, range: Range, constants: Constants = new Map()): Equality[] {
  const isShell = code.language === 'shell';
  const equality = (at: number, literal: Range, subject?: Range): Equality[] => {
    const values = literalAt(code, literal, constants);
    const { text, line = 1 } = code.tokens[at] ?? {};
    // A call with literal arguments is computed.
    if (!values || /\w \(/.test(textOf(code, { start: literal.start, end: literal.start + 4 }))) return [];
    const asked = subject ? textOf(code, subject) : '';
    return [{ at, line, values, subject, isList: !subject || text === 'in', text: `${asked} ${values.join()}` }];
  };
  const comparisons = tokensIn(code, range).flatMap(({ text, gap }, index) => {
    const at = range.start + index;
    if (!(isShell ? SHELL_EQUALS.test(text) && gap !== '' : EQUALS.test(text))) return [];
    const end = at - Number(code.tokens[at - 1]?.text === 'not');
    const left = { start: isShell ? at - 1 : scanBack(code, end, AROUND), end };
    const right = { start: at + 1, end: isShell ? at + 2 : scanForward(code, at + 1, AROUND) };
    if (text !== 'in') return [...equality(at, right, left), ...equality(at, left, right)];
    const isLoop = code.tokens[scanBack(code, at, ['for', 'in']) - 1]?.text === 'for';
    return isLoop ? [] : equality(at, right, left);
  });
  const cases = branchesIn(code, range).filter(({ kind }) => kind === 'case');
  return [...comparisons, ...cases.flatMap(({ condition }) => equality(condition.start, condition))];
}

/** The parent's version of the function already tells such values apart, by a chain, a switch or a table. */
function joinsSeries({ subject }: Equality, oldBodies: readonly Range[], before: Code, after: Code): boolean {
  const asked = subject && textOf(after, subject);
  return oldBodies.some(
    (body) =>
      branchesIn(before, body).some(({ kind }) => kind === 'case') ||
      textOf(before, body).includes(`. get ( ${asked} `) ||
      equalitiesIn(before, body).some(
        (old) => !old.values.every(isEdge) && (!asked || (old.subject && textOf(before, old.subject) === asked)),
      ),
  );
}

/** A keyword selects a computation. This comparison is itself the result, or leads straight to a literal or an error. */
function onlyAnswers(code: Code, at: number, body: Range): boolean {
  if (code.language === 'shell') return false;
  const branches = branchesIn(code, body);
  const branch = branches.findLast(({ condition }) => condition.start <= at && at < condition.end);
  if (!branch) {
    const start = scanBack(code, at, ['=>']);
    return code.tokens[start]?.text === 'return' || code.tokens[start - 1]?.text === '=>';
  }
  if (branch.kind === 'case' || / (?:and|&&|not|!==?) /.test(textOf(code, branch.condition))) return false;
  const { start, end } = branch.outcome;
  const first = code.tokens[start]?.text ?? '';
  if (/^(?:raise|throw|panic)$/.test(first)) return true;
  const result = { start: start + 1, end: Math.min(end, scanForward(code, start + 1)) };
  // Any other literal is judged as a special case, which knows a new name from a wrong answer.
  return first === 'return' && literalAt(code, result, new Map())?.every(isEdge) === true;
}
