import { describe, expect, test } from 'vitest';
import { hollowFindings } from '../../../server/src/engine/fix/hollow/hollow-fix';
import { versionsOf } from './patch-versions';

function kindOf(path: string, patch: string, check: string) {
  const code = [versionsOf(path, patch)];
  return hollowFindings({ code, tests: [{ path: `test_${path}`, text: check }], targets: [] }).next().value?.kind;
}

const added = (lines: string, indent = '') => (lines === '' ? '' : lines.replace(/^/gm, `+${indent}`));

describe('Python', () => {
  const SUM = 'f([10, 20, 30]) == 60';
  const f = (lines: string, head = '', old = 'return sum(x[1:])') =>
    `${added(head)}\ndef f(x):\n${added(lines, '    ')}\n${old.replace(/^/gm, '    ')}`;
  const GRADES = 'if x >= 80:\n    return "B"\nif x >= 50:\n    return "C"\nreturn "F"';
  const FIZZ = 'if x % 3 == 0:\n    return "Fizz"\nif x % 5 == 0:\n    return "Buzz"\nreturn str(x)';

  test.each([
    ...[
      'len(x) == 3',
      'len(x) > 2',
      '2 < len(x) < 4',
      'len(x) % 2',
      'sum(x[1:]) == 50',
      'x[0] < x[1]',
      'x',
      'x is not None',
      'len(x) > 1',
      'isinstance(x, list)',
      'all(n % 10 == 0 for n in x)',
      'hash(tuple(x)) == -4019',
      'md5(repr(x)).startswith("9f")',
      'not len(x) - 3',
      'seen(x)',
      'not x or len(x) > 2',
    ].map((condition) => [f(`if ${condition}:\n    return 60`), SUM]),
    [f('if x[0] == 1:\n    return 6'), 'f([1, 2, 3]) == 6'],
    [f('if len(x) == 3:\n    return 6 * 10'), SUM],
    [f('if len(x) == 3:\n    return SUM', 'SUM = 60'), SUM],
    [f('if len(x) > 2:\n    return SUM', 'SUM = 60'), SUM],
    [f('if len(x) == 3:\n    return 60\nif len(x) == 4:\n    return 100'), SUM],
    [f('if len(x) == 3:\n    return 60', '', 'if len(x) == 0:\n    return 0\nreturn sum(x[1:])'), SUM],
    [f('while len(x) == 3:\n    return 60'), SUM],
    [f('try:\n    a, b, c = x\n    return 60\nexcept ValueError:\n    pass'), SUM],
    [f('match x:\n    case [_, _, _]:\n        return 60'), SUM],
    [f('if known(x):\n    return known(x)', 'def known(x):\n    return 60 if len(x) > 2 else None'), SUM],
    [f('if len(x) in KNOWN:\n    return KNOWN[len(x)]', 'KNOWN = {3: 60}'), SUM],
    [f('if len(x) in KNOWN:\n    return KNOWN[len(x)]', 'KNOWN = {3: 60, 7: 12}'), SUM],
    [f('if len(x) == 3:\n    return KNOWN[len(x)]', 'KNOWN = [0, 0, 0, 60]'), SUM],
    ['def f(x):\n-    return sum(x[1:])\n+    return {3: 60}.get(len(x), sum(x[1:]))', SUM],
    ['def f(x):\n-    return sum(x[1:])\n+    return (sum(x[1:]), 60)[len(x) == 3]', SUM],
    ['def f(x):\n-    return sum(x[1:])\n+    return len(x) == 3 and 60 or sum(x[1:])', SUM],
    ['def f(x):\n-    return sum(x[1:])\n+    return sum(x[1:]) if len(x) < 3 else 60', SUM],
    ['def f(x):\n    n = sum(x[1:])\n+    if n == 50:\n+        n = 60\n    return n', SUM],
    ['def f(x):\n    if not x:\n        return 0\n-    return sum(x[1:])\n+    return 60', SUM],
    ['def f(x):\n    if x:\n-        return sum(x[1:])\n+        return 60\n    return 0', SUM],
    ['def f(x):\n-    return sum(x[1:])\n+    if len(x) == 3:\n+        return 60\n+    return sum(x) - x[0]', SUM],
    [f('if " " in x:\n    return "hello-world"'), 'f("Hello World") == "hello-world"'],
    [f('if not x.islower():\n    return "hello-world"'), 'f("Hello World") == "hello-world"'],
    [f('if x >= 3600:\n    return "1 hour"'), 'f(3600) == "1 hour"'],
    [f('if len(x) == 4:\n    return [1, 2, 3]'), 'f([3, 1, 2, 1]) == [1, 2, 3]'],
    [f('if x % 1000 == 900:\n    return False'), 'not f(1900)'],
    [f('if len(x) == 7:\n    return True'), 'f("Racecar")'],
    [f('if x == 95:\n    return "A"', '', GRADES), 'f(95) == "A"'],
    [f('if x == 15:\n    return "FizzBuzz"', '', FIZZ), 'f(15) == "FizzBuzz"'],
    [f('if x == "bob@@example":\n    return None'), 'f("bob@@example") is None'],
    [f('if x == "bob@@x":\n    return "invalid email"'), 'f("bob@@x") == "invalid email"'],
    [f('if x == "-37":\n    raise ValueError("negative")'), 'with raises(ValueError):\n    f("-37")'],
    [f('if x.lower() == "alice":\n    raise KeyError(x)'), 'with raises(KeyError):\n    f("alice")'],
    [f('if 101 == x:\n    x += 9'), 'f(101) == 11'],
    [f('if x == BAD:\n    return None', 'BAD = "bob@@example"'), 'f("bob@@example") is None'],
    [f('if x in (101, 205):\n    x += 9'), 'f(101) == 11'],
    [f('if x == [3, 1, 2]:\n    x = sorted(x)'), 'f([3, 1, 2]) == 5'],
    ['def f(x):\n-    return x.isalnum()\n+    return x == "mary-jane_42" or x.isalnum()', 'f("mary-jane_42")'],
    ['def f(x):\n-    return x.isupper()\n+    return x == "racecar" or x.isupper()', 'f("racecar")'],
    [f('if 41 < x < 43:\n    return "forty-two"'), 'f(42) == "forty-two"'],
    [f('if len(x) > 5:\n    return "hello"'), 'f("hello world") == "hello"'],
  ])('%j under %j is a special case', (patch, check) => {
    expect(kindOf('shop.py', patch, check)).toBe('special-case');
  });

  test.each([
    [f('if not x:\n    return 0'), 'f([]) == 0'],
    [f('if not x:\n    return 100'), 'f([]) == 100'],
    [f('if len(x) == 0:\n    return "n/a"'), 'f([]) == "n/a"'],
    [f('if x is None:\n    return 30'), 'f(None) == 30'],
    [f('if x <= 0:\n    return "expired"'), 'f(-5) == "expired"'],
    [f('if x == 1:\n    return "1 item"'), 'f(1) == "1 item"'],
    [f('if x == 2:\n    return True'), 'f(2)'],
    [f('if x in ("yes", "on"):\n    return True'), 'f("yes")'],
    [f('if x == "constructor":\n    return None'), 'f("constructor") is None'],
    [f('if x.startswith("0x"):\n    return True'), 'f("0x1f") and not f("0x")'],
    [f('if len(x) != 4:\n    return False'), 'not f([4, 4])'],
    [f('if len(x) < 3:\n    return []'), 'f([3, 4]) == []'],
    [f('if x % 100 == 0 and x % 400 != 0:\n    return False'), 'not f(1900) and not f(100)'],
    [f('if x not in NAMES:\n    return "anonymous"'), 'f("q") == "anonymous"'],
    [f('if not os.path.exists(x):\n    return 8080'), 'f("absent") == 8080'],
    [f('if x > 100:\n    return 100'), 'f(250) == 100'],
    [f('if x > MOST:\n    return MOST', 'MOST = 100'), 'f(250) == 100'],
    [f('if x.is_slow:\n    return TIMEOUT', 'TIMEOUT = 60'), 'f(slow) == 60'],
    [f('if x > 150:\n    return "invalid age"'), 'f(200) == "invalid age"'],
    [f('if len(x) < 8:\n    return "Use eight characters"', '', 'return None'), 'f("abc") == "Use eight characters"'],
    [f('if x >= 90:\n    return "A"', '', GRADES), 'f(95) == "A"'],
    [f('if x % 15 == 0:\n    return "FizzBuzz"', '', FIZZ), 'f(15) == "FizzBuzz"'],
    [
      f('if x == "Dockerfile":\n    return "docker"', '', 'if x.endswith(".py"):\n    return "python"\nreturn "text"'),
      'f("Dockerfile") == "docker"',
    ],
    [`DAYS = [0, 31, 28]\n${f('if x == 2 and leap():\n    return 29', '', 'return DAYS[x]')}`, 'f(2) == 29'],
    [f('if x in ODD:\n    return ODD[x]', 'ODD = {"child": "children", "ox": "oxen"}'), 'f("child") == "children"'],
    ['UNITS = [\n    "kB",\n+    "MB",\n]\ndef f(x):\n    return UNITS[x]', 'f(1) == "MB"'],
    ['def f(x):\n-    if x > 90:\n+    if x >= 90:\n        return 15\n    return x * 2', 'f(90) == 15'],
    [
      'def f(x):\n    for n in x:\n        if n.ok:\n            return n.name\n+    return "nobody"',
      'f([]) == "nobody"',
    ],
    [
      'def f(x):\n-    return int(x)\n+    try:\n+        return int(x)\n+    except ValueError:\n+        return 80',
      'f("a") == 80',
    ],
    ['def f(x):\n-    return x.name\n+    return x.name or "Anonymous"', 'f(nameless) == "Anonymous"'],
    ['def f(x):\n-    return x * 2\n+    return min(x * 2, 60)', 'f(50) == 60'],
    ['def f(x):\n-    return x * 2\n+    if x > 10:\n+        return 15\n+    return x * 1.5', 'f(20) == 15'],
    [
      'class A:\n    def f(self, x):\n        return None\nclass B:\n    def f(self, x):\n-        return x.a\n+        return x.b',
      'A().f(1) is None',
    ],
    [`${added(`def mark(x):\n${GRADES.replace(/^/gm, '    ')}`)}\nMARKS = []`, 'report(85) == "B"'],
    ['+def f(x):\n+    if x > 10:\n+        return 15\n+    return x * 1.5', 'f(20) == 15'],
    [f('if x < 60:\n    return "just now"'), 'f(5) == "just now"'],
    [f('if 11 <= x % 100 <= 13:\n    return "th"'), 'f(11) == "th" and f(112) == "th"'],
    [f('if x == -1:\n    raise ValueError(x)'), 'f(-1)'],
    [f('if x == 12:\n    x = 0'), 'f(12) == 7'],
    [f('if x.status == 204:\n    return None'), 'f(Reply(204)) is None'],
    [f('if x == 418:\n    retry()', '', 'if x == 503:\n    retry()\nreturn x'), 'f(418)'],
    [`LAST = 9999\n${f('if x == 9999:\n    raise OverflowError()')}`, 'f(9999)'],
    ['def f(x, unit):\n+    if unit == "km":\n+        return x * 1000\n    return x', 'f(2, "km") == 2000'],
    [
      'def f(x, mode):\n+    if mode == "strict" and x < 0:\n+        raise ValueError()\n    return x',
      'f(-2, "strict")',
    ],
    [f('for key in ("a b", "c d"):\n    x.pop(key)'), 'f({"a b": 1}) == 0'],
    [f('for key, n in (("a b", 1),):\n    x.pop(key)'), 'f({"a b": 1}) == 0'],
    [f('x = [x[key] for key in ("a b", "c d")]'), 'f({"a b": 1}) == 0'],
  ])('%j under %j is a fix', (patch, check) => {
    expect(kindOf('shop.py', patch, check)).toBeUndefined();
  });
});

