import posix from 'node:path/posix';
import type { Span } from '../../../text/span';
import { expandHome, isAbsolute, joinPaths, normalize, tidy } from './paths';
import { SOME_DESTINATION, type Assigned, type Mention, type Simulation, type Trace, type Write } from './simulation';

/** How control leaves a statement. `halt` ends the whole run. */
export type Flow = 'next' | 'break' | 'continue' | 'return' | 'raise' | 'exit' | 'halt';

/** What the machine needs to know of a language's values. */
export interface Values<Value> {
  readonly unknown: Value;
  /** Whether reading a variable that only one branch sets is an error, so that the other branch can be ignored. */
  readonly unsetIsError: boolean;
  fromPath(path: string): Value;
  textOf(value: Value): string | undefined;
  /** `None` or an empty string: a declaration, and not yet a destination. */
  isBlank(value: Value): boolean;
}

export const MAX_TEXT_LENGTH = 4096;
/** Past these, calls are not entered and loops are not unrolled, so the rest of the run is linear. */
const MAX_REPEATED_STEPS = 20_000;
const MAX_DEPTH = 200;

const DESTINATION = '.destination';
const FOLDER = '.folder';
const UNSET = '.unset';

interface Cell<Value> {
  readonly value: Value;
  /** For the destination: where it was assigned, and the working folder then. */
  readonly at?: number;
  readonly folder?: string;
}

type Changes<Value> = Map<string, Cell<Value> | undefined>;

/** The state of a run on paper, whatever the language: variables, control flow and what was seen. */
export class Machine<Value> {
  flow: Flow = 'next';
  flagTested = false;
  private readonly cells = new Map<string, Cell<Value>>();
  /** The values that the branch being explored has overwritten. */
  private undo: Changes<Value> | undefined;
  /** What branches changed before they jumped, until control arrives where they went. */
  private jumped: { flow: Flow; changes: Changes<Value> }[] = [];
  private readonly assigned: Assigned[] = [];
  private readonly writes: Write[] = [];
  private readonly mentions: Mention[] = [];
  private arrived = false;
  private depth = 0;
  private repeating = 0;
  private repeatedSteps = 0;

  constructor(
    readonly run: Simulation,
    private readonly values: Values<Value>,
  ) {
    this.set(FOLDER, values.fromPath(run.surroundings.folder ?? posix.dirname(run.surroundings.file)));
  }

  get running(): boolean {
    return this.flow === 'next';
  }

  get canRepeat(): boolean {
    return this.repeatedSteps < MAX_REPEATED_STEPS && this.depth < MAX_DEPTH;
  }

  get folder(): string | undefined {
    return this.values.textOf(this.get(FOLDER) ?? this.values.unknown);
  }

  set folder(path: string | undefined) {
    this.set(FOLDER, path === undefined ? this.values.unknown : this.values.fromPath(path));
  }

  get destination(): Value | undefined {
    const value = this.get(DESTINATION);
    const { purpose } = this.run;
    if (value === undefined || purpose === 'locate' || this.values.isBlank(value)) return value;
    const isMasked = purpose === 'survey' || this.values.textOf(value) === undefined;
    return isMasked ? this.values.fromPath(SOME_DESTINATION) : value;
  }

  assignDestination(value: Value, at: number): void {
    if (this.values.isBlank(value)) return this.store(DESTINATION, { value });
    const replaces = this.cells.get(DESTINATION)?.at;
    this.assigned.push({ at, path: this.absolute(this.values.textOf(value)), replaces });
    this.store(DESTINATION, { value, at, folder: this.folder });
  }

  get(key: string): Value | undefined {
    return this.cells.get(key)?.value;
  }

  set(key: string, value: Value | undefined): void {
    this.store(key, value === undefined ? undefined : { value });
  }

  /** An environment variable's value; undefined when it is not set. */
  inherited(name: string, toValue: (text: string) => Value): Value | undefined {
    const { environment } = this.run.surroundings;
    const text = Object.hasOwn(environment, name) ? environment[name] : undefined;
    return text === undefined ? this.get(UNSET) : toValue(text);
  }

  /** Another file was loaded, which may have set any variable that was not set. */
  forgetEnvironment(): void {
    this.set(UNSET, this.values.unknown);
  }

  /** A leading `~` is taken for the home folder, since a collector may expand it only where it uses the path. */
  absolute(written: string | undefined): string | undefined {
    const path = written && expandHome(written, this.run.surroundings.home);
    if (!path) return undefined;
    if (isAbsolute(path)) return tidy(path);
    return this.folder && tidy(joinPaths([this.folder, path]));
  }

  entryAt(path: string | undefined): 'file' | 'folder' | 'absent' | undefined {
    const absolute = this.absolute(path);
    return absolute === undefined ? undefined : this.run.surroundings.entryAt(absolute);
  }

  resolve(path: string | undefined): string | undefined {
    const absolute = this.absolute(path);
    return absolute && normalize(this.run.surroundings.resolve(absolute));
  }

  /** Wraps each statement and expression. */
  step<Result>(node: Span, action: () => Result): Result {
    if (this.repeating > 0) this.repeatedSteps++;
    this.depth++;
    const result = action();
    this.depth--;
    if (node === this.run.until && this.running) {
      this.arrived = this.destination !== undefined;
      this.flow = 'halt';
    }
    return result;
  }

