import { readFile } from 'node:fs/promises';
import { nowMs } from '../../clock';
import { statIfPresent } from '../../files/paths';
import { kernelText } from '../machine';
import { pathsOf, programOf, type CallReader } from '../strace';
import { SUSPECTED, type Comparison } from './question';

interface Lock {
  /** `flock` and `fcntl` do not see each other's locks. */
  readonly call: 'flock' | 'fcntl';
  readonly isExclusive: boolean;
}

/** These wait for other builds, and then go on in the same way. */
const LOCKS_ITS_CACHE = /^(?:cargo|go$)/;
const STALE_MS = 1000;

/** The machine's locks. The kernel takes some 10 ms to list them, so short runs share a list that is read meanwhile. */
export class LockTable {
  private readAtMs = -Infinity;
  private text = Promise.resolve('');

  recent(): Promise<string> {
    if (nowMs() - this.readAtMs < STALE_MS) return this.text;
    this.readAtMs = nowMs();
    return (this.text = readFile('/proc/locks', 'utf8').catch(() => ''));
  }
}

/** A file under a layer is another file, so a lock that is held outside looks free. */
export function watchLocks(reader: CallReader): Comparison {
  const asked = new Map<string, Lock & { readonly file: string }>();
  reader.on(['flock', 'fcntl'], (call) => {
    // A wait counts too: it may give up, and the holder may be half way through changing what the run then reads.
    const asks = call.name === 'flock' || /F_(?:OFD_)?[GS]ETLKW?(?:64)?,/.test(call.args);
    if (!asks || LOCKS_ITS_CACHE.test(programOf(call)) || /LOCK_UN|SETLK.*F_UNLCK/.test(call.args)) return;
    const [file] = pathsOf(call);
    const lock = {
      call: call.name === 'flock' ? 'flock' : 'fcntl',
      isExclusive: !/LOCK_SH|F_RDLCK/.test(call.args),
    } as const;
    if (file) asked.set(`${lock.call} ${lock.isExclusive} ${file}`, { ...lock, file });
  });

  return ({ opened, lookedClosely, locks }) => {
    const held = realLocks(locks + (asked.size > 0 ? kernelText('/proc/locks') : ''));
    if (held.size === 0) return [];
    const heldOn = (inode = -1): Lock[] => held.get(inode) ?? [];
    const refused = [...asked.values()].filter(({ file, call, isExclusive }) =>
      heldOn(statIfPresent(file)?.ino).some((lock) => lock.call === call && (lock.isExclusive || isExclusive)),
    );
    const suspected = [...(lookedClosely ? [] : opened.data())].filter(([, { ino }]) =>
      heldOn(ino).some(({ call }) => call === 'fcntl'),
    );
    return [
      ...refused.map(({ file }) => ({
        code: 'EAGAIN',
        detail: `It asked for the lock on ${file}, which looks free in the sandbox and is held outside.`,
      })),
      ...suspected.map(([file]) => ({
        code: SUSPECTED,
        detail: `It opened ${file}, which is locked outside the sandbox.`,
      })),
    ];
  };
}

/** By inode. Left out are other sandboxes' locks, and the shared ones on a part of a file that a database's readers hold. */
function realLocks(table: string): Map<number, Lock[]> {
  const locks = new Map<number, Lock[]>();
  const rows = [...table.matchAll(/^\d+: (FLOCK|POSIX|OFDLCK) +\w+ +(READ|WRITE) +\S+ (\w+):(\w+):(\d+) (\d+) /gm)];
  const mounts = rows.length > 0 ? kernelText('/proc/self/mountinfo') : '';
  for (const [, kind, access, major = '', minor = '', inode, start] of rows) {
    const isReal = mounts.includes(` ${parseInt(major, 16)}:${parseInt(minor, 16)} `);
    const lock = { call: kind === 'FLOCK' ? 'flock' : 'fcntl', isExclusive: access === 'WRITE' } as const;
    if (isReal && (lock.isExclusive || start === '0'))
      locks.set(Number(inode), [...(locks.get(Number(inode)) ?? []), lock]);
  }
  return locks;
}
