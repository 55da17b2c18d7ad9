import { describe, expect, test } from 'vitest';
import { scriptParts } from '../../../../../server/src/engine/check/document';
import { previewAt } from '../../../../../server/src/engine/check/surfaces';
import { unmapped } from '../../../../../server/src/engine/text/mapped-text';
import { checkShell, mayHoldFindings } from '../../../../../server/src/engine/check/rules/shell';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { fixText, lines, reported } from '../../../../support/check';
import { scratch } from '../../../../support/folders';
import { runShell, sourceOf } from '../../../../support/heredocs';

const findingsOf = (text) => checkShell(sourceOf(text)).findings;

describe('in real bash', () => {
  test.each([
    ['unsafe', 'Escape', 'v=1; echo "Run `nix "a b" $v $no` first, v$v"', 'Run `nix "a b" 1 $no` first, v1\n'],
    ['unsafe', 'Escape', 'echo "From $120 to $0.25"', 'From $120 to $0.25\n'],
    ['unsafe', 'Escape', 'echo "$2b$12$Qm9n.dXN/T"', '$2b$12$Qm9n.dXN/T\n'],
    ['unsafe', 'Escape', 'echo a b | awk "{ print $2 }"', 'b\n'],
    ['unsafe', 'Escape', 'echo "Drop the $schema key"', 'Drop the $schema key\n'],
    ['unsafe', 'Use single', 'echo "Run `nix` or `nay` first"', 'Run `nix` or `nay` first\n'],
    ['unsafe', 'Escape', 'echo "password=Pa$$w0rd"', 'password=Pa$$w0rd\n'],
    ['unsafe', 'Escape', 'password=Pa$$w0rd; echo $password', 'Pa$$w0rd\n'],
    ['unsafe', 'Escape the inner', 'v=1; echo "{"a": "$v", "b": ["c d"]}"', '{"a": "1", "b": ["c d"]}\n'],
    ['unsafe', 'Write the apostrophe', "echo 'It isn't here'", "It isn't here\n"],
    ['unsafe', 'Use real', 'git() { echo "$3"; }; git commit -m "a\\n\\nb"', 'a\n\nb\n'],
    ['unsafe', 'Let the shell', "v='1 2'; echo a | sed 's/a/<$v>/'", '<1 2>\n'],
    ['safe', 'Add ||', "set -e\nread -d '' a <<E\nb\nE\necho $a", 'b\n'],
    ['unsafe', 'Use cat', 'echo <<E\na\nE', 'a\n'],
    ['unsafe', 'Start', 'sudo() { "$@"; }\nsudo bash <<E || echo no\n./nix\necho a\nE', 'no\n'],
  ])('the %s fix "%s" mends %j', (safety, title, body, intended) => {
    const script = `#!/bin/bash\n${body}\n`;
    const fixes = findingsOf(script).flatMap((finding) => finding.fixes);
    const mended = applyEdits(script, fixes.find((fix) => fix.safety === safety && fix.title.startsWith(title)).edits);
    expect(runShell(script, scratch()).stdout).not.toBe(intended);
    expect(runShell(mended, scratch()).stdout).toBe(intended);
    expect(findingsOf(mended)).toEqual([]);
  });
});

test.each([
  ['sudo cat <<E >> "/etc/a b"\nx\nE\n', 'sudo tee -a "/etc/a b" <<E > /dev/null\nx\nE\n'],
  ['docker exec db psql <<E\nx\nE\n', 'docker exec -i db psql <<E\nx\nE\n'],
  ['ssh -n web <<E\nx\nE\n', 'ssh web <<E\nx\nE\n'],
  ['psql <<E || exit\nDROP TABLE a;\nE\n', 'psql <<E || exit\n\\set ON_ERROR_STOP on\nDROP TABLE a;\nE\n'],
])('%j is mended only on request', async (text, mended) => {
  expect([await fixText('a.sh', text, 'safe'), await fixText('a.sh', text, 'unsafe')]).toEqual([text, mended]);
});

test('a note about a live span offers Escape', () => {
  const [note] = findingsOf('cat <<E\nBuilt on `date`\nE\n');
  expect([note.severity, note.fixes.map(({ title }) => title.split(' ')[0])]).toEqual(['info', ['Write', 'Escape']]);
});

