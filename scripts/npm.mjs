import { spawnSync } from 'node:child_process';

/** Runs the npm that started this script, and ends this process when it fails. */
export function npm(...args) {
  const [program, ...lead] = process.env.npm_execpath ? [process.execPath, process.env.npm_execpath] : ['npm'];
  // `npm pack` reads the name of its tarball from standard output, so npm's own chatter goes to standard error.
  const { status } = spawnSync(program, [...lead, ...args], { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
