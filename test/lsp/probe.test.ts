import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-jsonrpc/node';
import { gateproof } from '../support/cli';
import { collector, PATIENCE, SNAPSHOT, WRITTEN } from '../support/fleet';
import { scratch, writeFiles } from '../support/folders';
import { ledgerOfCatches } from '../support/ledger';
import { startLanguageServer } from '../support/lsp';
import { need } from '../support/tools';

const NAME = 'collect.sh';
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const project = (entry = {}) => JSON.stringify({ collectors: [{ files: [NAME], ...entry }] });

beforeEach((context) => void need(context, 'bubblewrap'));

async function opened(text: string, files = {}, options = {}) {
  const folder = scratch({ 'data/snapshot.json': SNAPSHOT, [NAME]: text, ...files });
  const server = await startLanguageServer(folder, options);
  await server.open(NAME, text);
  const lenses = async (name = NAME) =>
    (await server.request('textDocument/codeLens', { textDocument: { uri: server.uriOf(name) } })).map(
      ({ command }) => command.title,
    );
  return {
    folder,
    server,
    lenses,
    probe: (params = {}) => server.request('gateproof/probe', { trusted: true, uri: server.uriOf(NAME), ...params }),
    verdictBecomes: (pattern: RegExp) => expect.poll(async () => (await lenses())[0], PATIENCE).toMatch(pattern),
  };
}

