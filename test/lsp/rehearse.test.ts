import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { CancellationTokenSource } from 'vscode-jsonrpc/node';
import { lines } from '../support/check';
import { gateproof } from '../support/cli';
import { sleepers, sleepMarker } from '../support/collector-site';
import { PATIENCE } from '../support/fleet';
import { scratch, writeFiles } from '../support/folders';
import { startLanguageServer } from '../support/lsp';
import { need } from '../support/tools';

const NAME = 'tidy.sh';
const script = (...body: string[]) =>
  lines('#!/bin/bash', 'dry=', '[ "$1" = --dry-run ] && dry=1', ...body, '[ -n "$dry" ] || rm tray/old.txt');
const LEAKING = script('  rm tray/scan.txt');
const TRAY = { 'tray/scan.txt': 'a scan\n', 'tray/old.txt': 'old\n' };
const ENTRY = { name: 'tidy', safe: ['bash', NAME, '--dry-run'], armed: ['bash', NAME] };
const some = (all: unknown[]) => all.length > 0;
const none = (all: unknown[]) => all.length === 0;

beforeEach((context) => void need(context, 'bubblewrap'));

async function opened(text: string, files = {}, through = (folder: string) => folder) {
  const folder = through(scratch({ ...TRAY, [NAME]: text, ...files }));
  const server = await startLanguageServer(folder, { initializationOptions: { commandLinks: true } });
  await server.open(NAME, text);
  const ask = (method: string, params = {}) => server.request(`gateproof/${method}`, { trusted: true, ...params });
  const lenses = async (name = NAME) =>
    (await server.request('textDocument/codeLens', { textDocument: { uri: server.uriOf(name) } })).map(
      ({ range, command }) => `${range.start.line + 1}: ${command.title}`,
    );
  return {
    folder,
    server,
    ask,
    lenses,
    rehearse: async () => ask('rehearse', await ask('proposeRehearsal', { uri: server.uriOf(NAME) })),
    rehearsals: async () => (await ask('evidence', { fresh: true })).rehearsals,
    editProject: async (params: object) =>
      writeFiles(folder, { 'gateproof.json': (await ask('projectText', params)).text }),
  };
}

test('a script with a switch gets one lens there, and a proposal, and nothing runs', async () => {
  const { folder, server, ask, lenses } = await opened(LEAKING);
  expect(await lenses()).toEqual(['3: Rehearse This Script']);
  expect(await ask('proposeRehearsal', { uri: server.uriOf(NAME) })).toMatchObject({
    safe: 'bash tidy.sh --dry-run',
    armed: 'bash tidy.sh',
    listed: [],
  });
  await server.open('sync.js', 'const dry = process.env.DRY_RUN === "1";\n', 'javascript');
  expect(await lenses('sync.js')).toEqual(['1: Rehearse This Script']);
  writeFiles(folder, { '.venv/bin/python': '', 'sync.py': 'import sys\ndry = "--dry-run" in sys.argv\n' });
  expect((await ask('proposeRehearsal', { uri: server.uriOf('sync.py') })).safe).toBe(
    '.venv/bin/python sync.py --dry-run',
  );
  await server.open('plain.sh', 'rm tray/scan.txt\n');
  expect(await lenses('plain.sh')).toEqual([]);
  const typed = { folderUri: server.uriOf('.'), safe: 'true' };
  await expect(ask('rehearse', { ...typed, trusted: false })).rejects.toThrow('not trusted');
  await expect(ask('rehearse', { ...typed, safe: 'echo "' })).rejects.toThrow('ends inside quotes');
  expect(existsSync(path.join(folder, '.gateproof'))).toBe(false);
});

const throughLink = (folder: string) => {
  const link = path.join(scratch(), 'link');
  symlinkSync(folder, link);
  return link;
};

