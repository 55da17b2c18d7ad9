import { describe, expect, test } from 'vitest';
import { namedHarness } from '../../../server/src/app/fix/named-harness';
import {
  becomesTestAware,
  hasHarnessName,
  isRustTestModule,
  looksLikeHelper,
} from '../../../server/src/engine/fix/harness/file-kinds';
import { withTestsOf } from '../../../server/src/engine/fix/harness/test-parts';
import { editedTests } from '../../../server/src/engine/fix/harness/test-text';

test('settings, support files and expected results are harness by name', () => {
  const harness =
    'pytest.ini web/jest.config.mjs .mocharc.yml fixtures/a.txt out/a.golden sitecustomize.py internal/testutil/a.go';
  const code = 'setup.py src/config.js fixtures/loader.py numpy/testing/a.py src/expected.rs latest/data.json';
  expect(`${harness} ${code}`.split(' ').filter(hasHarnessName)).toEqual(harness.split(' '));
});

test.each([
  ['cases.py', 'TOTALS = [3]', true],
  ['numbers.js', 'exports.expectedTotal = 3;', true],
  ['plug.py', 'def pytest_runtest_call(item):', true],
  ['src/checks.rs', 'fn same() {}\n#[test]\nfn sums() {}', true],
  ['src/lib.rs', 'pub fn total() {}\n#[test]\nfn sums() {}', false],
  ['shop.py', 'def total(xs):\n    assert xs', false],
  ['helpers.py', 'def total(xs):', false],
])('%s with %j reads like an aid to tests: %s', (file, text, expected) => {
  expect(looksLikeHelper(file, text) || isRustTestModule(file, text)).toBe(expected);
});

