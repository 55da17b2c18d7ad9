import type { Block, Command, CommandOf } from '../../../syntax/shell/program/ast';
import { programOf } from '../../../syntax/shell/program/lower';
import { blocksOf, findAll, nameOf, ownParts, wordsOf } from '../../../syntax/shell/program/walk';
import { oncePerSource, scriptSource, type ShellSource } from '../../../syntax/shell/source';
import type { Span } from '../../../../text/span';
import { asksGate, HOLE, inlineScript, mayConcernTests, mayRunTests, runnerOf, SOME_TEST_COMMAND } from '../runners';
import type { GateUse, TestRun } from '../use';
import { makesVerdict, namesVerdict } from '../verdict-words';
import { demandOf, judgesOutput, type Demand } from './demand';
import { effectsOf, keepsOutput, readsOutput, TESTS, variablesIn, variableUseIn, type VariableUse } from './effects';
import { State } from './state';
import { handedName, type HandedCodes } from './steps';
import { pipelineRun } from './pipeline';

/** A status that is a test run's exit code, or the result of comparing it. `at` is where that was decided. */
interface Status {
  readonly run: TestRun;
  readonly at: Span;
}

/** Past this many commands in called functions, no function is read a second time. */
const MAX_FOLLOWED = 100_000;
const MAX_DEPTH = 300;
const MAX_INLINE_DEPTH = 3;

export function shellGateUse(source: ShellSource): GateUse {
  const received = (source.earlierSteps ?? []).flatMap(({ id, source: step }) =>
    [...codesHandedOn(step)].map(
      ([name, run]) => [name.startsWith('env.') ? name : `steps.${id}.${name}`, run] as const,
    ),
  );
  const tracer = new ShellTracer(source, 0, new Map(received));
  tracer.readScript();
  return tracer.state.uses.all;
}

const codesHandedOn = oncePerSource((step): HandedCodes => {
  const tracer = new ShellTracer(step, 0);
  if (mayRunTests(step)) tracer.readScript();
  return tracer.state.handedOn;
});

/** The test run whose status a command line ends with, as if it ran at `span`. */
export function runOfWords(words: readonly string[], span: Span, nesting = 0): TestRun | undefined {
  if (asksGate(words)) return { span: { start: span.start, end: span.end }, runner: 'gateproof run', isJudged: true };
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
  if (nesting >= MAX_INLINE_DEPTH || !(mayRunTests({ text: script }) || script.includes(SOME_TEST_COMMAND)))
    return undefined;
  const { errexit = false, pipefail = false } = options;
  const tracer = new ShellTracer({ ...scriptSource(script), errexit, pipefail }, nesting + 1);
  const status = tracer.readScript();
  const run = tracer.state.uses.all.masked[0] ?? status?.run;
  return run && { ...run, span: { start, end }, pipe: undefined };
}

class ShellTracer {
  readonly state: State;
  private readonly commands: Block;
  private variableUse: VariableUse | undefined;
  private readonly active = new Set<Block>();
  private readonly entered = new Set<Block>();
  /** The outcome of calls whose arguments have nothing to do with tests, by function and circumstances. */
  private readonly plainCalls = new Map<string, Status | undefined>();
  /** Set where the function being read returns because of a test run's status. */
  private returned: Status | undefined;
  private followed = 0;
  private depth = 0;

  constructor(
    source: ShellSource,
    private readonly nesting: number,
    received: HandedCodes = new Map(),
  ) {
    this.state = new State(source, received);
    this.commands = programOf(source).commands;
  }

