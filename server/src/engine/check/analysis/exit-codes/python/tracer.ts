import type { Block, NodeOf, PythonModule } from '../../../syntax/python/ast';
import { findAll, importsIn } from '../../../syntax/python/walk';
import { Uses, type TestRun } from '../use';
import type { Value } from './values';

/** One function, or the module, as it is read from top to bottom. */
export interface Frame {
  readonly name: string;
  readonly body: Block;
  readonly variables: Map<string, Value | undefined>;
  returned?: Value;
  /** What the branch being read has assigned. */
  assigned?: Map<string, Value | undefined>;
  /** Set once a test of the run's output can have left the function. */
  hasReadOutput?: boolean;
}

/** Past this many characters of functions read again with other arguments, such calls are no longer followed. */
const MAX_FOLLOWED = 5_000_000;
const MAX_CALL_DEPTH = 5;

export class PythonTracer {
  readonly uses = new Uses();
  readonly imports: ReadonlyMap<string, string>;
  readonly definitions: readonly NodeOf<'function'>[];
  readonly functions: ReadonlyMap<string, NodeOf<'function'>>;
  /** The latest test run that raises an exception when it fails. */
  raising: TestRun | undefined;
  frame: Frame;
  private followed = 0;
  private readonly plainCalls = new Map<
    NodeOf<'function'>,
    { value: Value | undefined; raising: TestRun | undefined }
  >();
  private readonly module: Frame;
  private readonly active = new Set<Block>();

  constructor(
    { statements }: PythonModule,
    private readonly readFunction: (definition: NodeOf<'function'>, needsDefaults: boolean) => void,
  ) {
    this.imports = importsIn(statements);
    this.definitions = findAll(statements, 'function');
    this.functions = new Map(this.definitions.map((definition) => [definition.name, definition]));
    this.frame = this.module = { name: '', body: statements, variables: new Map() };
  }

  /** `name` may be dotted. Attributes of `self` are shared by all methods, and fall back on class attributes. */
  get(name: string): Value | undefined {
    const { variables } = this.frame.variables.has(name) ? this.frame : this.module;
    return variables.get(name) ?? (name.startsWith('self.') ? variables.get(name.slice(5)) : undefined);
  }

  set(name: string, value: Value | undefined): void {
    (name.startsWith('self.') ? this.module : this.frame).variables.set(name, value);
    this.frame.assigned?.set(name, value);
  }

  /** Follows a call. Without `parameters` nothing given has to do with tests, and one reading serves all such calls. */
  call(definition: NodeOf<'function'>, parameters?: Frame['variables']): Value | undefined {
    let outcome = parameters ? undefined : this.plainCalls.get(definition);
    if (!outcome) {
      if (parameters) this.followed += definition.end - definition.start;
      const isPastLimit = parameters !== undefined && this.followed > MAX_FOLLOWED;
      if (isPastLimit) this.uses.giveUpAt(definition);
      if (isPastLimit || this.active.size >= MAX_CALL_DEPTH) return undefined;
      const outer = this.raising;
      this.raising = undefined;
      outcome = { value: this.enter(definition, parameters), raising: this.raising };
      this.raising = outer;
      if (!parameters) this.plainCalls.set(definition, outcome);
    }
    this.raising = outcome.raising ?? this.raising;
    return outcome.value;
  }

  /** Reads a function, and gives what it returns. Parameters that are not given have their defaults. */
  enter(definition: NodeOf<'function'>, parameters?: Frame['variables']): Value | undefined {
    const { name, body } = definition;
    if (this.active.has(body)) return undefined;
    const caller = this.frame;
    const frame: Frame = { name, body, variables: parameters ?? new Map<string, Value | undefined>() };
    this.active.add(body);
    this.frame = frame;
    this.readFunction(definition, parameters === undefined);
    this.frame = caller;
    this.active.delete(body);
    return frame.returned;
  }
}
