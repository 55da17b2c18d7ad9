import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, watch } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lines, MENDED_SCRIPT, PROSE_SCRIPT } from '../../support/check';
import { CLI, gateproof, startGateproof } from '../../support/cli';
import { scratch } from '../../support/folders';
import { need } from '../../support/tools';

const read = (cwd: string, name: string) => readFileSync(path.join(cwd, name), 'utf8');

test.each<[string, (text: string) => Buffer]>([
  ['CRLF and a mark', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['Latin-1', (text) => Buffer.from(`${text}# café`, 'latin1')],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('--fix keeps %s, the mode and the link', (_name, save) => {
  const cwd = scratch({ 'real/a.sh': save(PROSE_SCRIPT) });
  chmodSync(path.join(cwd, 'real/a.sh'), 0o751);
  symlinkSync('real/a.sh', path.join(cwd, 'link.sh'));
  expect(gateproof(['check', '--fix', 'link.sh'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Fixed 1 finding in 1 file.'),
  });
  expect(readFileSync(path.join(cwd, 'real/a.sh'))).toEqual(save(MENDED_SCRIPT));
  expect(statSync(path.join(cwd, 'real/a.sh')).mode & 0o777).toBe(0o751);
  expect(lstatSync(path.join(cwd, 'link.sh')).isSymbolicLink()).toBe(true);
  expect(readdirSync(path.join(cwd, 'real'))).toEqual(['a.sh']);
});

test('an unsafe fix waits for --unsafe-fixes', () => {
  const script = lines('# gateproof: ignore heredoc/stdin-clash -- once needed', 'true');
  const cwd = scratch({ 'a.sh': script });
  expect(gateproof(['check', '--fix'], { cwd }).status).toBe(1);
  expect(read(cwd, 'a.sh')).toBe(script);
  expect(gateproof(['check', '--fix', '--unsafe-fixes'], { cwd }).status).toBe(0);
  expect(read(cwd, 'a.sh')).toBe('true\n');
});

test('--diff changes nothing, and prints a patch that applies', () => {
  const cwd = scratch({ 'bin/a.sh': PROSE_SCRIPT });
  const { status, stdout } = gateproof(['check', '--diff'], { cwd });
  expect({ status, text: read(cwd, 'bin/a.sh') }).toEqual({ status: 1, text: PROSE_SCRIPT });
  expect(spawnSync('git', ['apply'], { cwd, input: stdout }).status).toBe(0);
  expect(read(cwd, 'bin/a.sh')).toBe(MENDED_SCRIPT);
});

test('--fix on standard input prints the mended script', () => {
  expect(gateproof(['check', '--fix', '-'], { cwd: scratch(), input: PROSE_SCRIPT })).toMatchObject({
    status: 0,
    stdout: MENDED_SCRIPT,
  });
});

test('killed in the middle of a write, it leaves every script whole, and the next run finishes', async () => {
  const padding = '# padding\n'.repeat(200_000);
  const names = ['a.sh', 'b.sh', 'c.sh', 'd.sh', 'e.sh', 'f.sh'];
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, PROSE_SCRIPT + padding])));
  const { child, done } = startGateproof(['check', '--fix'], { cwd });
  const watcher = watch(cwd, () => child.kill('SIGKILL'));
  expect((await done).status).toBeNull();
  watcher.close();
  for (const name of names)
    expect([PROSE_SCRIPT + padding, MENDED_SCRIPT + padding].includes(read(cwd, name))).toBe(true);

  expect(gateproof(['check', '--fix'], { cwd }).status).toBe(0);
  expect(readdirSync(cwd)).toEqual(names);
});

test('on a full disk it says so, and the script stays as it was', (context) => {
  const script = PROSE_SCRIPT + '# padding\n'.repeat(4000);
  const cwd = scratch({ 'a.sh': script, 'disk/.keep': '' });
  const inside = `cp ../a.sh . && "$@"; echo "exit $?"; cmp a.sh ../a.sh && ls -A`;
  const mounts = [
    '--dev-bind',
    '/',
    '/',
    '--size',
    '65536',
    '--tmpfs',
    path.join(cwd, 'disk'),
    '--chdir',
    path.join(cwd, 'disk'),
  ];
  const { stdout } = spawnSync(
    need(context, 'bubblewrap'),
    [...mounts, 'sh', '-c', inside, 'sh', process.execPath, CLI, 'check', '--fix'],
    { encoding: 'utf8' },
  );
  expect(stdout).toContain('its fixes cannot be written, so it is unchanged: the disk is full');
  expect(stdout).toMatch(/exit 1\na\.sh\n$/);
});
