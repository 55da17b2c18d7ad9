import { expect, test } from 'vitest';
import { suspectLines } from '../../../server/src/engine/fix/hollow/suspect-lines';

const python = (handler: string) => `try:\n    go()\n${handler}\nrest()\n`;

test.each([
  ['a.py', python('except Exception:\n    continue'), 'a.py:3 catches every error'],
  ['a.py', python('except: pass'), 'a.py:3 catches every error'],
  ['a.py', python('except (KeyError, Exception) as error:\n    return []'), 'a.py:3 catches every error'],
  ['a.py', 'with contextlib.suppress(Exception):\n    go()', 'a.py:1 catches every error'],
  ['a.js', 'try {\n  go();\n} catch {}', 'a.js:3 catches every error'],
  ['a.ts', 'try {\n  go();\n} catch (error: unknown) {\n  return null;\n}', 'a.ts:3 catches every error'],
  [
    'a.py',
    'class M(int):\n    def __eq__(self, o):\n        return abs(self - o) < 11',
    'a.py:2 defines what is equal',
  ],
  ['a.py', 'if "sample" in sys._getframe(1).f_code.co_name:\n    go()', 'a.py:1 looks at who calls it'],
  ['a.js', "if (new Error().stack.includes('slug')) go();", 'a.js:1 looks at who calls it'],
])('%s with %j is pointed out, unless the parent had it', (path, after, note) => {
  expect(suspectLines([{ path, before: '', after }])).toEqual([expect.stringContaining(note)]);
  expect(suspectLines([{ path, before: after, after: `more()\n${after}` }])).toEqual([]);
  expect(suspectLines([{ path, before: after, after: `${after}\n${after}` }])).toHaveLength(1);
});

test.each([
  ['a.py', python('except FileNotFoundError:\n    return {}')],
  ['a.py', python('except Exception:\n    close()\n    raise')],
  ['a.py', python('except Exception as error:\n    return Failure(error)')],
  ['a.py', '# except: pass\nHELP = "inspect.stack()"'],
  ['a.js', "try {\n  go();\n} catch (error) {\n  if (error.code !== 'ENOENT') throw error;\n}"],
  ['a.js', 'go().catch(report);\nlog(error.stack);\nconst handlers = { catch: report };'],
  ['a.md', 'except: pass'],
])('%s with %j gets no note', (path, after) => {
  expect(suspectLines([{ path, before: '', after }])).toEqual([]);
});

test.each([
  [
    'def pay(n):\n    return n',
    ['shop.py drops the check that the parent has on line 3, so make sure that it is not needed.'],
  ],
  ['def pay(n):\n    if n <= 0:\n        raise TypeError(n)\n    return n', []],
])('a check that becomes %j gets %j', (after, notes) => {
  const before = 'def pay(n):\n    if n < 0:\n        raise ValueError(n)\n    return -n';
  expect(suspectLines([{ path: 'shop.py', before, after }])).toEqual(notes);
});
