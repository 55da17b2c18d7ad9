import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { writeFiles } from './folders';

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
  const seconds = `900.${randomInt(1e9)}`;
  const isRunning = () => readdirSync('/proc').some((pid) => commandLineOf(pid) === `sleep\0${seconds}\0`);
  return { text: collector({ first: `sleep ${seconds}` }), isRunning };
}

export const COVERAGE_ONLY_LOG = `============================= test session starts ==============================
collected 723 items

tests/test_dates.py ....................................................... [100%]

FAIL Required test coverage of 95% not reached. Total coverage: 91.20%
============================= 723 passed in 4.10s ==============================
`;

export const MISSING_DEPENDENCY_LOG = `============================= test session starts ==============================
collected 0 items / 1 error

==================================== ERRORS ====================================
_____________________ ERROR collecting tests/test_dates.py _____________________
ImportError while importing test module 'tests/test_dates.py'.
Traceback:
tests/test_dates.py:1: in <module>
    import pendulum
E   ModuleNotFoundError: No module named 'pendulum'
=========================== short test summary info ============================
ERROR tests/test_dates.py
!!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
=============================== 1 error in 0.08s ===============================
`;

/** Two commits, of which the second mends `double`. Half of the module is never covered. */
export function commitFix(folder: string, testImports = '') {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: folder });
  const module = (factor: number) => `def double(n):\n    return n * ${factor}\n\n\ndef halve(n):\n    return n / 2\n`;
  const tests = `${testImports}from sums import double\n\n\ndef test_double():\n    assert double(4) == 8\n`;
  git('init', '-q');
  for (const factor of [3, 2]) {
    writeFiles(folder, { 'sums.py': module(factor), 'test_sums.py': tests });
    git('add', 'sums.py', 'test_sums.py');
    git('commit', '-qm', `Multiply by ${factor}`);
  }
}

export const PYTEST_WITH_BAR = ['-m', 'pytest', '--cov=sums', '--cov-fail-under=100'];

/** The folders that gateproof has made, and not yet removed, in a temporary folder. */
export function temporaryFolders(folder: string) {
  return readdirSync(folder).filter((name) => name.startsWith('gateproof-'));
}

function commandLineOf(pid: string) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}
