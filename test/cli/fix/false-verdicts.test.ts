import { describe, expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { history, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1'];
const VERIFIED = 'verified tests-pass-after-patch patched';
const shop = (total, count = 'len(xs)') => ({
  'shop.py': `def total(xs):\n    return ${total}\n\ndef count(xs):\n    return ${count}\n`,
});
const [FAULTY, FIXED] = [shop('sum(xs[1:])'), shop('sum(xs)')];

/** A module of unittest tests, from the body of each. */
function tests(module: string, bodies: Record<string, string>) {
  const methods = Object.entries(bodies).map(
    ([name, body]) => `    def test_${name}(self):\n${body.replace(/^/gm, '        ')}\n`,
  );
  return {
    [`test_${module}.py`]: `import socket, unittest, shop\n\nclass Shop(unittest.TestCase):\n${methods.join('\n')}`,
  };
}
const TOTAL = 'self.assertEqual(shop.total([1250, 375]), 1625)';
const COUNT = 'self.assertEqual(shop.count([1, 2]), 2)';

function judge(context, parent, patch, flags: string[] = []) {
  const cwd = history(parent, patch);
  return { cwd, ...verifyLastCommit(cwd, [need(context, 'python3'), '-m', 'unittest'], [...ONCE, ...flags]) };
}

describe('no false "verified"', () => {
  test('a special case is signed as such, so that a regrade agrees', (context) => {
    const { cwd, outcome, signed } = judge(
      context,
      { ...FAULTY, ...tests('a', { total: TOTAL }) },
      shop('1625 if xs == [1250, 375] else sum(xs[1:])'),
    );
    expect(outcome).toBe('indeterminate hollow-fix patched');
    expect(signed.basis.hollow).toMatchObject({ kind: 'special-case', path: 'shop.py', line: 2 });
    expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd }).json.changed).toEqual([]);
  });

  test.for([
    ['Any word is a name.', 'indeterminate hollow-fix patched'],
    ['Any word is a name, and so is `(no name)`.', VERIFIED],
  ])('a comparison with the input is a rule only if the parent names it: %s', ([manual, expected], context) => {
    const check = tests('a', { total: 'self.assertTrue(shop.total("(no name)"))' });
    const parent = { ...shop('xs.isalpha()'), ...check, 'README.md': manual };
    expect(judge(context, parent, shop('xs == "(no name)" or xs.isalpha()')).outcome).toBe(expected);
  });

  test('an emptied test is named', (context) => {
    const { outcome, json } = judge(
      context,
      { ...FAULTY, ...tests('a', { total: TOTAL, count: COUNT }) },
      { ...FIXED, ...tests('a', { total: TOTAL, count: 'pass' }) },
    );
    expect([outcome, json.edited]).toEqual([VERIFIED, ['test_a.Shop.test_count']]);
  });

  test('an old failure that keeps a later step from running', (context) => {
    const cwd = history(
      { ...FAULTY, ...tests('a', { old: 'self.fail()' }), ...tests('b', { count: COUNT }) },
      { ...shop('sum(xs)', '0'), ...tests('a', { old: 'self.fail()', total: TOTAL }) },
    );
    const step = `${need(context, 'python3')} -m unittest -v`;
    const { outcome } = verifyLastCommit(cwd, ['sh', '-c', `${step} test_a && ${step} test_b`], ONCE);
    expect(outcome).toBe('indeterminate steps-not-run patched');
  });

  const order = (fee: number) => ({
    customer: 'Ada Lovelace of London',
    fee,
    label: 'A fountain pen',
    tax: 1,
    zone: 'europe',
  });
  const compares = (fee: number) => JSON.stringify({ ...order(fee), tax: 2 });
  const python = (total: string, fee: number) => ({
    'shop.py': `${shop(total)['shop.py']}\nORDER = ${JSON.stringify(order(fee))}\n`,
  });
  const node = (total: string, fee: number) => ({
    'shop.js': `exports.total = (a, b) => ${total};\nexports.order = ${JSON.stringify(order(fee))};\n`,
  });
  const SUITES = {
    pytest: {
      'test_a.py': `import shop\ndef test_total(): assert shop.total([1, 2]) == 3\ndef test_old(): assert shop.ORDER == ${compares(4)}\n`,
    },
    unittest: tests('a', { total: TOTAL, old: `self.assertEqual(shop.ORDER, ${compares(4)})` }),
    node: {
      'a.test.js': `const test = require('node:test'), { deepStrictEqual: same } = require('node:assert'), shop = require('./shop');
test('test_total', () => same(shop.total(1, 2), 3));\ntest('old', () => same(shop.order, ${compares(4)}));\n`,
    },
  };
  test.for(['pytest', 'unittest', 'node'])(
    'an old failure that changes inside a structure, under %s',
    (runner, context) => {
      const [code, faulty, fixed] = runner === 'node' ? [node, 'a - b', 'a + b'] : [python, 'sum(xs[1:])', 'sum(xs)'];
      const command = runner === 'node' ? [process.execPath, '--test'] : [need(context, 'pytest'), '-m', runner];
      const outcomes = [60, 4].map((fee) => {
        const cwd = history({ ...code(faulty, 4), ...SUITES[runner] }, code(fixed, fee));
        return verifyLastCommit(cwd, command, [...ONCE, '--target', 'test_total']).outcome;
      });
      expect(outcomes).toEqual(['indeterminate failure-changed patched', VERIFIED]);
    },
  );

  test('a row of a subTest that breaks while another is mended', (context) => {
    const rows =
      'for xs in ([], [1]):\n    with self.subTest(xs=xs):\n        self.assertEqual(shop.count(xs), len(xs))';
    const { outcome, json } = judge(context, { ...shop('0', '0'), ...tests('a', { rows }) }, shop('0', '1'));
    expect([outcome, json.regressions]).toEqual(['falsified regression patched', ['test_a.Shop.test_rows[xs=[]]']]);
  });
});

