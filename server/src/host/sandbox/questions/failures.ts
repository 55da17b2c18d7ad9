import path from 'node:path';
import type { Change } from '../../../engine/run/effects';
import { ancestors, isInside, statIfPresent } from '../../files/paths';
import { temporaryRoot } from '../../files/temporary';
import { may } from '../machine';
import { ATTRIBUTE_CALLS, CHANGING_CALLS, OPENING_CALLS, pathsOf } from '../strace';
import type { Watcher } from './question';

const CAUSES: Readonly<Record<string, string>> = {
  EXDEV: 'the sandbox cannot rename that folder, or move or link between those places',
  EROFS: 'it is read-only in the sandbox',
  EOVERFLOW: "the sandbox cannot copy another user's or group's file or folder",
  EBUSY: 'it is a mount point in the sandbox',
  EOPNOTSUPP: 'the sandbox cannot show a change to extended attributes or access lists',
  EIO: "the sandbox's layer cannot record that",
};
const MOST_FAILURES = 1000;

interface Failure {
  readonly call: string;
  readonly code: string;
  readonly paths: readonly string[];
}

/** Calls on files that failed, and would not have failed outside. */
export const watchFailures: Watcher = (reader) => {
  const failures = new Map<string, Failure>();
  reader.on([...OPENING_CALLS, ...CHANGING_CALLS, ...ATTRIBUTE_CALLS], (call) => {
    if (call.error === undefined || !(call.error in CAUSES) || failures.size >= MOST_FAILURES) return;
    const failure = { call: call.name, code: call.error, paths: pathsOf(call) };
    if (!wouldReallyFail(failure)) failures.set(`${failure.code} ${failure.paths.join('\0')}`, failure);
  });
  return ({ changes }) => {
    const changed = new Map(failures.size > 0 ? changes.map((change) => [change.path, change]) : []);
    return [...failures.values()]
      .filter((failure) => !wasWorkedAround(failure, changed))
      .map(({ call, code, paths }) => ({
        code,
        detail: `${call.replace(/at2?$/, '')} of ${paths.join(' to ')} failed with ${code}: ${CAUSES[code]}.`,
        ...(paths[0] !== undefined && { path: paths[0] }),
      }));
  };
};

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
