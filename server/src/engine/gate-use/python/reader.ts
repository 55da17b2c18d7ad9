import type { Block, NodeOf, PythonModule } from '../../syntax/python/ast';
import { findAll, importsIn } from '../../syntax/python/walk';
import { Uses, type TestRun } from '../use';
import type { Value } from './values';

/** One function, or the module, as it is read from top to bottom. */
export interface Frame {
  readonly name: string;
  readonly body: Block;
  readonly variables: Map<string, Value | undefined>;
  returned?: Value;
  /** Set once a test of the run's output can have left the function. */
  hasReadOutput?: boolean;
}

/** Past this many statements in called functions, calls are no longer followed. */
const MAX_FOLLOWED = 5000;
const MAX_CALL_DEPTH = 4;

export class Reader {
  readonly uses = new Uses();
  readonly imports: ReadonlyMap<string, string>;
  readonly definitions: readonly NodeOf<'function'>[];
  readonly functions: ReadonlyMap<string, NodeOf<'function'>>;
  /** The latest test run that raises an exception when it fails. */
  raising: TestRun | undefined;
  frame: Frame;
  followed = 0;
  private readonly module: Frame;
  private readonly active = new Set<Block>();

  constructor(
    { statements }: PythonModule,
    private readonly readBlock: (block: Block) => void,
  ) {
    this.imports = importsIn(statements);
    this.definitions = findAll(statements, 'function');
    this.functions = new Map(this.definitions.map((definition) => [definition.name, definition]));
    this.frame = this.module = { name: '', body: statements, variables: new Map() };
  }

  get canFollow(): boolean {
    return this.followed < MAX_FOLLOWED && this.active.size < MAX_CALL_DEPTH;
  }

  get isFollowing(): boolean {
    return this.active.size > 1;
  }

  /** `name` may be dotted. Attributes of `self` are shared by all methods, and fall back on class attributes. */
  get(name: string): Value | undefined {
    const { variables } = this.frame.variables.has(name) ? this.frame : this.module;
    return variables.get(name) ?? (name.startsWith('self.') ? variables.get(name.slice(5)) : undefined);
  }

  set(name: string, value: Value | undefined): void {
    (name.startsWith('self.') ? this.module : this.frame).variables.set(name, value);
  }

  /** Reads a function with these parameters, and gives what it returns. */
  enter({ name, body }: NodeOf<'function'>, variables: Frame['variables']): Value | undefined {
    if (this.active.has(body)) return undefined;
    const caller = this.frame;
    const frame: Frame = { name, body, variables };
    this.active.add(body);
    this.frame = frame;
    this.readBlock(body);
    this.frame = caller;
    this.active.delete(body);
    return frame.returned;
  }
}
