import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CancellationTokenSource } from 'vscode-jsonrpc/node';
import {
  collector,
  commitFix,
  endlessCollector,
  PATIENCE,
  PYTEST_WITH_BAR,
  SNAPSHOT,
  temporaryFolders,
} from '../support/fleet';
import { scratch, writeFiles } from '../support/folders';
import { git } from '../support/history';
import { LOGS } from '../support/ledger';
import { startLanguageServer } from '../support/lsp';
import { need } from '../support/tools';

async function serverOn(files: Record<string, string>, options = {}) {
  const folder = scratch({ 'data/snapshot.json': SNAPSHOT, ...files });
  const temporary = scratch();
  const server = await startLanguageServer(folder, { env: { TMPDIR: temporary }, ...options });
  const run = (method: string, params = {}) =>
    server.request(`gateproof/${method}`, { trusted: true, uri: server.uriOf('collect.sh'), ...params });
  return { folder, temporary, server, run };
}

describe('requests are checked', () => {
  test.each(['probe', 'gate', 'forget', 'verifyFix', 'regrade', 'doctor'])('%s needs trust', async (method) => {
    const { folder, server, run } = await serverOn({ 'collect.sh': collector() });
    const params = {
      folderUri: server.uriOf('.'),
      parent: 'a',
      patched: 'b',
      command: ['true'],
      dryRun: false,
      key: 'k',
    };
    await expect(run(method, { ...params, trusted: false })).rejects.toThrow('not trusted');
    for (const trusted of [undefined, 'true']) {
      await expect(run(method, { ...params, trusted })).rejects.toThrow('trusted is missing or invalid');
    }
    expect(existsSync(path.join(folder, '.gateproof'))).toBe(false);
  });

  test('bad parameters and bad files get one line that names the cause', async () => {
    const { server, run } = await serverOn({});
    await expect(run('probe', { uri: 'untitled:1' })).rejects.toThrow('uri must be a file: URI');
    await expect(run('gate', { repeat: 0, suite: [] })).rejects.toThrow(/suite must name a program; repeat is/);
    await expect(run('classify', { exitCode: '1' })).rejects.toThrow('exitCode');
    await expect(run('probe')).rejects.toThrow('Cannot read the collector collect.sh: it does not exist.');
    await expect(server.connection.sendRequest('gateproof/receipt', 'a', 'b')).rejects.toThrow('Bad parameters');
    expect(await server.connection.sendRequest('gateproof/evidence')).toMatchObject({ collectors: [] });
  });
});

describe('the gate is in the path', () => {
  const REDS = [
    { log: LOGS.coverageOnly, exitCode: 1, passed: true, reason: 'coverage-gate' },
    { log: LOGS.missingDependency, exitCode: 1, passed: null, reason: 'missing-dependency' },
  ];

  test.each(REDS)(
    'classify gives $reason, from a file and from unsaved text',
    async ({ log, exitCode, ...verdict }) => {
      const { server, run } = await serverOn({ 'run.log': log });
      for (const source of [{ uri: server.uriOf('run.log') }, { uri: 'untitled:1', text: log }]) {
        const { classification, text } = await run('classify', { ...source, exitCode });
        expect(classification).toMatchObject(verdict);
        expect(text).toContain(verdict.reason);
      }
    },
  );

  test.for(REDS)('a signed gate gives $reason', async ({ log, exitCode, reason }, context) => {
    need(context, 'bubblewrap');
    const { server, run } = await serverOn({ 'collect.sh': collector(), 'run.log': log });
    const { evidence } = await run('gate', { suite: ['sh', '-c', `cat run.log; exit ${exitCode}`], sign: true });
    expect(evidence.gate.runs[0].reason).toBe(reason);
    const { receipts } = await run('evidence');
    const { payload } = await run('receipt', { uri: server.uriOf(receipts[0].key) });
    expect(JSON.parse(payload).predicate.gate_reason).toBe(reason);
  });

  test.for([
    { imports: '', verdict: 'verified', reason: 'coverage-gate' },
    { imports: 'import not_installed\n', verdict: 'indeterminate', reason: 'missing-dependency' },
  ])('verifyFix signs $reason, and a regrade keeps it', async ({ imports, verdict, reason }, context) => {
    const command = [need(context, 'pytest'), ...PYTEST_WITH_BAR];
    const { folder, server, run } = await serverOn({});
    commitFix(folder, imports);
    const folderUri = server.uriOf('.');
    const result = await run('verifyFix', { folderUri, parent: 'HEAD~1', patched: 'HEAD', command });
    expect(result).toMatchObject({ verdict, gateReason: reason });
    const { payload } = await run('receipt', { uri: server.uriOf(result.receipt) });
    expect(JSON.parse(payload).predicate).toMatchObject({ verdict, gate_reason: reason });
    expect(await run('regrade', { folderUri, dryRun: false })).toMatchObject({ kept: 1, changed: 0, skipped: 0 });
  });
});

test('verifyFix judges the working tree unless revisions are named', async (context) => {
  const command = [need(context, 'pytest'), '-m', 'pytest'];
  const { folder, server, run } = await serverOn({});
  commitFix(folder);
  git(folder, 'reset', '--quiet', 'HEAD~1');
  expect(await run('verifyFix', { folderUri: server.uriOf('.'), command })).toMatchObject({ verdict: 'verified' });
});

