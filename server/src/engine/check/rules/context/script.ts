import { FactFinder } from '../../syntax/shell/heredocs/fact-finder';
import type { Binding, Call, Facts } from '../../syntax/shell/heredocs/facts';
import type { Heredoc } from '../../syntax/shell/heredocs/heredoc';
import { readHeredocs } from '../../syntax/shell/heredocs/read';
import { oncePerSource, type ShellSource } from '../../syntax/shell/source';
import { isAmbient } from './environment';
import type { Block } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import { findAll } from '../../syntax/shell/program/walk';
import { wrapperOf } from '../../syntax/shell/wrappers';
import type { Span } from '../../../text/span';
import { Spelling } from './spelling';

const BACKTICK_VALUE = /(?<![\w-])\w{1,80}=(?:`|"`[^`\n]{1,200}`["/])|(?:\bfor \w+ in |\[ "?|:\/\/)`/;

/** What is known of the arguments of a function, or of the script itself. */
export interface Arguments {
  /** The positional parameters that its code uses outside heredocs. */
  readonly used: ReadonlySet<string>;
  /** The most that any call passes; `undefined` when no call is in sight. */
  readonly mostPassed: number | undefined;
}

/** A script with its heredocs. Rules run on every keystroke, so each fact is worked out on first use, once. */
export class Script {
  readonly heredocs: readonly Heredoc[];
  private readonly spelling: Spelling;
  private knownFinder?: FactFinder;
  private namedParameters?: ReadonlySet<string>;
  private expected?: readonly string[];
  private passedWords?: ReadonlySet<string>;
  private imports?: boolean;
  private usesBackticks?: boolean;
  private bodies?: ReadonlyMap<string, Block>;
  private readonly knownArguments = new Map<string | undefined, Arguments>();

  constructor(readonly source: ShellSource) {
    this.heredocs = source.text.includes('<<') ? readHeredocs(source).heredocs : [];
    this.spelling = new Spelling(source, this.heredocs);
  }

  /** The text without its bodies and comment lines. Its offsets mean nothing. */
  get code(): string {
    return this.spelling.code;
  }

  private get finder(): FactFinder {
    return (this.knownFinder ??= new FactFinder(this.source));
  }

  /** Visits the whole tree: ask the cheaper questions first. */
  get facts(): Facts {
    return this.finder.all();
  }

  /** Visits only the statements that hold the name, so ask them about nothing else. */
  factsAbout(name: string): Facts {
    return this.finder.about(name);
  }

  bindingsOf(name: string): readonly Binding[] {
    return this.finder.bindingsOf(name);
  }

  /** Whether the code reads a variable, other than in a heredoc's body or this span. */
  uses(name: string, outside?: Span): boolean {
    return this.finder.isUsed(name, outside);
  }

  /** Whether another file, or text that it evaluates, may set names. */
  get importsNames(): boolean {
    return (this.imports ??= this.source.isFragment === true || this.spelling.imports());
  }

  /** An agent's command is run with no arguments, unless it sets some itself. */
  get getsNoArguments(): boolean {
    const { typedByAgent, isFragment } = this.source;
    const setsArguments = ({ command }: Call): boolean =>
      command().words.some((word) => word === '--' || word.includes('$'));
    return typedByAgent === true && !isFragment && !this.factsAbout('set').calls.get('set')?.some(setsArguments);
  }

  /** Whether the code takes values from backticks, which shows that its author knows what they do. */
  get substitutesWithBackticks(): boolean {
    return (this.usesBackticks ??= BACKTICK_VALUE.test(this.code));
  }

  /** The lower-case names that the code reads and never sets, as a file that others source does. */
  get expectedNames(): readonly string[] {
    const isExpected = (name: string): boolean =>
      /^_*[a-z]/.test(name) && !isAmbient(name, this.source.dialect) && !this.sets(name);
    return (this.expected ??= [...this.facts.uses.keys()].filter(isExpected));
  }

  /** Whether some command gets this word, and so may set a variable of that name. */
  passesWord(word: string): boolean {
    this.passedWords ??= new Set(
      [...this.facts.calls.values()].flat().flatMap(({ command }) => command().words.slice(1)),
    );
    return this.passedWords.has(word);
  }

  /** `name=` anywhere in the code. Strings count, since they may be evaluated later. */
  spellsAssignment(name: string): boolean {
    return this.spelling.assigns(name);
  }

  sets(name: string): boolean {
    return this.source.variables.has(name) || this.spellsAssignment(name) || this.bindingsOf(name).length > 0;
  }

  /** Set, or used outside heredocs, which shows that the author expects a value from somewhere. */
  knows(name: string): boolean {
    return this.sets(name) || this.uses(name);
  }

  /** Whether the code copies a parameter to a variable, as in `name=$1`, and so has a better word for it. */
  namesParameter(name: string, functionName: string | undefined): boolean {
    this.namedParameters ??= new Set(
      [...this.facts.bindings.values()].flat().flatMap((binding) => {
        const parameter = /^"?\$\{?(\d)/.exec(binding.value)?.[1];
        return parameter === undefined ? [] : `${binding.functionName} ${parameter}`;
      }),
    );
    return this.namedParameters.has(`${functionName} ${name}`);
  }

  hasFunction(name: string): boolean {
    return this.spelling.defines(name);
  }

  bodyOf(functionName: string): Block | undefined {
    if (!this.hasFunction(functionName)) return undefined;
    this.bodies ??= new Map(findAll(programOf(this.source).commands, 'function').map(({ name, body }) => [name, body]));
    return this.bodies.get(functionName);
  }

  /** The first commands of a function, in source order. */
  callsIn(functionName: string): readonly Call[] {
    return this.factsAbout(functionName).callsWithin.get(functionName) ?? [];
  }

  /** The text that a variable holds, where the script gives it only one that is not empty. */
  valueOf(word: string): string | undefined {
    const name = /^\$\{?([A-Za-z_]\w*)(?:\[@\])?\}?$/.exec(word)?.[1];
    if (name === undefined || !this.spellsAssignment(name)) return undefined;
    const values = new Set(this.bindingsOf(name).map(({ value }) => value.replace(/["']|^\(|\)$/g, '')));
    values.delete('');
    return values.size === 1 ? [...values][0] : undefined;
  }

  /** A command that starts with a variable, as in `$as_root tee`, or with a function such as `{ sudo "$@"; }`, in full. */
  spelledOut(command: readonly string[]): readonly string[] {
    const [first = '', ...args] = command;
    const calls = this.hasFunction(first) ? this.callsIn(first) : [];
    const only = calls.length === 1 ? (calls[0]?.command().words ?? []) : [];
    if (only.at(-1) === '$@' && wrapperOf(only[0] ?? '')) return [...only.slice(0, -1), ...args];
    const value = this.valueOf(first);
    return value !== undefined && /^[\w/]/.test(value) ? [...value.trim().split(/\s+/), ...args] : command;
  }

  argumentsOf(functionName: string | undefined): Arguments {
    let known = this.knownArguments.get(functionName);
    if (known) return known;
    const facts = functionName === undefined ? this.facts : this.factsAbout(functionName);
    const calls = functionName === undefined ? undefined : facts.calls.get(functionName);
    const mostPassed = calls?.reduce((most, call) => {
      const passed = call.command().words.slice(1);
      return Math.max(most, passed.some((word) => /\$\{?[@*]|\[[@*]\]|\*/.test(word)) ? Infinity : passed.length);
    }, 0);
    known = { used: facts.parametersWithin.get(functionName) ?? new Set(), mostPassed };
    this.knownArguments.set(functionName, known);
    return known;
  }
}

export const scriptOf = oncePerSource((source) => new Script(source));
