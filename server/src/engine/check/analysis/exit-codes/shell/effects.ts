import type { Assignment, Block, CommandOf, Word } from '../../../syntax/shell/program/ast';
import { findAll, literalText, nameOf, partsIn, walk, wordsOf } from '../../../syntax/shell/program/walk';
import { HOLE } from '../runners';
import * as words from '../verdict-words';
import type { Effect } from '../verdict-words';

export const TESTS = /^(\[\[?|\(\(|test)$/;
const PRINTERS = /^(echo|printf|cat|print\w*|log\w*|_?(info|warn|warning|error|err|success|say|msg|note))$/;
const ABORTS = /(^|_)(die|fatal|abort|bail|exit)(_|$)|^false$/;
const OUTPUT_READERS = /^(grep|egrep|rg|awk|jq|xmllint)$/;

/** How a whole script uses its variables, which tells a verdict from a flag that only steers an exit. */
export interface VariableUse {
  readonly exited: ReadonlySet<string>;
  readonly tested: ReadonlySet<string>;
  /** Printed, or handed to a command. */
  readonly published: ReadonlySet<string>;
}

export interface Context {
  readonly variables: VariableUse;
  readonly functions: ReadonlyMap<string, Block>;
  /** Inside `$(...)` or a redirected group, what is printed is kept. */
  readonly isCaptured: boolean;
}

export function variableUseIn(commands: Block): VariableUse {
  const use = { exited: new Set<string>(), tested: new Set<string>(), published: new Set<string>() };
  walk(commands, (command) => {
    const name = nameOf(command);
    const own = command.kind === 'simple' ? command.assignments.map((assignment) => assignment.name) : [];
    const isTest =
      TESTS.test(name) ||
      command.kind === 'case' ||
      (command.kind === 'simple' && command.words.length === 1 && name === '');
    const isCounting = name === '((' && command.kind === 'simple' && command.words.some(counts);
    if (isCounting) return;
    const names = /^(exit|return)$/.test(name) ? use.exited : isTest ? use.tested : use.published;
    for (const variable of variablesIn(wordsOf(command))) if (!own.includes(variable)) names.add(variable);
  });
  return use;
}

export function variablesIn(list: readonly Word[]): string[] {
  return list.flatMap(partsIn).flatMap((part) => (part.kind === 'variable' ? [part.name] : []));
}

export function effectsOf(block: Block, context: Context): Effect[] {
  const effects: Effect[] = [];
  walk(block, (command) => {
    if (command.kind === 'simple') effects.push(...effectsOfCommand(command, context));
    const tests = command.kind === 'if' ? command.branches.flatMap(({ test }) => test) : [];
    const isChoice = command.kind === 'chain' && nameOf(command.links.at(-1) ?? command) !== 'true';
    // A script that is asked next has a say in the verdict too.
    const asksScript = tests.some((test) => /\.(sh|py)$/.test(nameOf(test)));
    if (asksScript || readsOutput(isChoice ? command.links.slice(0, -1) : tests)) effects.push('reads-output');
    return command.kind !== 'function';
  });
  return effects;
}

export function readsOutput(block: Block): boolean {
  return findAll(block, 'simple').some(
    (command) =>
      OUTPUT_READERS.test(nameOf(command)) ||
      callsClassifier(command) ||
      (nameOf(command) === '[[' && variablesIn(command.words).some((name) => /out(put)?$|log$/i.test(name))),
  );
}

export function callsClassifier({ words: list }: CommandOf<'simple'>): boolean {
  const [program = '', ...args] = list.slice(0, 3).map(sketch);
  const isLauncher = /^(python[\d.]*|node|npx|bash|sh|uv)$/.test(program);
  return (isLauncher ? args : [program]).some((word) => words.namesClassifier(word.slice(word.lastIndexOf('/') + 1)));
}

/** Whether a `>` sends standard output to a file that is kept as data, as against a device or a log for people. */
export function keepsOutput({ redirects }: CommandOf<'simple' | 'group'>): boolean {
  return redirects.some(
    ({ operator, fromOutput, target }) =>
      fromOutput && /^&?>[>|]?$/.test(operator) && !/^\/dev\/|(\b|_)log(_?file)?$|STEP_SUMMARY/i.test(spelled(target)),
  );
}

function effectsOfCommand(command: CommandOf<'simple'>, context: Context): Effect[] {
  const name = nameOf(command);
  const args = command.words.slice(1);
  if (command.assignments.some((assignment) => storesVerdict(assignment, context.variables))) return ['stores'];
  if (name === 'exit' || name === 'return') return literalText(args[0]) === '0' ? [] : ['aborts'];
  if (ABORTS.test(name)) return ['aborts'];
  if (callsClassifier(command)) return ['reads-output'];
  if (name === '((') {
    const isKept = (variable: string): boolean =>
      words.namesVerdict(variable) && !onlySteers(variable, true, context.variables);
    return args.some(counts) && variablesIn(args).some(isKept) ? ['stores'] : [];
  }
  const inputs = command.redirects.filter(({ operator }) => operator.startsWith('<<')).map(({ target }) => target);
  const printed = words.printEffect([...args, ...inputs].map(sketch).join(' '));
  if (PRINTERS.test(name)) return printing(command, printed, context);
  const body = context.functions.get(name);
  const aborts = body?.some(
    (inner) => nameOf(inner.kind === 'group' ? (inner.body.at(-1) ?? inner) : inner) === 'exit',
  );
  if (aborts || (!body && name === 'fail')) return ['aborts'];
  if (name === 'touch')
    return args.some((word) => words.namesVerdict(sketch(word).replace(/^.*\//, ''))) ? ['stores'] : [];
  if (TESTS.test(name) || /^(rm|mkdir|cp|mv|cd|tail|head|sed|grep|git|docker|set)$/.test(name)) return [];
  if (/^(mark|record|set|sign|save|report)_/.test(name) && words.namesVerdict(name)) return ['stores'];
  if (args.map(sketch).some(isVerdictArgument)) return ['stores'];
  return printed || (body && words.namesVerdict(name)) ? ['prints-sentence'] : [];
}

/** `pass`, `state=failure` or `{"ok": true}`, as against a file's name or a message. */
function isVerdictArgument(text: string): boolean {
  const isData = /^\w+$/.test(text) || (/[=:]/.test(text) && !/\s/.test(text.replace(/[:,] /g, ':')));
  return isData && words.isVerdictValue(text);
}

function printing(command: CommandOf<'simple'>, printed: Effect | undefined, context: Context): Effect[] {
  const isComplaint = command.redirects.some(({ operator, fromOutput }) => fromOutput && operator === '>&');
  if (isComplaint) return printed ? ['prints-sentence'] : [];
  const values = command.words.slice(1).map(sketch);
  const isBoolean = values.some(words.isBooleanWord);
  const file = command.redirects.map(({ target }) => spelled(target).replace(/^.*\//, '')).join(' ');
  const isTally = words.namesFailures(file) && context.variables.tested.has(file);
  if (keepsOutput(command) && (printed || isBoolean || (words.namesVerdict(file) && !isTally))) return ['stores'];
  if (context.isCaptured && (printed === 'prints-token' || isBoolean)) return ['stores'];
  if (isBoolean && values.length === 1) return ['prints-token'];
  return printed ? [printed] : [];
}

function storesVerdict({ name, values, append }: Assignment, use: VariableUse): boolean {
  const value = values.map(sketch).join(' ');
  const read = variablesIn(values);
  if (words.namesAction(name) || /colou?r|msg|message/i.test(name) || read.includes('?')) return false;
  if (words.isVerdictValue(value) || words.claimsVerdict(name)) return true;
  const isExitCode = use.exited.has(name) && /^\d+$/.test(value);
  if (isExitCode || onlySteers(name, append || read.includes(name), use)) return false;
  return words.isBooleanWord(value) ? words.mayNameVerdict(name) || /test/i.test(name) : words.namesVerdict(name);
}

/** The `++` or `+=` of an arithmetic command. */
function counts(word: Word): boolean {
  return /^\+[+=]$/.test(sketch(word));
}

function onlySteers(name: string, isTally: boolean, { published, tested, exited }: VariableUse): boolean {
  const mayBeShown = isTally && words.namesFailures(name);
  return (mayBeShown || !published.has(name)) && (tested.has(name) || exited.has(name));
}

/** A word's text, with a hole for each expansion. */
export function sketch({ parts }: Word): string {
  return parts.map((part) => (part.kind === 'text' ? part.text : HOLE)).join('');
}

/** A word's text, with each variable's name in its place. */
function spelled({ parts }: Word): string {
  return parts.map((part) => (part.kind === 'text' ? part.text : part.kind === 'variable' ? part.name : HOLE)).join('');
}
