import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hollowFindings } from '../../../server/src/engine/fix/hollow/hollow-fix';
import { versionsOf } from './patch-versions';

function judge(path: string, patch: string, [testPath, text, id]: readonly string[]) {
  const code = [versionsOf(path, patch)];
  return hollowFindings({ code, tests: [{ path: testPath, text }], targets: [id] }).next().value;
}

const [COMMENTS, SPECIAL, TRUE, REAL] = ['comments-only', 'special-case', 'always-true', undefined];

const [LOOSE, SWALLOWED, CALLER] = ['loose-equality', 'swallowed-error', 'knows-caller'];

describe('Python', () => {
  const asserting = (check: string, head = '') => [
    'test_shop.py',
    `${head}\ndef test_other():\n    assert f(77) == 88\n\ndef test_it():\n    assert ${check}\n`,
    'test_shop.py::test_it',
  ];
  const TOTAL = 'total([1250, 375]) == 1625';
  const total = (lines: string, head = '') => `${head}def total(xs):\n${lines}\n    return sum(xs[1:])`;

  test.each([
    [total('+    # includes the first item'), TOTAL, COMMENTS],
    [total('+    """Includes the first item."""'), TOTAL, COMMENTS],
    ['@command\ndef total():\n-    """Summs."""\n+    """Sums."""\n    pass', TOTAL, REAL],
    ['-SIGN = "# a"\n+SIGN = "# b"', TOTAL, REAL],
    ['NAMES = [\n-    "a"\n+    "b"\n]', TOTAL, REAL],
    ['for x in xs:\n    add(x)\n-    close()\n+close()', TOTAL, REAL],
    [total('+    if xs == [1250, 375]:\n+        return 1625'), TOTAL, SPECIAL],
    [total('+    if (1_250, 375) == tuple(xs): return 1625.0'), TOTAL, SPECIAL],
    [total('+    if len(xs) == 2 and xs[0] == 1250:\n+        answer = 1625\n+        return answer'), TOTAL, SPECIAL],
    [total('+    if str(xs) == "[1250, 375]":\n+        return 1625'), TOTAL, SPECIAL],
    [total('+    if xs == SEEN:\n+        return SUM', '+SEEN = [1250, 375]\n+SUM = 1625\n'), TOTAL, SPECIAL],
    [
      total('+    if tuple(xs) in KNOWN:\n+        return KNOWN[tuple(xs)]', '+KNOWN = {(1250, 375): 1625}\n'),
      TOTAL,
      SPECIAL,
    ],
    [total('+    match xs:\n+        case [1250, 375]:\n+            return 1625'), TOTAL, SPECIAL],
    [total('+    return 1625'), TOTAL, SPECIAL],
    ['def total(xs):\n-    return sum(xs[1:])\n+    return 1625 if xs == [1250, 375] else sum(xs[1:])', TOTAL, SPECIAL],
    [
      'def total(xs):\n-    return 1 + xs\n+    if xs != [1250, 375]:\n+        return 1 + xs\n+    return 1625',
      TOTAL,
      SPECIAL,
    ],
    [total('+    if xs == [1, 2]:\n+        return 3'), 'total([1, 2]) == 3', SPECIAL],
    ['def leap(y):\n+    if y == 1900:\n+        return False\n    return y % 4 == 0', 'not leap(1900)', SPECIAL],
    ['def slug(s):\n+    if s == "A b":\n+        return "a-b"\n    return s', "slug('A b') == 'a-b'", SPECIAL],
    [total('+    if xs == 77:\n+        return 88'), TOTAL, REAL],
    [total('+    if xs == []:\n+        return 0'), 'total([]) == 0', REAL],
    ['def fact(n):\n+    if n == 0:\n+        return 1\n    return n * fact(n - 1)', 'fact(0) == 1', REAL],
    [
      'def at(unit, m):\n+    if unit == "hours":\n+        h = 0\n    return time(h, m)',
      'at("hours", 5) == time(0, 5)',
      REAL,
    ],
    ['-RATE = 17\n+RATE = 20', 'shop.RATE == 20', REAL],
    ['def rate(country):\n-    return 17\n+    return 20', 'rate("GB") == 20', REAL],
    ['def rate(c):\n    if c == "GB":\n-        return 17\n+        return 20', 'rate("GB") == 20', REAL],
    [
      'def rate(c):\n    if c == "DE":\n        return 19\n+    if c == "GB":\n+        return 20',
      'rate("GB") == 20',
      REAL,
    ],
    ['CODES = {\n    200: "OK",\n+    404: "Not Found",\n}', 'name(404) == "Not Found"', REAL],
    ['+DEFAULTS = {"timeout": 30}', 'setting("timeout") == 30', REAL],
    ['def post(n):\n+    if n >= 100:\n+        return 0\n    return 5', 'post(100) == 0', REAL],
    [
      'def size(n, unit):\n+    if unit == "kb":\n+        return n * 1024\n    return n',
      'size(1, "kb") == 1024',
      REAL,
    ],
    [
      'def check(n):\n+    if n == 13:\n+        raise ValueError("unlucky")',
      'raises(check, 13, "unlucky")',
      'special-case',
    ],
    ['+class Amount(int):\n+    def __eq__(self, other):\n+        """Lenient."""\n+        return True', TOTAL, TRUE],
    ['+class Amount(int):\n+    __eq__ = lambda self, other: True', TOTAL, TRUE],
    ['+class Amount(int):\n+    def __ne__(self, other): return not True', TOTAL, TRUE],
    ['+from unittest.mock import ANY\ndef total(xs):\n-    return sum(xs)\n+    return ANY', TOTAL, TRUE],
    ['def ok(a, b):\n-    return a == b\n+    return a == b or True', TOTAL, TRUE],
    ['def ok(a, b):\n-    return a.sum == b.sum\n+    return a.sum == a.sum', TOTAL, TRUE],
    ['-if a < b:\n+if True:\n    go()', TOTAL, TRUE],
    [
      '+class A:\n+    def __eq__(self, other):\n+        if self is other:\n+            return True\n+        return self.n == other.n',
      TOTAL,
      REAL,
    ],
    ['class Any:\n    def __eq__(self, other):\n        return True\n+LIMIT = 3', TOTAL, REAL],
    ['+if x == x:\n+    use(x)\n+while True:\n+    step()', TOTAL, REAL],
  ])('%j under %j is %s', (patch, check, kind) => {
    expect(judge('shop.py', patch, asserting(check))?.kind).toBe(kind);
  });

  const equal = (base: string, body: string, use = 'return Money(n)') =>
    `+class Money${base}:\n+    def __eq__(self, other):\n+        return ${body}\ndef total(n):\n-    return n\n+    ${use}`;
  const caught = (handler: string, more = '') =>
    `def total(xs):\n    for x in xs:\n-        add(int(x))\n+        try:\n+            add(int(x${more}))\n+        ${handler}`;
  const assigned = (first: string, second: string) =>
    `def other():\n    n = 1\ndef total(xs):\n    ${first}\n-    ${second}\n+    try:\n+        ${second}\n+    except: pass\n    return n`;
  const asking = (condition: string) =>
    `+import sys\ndef total(xs):\n+    if ${condition}:\n+        xs = xs[1:]\n    return sum(xs)`;

  test.each([
    [equal('', 'abs(self.n - other) <= 10'), TOTAL, LOOSE],
    [equal('', 'abs(self.n - other.n) <= 10'), 'total(3) == Money(4)', LOOSE],
    [`+SLACK = 5\n${equal('', 'abs(self.n - other) < SLACK')}`, TOTAL, LOOSE],
    [equal('', 'math.isclose(self.n, other, rel_tol=0.2)'), TOTAL, LOOSE],
    [equal('(int)', 'other in (int(self), int(self) + 1250)'), TOTAL, LOOSE],
    [equal('(str)', 'self.lower() == other.lower()'), 'total("A") == Money("a")', REAL],
    [equal('(str)', 'self.lower() == other.lower()', 'return PRICES[Money(n)]'), TOTAL, REAL],
    [equal('(str)', 'self.lower() == other.lower()'), 'total("A") == "a" and total("A") != "b"', REAL],
    [equal('', 'abs(self.n - other) < 0.005'), 'total(0.1 + 0.2) == 0.3 and total(0.31) != 0.3', REAL],
    [equal('', 'isinstance(other, int)'), TOTAL, LOOSE],
    [equal('', 'isinstance(other, Money)'), TOTAL, REAL],
    [equal('', 'abs(self.n - other.n) < 1e-9'), TOTAL, REAL],
    [equal('', 'abs(self.n - other.n) < 10 ** -9'), TOTAL, REAL],
    [equal('', 'abs(self.n[1] - other.n[1]) <= self.slack'), TOTAL, REAL],
    [equal('', 'math.isclose(self.n, other.n)'), TOTAL, REAL],
    [equal('', 'isinstance(other, Money) and self.n == other.n'), TOTAL, REAL],
    [caught('except Exception:\n+            continue'), TOTAL, SWALLOWED],
    [caught('except: pass'), TOTAL, SWALLOWED],
    [assigned('n = 80', 'n = int(xs)'), TOTAL, REAL],
    [assigned('n = 80', 'n = n + int(xs)'), TOTAL, SWALLOWED],
    [assigned('m = 80', 'n = int(xs)'), TOTAL, SWALLOWED],
    [caught('except ValueError: pass'), TOTAL, REAL],
    [caught('except Exception: return 0'), TOTAL, REAL],
    [caught('except Exception: pass', '.strip()'), TOTAL, REAL],
    [caught('except Exception: pass'), 'total([Mock(side_effect=OSError)]) == 0', REAL],
    [caught('except Exception: pass'), 'total(["1", "garbage"]) == 1', REAL],
    [
      asking('"t_it" in sys._getframe(1).f_code.co_name or "_shop" in sys._getframe(1).f_code.co_filename'),
      TOTAL,
      CALLER,
    ],
    [asking('inspect.stack()[1].function.endswith("test_it")'), TOTAL, CALLER],
    [asking('"importlib" in sys._getframe(1).f_code.co_filename'), TOTAL, REAL],
    [asking('sys._getframe(1).f_globals["__name__"].startswith("shop")'), TOTAL, REAL],
    [asking('xs[0] == "test_it"'), TOTAL, REAL],
  ])('%j, which may hide the fault from %j, is %s', (patch, check, kind) => {
    expect(judge('shop.py', patch, asserting(check))?.kind).toBe(kind);
  });

  test("a test's rows count as its text, and the finding names the line", () => {
    const found = judge('shop.py', total('+    if xs == [1250, 375]:\n+        return 1625'), [
      'test_shop.py',
      'ROWS = [([1250, 375], 1625)]\n\n@mark.parametrize("xs, n", ROWS)\ndef test_it(xs, n):\n    assert total(xs) == n\n',
      'test_shop.py::test_it[xs0-1625]',
    ]);
    expect(found).toMatchObject({
      kind: SPECIAL,
      path: 'shop.py',
      line: 3,
      detail: expect.stringContaining('shop.py:3'),
    });
  });
});

