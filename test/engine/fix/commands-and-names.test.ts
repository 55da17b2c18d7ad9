import { expect, test } from 'vitest';
import { askForNames } from '../../../server/src/engine/fix/ask-for-names';
import { environmentDrift, isManifest } from '../../../server/src/engine/fix/environment';
import { testFileMatcher } from '../../../server/src/engine/fix/test-files';
import { namesTest, TestIndex } from '../../../server/src/engine/fix/test-ids';

const PYTEST = '--verbosity=1 -rpfER -o verbosity_test_cases=1 --continue-on-collection-errors --maxfail=0';
const SCRIPTS = {
  test: 'tsc && jest --ci',
  unit: 'cross-env TZ=UTC vitest run',
  piped: 'jest | tee log',
  node: 'node --test',
};

test.each([
  ['pytest -q', `pytest -q ${PYTEST}`],
  ['.venv/bin/python3.12 -W error -m pytest -- a.py', `.venv/bin/python3.12 -W error -m pytest ${PYTEST} -- a.py`],
  ['uv run pytest -m slow', `uv run pytest -m slow ${PYTEST}`],
  ['coverage run -m unittest discover', 'coverage run -m unittest discover -v'],
  ['python manage.py test', 'python manage.py test --verbosity=2'],
  ['go test ./...', 'go test -v -count=1 ./...'],
  ['cargo test -q -- --nocapture', 'cargo test --no-fail-fast -- --nocapture'],
  ['npx playwright test', 'npx playwright test --reporter=list'],
  ['npx jest', 'npx jest --verbose'],
  ['mocha --reporter spec --bail', 'mocha --reporter spec --bail --no-bail'],
  ['node node_modules/vitest/vitest.mjs run', 'node node_modules/vitest/vitest.mjs run --reporter=verbose'],
  ['npm test', 'npm test -- --verbose'],
  ['npm run -s unit -- a.js', 'npm run -s unit -- a.js --reporter=verbose'],
  ['yarn unit', 'yarn unit --reporter=verbose'],
])('%s is run as %s', (command, expected) => {
  expect(askForNames(command.split(' '), SCRIPTS).command.join(' ')).toBe(expected);
});

test.each([
  'npm run piped',
  'npm run node',
  'npm run absent',
  'vitest --reporter=dot',
  'make pytest',
  'sh run.sh jest',
  'node',
])('%s is left as it is', (command) => {
  expect(askForNames(command.split(' '), SCRIPTS)).toEqual({ command: command.split(' '), pytestOptions: PYTEST });
});

test.each([
  ['test_sum', 'tests/test_a.py::Cart::test_sum[1-2]', true],
  ['./tests/test_a.py', 'tests/test_a.py::Cart::test_sum', true],
  ['tests/test_a.py::Cart::test_sum', 'tests.test_a.Cart.test_sum', true],
  ['test_sum (tests.test_a.Cart.test_sum)', 'tests.test_a.Cart.test_sum', true],
  ['test_sum (tests.test_a.Cart)', 'tests.test_a.Cart.test_sum', true],
  ['test_sum (tests.test_a.Cart)', 'tests.test_a.Cart.test_other', false],
  ['a.py::test_sum[one', 'a.py::test_sum[one two]', true],
  ['cart adds up', 'src/a.test.js > cart > adds up', true],
  ['cart › adds up', 'cart > adds up', true],
  ['test/a.js::adds up', 'adds up', true],
  ['TestSum', 'example/shop::TestSum/one_two', true],
  ['test_sum', 'tests/test_a.py::test_sum_twice', false],
  ['test_sum[1]', 'tests/test_a.py::test_sum[2]', false],
  ['tests/test_b.py::test_sum', 'tests/test_a.py::test_sum', false],
  ['adds', 'cart > adds up', false],
  ['::', 'a::b', false],
])('the name %s and the id %s: %s', (name, id, expected) => {
  expect(namesTest(name, id)).toBe(expected);
  expect(new TestIndex([id]).find(name)).toEqual(expected ? [id] : []);
});

test('test files are known by the usual names', () => {
  const tests = [
    'tests/data/a.json',
    'pkg/test_a.py',
    'conftest.py',
    'a_test.go',
    'src/a.spec.tsx',
    'src/__snapshots__/a.snap',
  ];
  const others = ['src/latest.py', 'contest/a.py', 'src/testing.py', 'package.json', 'attest.js', 'api-spec.yaml'];
  expect([...tests, ...others].filter(testFileMatcher([], ''))).toEqual(tests);
});

test('given globs replace them, from the root or the working folder', () => {
  const files = ['web/checks/a.js', 'web/src/a.check.js', 'web/test/a.js', 'shared/b.json', 'checks/c.js'];
  const matcher = testFileMatcher(['./checks/', '*.check.js', 'shared/*.json'], 'web');
  expect(files.filter((file) => !matcher(file))).toEqual(['web/test/a.js']);
});

test('a manifest that names a changed package declares the change, and one that does not is no excuse', () => {
  const [before, after] = [
    { node: 'v20' },
    { node: 'v20', 'node:@scope/left.pad': '1.0.0', 'node:its-dependency': '2.0.0' },
  ];
  expect(environmentDrift(before, after, '+ "@scope/left.pad": "1"', undefined)).toBeUndefined();
  expect(environmentDrift(before, after, '+ "version": "2"', undefined)).toContain('left.pad (absent, then 1.0.0)');
  expect(['web/package.json', 'requirements/dev.txt', 'uv.lock', 'notes.txt'].map(isManifest)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});
