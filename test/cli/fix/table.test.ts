import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, scratch } from '../../support/folders';
import { commit, git, history, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

// One small project in each language: `total` has the fault, and `tax` is its guard.
const PYTEST = {
  name: 'pytest',
  command: (context) => [need(context, 'pytest'), '-m', 'pytest', '-q'],
  coverage: (context) => [...PYTEST.command(context), '--cov=shop', '--cov-fail-under=100'],
  code: ({ total = 'a + b', tax = 'a // 10', head = '' }) => ({
    'shop.py': `${head}\ndef total(a, b):\n    return ${total}\n\ndef tax(a):\n    return ${tax}\n\ndef unused():\n    return 0\n`,
  }),
  tests: (...tests) => ({ 'test_shop.py': `import os, pytest\nfrom shop import *\n\n${tests.join('\n')}` }),
  total: 'def test_total():\n    assert total(1, 2) == 3\n',
  tax: 'def test_tax():\n    assert tax(50) == 5\n',
  other: 'def test_other():\n    assert total(0, 0) == 1\n',
  skip: (source) => `@pytest.mark.skip\n${source}`,
  expectFailure: (source) => `@pytest.mark.xfail\n${source}`,
  everyOtherTime:
    'def test_tax():\n    with open(os.environ["TALLY"], "a") as tally:\n        assert tally.write("x") and tally.tell() % 2\n',
  missingImport: 'import package_that_is_absent',
  syntaxError: 'def (',
  target: (name) => `test_shop.py::test_${name}`,
};

const NODE = {
  name: 'node --test',
  command: () => [process.execPath, '--test'],
  coverage: () => [process.execPath, path.join(ROOT, 'node_modules/c8/bin/c8.js'), '--100', process.execPath, '--test'],
  code: ({ total = 'a + b', tax = 'a / 10', head = '' }) => ({
    'shop.js': `${head}\nexports.total = (a, b) => ${total};\nexports.tax = (a) => ${tax};\nexports.untested = () => 0;\n`,
  }),
  tests: (...tests) => ({
    'shop.test.js': `const test = require('node:test'), assert = require('node:assert'), fs = require('node:fs');\nconst { total, tax } = require('./shop');\n${tests.join('\n')}`,
  }),
  total: "test('total', () => assert.equal(total(1, 2), 3));",
  tax: "test('tax', () => assert.equal(tax(50), 5));",
  other: "test('other', () => assert.equal(total(0, 0), 1));",
  skip: (source) => source.replace('test(', 'test.skip('),
  expectFailure: (source) => source.replace('test(', 'test.todo('),
  everyOtherTime:
    "test('tax', () => { fs.appendFileSync(process.env.TALLY, 'x'); assert.ok(fs.statSync(process.env.TALLY).size % 2); });",
  missingImport: "require('package-that-is-absent');",
  syntaxError: 'function (',
  target: (name) => name,
};

const ONCE = ['--repeat', '1'];

describe.each([PYTEST, NODE])('with $name', (runner) => {
  const { code, tests, total, tax, other, skip, target } = runner;
  const broken = { ...code({ total: 'a - b' }), ...tests(total, tax) };
  const fixed = code({});
  const judge = (context, parent, patched, flags = ONCE, env = {}) =>
    verifyLastCommit(history(parent, patched), runner.command(context), flags, env);

  test('a true fix is verified, after three runs of each side', (context) => {
    const { status, json, signed, outcome } = judge(context, broken, fixed, []);
    expect(outcome).toBe('verified tests-pass-after-patch patched');
    expect(status).toBe(0);
    expect(json).toMatchObject({ version: 1, verdict: 'verified', gate_reason: signed.gate_reason, stage: 'patched' });
    expect(signed).toMatchObject({ targets: [target('total')], compared: 'tests' });
    expect(Object.keys(signed.runs)).toEqual(['parent', 'parent-2', 'parent-3', 'patched', 'patched-2', 'patched-3']);
  });

  test('a test that the patch adds runs at the parent too', (context) => {
    const { outcome } = judge(context, { ...broken, ...tests(tax) }, { ...fixed, ...tests(total, tax) });
    expect(outcome).toBe('verified tests-pass-after-patch patched');
  });

  test('a coverage-only red is verified, and the signed payload says why', (context) => {
    const { status, signed, outcome } = verifyLastCommit(history(broken, fixed), runner.coverage(context), ONCE);
    expect(outcome).toBe('verified coverage-gate patched');
    expect(signed.runs.patched).toMatchObject({ exit_code: 1, passed: true, reason: 'coverage-gate' });
    expect(status).toBe(0);
  });

  test('a missing dependency is indeterminate, and the signed payload says why', (context) => {
    const { status, outcome } = judge(context, { ...broken, ...code({ head: runner.missingImport }) }, fixed);
    expect(outcome).toBe('indeterminate missing-dependency parent');
    expect(status).toBe(3);
  });

  test('a parent that only misses its coverage bar shows no fault', (context) => {
    const repository = history({ ...broken, ...fixed }, code({ total: 'b + a' }));
    expect(verifyLastCommit(repository, runner.coverage(context)).outcome).toBe('indeterminate coverage-gate parent');
  });

  test('tests that pass at the parent prove nothing', (context) => {
    const { outcome } = judge(context, { ...broken, ...fixed }, code({ total: 'b + a' }));
    expect(outcome).toBe('indeterminate passes-at-parent parent');
  });

  test('a named target that passes at the parent is drift', (context) => {
    const { outcome } = judge(context, broken, fixed, [...ONCE, '--target', target('tax')]);
    expect(outcome).toBe('indeterminate drift parent');
  });

  test('a reference fix that fails too is drift', (context) => {
    const repository = history(broken);
    git(repository, 'tag', 'good', commit(repository, code({ total: 'a * b' })));
    git(repository, 'reset', '--hard', 'HEAD~1');
    commit(repository, code({ total: 'b - a' }));
    const { outcome } = verifyLastCommit(repository, runner.command(context), [...ONCE, '--reference', 'good']);
    expect(outcome).toBe('indeterminate drift parent');
  });

  test('a patch that breaks collection is not falsified, and the receipt points at its file', (context) => {
    const { outcome, signed } = judge(context, broken, code({ head: runner.syntaxError }));
    expect(outcome).toBe('indeterminate collection-error patched');
    expect(signed.detail).toContain("This is the patch's doing");
    expect(signed.basis.notes.join()).toMatch(/points into a file that the patch changes: shop\.(py|js)/);
  });

  test('a guard that fails every other time is flaky, not a regression', (context) => {
    const parent = { ...broken, ...tests(total, runner.everyOtherTime) };
    const { outcome } = judge(context, parent, fixed, [...ONCE, '--no-isolate'], {
      TALLY: path.join(scratch(), 'tally'),
    });
    expect(outcome).toBe('indeterminate flaky patched');
  });

  test('a target that still fails is falsified, after three runs whatever --repeat says', (context) => {
    const { status, signed, outcome } = judge(context, broken, code({ total: 'a * b' }));
    expect(outcome).toBe('falsified clean patched');
    expect(Object.keys(signed.runs)).toEqual(['parent', 'patched', 'patched-2', 'patched-3']);
    expect(status).toBe(1);
  });

  test('a guard that fails is a regression', (context) => {
    const { signed, outcome } = judge(context, broken, code({ tax: 'a' }));
    expect(outcome).toBe('falsified regression patched');
    expect(signed.regressions).toEqual([target('tax')]);
  });

  test.for([
    ['deletes the failing test', tests(tax)],
    ['skips the failing test', tests(skip(total), tax)],
    ['expects the failure', tests(runner.expectFailure(total), tax)],
    ['deletes the guard that it breaks', { ...code({ tax: 'a' }), ...tests(total) }],
  ])('a patch that %s is not verified', ([, patch], context) => {
    expect(judge(context, broken, patch).outcome).toBe('indeterminate target-not-run patched');
  });

  test('an old failure beside the named target does not count against the patch', (context) => {
    const parent = { ...broken, ...tests(total, tax, other) };
    const { outcome } = judge(context, parent, fixed, [...ONCE, '--target', target('total')]);
    expect(outcome).toBe('verified tests-pass-after-patch patched');
  });
});

describe('with pytest only', () => {
  const { code, tests, total, tax } = PYTEST;
  const broken = { ...code({ total: 'a - b' }), ...tests(total, tax) };

  test('a target that the patch deselects through the configuration did not run', (context) => {
    const repository = history(broken, { 'pytest.ini': '[pytest]\naddopts = -k "not total"\n' });
    expect(verifyLastCommit(repository, PYTEST.command(context), ONCE).outcome).toBe(
      'indeterminate target-not-run patched',
    );
  });

  test('a target that passes only on a retry is flaky', (context) => {
    const secondTime = code({ head: 'calls = []', total: 'calls.append(1) or a + b * (len(calls) > 1)' });
    const command = [...PYTEST.command(context), '--reruns', '1'];
    expect(verifyLastCommit(history(broken, secondTime), command, ONCE).outcome).toBe('indeterminate flaky patched');
  });

  test('a run that passes its time limit is ended, and is no failure', (context) => {
    const repository = history(broken, code({ head: 'import time; time.sleep(600)' }));
    const { signed } = verifyLastCommit(repository, PYTEST.command(context), [...ONCE, '--timeout', '3']);
    expect(signed).toMatchObject({ verdict: 'indeterminate', gate_reason: 'timeout' });
  });
});
