import type { Block, Command, CommandOf } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import { blocksOf, findAll, nameOf, partsIn, wordsOf } from '../../syntax/shell/program/walk';
import { scriptSource, type ShellSource } from '../../syntax/shell/source';
import type { Span } from '../../text/span';
import { HOLE, inlineScript, mayRunTests, programName, runnerOf } from '../runners';
import type { GateUse, TestRun } from '../use';
import { makesVerdict, namesVerdict } from '../verdict-words';
import {
  callsClassifier,
  effectsOf,
  keepsOutput,
  readsOutput,
  TESTS,
  variablesIn,
  variableUseIn,
  type VariableUse,
} from './effects';
import { State } from './state';

/** Who takes a command's status: nobody, `set -e` or the end of the script, or code that asks for it. */
type Demand = 'none' | 'implicit' | 'explicit';

/** A status that is a test run's exit code, or the result of comparing it. `at` is where that was decided. */
interface Status {
  readonly run: TestRun;
  readonly at: Span;
}

/** Past this many commands in called functions, calls are no longer followed. */
const MAX_FOLLOWED = 5000;
const MAX_DEPTH = 300;
const MAX_INLINE_DEPTH = 3;
/** Last stages that fail when the tests in their input did. */
const JUDGES = /^(tap-\w+|tap|faucet|gotestfmt|tparse)$/;

export function shellGateUse(source: ShellSource): GateUse {
  const reader = new Reader(source, 0);
  reader.readScript();
  return reader.state.uses.all;
}

/** The test run whose status a command line ends with, as if it ran at `span`. */
export function runOfWords(words: readonly string[], span: Span, nesting = 0): TestRun | undefined {
  const inline = inlineScript(words);
  if (inline) return runOfScript(inline.script, span, inline, nesting);
  const runner = runnerOf(words);
  return runner === undefined ? undefined : { span: { start: span.start, end: span.end }, runner };
}

export function runOfScript(
  script: string,
  { start, end }: Span,
  options: Partial<ShellSource> = {},
  nesting = 0,
): TestRun | undefined {
  if (nesting >= MAX_INLINE_DEPTH || !(mayRunTests(script) || script.includes(HOLE))) return undefined;
  const { errexit = false, pipefail = false } = options;
  const reader = new Reader({ ...scriptSource(script), errexit, pipefail }, nesting + 1);
  const status = reader.readScript();
  const run = reader.state.uses.all.masked[0] ?? status?.run;
  return run && { ...run, span: { start, end } };
}

class Reader {
  readonly state: State;
  private readonly commands: Block;
  private readonly variables: VariableUse;
  private readonly active = new Set<Block>();
  private readonly entered = new Set<Block>();
  private followed = 0;
  private depth = 0;
  private isCaptured = false;
  /** `set -e` does not apply in conditions, and a substitution is wanted for its output. */
  private ignoresErrexit = false;

  constructor(
    source: ShellSource,
    private readonly nesting: number,
  ) {
    this.state = new State(source);
    this.commands = programOf(source).commands;
    this.variables = variableUseIn(this.commands);
  }

  readScript(): Status | undefined {
    const status = this.block(this.commands, 'implicit');
    for (const body of this.state.functions.values()) if (!this.entered.has(body)) this.call(body, [HOLE], 'none');
    return status;
  }

  private block(commands: Block, demand: Demand): Status | undefined {
    let status: Status | undefined;
    commands.forEach((command, index) => {
      const next = commands[index + 1];
      const byDefault = this.state.errexit && !this.ignoresErrexit ? 'implicit' : 'none';
      const own = next || demand === 'none' ? byDefault : demand;
      const isJudgedLater =
        own === 'implicit' && command.kind === 'pipeline' && judgesLog(commands.slice(index + 1, index + 4));
      status = this.command(command, demandOf(next) ?? (isJudgedLater ? 'none' : own));
    });
    return status;
  }

  private command(command: Command, demand: Demand): Status | undefined {
    if (this.active.size > 0) this.followed++;
    this.depth++;
    const status = this.read(command, demand);
    this.depth--;
    this.state.last = status?.run;
    if (command.kind === 'simple') this.state.stages = [status?.run];
    if (status && demand !== 'none') this.state.uses.addStatusUse(status.run);
    return status;
  }

  private read(command: Command, demand: Demand): Status | undefined {
    const { state } = this;
    switch (command.kind) {
      case 'simple':
        return this.simple(command, demand);
      case 'pipeline':
        return this.pipeline(command, demand);
      case 'chain':
        return this.chain(command, demand);
      case 'if':
        return this.conditional(command, demand);
      case 'case': {
        const run = state.codeIn([command.subject]);
        if (run)
          this.judge({ run, at: { start: command.start, end: command.subject.end } }, blocksOf(command), [command]);
        return command.arms.map(({ body }) => this.block(body, demand)).find(Boolean);
      }
      case 'while':
        this.condition(command.test);
        this.block(command.body, 'none');
        return undefined;
      case 'for':
        state.texts.set(command.variable, [
          state.expand(command.items ?? []).find((item) => runnerOf(item.split(' '))) ?? HOLE,
        ]);
        this.block(command.body, 'none');
        return undefined;
      case 'function':
        state.functions.set(command.name, command.body);
        return undefined;
      case 'group': {
        const read = (): Status | undefined =>
          this.capturing(keepsOutput(command), () =>
            this.block(command.body, command.runs === 'background' ? 'none' : demand),
          );
        if (command.runs === 'here') return read();
        const status = this.inSubshell(read);
        return command.runs === 'subshell' ? status : undefined;
      }
    }
  }

