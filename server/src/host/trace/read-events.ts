import path from 'node:path';
import { LEFT_OUT } from '../../engine/run/causes/acts';
import {
  MARK_SCOPES,
  type FileAction,
  type FileUse,
  type Place,
  type TraceEvent,
} from '../../engine/run/causes/events';
import { OPENING_CALLS, unescape } from '../sandbox/strace';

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

/** Besides those that every sandbox watches. */
export const TRACED_CALLS = [...FORKS, ...ASKS, ...WRITES, ...COPIES, ...ON_PATH.keys()];

const FREQUENT = new Set([...TRACED_CALLS, ...OPENING_CALLS]);

const LINE = /^(\d+) +([\d.]+) (?:<\.\.\. \w+ resumed>)?(.*)$/s;
const UNFINISHED = ' <unfinished ...>';
const CALL = /^(\w+)\((.*)\) += (-?\d+|\?)(.*)$/s;
const TEXT = String.raw`"((?:[^"\\]|\\.)*)"(\.\.\.)?`;
const FILE = String.raw`<(/(?:[^<>\\]|\\.)*)>`;
const NAMES = new RegExp(`(?:(?:^\\d+)?${FILE}, )?${TEXT}|^\\d+${FILE}`, 'g');
const WORKING_FOLDER = new RegExp(`^AT_FDCWD${FILE}`);
const SOCKET = /^(\d+)<(?:TCP|UNIX|socket)[\w-]*:\[(?:.*?:(\d+)->)?/;
const MOST_WORDS = 16;

/** Reads the lines of `strace -f -ttt -yy`, which has both halves of a call that another one interrupted. */
export class EventReader {
  private readonly unfinished = new Map<number, { readonly start: string; readonly time: string }>();
  private readonly folders = new Map<number, string>();

  /** `ownFolder` holds our helpers, which stand for the program that started them. */
  constructor(
    private readonly ownFolder: string,
    private readonly onEvent: (event: TraceEvent) => void,
  ) {}

  /** Gives back, whole, the calls from which the sandbox learns what to mend and where to listen. */
  add(line: string): string | undefined {
    const [, id, time = '', rest = ''] = LINE.exec(line) ?? [];
    const thread = Number(id);
    if (rest.endsWith(UNFINISHED)) {
      this.unfinished.set(thread, { start: rest.slice(0, -UNFINISHED.length), time });
      if (FORKS.includes(rest.slice(0, rest.indexOf('(')))) this.onEvent({ kind: 'forking', thread });
      return undefined;
    }
    const first = this.unfinished.get(thread);
    this.unfinished.delete(thread);
    const whole = (first?.start ?? '') + rest;
    const [, name, args = '', result = '', after = ''] = CALL.exec(whole) ?? [];
    if (name === undefined) return undefined;
    const call = { name, args, after, value: parseInt(result), atMs: Number(first?.time ?? time) * 1000 };
    this.noteFolder(thread, name, args);
    const event = this.eventOf(thread, call);
    if (event) this.onEvent(event);
    const isOnlyOurs = event?.kind === 'mark' || (call.value >= 0 && FREQUENT.has(name));
    return isOnlyOurs ? undefined : `[pid ${thread}] ${whole}`;
  }

  /** Strace tells the real working folder, even where `chdir` went through a link that the run had made. */
  private noteFolder(thread: number, name: string, args: string): void {
    if (name.endsWith('chdir')) this.folders.delete(thread);
    const [, folder] = WORKING_FOLDER.exec(args) ?? [];
    if (folder === undefined || folder === this.folders.get(thread)) return;
    this.folders.set(thread, folder);
    this.onEvent({ kind: 'chdir', thread, name: unescape(folder) });
  }

  private eventOf(thread: number, call: Call): TraceEvent | undefined {
    const { name, args, value, atMs } = call;
    const succeeded = value >= 0;
    if (ASKS.includes(name)) return markIn(thread, args);
    if (FORKS.includes(name)) {
      return { kind: 'fork', thread, child: value > 0 ? value : undefined, isThread: args.includes('CLONE_THREAD') };
    }
    if (name === 'execve') return succeeded ? { kind: 'exec', thread, words: this.commandIn(args) } : undefined;
    if (name.endsWith('chdir')) return succeeded ? { kind: 'chdir', thread, name: namesIn(args)[0] ?? '' } : undefined;
    const [, descriptor, port] = (WRITES.includes(name) && SOCKET.exec(args)) || [];
    if (descriptor) return { kind: 'send', thread, descriptor, port: port ? Number(port) : undefined, atMs };
    const uses = usesOf(call);
    return uses && { kind: 'file', thread, uses: succeeded ? uses : [] };
  }

  /** Half of a secret could not be masked, so a word that strace cut is left out. */
  private commandIn(args: string): string[] | undefined {
    const [file = '', ...all] = [...args.matchAll(new RegExp(TEXT, 'g'))].map(([, text = '', cut]) =>
      cut ? LEFT_OUT : unescape(text),
    );
    if (file.startsWith(this.ownFolder)) return undefined;
    return all.length > MOST_WORDS ? [...all.slice(0, MOST_WORDS), LEFT_OUT] : all;
  }
}

interface Call {
  readonly name: string;
  readonly args: string;
  /** What it returned, and what strace says of that. */
  readonly value: number;
  readonly after: string;
  readonly atMs: number;
}

function usesOf({ name, args, value, after }: Call): FileUse[] | undefined {
  if (OPENING_CALLS.includes(name)) {
    const flags = name === 'creat' ? 'O_CREAT|O_TRUNC' : args.slice(args.lastIndexOf('"'));
    if (!/O_(?:WRONLY|RDWR|CREAT|TRUNC)/.test(flags)) return undefined;
    const actions: FileAction[] = ['open'];
    if (flags.includes('O_CREAT')) actions.push('create');
    if (flags.includes('O_TRUNC')) actions.push('write');
    return [{ name: namesIn(`0${after}`)[0] ?? namesIn(args)[0] ?? '', actions }];
  }
  if (WRITES.includes(name) || COPIES.includes(name)) {
    const target = COPIES.includes(name) ? args.replace(/^\d+<.*?>, [^,]*, /, '') : args;
    const [, file] = new RegExp(`^\\d+${FILE}`).exec(target) ?? [];
    const isEmpty = value === 0 && !name.startsWith('f');
    return file === undefined || isEmpty ? undefined : [{ name: unescape(file), actions: ['write'] }];
  }
  if (name.startsWith('rename')) {
    const [from = '', to = ''] = namesIn(args);
    return [
      { name: from, actions: [args.includes('RENAME_EXCHANGE') ? 'replace' : 'remove'] },
      { name: to, actions: ['replace'] },
    ];
  }
  const use = ON_PATH.get(name);
  return use && [{ name: namesIn(args).at(-1) ?? '', ...use }];
}

/** Each quoted name, from the folder of the descriptor before it; or the first descriptor's own path. */
function namesIn(args: string): string[] {
  return [...args.matchAll(NAMES)].map(([, folder = '', name = '', , own = '']) =>
    name.startsWith('/') ? unescape(name) : path.join(unescape(folder), unescape(name), unescape(own)),
  );
}

/** Between unit separators: `MARK`, the scope, its subject, the test, and each `LINE:FILE`. */
function markIn(thread: number, args: string): TraceEvent | undefined {
  if (!args.includes(MARK)) return undefined;
  const [, text = '', cut] = new RegExp(TEXT).exec(args) ?? [];
  const [, word, subject = '', test, ...lines] = unescape(text).split('\x1f');
  const scope = MARK_SCOPES.find((known) => known === word);
  const places = (cut ? lines.slice(0, -1) : lines).flatMap((line): Place[] => {
    const [, number, file] = /^([1-9]\d*):(\/.*)$/s.exec(line) ?? [];
    return file === undefined ? [] : [{ path: file, line: Number(number) }];
  });
  return scope && { kind: 'mark', thread, scope, subject, stack: { places, ...(test && { test }) } };
}
