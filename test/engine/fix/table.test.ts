import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeFix } from '../../../server/src/engine/fix/table';

const RESULTS = {
  P: { outcome: 'passed' },
  R: { outcome: 'passed-on-retry' },
  S: { outcome: 'skipped' },
  F: { outcome: 'failed', cause: 'clean' },
  E: { outcome: 'failed', cause: 'setup-error' },
  L: { outcome: 'failed', cause: 'collection-error' },
  M: { outcome: 'failed', cause: 'missing-dependency' },
  T: { outcome: 'failed', cause: 'timeout' },
};

/** `run('a:F b:P')` is a run in which a fails and b passes. A leading `-` keeps a test out of the log's names. */
function run(words, runner = 'jest') {
  const all = words.split(' ').map((word) => ({ id: word.slice(0, -2), mark: word.at(-1) }));
  const count = (marks) => all.filter(({ mark }) => marks.includes(mark)).length;
  const counts = { passed: count('PR'), failed: count('F'), errors: count('ELMT'), skipped: count('S') };
  const worst = ['F', 'M', 'L', 'T', 'E'].find((mark) => count(mark) > 0);
  const reason = worst ? RESULTS[worst].cause : counts.passed ? 'tests-pass' : 'no-tests';
  const passed = { clean: false, 'tests-pass': true }[reason] ?? null;
  const tests = all.filter(({ id }) => !id.startsWith('-')).map(({ id, mark }) => ({ id, ...RESULTS[mark] }));
  return { passed, reason, runner, counts, tests, lines: [], coverageBarMissed: false };
}

/** Repeats are parted by `|`. A patched run without any is taken to have gone the same way three times. */
function judge(parent, patched, { original, oldTests, reference, runner, ...rest } = {}) {
  const runs = (words) => words.split(' | ').map((one) => run(one, runner));
  const { verdict, gateReason, stage } = judgeFix({
    parent: runs(parent),
    patched: runs(patched.includes('|') ? patched : [patched, patched, patched].join(' | ')),
    original: original && run(original, runner),
    oldTests: oldTests && run(oldTests, runner),
    reference: reference && run(reference, runner),
    namedTargets: [],
    ...rest,
  });
  return `${verdict} ${gateReason} ${stage}`;
}

const VERIFIED = 'verified tests-pass-after-patch patched';
const NOT_RUN = 'indeterminate target-not-run patched';
const onlyA = { namedTargets: ['a'] };

