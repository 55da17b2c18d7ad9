import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkText, lines } from '../../../../support/check';

/** No heredoc and no doubtful string: nothing here makes a rule ask for the parser. */
const SCRIPT = lines(
  '#!/bin/bash',
  'build()',
  '{',
  '  local names=(a b) out',
  '  for name in "${names[@]}"; do',
  '    out=$(if [[ -d $name && -r $name ]]; then ls "$name"; fi)',
  '    case ${out:-none} in',
  "      none) echo 'nothing' ;;",
  '      *) (cd "$name" && make) | tee log ;;',
  '    esac',
  '  done',
  '}',
  'function is_number { [[ $1 =~ ^(0|[1-9][0-9]*)$ ]]; }',
  'while [[ $((tries++)) -lt 3 ]]; do',
  '  build ||',
  "    docker ps --format '{{.Names}}'",
  'done',
);
const LONG_COMMENT = `# ${'-'.repeat(1000)}\n`;

const gapIn = async (name: string, text: string) => (await checkText(name, text)).incomplete?.why;

function garbled(text: string): string[] {
  const cut = Array.from(text.matchAll(/\s/g), ({ index }) => `${text.slice(0, index)}\n`);
  const withoutCloser = Array.from(
    text.matchAll(/\b(?:fi|done|esac)\b|\]\]|[)}"']/g),
    ({ 0: closer, index }) => text.slice(0, index) + text.slice(index + closer.length),
  );
  return [text, ...cut, ...withoutCloser];
}

test.each([
  ['short', ''],
  ['long', LONG_COMMENT],
])('a garbled %s script is clean exactly when bash accepts it', async (_length, filler) => {
  const differences = [];
  for (const text of garbled(SCRIPT).map((each) => each.replace('\n', `\n${filler}`))) {
    // For a fault in `[[ ]]`, bash complains and still exits 0.
    const { stderr } = spawnSync('bash', ['-n'], { input: text, encoding: 'utf8' });
    const gap = await gapIn('a.sh', text);
    if ((stderr === '') !== (gap === undefined)) differences.push({ text: text.replace(filler, ''), stderr, gap });
  }
  expect(differences).toEqual([]);
});

test('our own CI script is never clean when it is cut off inside a block', async () => {
  const whole = readFileSync('.ci/run', 'utf8');
  const cuts = Array.from(whole.matchAll(/\n/g), ({ index }) => whole.slice(0, index + 1));
  const rejected = cuts.filter((input) => spawnSync('bash', ['-n'], { input }).status !== 0);
  expect(rejected).not.toEqual([]);
  for (const text of cuts) expect((await gapIn('a.sh', text)) !== undefined, text).toBe(rejected.includes(text));
});

test.each([
  ['a.zsh', lines('if true; then', '  ls')],
  ['a.zsh', lines('f() {', '  ls')],
  ['a.zsh', lines('echo $(ls')],
  ['a.bats', lines('@test "a" {', '  ls')],
  ['a.sh', lines("cat <<'EOF >a", 'text', 'EOF')],
  ['a.sh', lines('{{ setup("a") }}', 'if true; then')],
  ['Dockerfile', lines('FROM a', 'RUN if true; then ls')],
  ['.github/workflows/a.yml', lines('jobs:', '  a:', '    steps:', '    - run: if [ "$A" ]; then ls')],
])('%s with the unclosed %j is not fully checked', async (name, text) => {
  expect(await gapIn(name, text)).toMatch(/syntax error|never closed/);
});

test.each([
  ['a.zsh', lines('f() { ls }', 'if true; then { ls } fi')],
  ['a.zsh', lines('f() {', '  ls \\', '}')],
  ['a.zsh', lines('for a (b c) print $a')],
  ['a.zsh', lines('() {', '  if (( $# )) { print a }', '}')],
  ['a.zsh', lines('{', '  ls *(.N)', '} always {', '  ls', '}')],
  ['a.sh', lines('{{ setup("{{ a }}") }}', '{% if b in ("c") %}', 'ls', '{% endif %}')],
  ['a.sh', lines('{% if a %}', 'for b in c; do', '{% else %}', 'for b in d; do', '{% endif %}', 'ls', 'done')],
  ['a.sh', lines('<% names.each do |name| %>', 'ls <%= name %>', '<% end %>')],
  ['a.sh.j2', lines('#!/bin/sh', 'if true; then', '{% include "rest" %}')],
  ['a.sh', lines('[[ -d a', '  && -d b ]]', 'a=`if`')],
  ['a.sh', lines('#!/bin/sh', 'exec tclsh "$0"', 'if {$a} { puts (b) }')],
  ['a.sh', lines("remote sh -c 'for a in \\$(ls); do ls; done'")],
  ['a.sh', lines('#!/bin/sh', ':; exec emacs --load "$0"; exit', ';; Lisp', '(a)')],
  ['a.md', lines('```sh', 'if true; then', '```')],
])('the honest %s %j is checked', async (name, text) => {
  expect(await gapIn(name, text)).toBeUndefined();
});