describe('a verdict', () => {
  test('of refusal is an error on the line that wrote, whose hover gives the readings', async () => {
    const text = collector({ guarded: false });
    const { folder, server, probe, lenses } = await opened(text);
    expect(await lenses()).toEqual(['○ not probed', 'Probe', 'Show Evidence']);
    const [{ live }] = (await probe()).evidence.legs;
    expect((await lenses())[0]).toBe(
      `✗ refused: wrote with no flag · live file unchanged · ${sha256(text).slice(0, 8)}…`,
    );
    const diagnostics = await server.diagnostics(NAME, (all) => all.some(({ code }) => code === 'wrote-bare'));
    expect(diagnostics.at(-1)).toMatchObject({ source: 'gateproof', severity: 1, range: { start: { line: 5 } } });
    const sides = await server.request('gateproof/change', {
      key: path.join(folder, NAME),
      run: 'probe',
      path: live.path,
    });
    expect(sides).toEqual({ before: SNAPSHOT, after: WRITTEN });
    const hover = await server.hover(NAME, 5, 3);
    expect(hover).toContain(await server.hover(NAME, 2, 3));
    expect(hover).toContain(`“No flags” ended with exit code 0 and wrote ${WRITTEN.length} bytes`);
    expect(hover).toContain(sha256(WRITTEN).slice(0, 8));
    for (const when of ['before', 'after']) {
      expect(hover).toContain(
        `${when.padEnd(8)}13 bytes  sha256 ${sha256(SNAPSHOT).slice(0, 8)}…  mtime ${live[when].mtimeNs} ns`,
      );
    }
    expect(hover).not.toContain('command:');
  });

  test('that is indeterminate looks neither like a pass nor like a finding', async () => {
    const { server, probe, lenses } = await opened(collector({ first: 'exec no-such-program' }));
    await probe();
    expect((await lenses())[0]).toMatch(/^\? indeterminate: could not run/);
    const diagnostics = await server.diagnostics(NAME, (all) => all.length > 0);
    expect(diagnostics).toMatchObject([{ severity: 3, message: expect.stringMatching(/^Could not decide/) }]);
  });

  test('of a failed gate is not shown as an admission', async () => {
    const suite = ['sh', '-c', 'echo "1 passed, 1 failed"; exit 1'];
    const { server, lenses } = await opened(collector(), { 'gateproof.json': project({ suite }) });
    await server.request('gateproof/gate', { trusted: true, uri: server.uriOf(NAME) });
    expect(await lenses()).toEqual([
      expect.stringMatching(/^✗ gate failed: a test failed/),
      'Probe',
      'Run Gate',
      'Show Evidence',
    ]);
    expect(await server.diagnostics(NAME, (all) => all.length > 0)).toMatchObject([{ severity: 1, code: 'clean' }]);
  });

  test('made on the command line appears each time, and in a later server', async () => {
    const { folder, server, verdictBecomes } = await opened(
      collector({ first: 'test -e "${0%/*}/broken" && exit 127' }),
    );
    await server.request('gateproof/evidence', {});
    gateproof(['probe', NAME], { cwd: folder });
    await verdictBecomes(/^✓ admitted/);
    writeFiles(folder, { broken: '' });
    gateproof(['probe', NAME], { cwd: folder });
    await verdictBecomes(/^\? indeterminate/);
    const told = server.received.findLast(({ method }) => method === 'gateproof/subjectChanged');
    expect(told.params.evidence.verdict).toBe('indeterminate');
    const later = await startLanguageServer(folder);
    await later.open(NAME, readFileSync(path.join(folder, NAME), 'utf8'));
    expect(await later.diagnostics(NAME, (all) => all.length > 0)).toMatchObject([{ code: 'could-not-run' }]);
    rmSync(path.join(folder, '.gateproof'), { recursive: true });
    await verdictBecomes(/not probed/);
  });

  test('of a gate that the probe cut short says so', async () => {
    const { server, lenses } = await opened(collector({ guarded: false }));
    await server.request('gateproof/gate', { trusted: true, uri: server.uriOf(NAME), suite: ['true'] });
    expect((await lenses())[0]).toMatch(/^✗ refused: wrote with no flag · suite not run/);
  });

  test('that is forgotten does not give way to a signed one before it', async () => {
    const { folder, server, lenses } = await opened(collector());
    const gate = (summary: string, sign: boolean) =>
      server.request('gateproof/gate', { trusted: true, uri: server.uriOf(NAME), suite: ['sh', '-c', summary], sign });
    await gate('echo "1 passed, 0 failed"', true);
    await gate('echo "1 passed, 1 failed"; exit 1', false);
    await server.request('gateproof/forget', { trusted: true, key: path.join(folder, NAME) });
    expect((await lenses())[0]).toBe('○ not probed');
    expect((await server.request('gateproof/evidence', {})).receipts).toMatchObject([
      { signature: { state: 'verified' } },
    ]);
  });

  test('that rests on a removed file offers a glob, which the project file then holds', async () => {
    const files = { 'spool/part-0017.tmp': 'x' };
    const { folder, server, probe } = await opened(collector({ first: 'rm -f spool/*' }), files);
    await probe();
    const [{ key, result }] = (await server.request('gateproof/evidence', {})).collectors;
    expect(result.offers).toMatchObject([{ title: 'Allow This Path', action: { globs: ['spool/part-*.tmp'] } }]);
    const { text } = await server.request('gateproof/projectText', { key, allow: result.offers[0].action.globs });
    expect(JSON.parse(text)).toEqual({ collectors: [{ files: [NAME], allow: ['spool/part-*.tmp'] }] });
    writeFiles(folder, { 'gateproof.json': text });
    expect((await probe()).evidence.verdict).toBe('admitted');
  });

  test('whose remedy is a setting offers that, and the project file then holds it', async () => {
    const text = collector().replaceAll('SNAPSHOT_PATH', 'TARGET');
    const { folder, server, probe } = await opened(text);
    await probe({ live: path.join(folder, 'data/snapshot.json') });
    const [{ key, result }] = (await server.request('gateproof/evidence', {})).collectors;
    expect(result.offers.map(({ title }) => title)).toContain('Name the Constant');
    expect([result.advice, ...result.paragraphs].join(' ')).not.toContain('`gateproof ');
    const save = (constant: string) => server.request('gateproof/projectText', { key, settings: { constant } });
    await expect(save('no name')).rejects.toThrow('must be the name of a variable');
    writeFiles(folder, { 'gateproof.json': (await save('TARGET')).text });
    expect((await probe()).evidence.verdict).toBe('admitted');
  });

  test('gets an entry of its own for a setting, so its siblings keep theirs', async () => {
    const shared = { files: ['**/*.sh'], suite: ['make', 'test'] };
    const { folder, server, probe } = await opened(collector(), {
      'gateproof.json': JSON.stringify({ collectors: [shared] }),
    });
    await probe();
    const [{ key }] = (await server.request('gateproof/evidence', {})).collectors;
    for (const args of [['--site'], ['--region']]) {
      const { text } = await server.request('gateproof/projectText', { key, settings: { args } });
      expect(JSON.parse(text).collectors).toEqual([{ ...shared, files: [NAME], args }, shared]);
      writeFiles(folder, { 'gateproof.json': text });
    }
  });

  test('that the ledger cannot take is still shown', async () => {
    const { probe, lenses } = await opened(collector({ guarded: false }), { '.gateproof': 'a file' });
    expect((await probe()).recordingFailure).toContain('.gateproof');
    expect((await lenses())[0]).toMatch(/^✗ refused/);
  });
});

