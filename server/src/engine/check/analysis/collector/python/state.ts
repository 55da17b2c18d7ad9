import posix from 'node:path/posix';
import type { Block, NodeOf, PythonModule } from '../../../syntax/python/ast';
import { walk } from '../../../syntax/python/walk';
import { isPython } from '../../../syntax/parsed-file';
import { Machine } from '../machine';
import type { Simulation } from '../simulation';
import { externalValue } from './library';
import { Options } from './options';
import { PYTHON_VALUES, text, UNKNOWN, type Scope, type Value } from './values';

/** The state of a Python run on paper: the machine, with Python's scopes on top. */
export class PythonState {
  readonly machine: Machine<Value>;
  readonly options: Options;
  readonly moduleScope: Scope = { id: 0, globals: new Set() };
  scope = this.moduleScope;
  /** The functions being run, and all that ever were. */
  readonly active = new Set<NodeOf<'function'>>();
  readonly entered = new Set<NodeOf<'function'>>();
  /** Counts what may raise an exception unseen: imports, and calls that were not followed. */
  risks = 0;
  /** How many `try` bodies enclose the current statement. */
  trying = 0;
  private scopeCount = 0;
  private readonly siblings = new Map<string, Scope | undefined>();
  /** Where the module itself never assigns the constant, an assignment in any scope is the destination. */
  private readonly isModuleConstant: boolean;

  constructor(
    module: PythonModule,
    run: Simulation,
    readonly execute: (block: Block) => void,
  ) {
    this.machine = new Machine(run, PYTHON_VALUES);
    this.options = new Options(this.machine);
    this.isModuleConstant = assignsAtTopLevel(module.statements, run.settings.constant);
    this.machine.set(keyOf(this.moduleScope, '__file__'), text(run.surroundings.file));
    this.machine.set(keyOf(this.moduleScope, '__name__'), text('__main__'));
  }

  read(name: string): Value {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.outer) {
      const value = this.machine.get(keyOf(scope, name));
      if (value) return value;
    }
    const destination = name === this.machine.run.settings.constant ? this.machine.destination : undefined;
    // `from pathlib import *` leaves no trace among the imports.
    return destination ?? externalValue(name === 'Path' ? 'pathlib.Path' : name, this.machine);
  }

  /** `at` is the offset of an assignment statement. Other bindings never set the destination. */
  write(name: string, value: Value, at?: number): void {
    const module = moduleOf(this.scope);
    const scope = this.scope.globals.has(name) ? module : this.scope;
    const isConstant = name === this.machine.run.settings.constant && module === this.moduleScope;
    const isDestination = at !== undefined && isConstant && (scope === module || !this.isModuleConstant);
    if (isDestination) this.machine.assignDestination(value, at);
    this.machine.set(keyOf(scope, name), isDestination ? undefined : value);
  }

  /** What an imported name stands for. A module in the collector's folder is followed too. */
  imported(name: string): Value {
    const [moduleName = '', member, ...deeper] = name.split('.');
    const scope = deeper.length === 0 ? this.sibling(moduleName) : undefined;
    if (!scope) return externalValue(name, this.machine);
    return member === undefined ? { kind: 'namespace', scope } : this.memberOf(scope, member);
  }

  memberOf(scope: Scope, name: string): Value {
    const isDestination = name === this.machine.run.settings.constant && moduleOf(scope) === this.moduleScope;
    return this.machine.get(keyOf(scope, name)) ?? (isDestination ? this.machine.destination : undefined) ?? UNKNOWN;
  }

  /** Runs `action` in a new scope inside `outer`, and gives that scope. */
  within(outer: Scope | undefined, action: () => void): Scope {
    const caller = this.scope;
    const scope: Scope = { id: ++this.scopeCount, outer, globals: new Set() };
    this.scope = scope;
    action();
    this.scope = caller;
    return scope;
  }

  private sibling(name: string): Scope | undefined {
    if (this.siblings.has(name) || !this.machine.canRepeat) return this.siblings.get(name);
    // Set first, so that modules which import each other end.
    this.siblings.set(name, undefined);
    const { surroundings } = this.machine.run;
    const file = `${posix.dirname(surroundings.file)}/${name}.py`;
    const module = surroundings.load(file);
    if (!module || !isPython(module)) return undefined;
    const scope = this.within(undefined, () => {
      this.write('__file__', text(file));
      this.write('__name__', text(name));
      this.execute(module.statements);
    });
    this.siblings.set(name, scope);
    return scope;
  }
}

function moduleOf(scope: Scope): Scope {
  return scope.outer ? moduleOf(scope.outer) : scope;
}

export function keyOf(scope: Scope, name: string): string {
  return `${scope.id}:${name}`;
}

function assignsAtTopLevel(statements: Block, constant: string): boolean {
  let found = false;
  walk(statements, (node) => {
    if (node.kind === 'assign')
      found ||= node.targets.some((target) => target.kind === 'name' && target.name === constant);
    return node.kind === 'if' || node.kind === 'try' || node.kind === 'with' || node.kind === 'loop';
  });
  return found;
}
