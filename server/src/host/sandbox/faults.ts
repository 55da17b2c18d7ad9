import path from 'node:path';
import type { Change, SandboxFault } from '../../engine/run/effects';
import { ancestors, isInside, resolveLinks, statIfPresent } from '../files/paths';
import { temporaryRoot } from '../files/temporary';
import { readablePath, type RawPath } from './changes/entries';
import { kernelText, may } from './machine';

const OPENING_CALLS = 'open openat openat2 creat';
const OTHER_CALLS =
  'truncate fallocate rename renameat renameat2 link linkat symlink symlinkat unlink unlinkat rmdir mkdir mkdirat ' +
  'mknod mknodat chmod fchmod fchmodat chown lchown fchown fchownat utimensat connect kill';
/** Node cannot read what these change, so they are made to fail, as on a file system without such attributes. */
const ATTRIBUTE_CALLS = 'setxattr,lsetxattr,fsetxattr,removexattr,lremovexattr,fremovexattr';
/** Strace stops a new process at every call until the first that it watches. These come first. */
const FIRST_CALLS = 'set_robust_list execve';

/** Only failed calls, with the path behind each descriptor. Other calls run at full speed. */
export function straceOptions(watchesOpening: boolean): string[] {
  // A question mark lets strace pass over a call that this processor does not have.
  const calls = [FIRST_CALLS, OTHER_CALLS, ...(watchesOpening ? [OPENING_CALLS] : [])].flatMap((names) =>
    names.split(' ').map((name) => `?${name}`),
  );
  const expressions = [
    'signal=none',
    `trace=${calls.join(',')},${ATTRIBUTE_CALLS}`,
    `inject=${ATTRIBUTE_CALLS}:error=EOPNOTSUPP`,
  ];
  return ['-f', '-qq', '-Z', '-y', '--seccomp-bpf', ...expressions.flatMap((expression) => ['-e', expression])];
}

const CAUSES: Readonly<Record<string, string>> = {
  EXDEV: 'the sandbox cannot rename that folder, or move or link between those places',
  EROFS: 'it is read-only in the sandbox',
  EOVERFLOW: "the sandbox cannot copy another user's or group's file or folder",
  EBUSY: 'it is a mount point in the sandbox',
  EOPNOTSUPP: 'the sandbox cannot show a change to extended attributes or access lists',
  EIO: "the sandbox's layer cannot record that",
};
const PRINTED: Readonly<Record<string, RegExp>> = {
  EXDEV: /^.*(?:Invalid cross-device link|\bEXDEV\b).*$/m,
  EROFS: /^.*(?:Read-only file system|\bEROFS\b).*$/m,
  EOVERFLOW: /^.*(?:Value too large for defined data type|\bEOVERFLOW\b).*$/m,
};
/** The C library asks these for names and logs to them, and does as well without. */
const OPTIONAL_SOCKET = /^\/dev\/log$|\/(?:nscd|sss|systemd\/(?:journal|userdb|resolve))\//;
const MOST_FAILURES = 1000;

interface Failure {
  readonly call: string;
  readonly code: string;
  readonly paths: readonly string[];
}

/** Reads strace's lines for one run, and keeps the failures that would not have happened outside. */
export class FailedCalls {
  ranOutOfSpace = false;
  /** Attempts to reach a Unix socket of the real machine. */
  socketAttempts = 0;
  readonly triedPorts = new Set<number>();
  private readonly failures = new Map<string, Failure>();
  private readonly signalled = new Set<number>();

  constructor(private readonly cwd: string) {}

  add(line: string): void {
    const [, call = '', args = '', code = ''] =
      /(\w+)\((.*)\) += -1 (\w+) \([^()]*\)(?: \(INJECTED\))?$/.exec(line) ?? [];
    if (call === 'connect') this.addConnection(args);
    else if (call === 'kill') this.signalled.add(code === 'ESRCH' ? Math.abs(parseInt(args)) : 0);
    else if (code === 'ENOSPC') this.ranOutOfSpace = true;
    else if (code in CAUSES && this.failures.size < MOST_FAILURES) {
      const failure = { call, code, paths: pathsIn(pathArguments(call, args), this.cwd) };
      if (!wouldReallyFail(failure)) this.failures.set(`${code} ${failure.paths.join('\0')}`, failure);
    }
  }

