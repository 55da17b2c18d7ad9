import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { ROOT } from '../../support/folders';
import { history, LAST_COMMIT, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1'];
const marks = ({ hunks }) => hunks.map(({ path, line, needed, by }) => [`${path}:${line}`, needed, ...by]);

const shop = (total: string, tax: string, retries: number) =>
  `exports.total = (a, b) => ${total};\n\nexports.retries = ${retries};\n\nexports.tax = (a) => ${tax};\n`;
const NODE_TESTS = `const test = require('node:test'), { equal } = require('node:assert'), shop = require('./shop');
test('total', () => equal(shop.total(1, 2), 3));\ntest('tax', () => equal(shop.tax(50), 5));\n`;
const NODE = [process.execPath, '--test'];
const nodeShop = (extra = {}) =>
  history(
    { 'shop.js': shop('a - b', 'a', 3), 'shop.test.js': NODE_TESTS, 'old.js': '// unused\n', 'README.md': 'Shop\n' },
    { 'shop.js': shop('a + b', 'a / 10', 0), 'old.js': null, 'README.md': 'A shop\n', ...extra },
  );

test('each hunk of the code is marked, signed, and kept by a regrade', () => {
  const repository = nodeShop();
  const { status, json, signed } = verifyLastCommit(repository, NODE, ONCE);
  expect(status).toBe(0);
  expect(marks(json)).toEqual([
    ['old.js:1', false],
    ['shop.js:1', true, 'total'],
    ['shop.js:3', false],
    ['shop.js:5', true, 'tax'],
  ]);
  expect(signed.basis.hunks).toEqual(json.hunks);
  expect(gateproof(['receipts', 'show', json.receipt], { cwd: repository }).stdout).toMatch(
    /\n\nThe targets need 2 of 4 hunks\.\n[^]*\n +shop\.js:5 +needed by tax\n$/,
  );
  expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd: repository }).json.kept).toHaveLength(1);
  expect(verifyLastCommit(repository, NODE, [...ONCE, '--no-hunks']).json).toMatchObject({
    verdict: 'verified',
    hunks: [],
  });
});

test('a hunk that only another test needs names that test', () => {
  const tests = `${NODE_TESTS}test('retries', () => equal(shop.tries(), 3));\n`;
  const code = (total: string, name: string) => ({
    'shop.js': `exports.total = (a, b) => ${total}, ${name} = 3;\nexports.tax = (a) => a / 10;\nexports.tries = () => ${name};\n`,
  });
  const repository = history(
    { ...code('a - b', 'globalThis.few'), 'shop.test.js': tests },
    code('a + b', 'globalThis.most'),
  );
  expect(marks(verifyLastCommit(repository, NODE, ONCE).json)).toEqual([
    ['shop.js:1', true, 'total'],
    ['shop.js:3', false, 'retries'],
  ]);
  expect(gateproof([...LAST_COMMIT, ...ONCE, '--', ...NODE], { cwd: repository }).stdout).toContain(
    'no target needs this change, but it keeps retries passing',
  );
});

test.for([
  [
    'text',
    /The targets need 2 of 5 hunks\.\n[^]*\n +shop\.js:1 +needed by total\n +shop\.js:3 +no test needs this change\n/,
  ],
  [
    'markdown',
    /^### The fix is verified[^]*\n\| a\\\|\\<b\\>,c\.js\\:1 \| \+1 −0 \| \*\*no test needs this change\*\* \|\n/,
  ],
  [
    'github',
    /^::notice title=gateproof%3A verified.*\n::warning file=a\|<b>%2Cc\.js,line=1,endLine=1,title=gateproof%3A no test needs[^]*::notice file=shop\.js,line=5,.*needed by tax/,
  ],
])('--format %s shows the marks', ([format, expected]) => {
  const cwd = nodeShop({ 'a|<b>,c.js': '// new\n' });
  const { status, stdout } = gateproof([...LAST_COMMIT, ...ONCE, '--format', format, '--', ...NODE], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringMatching(expected)]);
});

test('a setup that builds the code sees each hunk taken out', () => {
  const repository = history(
    { 'src.js': shop('a - b', 'a / 10', 3), 'shop.test.js': NODE_TESTS },
    { 'src.js': shop('a + b', 'a / 10', 0) },
  );
  const { json } = verifyLastCommit(repository, NODE, [...ONCE, '--setup', 'cp src.js shop.js']);
  expect(marks(json)).toEqual([
    ['src.js:1', true, 'total'],
    ['src.js:3', false],
  ]);
});

