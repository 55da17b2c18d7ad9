import { expect, test } from 'vitest';
import { editedTests, editedUnnamed } from '../../../server/src/engine/fix/harness/test-text';

const emptied = (path: string, before: string) => [{ path, before, after: before.replace('check()', '') }];

test.each([
  ['a.test.js', "it('sums ', () => {\n  check();\n});", 'cart > sums'],
  ['a.test.js', "it(\n  'sums',\n  () => check(),\n);", 'sums'],
  ['a.bats', '@test "sums" {\n  check()\n}', 'sums'],
  ['a_test.go', 'func TestSum(t *testing.T) {\n\tcheck()\n}', 'shop::TestSum'],
])('an emptied test in %s is found by its id: %j', (path, before, id) => {
  expect([editedTests([id], emptied(path, before)), editedUnnamed([id], emptied(path, before))]).toEqual([[id], []]);
});

test.each([
  ["it.each([1, 2])('sums %i', (n) => {\n  check();\n});", 'sums %i'],
  ['it(`sums ${n}`, () => {\n  check();\n});', 'sums ${n}'],
])('one with a computed title is found by its file: %j', (before, title) => {
  expect(editedUnnamed([], emptied('a.test.js', before))).toEqual([`a.test.js: ${title}`]);
});

test('a new test of the same title, and new quotes, edit nothing', () => {
  const before = "it('sums', () => {\n  check('a');\n});\n";
  const files = [{ path: 'a.test.js', before, after: before.replaceAll("'", '"') + before.replace("'a'", "'b'") }];
  expect([editedTests(['sums'], files), editedUnnamed([], files)]).toEqual([[], []]);
});
