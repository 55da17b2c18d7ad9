import type { Expression, NodeOf } from '../../../syntax/python/ast';
import { lastName, operandsOf } from '../../../syntax/python/walk';
import { callExternal, callMethod, flagName } from './calls';
import { keyOf, type PythonState } from './state';
import { environmentKey, environmentValue, externalValue, pathAttribute } from './library';
import { applyOperator, negate } from './operators';
import * as values from './values';
import { constant, flag, isFlag, list, NONE, numberOf, text, textOf, truthOf, UNKNOWN } from './values';
import type { Arguments, Value } from './values';

export const RETURNED = '.returned';
const MUTATORS = /^(append|extend|insert|add|update|pop|remove|clear|setdefault|sort|reverse)$/;

export function evaluate(python: PythonState, node: Expression): Value {
  const { machine } = python;
  if (!machine.running) return UNKNOWN;
  const value = machine.step(node, () => compute(python, node));
  const isLocalCall =
    node.kind === 'call' && node.callee.kind === 'name' && python.read(node.callee.name).kind === 'function';
  const isReference = isLocalCall || node.kind === 'name' || node.kind === 'attribute' || node.kind === 'subscript';
  machine.noteMention(textOf(value), node, isReference);
  return value;
}

/** Evaluates a condition, and notes whether it looks at the deploy flag. */
export function test(python: PythonState, node: Expression): boolean | undefined {
  return truthOf(evaluateTested(python, node));
}

/** `at` is the offset of the assignment statement, where there is one. */
export function bind(python: PythonState, target: Expression, value: Value, at?: number): void {
  if (target.kind === 'name') return python.write(target.name, value, at);
  if (target.kind === 'unary') return bind(python, target.operand, UNKNOWN);
  if (target.kind === 'sequence') {
    const items = value.kind === 'list' && value.items.length === target.items.length ? value.items : [];
    return target.items.forEach((item, index) => bind(python, item, items[index] ?? UNKNOWN, at));
  }
  if (target.kind !== 'attribute' && target.kind !== 'subscript') return;
  const owner = evaluate(python, target.object);
  const key = target.kind === 'attribute' ? target.name : textOf(evaluate(python, target.index));
  if (owner.kind === 'external' && owner.name === 'os.environ' && key) python.machine.set(environmentKey(key), value);
  else if (owner.kind === 'namespace' && key) python.machine.set(keyOf(owner.scope, key), value);
  else if (owner.kind === 'record' && key && owner.fields.size < 256) {
    bind(python, target.object, { ...owner, fields: new Map(owner.fields).set(key, value) });
  } else if (owner.kind === 'record' || owner.kind === 'list') bind(python, target.object, UNKNOWN);
}

/** Runs one of the collector's own functions. Without `call`, its parameters are unknown. */
export function enter(
  python: PythonState,
  { definition, scope }: Value & { kind: 'function' },
  call?: Arguments,
): Value {
  const { machine } = python;
  if (python.active.has(definition) || (call && !machine.canRepeat)) {
    machine.doubt();
    return UNKNOWN;
  }
  python.active.add(definition);
  python.entered.add(definition);
  const isCommand = definition.decorators.length > 0;
  const body = python.within(scope, () => {
    definition.parameters.forEach(({ name, fallback }, index) => {
      const given = call?.keywords.get(name) ?? call?.args[index] ?? (isCommand ? python.options.get(name) : undefined);
      const value = given ?? (call && fallback && !call.keywords.has('*') ? evaluate(python, fallback) : UNKNOWN);
      python.write(name.replaceAll('*', ''), name.startsWith('*') ? UNKNOWN : value);
    });
    machine.repeat(['return'], () => {
      python.execute(definition.body);
      if (machine.running) python.write(RETURNED, NONE);
    });
  });
  python.active.delete(definition);
  return machine.get(keyOf(body, RETURNED)) ?? UNKNOWN;
}

function evaluateTested(python: PythonState, node: Expression): Value {
  const value = evaluate(python, node);
  if (isFlag(value) || lastName(node).toLowerCase() === flagName(python)) python.machine.flagTested = true;
  return value;
}

function compute(python: PythonState, node: Expression): Value {
  const inner = (operand: Expression): Value => evaluate(python, operand);
  switch (node.kind) {
    case 'name':
      return python.read(node.name);
    case 'constant':
      return constant(node.value);
    case 'string': {
      const parts = node.parts.map((part) => (typeof part === 'string' ? text(part) : inner(part)));
      return text(values.allTexts(parts, values.shown)?.join(''));
    }
    case 'attribute':
      return attributeOf(python, inner(node.object), node.name);
    case 'subscript':
      return subscript(python, node);
    case 'call':
      return call(python, node);
    case 'binary':
      return node.operator === 'and' || node.operator === 'or' ? shortCircuit(python, node) : binary(python, node);
    case 'unary': {
      const operand = node.operator === 'not' ? evaluateTested(python, node.operand) : inner(node.operand);
      if (node.operator === 'not') return (isFlag(operand) ? flag : constant)(negate(truthOf(operand)));
      const number = numberOf(operand);
      return node.operator === '-' && number !== undefined ? constant(-number) : UNKNOWN;
    }
    case 'conditional': {
      const condition = test(python, node.test);
      if (condition !== undefined) return inner(condition ? node.whenTrue : node.whenFalse);
      if (python.machine.flagTested) python.machine.doubt();
      const [whenTrue, whenFalse] = [inner(node.whenTrue), inner(node.whenFalse)];
      return values.areEqual(whenTrue, whenFalse) ? whenTrue : UNKNOWN;
    }
    case 'sequence': {
      const items = spread(python, node.items);
      return items ? list(items) : UNKNOWN;
    }
    case 'dictionary': {
      const entries = node.entries.map(({ key, value }) => [textOf(inner(key)), inner(value)] as const);
      const named = entries.filter((entry): entry is [string, Value] => entry[0] !== undefined);
      return named.length === entries.length ? { kind: 'record', fields: new Map(named) } : UNKNOWN;
    }
    case 'walrus': {
      const value = inner(node.value);
      bind(python, node.target, value);
      return value;
    }
    default:
      // The inside of a lambda or a comprehension may never run, so only a survey looks there.
      if (python.machine.run.purpose === 'survey') operandsOf(node).forEach(inner);
      else if (mentionsFlag(python, node)) python.machine.flagTested = true;
      return UNKNOWN;
  }
}

