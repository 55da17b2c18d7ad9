import { describe, expect, test, vi } from 'vitest';
import { Language, Parser, Tree } from 'web-tree-sitter';
import { commentLineStart } from '../../../../../server/src/engine/check/syntax/python/comment-line';
import { createPythonParser } from '../../../../../server/src/engine/check/syntax/python/parser';
import { findAll, importsIn, literalText } from '../../../../../server/src/engine/check/syntax/python/walk';
import { textOf } from '../../../../../server/src/engine/text/span';
import { assetPath } from '../../../../../server/src/host/files/assets';
import { loadPythonParser } from '../../../../../server/src/host/python-parser';

const python = await loadPythonParser();

test('the parser is loaded once', async () => {
  expect(await loadPythonParser()).toBe(python);
});

test('comments are real ones, in UTF-16 offsets and without their line end', () => {
  const text = 'a = "😀 # no"  # one\r\nb = """\r\n# no\r\n"""\r\nc = (  # two\r\n 1)\r\n';
  expect(python.parse(text).comments.map((span) => textOf(text, span))).toEqual(['# one', '# two']);
});

test.each([
  [String.raw`"a\tb\x41\\" 'c'`, 'a\tbA\\c'],
  [String.raw`r"a\tb"`, String.raw`a\tb`],
  ['f"{{a}}"', '{a}'],
  ['f"{a}"', undefined],
])('the literal %s is %j', (text, value) => {
  expect(literalText(findAll(python.parse(text).statements, 'string')[0])).toBe(value);
});

test('imported names stand for their full names', () => {
  const { statements } = python.parse('import os.path, a.b as c\ndef f():\n    from d.e import g as h, i\n');
  expect(Object.fromEntries(importsIn(statements))).toEqual({ os: 'os', c: 'a.b', h: 'd.e.g', i: 'd.e.i' });
});

test('a syntax error is a gap, and the statements around it are kept', () => {
  const { gap, statements } = python.parse('a = 1\nb = = 2\nc = 3\n');
  expect(gap).toEqual({ offset: expect.any(Number), why: 'it does not parse as Python' });
  expect(findAll(statements, 'name').map(({ name }) => name)).toEqual(expect.arrayContaining(['a', 'c']));
});

test('every tree is deleted', () => {
  const deleted = vi.spyOn(Tree.prototype, 'delete');
  for (const text of ['a = 1', 'def (', '['.repeat(5000)]) python.parse(text);
  expect(deleted).toHaveBeenCalledTimes(3);
  deleted.mockRestore();
});

test('a parse that passes its deadline is given up, and the next one starts afresh', async () => {
  const parser = new Parser();
  parser.setLanguage(await Language.load(assetPath('tree-sitter-python.wasm')));
  let isLate = true;
  const limited = createPythonParser(parser, () => () => isLate);
  expect(limited.parse('a = 1\n'.repeat(5000))).toMatchObject({ statements: [], gap: { isLimit: true } });
  isLate = false;
  expect(limited.parse('import b\n').statements).toMatchObject([{ kind: 'import', start: 0, end: 8 }]);
});

describe('a comment line goes above', () => {
  test.each([
    ['its own line', 'a = 1\n^b = (HERE)\n'],
    ['its own line within brackets', 'a = [\n^  HERE,\n]\n'],
    ['a continued line', 'a = 1\r\n^b = 1 + \\\r\n  2 + \\\r\n  HERE\r\n'],
    ['a long string', 'a = 1\n^b = f"""\n{HERE}\n"""\n'],
    ['the end of a long string', '^b = """\n""" + HERE\n'],
    ['its own line after a comment that ends in a backslash', '# C:\\\n^HERE\n'],
  ])('%s', (_name, marked) => {
    const text = marked.replace('^', '');
    expect(commentLineStart(python.parse(text), text.indexOf('HERE'))).toBe(marked.indexOf('^'));
  });
});
