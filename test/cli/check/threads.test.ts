import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { HELPER_ARGUMENT } from '../../../server/src/app/check/helper-argument';
import { start, startingLine } from '../../../server/src/app/check/starting-line';
import { lines, PROSE_SCRIPT } from '../../support/check';
import { CLI } from '../../support/cli';
import { scratch } from '../../support/folders';

const VERDICT = lines(
  'import subprocess',
  'tests_passed = subprocess.run(["pytest"]).returncode == 0',
  'print(tests_passed)',
);
const KINDS = [
  ['sh', PROSE_SCRIPT + lines('cat <<EOF', '$HOME', 'EOF').repeat(50)],
  ['sh', 'true\n'],
  ['sh', '\0'],
  ['py', VERDICT],
  ['txt', PROSE_SCRIPT],
];
const tree = (files = {}) =>
  scratch({
    ...Object.fromEntries(
      Array.from({ length: 1500 }, (_, n) => [`${n % 7}/${n}.${KINDS[n % 5][0]}`, KINDS[n % 5][1]]),
    ),
    ...files,
  });

const checkOn = (cores, cwd, more = '') => {
  const preload = `data:text/javascript,import os from "node:os"; os.availableParallelism = () => ${cores}; ${more}`;
  return spawnSync(process.execPath, ['--import', preload, CLI, 'check', '--format', 'json'], {
    cwd,
    encoding: 'utf8',
  });
};
const helpersRun = (code) =>
  `import threads from "node:worker_threads"; const { Worker } = threads;
   threads.Worker = class extends Worker { constructor() { super(${JSON.stringify(code)}, { eval: true, execArgv: [] }); } };`;

test.each([
  { cores: 1, helpers: 0 },
  { cores: 2, helpers: 1 },
  { cores: 16, helpers: 2 },
])('$cores cores get $helpers helpers', ({ cores, helpers }) => {
  const { stderr } = checkOn(cores, tree(), helpersRun('require("fs").writeSync(2, "x")'));
  expect(stderr).toBe('x'.repeat(helpers));
});

test('a large tree gives the report that one thread gives, also when the helpers fail', () => {
  const cwd = tree();
  const { status, stdout, stderr } = checkOn(4, cwd);
  const json = JSON.parse(stdout);
  expect(stderr).toBe('');
  expect([status, json.files, json.findings.length, json.skipped.length]).toEqual([1, 900, 600, 300]);
  expect(checkOn(1, cwd).stdout).toBe(stdout);
  expect(checkOn(4, cwd, helpersRun('throw new Error()')).stdout).toBe(stdout);
});

test('a helper gets a share of the work before the main thread is done', () => {
  // The main thread pauses at each file, so that it cannot finish before the helper has loaded.
  const counting = `import threads from "node:worker_threads"; import fs from "node:fs"; const { Worker } = threads;
    threads.Worker = class extends Worker {
      constructor(...args) { super(...args); this.once("message", () => fs.writeSync(2, "delivered")); }
    };
    const { openSync } = fs;
    const pause = new Int32Array(new SharedArrayBuffer(4));
    fs.openSync = (...args) => (Atomics.wait(pause, 0, 0, 4), openSync(...args));`;
  expect(checkOn(2, tree(), counting).stderr).toBe('delivered');
});

test('the built helper checks the batches that it takes', async () => {
  const cwd = scratch({ 'a.py': VERDICT });
  const batches = [[{ file: path.join(cwd, 'a.py'), origin: 'found' }]];
  const workerData = {
    request: { cwd, paths: [], suppressions: true },
    batches,
    next: new Int32Array(new SharedArrayBuffer(4)),
    start: startingLine(),
  };
  start(workerData.start);
  const helper = new Worker(CLI, { workerData, argv: ['check', HELPER_ARGUMENT], execArgv: [] });
  const delivered = await new Promise((resolve, reject) => helper.once('message', resolve).once('error', reject));
  expect(delivered).toMatchObject({
    index: 0,
    result: { reported: [{ path: 'a.py', findings: [{ rule: 'gate/exit-code-verdict' }] }] },
  });
});

test('bad configuration is told whichever thread meets it', () => {
  expect(checkOn(4, tree({ '6/gateproof-baseline.json': '{' }))).toMatchObject({
    status: 64,
    stdout: '',
  });
});
