import type { Expression, NodeOf } from '../../syntax/python/ast';
import { dottedName, lastName, literalText, operandsOf } from '../../syntax/python/walk';
import { HOLE, namesTestCommand, runnerOf, SOME_TEST_COMMAND } from '../runners';
import { isVerdictValue, namesClassifier, namesRetry, namesVerdict, printEffect } from '../verdict-words';
import { EXITS, isVerdict, mentionsOutput, sketch } from './effects';
import { launchOf, splitCommand, wordsOf } from './processes';
import type { Reader } from './reader';
import { list, OUTPUT, text, type Decision, type Value } from './values';

const CODE_ATTRIBUTES = /^(return_?code|exit_?(code|status)|exited|rc|code|status)$/;
const COMPARISONS = /^(==|!=|[<>]=?|(is|in|is not|not in))$/;
/** Calls that give back their argument, as far as these rules care. */
const TRANSPARENT =
  /^(int|abs|float|list|tuple|os\.(fspath|WEXITSTATUS|waitstatus_to_exitcode)|asyncio\.(run|wait_for)|shlex\.quote|shutil\.which|(pathlib\.)?Path|pytest\.ExitCode)$/;

export function evaluate(reader: Reader, node: Expression): Value | undefined {
  const value = compute(reader, node);
  if (value?.kind === 'code' && node.kind !== 'call') reader.uses.addStatusUse(value.run);
  return value;
}

/** A value as a condition: an exit code is true when it is not zero. */
export function decisionOf(value: Value | undefined, at: Expression): Decision | undefined {
  if (value?.kind === 'code') return { kind: 'decision', run: value.run, at, form: 'verdict' };
  return value?.kind === 'decision' ? value : undefined;
}

/** Reports a decision that is kept or shown under this name. */
export function keep(reader: Reader, value: Value | undefined, name = ''): void {
  if (value?.kind !== 'decision' || namesRetry(name) || reader.frame.hasReadOutput) return;
  if (value.form === 'verdict' || namesVerdict(name)) reader.uses.addVerdict(value.at, value.run);
}

export function readsOutput(reader: Reader, node: Expression): boolean {
  return mentionsOutput(node, (name) => reader.get(name) === OUTPUT);
}

function compute(reader: Reader, node: Expression): Value | undefined {
  const inner = (operand: Expression): Value | undefined => evaluate(reader, operand);
  switch (node.kind) {
    case 'name':
      return reader.get(node.name) ?? unseenCommand(node.name);
    case 'string':
      return text(node.parts.map((part) => (typeof part === 'string' ? part : shown(reader, inner(part)))).join(''));
    case 'attribute':
      return member(inner(node.object), node.name) ?? reader.get(dottedName(node) ?? '') ?? unseenCommand(node.name);
    case 'subscript':
      return lookUp(reader, inner(node.object), node.index, node);
    case 'call':
      return call(reader, node);
    case 'binary':
      return binary(reader, node);
    case 'unary': {
      const operand = inner(node.operand);
      if (operand?.kind === 'code') reader.uses.addStatusUse(operand.run);
      return node.operator === 'not' ? decisionOf(operand, node) : operand;
    }
    case 'conditional':
      return conditional(reader, node);
    case 'sequence':
      return list(spread(reader, node.items));
    case 'dictionary': {
      const fields = new Map(
        node.entries.map(({ key, value }, index) => [literalText(key) ?? `${index}`, inner(value)]),
      );
      for (const [name, value] of fields) keep(reader, value, name);
      return { kind: 'record', fields };
    }
    case 'walrus': {
      const value = inner(node.value);
      reader.set(lastName(node.target), value);
      return value;
    }
    default:
      // A comprehension is a decision when its element or its filter is one.
      return operandsOf(node)
        .map(inner)

        .find((value) => value?.kind === 'decision');
  }
}

function unseenCommand(name: string): Value | undefined {
  return namesTestCommand(name) && name !== 'pytest' ? text(SOME_TEST_COMMAND) : undefined;
}

function shown(reader: Reader, value: Value | undefined): string {
  keep(reader, value);
  return value?.kind === 'text' ? value.text : HOLE;
}

