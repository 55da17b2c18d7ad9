import path from 'node:path';
import { Readable } from 'node:stream';
import { UndecidedError } from '../../engine/errors';
import { problem, success, type Result } from '../../engine/result';
import { runProcess } from '../process/run-process';

export interface GitCall {
  readonly cwd: string;
  readonly signal?: AbortSignal;
  readonly env?: NodeJS.ProcessEnv;
  /** A temporary folder of further objects: those of a patch that the user has not committed. */
  readonly drafts?: string;
  readonly input?: Buffer;
}

// A split index would be written into the user's repository, and a line-end warning must not stop a snapshot.
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.splitIndex=false', 'core.safecrlf=false'];

// A hook sets these for the repository that it runs in. They would point every other git at that one.
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE)$/;

/** To lay over our environment. */
export function withoutRepository(): NodeJS.ProcessEnv {
  const names = Object.keys(process.env).filter((name) => REPOSITORY_VARIABLES.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** What git printed, or the line with which it failed. No hook and no file monitor runs. */
export async function tryGit(args: readonly string[], call: GitCall): Promise<Result<Buffer>> {
  const { cwd, signal, env, drafts, input } = call;
  const chunks: Buffer[] = [];
  const { exitCode, stderrTail } = await runProcess({
    command: ['git', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
    cwd,
    env: {
      ...process.env,
      ...withoutRepository(),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_LITERAL_PATHSPECS: '1',
      // Quoted, since a colon would part two folders.
      ...(drafts !== undefined && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(drafts) }),
      ...env,
    },
    input: input && Readable.from([input]),
    signal,
    onOutput: (chunk, stream) => stream === 'stdout' && chunks.push(chunk),
  });
  if (exitCode === 127) throw new UndecidedError('Verifying a fix needs git, which is not on PATH.');
  if (exitCode === 0) return success(Buffer.concat(chunks));
  return problem(/^(?:fatal|error): (.*)/m.exec(stderrTail)?.[1] ?? `it exited with ${exitCode}`);
}

export async function git(args: readonly string[], call: GitCall): Promise<Buffer> {
  const output = await tryGit(args, call);
  if (!output.ok) throw new UndecidedError(`git ${args[0]} failed: ${output.problem}`);
  return output.value;
}

export async function objectFolderOf(call: GitCall): Promise<string> {
  return path.resolve(call.cwd, await gitLine(['rev-parse', '--git-common-dir'], call), 'objects');
}

export async function gitLine(args: readonly string[], call: GitCall): Promise<string> {
  return (await git(args, call)).toString().replace(/\n$/, '');
}

/** For a command that was given `-z`. */
export async function gitList(args: readonly string[], call: GitCall): Promise<string[]> {
  return (await git(args, call)).toString().split('\0').slice(0, -1);
}