test.for([
  ['', undefined],
  [', in a workspace that is opened through a link', throughLink],
] as const)(
  'a refusal is an error on its line, with readings and a diff, until the line is edited%s',
  async ([, through]) => {
    const { folder, server, ask, lenses, rehearse } = await opened(LEAKING, {}, through);
    expect(await rehearse()).toMatchObject({ verdict: 'refused', reason: 'changed-files' });
    expect(await server.diagnostics(NAME, some)).toMatchObject([
      {
        severity: 1,
        code: 'changed-files',
        range: { start: { line: 3, character: 2 }, end: { line: 3, character: 18 } },
        message: 'This line removed tray/scan.txt during `bash tidy.sh --dry-run`.',
      },
    ]);
    expect(await lenses()).toEqual(['3: ✗ refused: changed files', '3: Rehearse Again']);
    const hover = await server.hover(NAME, 3, 5);
    expect(hover).toMatch(/`tray\/scan.txt` \*\*removed\*\*[^]*before {2}7 bytes.*sha256[^]*after {3}absent/);
    const [address] = JSON.parse(decodeURIComponent(decodeURIComponent(/showChange\?([^>]*)>/.exec(hover)[1])));
    expect(await ask('change', address)).toEqual({ before: 'a scan\n', after: '' });
    expect(readFileSync(path.join(folder, 'tray/scan.txt'), 'utf8')).toBe('a scan\n');

    await server.change(NAME, script());
    expect(await server.diagnostics(NAME)).toEqual([]);
    expect((await lenses())[0]).toBe('3: ○ stale: a script changed');
    writeFiles(folder, { [NAME]: script() });
    expect(await ask('rehearse', { key: address.key })).toMatchObject({ verdict: 'admitted' });
    expect((await lenses())[0]).toBe('3: ✓ admitted: dry run holds');
  },
);

test('a line in another file is marked while that is closed, and an edit there makes the evidence stale', async () => {
  const { folder, server, rehearse, lenses } = await opened(script('. lib/log.sh'), {
    'lib/log.sh': '# Starts a new log.\necho start > run.log\n',
  });
  await rehearse();
  expect(await server.diagnostics('lib/log.sh', some)).toMatchObject([{ range: { start: { line: 1 } } }]);
  expect(await server.diagnostics(NAME)).toEqual([]);
  writeFiles(folder, { 'lib/log.sh': '' });
  await server.diagnostics('lib/log.sh', none);
  expect((await lenses())[0]).toContain('stale');
});

test('after an edit, the leaks that are not mended keep their lines, marked as stale', async () => {
  const leaks = ['rm tray/scan.txt', 'touch made'];
  const { folder, server, rehearse } = await opened(script(...leaks));
  await rehearse();
  await server.diagnostics(NAME, (all) => all.length === 2);
  const mended = script('# Mended.', '[ -n "$dry" ] || rm tray/scan.txt', '  touch made');
  const stale = [
    { severity: 2, message: expect.stringMatching(/^Stale: This line created made/), range: { start: { line: 5 } } },
  ];
  await server.change(NAME, mended);
  expect(await server.diagnostics(NAME, (all) => all.length === 1)).toMatchObject(stale);
  writeFiles(folder, { [NAME]: mended });
  await server.close(NAME);
  expect(await server.diagnostics(NAME, (all) => all.length === 1)).toMatchObject(stale);
});

test('where no line was found, no line of code is marked', async () => {
  const files = { 'job.mk': 'DRY = 1\nall:\n\t@:$(file >made,x)\n' };
  const { server, ask } = await opened(script(), files);
  await ask('rehearse', { folderUri: server.uriOf('.'), safe: 'make -f job.mk' });
  expect(await server.diagnostics('job.mk', some)).toMatchObject([
    {
      severity: 1,
      message: expect.stringContaining('No causing line was found'),
      range: { end: { line: 0, character: 0 } },
    },
  ]);
});