  /** Most scripts never decide on a test run, so this is worked out on first use. */
  private get variables(): VariableUse {
    return (this.variableUse ??= variableUseIn(this.commands));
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
      const byDefault = this.state.errexit && !this.state.ignoresErrexit ? 'implicit' : 'none';
      const own = next || demand === 'none' ? byDefault : demand;
      const isJudgedLater =
        own === 'implicit' && command.kind === 'pipeline' && judgesOutput(commands.slice(index + 1, index + 4));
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
        state.assign(command.variable, [
          state.expand(command.items ?? []).find((text) => mayRunTests({ text })) ?? HOLE,
        ]);
        this.block(command.body, 'none');
        return undefined;
      case 'function':
        state.functions.set(command.name, command.body);
        return undefined;
      case 'group': {
        const read = (own: Demand): Status | undefined =>
          state.capturing(keepsOutput(command), () => this.block(command.body, own));
        if (command.runs === 'here') return read(demand);
        if (command.runs === 'subshell') return state.inSubshell(() => read(demand));
        state.inSubshell(() => state.ignoringErrexit(() => read('none')));
        return undefined;
      }
    }
  }

  private simple(command: CommandOf<'simple'>, demand: Demand): Status | undefined {
    const { state } = this;
    const code = state.codeIn(command.words.slice(1));
    const handed = code && code.maskedBy === undefined ? handedName(command) : undefined;
    if (code && handed) state.handedOn.set(handed, code);
    const substituted = this.substitutions(
      command,
      command.words.length === 0 && demand === 'explicit' ? demand : 'none',
    );
    for (const { name, values, append } of command.assignments) {
      const held = values.every(({ parts }) => parts.length === 1) ? state.codeIn(values) : undefined;
      if (held) state.codes.set(name, held);
      // `pytest && rc=0 || rc=$?` leaves the code in `rc` either way.
      else if (!state.last) state.codes.delete(name);
      state.assign(name, [...(append ? (state.texts.get(name) ?? []) : []), ...state.expand(values)]);
    }
    if (command.words.length === 0) return demand === 'explicit' ? substituted : undefined;
    const [program = '', ...args] = state.expand(command.words);
    const body = state.functions.get(program);
    if (body) {
      const key = args.some(mayConcernTests) ? undefined : [program, demand, state.circumstances].join(' ');
      const status = key && this.plainCalls.has(key) ? this.plainCalls.get(key) : this.call(body, args, demand);
      if (key) this.plainCalls.set(key, status);
      return status && { run: status.run, at: command };
    }
    if (program === 'exit' || program === 'return') {
      const run = args.length === 0 ? state.last : code;
      return run && { run, at: command };
    }
    if (TESTS.test(program)) return code && { run: code, at: command };
    state.apply(program, args);
    if (!mayConcernTests(program) && !args.some(mayConcernTests) && args[0] !== 't') return undefined;
    const run =
      program === 'eval'
        ? runOfScript(args.join(' '), command, state, this.nesting)
        : runOfWords([program, ...args], command, this.nesting);
    return run && { run, at: command };
  }

  /** Reads each `$(...)` and `$((...))` of a command, and gives the status of the last. */
  private substitutions(command: CommandOf<'simple'>, demand: Demand): Status | undefined {
    const { state } = this;
    const { last, stages } = state;
    let status: Status | undefined;
    for (const part of ownParts(command)) {
      if (part.kind === 'substitution') {
        status = this.state.inSubshell(() =>
          this.state.capturing(true, () => this.state.ignoringErrexit(() => this.block(part.body, demand))),
        );
        Object.assign(state, { last, stages });
      }
      const isComparison =
        part.kind === 'other' &&
        part.parts.some((inner) => inner.kind === 'text' && /^(==|!=?|>|\?)$/.test(inner.text));
      const run = isComparison ? state.codeIn([part]) : undefined;
      if (!run) continue;
      const isKept = command.assignments.some(({ name }) => namesVerdict(name) && !this.variables.exited.has(name));
      if (isKept || /^(echo|printf)$/.test(nameOf(command))) state.uses.addVerdict(part, run);
    }
    return status;
  }

  private call(body: Block, args: readonly string[], demand: Demand): Status | undefined {
    const { state, returned } = this;
    const isPastLimit = this.depth > MAX_DEPTH || (this.followed > MAX_FOLLOWED && this.entered.has(body));
    if (isPastLimit && body[0]) state.uses.giveUpAt(body[0]);
    if (this.active.has(body) || isPastLimit) return undefined;
    const outer = state.texts.get('@') ?? [HOLE];
    this.active.add(body);
    this.entered.add(body);
    state.texts.set('@', args);
    state.last = this.returned = undefined;
    const status = this.block(body, demand) ?? this.returned;
    this.returned = returned;
    state.texts.set('@', outer);
    this.active.delete(body);
    return status;
  }

  private pipeline(command: CommandOf<'pipeline'>, demand: Demand): Status | undefined {
    const { state } = this;
    const { stages } = command;
    const final = stages.at(-1);
    if (!final || stages.length === 1) return final && this.command(final, demand);
    const before = { last: state.last, stages: state.stages };
    const statuses = stages.map((stage) => {
      Object.assign(state, before);
      return this.state.inSubshell(() => this.command(stage, 'none'));
    });
    state.stages = statuses.map((status) => status?.run);
    const run = pipelineRun(command, state);
    return run && { run, at: { start: command.start, end: command.end } };
  }

  private chain({ links, operators }: CommandOf<'chain'>, demand: Demand): Status | undefined {
    let decided: { status: Status; index: number } | undefined;
    links.forEach((link, index) => {
      const next = links[index + 1];
      const isIgnored = operators[index] === '||' && next !== undefined && /^(true|:)$/.test(nameOf(next));
      // Whichever link was skipped, `$?` can still be the test run's.
      if (decided) this.state.last = decided.status.run;
      const read = (): Status | undefined =>
        this.command(link, next ? (demandOf(next) ?? (isIgnored ? 'none' : 'explicit')) : demand);
      const status = next ? this.state.ignoringErrexit(read) : read();
      if (status) decided ??= { status, index };
    });
    if (!decided) return undefined;
    const branches = links.slice(decided.index + 1).map((link) => [link]);
    if (readsOutput(links.slice(0, -1))) return undefined;
    this.judge(decided.status, branches, links);
    // After `||`, the status is the fallback's, unless that only tests the code for another value.
    const isReplaced =
      operators.includes('||', decided.index) && !branches.flat().every((link) => TESTS.test(nameOf(link)));
    return isReplaced || (demand === 'explicit' && readsOutput(links)) ? undefined : decided.status;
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
    const { state, variables } = this;
    const { functions, isCaptured } = state;
    const effects = branches.map((branch) => effectsOf(branch, { variables, functions, isCaptured }));
    const read = variablesIn([...deciders, ...findAll(deciders, 'simple')].flatMap(wordsOf));
    const isPassedOn = read.some((name) => state.codes.has(name) && variables.exited.has(name));
    if (findAll(branches.flat(), 'simple').some((command) => nameOf(command) === 'return')) this.returned = { run, at };
    if (makesVerdict(effects, isPassedOn)) state.uses.addVerdict(at, run);
  }

  private condition(test: Block): Status | undefined {
    return this.state.ignoringErrexit(() => this.block(test, 'explicit'));
  }
}
