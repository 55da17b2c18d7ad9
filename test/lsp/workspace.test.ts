import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROSE_SCRIPT } from '../support/check';
import { collector, commitFix, PATIENCE, SNAPSHOT } from '../support/fleet';
import { scratch, writeFiles } from '../support/folders';
import { startLanguageServer } from '../support/lsp';
import { need } from '../support/tools';

const capabilities = { workspace: { workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } } };

async function workspaceOf(files: Record<string, string>, folders = ['.']) {
  const folder = scratch(files);
  const server = await startLanguageServer(folder, { folders, capabilities });
  const at = (name: string) => path.join(folder, name);
  /** As an editor does, it names a folder alone and none of the files in it. */
  const report = (...names: string[]) =>
    server.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: names.map((name) => ({ uri: server.uriOf(name), type: 2 })),
    });
  const problems = () => {
    const published = server.received.filter(({ method }) => method === 'textDocument/publishDiagnostics');
    const latest = new Map(published.map(({ params }) => [params.uri, params.diagnostics.length]));
    return [...latest].flatMap(([uri, count]) => (count > 0 ? uri.slice(server.uriOf('.').length + 1) : [])).sort();
  };
  const view = () => server.request('gateproof/evidence', {});
  const roots = (names: string[]) => names.map((name) => ({ name, uri: server.uriOf(name) }));
  return {
    folder,
    server,
    at,
    report,
    view,
    move: (from: string, to: string) => (renameSync(at(from), at(to)), report(from, to)),
    remove: (name: string) => (rmSync(at(name), { recursive: true }), report(name)),
    changeRoots: (added: string[], removed: string[]) =>
      server.connection.sendNotification('workspace/didChangeWorkspaceFolders', {
        event: { added: roots(added), removed: roots(removed) },
      }),
    run: (method: string, name: string, params = {}) =>
      server.request(`gateproof/${method}`, { trusted: true, uri: server.uriOf(name), key: at(name), ...params }),
    problemsBecome: (...names: string[]) => expect.poll(problems, PATIENCE).toEqual(names),
    panelBecomes: (...names: string[]) =>
      expect.poll(async () => (await view()).collectors.map(({ name }) => name), PATIENCE).toEqual(names),
  };
}

describe('after Check Workspace, Problems follows', () => {
  test('files and folders that are renamed, made, ignored and removed', async () => {
    const { folder, server, move, remove, report, problemsBecome } = await workspaceOf({
      'a.sh': PROSE_SCRIPT,
      'bin/b.sh': PROSE_SCRIPT,
      'clean.sh': 'true\n',
    });
    await server.request('gateproof/checkWorkspace', {});
    await problemsBecome('a.sh', 'bin/b.sh');
    await move('a.sh', 'z.sh');
    await move('bin', 'tools');
    await problemsBecome('tools/b.sh', 'z.sh');
    await remove('tools');
    writeFiles(folder, { 'clean.sh': PROSE_SCRIPT, 'new/deep/c.sh': PROSE_SCRIPT });
    await report('clean.sh', 'new');
    await problemsBecome('clean.sh', 'new/deep/c.sh', 'z.sh');
    writeFiles(folder, { '.gitignore': 'new\n' });
    await report('.gitignore');
    await problemsBecome('clean.sh', 'z.sh');
  });

  test('a file that became faulty and was closed, and a rule that is turned on', async () => {
    const off = '{ "rules": { "heredoc/backtick-runs": "off" } }';
    const { folder, server, remove, problemsBecome } = await workspaceOf({
      'a.sh': 'true\n',
      'quiet/b.sh': PROSE_SCRIPT,
      'quiet/gateproof.json': off,
    });
    await server.request('gateproof/checkWorkspace', {});
    await server.open('a.sh', PROSE_SCRIPT);
    writeFiles(folder, { 'a.sh': PROSE_SCRIPT });
    await server.close('a.sh');
    expect(await server.diagnostics('a.sh')).toHaveLength(1);
    await remove('quiet/gateproof.json');
    await problemsBecome('a.sh', 'quiet/b.sh');
  });

  test('roots that come and go', async () => {
    const files = { 'one/a.sh': PROSE_SCRIPT, 'one/x/gateproof.json': '{"rulez":1}', 'two/b.sh': PROSE_SCRIPT };
    const { server, changeRoots, problemsBecome } = await workspaceOf(files, ['one']);
    await server.request('gateproof/checkWorkspace', {});
    await problemsBecome('one/a.sh', 'one/x/gateproof.json');
    await changeRoots(['two'], ['one']);
    await problemsBecome('two/b.sh');
  });
});

test('the panel follows folders that are moved in, renamed or deleted, and roots', async (context) => {
  need(context, 'bubblewrap');
  const { move, remove, run, changeRoots, panelBecomes, problemsBecome } = await workspaceOf(
    {
      'one/keep.txt': '',
      'outside/gateproof.json': '{}',
      'outside/data/snapshot.json': SNAPSHOT,
      'outside/a.sh': collector({ guarded: false }),
      'two/data/snapshot.json': SNAPSHOT,
      'two/b.sh': collector({ guarded: false }),
    },
    ['one', 'two'],
  );
  await panelBecomes('two/b.sh');
  await move('outside', 'one/fleet');
  await panelBecomes('one/fleet/a.sh', 'two/b.sh');
  for (const name of ['one/fleet/a.sh', 'two/b.sh']) await run('probe', name);
  await move('one/fleet', 'one/moved');
  await panelBecomes('one/moved/a.sh', 'two/b.sh');
  await problemsBecome('one/moved/a.sh', 'two/b.sh');
  await changeRoots([], ['two']);
  await panelBecomes('moved/a.sh');
  await remove('one/moved');
  await panelBecomes();
  await problemsBecome();
});