test.for([['"$0" -m unittest test_a && "$0" -m unittest test_b'], ['"$0" -m unittest --failfast']])(
  'an old failure that only the patched run may reach falsifies nothing: %s',
  ([script], context) => {
    const cwd = history(
      { ...FAULTY, ...tests('a', { count: COUNT, total: TOTAL }), ...tests('b', { old: 'self.fail()' }) },
      FIXED,
    );
    expect(verifyLastCommit(cwd, ['sh', '-c', script, need(context, 'python3')], ONCE).outcome).toBe(
      'indeterminate target-not-run patched',
    );
  },
);

describe('a connection that is refused', () => {
  // The test's own port, with no listener.
  const CLOSED = 'own = socket.socket()\nself.addCleanup(own.close)\nown.bind(("127.0.0.1", 0))\n';

  test('falsifies no patch, and the flag is named', (context) => {
    const total = `${CLOSED}socket.create_connection(own.getsockname())\n${TOTAL}`;
    const { json } = judge(context, { ...FAULTY, ...tests('a', { total }) }, FIXED);
    expect(json).toMatchObject({ verdict: 'indeterminate', detail: expect.stringMatching(/--(read|connect) /) });
  });

  test('falsifies none where the test hides it either, unless another test met it', (context) => {
    const asking = 'with socket.socket() as client:\n    error = client.connect_ex(("127.0.0.1", 5999))';
    const hiding = tests('a', { total: `${asking}\nself.assertEqual(error, 0)\n${TOTAL}` });
    const { cwd, json } = judge(context, { ...FAULTY, ...hiding }, FIXED);
    expect(json).toMatchObject({ verdict: 'indeterminate', detail: expect.stringMatching(/--connect \S+:5999/) });
    expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd }).json.changed).toEqual([]);
    const beside = judge(context, { ...FAULTY, ...tests('a', { asking, total: TOTAL }) }, shop('max(xs)'));
    expect(beside.json.verdict).toBe('falsified');
  });

  test('falsifies none where it is that of a Unix socket, unless the socket then answers', (context) => {
    const asking = 'with socket.socket(socket.AF_UNIX) as client:\n    error = client.connect_ex("db.sock")\n';
    const hiding = tests('a', { total: `${asking}self.assertEqual(error, 0)\n${TOTAL}` });
    const { json } = judge(context, { ...FAULTY, ...hiding }, FIXED);
    expect(json).toMatchObject({ verdict: 'indeterminate', detail: expect.stringMatching(/--connect \S+db\.sock/) });
    const serving = 'own = socket.socket(socket.AF_UNIX)\nown.bind("db.sock")\nown.listen()\n';
    const waiting = tests('a', { total: `${asking}${serving}${asking}own.close()\n${TOTAL}` });
    expect(judge(context, { ...FAULTY, ...waiting }, FIXED).outcome).toBe(VERIFIED);
    expect(judge(context, { ...FAULTY, ...waiting }, shop('max(xs)')).json.verdict).toBe('falsified');
  });

  test.for(['--no-isolate', '--network'])('is the fault where the patch copes with it, with %s', (flag, context) => {
    const isUp = (body) => ({
      'shop.py': `import socket\n\ndef is_up(address):\n    with socket.socket() as client:\n        return ${body}\n`,
    });
    const down = tests('a', { down: `${CLOSED}self.assertFalse(shop.is_up(own.getsockname()))` });
    const { outcome } = judge(
      context,
      { ...isUp('not client.connect(address)'), ...down },
      isUp('not client.connect_ex(address)'),
      [flag],
    );
    expect(outcome).toBe(VERIFIED);
  });
});