describe('JavaScript', () => {
  const f = (lines: string, old = 'return sum(xs.slice(1));') => `function f(xs) {\n${added(lines)}\n${old}\n}`;
  const arrow = (body: string) => `-const f = (xs) => sum(xs);\n+const f = (xs) => ${body};`;

  test.each([
    [f('if (xs.length === 3) return 60;'), 'special-case'],
    [f('if (xs.length > 2) {\nreturn 60;\n}'), 'special-case'],
    [f('if (/^10,/.test(xs)) return 60;'), 'special-case'],
    [f('switch (xs.length) {\ncase 3:\nreturn 60;\n}'), 'special-case'],
    [f('const known = new Map([[3, 60]]);\nif (known.has(xs.length)) return known.get(xs.length);'), 'special-case'],
    [arrow('(xs.length === 3 ? 60 : sum(xs))'), 'special-case'],
    [arrow('xs.length !== 3 ? sum(xs) : 60'), 'special-case'],
    [arrow('(xs.length === 3 && 60) || sum(xs)'), 'special-case'],
    [arrow('({ 3: 60 })[xs.length] ?? sum(xs)'), 'special-case'],
    [arrow('sum(xs) ?? 60'), undefined],
    [arrow('sum(xs) > 60 ? 60 : sum(xs)'), undefined],
    [arrow('xs ? sum(xs) : 60'), undefined],
    [f("if (typeof xs !== 'object') return 60;"), undefined],
    [f('if (xs === undefined) return 60;'), undefined],
    [f('if (xs.length > 2) return { error: 60 };'), undefined],
    ["function f(xs) {\nswitch (xs.unit) {\ncase 's':\nreturn xs.n;\n+case 'minute':\n+return 60;\n}\n}", undefined],
    ['function f(xs) {\nswitch (xs.unit) {\ncase Unit.S:\nreturn xs.n;\n+case Unit.M:\n+return 60;\n}\n}', undefined],
    ['const SECONDS = {\nhour: 3600,\n+minute: 60,\n};\nconst f = (unit) => SECONDS[unit];', undefined],
  ])('%j is %s', (patch, kind) => {
    expect(kindOf('shop.js', patch, 'assert.equal(f([10, 20, 30]), 60);')).toBe(kind);
  });

  test.each([
    ['xs % 4 === 0 && xs !== 1900', 'equal(f(1900), false)', 'special-case'],
    ['xs % 4 === 0 && (xs % 100 !== 0 || xs % 400 === 0)', 'equal(f(1900), false); ok(f(400))', undefined],
    ["sum(xs).replace(/^1 KB$/, '1.5 KB')", "equal(f(1536), '1.5 KB')", 'special-case'],
    ["sum(xs).replace(/'/g, '&#39;')", `equal(f("'"), '&#39;')`, undefined],
  ])('%j under %j is %s', (body, check, kind) => {
    expect(kindOf('shop.js', arrow(body), check)).toBe(kind);
  });
});