  private simple(command: CommandOf<'simple'>, demand: Demand): Status | undefined {
    const { state } = this;
    const code = state.codeIn(command.words.slice(1));
    const substituted = this.substitutions(
      command,
      command.words.length === 0 && demand === 'explicit' ? demand : 'none',
    );
    for (const { name, values, append } of command.assignments) {
      const held = values.every(({ parts }) => parts.length === 1) ? state.codeIn(values) : undefined;
      if (held) state.codes.set(name, held);
      // `pytest && rc=0 || rc=$?` leaves the code in `rc` either way.
      else if (!state.last) state.codes.delete(name);
      state.texts.set(name, [...(append ? (state.texts.get(name) ?? []) : []), ...state.expand(values)].slice(0, 200));
    }
    if (command.words.length === 0) return demand === 'explicit' ? substituted : undefined;
    const [program = '', ...args] = state.expand(command.words);
    const body = state.functions.get(program);
    if (body) return this.call(body, args, demand, command);
    if (program === 'exit' || program === 'return') {
      const run = args.length === 0 ? state.last : code;
      return run && { run, at: command };
    }
    if (TESTS.test(program)) return code && { run: code, at: command };
    this.applyOptions(program, args);
    const run =
      program === 'eval'
        ? runOfScript(args.join(' '), command, state, this.nesting)
        : runOfWords([program, ...args], command, this.nesting);
    return run && { run, at: command };
  }

  private applyOptions(program: string, args: readonly string[]): void {
    const { state } = this;
    if (program === 'shift') state.texts.set('@', state.texts.get('@')?.slice(Number(args[0] ?? 1)) ?? [HOLE]);
    // A library may turn pipefail on. Files that only set up an environment do not.
    if ((program === 'source' || program === '.') && !/activate|env|profile|rc$|nvm|conda/.test(args[0] ?? ''))
      state.pipefail = true;
    if (/^(un)?setopt$/.test(program) && args.some((arg) => /^pipe_?fail$/i.test(arg)))
      state.pipefail = program === 'setopt';
    if (program !== 'set' && program !== 'shopt') return;
    args.forEach((arg, index) => {
      const isOn =
        program === 'set' ? args[index - 1]?.startsWith('-') === true : args.some((flag) => /^-o?s/.test(flag));
      if (arg === 'pipefail' || arg === 'errexit') state[arg] = isOn;
      else if (/^[-+][a-zA-Z]{0,12}e/.test(arg)) state.errexit = arg.startsWith('-');
    });
  }

  /** Reads each `$(...)` and `$((...))` of a command, and gives the status of the last. */
  private substitutions(command: CommandOf<'simple'>, demand: Demand): Status | undefined {
    const { state } = this;
    const { last, stages } = state;
    let status: Status | undefined;
    for (const part of wordsOf(command).flatMap(partsIn)) {
      if (part.kind === 'substitution') {
        status = this.inSubshell(() =>
          this.capturing(true, () => this.ignoringErrexit(() => this.block(part.body, demand))),
        );
        Object.assign(state, { last, stages });
      }
      const isComparison =
        part.kind === 'other' &&
        part.parts.some((inner) => inner.kind === 'text' && /^(==|!=?|>|\?)$/.test(inner.text));
      const run = isComparison ? state.codeIn([part]) : undefined;
      const isKept = command.assignments.some(({ name }) => namesVerdict(name) && !this.variables.exited.has(name));
      if (run && (isKept || /^(echo|printf)$/.test(nameOf(command)))) state.uses.addVerdict(part, run);
    }
    return status;
  }

  private call(body: Block, args: readonly string[], demand: Demand, caller?: Span): Status | undefined {
    const { state } = this;
    if (this.active.has(body) || (caller && (this.followed > MAX_FOLLOWED || this.depth > MAX_DEPTH))) return undefined;
    const outer = state.texts.get('@') ?? [HOLE];
    this.active.add(body);
    this.entered.add(body);
    state.texts.set('@', args);
    state.last = undefined;
    const status = this.block(body, demand);
    state.texts.set('@', outer);
    this.active.delete(body);
    return status && { run: status.run, at: caller ?? status.at };
  }

  private pipeline(command: CommandOf<'pipeline'>, demand: Demand): Status | undefined {
    const { state } = this;
    const { stages } = command;
    const final = stages.at(-1);
    if (!final || stages.length === 1) return final && this.command(final, demand);
    const before = { last: state.last, stages: state.stages };
    const statuses = stages.map((stage) => {
      Object.assign(state, before);
      return this.inSubshell(() => this.command(stage, 'none'));
    });
    state.stages = statuses.map((status) => status?.run);
    const run = state.stages.findLast(Boolean);
    if (!run || judgesInput(final)) return undefined;
    const span = { start: command.start, end: command.end };
    const isVisible = state.pipefail || statuses.at(-1) !== undefined;
    return { run: isVisible ? run : { ...run, span, maskedBy: programName(nameOf(final)) }, at: span };
  }