function mentionsFlag(python: PythonState, node: Expression): boolean {
  if (node.kind === 'string') return node.parts.includes(python.machine.run.settings.deployFlag);
  return lastName(node) === flagName(python) || operandsOf(node).some((operand) => mentionsFlag(python, operand));
}

function shortCircuit(python: PythonState, node: NodeOf<'binary'>): Value {
  const decisive = node.operator === 'or';
  const left = evaluateTested(python, node.left);
  if (truthOf(left) === decisive) return left;
  const right = evaluateTested(python, node.right);
  if (truthOf(left) !== undefined) return right;
  return right.kind === 'constant' && truthOf(right) === decisive ? right : UNKNOWN;
}

function binary(python: PythonState, node: NodeOf<'binary'>): Value {
  const { machine } = python;
  const [left, right] = [evaluate(python, node.left), evaluate(python, node.right)];
  const isAboutFlag = [left, right].some((side) => isFlag(side) || textOf(side) === machine.run.settings.deployFlag);
  const asksEnvironment = right.kind === 'external' && right.name === 'os.environ' && node.operator.endsWith('in');
  const result =
    asksEnvironment && left.kind === 'text'
      ? constant((environmentValue(left.text, machine) !== undefined) === (node.operator === 'in'))
      : applyOperator(node.operator, left, right);
  if (!isAboutFlag || result.kind === 'text') return result;
  if (result.kind === 'unknown') machine.flagTested = true;
  return flag(truthOf(result));
}

function attributeOf(python: PythonState, owner: Value, name: string): Value {
  switch (owner.kind) {
    case 'external':
      return externalValue(`${owner.name}.${name}`, python.machine);
    case 'text':
      return pathAttribute(owner.text, name);
    case 'record':
      return owner.fields.get(name) ?? UNKNOWN;
    case 'namespace':
      return python.memberOf(owner.scope, name);
    default:
      return UNKNOWN;
  }
}

function subscript(python: PythonState, { object, index }: NodeOf<'subscript'>): Value {
  const { machine } = python;
  const owner = evaluate(python, object);
  if (index.kind === 'slice') {
    const [from, to] = [index.from, index.to].map((bound) => bound && (numberOf(evaluate(python, bound)) ?? NaN));
    if (Number.isNaN(from) || Number.isNaN(to)) return UNKNOWN;
    return owner.kind === 'list' ? list(owner.items.slice(from, to)) : text(textOf(owner)?.slice(from, to));
  }
  const key = evaluate(python, index);
  const position = numberOf(key);
  if (owner.kind === 'list' && position !== undefined) return owner.items.at(position) ?? UNKNOWN;
  if (key.kind !== 'text') return UNKNOWN;
  if (key.text === machine.run.settings.deployFlag) machine.flagTested = true;
  if (owner.kind === 'record') return owner.fields.get(key.text) ?? UNKNOWN;
  if (owner.kind !== 'external' || owner.name !== 'os.environ') return UNKNOWN;
  const value = environmentValue(key.text, machine);
  if (!value && python.trying > 0 && machine.running && machine.run.purpose !== 'survey') machine.flow = 'raise';
  return value ?? UNKNOWN;
}

/** Undefined when a `*items` has an unknown length. */
function spread(python: PythonState, nodes: readonly Expression[]): Value[] | undefined {
  const groups = nodes.map((node) => {
    if (node.kind !== 'unary' || !node.operator.startsWith('*')) return [evaluate(python, node)];
    const items = evaluate(python, node.operand);
    return items.kind === 'list' ? items.items : undefined;
  });
  return groups.every((group) => group !== undefined) ? groups.flat() : undefined;
}

function call(python: PythonState, node: NodeOf<'call'>): Value {
  const { callee } = node;
  const receiver = callee.kind === 'attribute' ? evaluate(python, callee.object) : undefined;
  const target = receiver ? attributeOf(python, receiver, lastName(callee)) : evaluate(python, callee);
  const args = spread(python, node.args);
  const keywords = new Map(Array.from(node.keywords, ([name, value]) => [name, evaluate(python, value)]));
  // The key `*` says that unseen arguments may override any default.
  const given: Arguments = args ? { args, keywords } : { args: [UNKNOWN], keywords: keywords.set('*', UNKNOWN) };
  if (!python.machine.running) return UNKNOWN;
  const isMethod = receiver?.kind === 'namespace' && receiver.scope.outer !== undefined;
  if (target.kind === 'function' && !isMethod) return enter(python, target, given);
  if (target.kind === 'external') return callExternal(python, target.name, given, node);
  if (callee.kind === 'attribute' && receiver && receiver.kind !== 'namespace') {
    const isContainer = receiver.kind === 'list' || receiver.kind === 'record';
    if (isContainer && MUTATORS.test(callee.name)) bind(python, callee.object, UNKNOWN);
    return callMethod(python, receiver, callee.name, given, node);
  }
  // Objects are not modelled, and the guard may be one of their methods.
  python.machine.doubt();
  return UNKNOWN;
}
