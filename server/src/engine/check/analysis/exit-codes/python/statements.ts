import type { Block, Expression, Handler, NodeOf, PythonModule, Statement } from '../../../syntax/python/ast';
import { dottedName, findAll, lastName } from '../../../syntax/python/walk';
import type { GateUse, TestRun } from '../use';
import { claimsVerdict, makesVerdict, namesAction, namesVerdict, type Effect } from '../verdict-words';
import { effectsOf, labelOf } from './effects';
import { evaluate } from './expressions';
import { nameUseIn } from './name-use';
import { combine, decisionOf, keep, preferTests, readsOutput } from './operations';
import { PythonTracer } from './tracer';
import { list, OUTPUT, type Decision, type Value } from './values';

const CAUGHT = /^(CalledProcessError|SubprocessError|Exception|BaseException)$/;

export function pythonGateUse(module: PythonModule): GateUse {
  const tracer: PythonTracer = new PythonTracer(module, ({ parameters, body }, needsDefaults) => {
    for (const { name, fallback } of needsDefaults ? parameters : [])
      tracer.set(name, fallback && evaluate(tracer, fallback));
    read(tracer, body);
  });
  read(tracer, module.statements);
  for (const definition of tracer.definitions) tracer.enter(definition);
  return tracer.uses.all;
}

function read(tracer: PythonTracer, block: Block): void {
  block.forEach((statement, index) => {
    if (statement.kind === 'if') readIf(tracer, statement, block[index + 1]);
    else readStatement(tracer, statement);
  });
}

/** Reads branches that exclude each other. A name keeps the value that has most to do with tests. */
function readAlternatives(tracer: PythonTracer, alternatives: readonly (() => void)[]): void {
  const { frame } = tracer;
  const outer = frame.assigned;
  const merged = new Map<string, Value | undefined>();
  for (const alternative of alternatives) {
    const assigned = new Map<string, Value | undefined>();
    frame.assigned = assigned;
    alternative();
    for (const [name, value] of assigned)
      merged.set(name, merged.has(name) ? preferTests([merged.get(name), value]) : value);
  }
  frame.assigned = outer;
  for (const [name, value] of merged) tracer.set(name, value);
}

function readStatement(tracer: PythonTracer, node: Statement): void {
  switch (node.kind) {
    case 'expression':
      return void evaluate(tracer, node.value);
    case 'assign': {
      const value = evaluate(tracer, node.value);
      for (const target of node.targets) {
        bind(tracer, target, node.operator ? combine(tracer, node.operator, evaluate(tracer, target), value) : value);
      }
      return;
    }
    case 'return':
      return readReturn(tracer, node.value && evaluate(tracer, node.value));
    case 'raise':
      if (node.value) evaluate(tracer, node.value);
      return;
    case 'assert':
      return void evaluate(tracer, node.test);
    case 'match': {
      const decision = decisionOf(evaluate(tracer, node.subject), node.subject);
      const bodies = node.branches.map(({ body }) => body);
      if (decision) judge(tracer, decision, bodies, [node.subject]);
      return read(tracer, bodies.flat());
    }
    case 'loop': {
      const items = evaluate(tracer, node.subject);
      if (node.target) bind(tracer, node.target, items?.kind === 'list' ? preferTests(items.items) : undefined);
      return read(tracer, [...node.body, ...node.otherwise]);
    }
    case 'with':
      for (const { value, target } of node.items) {
        const opened = evaluate(tracer, value);
        if (target) bind(tracer, target, opened);
      }
      return read(tracer, node.body);
    case 'try':
      return readTry(tracer, node);
    case 'class':
      return read(tracer, node.body);
    default:
      return;
  }
}

function bind(tracer: PythonTracer, target: Expression, value: Value | undefined): void {
  if (target.kind === 'sequence') {
    // The tuple of another library's helper is told apart by the names that it is given.
    const partOf = (item: Expression): Value | undefined =>
      value?.kind === 'process' && /^(rc|ret|\w*code|status)$/.test(lastName(item))
        ? { kind: 'code', run: value.run }
        : OUTPUT;
    return target.items.forEach((item, index) =>
      bind(
        tracer,
        item,
        value?.kind === 'list' ? value.items[index] : value?.kind === 'process' ? partOf(item) : undefined,
      ),
    );
  }
  const name = labelOf(target);
  // A local flag such as `ok` may only steer an exit, so it is reported where it is used for more.
  const onlySteers = (): boolean =>
    target.kind === 'name' && !claimsVerdict(name) && nameUseIn(tracer.frame.body).steering.has(name);
  if (value?.kind === 'decision' && !onlySteers()) keep(tracer, value, name);
  tracer.set(dottedName(target) ?? '', namesAction(name) && value?.kind === 'decision' ? undefined : value);
}

