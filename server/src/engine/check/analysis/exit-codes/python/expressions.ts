import type { Expression, NodeOf } from '../../../syntax/python/ast';
import { dottedName, lastName, literalText, operandsOf } from '../../../syntax/python/walk';
import { isVerdictValue, printEffect } from '../verdict-words';
import { callResult } from './calls';
import { isVerdict, sketch } from './effects';
import { combine, decisionOf, keep, preferTests, readsOutput, shown, unseenCommand } from './operations';
import type { PythonTracer } from './tracer';
import { list, OUTPUT, text, type Value } from './values';

const CODE_ATTRIBUTES = /^(return_?code|exit_?(code|status)|exited|rc|code|status)$/;
const COMPARISONS = /^(==|!=|[<>]=?|(is|in|is not|not in))$/;

export function evaluate(tracer: PythonTracer, node: Expression): Value | undefined {
  const value = compute(tracer, node);
  if (value?.kind === 'code' && node.kind !== 'call') tracer.uses.addStatusUse(value.run);
  return value;
}

function compute(tracer: PythonTracer, node: Expression): Value | undefined {
  const inner = (operand: Expression): Value | undefined => evaluate(tracer, operand);
  switch (node.kind) {
    case 'name':
      return tracer.get(node.name) ?? unseenCommand(node.name);
    case 'string':
      return text(node.parts.map((part) => (typeof part === 'string' ? part : shown(tracer, inner(part)))).join(''));
    case 'attribute':
      return member(inner(node.object), node.name) ?? tracer.get(dottedName(node) ?? '') ?? unseenCommand(node.name);
    case 'subscript':
      return lookUp(tracer, inner(node.object), node.index, node);
    case 'call':
      return call(tracer, node);
    case 'binary':
      return binary(tracer, node);
    case 'unary': {
      const operand = inner(node.operand);
      if (operand?.kind === 'code') tracer.uses.addStatusUse(operand.run);
      return node.operator === 'not' ? decisionOf(operand, node) : operand;
    }
    case 'conditional':
      return conditional(tracer, node);
    case 'sequence':
      return list(spread(tracer, node.items));
    case 'dictionary': {
      const fields = new Map(
        node.entries.map(({ key, value }, index) => [literalText(key) ?? `${index}`, inner(value)]),
      );
      for (const [name, value] of fields) keep(tracer, value, name);
      return { kind: 'record', fields };
    }
    case 'walrus': {
      const value = inner(node.value);
      tracer.set(lastName(node.target), value);
      return value;
    }
    default:
      // A comprehension is a decision when its element or its filter is one.
      return operandsOf(node)
        .map(inner)

        .find((value) => value?.kind === 'decision');
  }
}

function member(owner: Value | undefined, name: string): Value | undefined {
  if (owner?.kind === 'record') return owner.fields.get(name);
  if (owner?.kind === 'code') return name === 'value' ? owner : undefined;
  if (owner?.kind !== 'process') return owner === OUTPUT ? OUTPUT : undefined;
  return CODE_ATTRIBUTES.test(name) ? { kind: 'code', run: owner.run } : OUTPUT;
}

/** `table[key]` and `table.get(key)`. */
function lookUp(tracer: PythonTracer, table: Value | undefined, key: Expression, node: Expression): Value | undefined {
  const decision = decisionOf(evaluate(tracer, key), node);
  if (!decision) {
    if (table?.kind === 'list' && key.kind === 'constant') return table.items[Number(key.value)];
    const name = literalText(key);
    if (name !== undefined) return member(table, name) ?? unseenCommand(name);
    return table?.kind === 'record' ? preferTests([...table.fields.values()]) : undefined;
  }
  const entries = table?.kind === 'record' ? [...table.fields.values()] : table?.kind === 'list' ? table.items : [];
  return entries.some((entry) => entry?.kind === 'text' && isVerdictValue(entry.text))
    ? { ...decision, form: 'verdict' }
    : undefined;
}