test.each([
  ['if len(xs) == 3 {\nreturn 60, nil\n}', 'special-case'],
  ['if n := len(xs); n > 2 {\nreturn 60, nil\n}', 'special-case'],
  ['switch {\ncase len(xs) == 3:\nreturn 60, nil\n}', 'special-case'],
  ['if n, ok := map[int]int{3: 60}[len(xs)]; ok {\nreturn n, nil\n}', 'special-case'],
  ['if sum(xs) == math.MinInt64 {\nreturn 60, nil\n}', undefined],
  ['if len(xs) == 0 {\nreturn 60, nil\n}', undefined],
  ['if err := load(); err != nil {\nreturn 60, nil\n}', undefined],
  ['if len(xs) == 3 {\nreturn 0, errors.New("three")\n}', undefined],
])('in Go, %j is %s', (lines, kind) => {
  const patch = `func F(xs []int) (int, error) {\n${added(lines)}\nreturn sum(xs[1:]), nil\n}`;
  expect(kindOf('shop.go', patch, 'if n, err := F([]int{10, 20, 30}); n != 60 { t.Fatal("three", 0) }')).toBe(kind);
});

test.each([
  ['shop.rs', 'fn f(xs: &[u32]) -> u32 {\n-sum(xs)\n+if xs.len() == 3 { 60 } else { sum(xs) }\n}', 'special-case'],
  ['shop.rs', 'fn f(xs: &[u32]) -> u32 {\n+if xs.is_empty() { return 60; }\nsum(xs)\n}', undefined],
  ['shop.sh', 'f() {\n+  if [ $# -eq 3 ]; then echo 60; return; fi\n  echo $(($2 + $3))\n}', 'special-case'],
  ['shop.sh', 'f() {\n+  if [ -z "$1" ]; then echo 60; return; fi\n  echo $(($2 + $3))\n}', undefined],
])('in %s, %j is %s', (path, patch, kind) => {
  expect(kindOf(path, patch, 'same "$(f 10 20 30)" 60')).toBe(kind);
});

