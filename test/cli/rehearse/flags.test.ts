import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gateproof, startGateproof } from '../../support/cli';
import { PATIENTLY, sleepers, sleepMarker } from '../../support/collector-site';
import { scratch } from '../../support/folders';
import { ARMED, HONEST, LEAKING, SAFE, stage } from './stage';

const project = (...rehearsals: object[]) => JSON.stringify({ rehearsals });

test('--allow takes globs, from ~ and through a link, and an allowed path is no effect of the armed run', (context) => {
  const { at, rehearse } = stage(context, {
    'work/job.sh': 'date > logs/run.log\nrm ~/tray/*\n',
    'home/logs/keep': '',
  });
  symlinkSync(at('home/logs'), at('work/logs'));
  expect(rehearse('--allow', 'logs/*.log', ...SAFE).changes).toMatchObject([{ path: at('home/tray/scan.txt') }]);
  expect(rehearse('--allow', 'logs/*.log', '--allow', '~/tray', ...ARMED, ...SAFE)).toMatchObject({
    reason: 'control-did-not-write',
    harmless: [{ why: 'allowed' }, { why: 'allowed' }],
  });
});

test('--stdin answers both runs, and without it the next step asks for one', (context) => {
  const script =
    'printf "Go on? [y/N] "; read -r answer || exit 1\n[ "$answer" = y ] && [ -z "${1:-}" ] && touch done\ntrue';
  const { rehearse } = stage(context, { 'work/job.sh': script, 'work/yes.txt': 'y\n' });
  expect(rehearse(...ARMED, ...SAFE)).toMatchObject({ status: 3, nextStep: expect.stringContaining('--stdin FILE') });
  expect(rehearse('--stdin', 'yes.txt', ...ARMED, ...SAFE).reason).toBe('guard-held');
});

test('each run gets only its own variables, and --armed is split like a shell line without being run as one', (context) => {
  const { at, rehearse } = stage(context, { 'work/job.sh': 'printf "%s|" "$A" "$B" "$@"' });
  const { runs, notes } = rehearse(
    '--env',
    'A=x=1',
    '--armed',
    `B=2 bash job.sh 'a b' "c\\"d" ~/e $(id) && f`,
    ...SAFE,
  );
  expect(runs.map(({ stdoutTail }) => stdoutTail)).toEqual([
    'x=1||--dry-run|',
    `|2|a b|c"d|${at('home/e')}|$(id)|&&|f|`,
  ]);
  expect(notes).toEqual([expect.stringContaining('No shell runs the armed command')]);
});

test('a time-out is undecided, unless harm was seen first', (context) => {
  const { rehearse } = stage(context);
  expect(rehearse('--timeout', '0.5', '--armed', 'touch a', '--', 'sleep', '600')).toMatchObject({
    status: 3,
    reason: 'timed-out',
    runs: [{ exitCode: null }],
  });
  expect(rehearse('--timeout', '3', '--', 'sh', '-c', 'touch a; sleep 600').reason).toBe('changed-files');
});

test('Ctrl-C ends the run, and leaves no process, folder or record', async (context) => {
  const place = stage(context);
  const marker = sleepMarker();
  const { child, done } = startGateproof(['rehearse', '--', 'sh', '-c', `rm ~/tray/*; sleep ${marker}`], place);
  await expect.poll(() => sleepers(marker), PATIENTLY).toBe(1);
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  await expect.poll(() => sleepers(marker), PATIENTLY).toBe(0);
  expect(['work', 'tmp', 'home/tray'].map((name) => readdirSync(place.at(name)))).toEqual([[], [], ['scan.txt']]);
});

test('without a sandbox nothing runs', () => {
  const cwd = scratch();
  const script = 'require("fs").writeFileSync("ran", "")';
  const args = ['rehearse', '--no-record', '--format', 'json', '--', process.execPath, '-e', script];
  const { status, json } = gateproof(args, { cwd, env: { PATH: cwd } });
  expect([status, json.rehearsals[0].reason, readdirSync(cwd)]).toEqual([3, 'sandbox-failed', []]);
});