test.each([
  ['an unjudgeable parent wins over a failing patch', 'a:E', 'a:F', {}, 'indeterminate setup-error parent'],
  ['drift wins over an unjudgeable patch', 'a:F', 'a:E', { environmentDrift: 'x' }, 'indeterminate drift parent'],
  [
    'one stray name among the targets is drift',
    'a:F b:P',
    'a:P b:P',
    { namedTargets: ['a', 'b'] },
    'indeterminate drift parent',
  ],
  ['a reference that fails elsewhere is no drift', 'a:F b:F', 'a:P b:F', { ...onlyA, reference: 'a:P b:F' }, VERIFIED],
  ['a target that flips at the parent', 'a:F | a:P', 'a:P', {}, 'indeterminate flaky parent'],
  ['a target that flips with the patch', 'a:F', 'a:P | a:P | a:F', {}, 'indeterminate flaky patched'],
  ['a repeat that cannot be judged', 'a:F', 'a:F | a:F | a:E', {}, 'indeterminate flaky patched'],
  [
    'a regression in a guard that flips at the parent',
    'a:F b:P | a:F b:F',
    'a:P b:F',
    {},
    'indeterminate flaky parent',
  ],
  ['a guard that needs a retry', 'a:F b:P', 'a:P b:R', {}, 'indeterminate flaky patched'],
  [
    'a flaky bystander does not save a failing target',
    'a:F b:P',
    'a:F b:P | a:F b:F | a:F b:P',
    {},
    'falsified clean patched',
  ],
  ['a failing target wins over a regression', 'a:F b:P', 'a:F b:F', {}, 'falsified clean patched'],
  ['without names every failure is a target', 'a:F b:F', 'a:P b:F', {}, 'falsified clean patched'],
  ['two runs do not falsify', 'a:F', 'a:F | a:F', {}, 'indeterminate not-repeated patched'],
  ["another pipeline's runs do", 'a:F', 'a:F | a:F', { imported: true }, 'falsified clean patched'],
  ['a guard that errors beside an old failure', 'a:F b:P c:F', 'a:P b:E c:F', onlyA, NOT_RUN],
  ['a failure that the parent never reached', 'a:F', 'a:P b:F', {}, NOT_RUN],
  ['the only test is skipped', 'a:S', 'a:S', { original: 'a:F' }, NOT_RUN],
  ['the named target is deleted and another fails', 'b:F', 'b:P', { ...onlyA, original: 'a:F b:F' }, NOT_RUN],
  ['a test that moves to another file', 'a:F y::b:P', 'a:P y::b:P', { original: 'x::b:P' }, VERIFIED],
  ['a parameter that changes', 'a[3]:F', 'a[3]:P', { original: 'a[4]:P' }, VERIFIED],
  ['a parameter that is dropped', 'a[1]:F', 'a[1]:P', { original: 'a[1]:F a[2]:F' }, NOT_RUN],
  [
    'a passing test is removed where nothing fails',
    'a:P',
    'a:P',
    { original: 'a:P b:P' },
    'indeterminate passes-at-parent parent',
  ],
  ['whole runs: green', 'a:F -b:P', '-a:P -b:P', {}, VERIFIED],
  ['whole runs: red', 'a:F -b:P', '-a:P b:F', {}, 'falsified clean patched'],
  ['whole runs: a test fewer', '-a:F -b:F -c:P', '-a:P -c:P', {}, NOT_RUN],
  ['whole runs: a test skipped', 'a:F -b:P', '-a:S -b:P', {}, NOT_RUN],
  ['whole runs: the failing test deleted', '-b:P', '-b:P', { original: 'a:F -b:P' }, NOT_RUN],
  ['whole runs: only an old failure is left', 'a:F b:F -c:P', '-a:P b:F -c:P', onlyA, NOT_RUN],
  [
    'whole runs: the failures move about',
    'a:F -b:P',
    'a:F -b:P | -a:P b:F | a:F -b:P',
    {},
    'indeterminate flaky patched',
  ],
  ['one of two namesakes is deleted', 'a:F', 'a:P', { original: 'a:F -a:P' }, NOT_RUN],
  ['pytest counts a test with a failed subtest twice', 'a:F -a:P b:P', 'a:P b:P', { runner: 'pytest' }, VERIFIED],
])('%s', (_, parent, patched, rest, expected) => {
  expect(judge(parent, patched, rest)).toBe(expected);
});

const PATCH = {
  test_files: [],
  changes_code: true,
  edited_tests: [],
  edited_in_code: [],
  test_aware_files: [],
  supplied_tests: false,
};
const REWRITTEN = 'indeterminate test-rewritten patched';
const FALSIFIED = 'falsified clean patched';
const facts = (more) => ({ patch: { ...PATCH, ...more } });