test('a project in a subfolder of either root is found by Verify Fix, the panel and Regrade alike', async (context) => {
  const command = [need(context, 'pytest'), '-m', 'pytest'];
  const { server, at, report, view } = await workspaceOf({ 'one/keep.txt': '', 'two/keep.txt': '' }, ['one', 'two']);
  await view();
  mkdirSync(at('two/app'));
  commitFix(at('two/app'));
  await report('two/app');
  await expect.poll(() => server.request('gateproof/projects', {}), PATIENCE).toEqual([at('one'), at('two/app')]);
  const inRoot = (name: string) => ({ trusted: true, folderUri: server.uriOf(name), dryRun: true });
  const fix = await server.request('gateproof/verifyFix', {
    ...inRoot('two'),
    parent: 'HEAD~1',
    patched: 'HEAD',
    command,
  });
  expect(fix.verdict).toBe('verified');
  expect((await view()).receipts.map(({ key }) => key)).toEqual([fix.receipt]);
  expect(await server.request('gateproof/regrade', inRoot('two'))).toMatchObject({ kept: 1 });
  expect(await server.request('gateproof/regrade', inRoot('one'))).toMatchObject({ kept: 0 });
});

describe('what is run, and what is kept', () => {
  test('a file that is no collector is asked about, and its evidence can be forgotten', async () => {
    const { folder, run, panelBecomes } = await workspaceOf({ 'README.md': '# Fleet\n' });
    expect(await run('probe', 'README.md', { onlyCollectors: true })).toMatchObject({ outcome: 'needs-confirmation' });
    expect(readdirSync(folder)).toEqual(['README.md']);
    await run('probe', 'README.md');
    await panelBecomes('README.md');
    expect(await run('forget', 'README.md')).toEqual({ forgotten: 1 });
    await panelBecomes();
  });

  test('a signed record is forgotten too, and its receipt stays', async () => {
    const { run, view } = await workspaceOf({ 'README.md': '# Fleet\n' });
    await run('probe', 'README.md', { sign: true });
    await run('probe', 'README.md');
    expect(await run('forget', 'README.md')).toEqual({ forgotten: 2 });
    expect(await view()).toMatchObject({ collectors: [], receipts: [{ signature: { state: 'verified' } }] });
  });

  test('a collector that could not start shows why, until it runs', async (context) => {
    need(context, 'bubblewrap');
    const text = collector({ destination: 'SNAPSHOT_PATH="$(cat where)"' });
    const { at, run, view } = await workspaceOf({ 'a.sh': text, 'snapshot.json': SNAPSHOT });
    await run('probe', 'a.sh');
    expect((await view()).collectors[0].notStarted).toContain('live path');
    await run('probe', 'a.sh', { live: at('snapshot.json') });
    expect((await view()).collectors[0].notStarted).toBeUndefined();
  });

  test('one without an interpreter gets a button and no flag, and a broken project file is not held against it', async () => {
    const project = JSON.stringify({ collectors: [{ files: ['a.rb'], live: 'snapshot.json' }] });
    const text = 'SNAPSHOT_PATH = "snapshot.json" # --deploy\n';
    const { at, run, view } = await workspaceOf({ 'a.rb': text, 'gateproof.json': project });
    const offered = {
      notStarted: 'Cannot tell what runs a.rb, which has no shebang.',
      startOffer: { title: 'Choose the Interpreter' },
    };
    await expect(run('probe', 'a.rb')).rejects.toThrow('--interpreter');
    expect((await view()).collectors).toMatchObject([offered]);
    writeFiles(at('.'), { 'gateproof.json': '{' });
    await expect(run('probe', 'a.rb')).rejects.toThrow('Not valid JSON');
    writeFiles(at('.'), { 'gateproof.json': project });
    expect((await view()).collectors).toMatchObject([offered]);
  });
});

describe('broken settings', () => {
  test('a baseline is reported until it is mended', async () => {
    const { server, remove } = await workspaceOf({ 'gateproof-baseline.json': '{' });
    await server.open('bin/a.sh', PROSE_SCRIPT);
    expect(await server.diagnostics('gateproof-baseline.json')).toMatchObject([
      { severity: 1, message: expect.stringMatching(/not valid JSON.*It hides no finding/s) },
    ]);
    await remove('gateproof-baseline.json');
    await server.diagnostics('gateproof-baseline.json', (all) => all.length === 0);
  });

  test('a project file that was never valid claims no good settings, and its typo is listed once', async () => {
    const text = '{ "collectors": [{ "file": ["a.sh"] }] }';
    const { server } = await workspaceOf({ 'gateproof.json': text });
    expect((await server.open('gateproof.json', text)).map(({ message }) => message)).toEqual([
      'Unknown key "file". Did you mean "files"? None of its settings is in force.',
    ]);
  });
});
