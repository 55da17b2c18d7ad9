import { spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { ROOT } from './folders';

export const CLI = path.join(ROOT, 'dist/cli.js');

interface Options {
  cwd: string;
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

/** Runs the built command. `json` parses its standard output. */
export function gateproof(args: string[], { cwd, env, input }: Options) {
  const run = spawnSync(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, ...env },
    input,
    encoding: 'utf8',
    timeout: 110_000,
    maxBuffer: 1 << 28,
  });
  return outcome(run.status, run.stdout, run.stderr);
}

/** Starts the built command, for a test that signals it or runs several at once. */
export function startGateproof(args: string[], { cwd, env }: Options) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  let stdout = '';
  let stderr = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const done = new Promise<ReturnType<typeof outcome>>((resolve) =>
    child.once('close', (status) => resolve(outcome(status, stdout, stderr))),
  );
  return { child, done };
}

function outcome(status: number | null, stdout: string, stderr: string) {
  return {
    status,
    stdout,
    stderr,
    get json() {
      if (!stdout.startsWith('{')) throw new Error(`Exit ${status} and no JSON: ${stderr}`);
      return JSON.parse(stdout);
    },
  };
}