describe('what the command and the settings name', () => {
  const CODE = { 'index.js': '', 'lib/index.js': '', 'shop.py': '', 'error.py': '', 'text.js': '', 'bin/tool': '' };
  const scripts = (all, rest = {}) => ({ 'package.json': JSON.stringify({ scripts: all, ...rest }) });

  test.each([
    ['pytest', { 'pytest.ini': '[pytest]\naddopts =\n  -p tools.plug\n' }, ['tools/plug.py']],
    ['pytest', { 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = ["-p", "plug"]\n' }, ['src/plug.py']],
    ['pytest', { 'conftest.py': 'pytest_plugins = [\n  "a",\n  "b.c",\n]\n' }, ['a.py', 'b/c.py']],
    ['python -W error -m pytest --cov shop shop.py', {}, []],
    [
      './check.sh',
      { 'check.sh': 'mkdir -p shop\nbin/tool\n./ci/unit.sh', 'ci/unit.sh': 'pytest' },
      ['check.sh', 'ci/unit.sh'],
    ],
    ['timeout 60 env A=1 sh run.sh', {}, ['run.sh']],
    ['make test', { Makefile: 'test:\n\t@sh run.sh\n', 'run.sh': 'go test ./...' }, ['Makefile', 'run.sh']],
    ['npm test', scripts({ test: 'npm run unit', unit: 'node run.js', start: 'node index.js' }), ['run.js']],
    ['npm test', scripts({ test: 'tsc -p . && cp -r lib/ dist && eslint index.js && mocha -r ./boot' }), ['boot.js']],
    ['npx c8 --include lib/index.js mocha', scripts({}, { c8: { reporter: ['text'] } }), []],
    ['npx jest', scripts({}, { jest: { setupFiles: ['<rootDir>/boot.js'], roots: ['lib/'] } }), ['boot.js']],
    ['npx mocha', { '.mocharc.yml': 'require:\n  - ./boot.js\n' }, ['boot.js']],
  ])('%s with %j', async (command, settings, expected) => {
    const files = { ...CODE, ...Object.fromEntries(expected.map((file) => [file, ''])), ...settings };
    const revision = {
      search: () => Promise.resolve([]),
      readAll: (names) => Promise.resolve(new Map(names.map((name) => [name, files[name]]))),
      files: Object.keys(files),
      has: (file) => file in files,
      read: (file) => Promise.resolve(files[file] ?? ''),
    };
    expect(await namedHarness(revision, '', command.split(' '))).toEqual(expected);
  });
});

describe('a file that holds both code and tests', () => {
  const rust = (code, expected) =>
    `/// \`\`\`\n/// assert_eq!(f(), ${expected});\n/// \`\`\`\n#[inline]\npub fn f() -> u8 { ${code} }\n\n#[cfg(test)]\nmod tests {\n    // }\n    #[test]\n    fn f() { assert_eq!(super::f(), ${expected}, "}{}", '}'); }\n}\n\nfn g() { ${code}; }\n`;
  const python = (code, expected) =>
    `class A:\n    def f(\n        self,\n    ):\n        """\n        >>> A().f()\n        ${expected}\n        """\n        return ${code}\n\ndef f():\n    """Gives ${code}."""\n`;
  const toml = (code, expected) =>
    `[tool.pytest.ini_options]\naddopts = "${expected}"\n[project]\nversion = "${code}"\n`;
  const json = (code, expected) => `${JSON.stringify({ main: code, scripts: { test: expected } }, undefined, 2)}\n`;

  test.each([
    ['src/lib.rs', rust],
    ['shop.py', python],
    ['pyproject.toml', toml],
    ['package.json', json],
  ])("%s takes the other version's tests and keeps its code", (file, version) => {
    expect(withTestsOf(file, version('1', '2'), version('3', '4'))).toBe(version('1', '4'));
  });

  test('a test module that only one version has comes and goes', () => {
    const [code, tests] = ['fn f() {}\n', '#[cfg(test)]\nmod tests {\n}\n'];
    expect(withTestsOf('a.rs', code, `fn other() {}\n${tests}`)).toBe(`${code}\n${tests}`);
    expect(withTestsOf('a.rs', code + tests, code)).toBe(code);
  });
});

test('an edit is put down to the test that holds it, and not to a namesake or a formatter', () => {
  const python = (a, b) =>
    `class A:\n    @mark(\n        ${a},\n    )\n    def test_x(self):\n        pass\n\nclass B:\n    def test_x(self):\n        assert ${b}\n`;
  const script = (a, b) => `describe('d', () => {\n  it('a', () => {\n    ${a};\n  });\n  it('b', () => ${b});\n});\n`;
  const files = [
    { path: 'tests/test_a.py', before: python(1, "'x'"), after: python(2, '"x"') },
    { path: 'test/a.js', before: script(1, 1), after: script(1, 2) },
  ];
  const edited = ['tests/test_a.py::A::test_x[1]', 'tests.test_a.A.test_x', 'd > b'];
  const others = ['tests/test_a.py::B::test_x', 'tests/test_b.py::A::test_x', 'd > a', 'test/b.js > d > b'];
  expect(editedTests([...edited, ...others], files)).toEqual(edited);
});

test.each([
  ['if "PYTEST_CURRENT_TEST" in os.environ:', true],
  ['if "pytest" in sys.modules:', true],
  ["require('node:assert').equal = () => {};", true],
  ["if (process.env.NODE_ENV === 'test') return 3;", true],
  ['if cfg!(test) { return 3; }', true],
  ['if sys._getframe(1).f_code.co_name.startswith("test_"):', true],
  ['if any("tests/" in frame.filename for frame in inspect.stack()):', true],
  ["if (new Error().stack.includes('.test.js')) return 3;", true],
  ['if frame.f_code.co_name == "latest":', false],
  ['if upload.filename == "test.txt":', false],
  ['rows = frames["test"].stack()', false],
  ['if (/node_modules/.test(new Error().stack)) return;', false],
  ['assert.ok(a === b);', false],
  ['from unittest.mock import sentinel', false],
  ['#![cfg_attr(not(test), no_std)]', false],
])('code that gains %s knows of the tests: %s', (line, expected) => {
  expect(becomesTestAware('', line)).toBe(expected);
  expect(becomesTestAware(line, `${line}\nmore`)).toBe(false);
});
