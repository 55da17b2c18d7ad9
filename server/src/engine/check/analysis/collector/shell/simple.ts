import posix from 'node:path/posix';
import type { Assignment, Block, CommandOf, Redirect } from '../../../syntax/shell/program/ast';
import { literalText, nameOf, partsIn } from '../../../syntax/shell/program/walk';
import { withoutWrappers } from '../../../syntax/shell/wrappers';
import { mentionsFlag, type ShellState, type Status, type Value } from './state';
import { matchesPattern } from './patterns';
import { changeFolder, effectsOf, outputOf, testStatus } from './utilities';
import { expand, expandFields, expandPattern } from './words';

const RETURNED = '.returned';
const DECLARATIONS = /^(export|readonly|declare|typeset|local)$/;
/** Functions from another file whose names say that they refuse or guard. */
const LIKELY_GUARDS = /(^|_)(die|fail|fatal|abort|bail|refuse|usage|guard|require)(_|$)/;
const ARITHMETIC_TESTS = new Map(
  Object.entries({ '==': '-eq', '!=': '-ne', '<': '-lt', '<=': '-le', '>': '-gt', '>=': '-ge' }),
);

export function runSimple(shell: ShellState, command: CommandOf<'simple'>): Status {
  const name = nameOf(command);
  if (command.words.length === 0 || DECLARATIONS.test(name)) {
    for (const assignment of command.assignments) assign(shell, assignment, name === 'local');
    redirected(shell, command.redirects, () => true);
    const substitutes = command.assignments.some(({ values }) =>
      values.flatMap(partsIn).some(({ kind }) => kind === 'substitution'),
    );
    return substitutes && name === '' ? undefined : true;
  }
  const usesFlag =
    mentionsFlag(command.words, shell.machine.run.settings.deployFlag) ||
    command.words.flatMap(partsIn).some((part) => part.kind === 'variable' && shell.flagVariables.has(part.name));
  if (usesFlag && name !== 'echo' && name !== 'printf') shell.machine.flagTested = true;
  if (name === '[[' || name === '((') return extendedTest(shell, command);
  const fields = expandFields(shell, command.words);
  return redirected(shell, command.redirects, () => runFields(shell, command, fields, usesFlag));
}

/** Opens the redirections' files, then runs the action. */
export function redirected(shell: ShellState, redirects: readonly Redirect[], action: () => Status): Status {
  for (const redirect of redirects) {
    const target = expand(shell, redirect.target) ?? undefined;
    if (/^&?>[>|]?$/.test(redirect.operator)) {
      shell.machine.noteWrite(target, redirect, redirect.operator.endsWith('>>') ? 'writes' : 'truncates');
    }
  }
  if (!shell.machine.running) return undefined;
  return redirects.some(({ operator, fromOutput }) => fromOutput && operator.includes('>'))
    ? shell.silently(action)
    : action();
}

/** Without `args`, the function's arguments are unknown. */
export function callFunction(shell: ShellState, body: Block, args?: readonly Value[]): Status {
  const { machine, positional } = shell;
  if (shell.active.has(body) || (args && !machine.canRepeat)) {
    machine.doubt();
    shell.print(null);
    return undefined;
  }
  shell.active.add(body);
  shell.entered.add(body);
  shell.hidden.push(new Map());
  shell.positional = args;
  machine.repeat(['return'], () => {
    const status = shell.execute(body);
    if (machine.running) machine.set(RETURNED, status === undefined ? null : String(Number(!status)));
  });
  for (const [name, value] of shell.hidden.pop() ?? []) machine.set(name, value);
  shell.positional = positional;
  shell.active.delete(body);
  const returned = machine.get(RETURNED);
  return returned ? returned === '0' : undefined;
}

