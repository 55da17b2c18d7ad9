import type { Block, NodeOf, PythonModule, Statement } from '../../../syntax/python/ast';
import { findAll } from '../../../syntax/python/walk';
import type { Simulation, Trace } from '../simulation';
import { bind, enter, evaluate, RETURNED, test } from './expressions';
import { PythonState } from './state';
import { applyOperator } from './operators';
import { NONE, UNKNOWN } from './values';

export function simulatePython(module: PythonModule, run: Simulation): Trace {
  const python: PythonState = new PythonState(module, run, (block) => execute(python, block));
  const { machine } = python;
  execute(python, module.statements);
  if (run.purpose === 'survey') {
    for (const definition of findAll(module.statements, 'function')) {
      machine.flow = 'next';
      if (!python.entered.has(definition)) enter(python, { kind: 'function', definition, scope: python.moduleScope });
    }
  }
  return machine.trace();
}

function execute(python: PythonState, block: Block): void {
  for (const statement of block) {
    if (!python.machine.running) return;
    python.machine.step(statement, () => executeStatement(python, statement));
  }
}

function executeStatement(python: PythonState, node: Statement): void {
  const { machine } = python;
  const jump = (flow: 'return' | 'raise' | 'break' | 'continue'): void => {
    if (machine.running) machine.flow = flow;
  };
  switch (node.kind) {
    case 'expression':
      return void evaluate(python, node.value);
    case 'assign': {
      const value = evaluate(python, node.value);
      for (const target of node.targets) {
        const result = node.operator ? applyOperator(node.operator, evaluate(python, target), value) : value;
        if (machine.running) bind(python, target, result, node.start);
      }
      return;
    }
    case 'return':
      python.write(RETURNED, node.value ? evaluate(python, node.value) : NONE);
      return jump('return');
    case 'raise':
      if (node.value) evaluate(python, node.value);
      return jump('raise');
    case 'assert':
      return machine.branch(
        test(python, node.test),
        () => {},
        () => jump('raise'),
      );
    case 'if':
      return machine.choose(
        node.branches,
        (branch) => test(python, branch.test),
        (branch) => execute(python, branch?.body ?? node.otherwise),
      );
    case 'match':
      test(python, node.subject);
      return machine.choose(
        node.branches,
        () => undefined,
        (branch) => execute(python, branch?.body ?? []),
      );
    case 'loop':
      return loop(python, node);
    case 'with':
      for (const { value, target } of node.items) {
        evaluate(python, value);
        if (target) bind(python, target, UNKNOWN);
      }
      return execute(python, node.body);
    case 'try':
      return attempt(python, node);
    case 'function':
      for (const decorator of node.decorators) evaluate(python, decorator);
      return python.write(node.name, { kind: 'function', definition: node, scope: python.scope });
    case 'class':
      return python.write(node.name, {
        kind: 'namespace',
        scope: python.within(python.scope, () => execute(python, node.body)),
      });
    case 'import':
      python.risks++;
      for (const [local, name] of node.names) python.write(local, python.imported(name));
      return;
    case 'global':
      for (const name of node.names) python.scope.globals.add(name);
      return;
    case 'break':
    case 'continue':
      return jump(node.kind);
    case 'pass':
      return;
  }
}

function loop(python: PythonState, { target, subject, body, otherwise }: NodeOf<'loop'>): void {
  const { machine } = python;
  const items = target && evaluate(python, subject);
  machine.repeat(['break'], () => {
    const round = (item = UNKNOWN): void => {
      if (target) bind(python, target, item);
      machine.repeat(['continue'], () => execute(python, body));
    };
    const known = items?.kind === 'list' && machine.run.purpose !== 'survey' ? items.items : undefined;
    let done = 0;
    while (known && done < known.length && machine.running && machine.canRepeat) round(known[done++]);
    if (done !== known?.length && machine.running) {
      // Any number of rounds is taken as none or one, after which what the body sets is unknown.
      machine.branch(!target && test(python, subject) === false ? false : undefined, round);
    }
    execute(python, otherwise);
  });
}

function attempt(python: PythonState, node: NodeOf<'try'>): void {
  const { machine } = python;
  const handlers = node.handlers.map(({ caught, body }) => () => {
    if (caught?.target) bind(python, caught.target, UNKNOWN);
    execute(python, body);
  });
  const risks = python.risks;
  if (machine.run.purpose === 'survey') {
    machine.explore([() => execute(python, [...node.body, ...node.otherwise]), ...handlers]);
  } else {
    python.trying++;
    execute(python, node.body);
    python.trying--;
    if (machine.flow === 'raise' && handlers.length > 0) {
      machine.flow = 'next';
      machine.explore(handlers);
    } else machine.explore([() => execute(python, node.otherwise), ...(python.risks > risks ? handlers : [])]);
  }
  const { flow } = machine;
  if (flow === 'halt') return;
  machine.flow = 'next';
  execute(python, node.cleanup);
  if (machine.running) machine.flow = flow;
}
