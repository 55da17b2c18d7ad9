import fc from 'fast-check';
import { expect, test } from 'vitest';
import { needPhrase } from '../../../server/src/engine/fix/hunks/hunk';
import { MOST_TRIALS, searchHunks } from '../../../server/src/engine/fix/hunks/search';
import { selectTests } from '../../../server/src/engine/fix/hunks/select-tests';
import { editsIn, withoutEdits } from '../../../server/src/engine/fix/hunks/split';
import { joinReports, maskReport } from '../../../server/src/engine/fix/junit-text';
import { Masker } from '../../../server/src/engine/run/mask/masker';

test.each([
  ['a changed line', 'a\nb\nc\n', 'a\nB\nc\n', [[2, 2, 1, 1]]],
  [
    'an addition and a removal',
    'a\nb\nc\nd\n',
    'a\nx\ny\nb\nd\n',
    [
      [2, 3, 2, 0],
      [5, 5, 0, 1],
    ],
  ],
  ['a removal at the end', 'a\nb\n', 'a\n', [[1, 1, 0, 1]]],
  ['Windows line ends', 'a\r\nb\r\n', 'a\r\nB\r\n', [[2, 2, 1, 1]]],
  ['a new file', undefined, 'a\nb\n', [[1, 2, 2, 0]]],
  ['a removed file', 'a\n', undefined, [[1, 1, 0, 1]]],
  ['a binary file', 'a\0', 'b\0', [[1, 1, 0, 0]]],
  ['a new mode', 'a\nb\n', 'a\nb\n', [[1, 1, 0, 0]]],
])('the hunks of %s', (_name, before, after, expected) => {
  expect(
    editsIn('f', before, after).map(({ line, endLine, added, removed }) => [line, endLine, added, removed]),
  ).toEqual(expected);
});

test('without all its hunks a text is the old one, and without none the new one', () => {
  const text = fc.array(fc.constantFrom('a', 'b', '\n', '\n', '\r\n')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect([withoutEdits(after, editsIn('f', before, after)), withoutEdits(after, [])]).toEqual([before, after]);
    }),
  );
});

async function searched(count: number, isNeeded: (hunk: number) => boolean, mostRuns = Infinity) {
  const hunks = Array.from({ length: count }, (_, index) => index);
  let runs = 0;
  const needs = await searchHunks(hunks, async (group) =>
    ++runs > mostRuns ? undefined : { needed: group.some(isNeeded), by: [] },
  );
  return { runs, needed: hunks.map((hunk) => needs.get(hunk)?.needed ?? null) };
}

test('one needed hunk among 500 is found in a few runs', async () => {
  const { runs, needed } = await searched(500, (hunk) => hunk === 321);
  expect(needed).toEqual(needed.map((_, hunk) => hunk === 321));
  expect(runs).toBeLessThanOrEqual(20);
});

test('a hunk is never called needed for its group, when the runs or the time run out', async () => {
  const { runs, needed } = await searched(500, (hunk) => hunk >= 250 && hunk % 2 === 0);
  expect(runs).toBe(MOST_TRIALS);
  expect([new Set(needed.slice(0, 250)), new Set(needed.slice(250))]).toEqual([new Set([false]), new Set([null])]);
  expect((await searched(3, () => true, 2)).needed).toEqual([true, true, null]);
});

test('a mark names each test once, by its own name', () => {
  expect(needPhrase({ needed: true, by: ['t.py::test_total[1]', 't.py::test_total[2]'] })).toBe('needed by test_total');
  expect(needPhrase({ needed: true, by: ['t/cart.t', 'tax.t'] })).toBe('needed by t/cart.t, tax.t');
});

test.each([
  ['jest', ['npx', 'jest'], ['a.test.js › cart › sums', 'a.test.js › a+b'], ['--testNamePattern=sums|a\\+b']],
  ['mocha', ['npm', 'test'], ['cart > sums'], ['--', '--grep=sums']],
  ['cargo', ['cargo', 'test'], ['tests/shop.rs::cart::sums'], ['--', 'sums']],
  ['mocha', ['npm', 'run', 'both'], ['sums'], undefined],
  ['mocha', ['make', 'test'], ['sums'], undefined],
  ['pytest', ['pytest'], ['shop.py::shop.total'], undefined],
  ['unittest', ['python', '-m', 'unittest', '-k', 'cart'], ['t.T.test_a'], undefined],
  ['jest', ['npx', 'jest', '-t', 'cart'], ['cart > sums'], undefined],
  ['go+node', ['go', 'test'], ['shop::TestTotal'], undefined],
])('%s through %j gets a filter only where it reaches the runner', (runner, command, ids, added) => {
  const scripts = { test: 'tsc && mocha', both: 'mocha && rm -r out' };
  expect(selectTests(command, { runner, ids }, scripts)?.command.slice(command.length)).toEqual(added);
});

test('a masked report stays whole XML, and a cut one is not mended by joining', () => {
  const mask = new Masker();
  mask.learn('ZZ<a&b>ZZ');
  const report = (secret: string, escaped: string, properties = '') =>
    `<testsuite>${properties}<testcase name="x > y"><failure message="${escaped}">${escaped} &lt;</failure><system-out><![CDATA[${secret}]]></system-out></testcase></testsuite>`;
  const properties = '<properties><property name="db.pass" value="ZZmavenZZ"/></properties>';
  const masked = maskReport(report('ZZ<a&b>ZZ', 'ZZ&lt;a&amp;b&gt;ZZ', properties), mask);
  expect(masked.replace('&#60;', '&lt;')).toBe(report('[masked]', '[masked]'));
  expect(joinReports(['<?xml version="1.0"?>\n<testsuites><testsuite/></testsuites>', ''])).toBe(
    '<testsuites>\n<testsuite/>\n<testsuite>\n</testsuites>\n',
  );
});