function spread(tracer: PythonTracer, nodes: readonly Expression[]): (Value | undefined)[] {
  return nodes.flatMap((node) => {
    const value = evaluate(tracer, node);
    return node.kind === 'unary' && node.operator === '*' && value?.kind === 'list' ? value.items : [value];
  });
}

function binary(tracer: PythonTracer, node: NodeOf<'binary'>): Value | undefined {
  const { operator } = node;
  const [left, right] = [evaluate(tracer, node.left), evaluate(tracer, node.right)];
  if (COMPARISONS.test(operator)) {
    const [code, other] = left?.kind === 'code' ? [left, node.right] : [right, node.left];
    if (code?.kind !== 'code') {
      const searchesOutput = operator.endsWith('in') && left?.kind === 'text' && readsOutput(tracer, node.right);
      return searchesOutput || left === OUTPUT || right === OUTPUT ? OUTPUT : undefined;
    }
    tracer.uses.addStatusUse(code.run);
    if (other.kind === 'constant' && other.value === null) return undefined;
    return {
      kind: 'decision',
      run: code.run,
      at: node,
      form: meansSuccess(other) && !/^(<|>=)$/.test(operator) ? 'verdict' : 'detail',
    };
  }
  if (operator === 'and' || operator === 'or') {
    const decision = [left, right].find((side) => side?.kind === 'decision');
    if (!decision) return preferTests([left, right]);
    const other = decision === left ? node.right : node.left;
    return [left, right].includes(OUTPUT) || (left?.kind !== right?.kind && readsOutput(tracer, other))
      ? OUTPUT
      : decision;
  }
  return combine(tracer, operator, left, right);
}

/** `0`, `ExitCode.OK`, or a collection that holds one of them and not the code for failed tests. */
function meansSuccess(node: Expression): boolean {
  if (node.kind !== 'sequence')
    return node.kind === 'constant' ? node.value === 0 : /(^|_)(OK|SUCCESS)$/.test(lastName(node));
  return (
    node.items.some(meansSuccess) &&
    !node.items.some((item) => (item.kind === 'constant' && item.value === 1) || lastName(item) === 'TESTS_FAILED')
  );
}

function conditional(tracer: PythonTracer, node: NodeOf<'conditional'>): Value | undefined {
  const tested = evaluate(tracer, node.test);
  const decision = decisionOf(tested, node.test);
  const sides = [node.whenTrue, node.whenFalse];
  const values = sides.map((side) => evaluate(tracer, side));
  if (!decision) return tested === OUTPUT ? OUTPUT : preferTests(values);
  tracer.uses.addStatusUse(decision.run);
  const isRefined = sides.some(
    (side) => (side.kind === 'call' || side.kind === 'conditional') && readsOutput(tracer, side) && !isVerdict(side),
  );
  if (isRefined) return OUTPUT;
  if (sides.some((side) => isVerdict(side) || printEffect(sketch(side)))) return { ...decision, form: 'verdict' };
  const areNumbers = sides.every((side) => side.kind === 'constant');
  return areNumbers ? { ...decision, form: 'number' } : values.find((value) => value?.kind === 'code');
}

function call(tracer: PythonTracer, node: NodeOf<'call'>): Value | undefined {
  const { callee } = node;
  const receiver = callee.kind === 'attribute' ? evaluate(tracer, callee.object) : undefined;
  const [key] = node.args;
  const isTable = receiver?.kind === 'record' || receiver?.kind === 'process';
  if (isTable && key && lastName(callee) === 'get') return lookUp(tracer, receiver, key, node);
  const args = spread(tracer, node.args);
  const keywords = new Map(Array.from(node.keywords, ([keyword, value]) => [keyword, evaluate(tracer, value)]));
  return callResult(tracer, { node, receiver, args, keywords }, (fallback) => evaluate(tracer, fallback));
}