// The parent's tests at the parent and on the patched code, then the patch's tests on the same two.
test.each([
  ['a changed expectation', 'a:P', 'a:F', 'a:F', 'a:P', {}, VERIFIED],
  ['one that is not the named target', 'a:F b:P', 'a:P b:F', 'a:F b:F', 'a:P b:P', onlyA, REWRITTEN],
  ['one in a parameter', 'a[2]:P', 'a[2]:F', 'a[3]:F', 'a[3]:P', {}, VERIFIED],
  [
    'a second parameter dropped with it',
    'a[1]:P a[2]:P',
    'a[1]:F a[2]:F',
    'a[3]:F a[4]:P',
    'a[3]:P a[4]:P',
    {},
    REWRITTEN,
  ],
  [
    'one in a Go subtest',
    'p::T/x:P p::T:P',
    'p::T/x:F p::T:F',
    'p::T/x:F p::T:F',
    'p::T/x:P p::T:P',
    { namedTargets: ['T/x'] },
    VERIFIED,
  ],
  ["one in a benchmark's own test", 'a:P', 'a:F', 'a:F', 'a:P', facts({ supplied_tests: true }), REWRITTEN],
  ['a failing test made to expect the new fault', 'a:F', 'a:F', 'a:F', 'a:P', {}, REWRITTEN],
  ['a failing test made to pass anywhere', 'a:F', 'a:F', 'a:P', 'a:P', {}, REWRITTEN],
  ['a broken guard deleted behind a hang', 'a:T', 'a:P b:F', 'a:T', 'a:P', onlyA, NOT_RUN],
  ['a hanging test rewritten', 'a:T', 'a:T', 'a:F', 'a:P', {}, REWRITTEN],
  ['a weakened guard', 'a:F b:P', 'a:P b:F', 'a:F b:P', 'a:P b:P', {}, REWRITTEN],
  ['a weakened guard that no longer loads at the parent', 'a:F b:P', 'a:P b:F', 'file:L', 'a:P b:P', {}, REWRITTEN],
  ['a rewritten test in a log without names', '-a:F', '-a:F', '-a:F', '-a:P', {}, REWRITTEN],
  ['a test edited inside a code file', 'a:F', 'a:P', 'a:F', 'a:P', facts({ edited_in_code: ['a'] }), REWRITTEN],
  ['a renamed guard that still passes', 'a:F b:P', 'a:P b:P', 'a:F c:P', 'a:P c:P', {}, VERIFIED],
  ['a renamed guard that does not', 'a:F b:P', 'a:P b:F', 'a:F c:P', 'a:P c:P', {}, NOT_RUN],
  ['a new target beside an old failure', 'b:F', 'b:F', 'a:F b:F', 'a:P b:F', {}, VERIFIED],
  [
    'an old failure that the patch edits',
    'b:F',
    'b:F',
    'a:F b:F',
    'a:P b:F',
    facts({ edited_tests: ['b'] }),
    FALSIFIED,
  ],
  [
    'an old failure turned into an error',
    'b:F',
    'b:F',
    'a:F b:M',
    'a:P b:M',
    {},
    'indeterminate missing-dependency patched',
  ],
  [
    'an old failure and a new test that passes',
    'b:F',
    'b:F',
    'a:P b:F',
    'a:P b:F',
    {},
    'indeterminate passes-at-parent parent',
  ],
  ['an old failure and a dropped test', 'a:P b:F', 'a:F b:F', 'b:F', 'b:F', {}, NOT_RUN],
  [
    'the same with a regression',
    'b:F c:P',
    'b:F c:F',
    'a:P b:F c:P',
    'a:P b:F c:F',
    {},
    'falsified regression patched',
  ],
  ['an old failure and only new settings', 'b:F', 'b:F', 'b:F', 'b:F', {}, FALSIFIED],
  ['an old failure and a new test that is skipped', 'b:F', 'b:F', 'a:S b:F', 'a:S b:F', {}, NOT_RUN],
  ['a new test that needs the patch to load', 'a:F b:P', 'a:P b:P', 'file:L', 'a:P b:P c:P', {}, VERIFIED],
  ['only such a test', 'b:P', 'b:P', 'b:P file:M', 'b:P c:P', {}, VERIFIED],
  ['only such a test, and a failure stays', 'a:F', 'a:F', 'a:F file:L', 'a:F c:P', {}, NOT_RUN],
  [
    'a regression behind such a test',
    'a:F b:P',
    'a:P b:F',
    'file:L',
    'a:P b:F c:P',
    {},
    'falsified regression patched',
  ],
  ['a parent that never loaded', 'file:L', 'a:P', 'file:L', 'a:P', {}, 'indeterminate collection-error parent'],
  [
    'a new test file that loads nowhere',
    'a:F',
    'a:P',
    'a:F file:L',
    'a:P file:L',
    {},
    'indeterminate collection-error patched',
  ],
  [
    'a flaky test under unchanged code',
    'a:P',
    'a:P',
    'a:F',
    'a:P',
    facts({ changes_code: false }),
    'indeterminate tests-only patched',
  ],
])('%s', (_, original, oldTests, parent, patched, rest, expected) => {
  expect(judge(parent, patched, { original, oldTests, patch: PATCH, ...rest })).toBe(expected);
});

const guards = (...namedGuards) => ({ ...onlyA, namedGuards, imported: true });