function readReturn(tracer: PythonTracer, returned: Value | undefined): void {
  const { frame } = tracer;
  const value = frame.hasReadOutput && returned?.kind === 'decision' ? OUTPUT : returned;
  if (value?.kind === 'code') tracer.uses.addStatusUse(value.run);
  // What `main` returns is the process's exit code.
  if (frame.name !== 'main') keep(tracer, value, namesVerdict(frame.name) ? frame.name : '');
  const earlier = frame.returned;
  const areTuples = earlier?.kind === 'list' && value?.kind === 'list' && earlier.items.length === value.items.length;
  frame.returned = areTuples
    ? list(earlier.items.map((item, index) => preferTests([item, value.items[index]])))
    : preferTests([earlier, value]);
}

function readIf(tracer: PythonTracer, { branches, otherwise }: NodeOf<'if'>, next: Statement | undefined): void {
  const tests = branches.map(({ test }) => test);
  const values = tests.map((test) => evaluate(tracer, test));
  const decisions = tests.flatMap((test, index) => decisionOf(values[index], test) ?? []);
  const decision = decisions.find(({ form }) => form === 'verdict') ?? decisions[0];
  const bodies = [...branches.map(({ body }) => body), otherwise];
  const usesOutput =
    values.includes(OUTPUT) ||
    tests.some((test, index) => !decisionOf(values[index], test) && readsOutput(tracer, test));
  if (decision) tracer.uses.addStatusUse(decision.run);
  // After branches that all return, the next statement is the `else`.
  const allReturn = otherwise.length === 0 && branches.every(({ body }) => body.at(-1)?.kind === 'return');
  const isElse = allReturn && (next?.kind === 'if' || (next?.kind === 'return' && next.value?.kind !== 'constant'));
  if (decision && !usesOutput && !tracer.frame.hasReadOutput)
    judge(tracer, decision, isElse ? [...bodies, [next]] : bodies, tests);
  // After `if "ImportError" in output: return None`, the code no longer decides alone.
  if (
    values.includes(OUTPUT) &&
    bodies.some((body) => body.some(({ kind }) => kind === 'return' || kind === 'continue' || kind === 'raise'))
  ) {
    tracer.frame.hasReadOutput = true;
  }
  readAlternatives(
    tracer,
    bodies.map((body) => () => read(tracer, body)),
  );
}

function readTry(tracer: PythonTracer, { body, handlers, otherwise, cleanup }: NodeOf<'try'>): void {
  const outer = tracer.raising;
  let run: TestRun | undefined;
  const attempt = (): void => {
    tracer.raising = undefined;
    read(tracer, body);
    run = takeRaising(tracer, outer);
    read(tracer, otherwise);
  };
  const handle = ({ caught, start, body: handling }: Handler): void => {
    const types = caught?.value.kind === 'sequence' ? caught.value.items : [caught?.value];
    if (run && types.some((type) => !type || CAUGHT.test(lastName(type)))) {
      if (caught?.target) bind(tracer, caught.target, { kind: 'process', run });
      const at = { start, end: caught?.value.end ?? start + 'except'.length };
      judge(tracer, { kind: 'decision', run, at, form: 'verdict' }, [[...body.slice(1), ...otherwise], handling], []);
      // Later handlers, and enclosing `try` statements, never see this exception.
      run = undefined;
      tracer.raising = outer;
    }
    read(tracer, handling);
  };
  readAlternatives(tracer, [attempt, ...handlers.map((handler) => () => handle(handler))]);
  read(tracer, cleanup);
}

/** The run that a `try` body raises for. Unless a handler catches it, it goes on to the enclosing `try`. */
function takeRaising(tracer: PythonTracer, outer: TestRun | undefined): TestRun | undefined {
  const run = tracer.raising;
  tracer.raising = run ?? outer;
  return run;
}

function judge(
  tracer: PythonTracer,
  { at, run }: Decision,
  bodies: readonly Block[],
  tests: readonly Expression[],
): void {
  const exited = nameUseIn(tracer.frame.body).passedOn;
  const isPassedOn = [...findAll(tests, 'name'), ...findAll(tests, 'attribute')].some(
    (node) => exited.has(dottedName(node) ?? '') && evaluate(tracer, node)?.kind === 'code',
  );
  if (
    makesVerdict(
      bodies.map((body) => effects(tracer, body)),
      isPassedOn,
    )
  )
    tracer.uses.addVerdict(at, run);
}

function effects(tracer: PythonTracer, block: Block): Effect[] {
  return effectsOf(block, (name) => tracer.get(name) === OUTPUT, nameUseIn(tracer.frame.body).steering);
}
