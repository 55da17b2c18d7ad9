import { expect, test } from 'vitest';
import { commentLineFor, shellComments } from '../../../../../server/src/engine/check/syntax/shell/comments';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { textOf } from '../../../../../server/src/engine/text/span';

test.each([
  ['# a\nb # c # d\ne;# f', ['# a', '# c # d', '# f']],
  ['a "x # y" \'\n# z\' b#c $# ${d# e} \\ #f', []],
  ['cat <<EOF # a\n# b\nEOF\n# c', ['# a', '# c']],
  ['cat <<EOF\n# a\n  EOF\n# b', ['# b']],
  ['a="$(\n  # b\n  cat <<EOF # c\n# d\nEOF\n) # e"', ['# b', '# c']],
  ['a=(\n  b # c\n)\n(( 1 + 2#1 ))', ['# c']],
  ['a="x # y"; case b in # c\n  d) ;; # e\nesac', ['# c', '# e']],
])('the comments of %j', (text, expected) => {
  expect(shellComments(scriptSource(text)).map((span) => textOf(text, span))).toEqual(expected);
});

// `@` is the offset asked for, and `^` the answer.
test.each([
  'a\n^b @c',
  'a\n^cat <<EOF\nb\n@c\nEOF',
  'a\n^cat <<EOF\nb\n@EOF',
  'cat <<EOF\nb\nEOF\n^@c',
  '^cat <<A <<B\nA\n@b\nB',
  'a\n^b \\\n  c \\\n  <<EOF\n@d\nEOF',
  'a\n^b "c\nd" @e',
  'a # b \\\n^@c',
  'a |\n^  @b',
  'a=$(\n^  cat <<EOF\n@b\nEOF\n)',
  'a\n^cat <<A\n$(cat <<B\n@b\nB\n)\nA',
  '#!/bin/sh @-e',
])('a comment line for %j', (marked) => {
  const answer = marked.replace('@', '').indexOf('^');
  const source = scriptSource(marked.replace(/[@^]/g, ''));
  expect(commentLineFor(source, marked.replace('^', '').indexOf('@'))).toBe(answer < 0 ? undefined : answer);
});
