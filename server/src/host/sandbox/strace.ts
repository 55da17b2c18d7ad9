import path from 'node:path';
import { resolveLinks } from '../files/paths';
import { readablePath, type RawPath } from './changes/entries';
import { kernelText } from './machine';

/** What strace reports besides the usual. It is fixed when a sandbox starts. */
export interface Tracing {
  /** More system calls. Each costs the command some tens of microseconds. */
  readonly calls?: readonly string[];
  /** Most of the calls that are traced are opens, and so is most of the cost. */
  readonly withoutOpens?: boolean;
  /** More `-e` expressions. */
  readonly expressions?: readonly string[];
  /** A call is printed as it begins and as it ends, so that a line may hold half of one. */
  readonly inHalves?: boolean;
}

/** A process or a thread. */
export interface TracedProcess {
  /** As the sandbox numbers it. */
  readonly id: number;
  /** The command line of the program that it runs now. It is empty where that is unknown. */
  command: readonly string[];
  cwd: string;
  /** 128 for any signal. */
  exitCode?: number;
}

export interface SystemCall {
  readonly name: string;
  /** As strace prints them. See `pathsOf` and `stringsIn`. */
  readonly args: string;
  /** Such as `ENOENT`. Absent when the call succeeded. */
  readonly error: string | undefined;
  /** What follows the `=`. */
  readonly result: string;
  /** The same object for all its calls, so it may have gone on to another program since. */
  readonly process: TracedProcess;
  /** Those of the process when it made the call. For `execve`, it is the new command. */
  readonly command: readonly string[];
  readonly cwd: string;
  /** When it began, where strace was asked for times. */
  readonly atMs: number;
}

/** Gets every call before the other listeners do. */
export interface FirstListener {
  /** For a call that another one interrupts. */
  readonly onBegin: (name: string, id: number) => void;
  /** Tells whether the others may be spared it. */
  readonly onCall: (call: SystemCall) => boolean;
}

export const OPENING_CALLS = ['open', 'openat', 'openat2', 'creat'];
/** Node cannot read what these change, so they are made to fail, as on a file system without such attributes. */
export const ATTRIBUTE_CALLS = ['setxattr', 'removexattr'].flatMap((name) => [name, `l${name}`, `f${name}`]);
export const CHANGING_CALLS = [
  'truncate fallocate rename renameat renameat2 link linkat symlink symlinkat unlink unlinkat rmdir mkdir mkdirat',
  'mknod mknodat chmod fchmod fchmodat chown lchown fchown fchownat utimensat',
].flatMap((names) => names.split(' '));
/** Strace stops a new process at every call until the first that it watches. These come first. */
const PROCESS_CALLS = ['set_robust_list', 'execve', 'chdir', 'fchdir'];
const LONGEST_STRING = 400;
/** Resolving a path's links takes time by the square of its depth. */
export const LONGEST_RESOLVED = 400;
const UNFINISHED = ' <unfinished ...>';

/** One whole line for each of the named calls, with the path behind each descriptor. Other calls run at full speed. */
export function straceOptions({ calls = [], expressions = [], inHalves, withoutOpens }: Tracing): string[] {
  const names = [PROCESS_CALLS, withoutOpens ? [] : OPENING_CALLS, CHANGING_CALLS, ATTRIBUTE_CALLS];
  const all = [
    'signal=none',
    ...(inHalves ? [] : ['status=successful,failed']),
    // A question mark lets strace pass over a call that this processor does not have.
    `trace=${[...new Set([...names.flat(), ...calls])].map((name) => `?${name}`).join(',')}`,
    `inject=${ATTRIBUTE_CALLS.join(',')}:error=EOPNOTSUPP`,
    ...expressions,
  ];
  // With `-I4`, a signal that the command sends to process 1 does not end the tracing.
  return ['-f', '-q', '-y', '-I4', `-s${LONGEST_STRING}`, '--seccomp-bpf', ...all.flatMap((each) => ['-e', each])];
}

/** In a file, a line starts with the id and the time. */
export const TRACE_LINE = /^(?:\[pid +(\d+)\] |(\d+) +([\d.]+) )?(?:(\w+)\(|\+\+\+ |<\.\.\. \w+ resumed>|(?=\) += ))/;
const RESULT = /\) += ((?:(?:-1|\?) (E\w+) \([^()]*\)|\w+(?:<.*>)?)(?: \(.*\)| \/\*.*\*\/)?)$/;
const STRING = /"((?:[^"\\]|\\.)*)"(\.\.\.)?/g;
const PATH_ARGUMENT = /(?:\w+<((?:[^>\\]|\\.)*)>, )?"((?:[^"\\]|\\.)*)"|^\d+<((?:[^>\\]|\\.)*)>/g;

/** Reads strace's lines for one run, and hands each call to those who asked for it. */
export class CallReader {
  private readonly listeners = new Map<string, ((call: SystemCall) => void)[]>();
  private readonly exitListeners: ((process: TracedProcess) => void)[] = [];
  private readonly unfinished = new Map<string, string>();
  private readonly processes = new Map<number, TracedProcess>();

  /** `latestCwd` stands in for that of a process whose parent is unknown. `proc` is where we reach the sandbox's. */
  constructor(
    private latestCwd: string,
    private readonly proc: string,
    private readonly first?: FirstListener,
  ) {}

  /** Calls come in the order in which they returned. Only those that are traced come at all. */
  on(names: readonly string[], listener: (call: SystemCall) => void): void {
    for (const name of names) this.listeners.set(name, [...(this.listeners.get(name) ?? []), listener]);
  }

