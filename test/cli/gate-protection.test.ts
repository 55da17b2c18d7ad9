import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runGate } from '../../server/src/app/collector/gate/run-gate';
import { probeCollector } from '../../server/src/app/collector/probe-collector';
import { gateproof, startGateproof } from '../support/cli';
import { enter, fingerprint, OLD_SNAPSHOT, pathWithOnly, PATIENTLY } from '../support/collector-site';
import { shellCollector, site, sleepers, sleepMarker } from '../support/collector-site';
import { need } from '../support/tools';

const GREEN = 'echo "3 passed, 0 failed"';
const SENTINEL = ['--mode', 'sentinel'];
const withSuite = (suite: string, files = {}) =>
  site({ 'app/collect.sh': shellCollector(), 'app/suite.sh': suite, ...files });
const gateArgs = (...flags: string[]) => ['gate', 'collect.sh', ...flags, '--', 'sh', 'suite.sh'];

describe('the sandbox', () => {
  test('a suite that deploys fails the gate, and nothing real changes', (context) => {
    need(context, 'bubblewrap');
    const place = withSuite(`rm ~/.fleet/data/hosts.txt\nsh "$GATEPROOF_COLLECTOR" --deploy\n${GREEN}`);
    const before = fingerprint(place.home);
    const run = gateproof(gateArgs(), place);
    expect([run.status, fingerprint(place.home)]).toEqual([1, before]);
    expect(run.stdout).toMatch(/removed +hosts.txt[^]*Gate failed .*snapshot.json.*real files are as they were/);
    expect(run.stdout).toMatch(/Caused by: +collect.sh:4\n[^]*4 \| case/);
    expect(run.stderr).not.toContain('unprotected');
  });

  test('starts each run afresh, and yields to --no-isolate but not to the project file', (context) => {
    need(context, 'bubblewrap');
    const marker = sleepMarker();
    const place = withSuite(`mkdir once || exit 1; sleep ${marker} &\n${GREEN}`, {
      'app/gateproof.json': JSON.stringify({ collectors: [{ files: ['collect.sh'], isolate: false }] }),
    });
    const { json } = gateproof(gateArgs('--repeat', '2', '--format', 'json'), place);
    expect(json.subjects[0].gate).toMatchObject({ outcome: 'passed', isolated: true, changes: [{ path: 'once' }] });
    expect(json.subjects[0].notes).toEqual([expect.stringContaining('`"isolate": false` has no effect')]);
    expect([existsSync(place.at('app/once')), sleepers(marker)]).toEqual([false, 0]);
    writeFileSync(place.at('app/suite.sh'), `mkdir once; ${GREEN}`);
    expect(gateproof(gateArgs('--no-isolate'), place).status).toBe(0);
    expect(existsSync(place.at('app/once'))).toBe(true);
  });

  test('a suite that puts the live file back fails all the same', (context) => {
    need(context, 'bubblewrap');
    const live = '~/.fleet/data/snapshot.json';
    const place = withSuite(`mv ${live} ${live}.kept; sh collect.sh --deploy; mv ${live}.kept ${live}; ${GREEN}`);
    expect(gateproof(gateArgs(), place).status).toBe(1);
  });

  test.for([`${GREEN}`, 'echo "2 passed, 1 failed"; exit 1'])(
    'a suite that got no answer is undecided: %s',
    async (ending, context) => {
      need(context, 'bubblewrap');
      const server = createServer((socket) => socket.destroy());
      await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
      onTestFinished(() => void server.close());
      const place = withSuite(
        `bash -c "echo hello > /dev/tcp/127.0.0.1/${server.address().port}" 2>/dev/null; ${ending}`,
      );
      expect(await startGateproof(gateArgs(), place).done).toMatchObject({
        status: 3,
        stdout: expect.stringContaining('Gate indeterminate (needs-outside)'),
      });
    },
  );

  test('never falls back to a real run', () => {
    const place = withSuite(`echo > ran; ${GREEN}`);
    const env = { ...place.env, PATH: pathWithOnly(place, 'sh') };
    const run = gateproof(gateArgs('--isolate', ...SENTINEL), { ...place, env });
    expect(run).toMatchObject({ status: 3, stdout: expect.stringMatching(/sandbox-failed.*--no-isolate/) });
    expect(existsSync(place.at('app/ran'))).toBe(false);
  });
});

