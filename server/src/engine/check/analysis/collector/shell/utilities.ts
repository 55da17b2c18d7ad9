import posix from 'node:path/posix';
import { normalize } from '../paths';
import type { Write } from '../simulation';
import type { ShellState, Status, Value } from './state';

/** What a utility prints, for those that paths are built with. Undefined for any other. */
export function outputOf(shell: ShellState, name: string, args: readonly Value[]): Value | undefined {
  const { machine } = shell;
  const texts = args.every((arg) => arg !== null) ? args : undefined;
  const [first, second] = texts?.filter((arg) => !arg.startsWith('-')) ?? [];
  const line = (text: string | undefined): Value => (text === undefined ? null : `${text}\n`);
  switch (name) {
    case 'echo':
      return texts?.[0] === '-n' ? texts.slice(1).join(' ') : line(texts?.join(' '));
    case 'printf':
      return texts ? format(texts) : null;
    case 'pwd':
      return line(args.includes('-P') ? machine.resolve('.') : machine.folder);
    case 'dirname':
      return line(first === undefined ? undefined : posix.dirname(first));
    case 'basename':
      return line(first && posix.basename(first, second));
    case 'realpath':
    case 'readlink': {
      const flags = texts?.filter((arg) => arg.startsWith('-') && arg !== '--') ?? [];
      const resolves = flags.every((flag) => /^-[femq]+$|^--canonicalize/.test(flag));
      return line(resolves && (name === 'realpath' || flags.length > 0) ? machine.resolve(first) : undefined);
    }
    default:
      return undefined;
  }
}

export function changeFolder({ machine }: ShellState, args: readonly Value[], home: Value | undefined): void {
  const [target = home] = args.filter((arg) => !/^-[LP-]$/.test(arg ?? ''));
  const known = target === '-' ? undefined : (target ?? undefined);
  const folder = args.includes('-P') ? machine.resolve(known) : machine.absolute(known);
  machine.folder = folder && normalize(folder);
}

/** `[ ... ]`, without its brackets. */
export function testStatus(shell: ShellState, args: readonly Value[]): Status {
  const [first, second, third] = args;
  if (first === '!' && args.length > 1 && args.length <= 4) {
    const status = testStatus(shell, args.slice(1));
    return status === undefined ? undefined : !status;
  }
  if (args.includes(null) || args.length > 3) return undefined;
  if (args.length < 2) return Boolean(first);
  if (args.length === 2) return unaryTest(shell, first ?? '', second ?? '');
  return binaryTest(shell, first ?? '', second ?? '', third ?? '');
}

/** The files that a utility changes. */
export function effectsOf(
  name: string,
  args: readonly Value[],
): { target: Value | undefined; effect: Write['effect'] }[] {
  const files = args.filter((arg) => !arg?.startsWith('-'));
  const each = (targets: readonly Value[], effect: Write['effect']) => targets.map((target) => ({ target, effect }));
  switch (name) {
    case 'rm':
    case 'unlink':
    case 'shred':
      return each(files, 'removes');
    case 'truncate':
      return each(files.slice(-1), 'truncates');
    case 'touch':
      return each(files.slice(-1), 'touches');
    case 'tee':
    case 'sponge':
      return each(files, 'writes');
    case 'mv':
      return [...each(files.slice(0, -1), 'removes'), ...each(files.slice(-1), 'replaces')];
    case 'cp':
    case 'install':
    case 'ln':
    case 'rsync':
      return each(files.slice(1).slice(-1), 'replaces');
    case 'sed':
      return args.some((arg) => /^(-i|--in-place)/.test(arg ?? '')) ? each(files, 'replaces') : [];
    case 'dd':
      return each(
        args.flatMap((arg) => (arg?.startsWith('of=') ? [arg.slice(3)] : [])),
        'writes',
      );
    case 'curl':
    case 'wget':
    case 'sort':
      return each(
        args.filter((_, index) => /^(-[a-zA-Z]{0,8}[oO]|--output)$/.test(args[index - 1] ?? '')),
        'writes',
      );
    default:
      return [];
  }
}

function format([template = '', ...values]: readonly string[]): Value {
  if (/%[^s]|\\[^n]|^-/.test(template) || template.split('%s').length - 1 !== values.length) return null;
  return template.replace(/%s|\\n/g, (field) => (field === '%s' ? (values.shift() ?? '') : '\n'));
}

function unaryTest({ machine }: ShellState, operator: string, operand: string): Status {
  if (operator === '-z' || operator === '-n') return (operand === '') === (operator === '-z');
  const entry = machine.entryAt(operand);
  if (entry === undefined || !/^-[edfrswx]$/.test(operator)) return undefined;
  if (entry === 'absent') return false;
  return { '-e': true, '-d': entry === 'folder', '-f': entry === 'file' }[operator];
}

function binaryTest({ machine }: ShellState, left: string, operator: string, right: string): Status {
  if (operator === '=' || operator === '==' || operator === '!=') return (left === right) === (operator !== '!=');
  if (operator === '-ef') return machine.resolve(left) === machine.resolve(right);
  const difference = Number(left) - Number(right);
  if (Number.isNaN(difference)) return undefined;
  const results = { '-eq': difference === 0, '-ne': difference !== 0, '-lt': difference < 0, '-gt': difference > 0 };
  return new Map(Object.entries({ ...results, '-le': difference <= 0, '-ge': difference >= 0 })).get(operator);
}