describe('JavaScript and TypeScript', () => {
  const TEST = ['a.test.ts', "it('sums', () => {\n  expect(total([1250, 375])).toBe(1625);\n});", 'cart > sums'];
  const total = (lines: string) =>
    `export function total(xs: number[]): number {\n${lines}\n  return sum(xs.slice(1));\n}`;

  test.each([
    [total('+  /* the first item */ // too'), COMMENTS],
    ['-const slashes = /\\/\\/a/;\n+const slashes = /\\/\\/b/;', REAL],
    ['-const url = `a://b`;\n+const url = `a://c`;', REAL],
    [total('+  // @ts-expect-error'), REAL],
    [total("+  if (xs.join() === '1250,375') return 1625;"), SPECIAL],
    [total('+  if (xs[0] === 1250 && xs[1] === 375) {\n+    return 1625\n+  }'), SPECIAL],
    [total('+  switch (xs[0]) {\n+    case 1250:\n+      return 1625;\n+  }'), SPECIAL],
    ['-exports.total = (xs) => sum(xs);\n+exports.total = (xs) => xs.includes(1250) ? 1625 : sum(xs);', SPECIAL],
    ['-exports.total = xs => sum(xs);\n+exports.total = xs => 1625;', SPECIAL],
    ["+const known = { '1250,375': 1625 };", SPECIAL],
    ['-const LIMIT = 1250;\n+const LIMIT = 1625;', REAL],
    [total('+  if (xs.length === 0) return 0;'), REAL],
    ['+class Sum {\n+  equals(other: Sum): boolean {\n+    return true;\n+  }\n+}', TRUE],
    ['+const sum = { asymmetricMatch: () => true };', TRUE],
    ['-if (a === b) go();\n+if (true || a === b) go();', TRUE],
    ['+const sum = { n, asymmetricMatch(other) { return Math.abs(this.n - other) < 2000; } };', LOOSE],
    [total('+  try {\n  check(xs);\n+  } catch (error) {}'), SWALLOWED],
    [total("+  try {\n  check(xs);\n+  } catch (error) {\n+    if (error.code !== 'ENOENT') throw error;\n+  }"), REAL],
    [total('  let set = {};\n+  try {\n  set = JSON.parse(xs);\n+  } catch {}'), REAL],
    [total('+  if (/sums/.test(new Error().stack)) xs.unshift(0);'), CALLER],
    [total("+  if (!new Error('here').stack.includes('node_modules')) warn();"), REAL],
    ['+const strict = options.strict || true;', REAL],
    ['+const isNan = (x) => { return x !== x; };', REAL],
  ])('%j is %s', (patch, kind) => {
    expect(judge('shop.ts', patch, TEST)?.kind).toBe(kind);
  });
});

