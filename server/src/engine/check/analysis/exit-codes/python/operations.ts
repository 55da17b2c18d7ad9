import type { Expression } from '../../../syntax/python/ast';
import { HOLE, namesTestCommand, runnerOf, SOME_TEST_COMMAND } from '../runners';
import { namesAction, namesVerdict } from '../verdict-words';
import { mentionsOutput } from './effects';
import { splitCommand, wordsOf } from './processes';
import type { PythonTracer } from './tracer';
import { list, OUTPUT, text, type Decision, type Value } from './values';

/** A value as a condition: an exit code is true when it is not zero. */
export function decisionOf(value: Value | undefined, at: Expression): Decision | undefined {
  if (value?.kind === 'code') return { kind: 'decision', run: value.run, at, form: 'verdict' };
  return value?.kind === 'decision' ? value : undefined;
}

/** Reports a decision that is kept or shown under this name. */
export function keep(tracer: PythonTracer, value: Value | undefined, name = ''): void {
  if (value?.kind === 'list') for (const item of value.items) if (item?.kind === 'decision') keep(tracer, item, name);
  if (value?.kind !== 'decision' || namesAction(name) || tracer.frame.hasReadOutput) return;
  if (value.form === 'verdict' || namesVerdict(name)) tracer.uses.addVerdict(value.at, value.run);
}

export function readsOutput(tracer: PythonTracer, node: Expression): boolean {
  return mentionsOutput(node, (name) => tracer.get(name) === OUTPUT);
}

export function unseenCommand(name: string): Value | undefined {
  return namesTestCommand(name) && name !== 'pytest' ? text(SOME_TEST_COMMAND) : undefined;
}

export function shown(tracer: PythonTracer, value: Value | undefined): string {
  keep(tracer, value);
  return value?.kind === 'text' ? value.text : HOLE;
}

/** Of values that a name may have, the one that runs tests. */
export function preferTests(values: readonly (Value | undefined)[]): Value | undefined {
  const runsTests = (value: Value | undefined): boolean =>
    runnerOf(wordsOf(value?.kind === 'text' ? splitCommand(value.text) : value)) !== undefined;
  const isResult = (value: Value | undefined): boolean => value?.kind === 'process' || value?.kind === 'code';
  return values.find(isResult) ?? values.find(runsTests) ?? values.find((value) => value !== undefined);
}

/** Arithmetic, concatenation and `%` formatting. */
export function combine(
  tracer: PythonTracer,
  operator: string,
  left: Value | undefined,
  right: Value | undefined,
): Value | undefined {
  if (left === OUTPUT || (right === OUTPUT && left?.kind !== 'text')) return OUTPUT;
  if (operator === '%' && left?.kind === 'text')
    return fill(tracer, left.text, /%[sdr]/g, right?.kind === 'list' ? right.items : [right]);
  if (operator === '/') return right?.kind === 'text' ? text(`${HOLE}/${right.text}`) : undefined;
  if (operator === '+' && (left?.kind === 'list' || right?.kind === 'list')) {
    return list([left, right].flatMap((side) => (side?.kind === 'list' ? side.items : [side])));
  }
  if (operator === '+' && (left?.kind === 'text' || right?.kind === 'text'))
    return text(shown(tracer, left) + shown(tracer, right));
  return [left, right].find((side) => side?.kind === 'code' || side?.kind === 'decision');
}

export function fill(
  tracer: PythonTracer,
  template: string,
  fields: RegExp,
  values: readonly (Value | undefined)[],
): Value {
  const texts = values.map((value) => shown(tracer, value));
  return text(template.replace(fields, () => texts.shift() ?? HOLE));
}
