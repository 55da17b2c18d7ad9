import type { Part, Word } from '../../../syntax/shell/program/ast';
import { MAX_TEXT_LENGTH } from '../machine';
import { expandHome } from '../paths';
import type { ShellState, Value } from './state';
import { matchesPattern } from './patterns';

/** A word as one string, as in an assignment. */
export function expand(shell: ShellState, word: Word | undefined): Value {
  if (!word) return '';
  const values = shell.machine.step(word, () => word.parts.map((part, index) => expandPart(shell, part, index === 0)));
  // `$UNSET/snapshot.json` is a variable that this environment lacks, and no path under the root.
  const lacksVariable = values[0] === undefined && values[1]?.startsWith('/');
  const joined = lacksVariable || values.includes(null) ? undefined : values.join('');
  const value = joined !== undefined && joined.length <= MAX_TEXT_LENGTH ? joined : null;
  const [only] = word.parts;
  shell.machine.noteMention(value ?? undefined, word, word.parts.length === 1 && only?.kind !== 'text');
  return value;
}

/** A command's words. */
export function expandFields(shell: ShellState, words: readonly Word[]): Value[] {
  return words.flatMap((word) => {
    const [only] = word.parts;
    const isLone = word.parts.length === 1 && only?.kind === 'variable';
    if (isLone && only.name === '@' && !only.operator) return shell.positional ?? [null];
    const value = expand(shell, word);
    return value === '' && isLone && !only.quoted ? [] : [value];
  });
}

/** A word as a pattern, in which quoted characters are escaped. */
export function expandPattern(shell: ShellState, word: Word): Value {
  const pieces = word.parts.map((part) => {
    const value = expandPart(shell, part, false);
    return part.quoted && value ? value.replace(/[*?[\\]/g, '\\$&') : value;
  });
  return pieces.includes(null) ? null : pieces.join('');
}

function expandPart(shell: ShellState, part: Part, isFirst: boolean): Value | undefined {
  switch (part.kind) {
    case 'text':
      return isFirst && !part.quoted ? (expandHome(part.text, shell.read('HOME') ?? '~') ?? null) : part.text;
    case 'substitution':
      return shell.capture(part.body);
    case 'variable':
      return expandVariable(shell, part);
    case 'other':
      return null;
  }
}

function expandVariable(shell: ShellState, part: Part & { kind: 'variable' }): Value | undefined {
  const { name, index, operator, operand } = part;
  const value = index === undefined || (index === '0' && name === 'BASH_SOURCE') ? shell.read(name) : null;
  if (operator === undefined) return value;
  if (value === null || !operand) {
    if (operator.endsWith('=')) shell.write(name, null, part.start);
    return null;
  }
  const isMissing = value === undefined || (value === '' && operator.startsWith(':'));
  switch (operator.replace(':', '')) {
    case '-':
      return isMissing ? expand(shell, operand) : value;
    case '=': {
      const result = isMissing ? expand(shell, operand) : value;
      const isInherited = name === shell.machine.run.settings.constant && shell.machine.destination === undefined;
      if (isMissing || isInherited) shell.write(name, result, part.start);
      return result;
    }
    case '+':
      return isMissing ? '' : expand(shell, operand);
    case '?':
      return isMissing ? null : value;
    default:
      return strip(value ?? '', operator, expandPattern(shell, operand));
  }
}

/** `${value#pattern}` and its three relatives. */
function strip(value: string, operator: string, pattern: Value): Value {
  if (pattern === null || value.length > 256) return null;
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  for (const length of operator.length === 2 ? lengths.toReversed() : lengths) {
    const cut = operator.startsWith('#') ? length : value.length - length;
    const [head, tail] = [value.slice(0, cut), value.slice(cut)];
    const matches = matchesPattern(operator.startsWith('#') ? head : tail, pattern);
    if (matches === undefined) return null;
    if (matches) return operator.startsWith('#') ? tail : head;
  }
  return value;
}
