import { expect, test } from 'vitest';
import { liveSpans } from '../../../server/src/engine/check/preview/live-spans';
import { previewHeredocAt } from '../../../server/src/engine/check/preview/preview';
import { textOf } from '../../../server/src/engine/text/span';
import { sourceOf } from '../../support/heredocs';

const preview = (text, overrides) => previewHeredocAt(sourceOf(text, overrides), text.indexOf('<<'))?.markdown;

test('shows the body as it arrives, with what runs and expands marked', () => {
  expect(preview('cat <<-EOF\n\tRun `a b` for $c, \\$5 \\\nor ${d:-$(e)}\n\tEOF\n')).toBe(
    [
      '**Unquoted heredoc:** the shell runs 2 commands and fills in 1 value. Leading tabs are removed.',
      '',
      '```text',
      'Run ⟦RUNS: a b⟧ for ⟦value of $c⟧, $5 or ⟦MAY RUN: ${d:-$(e)}⟧',
      '```',
    ].join('\n'),
  );
});

test.each([
  ["cat <<'EOF'\n\\$a `b`\nEOF\n", /nothing runs or expands[^]*\n\\\$a `b`\n/],
  ['cat <<EOF\n${a.b}\nEOF\n', /gets nothing[^]*⟦FAILS: \$\{a\.b\}⟧/],
  ['cat <<EOF\na\n EOF\n', /not quite `EOF`/],
  ['cat <<EOF\nEOF\n', /The body is empty/],
])('says what happens to %j', (text, expected) => {
  expect(preview(text)).toMatch(expected);
});

test("shows a workflow's expressions", () => {
  const templates = [{ start: 10, end: 18, expression: 'a' }];
  expect(preview('cat <<EOF\n________\nEOF\n', { templates })).toContain('⟦workflow: a⟧');
});

test('answers on the operator and the delimiter only', () => {
  const source = sourceOf('cat <<EOF > f\na\nEOF\n');
  expect([3, 4, 8, 9, 14].map((offset) => previewHeredocAt(source, offset)?.span)).toEqual([
    undefined,
    { start: 4, end: 9 },
    { start: 4, end: 9 },
    undefined,
    undefined,
  ]);
});

test('a body cannot leave its code block or drive a terminal', () => {
  expect(preview("cat <<'EOF'\n```\n[a](command:b) \x1b[2J\nEOF\n")).toContain(
    '````text\n```\n[a](command:b) \\x1b[2J\n````',
  );
});

test('a large body is cut short', () => {
  const markdown = preview(`cat <<EOF\n${`${'$a '.repeat(100)}\n`.repeat(1000)}EOF\n`);
  expect(markdown.length).toBeLessThan(8000);
  expect(markdown).toContain('not shown');
});

test('live spans are in order, do not overlap, and skip quoted bodies', () => {
  const text = "echo $a\ncat <<A 3<<'B'\n$b $((1)) \\$c $(cat <<C\n$d\nC\n)\nA\n$e\nB\n";
  expect(liveSpans(sourceOf(text)).map((span) => [span.kind, textOf(text, span)])).toEqual([
    ['variable', '$b'],
    ['arithmetic', '$((1))'],
    ['command', '$(cat <<C\n$d\nC\n)'],
  ]);
});

test('a COPY body is shown as Docker writes it', () => {
  const body = 'cat <<EOF\na\\tb \\\nc\nEOF\n';
  expect(preview(body, { host: 'dockerfile-copy' })).toContain('atb \nc');
});