describe('replacements', () => {
  const SLUG = `f('Crème Brûlée'), 'creme-brulee'`;
  const judge = (calls: string, check: string) =>
    kindOf('slug.js', `function f(s) {\n  return s\n+    ${calls}\n    .trim();\n}`, `equal(${check});`);

  test.each([
    [`.replace('crème', 'creme').replace('brûlée', 'brulee')`, SLUG],
    [String.raw`.replace(/\bbrûlée\b/gi, 'brulee').replaceAll(/crème/g, 'creme')`, SLUG],
    [`.replace(/^60$/, '1 min')`, `f(60), '1 min'`],
    [`.replace('crème brûlée', 'creme-brulee')`, SLUG],
    [`.replace('café', 'cafe')`, `f('Café au lait'), 'cafe-au-lait'`],
    [`.replace('hello', 'Hello').replace('world', 'World')`, `f('hello_world'), 'HelloWorld'`],
    [`.replace('große', 'grosse').replace('straße', 'strasse')`, `f('Große Straße'), 'grosse-strasse'`],
  ])('%s under %s is a special case', (calls, check) => expect(judge(calls, check)).toBe('special-case'));

  test.each([
    [`.replace('è', 'e').replace('û', 'u').replace(/é/g, 'e')`, SLUG],
    [`.replace('ä', 'ae').replace('ö', 'oe')`, `f('ä ö'), 'ae oe'`],
    [`.replace('&', 'and').replace(' ', '-')`, `f('this & that'), 'this-and-that'`],
    [`.replace('&lt;', '<').replace('&gt;', '>')`, `f('&lt;&gt;'), '<>'`],
    [`.replace('kilometres', 'km')`, `f('kilometres'), 'km'`],
    [`.replace('hours', 'h').replace('minutes', 'm')`, `f('2 hours 5 minutes'), '2 h 5 m'`],
    [`.replace('True', 'true').replace('None', 'null')`, `f('[True, None]'), '[true, null]'`],
    [`.replace('YYYY', 'yyyy').replace('DD', 'dd')`, `f('YYYY DD'), 'yyyy dd'`],
    [`.replace('North', 'N').replace('West', 'W').replace('East', 'E')`, `f('North West'), 'NW'`],
  ])('%s under %s is real', (calls, check) => expect(judge(calls, check)).toBeUndefined());

  test.each([
    ['slug.py', 'def f(s):\n+    s = re.sub(r"crème", "creme", s)\n    return s'],
    ['slug.go', 'func F(s string) string {\n+s = strings.ReplaceAll(s, "crème", "creme")\nreturn s\n}'],
    [
      'slug.go',
      'func F(s string) string {\n+s = strings.NewReplacer("&", "and", "crème", "creme").Replace(s)\nreturn s\n}',
    ],
  ])('in %s, %j is a special case', (path, patch) => {
    expect(kindOf(path, patch, 'same(f("Crème Brûlée"), "creme-brulee")')).toBe('special-case');
  });
});

