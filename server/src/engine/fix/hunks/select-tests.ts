import { commandLine } from '../../run/command-line';
import { scriptEndOf, type PackageScripts } from '../../run/package-scripts';
import { programName } from '../../run/test-commands';
import type { Classification } from '../../test-log/classification';
import { withGoTestFlags } from '../../test-log/commands';
import { escapeRegExp } from '../../text/matches';
import type { NamingCommand } from '../ask-for-names';
import { NamedTests } from '../named-tests';
import { ownName } from '../test-ids';

/** Tests of an earlier run, and the runner that reported them. */
export interface Selection {
  readonly runner: string;
  readonly ids: readonly string[];
}

const MOST_SELECTED = 200;
const OWN_FILTER = /^(?:-[tgf]|--(?:testNamePattern|f?grep))(?:=|$)/;

/** These tests as the run's log names them, or nothing unless all are there. The table adds `[…]` to tell rows apart. */
export function selectionOf({ runner, tests }: Classification, wanted: readonly string[]): Selection | undefined {
  if (wanted.length === 0 || wanted.length > MOST_SELECTED) return undefined;
  const found = wanted.flatMap(
    (name) => (tests.find(({ id }) => id === name) ?? tests.find(({ id }) => name.startsWith(`${id}[`)))?.id ?? [],
  );
  return found.length === wanted.length ? { runner, ids: [...new Set(found)] } : undefined;
}

/**
 * The command with its runner's own filter for these tests, or nothing where we know of none. A filter goes by name,
 * so it may take in others too. `scripts` are those of the working folder's package.json.
 */
export function selectTests(
  command: readonly string[],
  { runner, ids }: Selection,
  scripts: PackageScripts,
): NamingCommand | undefined {
  const names = [...new Set(ids.map(ownName))];
  const arePlain = names.every((name) => /^\w+$/.test(name));
  const anyOf = (words: readonly string[]): string => [...new Set(words)].map(escapeRegExp).join('|');
  const at = command.findIndex((word) => programName(word) === runner);
  switch (runner) {
    case 'pytest':
      // As a variable it reaches a pytest that a script starts, and the user's own -k wins over it.
      return arePlain ? { command, pytestOptions: commandLine(['-k', names.join(' or ')]) } : undefined;
    case 'unittest':
      if (!arePlain || command[at - 1] !== '-m' || command.some((word) => /^-k|^--$/.test(word))) return undefined;
      return { command: [...command, ...names.flatMap((name) => ['-k', name])] };
    case 'go': {
      const tests = ids.map((id) => id.slice(id.indexOf('::') + 2).split('/')[0] ?? '');
      const selecting = withGoTestFlags(command, at, [`-run=^(${anyOf(tests)})$`]);
      return selecting && { command: selecting };
    }
    case 'cargo':
      if (at < 0 || command[at + 1] !== 'test' || !arePlain) return undefined;
      return { command: [...command, ...(command.includes('--') ? [] : ['--']), ...names] };
    case 'node': {
      // A test inside another runs only if the outer one does.
      const pattern = `--test-name-pattern=^(${anyOf(ids.flatMap((id) => id.split(' > ')))})$`;
      const flag = command.indexOf('--test');
      return at === 0 && flag > 0 ? { command: command.toSpliced(flag + 1, 0, pattern) } : undefined;
    }
    case 'jest':
    case 'vitest':
    case 'mocha': {
      const titles = anyOf(ids.map((id) => id.split(/ [>›] /).at(-1) ?? id));
      const flag = `${runner === 'mocha' ? '--grep' : '--testNamePattern'}=${titles}`;
      const end = at >= 0 ? { words: command, command } : scriptEndOf(command, scripts);
      // These runners refuse a second filter.
      const isFiltered = [...command, ...(end?.words ?? [])].some((word) => OWN_FILTER.test(word));
      return !isFiltered && end?.words.some((word) => programName(word) === runner)
        ? { command: [...end.command, flag] }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether the selected tests ended as they did among all. */
export function agrees(whole: Classification, narrow: Classification, ids: readonly string[]): boolean {
  const [first, second] = [new NamedTests(whole), new NamedTests(narrow)];
  return (narrow.passed !== null || whole.passed === null) && ids.every((id) => first.state(id) === second.state(id));
}

/** A repeat of some tests, with the first run's results for the rest, so that the two can be compared. */
export function widened(whole: Classification, narrow: Classification, ids: readonly string[]): Classification {
  if (narrow.passed === null && whole.passed !== null) return narrow;
  const selected = new Set(ids);
  const tests = [
    ...whole.tests.filter(({ id }) => !selected.has(id)),
    ...narrow.tests.filter(({ id }) => selected.has(id)),
  ];
  return { ...whole, tests };
}
