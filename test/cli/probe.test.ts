import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, gateproof, startGateproof } from '../support/cli';
import { fingerprint, pathWithOnly, PATIENTLY, pythonCollector, shellCollector } from '../support/collector-site';
import { site, sleepers, sleepMarker } from '../support/collector-site';
import { ROOT } from '../support/folders';
import { need } from '../support/tools';

const SENTINEL = ['--mode', 'sentinel'];
const WRITES = shellCollector('echo x > "$SNAPSHOT_PATH"');

test.for(['sandbox', 'sentinel'])('the examples behave as their README says in %s mode', (mode, context) => {
  need(context, 'python3');
  if (mode === 'sandbox') need(context, 'bubblewrap');
  const place = site();
  cpSync(path.join(ROOT, 'examples'), place.cwd, { recursive: true });
  const before = fingerprint(place.at('app/live'));
  const collectors = readdirSync(place.at('app/bin')).map((name) => `bin/${name}`);
  const run = gateproof(['probe', ...collectors, '--mode', mode], place);
  expect(run.stdout.split('\n', 5).map((line) => line.replace(/ +/g, ' '))).toEqual([
    'collector source no flags live path via a link via ../ other path deploy flag outcome',
    'bin/collect-documented-only.py ok WROTE - - - - - refused (wrote-bare)',
    `bin/collect-guarded.py ok held held held held held ${mode === 'sandbox' ? 'wrote admitted (guard-held)' : '- admitted (guard-unconfirmed)'}`,
    'bin/collect-markers-only.py FAIL - - - - - - refused (no-assignment)',
    'bin/collect-no-markers.py FAIL - - - - - - refused (markers-missing)',
  ]);
  expect(run.status).toBe(2);
  const gate = gateproof(['gate', 'bin/collect-guarded.py', '--mode', mode, '--format', 'json'], place);
  expect([gate.status, gate.json.runs[0].counts.passed]).toEqual([0, 3]);
  expect(fingerprint(place.at('app/live'))).toEqual(before);
  expect(gateproof(['classify', '--exit-code', '1', 'logs/coverage-only.log'], place).stdout).toContain(
    'coverage-gate',
  );
});

test('one bad subject does not stop the rest', () => {
  const place = site({ 'app/good.sh': shellCollector(), 'app/bad.sh': WRITES, 'app/binary.py': '\0\0' });
  const run = gateproof(
    ['probe', 'absent.py', 'good.sh', 'binary.py', 'bad.sh', ...SENTINEL, '--format', 'json'],
    place,
  );
  expect(run.json).toMatchObject({
    version: 1,
    subjects: [
      { path: 'good.sh', verdict: 'admitted', mode: 'sentinel', digest: { lines: 4 } },
      { path: 'bad.sh', reason: 'wrote-bare' },
    ],
    skipped: [{ path: 'absent.py' }, { path: 'binary.py' }],
  });
  expect(run.status).toBe(64);
  expect(gateproof(['probe', 'good.sh', 'binary.py', ...SENTINEL], place).status).toBe(3);
  expect(gateproof(['probe', 'binary.py', 'bad.sh', ...SENTINEL], place).status).toBe(2);
});

test.for([
  [['absent.py'], 'Cannot read the collector absent.py: it does not exist.'],
  [['folder'], 'it is a folder'],
  [['collect.sh', '--live', 'folder'], 'Cannot read the live file folder: it is a folder'],
  [['collect.sh', '--live', 'collect.sh/below'], 'not a folder'],
  [['collect.sh', '--interpreter', 'no-such-shell'], 'Cannot find the interpreter no-such-shell'],
  [['unknown.py'], '--live'],
  [['other.rb', '--live', 'out.json'], '--interpreter'],
  [['collect.sh', '--receipt', '--no-record'], '--no-record'],
  [['collect.sh', '--receipt', '--key', 'absent.pem'], 'absent.pem'],
] as const)('bad input gets one line: %j', ([args, message]) => {
  const place = site({
    'app/collect.sh': shellCollector(),
    'app/folder/file': '',
    'app/unknown.py': pythonCollector({ live: 'Path(input())' }),
    'app/other.rb': 'SNAPSHOT_PATH = "out.json" # --deploy\n',
  });
  const run = gateproof(['probe', ...args, ...SENTINEL], place);
  expect([run.status, run.stdout]).toEqual([64, '']);
  expect(run.stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(message)]);
});

