import path from 'node:path';
import type { Change } from '../../../engine/run/effects';
import type { IsOnlyLock } from '../../../engine/run/harmless';
import { isInside } from '../../files/paths';
import { temporaryRoot } from '../../files/temporary';
import { kernelText } from '../machine';
import { openedPath, OPENING_CALLS, pathsOf, stringsIn, type CallReader } from '../strace';
import { smallText } from './opened-files';
import { LOOK_UP_CALLS, SUSPECTED, type Comparison, type RunEnd } from './question';

const LOCK_NAME = /(?:^|[/._-])(?:pid|lock|lck)(?:file)?$/i;
const PROCESS_ID = /^\s*(\d{1,7})\s*$/;
const LONGEST_ID_BYTES = 16;
const TAKES_RECORD_LOCK = /\b(?:lockf|F_SETLKW?|FcntlFlock)\b/;
const ASKS_WHETHER_IT_RUNS =
  /(?:\bkill\W+(?:s )?0|\bps\b.* -\w*p|\/proc\/)[\s"']*(?:\$(?![$!])|[`{%])|\bkill\(.*, ?0\)|pid_exists/;

/** Tells a lock or pid file, which the next run takes over, from a marker that would stop it. */
export class LockFiles {
  private readonly locked = new Set<string>();
  /** By name, the files whose absence the run made sure of. */
  private readonly sought = new Set<string>();
  /** With the id of the process that opened each. */
  private readonly written = new Map<string, number>();
  private readonly processes = new Set<number>();
  private end: RunEnd | undefined;

  /** A planned suite is judged by its log, so its lock files are worth no second run. */
  constructor(
    reader: CallReader,
    private readonly isSuite: boolean,
  ) {
    reader.on(['flock', 'fcntl'], (call) => {
      const isLock = call.name === 'flock' || /SETLK.*F_(?:WR|RD)LCK/.test(call.args);
      if (isLock && !call.error) this.locked.add(pathsOf(call)[0] ?? '');
    });
    reader.on([...OPENING_CALLS, ...LOOK_UP_CALLS], (call) => {
      const { args, error, process } = call;
      this.processes.add(process.id);
      if (!/(?:pid|lock|lck)(?:file)?"/i.test(args)) return;
      if (error === 'ENOENT' || args.includes('O_EXCL')) this.sought.add(path.basename(stringsIn(args)[0] ?? ''));
      if (/O_(?:WRONLY|RDWR)/.test(args)) this.written.set(openedPath(call) ?? '', process.id);
    });
  }

  /** Only a closer look sees `fcntl` and look-ups. A new temporary file is harmless without one. */
  readonly compare: Comparison = (end) => {
    this.end = end;
    if (end.lookedClosely || !end.mayRepeat || this.isSuite) return [];
    const doubted = end.changes.find(
      (change) =>
        isSmallFile(change) &&
        change.after &&
        !this.locked.has(change.path) &&
        (LOCK_NAME.test(change.path) || (change.after.bytes === 0 && TAKES_RECORD_LOCK.test(end.opened.scripts()))) &&
        (change.before || !this.isTemporary(change.path, end)),
    );
    return doubted ? [{ code: SUSPECTED, detail: `${doubted.path} may be a lock file.` }] : [];
  };

  readonly isOnlyLock: IsOnlyLock = (change, text) => {
    const { end } = this;
    const { path: file, before, after } = change;
    const isLocked = this.locked.has(file);
    if (!end || !(isLocked || LOCK_NAME.test(file)) || !isSmallFile(change)) return false;
    if (!before?.bytes && after?.bytes === 0) return isLocked;
    if (!LOCK_NAME.test(file)) return false;
    // What was there may be the only record of a program that still runs.
    const earlier = before?.bytes ? idIn(smallText(file)) : undefined;
    if (before?.bytes && (earlier === undefined || kernelText(`/proc/${earlier}/cmdline`) !== '')) return false;
    // A run that ends by removing a stale file has written its own id there first.
    if (!after?.bytes) return earlier !== undefined && (isLocked || this.written.has(file));
    // A later id than the writer's is that of a daemon which it has started.
    const id = idIn(text()) ?? Infinity;
    if (!this.processes.has(id) || id > (this.written.get(file) ?? 0)) return false;
    const isNeverSought = end.lookedClosely && !this.sought.has(path.basename(file));
    return isLocked || earlier !== undefined || isNeverSought || ASKS_WHETHER_IT_RUNS.test(end.opened.scripts());
  };

  private isTemporary(file: string, { changes }: RunEnd): boolean {
    const folder = path.dirname(file);
    const isNew = (): boolean => changes.some((change) => change.path === folder && change.kind === 'created');
    return folder === temporaryRoot() || (isInside(temporaryRoot(), file) && isNew());
  }
}

function isSmallFile({ kind, before, after }: Change): boolean {
  const isSmall = (state: Change['before']): boolean =>
    !state || (state.type === 'file' && state.bytes <= LONGEST_ID_BYTES);
  return kind !== 'mode' && kind !== 'renamed' && isSmall(before) && isSmall(after);
}

function idIn(text: string): number | undefined {
  const id = Number(PROCESS_ID.exec(text)?.[1]);
  return id > 1 ? id : undefined;
}
