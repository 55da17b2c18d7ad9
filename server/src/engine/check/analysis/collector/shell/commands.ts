import type { Block, Command, CommandOf, Program } from '../../../syntax/shell/program/ast';
import { findAll, partsIn } from '../../../syntax/shell/program/walk';
import type { Simulation, Trace } from '../simulation';
import { ShellState, mentionsFlag, type Status, type Value } from './state';
import { matchesPattern } from './patterns';
import { callFunction, redirected, runSimple } from './simple';
import { expand, expandFields, expandPattern } from './words';

const MAX_ROUNDS = 64;

export function simulateShell(program: Program, run: Simulation): Trace {
  const shell: ShellState = new ShellState(program, run, (block) => execute(shell, block));
  execute(shell, program.commands);
  if (run.purpose === 'survey') {
    for (const { body } of findAll(program.commands, 'function')) {
      shell.machine.flow = 'next';
      if (!shell.entered.has(body)) callFunction(shell, body);
    }
  }
  return shell.machine.trace();
}

function execute(shell: ShellState, block: Block): Status {
  let status: Status = true;
  for (const command of block) {
    if (!shell.machine.running) return undefined;
    status = shell.machine.step(command, () => executeCommand(shell, command));
  }
  return status;
}

function executeCommand(shell: ShellState, command: Command): Status {
  const { machine } = shell;
  switch (command.kind) {
    case 'simple':
      return runSimple(shell, command);
    case 'pipeline': {
      if (command.stages.length > 1) {
        for (const stage of command.stages) machine.isolate(() => execute(shell, [stage]));
        shell.print(null);
        return undefined;
      }
      const status = execute(shell, command.stages);
      return status === undefined ? undefined : status !== command.negated;
    }
    case 'chain':
      return chain(shell, command);
    case 'if':
      machine.choose(
        command.branches,
        ({ test }) => execute(shell, test),
        (branch) => execute(shell, branch?.body ?? command.otherwise),
      );
      return undefined;
    case 'case':
      chooseArm(shell, command);
      return undefined;
    case 'while':
    case 'for':
      machine.repeat(['break'], () => (command.kind === 'for' ? forLoop(shell, command) : whileLoop(shell, command)));
      return undefined;
    case 'function':
      shell.functions.set(command.name, command.body);
      return true;
    case 'group':
      return redirected(shell, command.redirects, () => {
        if (command.runs === 'here') return execute(shell, command.body);
        machine.isolate(() => execute(shell, command.body));
        shell.print(null);
        return undefined;
      });
  }
}

function chain(shell: ShellState, { links, operators }: CommandOf<'chain'>): Status {
  let status = execute(shell, links.slice(0, 1));
  operators.forEach((operator, index) => {
    const runsAfter = operator === '&&';
    const link = links.slice(index + 1, index + 2);
    if (status === runsAfter) status = execute(shell, link);
    else if (status === undefined || shell.machine.run.purpose === 'survey') {
      let own: Status;
      shell.machine.branch(undefined, () => (own = execute(shell, link)));
      // `unknown && false` is false whichever way it went.
      status ??= own === !runsAfter ? own : undefined;
    }
  });
  return status;
}

function chooseArm(shell: ShellState, { subject, arms }: CommandOf<'case'>): void {
  const { machine } = shell;
  const value = expand(shell, subject);
  const isFlagVariable = partsIn(subject).some(
    (part) => part.kind === 'variable' && shell.flagVariables.has(part.name),
  );
  const looksForFlag = arms.some(({ patterns }) => mentionsFlag(patterns, machine.run.settings.deployFlag));
  if (isFlagVariable || (value === null && looksForFlag)) machine.flagTested = true;
  machine.choose(
    arms,
    ({ patterns }) => {
      const matches = patterns.map((word) => {
        const pattern = expandPattern(shell, word);
        if (pattern === '*') return true;
        return value === null || pattern === null ? undefined : matchesPattern(value, pattern);
      });
      return matches.includes(true) || (matches.includes(undefined) ? undefined : false);
    },
    (arm) => execute(shell, arm?.body ?? []),
  );
}

function whileLoop(shell: ShellState, { test, body, until }: CommandOf<'while'>): void {
  const { machine } = shell;
  for (let done = 0; machine.running; done++) {
    const status = execute(shell, test);
    const canUnroll = done < MAX_ROUNDS && machine.canRepeat && machine.run.purpose !== 'survey';
    if (status === until && machine.run.purpose !== 'survey') return;
    // Any further number of rounds is taken as none or one, after which what the body sets is unknown.
    if (status === undefined || !canUnroll) return machine.branch(undefined, () => round(shell, body));
    round(shell, body);
  }
}

function forLoop(shell: ShellState, { variable, items, body, start }: CommandOf<'for'>): void {
  const { machine } = shell;
  const isExact = (value: Value): boolean => value !== null && !/[*?[\s]/.test(value);
  const values = items ? expandFields(shell, items) : (shell.positional ?? [null]);
  const roundWith = (value: Value): void => {
    shell.write(variable, value, start);
    round(shell, body);
  };
  const canUnroll = values.length > 0 && values.every(isExact) && machine.run.purpose !== 'survey';
  let done = 0;
  while (canUnroll && done < values.length && machine.running && machine.canRepeat) roundWith(values[done++] ?? null);
  if (done < values.length) machine.branch(undefined, () => roundWith(null));
}

function round(shell: ShellState, body: Block): void {
  shell.machine.repeat(['continue'], () => execute(shell, body));
}
