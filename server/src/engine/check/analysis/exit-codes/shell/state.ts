import type { Block, Part, Word } from '../../../syntax/shell/program/ast';
import { partsIn } from '../../../syntax/shell/program/walk';
import type { ShellSource } from '../../../syntax/shell/source';
import { HOLE, mayRunTests, namesTestCommand, SOME_TEST_COMMAND } from '../runners';
import { handedRun, type HandedCodes } from './steps';
import { Uses, type TestRun } from '../use';

const SETS_UP_ENVIRONMENT = /activate|env|profile|rc$|nvm|conda/;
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
  /** `set -e` does not apply in conditions, and a substitution is wanted for its output. */
  ignoresErrexit = false;
  /** Inside `$(...)` or a redirected group, what is printed is kept. */
  isCaptured = false;
  /** How often a variable has been given a test command. */
  private testTexts = 0;

  /** The exit codes that this step leaves for later ones. */
  readonly handedOn = new Map<string, TestRun>();

  constructor(
    readonly source: ShellSource,
    private readonly received: HandedCodes,
  ) {
    this.errexit = source.errexit;
    this.pipefail = source.pipefail || /^#![^\n]{0,200}pipefail/.test(source.text);
  }

  /** All that makes one call of a function read differently from another with the same arguments. */
  get circumstances(): string {
    return [this.errexit && !this.ignoresErrexit, this.pipefail, this.isCaptured, this.testTexts].join(' ');
  }

  assign(name: string, words: readonly string[]): void {
    if (words.some((text) => mayRunTests({ text }))) this.testTexts++;
    this.texts.set(name, words.slice(0, MAX_WORDS));
  }

  /** Applies a command that changes the shell's options or arguments. */
  apply(program: string, args: readonly string[]): void {
    if (program === 'shift') this.texts.set('@', this.texts.get('@')?.slice(Number(args[0] ?? 1)) ?? [HOLE]);
    const isLibrary = (program === 'source' || program === '.') && !SETS_UP_ENVIRONMENT.test(args[0] ?? '');
    // A library may turn pipefail on.
    if (isLibrary) this.pipefail = true;
    const isZshOption = /^(un)?setopt$/.test(program) && args.some((arg) => /^pipe_?fail$/i.test(arg));
    if (isZshOption) this.pipefail = program === 'setopt';
    if (program !== 'set' && program !== 'shopt') return;
    args.forEach((arg, index) => {
      const isOn =
        program === 'set' ? args[index - 1]?.startsWith('-') === true : args.some((flag) => /^-o?s/.test(flag));
      if (arg === 'pipefail' || arg === 'errexit') this[arg] = isOn;
      else if (/^[-+][a-zA-Z]{0,12}e/.test(arg)) this.errexit = arg.startsWith('-');
    });
  }

  ignoringErrexit<Result>(read: () => Result): Result {
    const outer = this.ignoresErrexit;
    this.ignoresErrexit = true;
    const result = read();
    this.ignoresErrexit = outer;
    return result;
  }

  capturing<Result>(isCaptured: boolean, read: () => Result): Result {
    const outer = this.isCaptured;
    this.isCaptured ||= isCaptured;
    const result = read();
    this.isCaptured = outer;
    return result;
  }

  inSubshell<Result>(read: () => Result): Result {
    const { errexit, pipefail } = this;
    const result = read();
    this.errexit = errexit;
    this.pipefail = pipefail;
    return result;
  }

  /** The run whose exit code these words expand. */
  codeIn(words: readonly Word[]): TestRun | undefined {
    if (!this.last && this.codes.size + this.received.size === 0 && !this.stages.some(Boolean)) return undefined;
    for (const part of words.flatMap(partsIn)) {
      const run = part.kind === 'variable' ? this.codeOf(part.name, part.index) : undefined;
      const isOwn = part.kind === 'variable' && this.texts.has(part.name);
      const found = run ?? (isOwn ? undefined : handedRun(part, this.source, this.received));
      if (found) return found;
    }
    return undefined;
  }

  /** The words that a command gets, with a hole for each thing unknown. */
  expand(words: readonly Word[]): string[] {
    const expanded: string[] = [];
    for (const { parts } of words) {
      if (expanded.length >= MAX_WORDS) break;
      const [first] = parts;
      if (parts.length === 1 && first?.kind === 'text') expanded.push(first.text);
      else if (parts.length === 1 && first?.kind === 'variable' && (first.name === '@' || first.index === '@')) {
        expanded.push(...this.valueOf(first));
      } else {
        const text = parts
          .reduce(
            (joined, part) => (joined.length < MAX_WORD_LENGTH ? joined + this.valueOf(part).join(' ') : joined),
            '',
          )
          .slice(0, MAX_WORD_LENGTH);
        const isSplit = parts.some((part) => part.kind === 'variable' && !part.quoted);
        expanded.push(...(isSplit ? text.split(/\s+/).filter(Boolean) : [text]));
      }
    }
    return expanded;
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