describe('a suite that writes the live file', () => {
  const SUITE = '# Resets the fleet.\necho {} > data/snapshot.json\n';
  async function gated(rest: string, entry = {}) {
    const files = { 'gateproof.json': project({ suite: ['bash', 'suite.sh'], ...entry }), 'suite.sh': SUITE + rest };
    const { folder, server, lenses } = await opened(collector(), files);
    const source = new CancellationTokenSource();
    const gate = (isolate): Promise<any> =>
      server.connection.sendRequest(
        'gateproof/gate',
        { trusted: true, uri: server.uriOf(NAME), isolate },
        source.token,
      );
    return {
      folder,
      server,
      lenses,
      source,
      gate,
      live: () => readFileSync(path.join(folder, 'data/snapshot.json'), 'utf8'),
    };
  }

  test('runs in the sandbox whatever the project file says, and fails the gate on its line', async () => {
    const { server, lenses, gate, live } = await gated('echo "1 passed, 0 failed"\n', { isolate: false });
    await gate(undefined);
    expect(await server.diagnostics('suite.sh', (all) => all.length > 0)).toMatchObject([
      { severity: 1, code: 'watched-path-changed', range: { start: { line: 1 } } },
    ]);
    expect((await lenses())[0]).toMatch(/^✗ gate failed.*live file unchanged/);
    expect(live()).toBe(SNAPSHOT);
  });

  test('unprotected and then cancelled, still shows the change', async () => {
    const { lenses, source, gate, live } = await gated('sleep 600\n');
    const answer = gate(false);
    await expect.poll(live, PATIENCE).toBe('{}\n');
    source.cancel();
    expect((await answer).evidence.gate.outcome).toBe('failed');
    expect((await lenses())[0]).toMatch(/^✗ gate failed.*live data CHANGED/);
  });

  test('stays in sight through a later gate in the sandbox, until the file is restored or that is dismissed', async () => {
    const { folder, server, lenses, gate } = await gated('echo "1 passed, 0 failed"\n');
    const isShown = async () => (await lenses())[0].includes('live data CHANGED');
    await gate(false);
    const harmful = readFileSync(path.join(folder, 'suite.sh'), 'utf8');
    writeFiles(folder, { 'suite.sh': 'echo "1 passed, 0 failed"\n' });
    await gate(undefined);
    expect((await lenses())[0]).toMatch(/^✓ gate passed.*live data CHANGED/);
    writeFiles(folder, { 'data/snapshot.json': SNAPSHOT });
    await expect.poll(isShown, PATIENCE).toBe(false);

    // An honest deploy after that is not the old gate's doing, for this server or the next.
    writeFiles(folder, { 'data/snapshot.json': '{"deployed": true}\n' });
    const changesIn = async (each) => (await each.request('gateproof/evidence', {})).collectors[0].realChanges;
    expect([await changesIn(server), await changesIn(await startLanguageServer(folder))]).toEqual([[], []]);

    writeFiles(folder, { 'suite.sh': harmful });
    await gate(false);
    expect(await isShown()).toBe(true);
    await server.request('gateproof/dismiss', { trusted: true, key: path.join(folder, NAME) });
    expect(await isShown()).toBe(false);
    expect(await changesIn(await startLanguageServer(folder))).toEqual([]);
  });

  test('and is then edited so that it cannot be judged, stays red, shows that run and blames no line', async () => {
    const { folder, server, lenses, gate } = await gated('echo "1 passed, 0 failed"\n');
    await gate(undefined);
    await server.diagnostics('suite.sh', (all) => all.length > 0);
    writeFiles(folder, { 'suite.sh': '# Quiet now.\necho nothing to say; exit 1\n' });
    await gate(undefined);
    expect((await lenses())[0]).toMatch(
      /^✗ gate failed: the suite writes to live data · newest run undecided: the log/,
    );
    await server.diagnostics('suite.sh', (all) => all.length === 0);
    const [verdict] = await server.diagnostics(NAME, (all) => all.some(({ message }) => message.includes('earlier')));
    expect(verdict.message).not.toContain('No causing line');
    const [{ result }] = (await server.request('gateproof/evidence', {})).collectors;
    expect(result.runs.at(-1)).toMatchObject({ outcome: 'undecided', stdoutTail: 'nothing to say\n' });
    expect(result.runs.at(-1).cause).toBeUndefined();
  });
});