  onExit(listener: (process: TracedProcess) => void): void {
    this.exitListeners.push(listener);
  }

  add(line: string): void {
    const [start = '', bracketed, id = bracketed ?? '0', time, name] = TRACE_LINE.exec(line) ?? [];
    if (start === '' && !line.startsWith(')')) return;
    if (line.endsWith(UNFINISHED)) {
      this.unfinished.set(id, line.slice(0, -UNFINISHED.length));
      return this.first?.onBegin(name ?? '', Number(id));
    }
    if (name === undefined && !start.endsWith('+++ ')) return this.resume(id, line.slice(start.length));
    const process = this.processes.get(Number(id)) ?? this.meet(Number(id));
    if (name === undefined) return this.end(process, line);
    const ending = RESULT.exec(line);
    if (!ending) return;
    const [args, [, result = '', error]] = [line.slice(start.length, ending.index), ending];
    if (!error) this.follow(process, name, args);
    const call = {
      name,
      args,
      error,
      result,
      process,
      command: process.command,
      cwd: process.cwd,
      atMs: Number(time) * 1000,
    };
    // A call that a signal interrupted is made again, but `timeout` may end an open that waits on a named pipe.
    if (this.first?.onCall(call) || (result.startsWith('?') && !(error && OPENING_CALLS.includes(name)))) return;
    for (const listener of this.listeners.get(name) ?? []) listener(call);
  }

  /** Strace cuts a call in two when another process ends meanwhile, and may not say whose the rest is. */
  private resume(id: string, rest: string): void {
    const [owner, begun] = [...this.unfinished].findLast(([other]) => other === id || id === '0') ?? [];
    if (owner === undefined) return;
    this.unfinished.delete(owner);
    this.add(begun + rest);
  }

  /** A new thread or process goes on with its starter's program, if it still lives to tell who that was. */
  private meet(id: number): TracedProcess {
    const status = kernelText(`${this.proc}/${id}/status`);
    const [leader, starter] = ['Tgid', 'PPid'].map((key) => new RegExp(`^${key}:\\s*(\\d+)`, 'm').exec(status)?.[1]);
    const parent = this.processes.get(Number(leader === `${id}` ? starter : leader));
    const process = { id, command: parent?.command ?? [], cwd: parent?.cwd ?? this.latestCwd };
    this.processes.set(id, process);
    return process;
  }

  private follow(process: TracedProcess, name: string, args: string): void {
    if (name === 'execve') process.command = stringsIn(args).slice(1);
    else if (name === 'chdir' || name === 'fchdir') {
      this.latestCwd = process.cwd = pathsOf({ name, args, cwd: process.cwd })[0] ?? process.cwd;
    } else if (args.startsWith('AT_FDCWD<')) process.cwd = unescape(args.slice('AT_FDCWD<'.length, args.indexOf('>')));
  }

  private end(process: TracedProcess, line: string): void {
    process.exitCode = Number(/exited with (\d+)/.exec(line)?.[1] ?? 128);
    for (const listener of this.exitListeners) listener(process);
  }
}

/** The paths that a call names, each from the folder of the descriptor before it, or else from the working folder. */
export function namesOf({ name, args }: Pick<SystemCall, 'name' | 'args'>): string[] {
  const named = [...args.matchAll(PATH_ARGUMENT)];
  // The name that follows such a descriptor is an attribute's.
  if (/^f.*xattr$/.test(name)) return [unescape(named[0]?.[1] ?? '')];
  const isPair = /^(?:rename|link)/.test(name);
  const own = name.startsWith('symlink') ? named.slice(-1) : named.slice(0, isPair ? 2 : 1);
  return own.map(([, folder = '', given = '', behind = '']) =>
    given.startsWith('/') ? unescape(given) : path.join(...[folder, given, behind].map(unescape)),
  );
}

/** The same as absolute paths. Links are resolved, except at the very end. */
export function pathsOf(call: Pick<SystemCall, 'name' | 'args' | 'cwd'>): string[] {
  return namesOf(call).map((name) => {
    const file = path.resolve(call.cwd, name);
    if (file.length > LONGEST_RESOLVED) return file;
    return path.join(resolveLinks(path.dirname(file)), path.basename(file));
  });
}

/** The real path that a successful `open` led to. It costs much less than `pathsOf`. */
export function openedPath({ result }: SystemCall): string | undefined {
  const start = result.indexOf('</');
  return start < 0 ? undefined : unescape(result.slice(start + 1, result.lastIndexOf('>')));
}

/** The quoted arguments. A long one is cut, and `ifCut` says what to make of its start. */
export function stringsIn(args: string, ifCut = (start: string): string => start): string[] {
  return [...args.matchAll(STRING)].map(([, text = '', cut]) => (cut ? ifCut(unescape(text)) : unescape(text)));
}

/** All quoted arguments in a row, as Latin-1. */
export function bytesIn(args: string): string {
  return [...args.matchAll(STRING)].map(([, text = '']) => bytesOf(text)).join('');
}

/** Such as `df`. */
export function programOf({ command }: Pick<SystemCall, 'command'>): string {
  return path.basename(command[0] ?? '');
}

export function unescape(text: string): string {
  return text.includes('\\') ? readablePath(bytesOf(text) as RawPath) : text;
}

function bytesOf(text: string): string {
  const letters: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', v: '\v', f: '\f' };
  return text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : (letters[letter] ?? letter),
  );
}
