import { describe, expect, test } from 'vitest';
import { readHeredocs } from '../../../../../../server/src/engine/check/syntax/shell/heredocs/read';
import { textOf } from '../../../../../../server/src/engine/text/span';
import { reported, sourceOf } from '../../../../../support/heredocs';

/** `⏎` is a line feed. Each heredoc comes back as `word|body|ending|expansions`, a quoted word in quotes. */
function summary(script, dialect = 'bash') {
  const text = script.replaceAll('⏎', '\n');
  const spell = (expansion) => [
    `${expansion.kind} ${textOf(text, expansion)}`,
    ...(expansion.nested ?? []).flatMap(spell),
  ];
  return readHeredocs(sourceOf(text, { dialect })).heredocs.map(({ delimiter, body, ending, expansions }) =>
    [
      delimiter.quoted ? `'${delimiter.word}'` : delimiter.word,
      textOf(text, body),
      ending.kind,
      ...expansions.flatMap(spell),
    ]
      .join('|')
      .replaceAll('\n', '⏎'),
  );
}

test.each([
  ['cat <<EOF⏎see `x`⏎EOF', ['EOF|see `x`⏎|terminated|command `x`']],
  ['cat <<EOF⏎  EOF⏎EOF ⏎EOFX⏎EOF⏎', ['EOF|  EOF⏎EOF ⏎EOFX⏎|terminated']],
  ['cat <<-EOF⏎  EOF⏎\tEOF⏎', ['EOF|  EOF⏎|terminated']],
  ['cat <<EOF⏎x\\⏎EOF⏎EOF⏎', ['EOF|x\\⏎EOF⏎|terminated']],
  ["cat <<'EOF'⏎x\\⏎EOF⏎", ["'EOF'|x\\⏎|terminated"]],
  ['cat <<EOF;⏎a⏎EOF⏎', ['EOF|a⏎|terminated']],
  ['cat <<EOF>f⏎a⏎EOF⏎', ['EOF|a⏎|terminated']],
  ['(cat <<EOF)⏎a⏎EOF⏎', ['EOF|a⏎|terminated']],
  ['cat <<EOF &&⏎body⏎EOF⏎next', ['EOF|body⏎|terminated']],
  ['cat <<A <<B⏎a⏎A⏎b⏎B⏎', ['A|a⏎|terminated', 'B|b⏎|terminated']],
  ['cat <<E"O"F⏎$a⏎EOF⏎', ["'EOF'|$a⏎|terminated"]],
  ["cat <<$'EOF'⏎$a⏎EOF⏎", ["'EOF'|$a⏎|terminated"]],
  ['cat <<é⏎$a⏎é⏎', ['é|$a⏎|terminated|variable $a']],
  ['cat <<EOF⏎  $a⏎  $(a)⏎EOF⏎', ['EOF|  $a⏎  $(a)⏎|terminated|variable $a|command $(a)']],
  ['cat <<EOF⏎$0 $1⏎EOF⏎', ['EOF|$0 $1⏎|terminated|variable $0|variable $1']],
  ['cat <<EOF⏎\\$(a)⏎EOF⏎', ['EOF|\\$(a)⏎|terminated']],
  ['cat <<EOF⏎$((1+2))⏎EOF⏎', ['EOF|$((1+2))⏎|terminated|arithmetic $((1+2))']],
  ['v="${v:-a;b}"; for i do echo ${h%%]*} $((0x$v)); done⏎cat <<A⏎A⏎', ['A||terminated']],
  ["x=$(cat <<'EOF')⏎it's⏎EOF⏎cat <<A⏎a⏎A⏎", ["'EOF'|it's⏎|terminated", 'A|a⏎|terminated']],
  ["cat <<A⏎${x:-'$(a)'}⏎A⏎", ["A|${x:-'$(a)'}⏎|terminated|variable ${x:-'$(a)'}|command $(a)"]],
  ['cat <<A⏎${{ x }}⏎A⏎', ['A|${{ x }}⏎|terminated|malformed ${{ x }']],
  ['cat <<A⏎b⏎', ['A|b⏎|missed']],
  ['cat <<A', ['A||missed']],
  ['x=$(cat <<A⏎a⏎A)⏎', ['A|a⏎|terminated']],
  ['x=`cat <<A⏎a⏎A`⏎', ['A|a⏎|terminated']],
  ['x=`cat <<A⏎\\\\ \\$b⏎A⏎`⏎', ['A|\\\\ \\$b⏎|terminated|variable \\$b']],
  ['x=$(cat <<A⏎A (see above)⏎A⏎)⏎', ['A||early']],
  [
    'cat <<-A⏎\t$(cat <<B⏎\t$b⏎\tB⏎\t)⏎\tA⏎',
    [expect.stringMatching(/^A.*\|terminated/), 'B|$b⏎\t|terminated|variable $b'],
  ],
  ['cat <<⏎', []],
])('reads %j', (script, expected) => {
  expect(summary(script)).toEqual(expected);
});