describe('a probe', () => {
  test('reports each leg as it runs', async (context) => {
    need(context, 'bubblewrap');
    const { server, run } = await serverOn({ 'collect.sh': collector() });
    const steps: unknown[] = [];
    server.connection.onUnhandledProgress(({ value }) => steps.push(value.message ?? value.kind));
    expect((await run('probe', { workDoneToken: 'a' })).evidence.reason).toBe('guard-held');
    expect([steps[0], steps[1], ...steps.slice(-2)]).toEqual(['begin', 'no flags', 'deploy flag', 'end']);
    expect(server.received.findLast(({ method }) => method === 'gateproof/running').params.legs).toHaveLength(6);
  });

  test('asks for what it cannot work out, and takes an answer only then', async (context) => {
    need(context, 'bubblewrap');
    const destination = 'SNAPSHOT_PATH="$(cat "$(dirname "$0")/where")"';
    const { folder, run } = await serverOn({ 'collect.sh': collector({ destination }) });
    const live = path.join(folder, 'data/snapshot.json');
    writeFiles(folder, { where: live });
    expect(await run('probe')).toMatchObject({ outcome: 'needs-live-path' });
    expect(await run('gate', { live })).toMatchObject({ outcome: 'needs-suite' });
    expect((await run('probe', { live })).evidence).toMatchObject({ reason: 'guard-held', livePath: live });
    writeFiles(folder, { 'collect.sh': collector() });
    expect((await run('probe', { live: path.join(folder, 'other.json') })).evidence.livePath).toBe(live);
  });

  test('runs without a sandbox only with consent, and records nothing before that', async () => {
    const { folder, run } = await serverOn({ 'collect.sh': collector() });
    for (const method of ['probe', 'gate']) {
      expect(await run(method, { mode: 'sentinel', suite: ['true'] })).toMatchObject({ outcome: 'needs-consent' });
    }
    expect(existsSync(path.join(folder, '.gateproof'))).toBe(false);
    const { evidence } = await run('probe', { mode: 'sentinel', sentinelConsent: true });
    expect(evidence).toMatchObject({ mode: 'sentinel', reason: 'guard-unconfirmed' });
  });

  test("gives a gate's suite no consent to go without a sandbox, and nor does the project file", async () => {
    const suite = ['sh', '-c', 'touch ran; echo "1 passed, 0 failed"'];
    const files = {
      'collect.sh': collector(),
      'gateproof.json': JSON.stringify({ collectors: [{ files: ['collect.sh'], suite, isolate: false }] }),
    };
    const broken = scratch({
      bwrap: '#!/bin/sh\necho "bwrap: No permissions to create a new namespace" >&2; exit 1\n',
    });
    chmodSync(path.join(broken, 'bwrap'), 0o755);
    const { folder, run } = await serverOn(files, { env: { PATH: `${broken}:${process.env.PATH}` } });
    expect((await run('gate', { sentinelConsent: true })).evidence.gate).toMatchObject({
      reason: 'sandbox-failed',
      runs: [],
    });
    const [{ result }] = (await run('evidence')).collectors;
    expect(result.offers.map(({ title }) => title)).toEqual(['Run Without a Sandbox', 'Run Doctor']);
    expect(existsSync(path.join(folder, 'ran'))).toBe(false);
    expect((await run('gate', { sentinelConsent: true, isolate: false })).evidence.gate.outcome).toBe('passed');
    expect(existsSync(path.join(folder, 'ran'))).toBe(true);
  });

  test('signs with the key that the client names', async () => {
    const signingKey = path.join(scratch(), 'absent.pem');
    const { run } = await serverOn({ 'collect.sh': collector() }, { initializationOptions: { signingKey } });
    await expect(run('probe', { sign: true })).rejects.toThrow('absent.pem does not exist');
  });
});

describe('while a collector runs', () => {
  async function running(context) {
    need(context, 'bubblewrap');
    const { text, isRunning } = endlessCollector();
    const { folder, temporary, server } = await serverOn({ 'collect.sh': text });
    const source = new CancellationTokenSource();
    const params = { trusted: true, uri: server.uriOf('collect.sh') };
    const answer = server.connection.sendRequest('gateproof/probe', params, source.token).catch((error) => error);
    await vi.waitUntil(isRunning, PATIENCE);
    expect(temporaryFolders(temporary)).not.toEqual([]);
    const expectNoTrace = async () => {
      await vi.waitUntil(() => !isRunning(), PATIENCE);
      expect(temporaryFolders(temporary)).toEqual([]);
      expect(readdirSync(folder).sort()).toEqual(['collect.sh', 'data']);
      expect(readFileSync(path.join(folder, 'data/snapshot.json'), 'utf8')).toBe(SNAPSHOT);
    };
    return { server, source, answer, isRunning, expectNoTrace };
  }

  test('the server answers edits and hovers, and a cancellation ends the run', async (context) => {
    const { server, source, answer, isRunning, expectNoTrace } = await running(context);
    expect(await server.open('note.sh', 'echo hello\n')).toEqual([]);
    await server.change('note.sh', 'cat <<EOF\nThen run `make deploy` again.\nEOF\n');
    expect(await server.diagnostics('note.sh')).toMatchObject([{ code: 'heredoc/backtick-runs' }]);
    expect(await server.hover('note.sh', 1, 12)).toContain('backtick');
    expect(isRunning()).toBe(true);
    source.cancel();
    expect(await answer).toMatchObject({ code: -32800 });
    await expectNoTrace();
  });

  test.for([
    ['a shutdown', (server) => server.connection.sendRequest('shutdown')],
    ['a closed pipe', (server) => (server.child.stdin.end(), server.exited)],
    ['SIGTERM', (server) => (server.child.kill(), server.exited)],
  ] as const)('%s leaves no process and no folder', async ([, close], context) => {
    const { server, expectNoTrace } = await running(context);
    await close(server);
    await expectNoTrace();
  });
});
