import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof, startGateproof } from '../support/cli';
import { scratch } from '../support/folders';
import { need } from '../support/tools';

const run = (args: string[], options: { cwd?: string; input?: string } = {}) =>
  gateproof(['run', ...args], { cwd: scratch({}), ...options });
const shell = (script: string) => ['--', 'sh', '-c', script];

test("shows pytest's output, and ends with the verdict and its exit code", (context) => {
  const pytest = ['--', need(context, 'pytest'), '-m', 'pytest', '-q'];
  const cwd = scratch({
    'test_shop.py': 'def test_count():\n    pass\n\ndef test_total():\n    assert 1 == 2\n',
    'extra.py': 'unused = 1\n',
  });
  const failing = run(pytest, { cwd });
  expect(failing.status).toBe(1);
  expect(failing.stdout).toMatch(/>\s+assert 1 == 2[^]*\n\ngateproof: failed \(clean\)/);
  const underBar = run([...pytest, '-k', 'count', '--cov=.', '--cov-fail-under=100'], { cwd });
  expect(underBar).toMatchObject({ status: 0, stdout: expect.stringContaining('passed (coverage-gate)') });
  expect(run([...pytest, '-k', 'nothing'], { cwd }).status).toBe(3);
});

test('neither the saved log nor a report holds a secret', () => {
  const cwd = scratch({
    '.env': 'SHOP_TOKEN=hush-word\n',
    'raw.log': "ModuleNotFoundError: No module named 'hush-word'\n",
  });
  const ran = run(
    ['--format', 'json', '--log', 'run.log', '--', 'sh', '-c', 'cat raw.log; exit 1', '--password', 'other-word'],
    { cwd },
  );
  const classified = gateproof(['classify', '--exit-code', '1', 'raw.log'], { cwd });
  for (const text of [ran.stdout, classified.stdout, readFileSync(path.join(cwd, 'run.log'), 'utf8')]) {
    expect(text).toContain('[$SHOP_TOKEN]');
    expect(text).not.toMatch(/hush-word|other-word/);
  }
});

test('with JSON the output goes to standard error, and --log keeps both streams in order', () => {
  const cwd = scratch({});
  const script = 'echo one; echo two >&2; printf "1 passed, 1 failed"; exit 7';
  const { json, stderr, status } = run(['--format', 'json', '--log', 'run.log', ...shell(script)], { cwd });
  expect(json).toMatchObject({ version: 1, passed: false, reason: 'clean', exitCode: 7, timedOut: false });
  expect(stderr).toBe('one\ntwo\n1 passed, 1 failed');
  expect(readFileSync(path.join(cwd, 'run.log'), 'utf8')).toBe(stderr);
  expect(status).toBe(1);
});

test('the tests get standard input', () => {
  expect(run(['--', 'cat'], { input: '2 passed, 0 failed\n' }).status).toBe(0);
});

test.each([
  ['a missing program', ['--', 'absent-runner'], 'usage-error'],
  ['a time limit', ['--timeout', '0.2', ...shell('echo 2 passed, 0 failed; sleep 100')], 'timeout'],
  ['a signal', shell('echo 2 passed, 0 failed; kill -SEGV $$'), 'crashed'],
])('%s cannot be judged', (_, args, reason) => {
  expect(run(args)).toMatchObject({ status: 3, stdout: expect.stringContaining(`cannot be judged (${reason})`) });
});

test.each([
  [[], 'command'],
  [['--log', 'absent/run.log', '--', 'true'], 'Cannot write the log absent/run.log'],
])('%j is bad usage', (args, message) => {
  expect(run(args)).toMatchObject({ status: 64, stderr: expect.stringContaining(message) });
});

test('a dry run of Mocha is not taken at its word', () => {
  const cwd = scratch({ mocha: '#!/bin/sh\nprintf "  1 passing (1ms)\\n"\n' });
  chmodSync(path.join(cwd, 'mocha'), 0o755);
  expect(run(['--', './mocha', '--dry-run'], { cwd }).stdout).toContain('(no-tests)');
});

test('output comes as it is written, and an interrupt reaches the tests and is no pass', async () => {
  const script = 'trap "echo 2 passed, 0 failed; exit 0" INT; echo started; while :; do sleep 0.1; done';
  const { child, done } = startGateproof(['run', ...shell(script)], { cwd: scratch({}) });
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect(await done).toMatchObject({ status: 130, stdout: 'started\n2 passed, 0 failed\n' });
});

test('a second interrupt ends tests that ignore the first', async () => {
  const script = 'trap "echo ignored" INT; echo $$; while :; do sleep 0.1; done';
  const { child, done } = startGateproof(['run', ...shell(script)], { cwd: scratch({}) });
  const [id] = await once(child.stdout, 'data');
  child.kill('SIGINT');
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  expect(() => process.kill(Number(id), 0)).toThrow('ESRCH');
});
