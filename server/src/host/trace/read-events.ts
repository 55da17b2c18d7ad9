import { LEFT_OUT } from '../../engine/run/causes/acts';
import {
  MARK_SCOPES,
  type FileAction,
  type FileUse,
  type Place,
  type TraceEvent,
} from '../../engine/run/causes/events';
import {
  bytesIn,
  namesOf,
  openedPath,
  OPENING_CALLS,
  stringsIn,
  unescape,
  type FirstListener,
  type SystemCall,
} from '../sandbox/strace';

/** A tracer asks whether it may read a path that starts so. The rest of that path is its mark. */
export const MARK = '/dev/gateproof-line/';

const words = (text: string): string[] => text.split(' ');

const FORKS = words('clone clone3 fork vfork');
const ASKS = words('access faccessat faccessat2');
const WRITES = words('write writev pwrite64 pwritev pwritev2 sendto sendmsg sendmmsg sendfile ftruncate fallocate');
/** These write to their second descriptor. */
const COPIES = words('copy_file_range splice');

/** What each call does to the last path that it names, and whether it follows a link there. */
const ON_PATH = new Map(
  (
    [
      ['create', false, 'mkdir mkdirat mknod mknodat link linkat symlink symlinkat'],
      ['remove', false, 'unlink unlinkat rmdir'],
      ['write', true, 'truncate'],
      ['mode', true, 'chmod fchmod fchmodat fchmodat2 chown fchown fchownat'],
      ['mode', false, 'lchown'],
      ['time', true, 'utimensat utimes utime'],
    ] as const
  ).flatMap(([action, follows, names]) => words(names).map((name) => [name, { actions: [action], follows }] as const)),
);

/** Besides those that every sandbox watches. Writes are the most frequent. */
export function tracedCalls(withWrites: boolean): string[] {
  return [...FORKS, ...ASKS, ...ON_PATH.keys(), ...(withWrites ? [...WRITES, ...COPIES] : [])];
}

const FREQUENT = new Set([...tracedCalls(true), ...OPENING_CALLS]);

const WORKING_FOLDER = /^AT_FDCWD<([^>]*)>/;
const WRITTEN_FILE = /^\d+<(\/[^<>]*)>/;
const SOCKET = /^(\d+)<(?:TCP|UNIX|socket)[\w-]*:\[(?:.*?:(\d+)->)?/;
const MOST_WORDS = 16;

/** Makes the calls of one run into events. */
export class EventReader implements FirstListener {
  private readonly folders = new Map<number, string>();

  /** `ownFolder` holds our helpers, which stand for the program that started them. */
  constructor(
    private readonly ownFolder: string,
    private readonly onEvent: (event: TraceEvent) => void,
  ) {}

  onBegin(name: string, thread: number): void {
    if (FORKS.includes(name)) this.onEvent({ kind: 'forking', thread });
  }

  /** The sandbox needs only the calls from which it learns what to mend and where to listen. */
  onCall(call: SystemCall): boolean {
    const { name, args, error, process } = call;
    this.noteFolder(process.id, name, args);
    const event = this.eventOf(process.id, call);
    if (event) this.onEvent(event);
    return event?.kind === 'mark' || (!error && FREQUENT.has(name));
  }

  /** Strace tells the real working folder, even where `chdir` went through a link that the run had made. */
  private noteFolder(thread: number, name: string, args: string): void {
    if (name.endsWith('chdir')) this.folders.delete(thread);
    const [, folder] = WORKING_FOLDER.exec(args) ?? [];
    if (folder === undefined || folder === this.folders.get(thread)) return;
    this.folders.set(thread, folder);
    this.onEvent({ kind: 'chdir', thread, name: unescape(folder) });
  }

  private eventOf(thread: number, call: SystemCall): TraceEvent | undefined {
    const { name, args, result, atMs } = call;
    const succeeded = !call.error;
    if (ASKS.includes(name)) return markIn(thread, args);
    if (FORKS.includes(name)) {
      return {
        kind: 'fork',
        thread,
        child: succeeded ? parseInt(result) : undefined,
        isThread: args.includes('CLONE_THREAD'),
      };
    }
    if (name === 'execve') return succeeded ? { kind: 'exec', thread, words: this.commandIn(args) } : undefined;
    if (name.endsWith('chdir')) return succeeded ? { kind: 'chdir', thread, name: namesOf(call)[0] ?? '' } : undefined;
    const [, descriptor, port] = (WRITES.includes(name) && SOCKET.exec(args)) || [];
    if (descriptor) {
      const bytes = bytesIn(args.slice(args.indexOf(']>')));
      return { kind: 'send', thread, descriptor, port: port ? Number(port) : undefined, bytes, atMs };
    }
    const uses = usesOf(call);
    return uses && { kind: 'file', thread, uses: succeeded ? uses : [] };
  }

  /** Half of a secret could not be masked, so a word that strace cut is left out. */
  private commandIn(args: string): string[] | undefined {
    const [file = '', ...all] = stringsIn(args, () => LEFT_OUT);
    if (file.startsWith(this.ownFolder)) return undefined;
    return all.length > MOST_WORDS ? [...all.slice(0, MOST_WORDS), LEFT_OUT] : all;
  }
}

function usesOf(call: SystemCall): FileUse[] | undefined {
  const { name, args, result } = call;
  if (OPENING_CALLS.includes(name)) {
    const flags = name === 'creat' ? 'O_CREAT|O_TRUNC' : args.slice(args.lastIndexOf('"'));
    if (!/O_(?:WRONLY|RDWR|CREAT|TRUNC)/.test(flags)) return undefined;
    const actions: FileAction[] = ['open'];
    if (flags.includes('O_CREAT')) actions.push('create');
    if (flags.includes('O_TRUNC')) actions.push('write');
    return [{ name: openedPath(call) ?? namesOf(call)[0] ?? '', actions }];
  }
  if (WRITES.includes(name) || COPIES.includes(name)) {
    const target = COPIES.includes(name) ? args.replace(/^\d+<.*?>, [^,]*, /, '') : args;
    const [, file] = WRITTEN_FILE.exec(target) ?? [];
    const isEmpty = result === '0' && !name.startsWith('f');
    return file === undefined || isEmpty ? undefined : [{ name: unescape(file), actions: ['write'] }];
  }
  if (name.startsWith('rename')) {
    const [from = '', to = ''] = namesOf(call);
    return [
      { name: from, actions: [args.includes('RENAME_EXCHANGE') ? 'replace' : 'remove'] },
      { name: to, actions: ['replace'] },
    ];
  }
  const use = ON_PATH.get(name);
  return use && [{ name: namesOf(call).at(-1) ?? '', ...use }];
}

/** Between unit separators: `MARK`, the scope, its subject, the test, and each `LINE:FILE`. */
function markIn(thread: number, args: string): TraceEvent | undefined {
  if (!args.includes(MARK)) return undefined;
  const [text = ''] = stringsIn(args, (start) => start.slice(0, start.lastIndexOf('\x1f')));
  const [, word, subject = '', test, ...lines] = text.split('\x1f');
  const scope = MARK_SCOPES.find((known) => known === word);
  const places = lines.flatMap((line): Place[] => {
    const [, number, file] = /^([1-9]\d*):(\/.*)$/s.exec(line) ?? [];
    return file === undefined ? [] : [{ path: file, line: Number(number) }];
  });
  return scope && { kind: 'mark', thread, scope, subject, stack: { places, ...(test && { test }) } };
}