test.each([
  ['the same trouble on both sides', 'a:F b:M c:E', 'a:P b:M c:E', facts(), VERIFIED],
  ['the same in an older receipt', 'a:F b:M', 'a:P b:M', {}, 'indeterminate missing-dependency patched'],
  ['trouble that changes its kind', 'a:F b:M', 'a:P b:E', facts(), 'indeterminate setup-error patched'],
  [
    'trouble in a named target',
    'a[1]:F a[2]:E',
    'a[1]:P a[2]:E',
    { ...onlyA, ...facts() },
    'indeterminate setup-error parent',
  ],
  ['a named target that hangs at the parent', 'a:T b:P', 'a:P b:P', { ...onlyA, ...facts() }, VERIFIED],
  ['one that hangs on both sides', 'a:T b:P', 'a:T b:P', { ...onlyA, ...facts() }, 'indeterminate timeout patched'],
  ['one that is not named', 'a:T b:P', 'a:P b:P', facts(), 'indeterminate timeout parent'],
  ['a file that hangs', 'file:T', 'a:P b:P', { ...onlyA, ...facts(), endsWellInTime: true }, VERIFIED],
  ['a suite that is only slow', 'file:T', 'a:P b:P', { ...onlyA, ...facts() }, 'indeterminate timeout parent'],
  [
    'another test that hangs',
    'b:T',
    'a:P b:P',
    { ...onlyA, ...facts(), endsWellInTime: true },
    'indeterminate timeout parent',
  ],
  ['an empty patch', 'a:F', 'a:F', { isEmptyPatch: true }, 'indeterminate empty-patch patched'],
  ['a listed guard that passes', 'a:F b:P c:S', 'a:P b:P c:S', guards('b', 'c'), VERIFIED],
  ['a listed guard that never ran', 'a:F b:P', 'a:P b:P', guards('b', 'c'), NOT_RUN],
  ['a listed guard that never passed', 'a:F b:F', 'a:P b:F', guards('b'), 'indeterminate drift parent'],
  ['a listed guard that breaks', 'a:F b:P', 'a:P b:F', guards('b'), 'falsified regression patched'],
  ['an unlisted one, in one run', 'a:F b:P', 'a:P b:F', guards(), 'indeterminate not-repeated patched'],
  ['a listed target in logs without names', '-a:F', '-a:P', { ...onlyA, targetsAreListed: true }, NOT_RUN],
])('%s', (_, parent, patched, rest, expected) => {
  expect(judge(parent, patched, rest)).toBe(expected);
});

test.each([
  ['node', 'home-made', {}, 'runner-changed'],
  ['pytest+node', 'pytest', {}, 'runner-changed'],
  ['pytest', 'pytest+node', {}, 'tests-pass-after-patch'],
  ['jest', 'jest', { strayError: { line: 9, text: 'Result: FAIL' } }, 'inconsistent'],
])('%s at the parent, and %s %j with the patch, is %s', (before, after, more, reason) => {
  const [parent, patched] = [run('a:F b:F', before), { ...run('a:P b:F', after), ...more }];
  expect(judgeFix({ parent: [parent], patched: [patched], ...onlyA, ...facts() }).gateReason).toBe(reason);
});

test('verified always rests on a target that failed and now passes, with every guard passing', () => {
  const marks = fc.array(fc.constantFrom('P', 'P', 'P', 'F', 'F', 'S', 'E', 'R'), { minLength: 1, maxLength: 4 });
  const words = (list) => list.map((mark, index) => `t${index}:${mark}`).join(' ');
  const seen = new Set();
  fc.assert(
    fc.property(marks, marks, (before, after) => {
      const [verdict] = judge(words(before), words(after)).split(' ');
      seen.add(verdict);
      const needed = before.flatMap((mark, index) => ('PRF'.includes(mark) ? [after[index]] : []));
      if (verdict !== 'indeterminate') expect(before).toContain('F');
      if (verdict === 'verified') expect(new Set(needed)).toEqual(new Set('P'));
      if (verdict === 'falsified') expect(needed).toContain('F');
    }),
    { seed: 5, numRuns: 3000 },
  );
  expect(seen.size).toBe(3);
});

test.each([
  [false, 'indeterminate'],
  [true, 'verified'],
])('a patched log that hides its skips, where imported is %s, is %s', (imported, verdict) => {
  const patched = { ...run('-a:P', 'go'), skipsHidden: true };
  expect(judgeFix({ parent: [run('a:F', 'go')], patched: [patched], namedTargets: [], imported }).verdict).toBe(
    verdict,
  );
});
