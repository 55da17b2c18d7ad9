import type { Block, Part, Word } from '../../syntax/shell/program/ast';
import { partsIn } from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { HOLE, namesTestCommand, SOME_TEST_COMMAND } from '../runners';
import { Uses, type TestRun } from '../use';

const MAX_WORDS = 200;
const MAX_WORD_LENGTH = 2000;

/** What is known at one point of a script that is read from top to bottom. */
export class State {
  readonly uses = new Uses();
  readonly functions = new Map<string, Block>();
  /** A variable's words. `@` holds the arguments of the function being read. */
  readonly texts = new Map<string, readonly string[]>();
  /** The variables that hold a test run's exit code. */
  readonly codes = new Map<string, TestRun>();
  /** What `$?` and each element of `PIPESTATUS` hold. */
  last: TestRun | undefined;
  stages: readonly (TestRun | undefined)[] = [];
  errexit: boolean;
  pipefail: boolean;

  constructor(source: ShellSource) {
    this.errexit = source.errexit;
    this.pipefail = source.pipefail || /^#![^\n]{0,200}pipefail/.test(source.text);
  }

  /** The run whose exit code these words expand. */
  codeIn(words: readonly Word[]): TestRun | undefined {
    for (const part of words.flatMap(partsIn)) {
      const run = part.kind === 'variable' ? this.codeOf(part.name, part.index) : undefined;
      if (run) return run;
    }
    return undefined;
  }

  /** The words that a command gets, with a hole for each thing unknown. */
  expand(words: readonly Word[]): string[] {
    const expanded = words.slice(0, MAX_WORDS).flatMap(({ parts }) => {
      const [only] = parts;
      const isList = parts.length === 1 && only?.kind === 'variable' && (only.name === '@' || only.index === '@');
      if (isList) return this.valueOf(only);
      const text = parts
        .map((part) => this.valueOf(part).join(' '))
        .join('')
        .slice(0, MAX_WORD_LENGTH);
      return parts.some((part) => part.kind === 'variable' && !part.quoted)
        ? text.split(/\s+/).filter(Boolean)
        : [text];
    });
    return expanded.slice(0, MAX_WORDS);
  }

  private codeOf(name: string, index: string | undefined): TestRun | undefined {
    if (name === '?') return this.last;
    if (name !== 'PIPESTATUS' && name !== 'pipestatus') return this.codes.get(name);
    // zsh counts from 1.
    const position = Number(index ?? 0) - (name === 'pipestatus' ? 1 : 0);
    return Number.isNaN(position) ? this.stages.find(Boolean) : this.stages[position];
  }

  private valueOf(part: Part): readonly string[] {
    if (part.kind === 'text') return [part.text];
    if (part.kind !== 'variable') return [HOLE];
    const isArgument = /^[1-9]$/.test(part.name);
    const argument = isArgument ? this.texts.get('@')?.[Number(part.name) - 1] : undefined;
    const known = argument === undefined ? this.texts.get(part.name === '*' ? '@' : part.name) : [argument];
    const isDefaulted = /^:?[-=]$/.test(part.operator ?? '');
    if (known && known.join('') !== HOLE && (isDefaulted || !part.operator)) return known;
    if (isDefaulted && part.operand?.parts.length) return this.expand([part.operand]);
    return [namesTestCommand(part.name) ? SOME_TEST_COMMAND : HOLE];
  }
}
