import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, type TestContext } from 'vitest';
import { CLI } from '../../support/cli';
import { fingerprint } from '../../support/collector-site';
import { scratch } from '../../support/folders';
import { need } from '../../support/tools';

export const IS_ROOT = process.getuid?.() === 0;
export const USER = 4242;

export interface Way {
  readonly user: 'root' | 'an ordinary user';
  readonly bubblewrap: 'bubblewrap' | 'old-bubblewrap';
  /** Pretends this version of Linux, which decides where the layers lie. */
  readonly kernel?: string;
  readonly withoutStrace?: boolean;
  /** The ordinary user's other groups. */
  readonly groups?: readonly number[];
}

export const ORDINARY: Way = { user: 'an ordinary user', bubblewrap: 'old-bubblewrap' };
export const ROOT: Way = { user: 'root', bubblewrap: 'bubblewrap' };
export const BOTH_USERS = IS_ROOT ? [ROOT, ORDINARY] : [ORDINARY];
export const WAYS = BOTH_USERS.flatMap((way) =>
  (['bubblewrap', 'old-bubblewrap'] as const).map((bubblewrap) => ({ ...way, bubblewrap })),
);

let programs = '';

// Root's Node and checkout may be closed to another user.
beforeAll(() => {
  programs = mkdtempSync(path.join(tmpdir(), 'test-programs-'));
  chmodSync(programs, 0o755);
  if (process.execPath.startsWith('/usr/')) symlinkSync(process.execPath, path.join(programs, 'node'));
  else copyFileSync(process.execPath, path.join(programs, 'node'));
  const entryPoints = [path.join(import.meta.dirname, 'driver.ts')];
  buildSync({ entryPoints, bundle: true, platform: 'node', outfile: path.join(programs, 'driver.cjs') });
});
afterAll(() => rmSync(programs, { recursive: true }));

/** A dummy machine whose files belong to the way's user. `prepare` is a script that runs for real in its HOME. */
export function machine(context: TestContext, way: Way, files: Record<string, string> = {}, prepare = '') {
  const root = scratch(Object.fromEntries(Object.entries(files).map(([name, text]) => [`home/${name}`, text])));
  const at = (name: string) => path.join(root, name);
  for (const folder of ['home', 'tmp', 'bin']) mkdirSync(at(folder), { recursive: true });
  copyFileSync(need(context, way.bubblewrap), at('bin/bwrap'));
  if (!way.withoutStrace) symlinkSync(need(context, 'strace'), at('bin/strace'));
  execFileSync('bash', ['-ec', prepare], { cwd: at('home') });
  const switchesUser = IS_ROOT && way.user !== 'root';
  if (switchesUser) execFileSync('chown', ['-hR', `${USER}:${USER}`, root]);
  const asUser = switchesUser
    ? [
        '/usr/bin/setpriv',
        `--reuid=${USER}`,
        `--regid=${USER}`,
        way.groups ? `--groups=${way.groups.join()}` : '--clear-groups',
      ]
    : [];
  // Our own PATH has only these two programs, and the commands get the usual one.
  const env = { HOME: at('home'), TMPDIR: at('tmp'), PATH: at('bin') };
  const PATH = `${programs}:/usr/bin:/bin`;

  const start = (runs: (string | Record<string, unknown>)[], request = {}, wrapper: string[] = []) => {
    const [program, ...args] = [...wrapper, ...asUser, `${programs}/node`, `${programs}/driver.cjs`];
    const child = spawn(program, args, { cwd: at('home'), env });
    const whole = runs.map((each) => (typeof each === 'string' ? { script: each } : each));
    const withPath = whole.map((each) => ({ ...each, env: { PATH, ...(each.env as object) } }));
    child.stdin.end(JSON.stringify({ request, kernel: way.kernel, runs: withPath }));
    return child;
  };

  /** Paths in HOME come back relative to it. Fails if anything real in there changed. */
  const run = async (...args: Parameters<typeof start>) => {
    const real = () => execFileSync('find', [at('home'), '-printf', '%p %C@ %s\\n'], { encoding: 'latin1' });
    const before = real();
    const child = start(...args);
    const [stdout, stderr] = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
    if (stdout.length === 0) throw new Error(stderr.join(''));
    expect(real()).toBe(before);
    expect(fingerprint(at('tmp'))).toEqual([]);
    const home = JSON.stringify(`${at('home')}/`).slice(1, -1);
    const results = JSON.parse(Buffer.concat(stdout).toString().replaceAll(home, ''));
    return results.map((result) => ({ ...result, summary: result.changes.map(summaryOf) }));
  };

  /** The built command's JSON. */
  const gateproof = (args: string[], cwd: string, more = {}, wrapper: string[] = []) => {
    if (!existsSync(`${programs}/dist`)) cpSync(path.dirname(CLI), `${programs}/dist`, { recursive: true });
    const [program, ...rest] = [...wrapper, ...asUser, `${programs}/node`, `${programs}/dist/cli.js`, ...args];
    const options = { cwd, env: { ...env, PATH: `${env.PATH}:${PATH}`, ...more }, encoding: 'utf8' } as const;
    return JSON.parse(spawnSync(program, rest, options).stdout);
  };
  return { at, start, run, gateproof };
}

/** A wrapper that makes mounts which only the sandbox's starter sees. `searchPath` is its PATH afterwards. */
export function withMounts(script: string, searchPath: string) {
  const whole = `PATH=/usr/bin:/bin; (${script}); cd "$PWD"; PATH=$0; exec "$@"`;
  return ['/usr/bin/unshare', '-m', '/bin/sh', '-ec', whole, searchPath];
}

function summaryOf({ kind, path: file, from, entries }) {
  return [kind, from && `${from} to`, file, entries !== undefined && `(${entries})`].filter(Boolean).join(' ');
}