describe('evidence is stale', () => {
  test('while there are unsaved edits', async () => {
    const { server, probe, lenses } = await opened(collector());
    await probe();
    await server.change(NAME, `${collector()}echo more\n`);
    expect((await lenses())[0]).toBe('○ stale: the collector changed');
    expect(await server.hover(NAME, 2, 3)).toContain('has unsaved edits');
    expect((await server.request('gateproof/evidence', {})).collectors[0].status.stale).toHaveLength(1);
    await server.change(NAME, collector());
    expect((await lenses())[0]).toMatch(/^✓ admitted/);
  });

  test("when a test comes or changes that the suite's command does not name", async () => {
    const files = {
      'gateproof.json': project({ suite: ['sh', '-c', 'sh tests/*'] }),
      'tests/a.sh': 'echo "1 passed, 0 failed"',
    };
    const { folder, server, verdictBecomes } = await opened(collector(), files);
    await server.request('gateproof/gate', { trusted: true, uri: server.uriOf(NAME) });
    await verdictBecomes(/^✓ gate passed/);
    writeFiles(folder, { 'tests/b.sh': 'exit 1' });
    await verdictBecomes(/^○ stale: a test is new/);
    rmSync(path.join(folder, 'tests/b.sh'));
    await verdictBecomes(/^✓ gate passed/);
    writeFiles(folder, { 'tests/a.sh': 'exit 1' });
    await verdictBecomes(/^○ stale: the suite changed/);
  });

  test('and then no longer refuses', async () => {
    const { server, probe } = await opened(collector({ guarded: false }));
    await probe();
    await server.diagnostics(NAME, (all) => all.some(({ code }) => code === 'wrote-bare'));
    await server.change(NAME, collector());
    expect(await server.diagnostics(NAME)).toMatchObject([{ severity: 2, code: 'stale' }]);
  });

  test.for([
    [NAME, `${collector()}\n`, 'the collector'],
    ['gateproof.json', project({ args: ['-v'] }), 'its settings'],
    ['lib/shared.sh', 'b=2\n', 'an artifact'],
  ])('when %s changes on disk', async ([file, content, subject]) => {
    const files = { 'gateproof.json': project({ artifacts: [{ path: 'lib/shared.sh' }] }), 'lib/shared.sh': 'a=1\n' };
    const { folder, probe, verdictBecomes } = await opened(collector(), files);
    await probe();
    await verdictBecomes(/^✓ admitted/);
    writeFiles(folder, { [file]: content });
    await verdictBecomes(new RegExp(`^○ stale: ${subject} changed$`));
  });

  test.for([
    ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`, (text) => text],
    ['Latin-1', (text) => Buffer.from(`${text}# café\n`, 'latin1'), (text) => `${text}# caf\uFFFD\n`],
    ['no final newline', (text) => text.trimEnd(), (text) => text],
  ] as const)('but not through %s', async ([, onDisk, inEditor]) => {
    const { folder, server, probe, lenses } = await opened(inEditor(collector()));
    writeFiles(folder, { [NAME]: onDisk(collector()) });
    await probe();
    await server.change(NAME, inEditor(collector()));
    expect((await lenses())[0]).not.toMatch(/stale|not probed/);
  });
});