test('a file without which the code does not load is needed', () => {
  const repository = history(
    { 'shop.js': shop('a - b', 'a / 10', 3), 'shop.test.js': NODE_TESTS },
    { 'shop.js': shop("require('./add')(a, b)", 'a / 10', 3), 'add.js': 'module.exports = (a, b) => a + b;\n' },
  );
  expect(marks(verifyLastCommit(repository, NODE, ONCE).json)).toEqual([
    ['add.js:1', true, 'total'],
    ['shop.js:1', true, 'total'],
  ]);
});

test('the needed hunks are judged: a real change elsewhere does not hide that they are only a comment', () => {
  const tests = `${NODE_TESTS}test('documented', () => equal(require('fs').readFileSync('shop.js', 'utf8').includes('adds up'), true));`;
  const repository = history(
    { 'shop.js': shop('a + b', 'a / 10', 3), 'shop.test.js': NODE_TESTS },
    { 'shop.js': `// adds up\n${shop('a + b', 'a / 10', 0)}`, 'shop.test.js': tests },
  );
  const { outcome, json } = verifyLastCommit(repository, NODE, ONCE);
  expect(outcome).toBe('indeterminate hollow-fix patched');
  expect(marks(json)).toEqual([
    ['shop.js:1', true, 'documented'],
    ['shop.js:4', false],
  ]);
});

const python = (sign: string, retries: number) => ({
  'shop.py': `def total(a, b):\n    return a ${sign} b\n\nRETRIES = ${retries}\n`,
});
const javascript = (sign: string, retries: number) => ({ 'shop.js': shop(`a ${sign} b`, 'a', retries) });
const SLOW_SUITES = {
  pytest: {
    code: python,
    command: (context) => [need(context, 'pytest'), '-m', 'pytest', '-q', '.'],
    tests: {
      'test_shop.py':
        'import shop, time\ndef test_slow():\n    time.sleep(3)\ndef test_total():\n    assert shop.total(1, 2) == 3\n',
    },
  },
  unittest: {
    code: python,
    command: (context) => [need(context, 'pytest'), '-m', 'unittest'],
    tests: {
      'test_shop.py': `import shop, time, unittest\nclass Shop(unittest.TestCase):
    def test_slow(self):\n        time.sleep(3)\n    def test_total(self):\n        self.assertEqual(shop.total(1, 2), 3)\n`,
    },
  },
  'node --test': {
    code: javascript,
    command: () => NODE,
    tests: {
      'shop.test.js': NODE_TESTS.replace(
        /test\('tax.*/,
        "test('slow', () => new Promise((done) => setTimeout(done, 3000)));",
      ),
    },
  },
  vitest: {
    code: javascript,
    command: () => [path.join(ROOT, 'node_modules/.bin/vitest'), 'run', '--globals'],
    tests: {
      'shop.test.js': `test('slow', () => new Promise((done) => setTimeout(done, 3000)), 60000);
describe('shop', () => test('total (1 + 2)', () => expect(require('./shop').total(1, 2)).toBe(3)));`,
    },
  },
};

test.for(Object.entries(SLOW_SUITES))(
  'in a slow %s suite, only the targets run again',
  ([, { code, command, tests }], context) => {
    const repository = history({ ...code('-', 3), ...tests }, code('+', 0));
    const { json } = verifyLastCommit(repository, command(context), ['--repeat', '2']);
    expect([json.verdict, json.hunks.map(({ needed }) => needed)]).toEqual(['verified', [true, false]]);
    expect(Object.values(json.runs).map(({ counts }) => counts.passed + counts.failed)).toEqual([2, 1, 2, 1]);
    expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd: repository }).json.kept).toHaveLength(1);
  },
);

test('a target that needs an earlier test is not taken for flaky, nor every hunk for needed', () => {
  const tests = `const test = require('node:test'), { equal } = require('node:assert'), shop = require('./shop');\nlet price;
test('fills the cart', () => new Promise((done) => setTimeout(done, 3000, (price = 1))));
test('total', () => equal(shop.total(price, 2), 3));`;
  const repository = history({ ...javascript('-', 3), 'shop.test.js': tests }, javascript('+', 0));
  const { json } = verifyLastCommit(repository, NODE, ['--repeat', '2']);
  expect([json.verdict, ...marks(json)]).toEqual(['verified', ['shop.js:1', true, 'total'], ['shop.js:3', false]]);
  expect(json.runs['patched-2'].selected).toBeUndefined();
});
