import { expect, test, vi } from 'vitest';
import { inlineScripts, scriptAmong } from '../../../../../server/src/engine/check/syntax/shell/inline-scripts';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { Piece, piecesOf } from '../../../../../server/src/engine/check/syntax/shell/tree';
import { mayRunTests, runnerOf } from '../../../../../server/src/engine/check/analysis/exit-codes/runners';
import { checkText, lines, PROSE } from '../../../../support/check';

const PART = lines(
  'greet() {',
  '  cat <<EOF',
  PROSE,
  ...Array<string>(40).fill('looks like a statement, and is text that fills the body of this heredoc'),
  'proxy_set_header Host $host;',
  'EOF',
  '}',
  'as_root() { sudo bash; }',
  "as_root <<'SH'",
  `echo "${PROSE}"`,
  'SH',
  'note="a string',
  'over two lines"; true &&',
  `  git commit -m "${PROSE}"`,
  `bash -c 'echo "${PROSE}"'`,
  'cat <<EOF',
  'text',
  '  EOF',
  'cat <<EOF',
  'EOF',
  'pytest | tee log || exit 1',
);

test('a huge script is read in pieces, and has the findings of its parts', async () => {
  const head = '#!/bin/bash\n';
  const count = Math.ceil(1_100_000 / PART.length);
  const places = async (text: string) =>
    (await checkText('a.sh', head + text)).findings.map(
      ({ rule, span }) => `${rule} ${(span.start - head.length) % PART.length}`,
    );
  expect(piecesOf(scriptSource(PART.repeat(count))).length).toBeGreaterThan(10);
  const once = await places(PART);
  expect(once).toHaveLength(7);
  expect(await places(PART.repeat(count))).toEqual(Array<string[]>(count).fill(once).flat());
});

test('one huge function is never parsed whole, and all its names are still known', async () => {
  const busy = lines('  if [ -f "$1" ]; then echo "a line that takes up room"; fi').repeat(20_000);
  const body = ['cat > a.conf <<EOF', '$picked $looped $typed $unset', 'EOF'];
  const text =
    lines('#!/bin/bash', 'main() {', 'case $1 in', '  # a comment between the arms', 'a) read picked;;', 'b)') +
    lines('for looped in a b; do', busy, 'read typed', 'done', 'esac', ...body, '}');
  const tree = vi.spyOn(Piece.prototype, 'tree');
  const { findings, incomplete } = await checkText('a.sh', text);
  const longest = Math.max(...tree.mock.contexts.map(({ start, end }) => end - start));
  tree.mockRestore();
  expect([findings.map(({ marked }) => marked), incomplete]).toEqual([['$unset'], undefined]);
  expect(longest).toBeLessThan(text.length / 100);
});

test.each([
  'bash -c',
  '/bin/sh -euxc',
  'sudo -u app env A=1 dash -o errexit \\\n\t-c',
  '$SHELL -lc',
  'su app --command',
  'runuser -l app -c',
  'ssh host',
  'autossh\thost',
  '$SSH_CMD host',
  '${ssh} host',
])('the search that spares a parse does not miss %j', (launcher) => {
  expect(scriptAmong([...launcher.split(/[\s\\]+/), 'a b'])).toBeDefined();
  expect(inlineScripts(scriptSource(`${launcher} 'a b'\n`))).toHaveLength(1);
});

test.each(['py.test', 'npm t', 'make check', 'tox', 'nox', 'nose2', 'jest', '_mocha', 'rspec', 'phpunit', 'go test'])(
  'the search that spares a parse does not miss the runner %j',
  (command) => {
    expect([runnerOf(command.split(' ')) !== undefined, mayRunTests({ text: command })]).toEqual([true, true]);
  },
);

test.each(['GO=go; $GO test ./...', 'G=(go); ${G[@]} test'])('nor the runner in a variable: %j', async (command) => {
  const { findings } = await checkText('a.sh', lines('#!/bin/bash', 'set -e', `${command} | tee log`, 'echo ok'));
  expect(findings.map(({ rule }) => rule)).toEqual(['gate/masked-exit-code']);
});

test('a long bats file is read to its end', async () => {
  const one = lines('@test "it prints {a}" {', '  cat <<EOF', 'text', 'EOF', '}', '# padding'.repeat(20));
  const { findings, incomplete } = await checkText('a.bats', one.repeat(1500) + one.replace('text', PROSE));
  expect([findings.length, incomplete]).toEqual([1, undefined]);
});