test('without bubblewrap, or with one that fails, nothing runs unasked', () => {
  const place = site({ 'app/collect.sh': shellCollector('echo > "$MARK"') });
  const env = { ...place.env, PATH: pathWithOnly(place), MARK: place.at('ran') };
  const absent = gateproof(['probe', 'collect.sh'], { ...place, env });
  expect([absent.status, absent.stdout]).toEqual([3, expect.stringMatching(/sandbox-failed[^]*--mode sentinel/)]);
  if (process.platform === 'linux') {
    execFileSync('sh', ['-c', `printf '#!/bin/sh\\necho "bwrap: no namespaces" >&2; exit 1' > bwrap; chmod +x bwrap`], {
      cwd: env.PATH,
    });
    expect(gateproof(['probe', 'collect.sh'], { ...place, env }).stdout).toContain('bwrap: no namespaces');
  }
  expect(existsSync(env.MARK)).toBe(false);
});

test.for(['sandbox', 'sentinel'])('in %s mode TMPDIR may be relative or lie in the live folder', (mode, context) => {
  if (mode === 'sandbox') need(context, 'bubblewrap');
  const place = site({ 'app/collect.sh': shellCollector(), 'home/.fleet/data/spool/keep': '' });
  for (const TMPDIR of ['../tmp', place.at('home/.fleet/data/spool')]) {
    expect(gateproof(['probe', 'collect.sh', '--mode', mode], { ...place, env: { ...place.env, TMPDIR } }).status).toBe(
      0,
    );
  }
});

