import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gateproof, startGateproof } from '../../support/cli';
import { scratch, writeFiles } from '../../support/folders';
import { git, history, LAST_COMMIT, payloadOf, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1'];
const VERIFIED = 'verified tests-pass-after-patch patched';
const SUITE = ['sh', 'selftest.sh'];
const suite = (before = '', condition = 'grep -q right answer') =>
  `${before}\nif ${condition}; then echo '1 passed, 0 failed'; else echo '0 passed, 1 failed'; exit 1; fi\n`;
const project = (before?: string, condition?: string) =>
  history({ answer: 'wrong', 'selftest.sh': suite(before, condition) }, { answer: 'right' });
const regraded = (cwd: string, env = {}) => gateproof(['receipts', 'regrade', '--format', 'json'], { cwd, env }).json;

/** Every stored file, and each receipt's payload. */
function storedText(repository: string) {
  const files = readdirSync(path.join(repository, '.gateproof'), { recursive: true, withFileTypes: true });
  const texts = files.filter((entry) => entry.isFile()).map(({ parentPath, name }) => path.join(parentPath, name));
  return texts
    .map((file) => (/receipts\/.*\.json$/.test(file) ? JSON.stringify(payloadOf(file)) : readFileSync(file, 'utf8')))
    .join('\n');
}

test('what the tests do outside the checkout is thrown away and listed, and --no-isolate makes it real', () => {
  const env = { HOME: scratch({ 'data/orders.txt': 'live', '.shoprc': 'mine' }) };
  const repository = project('rm -rf ~/data; echo test > ~/.shoprc; echo x > output; echo x > "$(mktemp)"');
  const changes = [
    { path: '~/.shoprc', kind: 'modified' },
    { path: '~/data', kind: 'removed' },
  ];
  const { outcome, json, signed } = verifyLastCommit(repository, SUITE, ONCE, env);
  expect(outcome).toBe(VERIFIED);
  expect(json).toMatchObject({ isolated: true, changes });
  expect(signed.basis.isolation).toMatchObject({ sandbox: true, changes });
  const { stdout } = gateproof([...LAST_COMMIT, ...ONCE, '--', ...SUITE], { cwd: repository, env });
  expect(stdout).toMatch(/would have changed this outside their checkout:\n +modified +~\/.shoprc\n +removed +~\/data/);
  expect(readFileSync(path.join(env.HOME, 'data/orders.txt'), 'utf8')).toBe('live');

  const real = verifyLastCommit(repository, SUITE, [...ONCE, '--no-isolate'], env);
  expect([real.outcome, real.signed.basis.isolation]).toEqual([VERIFIED, { sandbox: false }]);
  expect(existsSync(path.join(env.HOME, 'data'))).toBe(false);
});

test('a run without a hunk is traced less, and its writes are still thrown away', () => {
  const env = { HOME: scratch({ orders: 'live' }) };
  const repository = history(
    {
      answer: 'wrong',
      other: 'old',
      'selftest.sh': suite('grep -q right answer && grep -q old other && echo lost > ~/orders'),
    },
    { answer: 'right', other: 'new' },
  );
  const { json } = verifyLastCommit(repository, SUITE, ['--repeat', '2'], env);
  expect(json).toMatchObject({ verdict: 'verified', hunks: [{ needed: true }, { needed: false }] });
  expect(readFileSync(path.join(env.HOME, 'orders'), 'utf8')).toBe('live');
});

test("the checkout's code does no harm through the query for Python's packages", (context) => {
  need(context, 'python3');
  const env = { HOME: scratch() };
  const repository = project();
  writeFiles(repository, { 'lib/sitecustomize.py': `open("${env.HOME}/loaded", "w")\n`, answer: 'right again' });
  const args = ['verify-fix', '--parent', 'HEAD~1', ...ONCE];
  const run = (...flags: string[]) =>
    gateproof([...args, ...flags, '--', ...SUITE], {
      cwd: repository,
      env: { ...env, PYTHONPATH: `${repository}/lib` },
    });
  expect([run().status, existsSync(`${env.HOME}/loaded`)]).toEqual([0, false]);
  expect([run('--no-isolate').status, existsSync(`${env.HOME}/loaded`)]).toEqual([0, true]);
});

test('where no sandbox starts, nothing runs and nothing is signed', () => {
  const bin = scratch({ bwrap: '#!/bin/sh\nexit 1\n' });
  chmodSync(`${bin}/bwrap`, 0o755);
  const env = { HOME: scratch(), PATH: `${bin}:${process.env.PATH}` };
  const repository = project('touch ~/ran');
  const run = (...flags: string[]) => gateproof([...LAST_COMMIT, ...flags, '--', ...SUITE], { cwd: repository, env });
  expect(run()).toMatchObject({ status: 3, stdout: expect.stringMatching(/\(sandbox-failed\)[^]*--no-isolate/) });
  expect(run('--format', 'json').json).toMatchObject({ gate_reason: 'sandbox-failed', receipt: null });
  expect(existsSync(`${env.HOME}/ran`)).toBe(false);
  expect(run('--no-isolate').status).toBe(0);
});

describe.each([[[]], [['--no-isolate']]])('with %j', (flags) => {
  test.for([
    ['adds a file', 'test ! -e mark && touch mark'],
    ['adds a temporary file', 'mkdir "$TMPDIR/mark"'],
    ['builds into a shared folder', 'mkdir -p "$CARGO_TARGET_DIR" && mkdir "$CARGO_TARGET_DIR/mark"'],
    ["changes the setup's file", 'test "$(cat built)" = fresh && echo used > built'],
    ['removes a tracked file', 'rm selftest.sh'],
  ])('each run starts from the state after the setup, when a test %s', ([, step]) => {
    const env = { CARGO_TARGET_DIR: scratch() };
    const repository = project('', `${step} && grep -q right answer`);
    const setup = ['--repeat', '2', '--setup', 'echo fresh > built'];
    expect(verifyLastCommit(repository, SUITE, [...flags, ...setup], env).outcome).toBe(VERIFIED);
    expect(readdirSync(env.CARGO_TARGET_DIR)).toEqual([]);
  });
});

test("what --setup writes outside the checkout lasts for that side's runs, and for no other", () => {
  const env = { HOME: scratch() };
  const repository = project('', 'grep -q right ~/installed/answer');
  const flags = ['--repeat', '2', '--setup', 'mkdir ~/installed && cp answer ~/installed'];
  expect(verifyLastCommit(repository, SUITE, flags, env)).toMatchObject({ outcome: VERIFIED, json: { changes: [] } });
  expect(existsSync(path.join(env.HOME, 'installed'))).toBe(false);
});

test('a test may move and copy files into the checkout from elsewhere', () => {
  const repository = project('cp answer ~/draft; mv ~/draft moved; cp -a moved copy', 'grep -q right copy');
  expect(verifyLastCommit(repository, SUITE, ONCE, { HOME: scratch() }).outcome).toBe(VERIFIED);
});

test('the tests cannot read the signing key, wherever it lies', () => {
  const folder = scratch();
  const key = path.join(folder, 'mine.pem');
  gateproof(['receipts', 'keygen', '--key', key], { cwd: folder });
  const repository = project(`grep -q PRIVATE ${key} && echo KEY READ || echo KEY HIDDEN`);
  verifyLastCommit(repository, SUITE, [...ONCE, '--key', key]);
  expect(new Set(storedText(repository).match(/KEY (READ|HIDDEN)/g))).toEqual(new Set(['KEY HIDDEN']));
});

test('no secret is stored or shown, and the receipt still says what was judged', () => {
  const report = '<testsuite tests="1"><testcase name="total">%s<system-out>%s</system-out></testcase></testsuite>';
  const repository = history({
    answer: 'wrong',
    'deploy.key': 'ZZoldkeyZZ\n',
    'selftest.sh': `. ./.env; echo "using $DATABASE_URL $API_KEY"; grep -q right answer || fault='<failure message="assert 1 == 2"/>'
      printf '${report}' "$fault" "$(echo "$API_KEY" | sed 's/&/\\&amp;/')" > report.xml; test -z "$fault"`,
  });
  writeFiles(repository, {
    answer: 'right',
    '.env': 'API_KEY="ZZdot&envZZ12"\n',
    'deploy.key': 'ZZnewkeyZZ\n',
    'notes.txt': 'ZZprivateZZ\n',
    'settings.ini': 'host = 127.0.0.1\nurl = postgres://shop:ZZinpatchZZ@db/shop\n',
  });
  chmodSync(path.join(repository, 'notes.txt'), 0o600);
  const flags = [
    ...ONCE,
    '--junit',
    'report.xml',
    '--setup',
    'cp "$GATEPROOF_WORK_TREE/.env" . && : --token=ZZsetupZZ12',
  ];
  const { status, stdout, stderr } = gateproof(
    ['verify-fix', ...flags, '--', 'env', 'PGPASSWORD=ZZcommandZZ12', ...SUITE],
    {
      cwd: repository,
      env: { DATABASE_URL: 'postgres://u:ZZurlZZ123@db/app' },
    },
  );
  expect(status).toBe(0);
  expect(stdout).toContain('The stored patch leaves out what may hold secrets: .env, deploy.key, notes.txt.');
  const stored = storedText(repository);
  expect((stored + stdout + stderr).match(/ZZ\w+/g)).toBeNull();
  expect(stored).toContain('+host = 127.0.0.1');

  const { subject, predicate } = payloadOf(path.join(repository, /Receipt: (.*)/.exec(stdout)![1]));
  git(repository, 'add', '--all', ':!.gateproof');
  expect(subject.at(-1).digest).toEqual({ gitTree: git(repository, 'write-tree') });
  expect(predicate.basis.patch_masked).toBe(true);
  git(repository, 'reset', '--hard');
  git(repository, 'apply', `.gateproof/logs/${predicate.basis.patch_sha256}.patch`);
  expect(readFileSync(path.join(repository, 'answer'), 'utf8')).toBe('right');
  expect(regraded(repository).kept).toHaveLength(1);
});

test('a link in place of the report does not bring another file into the ledger', () => {
  const outside = path.join(scratch({ 'other.xml': '<testsuite name="ZZoutsideZZ"/>' }), 'other.xml');
  const repository = project(`ln -s ${outside} report.xml`);
  expect(
    verifyLastCommit(repository, SUITE, [...ONCE, '--junit', 'report.xml']).signed.runs.parent.report_sha256,
  ).toBeNull();
  expect(storedText(repository)).not.toContain('ZZoutsideZZ');
});

test.for(['build/reports', 'build/reports/', '**/TEST-*.xml', '.'])(
  '--junit %s takes every report that the run wrote',
  (named) => {
    const report = (name: string, inner = '') =>
      `<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="${name}" tests="1"><testcase classname="${name}" name="sums">${inner}</testcase></testsuite>\n`;
    const repository = history(
      {
        answer: 'wrong',
        'build/reports/TEST-Stale.xml': report('Stale', '<failure/>'),
        'test/green': report('Total'),
        'test/red': report('Total', '<failure type="AssertionError" message="expected 3"/>'),
        'test/tax': report('Tax'),
        'selftest.sh': `cd build/reports; cp ../../test/tax TEST-Tax.xml; echo '<coverage/>' > coverage.xml; cp ../../test/green TEST-Total.xml
        grep -q right ../../answer || { cp ../../test/red TEST-Total.xml; exit 1; }`,
      },
      { answer: 'right' },
    );
    const { outcome, signed } = verifyLastCommit(repository, SUITE, [...ONCE, '--junit', named]);
    expect([outcome, signed.targets]).toEqual([VERIFIED, ['Total::sums']]);
    expect(signed.runs.patched.counts).toMatchObject({ passed: 2, failed: 0 });
  },
);

describe('with a service', () => {
  async function judge(script: string, flags: (service: string) => string[] = () => []) {
    const arrived: string[] = [];
    const server = createServer((request, response) => (arrived.push(request.method!), response.end('ok')));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const service = `localhost:${server.address().port}`;
    const repository = project('', `${script} && grep -q right answer`);
    const args = [...LAST_COMMIT, ...ONCE, '--format', 'json', ...flags(service), '--', ...SUITE];
    const { json } = await startGateproof(args, { cwd: repository, env: { API: `http://${service}`, no_proxy: '*' } })
      .done;
    return { json, arrived: [...new Set(arrived)], service, repository };
  }

  test('a blocked read falsifies nothing, in a regrade too, and --read lets it through', async (context) => {
    need(context, 'curl');
    const script = 'mkdir once && curl -fs "$API/items" >/dev/null';
    const { json, arrived, service, repository } = await judge(script);
    expect([json.verdict, json.gate_reason, arrived]).toEqual(['indeterminate', 'needs-outside', []]);
    expect([json.detail, json.actions]).toEqual([
      expect.stringContaining(`--read ${service}`),
      [{ kind: 'read', service }],
    ]);
    expect(regraded(repository)).toMatchObject({ kept: [expect.anything()], changed: [] });
    for (const flags of [(named) => ['--read', named], () => ['--network']]) {
      expect(await judge(`rm selftest.sh && ${script}`, flags)).toMatchObject({
        json: { verdict: 'verified' },
        arrived: ['GET'],
      });
    }
  });

  test('a held write verifies nothing, and --connect makes it real', async (context) => {
    need(context, 'curl');
    const script = 'curl -fs -X PUT "$API/items/1" >/dev/null';
    const { json, arrived, service } = await judge(script, (named) => ['--read', named]);
    expect([json.gate_reason, json.detail, arrived]).toEqual([
      'acted-outside',
      expect.stringContaining(`--connect ${service}`),
      [],
    ]);
    expect(await judge(script, (named) => ['--connect', named])).toMatchObject({
      json: { verdict: 'verified', requests: [{ unchecked: true }] },
      arrived: ['PUT'],
    });
  });

  test('--setup has the real network', async (context) => {
    need(context, 'curl');
    const { json, arrived } = await judge('grep -q ok fetched', () => ['--setup', 'curl -fs "$API/package" > fetched']);
    expect([json.verdict, arrived]).toEqual(['verified', ['GET']]);
  });
});
