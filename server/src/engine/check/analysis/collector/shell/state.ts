import type { Block, Command, Program, Word } from '../../../syntax/shell/program/ast';
import { programOf } from '../../../syntax/shell/program/lower';
import { findAll, partsIn, walk } from '../../../syntax/shell/program/walk';
import { isPython } from '../../../syntax/parsed-file';
import { Machine, MAX_TEXT_LENGTH, type Values } from '../machine';
import type { Simulation } from '../simulation';

/** Null is unknown. An unset variable is undefined. */
export type Value = string | null;

/** Whether a command succeeded; undefined when that is unknown. */
export type Status = boolean | undefined;

const SHELL_VALUES: Values<Value> = {
  unknown: null,
  unsetIsError: false,
  fromPath: (path) => path,
  textOf: (value) => value ?? undefined,
  isBlank: (value) => value === '',
};

const ARGUMENTS = '.arguments';
const OUTPUT = '.output';
/** Variables that the shell sets itself, to values that no text shows. */
const VOLATILE =
  /^([?$!_-]|RANDOM|SECONDS|E?UID|PPID|HOSTNAME|OSTYPE|OLDPWD|LINENO|REPLY|OPTARG|OPTIND|BASH\w*|EPOCH\w+)$/;

/** The state of a shell run on paper: the machine, with the shell's variables on top. */
export class ShellState {
  readonly machine: Machine<Value>;
  readonly functions = new Map<string, Block>();
  /** The function bodies being run, and all that ever were. */
  readonly active = new Set<Block>();
  readonly entered = new Set<Block>();
  /** For each function being run, the values that its `local` variables hide. */
  readonly hidden: Map<string, Value | undefined>[] = [];
  /** The variables that record whether the deploy flag was given. */
  readonly flagVariables: ReadonlySet<string>;
  private readonly sourcing: string[] = [];

  constructor(
    program: Program,
    run: Simulation,
    readonly execute: (block: Block) => Status,
  ) {
    this.machine = new Machine(run, SHELL_VALUES);
    this.flagVariables = flagVariablesIn(program.commands, run.settings.deployFlag);
    this.positional = run.purpose === 'survey' ? undefined : run.args;
  }

  /** Undefined when not even their number is known. */
  get positional(): readonly Value[] | undefined {
    const stored = this.machine.get(ARGUMENTS);
    return stored
      ?.split('\0')
      .slice(1)
      .map((value) => (value === '\x01' ? null : value));
  }

  set positional(values: readonly Value[] | undefined) {
    // As one string, so that branches which leave the same arguments agree.
    const stored = values?.map((value) => `\0${value ?? '\x01'}`).join('');
    this.machine.set(ARGUMENTS, stored !== undefined && stored.length <= MAX_TEXT_LENGTH ? stored : null);
  }

  read(name: string): Value | undefined {
    const { machine } = this;
    const { settings, surroundings } = machine.run;
    if (name === '0') return surroundings.file;
    if (name === 'BASH_SOURCE') return this.sourcing.at(-1) ?? surroundings.file;
    if (name === 'PWD') return machine.folder ?? null;
    if (/^(\d+|[#@*])$/.test(name)) return this.readPositional(name);
    const own = name === settings.constant ? machine.destination : machine.get(name);
    if (own !== undefined) return own;
    if (name === 'HOME') return surroundings.home;
    return VOLATILE.test(name) ? null : machine.inherited(name, (text) => text);
  }

  write(name: string, value: Value, at: number): void {
    if (name === this.machine.run.settings.constant) this.machine.assignDestination(value, at);
    else this.machine.set(name, value);
  }

  /** Follows a sourced file. One that cannot be read may have set any variable that was not set. */
  source(name: Value | undefined): void {
    const { machine } = this;
    const file = machine.absolute(name ?? undefined);
    const canFollow = file !== undefined && machine.canRepeat && !this.sourcing.includes(file);
    const script = canFollow ? machine.run.surroundings.load(file) : undefined;
    if (!file || !script || isPython(script)) return machine.forgetEnvironment();
    this.sourcing.push(file);
    machine.repeat(['return'], () => this.execute(programOf(script).commands));
    this.sourcing.pop();
  }

  print(text: Value): void {
    const printed = this.machine.get(OUTPUT);
    if (printed === undefined) return;
    const isKnown = printed !== null && text !== null && printed.length < MAX_TEXT_LENGTH;
    this.machine.set(OUTPUT, isKnown ? printed + text : null);
  }

  /** What `$(...)` gives. */
  capture(body: Block): Value {
    let captured: Value = null;
    this.machine.isolate(() => {
      this.machine.set(OUTPUT, '');
      this.execute(body);
      captured = this.machine.get(OUTPUT)?.replace(/(?<!\n)\n+$/, '') ?? null;
    });
    return captured;
  }

  /** Runs something whose output goes to a file or a pipe. */
  silently<Result>(action: () => Result): Result {
    const printed = this.machine.get(OUTPUT);
    const result = action();
    this.machine.set(OUTPUT, printed);
    return result;
  }

  private readPositional(name: string): Value | undefined {
    const { positional } = this;
    if (!positional) return null;
    if (name === '#') return String(positional.length);
    if (name === '@' || name === '*') return positional.includes(null) ? null : positional.join(' ');
    return positional[Number(name) - 1];
  }
}

export function mentionsFlag(words: readonly Word[], deployFlag: string): boolean {
  return words.flatMap(partsIn).some((part) => part.kind === 'text' && part.text.trim() === deployFlag);
}

function flagVariablesIn(commands: Block, deployFlag: string): Set<string> {
  const tests = (block: Block): boolean =>
    findAll(block, 'simple').some(({ words }) => mentionsFlag(words, deployFlag));
  const bodiesUnderFlag = (command: Command): Block[] => {
    if (command.kind === 'case') {
      return command.arms.filter(({ patterns }) => mentionsFlag(patterns, deployFlag)).map(({ body }) => body);
    }
    if (command.kind === 'if') return command.branches.filter(({ test }) => tests(test)).map(({ body }) => body);
    return command.kind === 'chain' && tests(command.links) ? [command.links] : [];
  };
  const names = new Set<string>();
  walk(commands, (command) => {
    for (const { assignments } of findAll(bodiesUnderFlag(command).flat(), 'simple')) {
      for (const { name } of assignments) names.add(name);
    }
  });
  return names;
}