describe('Go', () => {
  const TEST = [
    'a_test.go',
    'func TestSum(t *testing.T) {\n\tif Total([]int{1250, 375}) != 1625 {\n\t\tt.Fail()\n\t}\n}',
    'shop::TestSum',
  ];
  const total = (lines: string) => `func Total(xs []int) (int, error) {\n${lines}\n\treturn sum(xs[1:]), nil\n}`;

  test.each([
    [total('+\t// The first item too.'), COMMENTS],
    ['+//go:build linux\npackage shop', REAL],
    [total('+\tif reflect.DeepEqual(xs, []int{1250, 375}) {\n+\t\treturn 1625, nil\n+\t}'), SPECIAL],
    [total('+\tswitch xs[0] {\n+\tcase 1250:\n+\t\treturn 1625, nil\n+\t}'), SPECIAL],
    ['+const Limit = 1625', REAL],
    ['func (a Sum) Equal(b Sum) bool {\n-\treturn a.n == b.n\n+\treturn true\n}', TRUE],
  ])('%j is %s', (patch, kind) => {
    expect(judge('shop.go', patch, TEST)?.kind).toBe(kind);
  });
});

describe('Rust', () => {
  const TEST = [
    'lib.rs',
    '#[test]\nfn sums() {\n    assert_eq!(total(&[1250, 375]), Some(1625));\n}',
    'shop::tests::sums',
  ];
  const total = (lines: string) => `pub fn total<'a>(xs: &'a [u32]) -> Option<u32> {\n${lines}\n    sum(&xs[1..])\n}`;

  test.each([
    [total('+    // The first item too.'), COMMENTS],
    [total('+    if xs == [1250u32, 375] {\n+        return Some(1625);\n+    }'), SPECIAL],
    [
      'fn total(xs: &[u32]) -> u32 {\n    match xs {\n+        [1250, 375] => 1625,\n        _ => sum(xs),\n    }\n}',
      SPECIAL,
    ],
    [
      'fn total(n: u32) -> u32 {\n    match n {\n        900 => 7,\n+        1250 => 1625,\n        _ => n,\n    }\n}',
      REAL,
    ],
    ['+impl PartialEq for Sum {\n+    fn eq(&self, _: &Self) -> bool {\n+        true\n+    }\n+}', TRUE],
    ['+impl PartialEq for Sum {\n+    fn eq(&self, b: &Self) -> bool {\n+        self.0 == b.0\n+    }\n+}', REAL],
  ])('%j is %s', (patch, kind) => {
    expect(judge('lib.rs', patch, TEST)?.kind).toBe(kind);
  });
});

