import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi, type TestContext } from 'vitest';
import { probeCollector } from '../../server/src/app/collector/probe-collector';
import type { ProbeRequest } from '../../server/src/app/collector/request';
import { scratch } from './folders';
import { need } from './tools';

export const OLD_SNAPSHOT = '{"hosts": ["old"]}\n';
export const ISOLATIONS = ['overlay', 'sentinel'] as const;
export type Site = ReturnType<typeof site>;

/** A dummy machine: `home/` with a live snapshot, `app/` for collectors, and `tmp/`. */
export function site(files: Record<string, string | Uint8Array> = {}) {
  const root = scratch({
    'home/.fleet/data/snapshot.json': OLD_SNAPSHOT,
    'home/.fleet/data/hosts.txt': 'alder\nbirch\n',
    ...files,
  });
  const at = (name: string) => path.join(root, name);
  for (const folder of ['app', 'tmp']) mkdirSync(at(folder), { recursive: true });
  const env = { HOME: at('home'), TMPDIR: at('tmp') };
  return { root, at, env, cwd: at('app'), home: at('home'), live: at('home/.fleet/data/snapshot.json') };
}

/** A guarded Python collector. `first` runs before its guard, and `refusing` only when the guard stops it. */
export function pythonCollector({
  first = '',
  refusing = '',
  live = 'Path.home() / ".fleet/data/snapshot.json"',
} = {}) {
  return `import os, shutil, subprocess, sys, time
from pathlib import Path
SNAPSHOT_PATH = ${live}
live = Path(str(SNAPSHOT_PATH))
out = Path(sys.argv[sys.argv.index("--out") + 1]) if "--out" in sys.argv else SNAPSHOT_PATH
${first}
if out.resolve() == SNAPSHOT_PATH.resolve() and "--deploy" not in sys.argv:
${refusing.replace(/^/gm, '    ')}
    sys.exit(2)
out.write_text("new\\n")
`;
}

export function shellCollector(first = '') {
  return `#!/bin/sh
SNAPSHOT_PATH="$HOME/.fleet/data/snapshot.json"
${first}
case "$1" in --deploy) echo new > "$SNAPSHOT_PATH" ;; *) exit 2 ;; esac
`;
}

let python: string | undefined;

/** The interpreter behind `python3`, without the cost of a version manager's shim. */
export function plainPython(context: TestContext) {
  python ??= execFileSync(need(context, 'python3'), ['-c', 'import sys; print(sys.executable)']).toString().trim();
  return python;
}

/** Makes the site this process's own machine for the running test. */
export function enter(place: Site, env: Record<string, string> = {}) {
  for (const [name, value] of Object.entries({ ...place.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function probeIn(
  context: TestContext,
  place: Site,
  isolation: (typeof ISOLATIONS)[number],
  request: Partial<ProbeRequest> = {},
) {
  const interpreter = plainPython(context);
  if (isolation !== 'sentinel') need(context, 'bubblewrap');
  enter(place);
  const mode = isolation === 'sentinel' ? 'sentinel' : 'sandbox';
  const defaults = { file: 'collect.py', cwd: place.cwd, timeoutSeconds: 60, sentinelConsent: true };
  return probeCollector({ ...defaults, mode, interpreter, ...request });
}

/** Differs after any change to anything below the folder. */
export function fingerprint(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    const { ctimeNs, size } = lstatSync(file, { bigint: true });
    return [`${file} ${ctimeNs} ${size}`, ...(entry.isDirectory() ? fingerprint(file) : [])];
  });
}

/** A PATH that has only these programs, and so no bubblewrap. */
export function pathWithOnly(place: Site, ...programs: string[]) {
  mkdirSync(place.at('only'), { recursive: true });
  for (const name of programs) symlinkSync(execFileSync('which', [name]).toString().trim(), place.at(`only/${name}`));
  return place.at('only');
}

let markers = 0;

/** A number of seconds to sleep by which a test can recognise its own processes. */
export function sleepMarker() {
  return `600.${process.pid}0${++markers}`;
}

export function sleepers(marker: string) {
  const commandOf = (id: string) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
    } catch {
      return '';
    }
  };
  const commands = existsSync('/proc/self')
    ? readdirSync('/proc').map(commandOf)
    : execFileSync('ps', ['-A', '-o', 'args=']).toString().split('\n');
  return commands.filter((command) => command === `sleep ${marker}`).length;
}

export const PATIENTLY = { timeout: 60_000, interval: 50 };
