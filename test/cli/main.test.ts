import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lines, PROSE } from '../support/check';
import { CLI, gateproof } from '../support/cli';
import { ROOT, scratch } from '../support/folders';

test('the help lists every command', () => {
  const { status, stdout } = gateproof(['--help'], { cwd: scratch() });
  const commands = readdirSync(path.join(ROOT, 'server/src/cli/commands')).map((file) => path.parse(file).name);
  expect(status).toBe(0);
  expect(commands.filter((name) => !stdout.includes(`\n  ${name} `))).toEqual([]);
});

test('the help leads with the four everyday commands', () => {
  const [, first] = gateproof(['--help'], { cwd: scratch() }).stdout.match(/Start here:\n([^]*?)\n\n/);
  expect(first.match(/(?<=^ {2})[\w-]+/gm)).toEqual(['rehearse', 'check', 'verify-fix', 'run']);
});

test.each([
  [[], 'Usage: gateproof'],
  [['chekc'], 'Did you mean check?'],
  [['check', '--formt'], 'Did you mean --format?'],
  [['check', '--format', '\x1b[2J'], String.raw`'\x1b[2J' is invalid`],
  [['check', '--fix', '--write-baseline'], 'cannot be used with'],
  [['lsp'], '--stdio'],
])('%j is bad usage', (args, message) => {
  expect(gateproof(args, { cwd: scratch() })).toMatchObject({
    status: 64,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ['a reader that stops early', '"$@" | head -c 1 >/dev/null; exit "${PIPESTATUS[0]}"', 1, ''],
  ['a full disk', '"$@" >/dev/full', 3, expect.stringContaining('Cannot write the output')],
])('output to %s gives no stack trace', (_name, shell, status, stderr) => {
  const cwd = scratch({ 'a.sh': lines('cat <<EOF', PROSE, 'EOF').repeat(2000) });
  expect(
    spawnSync('bash', ['-c', shell, 'bash', process.execPath, CLI, 'check'], { cwd, encoding: 'utf8' }),
  ).toMatchObject({ status, stderr });
});