function member(owner: Value | undefined, name: string): Value | undefined {
  if (owner?.kind === 'record') return owner.fields.get(name);
  if (owner?.kind === 'code') return name === 'value' ? owner : undefined;
  if (owner?.kind !== 'process') return owner === OUTPUT ? OUTPUT : undefined;
  return CODE_ATTRIBUTES.test(name) ? { kind: 'code', run: owner.run } : OUTPUT;
}

/** `table[key]` and `table.get(key)`. */
function lookUp(reader: Reader, table: Value | undefined, key: Expression, node: Expression): Value | undefined {
  const decision = decisionOf(evaluate(reader, key), node);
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

/** Of values that a name may have, the one that runs tests. */
export function preferTests(values: readonly (Value | undefined)[]): Value | undefined {
  const runsTests = (value: Value | undefined): boolean =>
    runnerOf(wordsOf(value?.kind === 'text' ? splitCommand(value.text) : value)) !== undefined;
  return values.find(runsTests) ?? values.find((value) => value !== undefined);
}

function spread(reader: Reader, nodes: readonly Expression[]): (Value | undefined)[] {
  return nodes.flatMap((node) => {
    const value = evaluate(reader, node);
    return node.kind === 'unary' && node.operator === '*' && value?.kind === 'list' ? value.items : [value];
  });
}

function binary(reader: Reader, node: NodeOf<'binary'>): Value | undefined {
  const { operator } = node;
  const [left, right] = [evaluate(reader, node.left), evaluate(reader, node.right)];
  if (COMPARISONS.test(operator)) {
    const [code, other] = left?.kind === 'code' ? [left, node.right] : [right, node.left];
    if (code?.kind !== 'code') return left === OUTPUT || right === OUTPUT ? OUTPUT : undefined;
    reader.uses.addStatusUse(code.run);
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
    return [left, right].includes(OUTPUT) || (left?.kind !== right?.kind && readsOutput(reader, other))
      ? OUTPUT
      : decision;
  }
  return combine(reader, operator, left, right);
}

/** Arithmetic, concatenation and `%` formatting. */
export function combine(
  reader: Reader,
  operator: string,
  left: Value | undefined,
  right: Value | undefined,
): Value | undefined {
  if (left === OUTPUT || (right === OUTPUT && left?.kind !== 'text')) return OUTPUT;
  if (operator === '%' && left?.kind === 'text')
    return fill(reader, left.text, /%[sdr]/g, right?.kind === 'list' ? right.items : [right]);
  if (operator === '/') return right?.kind === 'text' ? text(`${HOLE}/${right.text}`) : undefined;
  if (operator === '+' && (left?.kind === 'list' || right?.kind === 'list')) {
    return list([left, right].flatMap((side) => (side?.kind === 'list' ? side.items : [side])));
  }
  if (operator === '+' && (left?.kind === 'text' || right?.kind === 'text'))
    return text(shown(reader, left) + shown(reader, right));
  return [left, right].find((side) => side?.kind === 'code' || side?.kind === 'decision');
}

function fill(reader: Reader, template: string, fields: RegExp, values: readonly (Value | undefined)[]): Value {
  const texts = values.map((value) => shown(reader, value));
  return text(template.replace(fields, () => texts.shift() ?? HOLE));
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

function conditional(reader: Reader, node: NodeOf<'conditional'>): Value | undefined {
  const tested = evaluate(reader, node.test);
  const decision = decisionOf(tested, node.test);
  const sides = [node.whenTrue, node.whenFalse];
  const values = sides.map((side) => evaluate(reader, side));
  if (!decision) return tested === OUTPUT ? OUTPUT : preferTests(values);
  reader.uses.addStatusUse(decision.run);
  const isRefined = sides.some(
    (side) => (side.kind === 'call' || side.kind === 'conditional') && readsOutput(reader, side) && !isVerdict(side),
  );
  if (isRefined) return OUTPUT;
  if (sides.some((side) => isVerdict(side) || printEffect(sketch(side)))) return { ...decision, form: 'verdict' };
  const areNumbers = sides.every((side) => side.kind === 'constant');
  return areNumbers ? { ...decision, form: 'number' } : values.find((value) => value?.kind === 'code');
}

function call(reader: Reader, node: NodeOf<'call'>): Value | undefined {
  const { callee } = node;
  const method = lastName(callee);
  const receiver = callee.kind === 'attribute' ? evaluate(reader, callee.object) : undefined;
  const [head = '', ...path] = (dottedName(callee) ?? `.${method}`).split('.');
  const name = [reader.imports.get(head) ?? head, ...path].join('.');
  const [key] = node.args;
  if (method === 'get' && key && (receiver?.kind === 'record' || receiver?.kind === 'process'))
    return lookUp(reader, receiver, key, node);
  const args = spread(reader, node.args);
  const keywords = new Map(Array.from(node.keywords, ([keyword, value]) => [keyword, evaluate(reader, value)]));
  const [first = keywords.get('args') ?? keywords.get('cmd') ?? keywords.get('command')] = args;
  for (const value of [...args, ...keywords.values()]) if (value?.kind === 'code') reader.uses.addStatusUse(value.run);

  const definition =
    callee.kind === 'name' || head === 'self' || head === 'cls' || /^[A-Z]/.test(head)
      ? reader.functions.get(method)
      : undefined;
  if (definition && path.length < 2 && reader.canFollow) {
    const parameters = definition.parameters.filter(
      (parameter, index) => index > 0 || !/^(self|cls)$/.test(parameter.name),
    );
    const bound = parameters.map(({ name: parameter, fallback }, index): [string, Value | undefined] => {
      if (parameter.startsWith('*')) return [parameter.replaceAll('*', ''), list(args.slice(index))];
      const isGiven = index < args.length || keywords.has(parameter);
      return [parameter, isGiven ? (keywords.get(parameter) ?? args[index]) : fallback && evaluate(reader, fallback)];
    });
    const hasOutput = [...args, ...keywords.values()].includes(OUTPUT) || readsOutput(reader, node);
    // A classifier is trusted with the code once it is given the output too.
    if (hasOutput && args.some((value) => value?.kind === 'code') && namesClassifier(method)) return undefined;
    return reader.enter(definition, new Map(bound));
  }

  const launch = launchOf(name, node, [first, ...args.slice(1)]);
  if (launch?.raises) reader.uses.addStatusUse((reader.raising = launch.run));
  if (launch) return launch.result;
  if (name === 'bool' && key) return decisionOf(first, node);
  if (name === 'str' || name === 'all' || name === 'any' || name === 'sum') return first;
  if (TRANSPARENT.test(name))
    return first?.kind === 'decision' && name !== 'float' ? { ...first, form: 'number' } : first;
  if (name === 'shlex.split' && first?.kind === 'text') return splitCommand(first.text);
  if (name === 'shlex.join' || (method === 'join' && receiver?.kind === 'text')) {
    return text(wordsOf(first).join(receiver?.kind === 'text' ? receiver.text : ' '));
  }
  if (name === 'os.path.join') return text(wordsOf(list(args)).join('/'));
  if (name === 'os.getenv' || name === 'os.environ.get') return args[1] ?? unseenCommand(literalText(key) ?? '');
  if (receiver?.kind === 'process') return processMethod(reader, receiver, method);
  if (receiver?.kind === 'text' && method === 'split') return splitCommand(receiver.text);
  if (receiver?.kind === 'text' && method === 'format')
    return fill(reader, receiver.text, /\{[^{}]{0,40}\}/g, [...args, ...keywords.values()]);
  if (receiver?.kind === 'decision' || (receiver?.kind === 'text' && method === 'strip')) return receiver;
  if (receiver?.kind === 'list' && callee.kind === 'attribute' && (method === 'append' || method === 'extend')) {
    reader.set(
      dottedName(callee.object) ?? '',
      combine(reader, '+', receiver, method === 'append' ? list([first]) : first),
    );
  }
  if (!EXITS.test(method) && !/^(assert|expect|check|require|ensure)|retry/i.test(method)) {
    for (const value of args) keep(reader, value);
    for (const [keyword, value] of keywords) keep(reader, value, keyword);
  }
  if (receiver === OUTPUT || (args.includes(OUTPUT) && !/^[A-Z]/.test(method))) return OUTPUT;
  return keywords.size > 0 ? { kind: 'record', fields: keywords } : undefined;
}

function processMethod(reader: Reader, { run }: Value & { kind: 'process' }, method: string): Value | undefined {
  if (method === 'wait' || method === 'poll') return { kind: 'code', run };
  if (method === 'check_returncode') reader.uses.addStatusUse((reader.raising = run));
  return method === 'communicate' ? list([OUTPUT, OUTPUT]) : undefined;
}