test.for([
  ['sh collect.sh --deploy', 1],
  ['true', 0],
] as const)('a gate that is cancelled after %j leaves %i records', async ([first, records]) => {
  const marker = sleepMarker();
  const place = withSuite(`${first}; sleep ${marker}`);
  const { child, done } = startGateproof(gateArgs(...SENTINEL, '--no-isolate'), place);
  await expect.poll(() => sleepers(marker), PATIENTLY).toBe(1);
  child.kill('SIGINT');
  const { status, stdout } = await done;
  expect([status, /Gate failed .*snapshot.json` changed .*cancelled/.test(stdout)]).toEqual([130, records > 0]);
  expect(existsSync(place.at('app/.gateproof/evidence'))).toBe(records > 0);
});

describe('a relative live path', () => {
  const source = shellCollector().replace('"$HOME/.fleet/data/snapshot.json"', 'data/snapshot.json');
  const deploy = [
    'gate',
    'bin/collect.sh',
    '--format',
    'json',
    '--',
    'sh',
    '-c',
    `sh bin/collect.sh --deploy; ${GREEN}`,
  ];

  test.for([
    ['only where the suite runs', {}, 'data/snapshot.json'],
    ['beside the collector too', { 'app/bin/data/snapshot.json': 'old' }, 'bin/data/snapshot.json'],
  ] as const)('is watched where the suite reaches it, when it exists %s', ([, files, probed], context) => {
    need(context, 'bubblewrap');
    const run = gateproof(deploy, site({ 'app/bin/collect.sh': source, 'app/data/snapshot.json': 'old', ...files }));
    expect(run.json.subjects).toMatchObject([
      { livePath: probed, gate: { detail: expect.stringMatching(/^`data\/snapshot.json` changed/) } },
    ]);
  });
});

test('a question about consent is not recorded', async () => {
  const place = withSuite(GREEN);
  enter(place, { PATH: pathWithOnly(place, 'sh') });
  const recording = { ledger: { dir: place.at('ledger') } };
  const { evidence } = await runGate({ file: 'collect.sh', cwd: place.cwd, suite: ['true'], recording });
  expect([evidence.needsConsent, existsSync(place.at('ledger'))]).toEqual([true, false]);
});

test('a repeated --live warns, and probes the last', () => {
  const place = withSuite('');
  const run = gateproof(['probe', 'collect.sh', ...SENTINEL, '--live', 'a', '--live', place.live], place);
  expect([run.status, run.stderr]).toEqual([0, expect.stringContaining(`only the last is probed: ${place.live}`)]);
});

test('a live file that vanishes before its copy is made is probed as an absent one', async () => {
  const place = site({ 'app/collect.sh': shellCollector() });
  enter(place);
  const onProgress = () => rmSync(place.live, { force: true });
  const request = { file: 'collect.sh', cwd: place.cwd, mode: 'sentinel', sentinelConsent: true } as const;
  expect(readFileSync(place.live, 'utf8')).toBe(OLD_SNAPSHOT);
  const { legs } = await probeCollector({ ...request, onProgress });
  expect(legs.map(({ standIn }) => standIn.before.exists)).toEqual([false, false, false, false, false]);
});

test('a receipt that is copied over another fails to verify, and a copy elsewhere does not', () => {
  const place = withSuite(GREEN);
  const sign = () => gateproof(gateArgs(...SENTINEL, '--receipt', '--format', 'json'), place).json.subjects[0].receipt;
  const [first, second] = [sign(), sign()].map((name) => place.at(`app/${name}`));
  const key = place.at('home/.config/gateproof/signing-key.pem.pub');
  const verify = (...files: string[]) => gateproof(['receipts', 'verify', '--public-key', key, ...files], place);
  copyFileSync(first, place.at('app/passed.json'));
  expect(verify('passed.json').status).toBe(0);
  copyFileSync(first, second);
  expect(readdirSync(place.at('app/.gateproof/receipts'))).toHaveLength(2);
  expect(verify()).toMatchObject({ status: 1, stdout: expect.stringContaining('its name is not its id') });
});