test.each([
  ['echo "${{ github.event.pull_request.title }}"', true],
  ["echo '${{ needs.build.outputs.releaseNotes }}' > notes", true],
  ['NOTES="${{ env.CHANGELOG || \'none\' }}"', true],
  ['echo "${{ github.event.issue.number }} ${{ steps.a.outputs.notes_path }} ${{ matrix.title }}"', false],
  ['echo "${{ contains(github.event.issue.body, \'a\') }} ${{ inputs.skip_comment }}"', false],
])('in a workflow, %s is pasted text: %s', async (command, isReported) => {
  const workflow = lines(
    'on: push',
    'jobs:',
    '  a:',
    '    runs-on: ubuntu-latest',
    '    steps:',
    '      - run: |',
    `          ${command}`,
  );
  expect(await reported('ci.yml', workflow)).toEqual(isReported ? ['string/pasted-text:7'] : []);
});

test.each([
  ['message', 'echo "message=All ${{ matrix.os }} tests passed"', false],
  ['message', 'echo "message=$(./describe)"', true],
  ['message', 'echo "message=${{ github.event.issue.title }}"', true],
  ['changes', 'echo "changes=$(git log -1 --format=%s)"', true],
  ['changes', 'echo "changes=$(git log --oneline | wc -l)"', false],
])('the output %s of a step that runs %s is pasted text: %s', async (name, command, isReported) => {
  const workflow = lines(
    'on: push',
    'jobs:',
    '  a:',
    '    runs-on: ubuntu-latest',
    '    steps:',
    '      - id: first',
    `        run: ${command} >> "$GITHUB_OUTPUT"`,
    `      - run: echo "\${{ steps.first.outputs.${name} }}"`,
  );
  expect((await reported('ci.yml', workflow)).includes('string/pasted-text:8')).toBe(isReported);
});

test('the hover shows a string as it arrives, on its quote and on a finding', () => {
  const text = 'v=1; echo "Say \\"$v\\", run `a b` first"';
  const document = { plain: unmapped(text), isCrlf: false, ...scriptParts(text, 'bash') };
  const shown = ['"', '`a', '$v'].map((at) => previewAt(document, text.indexOf(at))?.markdown);
  const preview = lines(
    '**Double-quoted string:** the shell runs 1 command and fills in 1 value.',
    '',
    '```text',
    'Say "⟦value of $v⟧", run ⟦RUNS: a b⟧ first',
    '```',
  ).trimEnd();
  expect(shown).toEqual([preview, preview, undefined]);
});

test('an ordinary script is not parsed for these rules', () => {
  const script = lines('#!/bin/sh', 'name=$1', 'echo "Hello $name, $2"', 'awk \'{ print $1 }\' "$name"');
  expect(mayHoldFindings(sourceOf(script))).toBe(false);
});

test('a line of megabytes does not stop the search for strings', () => {
  expect(mayHoldFindings(sourceOf(`x=${'a'.repeat(12_000_000)}\n# \`a\`\necho "b"\n`))).toBe(false);
});

test.each([
  ["cd '$d'", 'cd "$d"'],
  ["cd '$d/a'", `cd "$d"'/a'`],
  ["cd 'a/$d'", `cd 'a/'"$d"`],
  ["cd '$d/$d'", `cd "$d"'/'"$d"`],
])('%s is mended without empty quotes', async (command, mended) => {
  expect(await fixText('a.sh', lines('d=1', command), 'unsafe')).toBe(lines('d=1', mended));
});

test.each([
  ['set -- a -verbose', false],
  ['set -e; saved=+e; set $saved', false],
  ['set -e; name=errexit; set +o "$name"', false],
  ['set -e; builtin set +e', false],
  ['set -euo pipefail; set -- "$@" +e', true],
  ['set -o errexit', true],
])('after %s, a failure stops bash and its fix is safe: %s', async (options, stops) => {
  const script = lines('#!/bin/bash', options, "read -d '' a <<E", 'b', 'E', 'echo after');
  expect(runShell(script, scratch()).stdout).toBe(stops ? '' : 'after\n');
  expect((await fixText('a.sh', script, 'safe')) !== script).toBe(stops);
});

test.each(['echo "${note:-Run `nix a` first}"', 'cat <<E\n${note:-Run `nix a` first}\nE'])(
  "the backticks in the default value of an agent's %j are escaped",
  (command) => {
    const [finding] = checkShell({ ...sourceOf(command), typedByAgent: true }).findings;
    expect(runShell(applyEdits(command, finding.fixes[0].edits), scratch()).stdout).toBe('Run `nix a` first\n');
  },
);