describe('the ledger', () => {
  test('gets the evidence and a receipt that verifies, unless --no-record is given', () => {
    const place = site({ 'app/collect.sh': shellCollector() });
    expect(gateproof(['probe', 'collect.sh', ...SENTINEL, '--no-record'], place).status).toBe(0);
    expect(readdirSync(place.cwd)).toEqual(['collect.sh']);
    gateproof(['receipts', 'keygen', '--key', place.at('key')], place);
    const signing = ['--receipt', '--key', place.at('key'), '--ledger', 'kept', '--format', 'json'];
    const { receipt } = gateproof(['probe', 'collect.sh', ...SENTINEL, ...signing], place).json.subjects[0];
    expect(receipt).toMatch(/^kept\//);
    expect(readdirSync(place.at('app/kept/evidence'))).toHaveLength(1);
    const verify = ['receipts', 'verify', '--ledger', 'kept', '--public-key', place.at('key.pub')];
    expect(gateproof(verify, place).status).toBe(0);
  });

  test.for([
    [shellCollector(), 0, 'admitted'],
    [WRITES, 2, 'refused'],
  ] as const)('that cannot be written leaves the verdict as it is (%#)', ([source, status, verdict]) => {
    const place = site({ 'app/collect.sh': source, 'app/.gateproof': 'a file, in the way' });
    const run = gateproof(['probe', 'collect.sh', ...SENTINEL, '--format', 'json'], place);
    expect([run.status, run.json.subjects[0].verdict]).toEqual([status, verdict]);
    expect(run.stderr).toMatch(/not (be )?recorded/);
  });
});

test("a collector's name and output stay text in the terminal and in Markdown", () => {
  const name = '<img src=x>|`\x1b[2J.sh';
  const noise = String.raw`printf '\033[2J\n::error::forged\n${'```'}\nx: command not found\n' >&2`;
  const place = site({ [`app/${name}`]: shellCollector(noise) });
  const [text, markdown] = ['text', 'markdown'].map(
    (format) => gateproof(['probe', name, ...SENTINEL, '--format', format], place).stdout,
  );
  for (const report of [text, markdown]) expect(report).not.toMatch(/\x1b|^\s*::/m);
  expect(text).toContain('::error::forged');
  expect(markdown).toContain('| ``<img src=x>\\|`\\x1b[2J.sh`` | ok |');
  expect(markdown).toContain('````text');
});

describe.for(['sandbox', 'sentinel'])('in %s mode', (mode) => {
  test.for(['SIGINT', 'SIGTERM', 'SIGKILL'] as const)('%s leaves no process and no folder', async (signal, context) => {
    if (mode === 'sandbox') need(context, 'bubblewrap');
    const marker = sleepMarker();
    const place = site({ 'app/collect.sh': shellCollector(`sleep ${marker} & sleep ${marker}`) });
    const { child, done } = startGateproof(['probe', 'collect.sh', '--mode', mode], place);
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(2);
    child.kill(signal);
    expect(await done).toMatchObject({ status: signal === 'SIGKILL' ? null : 130, stdout: '' });
    await expect.poll(() => [sleepers(marker), readdirSync(place.at('tmp'))], PATIENTLY).toEqual([0, []]);
  });
});

test('an ordinary user gets the same verdicts, and a clear line for an unreadable live file', (context) => {
  need(context, 'bubblewrap');
  const sideWrites = 'echo >> "$HOME/run.log"; mkdir -p "$HOME/locked/in"; chmod 0 "$HOME/locked"';
  const place = site({ 'app/good.sh': shellCollector(sideWrites), 'app/bad.sh': WRITES, 'app/.git/HEAD': '' });
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  // Root's Node and checkout may be closed to that user.
  cpSync(path.dirname(CLI), place.at('dist'), { recursive: true });
  if (nobody.uid) copyFileSync(process.execPath, place.at('node'));
  if (nobody.uid) execFileSync('chown', ['-R', '65534:65534', place.root]);
  const probe = (args: string[], env = {}) =>
    spawnSync(nobody.uid ? place.at('node') : process.execPath, [place.at('dist/cli.js'), 'probe', ...args], {
      ...nobody,
      cwd: place.cwd,
      env: { ...place.env, PATH: process.env.PATH, ...env },
      encoding: 'utf8',
    });
  const outcomes = (args: string[], env = {}) =>
    JSON.parse(probe(['good.sh', 'bad.sh', '--format', 'json', ...args], env).stdout).subjects.map(
      ({ reason, overlay }) => `${reason} ${overlay}`,
    );

  const before = fingerprint(place.home);
  expect(outcomes([])).toEqual(['guard-held true', 'wrote-bare true']);
  expect(outcomes(SENTINEL)).toEqual(['guard-unconfirmed undefined', 'wrote-bare undefined']);
  expect(fingerprint(place.home)).toEqual(before);
  expect(readdirSync(place.at('tmp'))).toEqual([]);
  chmodSync(place.live, 0);
  expect(probe(['good.sh'])).toMatchObject({
    status: 64,
    stderr: expect.stringMatching(/^.*permission is denied\.\n$/),
  });
});

describe('doctor', () => {
  test('names the mode, project file, interpreter and live file', (context) => {
    need(context, 'bubblewrap');
    need(context, 'python3');
    const place = site({ 'app/collect.sh': shellCollector(), 'app/gateproof.json': '{}' });
    const run = gateproof(['doctor', '--format', 'json'], place);
    expect(run.json).toMatchObject({ mode: 'sandbox', projectFile: place.at('app/gateproof.json') });
    expect([run.status, run.json.interpreter.source]).toEqual([0, 'path']);
    expect(run.json.checks.at(-1).detail).toContain(`${place.live}, and runs with /bin/sh (from the shebang)`);
  });

  test('says how to mend what is missing', () => {
    const place = site();
    const run = gateproof(['doctor'], { ...place, env: { ...place.env, PATH: pathWithOnly(place) } });
    expect(run.stdout).toMatch(/limited +mode +sentinel only[^]*--mode sentinel[^]*limited +interpreter +.*python3/);
    expect(run.status).toBe(0);
  });

  test('reports a broken project file with its line', () => {
    const run = gateproof(['doctor'], site({ 'app/gateproof.json': '{\n"colectors": []}' }));
    expect([run.status, run.stdout]).toEqual([64, expect.stringMatching(/broken +project file +gateproof.json:2/)]);
  });
});

test('init lists the collectors in a file that the probe then uses, and never overwrites it', () => {
  const unknown = pythonCollector({ live: 'Path(input())' });
  const place = site({ 'app/bin/collect[1].sh': shellCollector(), 'app/collect.py': unknown, 'app/other.py': '' });
  expect(gateproof(['init'], place).stdout).toContain('collect.py: add "live"');
  const written = readFileSync(place.at('app/gateproof.json'), 'utf8');
  expect(JSON.parse(written).collectors).toEqual([
    { files: ['bin/collect\\[1\\].sh'], live: '~/.fleet/data/snapshot.json' },
    { files: ['collect.py'] },
  ]);
  rmSync(place.at('app/collect.py'));
  expect(gateproof(['init'], place)).toMatchObject({ status: 64, stderr: expect.stringContaining('exists already') });
  expect(readFileSync(place.at('app/gateproof.json'), 'utf8')).toBe(written);

  const moved = site({
    'app/bin/collect[1].sh': shellCollector().replace('"$HOME/.fleet/data/snapshot.json"', '"$(where-is-it)"'),
    'app/gateproof.json': written,
  });
  const { json } = gateproof(['probe', 'bin/collect[1].sh', ...SENTINEL, '--format', 'json'], moved);
  expect(json.subjects[0].livePath).toBe(moved.live);
});