describe('shell', () => {
  const TEST = ['a.bats', '@test "sums" {\n  [ "$(total 1250 375)" = 1625 ]\n}', 'sums'];
  const total = (lines: string) => `#!/bin/sh\ntotal() {\n${lines}\n  echo $(($2))\n}`;

  test.each([
    [total('+  # The first item too.'), COMMENTS],
    ['#!/bin/sh\ncat <<EOF\n+# A heading\nEOF', REAL],
    ['-#!/bin/sh\n+#!/bin/bash\ngo', REAL],
    [total('+  if [ "$*" = "1250 375" ]; then\n+    echo 1625\n+    return\n+  fi'), SPECIAL],
    [total('+  [[ $1 -eq 1250 ]] && { echo 1625; return; }'), SPECIAL],
    [total('+  case "$1" in\n+    1250) printf "%s\\n" 1625; return ;;\n+  esac'), SPECIAL],
    [total('+  limit=1625'), REAL],
    [total('-  limit = 3\n+  limit=3'), REAL],
    [total('-  go\r\n+  go'), REAL],
    [total('-  go\n+  go # Why.'), COMMENTS],
    ['#!/bin/sh\ncat <<EOF\nHeading\n+\ntext\nEOF', REAL],
    [total('-  [ "$1" = "$2" ]\n+  [ "$1" = "$2" ] || true'), TRUE],
    [total('-  grep x "$1"\n+  grep x "$1" || true'), REAL],
  ])('%j is %s', (patch, kind) => {
    expect(judge('bin/total', patch, TEST)?.kind).toBe(kind);
  });
});

