import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { checkShell } from '../../../../../server/src/engine/check/rules/shell';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { fixText } from '../../../../support/check';
import { scratch } from '../../../../support/folders';
import { reported, runShell, sourceOf } from '../../../../support/heredocs';
import { SHAPES } from './shapes';

const findingsOf = (text) => checkShell(sourceOf(text)).findings;
const output = (script) => runShell(script, scratch()).stdout;
const titles = (text) => findingsOf(text)[0].fixes.map(({ title }) => title.split(/[ ,]/)[0]);

/** Applies each finding's first acceptable fix, in one pass. Findings may share a fix. */
function fixed(text, accepts) {
  const edits = findingsOf(text).flatMap(({ fixes = [] }) => fixes.find(accepts)?.edits ?? []);
  return applyEdits(text, [...new Set(edits)]);
}
const isSafe = ({ safety }) => safety === 'safe';

describe('in real bash', () => {
  test.each([
    ['unsafe', 'Escape', 'v=1\ncat <<E\nRun `nix $v` or `nay $no`, v$v\nE\n', 'Run `nix 1` or `nay $no`, v1\n'],
    ['unsafe', 'Escape', 'cat <<E\n```sh\nnix \\\n  $(nay)\n```\nE\n', '```sh\nnix \\\n  $(nay)\n```\n'],
    ['unsafe', 'Escape', "set -e; v=1\ncat <<E\nSee `nix' $v\nE\n", "See `nix' 1\n"],
    ['safe', 'Escape', 'set -e; v=1\ncat <<E\nPress ` $v\nE\n', 'Press ` 1\n'],
    ['unsafe', 'Escape', 'v=1\ncat <<E\n$(NIX) $(NAY) $v\nE\n', '$(NIX) $(NAY) 1\n'],
    ['unsafe', 'Escape', 'cat <<E\ntry_files $uri $uri/;\nE\n', 'try_files $uri $uri/;\n'],
    ['unsafe', 'Escape', 'cat <<SQL\nDO $$ BEGIN END $$;\nSQL\n', 'DO $$ BEGIN END $$;\n'],
    ['unsafe', 'Escape', 'v=1\ncat >a.tf <<E\n${{ a.b }} ${c.d} $v\nE\ncat a.tf\n', '${{ a.b }} ${c.d} 1\n'],
    ['unsafe', 'Escape', 'v=1\nbash <<E\nfor f in a; do false; echo $f $? $v; done\nE\n', 'a 1 1\n'],
    ['unsafe', 'Double', 'cat <<E\n{ "a": "C:\\\\b\\\\c" }\nE\n', '{ "a": "C:\\\\b\\\\c" }\n'],
    ['unsafe', 'Double', 'cat <<E\n /\\\n/__\nE\n', ' /\\\n/__\n'],
    ['unsafe', 'Remove', "cat <<'E'\n\\`a\\` \\`b\\`\n\\`\\`\\`\nc\n\\`\\`\\`\nE\n", '`a` `b`\n```\nc\n```\n'],
    ['safe', 'Put', '{ cat <<E\na\n  E\n}\necho b\n', 'a\nb\n'],
    ['unsafe', 'Put', 'cat <<E\na\n  E\ncat <<E\nb\nE \necho c\n', 'a\nb\nc\n'],
    ['unsafe', 'Put', 'cat <<-E\n\ta\n\t E\r\necho b\n', 'a\nb\n'],
    ['unsafe', 'Rename', "cat <<'E'\ncat <<E\nE\necho a\nE\n", 'cat <<E\nE\necho a\n'],
    ['unsafe', 'Give', "ssh() { cat >/dev/null; }; export -f ssh\nbash <<'E'\nssh a b\necho c\nE\n", 'c\n'],
    ['unsafe', 'Move', 'cat <<E\na\nE | tr a b\necho c\n', 'b\nc\n'],
    ['unsafe', 'Put', '(cat <<E\na\nE)\n', 'a\n'],
    ['unsafe', 'Double', 'cat <<E\na \\\nE\necho b\n', 'a \\\nb\n'],
    ['unsafe', 'Use plain', 'cat <<E\nRun `nix a`\nE\n', "Run 'nix a'\n"],
    ['unsafe', 'Quote', 'cat <<E\nRun `nix` for \\$5\n$(NAY)\nE\n', 'Run `nix` for $5\n$(NAY)\n'],
    ['unsafe', 'Unquote', "v=1\ncat <<'E'\n$v $w `x` \\\\ \\$\nE\n", '1 $w `x` \\\\ \\$\n'],
  ])('the %s fix "%s" mends %j', (safety, title, script, intended) => {
    const mended = fixed(script, (fix) => fix.safety === safety && fix.title.startsWith(title));
    expect(output(script)).not.toBe(intended);
    expect(output(mended)).toBe(intended);
    expect(reported(mended)).toEqual([]);
  });

  test('a deliberate span keeps its output as $(...)', () => {
    const script = 'cat <<E\na=`(echo b)`\nE\n';
    const mended = fixed(script, () => true);
    expect([mended.includes('`'), output(mended)]).toEqual([false, output(script)]);
  });
});

test.each(SHAPES.filter(({ expected }) => expected.length > 0))(
  'safe fixes settle in one run: $rule: $title',
  async ({ text }) => {
    const once = await fixText('a.sh', text, 'safe');
    const parses = (script) => spawnSync('bash', ['-n'], { input: script }).status === 0;
    expect(fixed(once, isSafe)).toBe(once);
    expect(parses(once) || !parses(text)).toBe(true);
  },
);

test.each([
  ['cat <<E\nRun `a b`\nE\n', ['Escape', 'Use', 'Quote']],
  ['cat <<E\nRun `a b` in $HOME\nE\n', ['Escape', 'Use']],
  ['v=1\ncat <<E\nRun `a $v`\nE\n', ['Escape']],
])('quoting is offered only when nothing intended expands: %j', (text, expected) => {
  expect(titles(text)).toEqual(expected);
});
