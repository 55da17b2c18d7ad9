import type { Block, Expression, Node, NodeOf } from '../../../syntax/python/ast';
import { dottedName, lastName, literalText, operandsOf, walk } from '../../../syntax/python/walk';
import { HOLE } from '../runners';
import * as words from '../verdict-words';
import type { Effect } from '../verdict-words';

export const EXITS = /^(_?exit|quit|SystemExit|Exit|die|abort|fatal|fail)$/;
const PRINTERS = /^(_?print\w*|c?echo|secho|cprint|debug|info|warn|warning|error|exception|critical|success|log\w*)$/;
const OUTPUT_NAMES = /(^|_)(std(out|err)|out|output|logs?|report|junit|summary)(_(?!dir|folder)|$)/i;

/**
 * What the statements of one branch do. `isOutput` tells whether a name holds a test run's output, and
 * `steering` lists the names that only choose an exit.
 */
export function effectsOf(block: Block, isOutput: (name: string) => boolean, steering?: ReadonlySet<string>): Effect[] {
  const effects: Effect[] = [];
  const consults = (node: Expression): boolean => mentionsOutput(node, isOutput);
  const onlySteers = (target: Expression): boolean =>
    target.kind === 'name' && steering?.has(target.name) === true && !words.claimsVerdict(target.name);
  walk(block, (node) => {
    if (node.kind === 'raise' || node.kind === 'assert') effects.push('aborts');
    if (node.kind === 'if' && node.branches.some(({ test, body }) => consults(test) && !onlyPrints(body)))
      effects.push('reads-output');
    if (
      node.kind === 'conditional' &&
      consults(node.test) &&
      [node.whenTrue, node.whenFalse].some((side) => isVerdict(side))
    ) {
      effects.push('reads-output');
    }
    if (node.kind === 'call' && words.namesClassifier(lastName(node.callee)) && consults(node))
      effects.push('reads-output');
    const tally = tallyOf(node);
    if (tally && words.namesVerdict(tally) && !(steering?.has(tally) && words.namesFailures(tally)))
      effects.push('stores');
    if (node.kind === 'call') effects.push(...effectsOfCall(node));
    if (node.kind === 'return' && node.value) effects.push(...effectsOfReturn(node.value));
    if (node.kind === 'assign' && node.targets.some((target) => !onlySteers(target) && storesVerdict(target, node)))
      effects.push('stores');
    // Output that is only summarised inside a finished verdict has decided nothing.
    const isFinished =
      (node.kind === 'dictionary' || node.kind === 'sequence' || node.kind === 'call') && isVerdict(node);
    return node.kind !== 'function' && node.kind !== 'raise' && !isFinished;
  });
  return effects;
}

export function mentionsOutput(node: Expression, isOutput: (name: string) => boolean): boolean {
  const name = lastName(node);
  return (
    OUTPUT_NAMES.test(name) ||
    (node.kind === 'name' && isOutput(name)) ||
    operandsOf(node).some((operand) => mentionsOutput(operand, isOutput))
  );
}

/** Whether an expression spells a verdict: `"pass"`, `Verdict.FAILED`, `True`, or a record or tuple that holds one. */
export function isVerdict(node: Expression, booleansCount = true): boolean {
  const isField = (name: string, value: Expression): boolean =>
    isVerdict(value, words.mayNameVerdict(name)) ||
    (value.kind === 'constant' && value.value !== null && words.claimsVerdict(name));
  switch (node.kind) {
    case 'constant':
      return booleansCount && typeof node.value === 'boolean';
    case 'string':
      return words.isVerdictValue(sketch(node)) || (booleansCount && words.isBooleanWord(sketch(node)));
    case 'name':
    case 'attribute':
      return (
        /^[A-Z_]+$/.test(node.name) &&
        words.isVerdictValue(node.name) &&
        !/^(EXIT|EX|RC)_|^(RED|GREEN)$/.test(node.name)
      );
    case 'sequence':
      return node.items.some((item) => isVerdict(item, booleansCount));
    case 'dictionary':
      return node.entries.some(({ key, value }) => isField(literalText(key) ?? '', value));
    case 'call':
      return (
        node.args.some((arg) =>
          isVerdict(arg, booleansCount && /^[A-Z]|record|sign|save|append|verdict/.test(lastName(node.callee))),
        ) ||
        [...node.keywords].some(
          ([name, value]) => !/^(exist|missing)_ok$|colou?r|^fg$|style/.test(name) && isField(name, value),
        )
      );
    default:
      return false;
  }
}

