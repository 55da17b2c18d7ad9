import type { Expression, NodeOf } from '../../../syntax/python/ast';
import { dottedName, lastName, literalText } from '../../../syntax/python/walk';
import { mayConcernTests } from '../runners';
import { namesClassifier } from '../verdict-words';
import { EXITS } from './effects';
import { combine, decisionOf, fill, keep, readsOutput, unseenCommand } from './operations';
import { launchOf, splitCommand, wordsOf } from './processes';
import type { PythonTracer } from './tracer';
import { list, OUTPUT, text, type Value } from './values';

/** A call whose receiver and arguments have been evaluated. */
export interface Call {
  readonly node: NodeOf<'call'>;
  readonly receiver: Value | undefined;
  readonly args: readonly (Value | undefined)[];
  readonly keywords: ReadonlyMap<string, Value | undefined>;
}

/** Calls that give back their argument, as far as these rules care. */
const TRANSPARENT =
  /^(str|abs|float|all|any|sum|list|tuple|os\.(fspath|WEXITSTATUS|waitstatus_to_exitcode)|asyncio\.(run|wait_for)|shlex\.quote|shutil\.which|(pathlib\.)?Path|pytest\.ExitCode)$/;
/** Calls that act on a condition and keep nothing. */
const CHECKS = /^(assert|expect|check|require|ensure)|retry/i;

export function callResult(
  tracer: PythonTracer,
  call: Call,
  evaluate: (node: Expression) => Value | undefined,
): Value | undefined {
  const { node, receiver, args, keywords } = call;
  const method = lastName(node.callee);
  const [head = '', ...path] = (dottedName(node.callee) ?? `.${method}`).split('.');
  const given = [...args, ...keywords.values()];
  for (const value of given) if (value?.kind === 'code') tracer.uses.addStatusUse(value.run);

  const isOwn = path.length === 0 || (path.length === 1 && !tracer.imports.has(head) && !receiver);
  const definition = isOwn ? tracer.functions.get(method) : undefined;
  if (definition) {
    // A classifier is trusted with the code once it is given the output too.
    const hasOutput = given.includes(OUTPUT) || readsOutput(tracer, node);
    const classifies =
      hasOutput && given.some((value) => value?.kind === 'code') && !given.some((value) => value?.kind === 'decision');
    if (classifies && namesClassifier(method)) return undefined;
    const result = tracer.call(
      definition,
      given.some(concernsTests) ? bindParameters(definition, call, evaluate) : undefined,
    );
    return result ?? (given.includes(OUTPUT) ? OUTPUT : undefined);
  }

  const name = [tracer.imports.get(head) ?? head, ...path].join('.');
  const [first = keywords.get('args') ?? keywords.get('cmd') ?? keywords.get('command')] = args;
  const launch = launchOf(name, node, [first, ...args.slice(1)]);
  if (launch?.raises) tracer.uses.addStatusUse((tracer.raising = launch.run));
  if (launch) return launch.result;
  if (TRANSPARENT.test(name)) return first;
  const known = libraryResult(name, call) ?? methodResult(tracer, method, call);
  if (known) return known;

  if (!EXITS.test(method) && !CHECKS.test(method)) {
    for (const value of args) keep(tracer, value);
    for (const [keyword, value] of keywords) keep(tracer, value, keyword);
  }
  if (receiver === OUTPUT || (args.includes(OUTPUT) && !/^[A-Z]/.test(method))) return OUTPUT;
  // An object that is built around the code, such as a result class, is read like the process.
  const code = /^[A-Z]/.test(method) ? args.find((value) => value?.kind === 'code') : undefined;
  if (code) return { kind: 'process', run: code.run };
  return keywords.size > 0 ? { kind: 'record', fields: keywords } : undefined;
}

function concernsTests(value: Value | undefined): boolean {
  if (value?.kind === 'text') return mayConcernTests(value.text);
  if (value?.kind === 'list') return value.items.some((item) => item?.kind === 'text' && concernsTests(item));
  return value !== undefined && value !== OUTPUT;
}

function bindParameters(
  { parameters }: NodeOf<'function'>,
  { args, keywords }: Call,
  evaluate: (node: Expression) => Value | undefined,
): Map<string, Value | undefined> {
  const own = parameters.filter(({ name }, index) => index > 0 || !/^(self|cls)$/.test(name));
  return new Map(
    own.map(({ name, fallback }, index) => {
      if (name.startsWith('*')) return [name.replaceAll('*', ''), list(args.slice(index))];
      const isGiven = index < args.length || keywords.has(name);
      return [name, isGiven ? (keywords.get(name) ?? args[index]) : fallback && evaluate(fallback)];
    }),
  );
}

function libraryResult(name: string, { node, args }: Call): Value | undefined {
  const [first, second] = args;
  switch (name) {
    case 'bool':
      return decisionOf(first, node);
    case 'int': {
      // `int(code != 0)` is an exit code again, where `int(code == 0)` is a score.
      const [argument] = node.args;
      const isExitCode = first?.kind === 'decision' && argument?.kind === 'binary' && argument.operator === '!=';
      return isExitCode ? { ...first, form: 'number' } : first;
    }
    case 'shlex.split':
      return first?.kind === 'text' ? splitCommand(first.text) : undefined;
    case 'shlex.join':
      return text(wordsOf(first).join(' '));
    case 'os.path.join':
      return text(wordsOf(list(args)).join('/'));
    case 'os.getenv':
    case 'os.environ.get':
      return second ?? unseenCommand(literalText(node.args[0]) ?? '');
    default:
      return undefined;
  }
}

function methodResult(
  tracer: PythonTracer,
  method: string,
  { node, receiver, args, keywords }: Call,
): Value | undefined {
  const [first] = args;
  switch (receiver?.kind) {
    case 'process':
      if (method === 'wait' || method === 'poll') return { kind: 'code', run: receiver.run };
      if (method === 'check_returncode') tracer.uses.addStatusUse((tracer.raising = receiver.run));
      return method === 'communicate' ? list([OUTPUT, OUTPUT]) : undefined;
    case 'text':
      if (method === 'join') return text(wordsOf(first).join(receiver.text));
      if (method === 'split') return splitCommand(receiver.text);
      if (method === 'format') return fill(tracer, receiver.text, /\{[^{}]{0,40}\}/g, [...args, ...keywords.values()]);
      return method === 'strip' ? receiver : undefined;
    case 'list':
      if (node.callee.kind === 'attribute' && (method === 'append' || method === 'extend')) {
        const longer = combine(tracer, '+', receiver, method === 'append' ? list([first]) : first);
        tracer.set(dottedName(node.callee.object) ?? '', longer);
      }
      return undefined;
    case 'decision':
      return receiver;
    default:
      return undefined;
  }
}