test("the project file's entries run in its folder, all or by name", (context) => {
  const place = stage(context, {
    'work/gateproof.json': project(
      { name: 'leaks', safe: ['bash', 'leaks.sh', '--dry-run'] },
      { name: 'holds', safe: ['bash', 'bin/holds.sh', '--dry-run'], armed: ['bash', 'bin/holds.sh'] },
      { name: 'checks', safe: ['sh', '-c', 'exit 4'], okExit: [1] },
    ),
    'work/leaks.sh': LEAKING,
    'work/bin/holds.sh': HONEST,
  });
  const inBin = (...args: string[]) => gateproof(['rehearse', ...args], { ...place, cwd: place.at('work/bin') });
  const all = inBin();
  expect(all.status).toBe(2);
  expect(all.stdout).toContain('set `"okExit": [1,4]` in its entry');
  expect(all.stdout).toContain('3 rehearsals: 1 refused, 1 indeterminate, 1 admitted.');
  expect(inBin('holds', '--format', 'json').json.rehearsals).toMatchObject([{ name: 'holds', reason: 'guard-held' }]);
  expect(inBin('leaks', '--allow', '~/tray/**').status).toBe(0);
  expect([existsSync(place.at('work/.gateproof')), existsSync(place.at('work/bin/.gateproof'))]).toEqual([true, false]);
});

test('init proposes entries that run', (context) => {
  const place = stage(context, {
    'work/bin/prune.sh': HONEST,
    'work/warm.js': 'if (!process.env.DRY_RUN) require("fs").writeFileSync("warm.txt", "");\n',
    'work/tests/test_prune.sh': HONEST,
    'work/plain.sh': 'echo hello\n',
  });
  expect(place.run('init').stdout).toContain('prune: bash bin/prune.sh --dry-run  (armed: bash bin/prune.sh)');
  expect(readFileSync(place.at('work/gateproof.json'), 'utf8')).toContain(
    '"safe": ["bash", "bin/prune.sh", "--dry-run"],',
  );
  expect(place.run('rehearse', '--format', 'json').json.rehearsals).toMatchObject([
    { name: 'prune', reason: 'guard-held' },
    { name: 'warm', reason: 'guard-held' },
  ]);
});

const ONE = project({ name: 'prune', safe: ['true'] });

test.each([
  [[], undefined, 'There is no gateproof.json here'],
  [[], '{}', 'lists no rehearsals'],
  [['pytest'], undefined, 'put -- before it'],
  [['bash', 'job.sh', '--dry-run'], undefined, 'put -- before the command'],
  [['prnue'], ONE, 'Did you mean "prune"?'],
  [['--'], undefined, 'No command follows'],
  [['--armed', 'bash', 'job.sh', '--', 'true'], undefined, '"job.sh" stands before the --'],
  [['--armed', "bash 'job.sh", '--', 'true'], undefined, 'ends inside quotes'],
  [['--armed', '', '--', 'true'], undefined, 'names no program'],
  [['--env', 'DRY_RUN', '--', 'true'], undefined, 'NAME=VALUE'],
  [['--allow', '', '--', 'true'], undefined, 'must not be empty'],
  [['--ok-exit', '256', '--', 'true'], undefined, 'from 0 to 255'],
  [['--stdin', 'gone.txt', '--', 'true'], undefined, 'gone.txt: it does not exist'],
  [['--receipt', '--no-record', '--', 'true'], undefined, '--receipt needs the ledger'],
  [['--if-present'], project({ name: 'a', safe: ['true'], network: true }), 'Unknown key "network"'],
  [[], project({ name: 'a', safe: 'make -n' }), '"safe" must be a list'],
  [[], project({ name: 'a', safe: ['true'], env: { DRY_RUN: 1 } }), '"DRY_RUN" must be a string'],
  [[], project({ name: 'a', safe: ['true'] }, { name: 'a', safe: ['false'] }), 'is that of an earlier rehearsal'],
])('rehearse %j with the project file %s is bad usage', (args, projectFile, message) => {
  const cwd = scratch();
  if (projectFile) writeFileSync(`${cwd}/gateproof.json`, projectFile);
  expect(gateproof(['rehearse', ...args], { cwd })).toMatchObject({
    status: 64,
    stderr: expect.stringContaining(message),
  });
});

test('--if-present lets a project without rehearsals pass', () => {
  const { status, json } = gateproof(['rehearse', '--if-present', '--format', 'json'], { cwd: scratch() });
  expect([status, json.rehearsals]).toEqual([0, []]);
});
