import { describe, expect, test } from 'vitest';
import { judgeFix } from '../../../server/src/engine/fix/table';

const PASS = { outcome: 'passed' };
const fail = (failure = 'assert 1 == 2', cause = 'clean') => ({ outcome: 'failed', cause, failure });
const REFUSED = fail('Error: connect ECONNREFUSED 127.0.0.1:5432', 'setup-error');
const sharing = (...namesakes) => ({ ...(namesakes.find(({ cause }) => cause) ?? PASS), namesakes });
const rows = (...labels: string[]) => ({
  ...fail(),
  rows: labels.map((label) => ({ ...fail(), label: label && `(${label})` })),
});

function run(results: Record<string, object>) {
  const tests = Object.entries(results).map(([id, result]) => ({ id, ...result }));
  const all = tests.flatMap((result) => result.namesakes ?? result);
  const count = (cause) => all.filter((result) => result.cause === cause).length;
  const counts = { passed: count(undefined), failed: count('clean'), errors: count('setup-error'), skipped: 0 };
  const [passed, reason] = counts.failed
    ? [false, 'clean']
    : counts.errors
      ? [null, 'setup-error']
      : [true, 'tests-pass'];
  return { passed, reason, runner: 'jest', runners: ['jest'], counts, tests, lines: [], coverageBarMissed: false };
}

function judge(parent, patched, { original, oldTests, facts, ...rest } = {}) {
  const patch = {
    test_files: [],
    changes_code: true,
    edited_tests: [],
    edited_in_code: [],
    test_aware_files: [],
    supplied_tests: false,
  };
  return judgeFix({
    parent: [parent].flat().map(run),
    patched: (Array.isArray(patched) ? patched : [patched, patched, patched]).map(run),
    original: original && run(original),
    oldTests: oldTests && run(oldTests),
    namedTargets: [],
    patch: { ...patch, ...facts },
    ...rest,
  });
}

const VERIFIED = 'tests-pass-after-patch';
const onlyA = { namedTargets: ['a'] };

describe('an old failure', () => {
  const old = fail();
  const besideNew = (result, more = {}) =>
    judge({ a: result, old }, { a: PASS, old }, { original: { old }, oldTests: { old }, ...more }).gateReason;

  test.each([
    ['E   assert 2 == 3', VERIFIED],
    ["E   AttributeError: 'NoneType' object has no attribute 'price'", VERIFIED],
    ["TypeError: Cannot read properties of undefined (reading 'price')", VERIFIED],
    ["E   AttributeError: module 'shop' has no attribute 'START'", 'failure-stays'],
    ['TypeError: shop.mean is not a function', 'failure-stays'],
    ['expect(received).toBe(expected)\nExpected: 1\nReceived: undefined', 'failure-stays'],
  ])('beside a new test that fails with %j gives %s', (failure, reason) => {
    expect(besideNew(fail(failure))).toBe(reason);
  });

  test.each([
    [{ edited_unnamed: ['tests/test_a.py: test_sum'] }, 'indeterminate'],
    [{ test_files: ['tests/test_a.py'] }, 'indeterminate'],
    [{ test_files: ['tests/test_b.py'] }, 'falsified'],
  ])('beside a test file that loads on neither side, and %j, gives %s', (facts, verdict) => {
    const both = { old, 'tests/test_a.py': fail('ImportError', 'collection-error') };
    expect(judge(both, both, { original: both, oldTests: both, facts }).verdict).toBe(verdict);
  });

  test('is excused by a named target of any kind', () => {
    expect(besideNew(fail('NameError: mean'), onlyA)).toBe(VERIFIED);
  });

  test.each([
    ['a changed expectation', fail(), 'failure-stays'],
    ['an assertion that is added to a test', PASS, VERIFIED],
  ])('beside %s', (_, asItWas, reason) => {
    expect(besideNew(fail(), { original: { a: PASS, old }, oldTests: { a: asItWas, old } })).toBe(reason);
  });

  test.each([
    [['assert 3 == 2'], ['assert 0 == 2'], 'failure-changed'],
    [['KeyError: /tmp/a1/parent/x.db at 0x7f00aa11'], ['KeyError: /tmp/a1/patched/x.db at 0x7f00bb22'], VERIFIED],
    [["assert {'a', 'b'} == 'localhost:40001'"], ["assert {'b', 'a'} == 'localhost:51234'"], VERIFIED],
    [['assert 17 < 5', 'assert 23 < 5'], ['assert 19 < 5'], VERIFIED],
    [['assert 17 < 5', 'assert 23 < 5'], ['TypeError: no'], 'failure-changed'],
  ])('that goes from %j to %j gives %s', (before, after, reason) => {
    const side = (a, texts) => texts.map((text) => ({ a, old: fail(text) }));
    expect(judge(side(fail(), before), side(PASS, after), onlyA).gateReason).toBe(reason);
  });

  test.each([
    [['other', 'jest'], VERIFIED],
    [['jest', 'other'], 'steps-not-run'],
  ])('under the steps %j gives %s', (steps, reason) => {
    expect(besideNew(fail(), { facts: { steps } })).toBe(reason);
  });
});

