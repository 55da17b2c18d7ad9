import type { Block, Command, CommandOf, Part, Word } from './ast';

/** Visits in source order, parents first, substitutions included. A visitor that returns false skips the children. */
export function walk(block: Block, visit: (command: Command) => boolean | void): void {
  for (const command of block) {
    if (visit(command) === false) continue;
    for (const part of ownParts(command)) if (part.kind === 'substitution') walk(part.body, visit);
    for (const inner of blocksOf(command)) walk(inner, visit);
  }
}

export function findAll<Kind extends Command['kind']>(block: Block, kind: Kind): CommandOf<Kind>[] {
  const found: CommandOf<Kind>[] = [];
  const isWanted = (command: Command): command is CommandOf<Kind> => command.kind === kind;
  walk(block, (command) => {
    if (isWanted(command)) found.push(command);
  });
  return found;
}

/** The words that belong to this command itself, not to the commands inside it. */
export function wordsOf(command: Command): readonly Word[] {
  switch (command.kind) {
    case 'simple': {
      if (command.assignments.length === 0 && command.redirects.length === 0) return command.words;
      const targets = command.redirects.map(({ target }) => target);
      return [...command.assignments.flatMap(({ values }) => values), ...command.words, ...targets];
    }
    case 'case':
      return [command.subject, ...command.arms.flatMap(({ patterns }) => patterns)];
    case 'for':
      return command.items ?? [];
    case 'group':
      return command.redirects.map(({ target }) => target);
    default:
      return [];
  }
}

/** The parts of a command's own words, as `partsIn` gives them. */
export function ownParts(command: Command): Part[] {
  const found: Part[] = [];
  for (const { parts } of wordsOf(command)) collectParts(parts, found);
  return found;
}

/** A word's parts, with those nested in defaults and arithmetic. */
export function partsIn({ parts }: Pick<Word, 'parts'>): Part[] {
  return collectParts(parts, []);
}

/** The value of a word that expands nothing. */
export function literalText(word: Word | undefined): string | undefined {
  let text = '';
  for (const part of word?.parts ?? []) {
    if (part.kind !== 'text') return undefined;
    text += part.text;
  }
  return word && text;
}

/** A simple command's name where it is spelled out; otherwise empty. */
export function nameOf(command: Command): string {
  return (command.kind === 'simple' ? literalText(command.words[0]) : undefined) ?? '';
}

export function blocksOf(command: Command): readonly Block[] {
  switch (command.kind) {
    case 'simple':
      return [];
    case 'pipeline':
      return [command.stages];
    case 'chain':
      return [command.links];
    case 'if':
      return [...command.branches.flatMap(({ test, body }) => [test, body]), command.otherwise];
    case 'case':
      return command.arms.map(({ body }) => body);
    case 'while':
      return [command.test, command.body];
    case 'for':
    case 'function':
    case 'group':
      return [command.body];
  }
}

function collectParts(parts: readonly Part[], found: Part[]): Part[] {
  for (const part of parts) {
    found.push(part);
    if (part.kind === 'other') collectParts(part.parts, found);
    else if (part.kind === 'variable' && part.operand) collectParts(part.operand.parts, found);
  }
  return found;
}