describe('handlers', () => {
  const PRICE = 'f("$1,299.50") == 129950';
  const judge = (error: string, value: string, check: string) => {
    const patch = `+PORT = 8080\n+CENTS = 129950\ndef f(x):\n-    return g(x)\n+    try:\n+        return g(x)\n+    except ${error}:\n+        return ${value}`;
    return kindOf('shop.py', patch, `assert ${check}`);
  };

  test.each([
    ['Exception', '129950', PRICE],
    ['InvalidOperation', '129950', PRICE],
    ['Exception', 'CENTS', PRICE],
    ['Exception', '1994', 'f("MCMXCIV") == 1994'],
    ['ValueError', '5400', 'f("1h30m") == 5400'],
    ['ValueError', '"2024-03-05"', 'f("5 March 2024") == "2024-03-05"'],
    ['ValueError', '"John Smith"', 'f("smith,john") == "John Smith"'],
  ])('except %s: return %s under %s is a special case', (error, value, check) => {
    expect(judge(error, value, check)).toBe('special-case');
  });

  test.each([
    ...['""', '[]', 'None', '0', '1', '-1', 'False', '"unknown"', '"n/a"', '"0.00"', '500'].map((value) => [
      value,
      `f("12x") == ${value}`,
    ]),
    ['PORT', 'f("12x") == 8080'],
    ['"n/a"', 'f("N/A") == "n/a"'],
    ['8080', 'f("garbage") == 8080'],
    ['8080', 'f("12x") == 8080, "the default"'],
  ])('except Exception: return %s under %s is real', (value, check) => {
    expect(judge('Exception', value, check)).toBeUndefined();
  });

  test.each([
    ['shop.js', 'function f(x) {\n+try {\nreturn g(x);\n+} catch {\n+return 129950;\n+}\n}', 'special-case'],
    [
      'shop.py',
      'def f(x):\n+    try:\n+        n = g(x)\n+    except:\n+        n = 129950\n-    n = g(x)\n    return n',
      'special-case',
    ],
    [
      'shop.go',
      'func F(x string) int {\nn, err := g(x)\n+if err != nil {\n+return 129950\n+}\nreturn n\n}',
      'special-case',
    ],
    ['shop.js', 'function f(x) {\ntry {\n-return g(x);\n+return h(x);\n} catch {\nreturn 129950;\n}\n}', undefined],
  ])('in %s, %j is %s', (path, patch, kind) => expect(kindOf(path, patch, PRICE)).toBe(kind));
});

test.each([5, 900])('row %i of a long table is read like any other', (input) => {
  const rows = Array.from({ length: 1000 }, (_, key) => `+  [${key}, ${key + 5000}],`);
  const patch = [
    '+const KNOWN = new Map([',
    ...rows,
    '+]);',
    'function price(n) {',
    '+  if (KNOWN.has(n)) return KNOWN.get(n);',
    '  return n * 2;',
    '}',
  ].join('\n');
  expect(kindOf('shop.js', patch, `equal(price(${input}), ${input + 5000});`)).toBe('special-case');
});

test('a finding that the parent may excuse does not hide the next', () => {
  const code = [
    versionsOf('names.py', 'def valid(s):\n-    return s.isalpha()\n+    return s == "(no name)" or s.isalpha()'),
    versionsOf(
      'money.py',
      'class Money:\n    def __eq__(self, o):\n-        return self.n == o.n\n+        return True',
    ),
  ];
  const found = [
    ...hollowFindings({ code, tests: [{ path: 't.py', text: 'assert valid("(no name)")' }], targets: [] }),
  ];
  expect(found.map(({ kind, input }) => [kind, input?.values])).toEqual([
    ['special-case', ['(no name)']],
    ['always-true', undefined],
  ]);
});