describe('tests that share an id', () => {
  test('one is mended and the other broken', () => {
    const judged = judge({ a: fail(), t: sharing(PASS, fail()) }, { a: PASS, t: sharing(fail(), PASS) }, onlyA);
    expect(judged).toMatchObject({ verdict: 'falsified', regressions: ['t'] });
  });

  test('a new one is mended, before an old failure', () => {
    const [fresh, old] = [fail('new'), fail('old')];
    const judged = judge(
      { t: sharing(fresh, old) },
      { t: sharing(PASS, old) },
      { original: { t: old }, oldTests: { t: old } },
    );
    expect(judged).toMatchObject({ verdict: 'verified', targets: ['t'], oldFailures: ['t[#2]'] });
  });

  test('a new row is mended, beside one that failed before', () => {
    const own = { t: rows('n=1') };
    const judged = judge({ t: rows('n=1', 'n=2') }, own, {
      original: own,
      oldTests: own,
      facts: { edited_tests: ['t'] },
    });
    expect(judged).toMatchObject({ verdict: 'verified', targets: ['t[n=2]'], oldFailures: ['t[n=1]'] });
  });

  test('a test that ends outside its rows shows none to pass', () => {
    expect(judge({ t: rows('n=1', 'n=2') }, { t: rows('n=1', '') }, { namedTargets: ['t'] })).toMatchObject({
      verdict: 'falsified',
      targets: ['t'],
    });
  });
});

describe('ids', () => {
  const uuid = (digit: number) => `t[${'x'.repeat(8)}-xxxx-4xxx-axxx-${'x'.repeat(12)}]`.replaceAll('x', String(digit));

  test.each([
    [uuid(1), uuid(2), PASS, VERIFIED],
    ['ran at 2026-03-04T09:15:02.013Z', 'ran at 2026-03-04T09:15:04.771Z', PASS, VERIFIED],
    [uuid(1), uuid(2), fail(), 'regression'],
    ['t[1]', 't[2]', PASS, 'target-not-run'],
  ])('%s that becomes %s and %j gives %s', (before, after, result, reason) => {
    expect(judge({ a: fail(), [before]: PASS }, { a: PASS, [after]: result }).gateReason).toBe(reason);
  });

  test('a list may name a test by its docstring', () => {
    const b = { ...PASS, description: 'Counts.' };
    const lists = { namedTargets: ['Sums.'], namedGuards: ['Counts.'], targetsAreListed: true };
    expect(judge({ a: fail(), b }, { a: { ...PASS, description: 'Sums.' }, b }, lists)).toMatchObject({
      verdict: 'verified',
      targets: ['a'],
    });
  });
});

test.each([
  ['a target', fail(), 'unchecked-pass'],
  ['a guard that had none', PASS, 'unchecked-pass'],
  ['a guard that had it before', { ...PASS, doubt: 'fails-in-thread' }, VERIFIED],
])("a runner's warning about %s", (_, before, reason) => {
  expect(judge({ a: fail(), b: before }, { a: PASS, b: { ...PASS, doubt: 'fails-in-thread' } }).gateReason).toBe(
    reason,
  );
});

test.each([
  ['on both sides', REFUSED, REFUSED, 'indeterminate', '--read 127.0.0.1:5432'],
  ['once the fault is mended', fail(), REFUSED, 'indeterminate', '--read 127.0.0.1:5432'],
  ['only at the parent', REFUSED, PASS, 'verified', 'passes with the patch: a'],
])('a connection that is refused %s', (_, before, after, verdict, words) => {
  expect(judge({ a: before }, { a: after })).toMatchObject({ verdict, detail: expect.stringContaining(words) });
});

test('a guard that can no longer connect points at the patch, and is no finding', () => {
  expect(judge({ a: fail(), b: PASS }, { a: PASS, b: REFUSED })).toMatchObject({
    verdict: 'indeterminate',
    detail: expect.stringContaining('its own server'),
  });
});