  private chain({ links, operators }: CommandOf<'chain'>, demand: Demand): Status | undefined {
    let decided: { status: Status; index: number } | undefined;
    let isSwallowed = false;
    links.forEach((link, index) => {
      const next = links[index + 1];
      const fallback = links[operators.indexOf('||', index) + 1];
      const isIgnored = operators[index] === '||' && fallback !== undefined && /^(true|:)$/.test(nameOf(fallback));
      isSwallowed ||= isIgnored;
      // Whichever link was skipped, `$?` can still be the test run's.
      if (decided) this.state.last = decided.status.run;
      const read = (): Status | undefined =>
        this.command(link, next ? (demandOf(next) ?? (isIgnored ? 'none' : 'explicit')) : demand);
      const status = next ? this.ignoringErrexit(read) : read();
      if (status) decided ??= { status, index };
    });
    if (!decided) return undefined;
    const branches = links.slice(decided.index + 1).map((link) => [link]);
    if (readsOutput(links.slice(0, -1))) return undefined;
    this.judge(decided.status, branches, links);
    const isReplaced =
      operators.slice(decided.index).includes('||') && !TESTS.test(nameOf(links.at(-1) ?? links[0] ?? EMPTY));
    return isSwallowed || isReplaced || (demand === 'explicit' && readsOutput(links)) ? undefined : decided.status;
  }

  private conditional(command: CommandOf<'if'>, demand: Demand): Status | undefined {
    const tests = command.branches.map(({ test }) => test);
    const bodies = [...command.branches.map(({ body }) => body), command.otherwise];
    let decided: Status | undefined;
    const statuses = bodies.map((body, index) => {
      const test = tests[index];
      const status = test && this.condition(test);
      decided ??= status;
      this.state.last = decided?.run;
      return this.block(body, demand);
    });
    if (decided && !readsOutput(tests.flat())) this.judge(decided, bodies, tests.flat());
    return statuses.find(Boolean);
  }

  private judge({ run, at }: Status, branches: readonly Block[], deciders: Block): void {
    const { state, variables, isCaptured } = this;
    const effects = branches.map((branch) => effectsOf(branch, { variables, functions: state.functions, isCaptured }));
    const read = variablesIn([...deciders, ...findAll(deciders, 'simple')].flatMap(wordsOf));
    const isPassedOn = read.some((name) => state.codes.has(name) && variables.exited.has(name));
    if (makesVerdict(effects, isPassedOn)) state.uses.addVerdict(at, run);
  }

  private condition(test: Block): Status | undefined {
    return this.ignoringErrexit(() => this.block(test, 'explicit'));
  }

  private ignoringErrexit<Result>(read: () => Result): Result {
    const outer = this.ignoresErrexit;
    this.ignoresErrexit = true;
    const result = read();
    this.ignoresErrexit = outer;
    return result;
  }

  private capturing<Result>(isCaptured: boolean, read: () => Result): Result {
    const outer = this.isCaptured;
    this.isCaptured ||= isCaptured;
    const result = read();
    this.isCaptured = outer;
    return result;
  }

  private inSubshell<Result>(read: () => Result): Result {
    const { errexit, pipefail } = this.state;
    const result = read();
    Object.assign(this.state, { errexit, pipefail });
    return result;
  }
}

const EMPTY: Command = { kind: 'group', start: 0, end: 0, runs: 'here', body: [], redirects: [] };

/** What a command asks of the status before it; undefined when it does not look. */
function demandOf(command: Command | undefined): Demand | undefined {
  if (!command || command.kind === 'function') return undefined;
  const read = variablesIn(wordsOf(command));
  if (read.some((name) => /^pipestatus$/i.test(name))) return 'none';
  const isBareExit = command.kind === 'simple' && command.words.length === 1 && /^(exit|return)$/.test(nameOf(command));
  if (read.includes('?') || isBareExit) return 'explicit';
  const substitution = wordsOf(command)
    .flatMap(partsIn)
    .find((part) => part.kind === 'substitution');
  return demandOf((substitution?.body ?? blocksOf(command)[0])?.[0]);
}

/** Whether a pipeline's last stage decides from the output, so that its status is the one that is meant. */
function judgesInput(stage: Command): boolean {
  if (stage.kind !== 'simple') return false;
  const name = programName(nameOf(stage));
  const options = stage.words.map(({ parts }) => (parts[0]?.kind === 'text' ? parts[0].text : ''));
  const isQuietGrep = /^e?grep$/.test(name) && options.some((option) => /^-[a-zA-Z]{0,6}q|^--quiet/.test(option));
  return isQuietGrep || JUDGES.test(name) || options.includes('-set-exit-code') || callsClassifier(stage);
}

function judgesLog(following: Block): boolean {
  return findAll(following, 'simple').some(judgesInput);
}