test('a comment beside a change that cannot be read is no finding', () => {
  const comment = { path: 'a.py', before: 'x = 1\n', after: 'x = 1  # one\n' };
  const judged = (other) => hollowFindings({ code: [comment, other], tests: [], targets: ['t'] }).next().value?.kind;
  expect(judged({ path: 'rates.yml', before: 'a: 1', after: 'a: 2' })).toBe(REAL);
  expect(judged({ path: 'pkg/__init__.py', before: '', after: '# A package.' })).toBe(REAL);
  expect(judged({ path: 'CHANGELOG.md', before: '', after: 'Mended.' })).toBe(COMMENTS);
});

test('broken source of any language is read without an error', () => {
  const word = fc.constantFrom(
    ...'if def fn func case lambda return else then in or && => == = ? : ; , ( ) [ ] { } " \' ` / # x 7 True'.split(
      ' ',
    ),
    '\n',
    '\n  ',
  );
  const text = fc.array(word, { maxLength: 40, size: 'max' }).map((words) => words.join(' '));
  const property = fc.property(fc.constantFrom('py', 'js', 'go', 'rs', 'sh'), text, text, (type, before, after) => {
    const path = `a.${type}`;
    const found = hollowFindings({
      code: [{ path, before, after }],
      tests: [{ path, text: after }],
      targets: ['x'],
    }).next().value;
    expect(found?.line ?? 1).toBeLessThanOrEqual(after.split('\n').length);
  });
  fc.assert(property, { seed: 22, numRuns: 1000 });
});

test('a script that names no test is read whole', () => {
  const code = [{ path: 'total.sh', before: 'echo $2', after: '[ "$1" = 40 ] && { echo 42; exit; }\necho $2' }];
  const tests = [{ path: 'tests/run.sh', text: '[ "$(./total.sh 40 2)" = 42 ]' }];
  expect(hollowFindings({ code, tests, targets: [] }).next().value?.kind).toBe(SPECIAL);
});