test('an odd backtick is not closed by an escaped one', () => {
  const [heredoc] = readHeredocs(sourceOf('cat <<A\n`a \\`\nA\n')).heredocs;
  expect(heredoc.expansions).toMatchObject([{ kind: 'command', closed: false }]);
});

describe('a half-typed script', () => {
  const FAULT = 'cat <<EOF\nRun `a b`\nEOF\n';

  test.each([
    'echo "a',
    "echo 'a",
    '[[ -n',
    'case $x in',
    'x=$(',
    'echo ${a',
    'echo `a',
    'a=(',
    'if',
    'f() {',
    'a |',
    ') a',
    'for',
  ])('keeps the findings on both sides of %j', (broken) => {
    expect(reported(`${FAULT}${broken}\necho "b"\n${FAULT}echo "c"\n`)).toEqual(['backtick-runs:2', 'backtick-runs:7']);
  });

  test.each(['echo "a', '[[ -n', 'case $x in', 'echo ${a'])('is never clean after %j', (broken) => {
    const { incomplete } = readHeredocs(sourceOf(`true\n${broken}\necho b c\ncat <<EOF\nfine\nEOF\n`));
    expect(incomplete?.why).toMatch(/syntax error/);
  });

  test.each(['cat <<A\nA\necho "a', 'if true; then\ncat <<A\nA\n', 'exec wish "$0"\nproc a {} { puts ) <<b }\n'])(
    'is complete when nothing is hidden in %j',
    (script) => {
      expect(readHeredocs(sourceOf(`#!/bin/sh\n${script}`)).incomplete).toBeUndefined();
    },
  );
});

test.each([
  ['zsh', 'for a (1 2) print $a'],
  ['zsh', 'if [[ -n $a ]] { print ${(j:,:)a} }'],
  ['zsh', '() { print *(.N) } always { : }'],
  ['zsh', 'foreach a (1 2)\nend'],
  ['ksh', 'typeset -T A=( b=1; function c { :; } )'],
  ['bats', '@test "it works" {\n  true\n}'],
])('%s syntax hides nothing: %j', (dialect, code) => {
  const source = sourceOf(`${code}\ncat <<A\na\nA\n${code}\ncat <<B\nb\nB\n`, { dialect });
  const { heredocs, incomplete } = readHeredocs(source);
  expect({ words: heredocs.map(({ delimiter }) => delimiter.word), incomplete }).toEqual({ words: ['A', 'B'] });
});

test.each([
  ['heredocs', Array.from({ length: 300 }, (_, n) => n).reduce((inner, n) => `cat <<E${n}\n$(${inner})\nE${n}\n`, 'a')],
  ['substitutions', `${'echo $('.repeat(2000)}cat <<A\nA\n${')'.repeat(2000)}`],
  ['blocks', `${'if a; then\n'.repeat(2000)}cat <<A\nA\n${'fi\n'.repeat(2000)}`],
])('too deep a nest of %s is reported, not passed', (_, script) => {
  expect(readHeredocs(sourceOf(script)).incomplete).toBeDefined();
});

test('10,000 heredocs and a very long delimiter are read whole', () => {
  const word = 'W'.repeat(5000);
  const { heredocs, incomplete } = readHeredocs(
    sourceOf(`${'cat <<A\n$a\nA\n'.repeat(10_000)}cat <<${word}\n${word}\n`),
  );
  expect([heredocs.filter(({ ending }) => ending.kind === 'terminated').length, incomplete]).toEqual([
    10_001,
    undefined,
  ]);
});
