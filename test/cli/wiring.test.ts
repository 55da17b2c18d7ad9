import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { CLI, gateproof } from '../support/cli';
import { scratch } from '../support/folders';
import { need } from '../support/tools';

const CLASSIFY = `"${process.execPath}" "${CLI}" classify`;
const gated = (tests: string) => `${tests} > run.log 2>&1\n${CLASSIFY} --exit-code $? run.log\n`;

function wiring(script: string, flags: string[] = [], files = {}) {
  const cwd = scratch({ 'pipeline.sh': script, ...files });
  return gateproof(['wiring', '--format', 'json', ...flags, '--', 'sh', 'pipeline.sh'], { cwd });
}

const mistakes = (run) => run.json.canaries.filter((canary) => canary.mistakenFor).map((canary) => canary.name);

describe('in the sandbox', () => {
  beforeEach((context) => void need(context, 'bubblewrap'));

  test('a pipeline that reads the exit code is bypassed', () => {
    const run = wiring('pytest --version && pytest -q || exit 1');
    expect(run.json).toMatchObject({ verdict: 'bypassed', mode: 'sandbox' });
    expect(mistakes(run)).toEqual(['coverage-gate', 'missing-dependency', 'collection-error', 'no-tests']);
    expect(run.status).toBe(1);
  });

  test('a pipeline that calls the classifier is in the path', () => {
    const run = wiring(gated('pytest'));
    expect(run.json.verdict).toBe('in-path');
    expect(run.json.canaries.map((canary) => canary.outcome)).toEqual([0, 1, 0, 3, 3, 3].map((code) => `exit ${code}`));
    expect(run.status).toBe(0);
  });

  test.each(['pytest', 'go'])('`gateproof run` around %s is in the path', (runner) => {
    const script = `"${process.execPath}" "${CLI}" run -- ${runner} test`;
    expect(wiring(script, ['--runner', runner]).json.verdict).toBe('in-path');
  });

  test('a correct gate whose answer goes unused is bypassed', () => {
    const script = `pytest > run.log; code=$?\n${CLASSIFY} --exit-code $code run.log\n[ $code = 0 ] && echo signed: verified || echo signed: falsified`;
    const run = wiring(script, ['--verdict', '^signed: (\\w+)']);
    expect(run.json.verdict).toBe('bypassed');
    expect(run.json.canaries).toContainEqual(expect.objectContaining({ name: 'coverage-gate', outcome: 'falsified' }));
  });

  test('a pipeline that takes no tests for a pass is bypassed', () => {
    const run = wiring(`${gated('pytest')}code=$?; grep -q 'no tests ran' run.log || exit $code`);
    expect(mistakes(run)).toEqual(['no-tests']);
  });

  test.each([
    ['runner-not-called', 'echo all good', []],
    ['same-outcome', 'pytest | cat', []],
    ['unstable-outcome', 'pytest; echo id=$(od -An -N8 -tx8 /dev/urandom)', ['--verdict', 'id=.*']],
    ['could-not-run', `no-such-lint 2>/dev/null || true\n${gated('pytest')}`, []],
    ['could-not-run', 'pytest -q > run.log; code=$?\ngrep --no-such x run.log 2>/dev/null\nexit $code', []],
    ['could-not-run', 'pytest -q > run.log; code=$?\nif no-such-judge run.log; then exit 3; fi\nexit $code', []],
    ['timeout', 'sleep 600', ['--timeout', '0.2']],
  ])('%s is indeterminate', (reason, script, flags) => {
    expect(wiring(script, flags)).toMatchObject({ status: 3, json: { verdict: 'indeterminate', reason } });
  });

  test.for([
    ['pytest', 'python3 -m pytest > run.log 2>&1 || true\ncat run.log >&2\n! grep -qE "failed|error" run.log'],
    ['unittest', 'python3 -m unittest 2> run.log || true\ncat run.log >&2\ngrep -q ^OK run.log'],
    ['pytest', 'PYTHONPATH=src python3 -m pytest'],
    ['pytest', `python3 -c 'import pytest, sys; sys.exit(pytest.main(["-q"]))'`],
    ['unittest', 'python3 -c "import unittest.mock; unittest.TestCase" && python3 -m unittest'],
  ])('%s is caught in `%s`', ([runner, script], context) => {
    need(context, 'python3');
    expect(wiring(script, ['--runner', runner]).json.verdict).toBe('bypassed');
  });

  test('a pytest that is called by its path is caught', (context) => {
    const pytest = path.join(path.dirname(need(context, 'pytest')), 'pytest');
    expect(mistakes(wiring(`"${pytest}"`))).toEqual(['coverage-gate']);
  });

  test("the project's own Jest is caught", () => {
    const files = { 'node_modules/jest/bin/jest.js': 'process.exit(9)' };
    const run = wiring('node node_modules/jest/bin/jest.js', ['--runner', 'jest'], files);
    expect(run.json.canaries[0]).toMatchObject({ name: 'pass', outcome: 'exit 0' });
    expect(run.json.verdict).toBe('bypassed');
  });

  test.each([
    ['vitest', 'vitest run'],
    ['mocha', 'mocha'],
    ['node', 'node -e 0 && node --test'],
    ['go', 'go test ./...'],
    ['cargo', 'cargo test'],
  ])('%s has a stand-in', (runner, tests) => {
    expect(wiring(tests, ['--runner', runner]).json.verdict).toBe('bypassed');
  });

  test('a pipeline may read the JUnit report', () => {
    const run = wiring(`pytest --junitxml out/report.xml\n${CLASSIFY} --exit-code $? out/report.xml`);
    expect(run.json.verdict).toBe('in-path');
  });

  test('the text names each mistake', () => {
    const { stdout } = gateproof(['wiring', '--', 'pytest'], { cwd: scratch() });
    expect(stdout).toMatch(/^bypassed \(canary-mistaken\)/);
    expect(stdout).toMatch(/^ {2}coverage-gate +exit 1 +taken for a real failure$/m);
  });
});

