import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gateproof, startGateproof } from '../support/cli';
import {
  OLD_SNAPSHOT,
  PATIENTLY,
  shellCollector,
  site,
  sleepers,
  sleepMarker,
  type Site,
} from '../support/collector-site';
import { need } from '../support/tools';

const GREEN = 'echo "3 passed, 0 failed"';
const UNPROTECTED = ['--mode', 'sentinel', '--no-isolate'];
const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');
const withSuite = (suite: string, files = {}) =>
  site({ 'app/collect.sh': shellCollector(), 'app/suite.sh': suite, ...files });
const gate = (place: Site, ...flags: string[]) =>
  gateproof(['gate', 'collect.sh', ...UNPROTECTED, ...flags, '--', 'sh', 'suite.sh'], place);
const gateJson = (place: Site, ...flags: string[]) => {
  const run = gate(place, '--format', 'json', ...flags);
  return { ...run, ...run.json.subjects[0] };
};
const storedLog = (place: Site, digest: string) => {
  const names = readdirSync(place.at('app/.gateproof'), { recursive: true, encoding: 'utf8' });
  return readFileSync(place.at(`app/.gateproof/${names.find((name) => name.includes(digest))}`));
};

test('seven green runs that change nothing, whose logs agree once masked', (context) => {
  need(context, 'bubblewrap');
  const place = withSuite(`echo "$GATEPROOF_COLLECTOR" >> ../ran; echo "in $TMPDIR/run-$$ took 0.$$s" >&2; ${GREEN}`);
  const run = gateproof(
    ['gate', 'collect.sh', '--no-isolate', '--repeat', '7', '--format', 'json', '--', 'sh', 'suite.sh'],
    place,
  );
  const { runs, subjects } = run.json;
  expect([run.status, run.stderr]).toEqual([
    0,
    expect.stringMatching(/^OK collect.sh is admitted \(guard-held.*\n.*unprotected.*\n$/),
  ]);
  expect(runs.map(({ number, passed, live }) => [number, passed, live.changed])).toEqual(
    [1, 2, 3, 4, 5, 6, 7].map((number) => [number, true, []]),
  );
  expect(subjects[0].runs).toEqual(runs);
  expect(readFileSync(place.at('ran'), 'utf8')).toBe(`${place.at('app/collect.sh')}\n`.repeat(7));
  expect(new Set(runs.map((each) => each.logSha256)).size).toBe(7);
  expect(new Set(runs.map((each) => each.maskedSha256)).size).toBe(1);
  for (const { logSha256 } of runs) expect(sha256(storedLog(place, logSha256))).toBe(logSha256);
});

test.for([
  ['markers-missing', 'echo > out', 2, ['Run: +none was made', 'gateproof rehearse']],
  [
    'wrote-bare',
    shellCollector('echo x > "$SNAPSHOT_PATH"'),
    2,
    [
      'Run: +No flags .bare',
      'Exit code: +2',
      `Written: +2 bytes, sha256 ${sha256('x\n')}`,
      `Live before: .*${sha256(OLD_SNAPSHOT)}`,
      'Live after: .*unchanged',
    ],
  ],
  ['could-not-run', shellCollector('no-such-program'), 3, ['Run: +No flags .bare', 'Written: +nothing']],
] as const)('for %s no suite runs, and standard error says why', ([reason, source, status, lines]) => {
  const place = withSuite(`touch ran; ${GREEN}`, { 'app/collect.sh': source });
  const run = gate(place);
  expect([run.status, run.stdout, existsSync(place.at('app/ran'))]).toEqual([status, '', false]);
  for (const line of [`^collect.sh: .*${reason}`, ...lines]) expect(run.stderr).toMatch(new RegExp(line));
  expect(gate(place, '--format', 'json').json).toMatchObject({ runs: [], subjects: [{ reason, runs: [] }] });
});

const COVERAGE_ONLY =
  'echo "FAIL Required test coverage of 90% not reached. Total coverage: 50.00%\n3 passed in 0.05s"';

test.for([
  ['exit 0', 3, 'unrecognised'],
  ['echo "0 passed, 0 failed"', 3, 'no-tests'],
  ['echo "2 passed, 1 failed"', 3, 'inconsistent'],
  ['echo "2 passed, 1 failed"; exit 1', 1, 'clean'],
  [`${COVERAGE_ONLY}; exit 1`, 0, 'coverage-gate'],
] as const)('the classifier judges %j', ([suite, status, reason]) => {
  expect(gateJson(withSuite(suite))).toMatchObject({ status, gate: { reason } });
});

test('a missing dependency is undecided, in the result and in the signed payload', (context) => {
  const place = withSuite(`'${need(context, 'pytest')}' -m pytest -p no:cacheprovider`, {
    'app/test_it.py': 'import absent_package',
  });
  const run = gateJson(place, '--receipt');
  const { payload } = JSON.parse(readFileSync(place.at(`app/${run.receipt}`), 'utf8'));
  expect(run).toMatchObject({ status: 3, gate: { reason: 'missing-dependency' } });
  expect(JSON.parse(Buffer.from(payload, 'base64').toString()).predicate.gate_reason).toBe('missing-dependency');
});

test('the runs stop at the first that is not green', () => {
  const suite = `echo >> count; [ $(wc -l < count) -lt 3 ] || { echo "2 passed, 1 failed"; exit 1; }; ${GREEN}`;
  const { status, gate: evidence } = gateJson(withSuite(suite), '--repeat', '7');
  expect([status, evidence.runs.length, evidence.pair]).toEqual([1, 3, undefined]);
});

test.for([
  ['touch "$HOME/.fleet/data/snapshot.json"', 'snapshot.json'],
  ['(sleep 0.2; echo > "$HOME/.fleet/data/snapshot.json") >/dev/null 2>&1 &', 'snapshot.json'],
  ['echo changed > inbox/deep/mail', '`inbox/deep/mail`'],
  ['rm inbox/deep/mail', '`inbox/deep/mail`'],
  ['touch inbox/deep/new; rm inbox/deep/new', '`inbox/deep`'],
  ['echo "# edited" >> collect.sh', '`collect.sh`'],
  ['touch later', '`later`'],
  ['touch later; rm later', '`later`'],
])('a green suite that does %j fails the gate', ([change, named]) => {
  const place = withSuite(`${change}\n${GREEN}`, { 'app/inbox/deep/mail': 'hello' });
  const run = gate(place, '--watch', 'inbox', '--watch', 'later', '--repeat', '2');
  expect(run.stdout.trimEnd().split('\n').at(-1)).toMatch(
    /^Gate failed \(watched-path-changed\): .* during run 1 of 2/,
  );
  expect([run.status, run.stdout]).toEqual([1, expect.stringContaining(named)]);
});

test('a suite that reaches its time limit is undecided and ended', async () => {
  const marker = sleepMarker();
  const run = gateJson(withSuite(`${GREEN}; sleep ${marker}`), '--suite-timeout', '0.5');
  expect(run).toMatchObject({ status: 3, gate: { reason: 'timeout' } });
  await expect.poll(() => sleepers(marker), PATIENTLY).toBe(0);
});

test.for(['SIGINT', 'SIGKILL'] as const)('%s during the suite leaves no process and no folder', async (signal) => {
  const marker = sleepMarker();
  const place = withSuite(`sleep ${marker} & sleep ${marker}`);
  const { child, done } = startGateproof(['gate', 'collect.sh', ...UNPROTECTED, '--', 'sh', 'suite.sh'], place);
  await expect.poll(() => sleepers(marker), PATIENTLY).toBe(2);
  child.kill(signal);
  await done;
  await expect.poll(() => [sleepers(marker), readdirSync(place.at('tmp'))], PATIENTLY).toEqual([0, []]);
});

test('the project file gives the suite and the artifacts, and a new pair supersedes the old', () => {
  const artifacts = [{ path: 'collect.sh', deployed: '~/bin/collect.sh' }, { path: 'absent.txt' }];
  const entry = { files: ['collect.sh'], suite: ['sh', 'suite.sh'], artifacts };
  const place = withSuite(GREEN, {
    'app/gateproof.json': JSON.stringify({ collectors: [entry] }),
    'home/bin/collect.sh': shellCollector(),
  });
  const run = (format: string) =>
    gateproof(['gate', 'app/collect.sh', ...UNPROTECTED, '--format', format], {
      ...place,
      cwd: place.root,
    });
  const first = run('json').json.subjects[0];
  const firstPair = { collectorSha256: sha256(shellCollector()), suiteSha256: sha256(GREEN) };
  expect([first.gate.pair, first.gate.supersedes]).toEqual([firstPair, undefined]);
  expect(first.artifacts).toMatchObject([
    { role: 'collector', deployed: { identical: true } },
    { role: 'suite', path: 'app/suite.sh', digest: { bytes: GREEN.length, lines: 1 } },
    { role: 'artifact', digest: null },
  ]);

  expect(existsSync(place.at('app/.gateproof'))).toBe(true);
  appendFileSync(place.at('app/collect.sh'), '# one\n# two\n');
  const report = run('markdown').stdout.replaceAll('\\', '');
  expect(report).toContain('differs from its deployed copy: 2 lines added, 0 removed');
  expect(report).toContain(`It supersedes: collector \`${firstPair.collectorSha256}\``);
  expect(readFileSync(place.at('home/bin/collect.sh'), 'utf8')).toBe(shellCollector());
});

test('with no suite anywhere, nothing runs', () => {
  const run = gateproof(['gate', 'collect.sh'], withSuite(GREEN));
  expect(run).toMatchObject({ status: 64, stdout: '', stderr: expect.stringContaining('No suite is named') });
});

test('secrets reach neither the evidence nor the kept log', () => {
  const place = withSuite(`echo "$FLEET_TOKEN at $FLEET_SITE"; ${GREEN}`);
  Object.assign(place.env, { FLEET_TOKEN: 'sésame-42', FLEET_SITE: 'north-harbour' });
  const { runs, stdout } = gateJson(place);
  expect(stdout).not.toMatch(/sésame/);
  expect(storedLog(place, runs[0].logSha256).toString()).toBe('[$FLEET_TOKEN] at north-harbour\n3 passed, 0 failed\n');
});
