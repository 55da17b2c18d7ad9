import { readdirSync } from 'node:fs';
import { sleepers, sleepMarker } from './collector-site';
import { commit, git } from './history';

/** A guard against hanging, for `vi.waitUntil` and `expect.poll`. Shorten it while you write a test. */
export const PATIENCE = { timeout: Number(process.env.PATIENCE ?? 90_000), interval: 50 };

export const SNAPSHOT = '{"hosts": 3}\n';
export const WRITTEN = '{"hosts": 0}\n';

const DESTINATION = 'SNAPSHOT_PATH="$(dirname "$0")/data/snapshot.json"';
const WRITE = `echo '${WRITTEN.trim()}' > "$SNAPSHOT_PATH"`;
const GUARD = '[ "$1" = --deploy ] || { echo "refusing without --deploy" >&2; exit 2; }';

/** A shell collector that writes data/snapshot.json beside itself. Its third line is the assignment. */
export function collector({ guarded = true, destination = DESTINATION, first = '' } = {}) {
  const guard = guarded ? GUARD : 'case "$1" in --deploy) echo deploying ;; esac';
  return ['#!/bin/bash', '# gateproof: collector', destination, first, guard, WRITE, ''].join('\n');
}

/** A collector that never ends, and a way to see whether it still runs. */
export function endlessCollector() {
  const marker = sleepMarker();
  return { text: collector({ first: `sleep ${marker}` }), isRunning: () => sleepers(marker) > 0 };
}

/** Two commits, of which the second mends `double`. Half of the module is never covered. */
export function commitFix(folder: string, testImports = '') {
  const module = (factor: number) => `def double(n):\n    return n * ${factor}\n\n\ndef halve(n):\n    return n / 2\n`;
  const tests = `${testImports}from sums import double\n\n\ndef test_double():\n    assert double(4) == 8\n`;
  git(folder, 'init', '--quiet');
  for (const factor of [3, 2]) commit(folder, { 'sums.py': module(factor), 'test_sums.py': tests });
}

export const PYTEST_WITH_BAR = ['-m', 'pytest', '--cov=sums', '--cov-fail-under=100'];

/** The folders that gateproof has made, and not yet removed, in a temporary folder. */
export function temporaryFolders(folder: string) {
  return readdirSync(folder).filter((name) => name.startsWith('gateproof-'));
}