test.for(['sandbox', 'sentinel'])('%s mode leaves nothing behind', (mode, context) => {
  if (mode === 'sandbox') need(context, 'bubblewrap');
  const script =
    '#!/bin/sh\nset -e\n[ ! -e run.log ]\ntouch run.log .gateproof/receipt "$HOME/note" "${TMPDIR}/scrap"\npytest';
  const root = scratch({ 'app/pipeline.sh': script, 'app/.gateproof/old': '', 'home/.profile': '', 'tmp/.keep': '' });
  const [cwd, HOME, TMPDIR] = ['app', 'home', 'tmp'].map((name) => path.join(root, name));
  chmodSync(path.join(cwd, 'pipeline.sh'), 0o755);
  const before = readdirSync(root, { recursive: true });
  const run = gateproof(['wiring', '--format=json', `--mode=${mode}`, '--', './pipeline.sh'], {
    cwd,
    env: { HOME, TMPDIR },
  });
  expect(run.json).toMatchObject({ verdict: 'bypassed', mode });
  expect(readdirSync(root, { recursive: true })).toEqual(before);
});

test('sentinel mode keeps receipts out of a ledger that is too large to copy', () => {
  const receipts = Array.from({ length: 1200 }, (_, index) => [`.gateproof/receipts/${index}.json`, '']);
  const cwd = scratch(Object.fromEntries(receipts));
  const script = 'mkdir -p .gateproof/receipts && touch .gateproof/receipts/new.json && pytest';
  const run = gateproof(['wiring', '--format=json', '--mode=sentinel', '--', 'sh', '-c', script], { cwd });
  expect(run.json.verdict).toBe('bypassed');
  expect(readdirSync(path.join(cwd, '.gateproof/receipts'))).toHaveLength(receipts.length);
});

test('without a sandbox and without consent, nothing runs', () => {
  const cwd = scratch();
  symlinkSync('/bin/sh', path.join(cwd, 'sh'));
  const run = gateproof(['wiring', '--format=json', '--', 'sh', '-c', ': > ran'], { cwd, env: { PATH: cwd } });
  expect(run).toMatchObject({ status: 3, json: { reason: 'sandbox-failed', canaries: [] } });
  expect(readdirSync(cwd)).toEqual(['sh']);
});

test.each([
  [['--', './absent.sh'], 'absent.sh is not found'],
  [['--verdict', '(', '--', 'true'], 'verdict pattern'],
  [['--runner', 'rspec', '--', 'true'], 'pytest, unittest'],
])('%j is bad usage', (args, message) => {
  expect(gateproof(['wiring', ...args], { cwd: scratch() })).toMatchObject({
    status: 64,
    stderr: expect.stringContaining(message),
  });
});