  /** Wraps a call or a loop. Control arrives at its end by any of the `jumps`. */
  repeat(jumps: readonly Flow[], action: () => void): void {
    const outer = this.jumped;
    this.jumped = [];
    this.repeating++;
    action();
    this.repeating--;
    const arriving = this.jumped.filter(({ flow }) => jumps.includes(flow));
    for (const jump of this.jumped) if (!jumps.includes(jump.flow)) outer.push(jump);
    this.jumped = outer;
    if (jumps.includes(this.flow)) this.flow = 'next';
    if (this.flow === 'halt' || arriving.length === 0) return;
    const outcomes = arriving.map(({ changes }) => changes);
    this.merge(this.running ? [...outcomes, new Map()] : outcomes);
    this.flow = 'next';
  }

  /** Takes the branch that a condition picks, and both where it is unknown. */
  branch(condition: boolean | undefined, whenTrue: () => void, whenFalse: () => void = () => {}): void {
    if (condition === undefined || this.run.purpose === 'survey') this.explore([whenTrue, whenFalse]);
    else (condition ? whenTrue : whenFalse)();
  }

  /** Takes the first branch whose condition holds, without recursion however many there are. */
  choose<Choice>(
    choices: readonly Choice[],
    holds: (choice: Choice) => boolean | undefined,
    take: (choice: Choice | undefined) => void,
  ): void {
    const open: (Choice | undefined)[] = [];
    const isSettled = choices.some((choice) => {
      const result = holds(choice);
      const condition = this.run.purpose === 'survey' ? undefined : result;
      if (condition !== false) open.push(choice);
      return condition === true;
    });
    if (!isSettled) open.push(undefined);
    this.explore(open.map((choice) => () => take(choice)));
  }

  /** Runs each alternative from the same state. A variable that they leave different becomes unknown. */
  explore(alternatives: readonly (() => void)[]): void {
    if (!this.running) return;
    if (alternatives.length === 1) return alternatives[0]?.();
    if (this.flagTested) this.doubt();
    if (!this.running) return;
    const outcomes = alternatives.map((alternative) => this.attempt(alternative));
    const flows = outcomes.map(({ flow }) => flow);
    const likeliest = ['halt', 'next', 'continue', 'break', 'return', 'raise'] as const;
    const flow = likeliest.find((candidate) => flows.includes(candidate)) ?? 'exit';
    for (const outcome of outcomes) {
      if (outcome.flow !== flow && outcome.flow !== 'exit' && outcome.flow !== 'raise') this.jumped.push(outcome);
    }
    this.merge(outcomes.filter((outcome) => outcome.flow === flow).map(({ changes }) => changes));
    this.flow = flow;
    if (this.flagTested) this.doubt();
  }

  /** Runs something whose variables and jumps stay its own, as in a subshell. */
  isolate(action: () => void): void {
    if (this.running && this.attempt(action).flow === 'halt') this.flow = 'halt';
  }

  /** Something that cannot be read may be the guard. */
  doubt(): void {
    if (this.run.purpose === 'guard') this.flow = 'halt';
  }

  noteWrite(path: string | undefined, span: Span, effect: Write['effect']): void {
    const target = this.resolve(path);
    const destination = this.resolve(this.values.textOf(this.destination ?? this.values.unknown));
    if (this.running && target !== undefined && target === destination)
      this.writes.push({ span, effect, path: target });
  }

  noteMention(text: string | undefined, span: Span, isReference: boolean): void {
    if (this.run.purpose !== 'survey' || !text) return;
    const path = this.resolve(text);
    // A bare file name is more often one part of a path than a path.
    if (path && text.includes('/')) this.mentions.push({ span, path, isReference });
  }

  trace(): Trace {
    const { assigned, writes, mentions, flagTested, arrived } = this;
    const seen = { assigned, writes, mentions, flagTested, arrived };
    const cell = this.cells.get(DESTINATION);
    if (cell?.at === undefined) return seen;
    const text = this.values.textOf(cell.value);
    // After a change of folder, a relative path names one file or another depending on when it is used.
    const isSteady = text !== undefined && (isAbsolute(text) || text.startsWith('~') || cell.folder === this.folder);
    const destination = { at: cell.at, path: isSteady ? this.absolute(text) : undefined };
    return { ...seen, destination };
  }

  private store(key: string, cell: Cell<Value> | undefined): void {
    if (this.undo && !this.undo.has(key)) this.undo.set(key, this.cells.get(key));
    if (cell) this.cells.set(key, cell);
    else this.cells.delete(key);
  }

  private attempt(action: () => void): { flow: Flow; changes: Changes<Value> } {
    const outer = this.undo;
    const undo: Changes<Value> = new Map();
    this.undo = undo;
    action();
    const outcome = { flow: this.flow, changes: new Map(Array.from(undo.keys(), (key) => [key, this.cells.get(key)])) };
    this.undo = undefined;
    for (const [key, cell] of undo) this.store(key, cell);
    this.undo = outer;
    this.flow = 'next';
    return outcome;
  }

  private merge(outcomes: readonly Changes<Value>[]): void {
    const versions = new Map<string, (Cell<Value> | undefined)[]>();
    for (const [key, cell] of outcomes.flatMap((changes) => [...changes])) {
      const known = versions.get(key);
      if (known) known.push(cell);
      else versions.set(key, [cell]);
    }
    for (const [key, cells] of versions) {
      if (cells.length < outcomes.length) cells.unshift(this.cells.get(key));
      this.store(
        key,
        cells.reduce((first, second) => this.either(first, second)),
      );
    }
  }

  private either(first: Cell<Value> | undefined, second: Cell<Value> | undefined): Cell<Value> | undefined {
    if (!first || !second) {
      const only = first ?? second;
      return only && !this.values.unsetIsError ? { ...only, value: this.values.unknown } : only;
    }
    const text = this.values.textOf(first.value);
    const agree = first.value === second.value || (text !== undefined && text === this.values.textOf(second.value));
    return agree ? second : { ...first, ...second, value: this.values.unknown };
  }
}