/** The name of the count or list that `name += x` or `name.append(x)` adds to. */
export function tallyOf(node: Node): string | undefined {
  if (node.kind === 'assign') return node.operator === '+' && node.targets[0] ? labelOf(node.targets[0]) : undefined;
  const callee = node.kind === 'call' ? node.callee : undefined;
  return callee?.kind === 'attribute' && /^(append|add)$/.test(callee.name) ? labelOf(callee.object) : undefined;
}

/** The name that an assignment's target gives its value. */
export function labelOf(target: Expression): string {
  return target.kind === 'subscript' ? (literalText(target.index) ?? lastName(target.object)) : lastName(target);
}

/** A string's text, with a hole for each part that is computed. */
export function sketch(node: Expression): string {
  if (node.kind === 'binary') return `${sketch(node.left)} ${sketch(node.right)}`;
  if (node.kind === 'call' && node.callee.kind === 'attribute' && node.callee.name === 'format')
    return sketch(node.callee.object);
  return node.kind === 'string' ? node.parts.map((part) => (typeof part === 'string' ? part : HOLE)).join('') : HOLE;
}

function onlyPrints(block: Block): boolean {
  const prints = (node: Node): boolean =>
    node.kind === 'expression' && node.value.kind === 'call' && isPrint(node.value) && !isVerdict(node.value);
  return block.every(prints);
}

function isPrint({ callee }: NodeOf<'call'>): boolean {
  return PRINTERS.test(lastName(callee)) || /^sys\.std(out|err)\.write$/.test(dottedName(callee) ?? '');
}

function effectsOfCall(call: NodeOf<'call'>): Effect[] {
  const { callee, args, keywords } = call;
  const name = lastName(callee);
  const [first] = args;
  if (EXITS.test(name)) return first?.kind === 'constant' && first.value === 0 ? [] : ['aborts'];
  const printed = words.printEffect(args.map(sketch).join(' '));
  if (isPrint(call)) {
    const stream = keywords.get('file');
    const isForPeople =
      !/print|echo|write/.test(name) || [stream, callee].some((node) => node && dottedName(node)?.includes('stderr'));
    if (isForPeople) return printed ? ['prints-sentence'] : [];
    if (printed && stream && lastName(stream) !== 'stdout') return ['stores'];
    if (printed) return [printed];
    return args.some((arg) => isVerdict(arg)) ? ['prints-token'] : [];
  }
  const owner = callee.kind === 'attribute' ? labelOf(callee.object) : '';
  const isMark = /^_?(mark|record|set|sign|save|report)_/.test(name) && words.namesVerdict(name);
  const isWritten = /^write(_text)?$/.test(name) && printed !== undefined && !/log/i.test(owner);
  const isStyling = /colou?r|style|^(get|startswith|endswith|count|find|search|match|join|format)$/i.test(name);
  if (isMark || isWritten || (!isStyling && isVerdict(call))) return ['stores'];
  return printed && !isStyling ? ['prints-sentence'] : [];
}

function effectsOfReturn(value: Expression): Effect[] {
  if (isVerdict(value)) return ['stores'];
  const isZero = value.kind === 'constant' && !value.value;
  if (value.kind === 'string') return words.printEffect(sketch(value)) ? ['prints-sentence'] : [];
  return isZero ? [] : ['aborts'];
}

function storesVerdict(target: Expression, { value, operator }: NodeOf<'assign'>): boolean {
  const name = labelOf(target);
  if (words.namesAction(name) || /colou?r|style|msg|message/i.test(name)) return false;
  if (operator !== undefined) return false;
  if (value.kind === 'constant' && typeof value.value === 'number')
    return words.claimsVerdict(name) || /score/.test(name);
  return isVerdict(value, words.mayNameVerdict(name) || target.kind === 'subscript' || target.kind === 'sequence');
}
