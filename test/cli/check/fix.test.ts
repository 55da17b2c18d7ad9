import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  watch,
} from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lines, MENDED_SCRIPT, PROSE_SCRIPT } from '../../support/check';
import { CLI, gateproof, startGateproof } from '../../support/cli';
import { FIXTURES, scratch } from '../../support/folders';
import { need } from '../../support/tools';

const read = (cwd: string, name: string) => readFileSync(path.join(cwd, name), 'utf8');

test.each<[string, (text: string) => Buffer]>([
  ['CRLF and a mark', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['Latin-1', (text) => Buffer.from(`${text}# café`, 'latin1')],
  [
    'UTF-8 beside Latin-1',
    (text) => Buffer.concat([Buffer.from(`# é🚀\n`), Buffer.from(text.replace('Run', 'Exécutez°'), 'latin1')]),
  ],
])('--fix keeps %s, the mode and the link', (_name, save) => {
  const cwd = scratch({ 'real/a.sh': save(PROSE_SCRIPT) });
  chmodSync(path.join(cwd, 'real/a.sh'), 0o751);
  symlinkSync('real/a.sh', path.join(cwd, 'link.sh'));
  expect(gateproof(['check', '--fix', '--unsafe-fixes', 'link.sh'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Fixed 1 finding in 1 file.'),
  });
  expect(readFileSync(path.join(cwd, 'real/a.sh'))).toEqual(save(MENDED_SCRIPT));
  expect(statSync(path.join(cwd, 'real/a.sh')).mode & 0o777).toBe(0o751);
  expect(lstatSync(path.join(cwd, 'link.sh')).isSymbolicLink()).toBe(true);
  expect(readdirSync(path.join(cwd, 'real'))).toEqual(['a.sh']);
});

test('--fix mends what bash fails on, and any other fix waits for --unsafe-fixes', () => {
  const cwd = scratch({ 'a.sh': PROSE_SCRIPT + lines('{ cat <<END', 'text', '  END', '}') });
  expect(gateproof(['check', '--fix'], { cwd }).status).toBe(1);
  expect(read(cwd, 'a.sh')).toBe(PROSE_SCRIPT + lines('{ cat <<END', 'text', 'END', '}'));
  expect(gateproof(['check', '--fix', '--unsafe-fixes'], { cwd }).status).toBe(0);
  expect(read(cwd, 'a.sh')).toBe(MENDED_SCRIPT + lines('{ cat <<END', 'text', 'END', '}'));
});

const asMarkdown = (script: string) => `~~~sh\n${script}~~~\n`;

test.each<[string, string, (script: string) => Buffer]>([
  ['UTF-8', 'bin/my é.sh', (script) => Buffer.from(script)],
  ['a mark and CRLF', 'a.sh', (script) => Buffer.from(`\uFEFF${script.replaceAll('\n', '\r\n')}`)],
  ['Latin-1 with no last line end', 'a.sh', (script) => Buffer.from(`${script}# café`, 'latin1')],
  ['UTF-16', 'a.md', (script) => Buffer.from(`\uFEFF${asMarkdown(script)}`, 'utf16le')],
  ['big-endian UTF-16', 'a.md', (script) => Buffer.from(`\uFEFF${asMarkdown(script)}`, 'utf16le').swap16()],
  ['colours and annotations', 'a.sh', (script) => Buffer.from(`${script}echo '\x1b[1m\f'\n::error::x\n`)],
])('--diff of %s changes nothing, and prints a patch that does what --fix does', (_how, name, save) => {
  const [cwd, fixed] = [scratch({ [name]: save(PROSE_SCRIPT) }), scratch({ [name]: save(PROSE_SCRIPT) })];
  const { status, stdout } = spawnSync(process.execPath, [CLI, 'check', '--diff', '--unsafe-fixes'], { cwd });
  expect([status, readFileSync(path.join(cwd, name))]).toEqual([1, save(PROSE_SCRIPT)]);
  expect(stdout.includes('::stop-commands::')).toBe(stdout.includes('::error::'));
  expect(spawnSync('git', ['apply'], { cwd, input: stdout }).status).toBe(0);
  gateproof(['check', '--fix', '--unsafe-fixes'], { cwd: fixed });
  for (const folder of [cwd, fixed]) expect(readFileSync(path.join(folder, name))).toEqual(save(MENDED_SCRIPT));
});

test('a baseline of the first release still knows a Latin-1 line, also while other lines are fixed', () => {
  const cwd = scratch();
  cpSync(path.join(FIXTURES, 'released/latin1-baseline-v1'), cwd, { recursive: true });
  expect(gateproof(['check', '--format', 'json'], { cwd }).json).toMatchObject({ findings: [], baselined: 1 });
  const accepted = readFileSync(path.join(cwd, 'notes.sh'));
  appendFileSync(path.join(cwd, 'notes.sh'), PROSE_SCRIPT);
  expect(gateproof(['check', '--fix', '--unsafe-fixes'], { cwd }).status).toBe(0);
  expect(readFileSync(path.join(cwd, 'notes.sh'))).toEqual(Buffer.concat([accepted, Buffer.from(MENDED_SCRIPT)]));
});

test('a UTF-16 script is reported as one that bash cannot run, with or without an extension', () => {
  const script = Buffer.from('\uFEFF#!/bin/bash\necho hello\n', 'utf16le');
  const cwd = scratch({ 'a.sh': script, tool: script });
  expect(spawnSync('bash', ['a.sh'], { cwd }).status).toBe(126);
  const { status, json } = gateproof(['check', '--format', 'json'], { cwd });
  expect([status, json.findings.map(({ rule }) => rule)]).toEqual([1, ['meta/utf16-script', 'meta/utf16-script']]);
});

test('Ctrl-C in the middle of a write ends the run, and leaves no temporary file', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `${1000 + index}.sh`);
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, PROSE_SCRIPT])));
  const { child, done } = startGateproof(['check', '--fix', '--unsafe-fixes'], { cwd });
  const watcher = watch(cwd, () => child.kill('SIGINT'));
  await done;
  watcher.close();
  expect([child.signalCode, readdirSync(cwd)]).toEqual(['SIGINT', names]);
});

test('--fix on standard input prints the mended script', () => {
  expect(gateproof(['check', '--fix', '--unsafe-fixes', '-'], { cwd: scratch(), input: PROSE_SCRIPT })).toMatchObject({
    status: 0,
    stdout: MENDED_SCRIPT,
  });
});

test('killed in the middle of a write, it leaves every script whole, and the next run finishes', async () => {
  const padding = '# padding\n'.repeat(200_000);
  const names = ['a.sh', 'b.sh', 'c.sh', 'd.sh', 'e.sh', 'f.sh'];
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, PROSE_SCRIPT + padding])));
  const { child, done } = startGateproof(['check', '--fix', '--unsafe-fixes'], { cwd });
  const watcher = watch(cwd, () => child.kill('SIGKILL'));
  expect((await done).status).toBeNull();
  watcher.close();
  for (const name of names)
    expect([PROSE_SCRIPT + padding, MENDED_SCRIPT + padding].includes(read(cwd, name))).toBe(true);

  expect(gateproof(['check', '--fix', '--unsafe-fixes'], { cwd }).status).toBe(0);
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
    [...mounts, 'sh', '-c', inside, 'sh', process.execPath, CLI, 'check', '--fix', '--unsafe-fixes'],
    { encoding: 'utf8' },
  );
  expect(stdout).toContain('its fixes cannot be written, so it is unchanged: the disk is full');
  expect(stdout).toMatch(/exit 1\na\.sh\n$/);
});
