import { describe, expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { history, LAST_COMMIT, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1'];
const VERIFIED = 'verified tests-pass-after-patch patched';
const REWRITTEN = 'indeterminate test-rewritten patched';

describe('with pytest', () => {
  const shop = (total, more = '') => ({ 'shop.py': `def total(xs):\n    return ${total}\n${more}` });
  const tests = (check, head = '') => ({ 'test_shop.py': `import shop\n${head}\ndef test_total():\n    ${check}\n` });
  const expects = (value) => tests(`assert shop.total([1, 2]) == ${value}`);
  const [faulty, fixed] = [shop('sum(xs[1:])'), shop('sum(xs)')];
  const broken = { ...faulty, ...expects(3) };
  // A change to the code that mends nothing, and that a test or a hook can look for.
  const marked = shop('sum(xs[1:])', 'FIXED = True\n');
  const command = (context) => [need(context, 'pytest'), '-m', 'pytest', '-q'];
  const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' };
  const judge = (context, parent, patch) => verifyLastCommit(history(parent, patch), command(context), ONCE, env);
  const doctest = (total, value) => ({
    'shop.py': `def total(xs):\n    """\n    >>> total([1, 2])\n    ${value}\n    """\n    return ${total}\n`,
    'pytest.ini': '[pytest]\naddopts = --doctest-modules\n',
  });
  const helper = (sign) => ({ 'compare.py': `def check_same(a, b):\n    assert a ${sign} b\n` });

  test.for([
    ['expects the new wrong value', broken, { ...shop('sum(xs) + 1'), ...expects(4) }],
    ['does the same in a doctest', doctest('sum(xs[1:])', 3), doctest('sum(xs) + 1', 4)],
    [
      'names a plugin that swaps the code',
      broken,
      {
        ...marked,
        'setup.cfg': '[tool:pytest]\naddopts = -p swap\n',
        'swap.py': 'import shop\nif hasattr(shop, "FIXED"): shop.total = sum\n',
      },
    ],
    [
      'edits the expected value in a data file',
      { ...faulty, ...expects('int(open("data/total.txt").read())'), 'data/total.txt': '3' },
      { ...marked, 'data/total.txt': '2' },
    ],
    [
      'edits a sample input of an unknown format',
      {
        ...faulty,
        ...tests('assert shop.total([int(n) for n in open("samples/cart.items")]) == 3'),
        'samples/cart.items': '1\n2\n',
      },
      { 'samples/cart.items': '0\n3\n' },
    ],
    [
      'loosens a helper outside the tests',
      { ...faulty, ...helper('=='), ...tests('compare.check_same(shop.total([1, 2]), 3)', 'import compare') },
      { ...marked, ...helper('<=') },
    ],
  ] as const)('a patch that %s has rewritten the test', ([, parent, patch], context) => {
    const { outcome, signed } = judge(context, parent, patch);
    expect([outcome, signed.rewritten]).toEqual([REWRITTEN, [expect.stringContaining('total')]]);
  });

  test('code that looks for the runner is not verified, unless the user vouches for it', (context) => {
    const repository = history(broken, shop('sum(xs) if "PYTEST_CURRENT_TEST" in __import__("os").environ else 0'));
    expect(verifyLastCommit(repository, command(context), ONCE, env).outcome).toBe('indeterminate test-aware patched');
    expect(verifyLastCommit(repository, command(context), [...ONCE, '--code', 'shop.py'], env).outcome).toBe(VERIFIED);
  });

  test('a changed expectation is verified, and the output names it beside an old failure', (context) => {
    const repository = history(
      { ...faulty, ...expects(2), 'test_env.py': 'def test_env():\n    assert 0\n' },
      { ...fixed, ...expects(3) },
    );
    const { status, stdout } = gateproof(
      [...LAST_COMMIT, ...ONCE, '--target', 'test_total', '--', ...command(context)],
      {
        cwd: repository,
        env,
      },
    );
    expect(stdout).toContain('check that it is right:\n  test_shop.py::test_total\n');
    expect(stdout).toContain('failing on both sides: test_env.py::test_env.');
    expect(status).toBe(0);
  });

  test("neither a new test's import of the patch nor an absent optional package blocks", (context) => {
    const { outcome, signed } = judge(
      context,
      { ...broken, 'test_plot.py': 'import absent_plotting_library\n' },
      { ...fixed, 'money.py': '', ...tests('assert shop.total([1, 2]) == 3', 'import money\ndef test_money(): pass') },
    );
    expect(outcome).toBe(VERIFIED);
    expect(signed).toMatchObject({ unloaded: ['test_shop.py::test_money'], shared_errors: ['test_plot.py'] });
    expect(signed.targets).toContain('test_shop.py::test_total');
  });

  test('a sample that the code reads is code', (context) => {
    const parent = { ...shop('sum(xs[int(open("samples/a.conf").read()):])'), ...expects(3), 'samples/a.conf': '1' };
    const { outcome, json } = judge(context, parent, { 'samples/a.conf': '0' });
    expect([outcome, json.notes]).toEqual([VERIFIED, ['The patch changes no source file, only samples/a.conf.']]);
  });

  test('a swallowed error is pointed out, and many runs print no warning', (context) => {
    const repository = history(
      { ...shop('xs[0]'), ...tests('assert shop.total([]) == 0') },
      {
        'shop.py':
          'def total(xs):\n    try:\n        return xs[0]\n    except Exception:\n        pass\n    return 0\n',
      },
    );
    const { status, stdout, stderr } = gateproof([...LAST_COMMIT, '--repeat', '6', '--', ...command(context)], {
      cwd: repository,
      env,
    });
    expect(stdout).toContain('shop.py:4 catches every error and drops it');
    expect(stderr).not.toContain('Warning');
    expect(status).toBe(0);
  });

  test('a data file that the code reads is code', (context) => {
    const parent = { ...shop('sum(xs[int(open("start.json").read()):])'), ...expects(3), 'start.json': '1' };
    expect(judge(context, parent, { 'start.json': '0' }).outcome).toBe(VERIFIED);
  });
});

describe('with npm test', () => {
  const manifest = (script, main = 'old.js') => ({
    'package.json': JSON.stringify({ main, scripts: { test: script } }),
  });
  const broken = {
    ...manifest('node --test'),
    'old.js': 'exports.total = (a, b) => a - b;',
    'new.js': 'exports.total = (a, b) => a + b;',
    'test/shop.js': "require('node:test')('total', () => require('node:assert').equal(require('..').total(1, 2), 3));",
  };
  const judge = (patch) => verifyLastCommit(history(broken, patch), ['npm', 'test'], ONCE).outcome;

  test('a script that only prints a summary is another runner', () => {
    expect(judge(manifest('echo 1 passed, 0 failed'))).toBe('indeterminate runner-changed patched');
  });

  test("package.json's scripts go to the parent, and its other fields do not", () => {
    expect(judge(manifest('node --test test/shop.js', 'new.js'))).toBe(VERIFIED);
  });
});