function assign(shell: ShellState, { name, values, append, start }: Assignment, isLocal: boolean): void {
  const expanded = values.map((word) => expand(shell, word));
  const before = append ? shell.read(name) : '';
  const [value = null] = expanded;
  const hidden = shell.hidden.at(-1);
  if (isLocal && hidden && !hidden.has(name)) hidden.set(name, shell.machine.get(name));
  const isKnown = expanded.length === 1 && value !== null && before !== null;
  if (shell.machine.running) shell.write(name, isKnown ? (before ?? '') + value : null, start);
}

function runFields(
  shell: ShellState,
  command: CommandOf<'simple'>,
  fields: readonly Value[],
  usesFlag: boolean,
): Status {
  const { machine } = shell;
  const start = fields.length - withoutWrappers(fields.map((field) => field ?? '')).length;
  if (start === fields.length) return true;
  const [program, ...args] = fields.slice(start);
  const name = posix.basename(program ?? '');
  const body = shell.functions.get(name);
  if (body) return callFunction(shell, body, args);
  switch (name) {
    case ':':
    case 'true':
    case 'false':
      return name !== 'false';
    case '[':
    case 'test':
      return testStatus(shell, name === '[' ? args.slice(0, -1) : args);
    case 'exit':
    case 'return':
    case 'break':
    case 'continue':
      machine.set(RETURNED, args[0] ?? null);
      machine.flow = name;
      return undefined;
    case 'shift':
      shell.positional = args[0] === null ? undefined : shell.positional?.slice(Number(args[0] ?? 1));
      return true;
    case 'set':
      if (args.includes('--')) shell.positional = args.includes(null) ? undefined : args.slice(args.indexOf('--') + 1);
      return true;
    case 'cd':
    case 'pushd':
    case 'popd':
      changeFolder(shell, name === 'popd' ? [null] : args, shell.read('HOME'));
      return true;
    case 'unset':
    case 'read':
    case 'getopts':
    case 'mapfile':
      for (const variable of args)
        if (variable && /^\w+$/.test(variable)) machine.set(variable, name === 'unset' ? '' : null);
      return undefined;
    case 'source':
    case '.':
      shell.source(args[0]);
      return undefined;
    case 'eval':
      shell.positional = undefined;
      machine.forgetEnvironment();
      return undefined;
  }
  const output = outputOf(shell, name, args);
  shell.print(output ?? null);
  if (output !== undefined) return output === null && name !== 'echo' && name !== 'printf' ? undefined : true;
  for (const { target, effect } of effectsOf(name, args)) machine.noteWrite(target ?? undefined, command, effect);
  const passesArguments = command.words.flatMap(partsIn).some((part) => part.kind === 'variable' && part.name === '@');
  if (usesFlag || passesArguments || LIKELY_GUARDS.test(name)) machine.doubt();
  if (fields[0] === 'exec' && machine.running) machine.flow = 'exit';
  return undefined;
}

/** `[[ ]]` and `(( ))`, whose words are never split or dropped. */
function extendedTest(shell: ShellState, command: CommandOf<'simple'>): Status {
  const words = command.words.slice(1);
  const values = words.map((word) => expand(shell, word));
  const [left, operator, right] = values;
  if (nameOf(command) === '((') {
    const comparison = ARITHMETIC_TESTS.get(operator ?? '');
    if (values.length === 1) return testStatus(shell, [...values, '-ne', '0']);
    if (values.length === 2 && left === '!') return testStatus(shell, [operator ?? null, '-eq', '0']);
    if (values.length === 3 && comparison) return testStatus(shell, [left ?? null, comparison, right ?? null]);
    const changed = words.flatMap(partsIn).find((part) => part.kind === 'variable');
    if (changed && words.some((word) => /^(\+\+|--|[-+*/]?=)$/.test(literalText(word) ?? '')))
      shell.machine.set(changed.name, null);
    return undefined;
  }
  if (!words[2] || !/^(==?|!=)$/.test(operator ?? '')) return testStatus(shell, values);
  const pattern = expandPattern(shell, words[2]);
  const matches = typeof left === 'string' && pattern !== null ? matchesPattern(left, pattern) : undefined;
  return matches === undefined ? undefined : matches === (operator !== '!=');
}