test('the inlay hint gives the live path, and an ordinary script gets nothing', async () => {
  const { server, lenses } = await opened(collector());
  const range = { start: { line: 0, character: 0 }, end: { line: 9, character: 0 } };
  const hints = (name) =>
    server.request('textDocument/inlayHint', { textDocument: { uri: server.uriOf(name) }, range });
  expect(await hints(NAME)).toMatchObject([{ label: 'live: data/snapshot.json', position: { line: 2 } }]);
  await server.change(NAME, collector({ destination: 'SNAPSHOT_PATH=~/fleet/now.json' }));
  expect(await hints(NAME)).toMatchObject([{ label: 'live: ~/fleet/now.json' }]);
  await server.open('other.sh', 'SNAPSHOT_PATH=/a\n');
  expect([await hints('other.sh'), await lenses('other.sh')]).toEqual([[], []]);
});

test('a sha256, whole or shortened, names its file and says whether that still matches', async () => {
  const { folder, server, probe } = await opened(collector());
  await probe();
  const digest = sha256(collector());
  await server.open('notes.md', `${digest}\nIt was ${digest.slice(0, 8)}… then.\n${sha256('other')}\nx${digest}\n`);
  expect(await server.hover('notes.md', 0, 63)).toContain('The collector `collect.sh`: **✓ still matches**');
  expect([await server.hover('notes.md', 2, 5), await server.hover('notes.md', 3, 5)]).toEqual([undefined, undefined]);
  writeFiles(folder, { [NAME]: 'echo\n' });
  expect(await server.hover('notes.md', 1, 9)).toContain('**✗ no longer matches**');
});

test('a receipt says whether it verifies, and an edited one gives no payload', async () => {
  const { folder, server, probe, lenses } = await opened(collector());
  await server.request('gateproof/evidence', {});
  await probe({ sign: true });
  await expect.poll(() => server.received.map(({ method }) => method), PATIENCE).toContain('gateproof/evidenceChanged');
  const [{ key }] = (await server.request('gateproof/evidence', {})).receipts;
  const text = readFileSync(key, 'utf8');
  await server.open(key, text);
  expect(await lenses(key)).toEqual(['✓ signature verified', 'Show Payload', 'Show Evidence']);

  const envelope = JSON.parse(text);
  const edited = JSON.stringify({
    ...envelope,
    payload: btoa(atob(envelope.payload).replace('guard-held', 'wrote-bare')),
  });
  await server.change(key, edited);
  expect(await lenses(key)).toEqual(['○ edited, so its signature is not checked']);
  writeFiles(folder, { [path.relative(folder, key)]: edited });
  expect(await lenses(key)).toEqual([expect.stringMatching(/^✗ not verified/)]);
  expect(await server.request('gateproof/receipt', { uri: server.uriOf(key) })).not.toHaveProperty('payload');
});

test('a receipt in quarantine says that it was retracted', async () => {
  const { cwd, key, filesIn } = await ledgerOfCatches(2);
  const server = await startLanguageServer(cwd, { initializationOptions: { signingKey: key } });
  const params = { trusted: true, folderUri: server.uriOf('.'), dryRun: false };
  expect((await server.request('gateproof/regrade', params)).text).toContain('falsified -> verified (coverage-gate)');
  const file = path.join(filesIn('quarantine')[0], 'receipt.json');
  await server.open(file, readFileSync(file, 'utf8'));
  const [{ command }] = await server.request('textDocument/codeLens', { textDocument: { uri: server.uriOf(file) } });
  expect(command.title).toMatch(/^○ retracted/);
});

test('a file that becomes a collector joins the view when it is saved', async () => {
  const { folder, server } = await opened(collector());
  const names = async () => (await server.request('gateproof/evidence', {})).collectors.map(({ name }) => name);
  expect(await names()).toEqual([NAME]);
  writeFiles(folder, { 'new.sh': collector() });
  await server.open('new.sh', collector());
  await server.connection.sendNotification('textDocument/didSave', { textDocument: { uri: server.uriOf('new.sh') } });
  await expect.poll(names, PATIENCE).toEqual([NAME, 'new.sh']);
});