  /** `lastProcess` is the highest id in the sandbox, so a higher one was meant for the real machine. */
  faults(changes: readonly Change[], lastProcess: number): SandboxFault[] {
    const failures = [...this.failures.values()];
    const changed = new Map(failures.length > 0 ? changes.map((change) => [change.path, change]) : []);
    const outside = [...this.signalled].filter((id) => id > lastProcess && kernelText(`/proc/${id}/cmdline`) !== '');
    return [
      ...failures
        .filter((failure) => !wasWorkedAround(failure, changed))
        .map(({ call, code, paths }) => ({
          code,
          detail: `${call.replace(/at2?$/, '')} of ${paths.join(' to ')} failed with ${code}: ${CAUSES[code]}.`,
          ...(paths[0] !== undefined && { path: paths[0] }),
        })),
      ...outside.map((id) => ({
        code: 'ESRCH',
        detail: `A signal could not reach process ${id}, outside the sandbox.`,
      })),
    ];
  }

  private addConnection(args: string): void {
    const port = /_port=htons\((\d+)\)/.exec(args)?.[1];
    if (port) this.triedPorts.add(Number(port));
    const named = /sun_path="((?:[^"\\]|\\.)*)"/.exec(args)?.[1];
    const socket = named && path.resolve(this.cwd, unescape(named));
    if (socket && !OPTIONAL_SOCKET.test(socket) && statIfPresent(socket)?.isSocket()) this.socketAttempts++;
  }
}

/** Without strace, only what the command says about them is known. */
export function printedFaults(output: string): SandboxFault[] {
  return Object.entries(PRINTED).flatMap(([code, pattern]) => {
    const line = pattern.exec(output)?.[0].trim().slice(0, 200);
    return line ? [{ code, detail: `It printed "${line}": ${CAUSES[code]}.` }] : [];
  });
}

function wouldReallyFail({ call, code, paths }: Failure): boolean {
  const nearest = (file = '/'): string => [...ancestors(file)].find(statIfPresent) ?? '/';
  const deviceOf = (file = '/'): number | undefined => statIfPresent(nearest(path.dirname(file)))?.dev;
  if (code === 'EXDEV') return call === 'openat2' || deviceOf(paths[0]) !== deviceOf(paths[1]);
  if (code === 'EOPNOTSUPP') return !call.endsWith('xattr') || !statIfPresent(paths[0] ?? '');
  if (code !== 'EROFS') return false;
  const target = paths.at(-1) ?? '/';
  const changesFolder = /^(?:rename|unlink|rmdir)/.test(call);
  return target.includes('/__pycache__') || !may(nearest(changesFolder ? path.dirname(target) : target), 'W_OK');
}

/** `mv` and its like copy when they cannot rename or link. */
function wasWorkedAround({ call, code, paths }: Failure, changed: ReadonlyMap<string, Change>): boolean {
  const [from, to] = paths;
  // `cp -p` sets them on a file that it has rewritten, and that change is listed anyway.
  if (code === 'EOPNOTSUPP') return changed.has(from ?? '');
  if (code !== 'EXDEV' || from === undefined || to === undefined) return false;
  if (changed.has(to) || changed.get(from)?.kind === 'removed') return true;
  return call.startsWith('link') && isInside(temporaryRoot(), to) && !statIfPresent(path.dirname(to));
}

/** Leaves out the quoted arguments that are no paths of the call's own. */
function pathArguments(call: string, args: string): string {
  const [first = ''] = /^(?:"(?:[^"\\]|\\.)*"|\d+<(?:[^>\\]|\\.)*>)/.exec(args) ?? [];
  if (call.endsWith('xattr')) return first;
  return call.startsWith('symlink') ? args.slice(first.length) : args;
}

/** Each quoted name, from the folder of the descriptor before it; or that descriptor's own path. */
function pathsIn(args: string, cwd: string): string[] {
  const named = [...args.matchAll(/(?:<((?:[^>\\]|\\.)*)>, )?"((?:[^"\\]|\\.)*)"|^\d+<((?:[^>\\]|\\.)*)>/g)];
  return named.map(([, folder = '', name = '', own = '']) => {
    const file = path.resolve(cwd, ...[folder, name, own].map(unescape));
    return path.join(resolveLinks(path.dirname(file)), path.basename(file));
  });
}

function unescape(text: string): string {
  const letters: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', v: '\v', f: '\f' };
  const bytes = text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : (letters[letter] ?? letter),
  );
  return readablePath(bytes as RawPath);
}
