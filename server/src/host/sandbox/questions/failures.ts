import path from 'node:path';
import type { Change, SandboxFault } from '../../../engine/run/effects';
import { ancestors, isInside, statIfPresent } from '../../files/paths';
import { temporaryRoot } from '../../files/temporary';
import { holds, isPrivileged, KERNEL_FOLDERS, may, realMounts } from '../machine';
import {
  ATTRIBUTE_CALLS,
  CHANGING_CALLS,
  OPENING_CALLS,
  pathsOf,
  programOf,
  type CallReader,
  type SystemCall,
} from '../strace';
import type { Comparison } from './question';

const CAUSES: Readonly<Record<string, string>> = {
  EXDEV: 'the sandbox cannot rename that folder, or move or link between those places',
  EROFS: 'it is read-only in the sandbox',
  EOVERFLOW: "the sandbox cannot copy another user's or group's file or folder",
  EBUSY: 'it is a mount point in the sandbox',
  EOPNOTSUPP: 'the sandbox cannot show a change to extended attributes or access lists',
  EPERM: 'the sandbox takes that right from root',
  EINVAL: "the sandbox knows no user or group but the command's own",
  EIO: "the sandbox's layer cannot record that",
};
/** These change the machine itself, and only root may make them. */
export const MACHINE_CALLS = [
  'mount umount2 fsopen move_mount swapon swapoff chroot reboot sethostname setdomainname settimeofday clock_settime',
  'init_module finit_module delete_module',
].flatMap((names) => names.split(' '));
/** A file's times lag the clock by up to this much. */
const CLOCK_TICK_MS = 10;
const MOST_FAILURES = 1000;

interface Failure {
  readonly call: string;
  readonly code: string;
  readonly paths: readonly string[];
}

/** Calls on files that failed, and would not have failed outside. */
export function watchFailures(reader: CallReader): Comparison {
  const startedMs = Date.now();
  const failures = new Map<string, Failure>();
  const attempts = new Map<string, string>();
  const denied = new Set<string>();
  reader.on([...OPENING_CALLS, ...CHANGING_CALLS, ...ATTRIBUTE_CALLS], (call) => {
    if (call.error === undefined || !(call.error in CAUSES) || failures.size >= MOST_FAILURES) return;
    const failure = { call: call.name, code: call.error, paths: pathsOf(call) };
    if (!wouldReallyFail(failure, call)) failures.set(`${failure.code} ${failure.paths.join('\0')}`, failure);
    else if (isAttemptOnShare(failure, call)) attempts.set(failure.paths.at(-1) ?? '', programOf(call));
  });
  reader.on(MACHINE_CALLS, ({ name, error }) => error === 'EPERM' && process.getuid?.() === 0 && denied.add(name));
  return ({ changes }) => {
    const changed = new Map(failures.size > 0 ? changes.map((change) => [change.path, change]) : []);
    const failed = [...failures.values()]
      .filter((failure) => !wasWorkedAround(failure, changed, startedMs))
      .map(({ call, code, paths }) => ({
        code,
        detail: `${call.replace(/at2?$/, '')} of ${paths.join(' to ')} failed with ${code}: ${CAUSES[code]}.`,
        ...(paths[0] !== undefined && { path: paths[0] }),
        ...(paths[1] !== undefined && { destination: paths[1] }),
      }));
    return [
      ...failed,
      ...[...denied].map((call) => ({ code: 'EPERM', detail: `${call} failed with EPERM: ${CAUSES['EPERM']}.` })),
      ...[...attempts].map(([file, program]): SandboxFault => ({
        code: 'READ_ONLY',
        detail: `\`${program || 'It'}\` tried to change ${file}, and only a read-only mount stopped it.`,
        unlessHarmless: file,
      })),
    ];
  };
}

/** It fails on this machine too, and would do its harm wherever that folder can be written. */
function isAttemptOnShare({ code, paths }: Failure, { args }: SystemCall): boolean {
  const target = paths.at(-1) ?? '/';
  // A database that is only read is opened for writing first, and git locks its index to refresh it.
  const isInPassing = /O_RDWR(?!.*O_TRUNC)/.test(args) || /\/__pycache__|\/\.git\/.*index\.lock$/.test(target);
  if (code !== 'EROFS' || isInPassing || KERNEL_FOLDERS.some((folder) => holds(folder, target))) return false;
  return realMounts().findLast(({ at }) => holds(at, target))?.isReadOnly === true;
}

/** An ordinary user may give a file of their own to any of their groups. */
function mayReallyChown(file: string, args: string): boolean {
  const [, owner, group] = /, (-1|\d+), (-1|\d+)(?:, \w+)?$/.exec(args)?.map(Number) ?? [];
  const [real, user] = [statIfPresent(file), process.getuid?.()];
  if (!real || isPrivileged()) return false;
  return (
    user === 0 ||
    (real.uid === user && (owner === -1 || owner === user) && (process.getgroups?.() ?? []).includes(group ?? -1))
  );
}

function wouldReallyFail({ call, code, paths }: Failure, { args }: SystemCall): boolean {
  const nearest = (file = '/'): string => [...ancestors(file)].find(statIfPresent) ?? '/';
  const deviceOf = (file = '/'): number | undefined => statIfPresent(nearest(path.dirname(file)))?.dev;
  if (code === 'EXDEV') return call === 'openat2' || deviceOf(paths[0]) !== deviceOf(paths[1]);
  if (code === 'EOPNOTSUPP') return !call.endsWith('xattr') || !statIfPresent(paths[0] ?? '');
  if (code === 'EINVAL') return !call.includes('chown') || !mayReallyChown(paths[0] ?? '', args);
  // Root may make devices, and change what is another user's. Nobody may link a folder or change the kernel's files.
  if (code === 'EPERM')
    return process.getuid?.() !== 0 || !/^mknod|chown|chmod/.test(call) || /^\/(?:proc|sys)\//.test(paths[0] ?? '');
  if (code !== 'EROFS') return false;
  const target = paths.at(-1) ?? '/';
  const changesFolder = /^(?:rename|unlink|rmdir)/.test(call);
  // A process names its threads there, and does as well without.
  if (/^\/proc\/(?:\d+|self|thread-self)\//.test(target)) return true;
  return target.includes('/__pycache__') || !may(nearest(changesFolder ? path.dirname(target) : target), 'W_OK');
}

/** `mv` and its like copy when they cannot rename or link. */
function wasWorkedAround(
  { call, code, paths }: Failure,
  changed: ReadonlyMap<string, Change>,
  startedMs: number,
): boolean {
  const [from, to] = paths;
  // A write to a shared folder is real, and so it is not among the changes.
  const isWritten = (file = ''): boolean =>
    changed.has(file) || (statIfPresent(file)?.ctimeMs ?? 0) > startedMs - CLOCK_TICK_MS;
  // `cp -p` sets them on a file that it has rewritten, and that change is listed anyway.
  if (code === 'EOPNOTSUPP') return isWritten(from);
  if (code !== 'EXDEV' || from === undefined || to === undefined) return false;
  if (isWritten(to) || changed.get(from)?.kind === 'removed') return true;
  return call.startsWith('link') && isInside(temporaryRoot(), to) && !statIfPresent(path.dirname(to));
}