describe('a next step', () => {
  const titles = ({ result }) => result.offers.map(({ title }) => title);

  test('is a link in the hover, and accepting an exit code lasts for the next run', async () => {
    const { server, ask, rehearse, rehearsals } = await opened(script('[ -z "$dry" ] || exit 3'));
    const { key } = await rehearse();
    const [view] = await rehearsals();
    expect(titles(view)).toEqual(['Accept Exit Code 3', 'Edit the Command']);
    expect(view.result.advice).not.toContain('--ok-exit');
    expect(await server.hover(NAME, 2, 12)).toMatch(/\[Accept Exit Code 3\]\(<command:gateproof\.takeOffer/);
    expect(await ask('rehearse', { key, okExit: [3] })).toMatchObject({ key, verdict: 'admitted' });
    expect(await ask('rehearse', { key })).toMatchObject({ verdict: 'admitted' });
  });

  test('allows a glob that also fits the next run', async () => {
    const { ask, rehearse, rehearsals } = await opened(script('date > "rotate-$(date +%Y%m%d-%H%M%S-%N).log"'));
    const { key } = await rehearse();
    const [{ path: file }] = (await rehearsals())[0].result.runs[0].changes;
    const allow = await ask('globs', { key, run: 'safe', path: file });
    expect(allow).toEqual(['rotate-*.log']);
    expect(await ask('rehearse', { key, allow })).toMatchObject({ verdict: 'admitted' });
  });

  test('answers a prompt, also for the next run', async () => {
    const { ask, rehearse, rehearsals } = await opened(
      script('echo "Go on? [y/N]"; read -r sure; [ "$sure" = y ] || exit 1'),
    );
    const { key } = await rehearse();
    expect(titles((await rehearsals())[0])).toEqual(['Answer the Prompt']);
    expect(await ask('rehearse', { key, answer: 'y' })).toMatchObject({ verdict: 'admitted' });
    expect(await ask('rehearse', { key })).toMatchObject({ verdict: 'admitted' });
    const [{ canSave, result }] = await rehearsals();
    expect(canSave).toBe(false);
    expect(result.facts).toContainEqual(['Cannot be saved', expect.stringContaining('its input')]);
  });

  test('works for a typed command with a secret, which is neither shown nor saved', async () => {
    const secret = 'dummy-Xq7-hunter2-9Zk';
    const { folder, server, ask, rehearsals } = await opened(
      script(`[ "\${#API_TOKEN}" = ${secret.length} ] && exit 3`, 'exit 4'),
    );
    const safe = `API_TOKEN=${secret} bash tidy.sh --dry-run`;
    const failed = await ask('rehearse', { folderUri: server.uriOf('.'), safe: safe.replace('bash', 'bassh') });
    const { replaces } = await ask('proposeRehearsal', { key: failed.key });
    const { key } = await ask('rehearse', { key: failed.key, safe, replaces });
    expect((await rehearsals()).map(titles)).toEqual([['Accept Exit Code 3', 'Edit the Command']]);
    expect(await ask('rehearse', { key, okExit: [3] })).toMatchObject({ verdict: 'admitted' });
    expect(await rehearsals()).toMatchObject([{ canRun: true, canSave: false }]);
    await expect(ask('projectText', { key })).rejects.toThrow('holds a secret');
    expect(JSON.stringify([await rehearsals(), await ask('export')])).not.toContain(secret);

    // The next server knows the command only from its record.
    const later = await startLanguageServer(folder);
    const again = (params: object) => later.request('gateproof/rehearse', { trusted: true, ...params });
    const views = async () => (await later.request('gateproof/evidence', { fresh: true })).rehearsals;
    const [masked] = await views();
    expect([masked.canRun, masked.lacksSecret, titles(masked)]).toEqual([true, true, ['Name the Armed Run']]);
    for (const choice of [
      { key },
      { key, safe, armed: masked.safe },
      { folderUri: later.uriOf('.'), safe: masked.safe },
    ])
      await expect(again(choice)).rejects.toThrow('Put the secret in place of [$API_TOKEN]');
    const renewed = { key, safe: safe.replace('Xq7', 'Yr8'), replaces: masked.result.recordedAt };
    expect(await again(renewed)).toMatchObject({ verdict: 'admitted' });
    expect(await views()).toMatchObject([{ lacksSecret: false }]);
  });

  test("takes a shell's index beside a secret for no placeholder", async () => {
    const { server, ask, rehearsals } = await opened(script());
    const safe = `API_TOKEN=dummy-Xq7-hunter2-9Zk bash -c 'i=0; a[$i]=1; echo $((a[$i]))'`;
    await ask('rehearse', { folderUri: server.uriOf('.'), safe });
    expect(await rehearsals()).toMatchObject([{ placeholders: ['[$API_TOKEN]'] }]);
    expect(await ask('rehearse', { folderUri: server.uriOf('.'), safe })).toMatchObject({ verdict: 'admitted' });
  });

  test('names each of several commands in its lens', async () => {
    const { server, ask } = await opened(script());
    for (const shell of ['bash', 'bassh'])
      await ask('rehearse', { folderUri: server.uriOf('.'), safe: `${shell} tidy.sh --dry-run` });
    const lenses = await server.request('textDocument/codeLens', { textDocument: { uri: server.uriOf('tidy.sh') } });
    expect(lenses.map(({ command }) => command.title)).toContain(
      '? indeterminate: could not run (bassh tidy.sh --dry-run)',
    );
  });

  test('edits a command, which replaces its failed attempt and is what the next prompt offers', async () => {
    const { server, ask, rehearsals } = await opened(script());
    const { key } = await ask('rehearse', { folderUri: server.uriOf('.'), safe: 'bassh tidy.sh --dry-run' });
    const { replaces } = await ask('proposeRehearsal', { key });
    await ask('rehearse', { key, safe: 'bash ./tidy.sh --dry-run', replaces });
    const [only, ...others] = await rehearsals();
    expect([only.status.state, only.canSave, titles(only), others]).toEqual([
      'admitted',
      true,
      ['Name the Armed Run'],
      [],
    ]);
    expect(only.result.offers[0].line).toBe('bash ./tidy.sh');
    expect((await ask('proposeRehearsal', { uri: server.uriOf(NAME) })).safe).toBe('bash ./tidy.sh --dry-run');
  });
});

test("the editor's own variables do not reach a command", async () => {
  const server = await startLanguageServer(scratch(), { env: { ELECTRON_RUN_AS_NODE: '1' } });
  const safe = `sh -c 'test -z "$ELECTRON_RUN_AS_NODE"'`;
  const result = await server.request('gateproof/rehearse', { trusted: true, folderUri: server.uriOf('.'), safe });
  expect(result.verdict).toBe('admitted');
});

test('no secret is in the view, a diff or the export, and a change without a diff says why', async () => {
  const secret = 'dummy-Xq7-hunter2-9Zk';
  const rehearsals = [{ name: 'tidy', safe: ['bash', NAME, `--password=${secret}`], env: { API_TOKEN: `${secret}2` } }];
  const files = {
    '.env': `DB_PASSWORD=${secret}3\n`,
    'notes.txt': `it was ${secret}3\n`,
    'gateproof.json': JSON.stringify({ rehearsals }),
  };
  const { folder, ask, ...site } = await opened(script('rm .env notes.txt'), files);
  const { key } = (await site.rehearsals())[0];
  await ask('rehearse', { key });
  const sides = (name: string) => ask('change', { key, run: 'safe', path: path.join(folder, name) });
  expect(await sides('.env')).toEqual({ noDiff: 'such a file holds secrets' });
  expect((await sides('notes.txt')).before).toMatch(/^it was \[/);
  expect(JSON.stringify([await site.rehearsals(), await ask('export')])).not.toContain(secret);
});

test('a rehearsal that cannot decide is a notice at the switch, and no error', async () => {
  const { server, rehearse } = await opened(script('exit 3'));
  await rehearse();
  expect(await server.diagnostics(NAME, some)).toMatchObject([
    { severity: 3, code: 'could-not-run', range: { start: { line: 2 } } },
  ]);
});

describe('the project file', () => {
  test('takes a rehearsal with its comments kept, and then a path to allow', async () => {
    const { folder, server, ask, rehearse, rehearsals, editProject } = await opened(script('date > "log [1].txt"'), {
      'gateproof.json': '{\n  // Not ours.\n  "exclude": ["vendor"]\n}\n',
    });
    await editProject({ key: (await rehearse()).key });
    const [saved, ...others] = await rehearsals();
    expect([saved.name, saved.status.state, others]).toEqual(['tidy', 'refused', []]);
    expect(readFileSync(path.join(folder, 'gateproof.json'), 'utf8')).toContain('// Not ours.');

    const allow = await ask('globs', { key: saved.key, run: 'safe', path: saved.result.runs[0].changes[0].path });
    await editProject({ key: saved.key, allow });
    expect(await rehearsals()).toMatchObject([{ status: { state: 'stale', stale: [{ what: 'settings' }] } }]);
    expect(await ask('rehearse', { key: saved.key })).toMatchObject({ verdict: 'admitted' });
    await server.diagnostics(NAME, none);
    expect(await rehearsals()).toMatchObject([{ status: { state: 'admitted' } }]);

    const records = path.join(folder, '.gateproof/rehearsals/evidence');
    const newest = readdirSync(records, { recursive: true, encoding: 'utf8' }).find((name) =>
      /^entry[^/]*\/[^/]*json$/.test(name),
    );
    const whole = readFileSync(path.join(records, newest));
    writeFiles(records, { [newest]: '{' });
    expect(await rehearsals()).toMatchObject([{ status: { headline: 'not rehearsed' } }]);
    writeFiles(records, { [newest]: whole });
    await rehearsals();

    expect(await ask('forget', { key: saved.key })).toEqual({ forgotten: 2 });
    expect(await rehearsals()).toMatchObject([{ status: { headline: 'not rehearsed' } }]);
  });

  test('that breaks brings back no verdict that its entry had superseded', async () => {
    const { folder, ask, rehearse, rehearsals, editProject } = await opened(script('[ -e leak ] && rm tray/scan.txt'));
    await editProject({ key: (await rehearse()).key });
    writeFiles(folder, { leak: '' });
    const { key } = (await rehearsals())[0];
    expect(await ask('rehearse', { key })).toMatchObject({ verdict: 'refused' });
    writeFiles(folder, { 'gateproof.json': '{ "rehearsals": [' });
    const view = await ask('evidence', { fresh: true });
    expect(view.rehearsals).toMatchObject([{ status: { state: 'stale', why: 'was refused' } }]);
    expect(view.problems).toMatchObject([{ path: path.join(folder, 'gateproof.json') }]);
    await expect(ask('rehearse', { key })).rejects.toThrow('until gateproof.json is mended');
  });

  test('is not mistaken for a command that was typed with other settings', async () => {
    const { server, ask, rehearsals } = await opened(LEAKING, {
      'gateproof.json': JSON.stringify({ rehearsals: [ENTRY] }),
    });
    await ask('rehearse', { folderUri: server.uriOf('.'), safe: 'bash tidy.sh --dry-run' });
    expect((await rehearsals()).map(({ status }) => status.state)).toEqual(['refused', 'unprobed']);
  });

  test('is run on the command line, which shows in the editor until its entry goes', async () => {
    const { folder, server, lenses } = await opened(LEAKING, {
      'gateproof.json': JSON.stringify({ rehearsals: [ENTRY] }),
    });
    await lenses();
    expect(gateproof(['rehearse'], { cwd: folder }).status).toBe(2);
    await server.diagnostics(NAME, some);
    const later = await startLanguageServer(folder);
    await later.open(NAME, LEAKING);
    await later.diagnostics(NAME, some);
    writeFiles(folder, { 'gateproof.json': '{}' });
    await server.diagnostics(NAME, none);
  });
});

test('a cancelled rehearsal leaves no process and no evidence', async () => {
  const marker = sleepMarker();
  const { server, rehearsals } = await opened(LEAKING);
  const source = new CancellationTokenSource();
  const params = { trusted: true, folderUri: server.uriOf('.'), safe: `sleep ${marker}` };
  const answer = server.connection.sendRequest('gateproof/rehearse', params, source.token).catch((error) => error);
  await vi.waitUntil(() => sleepers(marker) > 0, PATIENCE);
  const phase = () => server.received.find(({ method }) => method === 'gateproof/running')?.params.phase;
  await expect.poll(phase, PATIENCE).toBe('safe');
  source.cancel();
  expect(await answer).toMatchObject({ code: -32800 });
  await vi.waitUntil(() => sleepers(marker) === 0, PATIENCE);
  expect(await rehearsals()).toEqual([]);
});
