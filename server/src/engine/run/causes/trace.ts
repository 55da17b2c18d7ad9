import { dirname, resolve } from 'node:path/posix';
import type { FileAction, Stack, TraceEvent } from './events';

/** One thing that the traced run did, and who did it. */
export interface Act {
  readonly order: number;
  /** The process's id in the sandbox. */
  readonly process: number;
  readonly program: readonly string[];
  /** The lines that started the program, in the processes above it. */
  readonly outer: Stack;
  /** The lines in the program itself. */
  own: Stack | undefined;
  /** For a file that a shell opened: the line that it ran next, and how many more files it opened before that. */
  before?: { readonly stack: Stack; readonly opens: number };
}

export interface Send extends Act {
  readonly port: number | undefined;
  /** The start of what was sent, as Latin-1. */
  readonly bytes: string;
  readonly atMs: number;
}

/** Gives the path that a name leads to, with the links on the way resolved. */
export type RealPath = (file: string, follows: boolean) => string;

interface Process {
  readonly id: number;
  cwd: string;
  program: readonly string[];
  outer: Stack;
  /** By path, or by a socket's descriptor. */
  readonly marks: Map<string, Stack & { readonly order: number }>;
  readonly openers: Map<string, Stack>;
  readonly watched: Set<string>;
}

interface Thread {
  /** The process that it belongs to. */
  owner: Process;
  from?: Stack;
  next?: Stack;
  /** What a `last` mark would explain. */
  unexplained: Act[];
  /** Since the last `from` mark. */
  opens: Act[];
}

const NO_LINES: Stack = { places: [] };

/** Follows a traced run's processes, and keeps who first did what to each path, started each program and sent. */
export class Trace {
  readonly files = new Map<string, Partial<Record<FileAction, Act>>>();
  readonly starts: Act[] = [];
  readonly sends: Send[] = [];
  private readonly threads = new Map<number, Thread>();
  private readonly forking = new Set<number>();
  /** The events of threads whose parent is not known yet. */
  private readonly early = new Map<number, TraceEvent[]>();
  private order = 0;

  constructor(
    private readonly cwd: string,
    private readonly realPath: RealPath,
  ) {}

  add(event: TraceEvent): void {
    if (event.kind === 'forking') this.forking.add(event.thread);
    const thread = this.threads.get(event.thread);
    if (thread) return this.follow(thread, event);
    const waiting = this.early.get(event.thread);
    if (waiting) return void waiting.push(event);
    this.early.set(event.thread, [event]);
    if (![...this.forking].some((id) => id !== event.thread)) this.adoptOrphan(event.thread);
  }

  /** A parent may have been killed before its `fork` returned. */
  finish(): void {
    for (const id of this.early.keys()) this.adoptOrphan(id);
  }

  private follow(thread: Thread, event: TraceEvent): void {
    const { owner } = thread;
    switch (event.kind) {
      case 'forking':
        return;
      case 'mark':
        return this.mark(thread, event);
      case 'chdir':
        owner.cwd = this.realPath(resolve(owner.cwd, event.name), true);
        return;
      case 'fork':
        this.forking.delete(event.thread);
        if (event.child === undefined) return;
        if (event.isThread) return this.adopt(event.child, owner);
        return this.adopt(event.child, processLike(owner, event.child), takeMark(thread));
      case 'exec':
        thread.owner = processLike(owner, owner.id);
        thread.owner.outer = joined(takeMark(thread), owner.outer);
        thread.owner.program = event.words ?? owner.program;
        Object.assign(thread, { from: undefined, unexplained: [], opens: [] });
        if (event.words) this.starts.push(this.act(thread, undefined));
        return;
      case 'send': {
        const marked = thread.next !== undefined;
        const act = this.act(thread, takeMark(thread) ?? owner.marks.get(event.descriptor));
        const send = { ...act, port: event.port, bytes: event.bytes, atMs: event.atMs };
        if (!marked) thread.unexplained.push(send);
        return void this.sends.push(send);
      }
      case 'file':
        return this.use(thread, event);
    }
  }

  private mark(thread: Thread, { scope, subject, stack }: TraceEvent & { kind: 'mark' }): void {
    const { marks, watched } = thread.owner;
    const marked = { ...stack, order: this.order++ };
    if (scope === 'next') thread.next = stack;
    else if (scope === 'watch') watched.add(subject);
    else if (scope === 'socket') marks.set(subject, marked);
    else if (scope === 'path') for (const follows of [false, true]) marks.set(this.realPath(subject, follows), marked);
    else if (scope === 'last') for (const act of thread.unexplained.splice(0)) act.own = withLines(stack) ?? act.own;
    else {
      for (const [opens, act] of thread.opens.splice(0).reverse().entries()) act.before = { stack, opens };
      thread.from = stack;
    }
  }

  private use(thread: Thread, { uses }: TraceEvent & { kind: 'file' }): void {
    const { owner, next } = thread;
    const told = takeMark(thread);
    for (const { name, actions, follows = false } of uses) {
      const file = this.realPath(resolve(owner.cwd, name), follows);
      const known = this.files.get(file) ?? {};
      const isOpening = actions.includes('open');
      if (!isOpening && actions.every((action) => known[action])) continue;
      const opener = actions.includes('write') && !isOpening ? owner.openers.get(file) : undefined;
      const act = this.act(thread, withLines(next) ?? opener ?? told ?? markCovering(owner, file, actions));
      if (!next && owner.watched.has(dirname(file))) thread.unexplained.push(act);
      if (isOpening && next) owner.openers.set(file, next);
      if (isOpening && thread.from) thread.opens.push(act);
      for (const action of actions) known[action] ??= act;
      this.files.set(file, known);
    }
  }

  private act({ owner: { id, program, outer } }: Thread, own: Stack | undefined): Act {
    return { order: this.order++, process: id, program, outer, own };
  }

  private adoptOrphan(id: number): void {
    this.adopt(id, processLike({ cwd: this.cwd, program: [], outer: NO_LINES }, id));
  }

  private adopt(id: number, owner: Process, from?: Stack): void {
    const thread: Thread = { owner, from, unexplained: [], opens: [] };
    const events = this.early.get(id) ?? [];
    this.threads.set(id, thread);
    this.early.delete(id);
    for (const event of events) this.follow(thread, event);
  }
}

export function joined(inner: Stack | undefined, outer: Stack): Stack {
  return { places: [...(inner?.places ?? []), ...outer.places], test: inner?.test ?? outer.test };
}

function processLike({ cwd, program, outer }: Pick<Process, 'cwd' | 'program' | 'outer'>, id: number): Process {
  return { id, cwd, program, outer, marks: new Map(), openers: new Map(), watched: new Set() };
}

function takeMark(thread: Thread): Stack | undefined {
  const stack = thread.next ?? thread.from;
  thread.next = undefined;
  return stack;
}

function withLines(stack: Stack | undefined): Stack | undefined {
  return stack?.places.length ? stack : undefined;
}

/** A mark of a folder stands for a call that removes or copies all of it. The newest one counts. */
function markCovering({ marks }: Process, file: string, actions: readonly FileAction[]): Stack | undefined {
  let newest = marks.get(file);
  if (newest && actions.every((action) => action === 'write')) return newest;
  for (let folder = dirname(file); marks.size > 0 && folder !== '/'; folder = dirname(folder)) {
    const mark = marks.get(`${folder}${WHOLE_FOLDER}`);
    if (mark && mark.order > (newest?.order ?? -1)) newest = mark;
  }
  return newest;
}

/** Ends the subject of a `path` mark that also holds for everything below that path. */
const WHOLE_FOLDER = '/**';
