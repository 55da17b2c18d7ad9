import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { liveSpans } from '../../../../../server/src/engine/check/preview/live-spans';
import { previewHeredocAt } from '../../../../../server/src/engine/check/preview/preview';
import { checkShell } from '../../../../../server/src/engine/check/rules/shell';
import { commentLineFor } from '../../../../../server/src/engine/check/syntax/shell/comments';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { textOf } from '../../../../../server/src/engine/text/span';
import { reported, sourceOf } from '../../../../support/heredocs';
import { SHAPES } from './shapes';

const findingsOf = (text) => checkShell(sourceOf(text)).findings;

test.each([
  ['cat <<E\nproxy_set_header Host $host;\nE\n', '`$host` is empty here, so nginx gets `proxy_set_header Host ;`.'],
  [
    'cat > a.md <<E\nRun `make` now\nE\n',
    'The shell runs `make` as a command, so `a.md` gets `Run  now` with its output in the gap.',
  ],
  ['cat > a.tf <<E\n${var.a}\nE\n', 'The shell cannot expand `${var.a}`, so it fails and `a.tf` is left empty.'],
  ['cat > a.json <<E\n"C:\\\\b"\nE\n', 'The shell halves `\\\\`, so `a.json` gets `"C:\\b"`.'],
  ['cat <<E\nRun `a\x1b[2J`\nE\n', expect.stringContaining('`a\\x1b[2J`')],
])('the message for %j says what the text becomes', (text, message) => {
  expect(findingsOf(text)).toMatchObject([{ message, opener: text.indexOf('<<') }]);
});

test.each([
  ['\t EOF', '`→·EOF` is not `EOF`: it is indented.'],
  ['EOF ', '`EOF·` is not `EOF`: a blank follows the word.'],
  ['EOF\r', '`EOF␍` is not `EOF`: only one of the two lines ends in a carriage return.'],
  ['EOF\u200b', '`EOF<U+200B>` is not `EOF`: it holds an invisible character.'],
])('the near miss %j is pointed at, with its invisible characters shown', (line, message) => {
  const text = `cat <<EOF\na\n${line}\n`;
  const [{ related }] = findingsOf(text);
  expect(related.map((note) => [textOf(text, note.span), note.message])).toEqual([[line, message]]);
});

test('a deliberate backtick is a note, and does not hide prose on its line', () => {
  expect(findingsOf('cat <<E\n`date`\n`date`: run `a b`\nE\n').map(({ severity }) => severity)).toEqual([
    'info',
    'error',
  ]);
});

describe('in a workflow', () => {
  const inWorkflow = (script) => {
    const templates = [...script.matchAll(/\$\{\{(.*?)\}\}/g)].map(({ 0: whole, 1: expression, index }) => ({
      start: index,
      end: index + whole.length,
      expression,
    }));
    const text = script.replace(/\$\{\{.*?\}\}/g, (whole) => '_'.repeat(whole.length));
    return reported(text, { host: 'workflow', templates, variables: new Set(['channel']) });
  };

  test.each([
    ["python3 <<'E'\nprint('${{ github.event.issue.title }}')\nE\n", ['code-injection:2']],
    ["node <<'E'\nlet a = '${{ inputs.name }}'\nE\n", ['code-injection:2']],
    ['cat <<E\n${{ github.event.pull_request.body }}\nE\n', ['code-injection:2']],
    ['a="${{ github.head_ref }}"\npsql <<E\nSELECT $a\nE\n', ['code-injection:3']],
    ["cat <<'E'\n${{ github.event.issue.title }}\nE\n", []],
    ['python3 <<E\nprint(${{ github.event.issue.number }}, "${{ github.sha }}", "$channel")\nE\n', []],
    ['cat <<E\n${{ inputs.name }} costs $${{ vars.price }}\nE\n', []],
  ])('%j', (script, expected) => {
    expect(inWorkflow(script)).toEqual(expected);
  });
});

test.each([
  ['`a b` $(CC) C:\\\\a $PORT ${mode:-x} \\$uri $PATH', []],
  ['`a $uri`', ['lost-variable:2']],
  ['$UNSET', ['lost-variable:2']],
  ['exec a "$@"', ['lost-variable:2']],
])("a Dockerfile's COPY expands only the variables of %j", (line, expected) => {
  expect(reported(`COPY <<E /a\n${line}\nE\n`, { host: 'dockerfile-copy', variables: new Set(['PORT']) })).toEqual(
    expected,
  );
});

test('mangled scripts get findings and fixes that lie within the text', () => {
  const noise = fc.constantFrom(
    '',
    '"',
    "'",
    '`',
    '$(',
    ')',
    '${',
    '\\',
    '\n',
    '<<',
    '<<EOF',
    '\r',
    '((',
    '\nEOF\n',
    '🚀',
  );
  const cut = fc.tuple(fc.nat(2000), fc.nat(6), noise);
  const property = fc.property(fc.constantFrom(...SHAPES), fc.array(cut, { maxLength: 4 }), (shape, cuts) => {
    const text = cuts.reduce((whole, [place, length, added]) => {
      const start = place % whole.length;
      return whole.slice(0, start) + added + whole.slice(start + length);
    }, shape.text);
    const source = sourceOf(text);
    const { findings } = checkShell(source);
    const fixes = findings.flatMap((finding) => finding.fixes ?? []);
    for (const { edits } of fixes) applyEdits(text, edits);
    const spans = [...findings.map(({ span }) => span), ...fixes.flatMap(({ edits }) => edits), ...liveSpans(source)];
    expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= text.length))).toEqual([]);
    expect(findings.filter(({ message }) => /[\0-\x08\n-\x1f]/.test(message))).toEqual([]);
    previewHeredocAt(source, text.indexOf('<<'));
    expect(commentLineFor(source, text.length) ?? 0).toBeLessThanOrEqual(text.length);
  });
  fc.assert(property, { seed: 7, numRuns: Number(process.env.GATEPROOF_HEREDOC_RUNS ?? 1000) });
});
