import type { Arm, Block, CommandOf, Word } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import { findAll, literalText, nameOf, ownParts, partsIn, walk } from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { flagAt, isOff, variableRole, type Switch } from './switches';

const TESTS = new Set(['[', '[[', 'test']);

/** A flag counts where the script compares something with it, and not where it passes one to another program. */
export function switchesInShell(source: ShellSource): Switch[] {
  const { commands } = programOf(source);
  const tests = findAll(commands, 'simple').filter((command) => TESTS.has(nameOf(command)));
  const arms = findAll(commands, 'case').flatMap((command) => command.arms);
  return [
    ...arms.filter(({ body }) => !takesValue(body)).flatMap(flagsOfArm),
    ...tests.flatMap(({ words }) => words.flatMap((word) => longFlag(word) ?? [])),
    ...findAll(commands, 'if').flatMap(({ branches }) => branches.flatMap(({ test }) => shortFlagTest(test))),
    ...findAll(commands, 'chain').flatMap(({ links }) => shortFlagTest(links.slice(0, 1))),
    ...variables(commands, tests),
  ];
}

function longFlag(word: Word): Switch | undefined {
  const [, name] = /^[* ]*(--[\w-]+)[* ]*$/.exec(literalText(word) ?? '') ?? [];
  return name === undefined ? undefined : flagAt(name, word);
}

/** A single letter says nothing, so what its arm sets decides. */
function flagsOfArm({ patterns, body }: Arm): Switch[] {
  const long = patterns.flatMap((word) => longFlag(word) ?? []);
  const letter = patterns.find((word) => /^-?[a-zA-Z]$/.test(literalText(word) ?? ''));
  if (long.length > 0 || !letter) return long;
  return findAll(body, 'simple').flatMap(({ assignments }) =>
    assignments.flatMap(({ name, values }): Switch | [] => {
      const role = variableRole(name.toUpperCase());
      if (!role) return [];
      const holdsBack = (role === 'holds-back') !== isOff(literalText(values[0]));
      const flag = `-${literalText(letter)?.at(-1)}`;
      return { kind: 'flag', name: flag, role: holdsBack ? 'holds-back' : 'arms', ...spanOf(letter) };
    }),
  );
}

/** `[ "$1" = -n ]`, by the custom of make, rsync and git. */
function shortFlagTest([command]: Block): Switch[] {
  if (command?.kind !== 'simple' || !TESTS.has(nameOf(command))) return [];
  const [, subject, operator, flag] = command.words;
  const isArgument = subject && partsIn(subject).some((part) => part.kind === 'variable' && part.name === '1');
  const isCompared = isArgument && /^[!=]?=$/.test(literalText(operator) ?? '');
  return isCompared && flag && literalText(flag) === '-n'
    ? [{ kind: 'flag', name: '-n', role: 'holds-back', ...spanOf(flag) }]
    : [];
}

function takesValue(body: Block): boolean {
  return findAll(body, 'simple').some((command) =>
    ownParts(command).some((part) => part.kind === 'variable' && ['2', 'OPTARG'].includes(part.name)),
  );
}

/** Those that the script reads before it sets them. */
function variables(commands: Block, tests: readonly CommandOf<'simple'>[]): Switch[] {
  const seen = new Set<string>();
  const found: Switch[] = [];
  const assignedAtTop = commands.flatMap((command) => (command.kind === 'simple' ? command.assignments : []));
  walk(commands, (command) => {
    for (const part of ownParts(command)) {
      const role = part.kind === 'variable' && !seen.has(part.name) && variableRole(part.name);
      if (!role) continue;
      const { name, operator, operand } = part;
      seen.add(name);
      const first = assignedAtTop.find((assignment) => assignment.name === name);
      if (first && !first.values.some((word) => mentions(word, name))) continue;
      const fallback = /^:?[-=]$/.test(operator ?? '') ? literalText(operand) : undefined;
      found.push({ kind: 'variable', name, role, fallback, comparedWith: comparedWith(name, tests), ...spanOf(part) });
    }
  });
  return found;
}

function comparedWith(name: string, tests: readonly CommandOf<'simple'>[]): string | undefined {
  const comparisons = tests.flatMap(({ words }) =>
    words.flatMap((word, index) => {
      const isCompared = mentions(word, name) && /^([!=]?=|-eq|-ne)$/.test(literalText(words[index + 1]) ?? '');
      return (isCompared && literalText(words[index + 2])) || [];
    }),
  );
  return comparisons[0];
}

function mentions(word: Word, name: string): boolean {
  return partsIn(word).some((part) => part.kind === 'variable' && part.name === name);
}

function spanOf({ start, end }: Pick<Word, 'start' | 'end'>): Pick<Word, 'start' | 'end'> {
  return { start, end };
}
