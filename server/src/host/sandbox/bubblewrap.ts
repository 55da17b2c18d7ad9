import path from 'node:path';
import { isInside } from '../files';
import { runProcess, type ProcessRequest, type ProcessResult } from '../process';
import type { Layout } from './layout';
import { stagedPath } from './stage';

export interface SandboxResult extends ProcessResult {
  /** False when the sandbox did not come up. The command never ran then, and `stderrTail` says why. */
  readonly started: boolean;
}

// Bubblewrap's own failure exits 1, as a refusal might, so the wrapper reports on descriptor 3. It then waits
// for every other process in the sandbox: bubblewrap would end a late writer before its write is seen.
const WRAPPER = 'echo up >&3; ("$@") 3>&-; echo "exit $?" >&3; while kill -s 0 -- -1 2>/dev/null; do sleep 0.02; done';

const ISOLATE = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'];

/** The stage is the root, and everything real is mounted into it read-only or under a throw-away layer. */
export function mountArguments(root: string, layout: Layout, shared: readonly string[]): string[] {
  const mounts = [...layout.entries()].flatMap(([file, entry]) =>
    entry.kind === 'mount' ? borrow(file, file, entry.layered) : [],
  );
  const { guarded } = layout;
  const views = layout.views.flatMap(({ source, at, layered }) => [
    ...borrow(source, at, layered),
    ...(guarded?.stats && isInside(source, guarded.real)
      ? ['--bind', stagedPath(root, guarded.real), path.join(at, path.relative(source, guarded.real))]
      : []),
  ]);
  const belowDev = [...layout.entriesOf('/dev').keys()].flatMap((file) => ['--bind', stagedPath(root, file), file]);
  const extra = shared.flatMap((folder) => ['--bind', folder, folder]);
  return ['--bind', root, '/', '--dev', '/dev', '--proc', '/proc', ...belowDev, ...mounts, ...views, ...extra];
}

export async function runInBubblewrap(
  program: string,
  mounts: readonly string[],
  request: ProcessRequest,
): Promise<SandboxResult> {
  const wrapped = ['--chdir', request.cwd, '--', '/bin/sh', '-c', WRAPPER, 'sh', ...request.command];
  const command = [program, ...ISOLATE, ...mounts, ...wrapped];
  const result = await runProcess({ ...request, command, cwd: '/', statusPipe: true });
  const reported = /^exit (\d+)$/m.exec(result.status)?.[1];
  return {
    ...result,
    exitCode: reported === undefined || result.timedOut ? result.exitCode : Number(reported),
    started: result.status.startsWith('up') || result.timedOut,
  };
}

function borrow(source: string, at: string, layered: boolean): string[] {
  return layered ? ['--overlay-src', source, '--tmp-overlay', at] : ['--ro-bind-try', source, at];
}
