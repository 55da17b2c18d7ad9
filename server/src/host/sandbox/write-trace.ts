import { constants, openSync, renameSync } from 'node:fs';
import { Socket } from 'node:net';
import { OWN_FOLDER } from './mounts';
import { straceOptions, type FirstListener, type Tracing } from './strace';

/** Has strace report every write, and when it was made, for finding the causing lines. */
export interface WriteTrace {
  readonly calls: readonly string[];
  /** For one run. Its calls have their times, and their sockets' ports. */
  readonly listener: () => FirstListener;
}

/** `folder` is the session's, which holds a pipe named `trace`. `options` are strace's. */
export function listenToTrace(
  folder: string,
  tracing: Tracing,
  { calls }: WriteTrace,
  onCall: (line: string) => void,
): { readonly options: string[]; readonly close: () => void } {
  renameSync(`${folder}/trace`, `${folder}/own/trace`);
  const fd = openSync(`${folder}/own/trace`, constants.O_RDWR | constants.O_NONBLOCK);
  const pipe = new Socket({ fd, readable: true, writable: false }).setEncoding('latin1');
  let unfinished = '';
  pipe.on('data', (chunk: string) => {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) onCall(line);
  });
  const options = straceOptions({ ...tracing, calls: [...(tracing.calls ?? []), ...calls], inHalves: true });
  return {
    options: [...options, '-y', '-ttt', '-o', `${OWN_FOLDER}/trace`],
    close: () => pipe.destroy(),
  };
}
