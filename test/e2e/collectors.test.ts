import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { gateproof } from '../support/cli';
import { collector, endlessCollector, PATIENCE, SNAPSHOT, temporaryFolders } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { need } from '../support/tools';
import { sharedEditor, type Editor } from './support/editor';
import { textOf } from './support/workbench';

const MARKUP = '<img src=x id=injected>[link](command:workbench.action.closeAllEditors) $(bug) **bold**';
const MARKUP_NAME = `markup ${MARKUP}.sh`;
const endless = endlessCollector();
const FROM_TERMINAL = collector({ first: '# Probed on the command line.' });
const DIGEST = createHash('sha256').update(FROM_TERMINAL).digest('hex');

const editorFor = sharedEditor({
  prepare: (folder) =>
    writeFiles(folder, {
      'data/snapshot.json': SNAPSHOT,
      'edited.sh': collector(),
      'endless.sh': endless.text,
      'terminal.sh': FROM_TERMINAL,
      'computed.sh': collector({ destination: 'SNAPSHOT_PATH="$(echo ~/fleet/data | cat)/snapshot.json"' }),
      'broken.sh': collector({ first: 'exec no-such-program' }),
      'sentinel.sh': collector(),
      'survivor.sh': collector({ guarded: false }),
      [MARKUP_NAME]: endless.text,
      'notes.md': `Reviewed at ${DIGEST.slice(0, 8)}… today.\n`,
    }),
});

const titleBarButton = (editor: Editor) =>
  editor.page.locator('.editor-actions').getByRole('button', { name: 'Probe This Collector' });

beforeEach((context) => void need(context, 'bubblewrap'));

test('an edit makes a verdict stale everywhere, and a probe asks to save it first', async (context) => {
  const editor = await editorFor(context);
  await editor.open('edited.sh');
  await editor.clickLens(/^Probe$/, editor.panelTab);
  await editor.lens('✓ admitted').waitFor();
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.testRow('edited.sh', 'passed').waitFor();

  await editor.append('echo done\n');
  await editor.lens('stale: the collector changed').waitFor();
  expect(await editor.lens('admitted').count()).toBe(0);
  await editor.matrixRow('edited.sh').getByText('stale').first().waitFor();
  await editor.testRow('edited.sh', 'skipped').filter({ hasText: 'stale' }).waitFor();

  await titleBarButton(editor).click();
  await editor.dialog.getByRole('button', { name: 'Save and Continue' }).click();
  await editor.lens('✓ admitted').waitFor();
  await editor.testRow('edited.sh', 'passed').waitFor();
  expect(readFileSync(path.join(editor.folder, 'edited.sh'), 'utf8')).toContain('echo done');
});

test('a run from the Testing view that cannot decide is an error there, and no finding in the file', async (context) => {
  const editor = await editorFor(context);
  await editor.open('broken.sh');
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.row(/broken\.sh/).hover();
  await editor
    .row(/broken\.sh/)
    .getByRole('button', { name: 'Run Test' })
    .click();
  await editor.testRow('broken.sh', 'error').waitFor();
  await editor.lens('? indeterminate: could not run').waitFor();
  await editor.squiggles('info').first().waitFor();
  expect(await editor.squiggles('error').count()).toBe(0);
});

test('a cancelled probe leaves no process, no folder and no verdict', async (context) => {
  const editor = await editorFor(context);
  await editor.open('endless.sh');
  await editor.command('Gateproof: Probe This Collector');
  await vi.waitUntil(endless.isRunning, PATIENCE);
  await editor.notification('Probing endless.sh: no flags').getByRole('button', { name: 'Cancel' }).click();
  await vi.waitUntil(() => !endless.isRunning() && temporaryFolders(editor.temporary).length === 0, PATIENCE);
  await editor.command('Gateproof: Show Evidence');
  await editor.matrixRow('endless.sh').getByText('not probed').first().waitFor();
  expect(await editor.notification('').count()).toBe(0);
});

test('a live path that cannot be worked out is asked for once', async (context) => {
  const editor = await editorFor(context);
  await editor.open('computed.sh');
  await editor.line('live: unknown').waitFor();
  await titleBarButton(editor).click();
  await editor.answer('Which live file does computed.sh write?', 'data/snapshot.json');
  await editor.lens('✓ admitted').waitFor();
  await editor.command('Gateproof: Run Gate');
  await editor.answer(/Which suite gates computed\.sh\?.*It runs in ~\/fleet\./s, 'echo "3 passed, 0 failed"');
  await editor.lens('gate passed: 1 of 1 run').waitFor();
});

test('Escape on a question of Probe All skips that collector, which shows why', async (context) => {
  const editor = await editorFor(context);
  const unknown = collector({ destination: 'SNAPSHOT_PATH="$(cat where)"' });
  const exclude = ['endless.sh', 'markup*', 'terminal.sh', 'sentinel.sh', 'survivor.sh'];
  writeFiles(editor.folder, {
    'asks.sh': unknown,
    'last.sh': collector(),
    'gateproof.json': JSON.stringify({ exclude }),
  });
  await editor.command('Gateproof: Probe All Collectors');
  await editor.page.locator('.quick-input-widget').filter({ hasText: 'Which live file does asks.sh' }).waitFor();
  await editor.page.locator('.quick-input-box input').press('Escape');
  await editor.notification(/1 of \d+ did not run\. asks\.sh: Its live path/).waitFor();
  await editor.matrixRow('asks.sh').getByText('did not start').waitFor();
  await editor.matrixRow('last.sh').getByText('admitted').waitFor();
  for (const name of ['asks.sh', 'gateproof.json']) rmSync(path.join(editor.folder, name));
});

test("markup in a collector's name and output stays text", async (context) => {
  const editor = await editorFor(context);
  const plain = async (locator) => {
    expect((await textOf(locator)).replaceAll('\u200b', '')).toContain(MARKUP);
    expect(
      await locator.locator('img, #injected, .codicon-bug, strong:text-is("bold"), a:text-is("link")').count(),
    ).toBe(0);
  };
  await editor.command('File: Focus on Files Explorer');
  await editor.row('markup').dblclick();
  await editor.lens('not probed').waitFor();
  await editor.command('Gateproof: Probe This Collector');
  await plain(editor.notification('Probing markup'));
  await editor.notification('Probing markup').getByRole('button', { name: 'Cancel' }).click();
  await editor.notification('').waitFor({ state: 'detached' });
  writeFiles(editor.folder, { [MARKUP_NAME]: collector({ guarded: false, first: `echo '${MARKUP}'` }) });
  await editor.line('echo deploying').waitFor();
  await titleBarButton(editor).click();
  await editor.matrixRow('markup').getByRole('button', { name: 'No flags: wrote' }).click();
  await plain(editor.panel.locator('#collector-name'));
  await plain(editor.panel.getByRole('group', { name: 'End of standard output' }));
  await editor.command('Testing: Focus on Test Explorer View');
  await plain(editor.row(/markup/));

  await editor.append('\n');
  const hover = await editor.hover('SNAPSHOT_PATH=', 'Stale evidence');
  await plain(hover);
  await editor.matrixRow('broken.sh').locator('.outcome').click();
  await editor.panel.locator('#collector-name').filter({ hasText: 'broken.sh' }).waitFor();
  await (await editor.hover('SNAPSHOT_PATH=', 'Stale evidence')).getByText('Show Evidence').click();
  await editor.panel.locator('#collector-name').filter({ hasText: 'markup' }).waitFor();
});

test('a run on the command line appears, its digest is known, and both survive a reload', async (context) => {
  const editor = await editorFor(context);
  await editor.open('terminal.sh');
  await editor.lens('not probed').waitFor();
  expect(gateproof(['probe', 'terminal.sh'], { cwd: editor.folder }).status).toBe(0);
  await editor.lens('✓ admitted').waitFor();
  await editor.open('notes.md');
  expect(await textOf(await editor.hover(DIGEST.slice(0, 8), DIGEST))).toContain('terminal.sh: ✓ still matches');

  await editor.open('terminal.sh');
  await editor.clickLens('Show Evidence', editor.panelTab);
  await editor.matrixRow('terminal.sh').waitFor();
  await editor.reload();
  await editor.matrixRow('terminal.sh').getByText('admitted').waitFor();
  await editor.lens('✓ admitted').waitFor();
});

test('sentinel mode runs only after consent, which is remembered until it is forgotten', async (context) => {
  const editor = await editorFor(context);
  const consent = editor.dialog.filter({ hasText: 'without a sandbox' });
  await editor.open('sentinel.sh');
  writeFiles(editor.folder, { '.vscode/settings.json': '{ "gateproof.probeMode": "sentinel" }' });
  await editor.languageStatus('Gateproof: without a sandbox');
  await editor.page.keyboard.press('Escape');
  await titleBarButton(editor).click();
  await consent.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  await editor.lens('guard unconfirmed').waitFor();

  writeFiles(editor.folder, { 'sentinel.sh': collector({ guarded: false }) });
  await editor.lens('stale').waitFor();
  await titleBarButton(editor).click();
  await editor.lens('wrote with no flag').waitFor();

  await editor.command('Gateproof: Forget Remembered Answers');
  await editor.notification('Forgot').waitFor();
  await titleBarButton(editor).click();
  await consent.getByRole('button', { name: 'Cancel' }).click();
  writeFiles(editor.folder, { '.vscode/settings.json': '{}' });
  await editor.command('View: Focus First Editor Group');
  await editor.languageStatus('Gateproof: sandbox mode');
  expect(readFileSync(path.join(editor.folder, 'data/snapshot.json'), 'utf8')).toBe(SNAPSHOT);
});

test('when the server dies in a probe the editor says so, and goes on working', async (context) => {
  const editor = await editorFor(context);
  await editor.open('endless.sh');
  await titleBarButton(editor).click();
  await vi.waitUntil(endless.isRunning, PATIENCE);
  for (const pid of editor.languageServers()) process.kill(pid, 'SIGKILL');
  await editor.notification('The language server ended before it answered').waitFor();
  await vi.waitUntil(() => !endless.isRunning(), PATIENCE);

  await editor.open('survivor.sh');
  await titleBarButton(editor).click();
  await editor.lens('✗ refused').waitFor();
  const [restarted] = editor.languageServers();
  await editor.command('Gateproof: Restart Language Server');
  await vi.waitUntil(() => editor.languageServers().some((pid) => pid !== restarted), PATIENCE);
  await editor.append('echo more\n');
  await editor.lens('stale').waitFor();
});

test('closing the window ends a running probe and removes its folder', async (context) => {
  const editor = await editorFor(context);
  const earlier = temporaryFolders(editor.temporary);
  await editor.open('endless.sh');
  await titleBarButton(editor).click();
  await vi.waitUntil(endless.isRunning, PATIENCE);
  const made = () => temporaryFolders(editor.temporary).filter((name) => !earlier.includes(name));
  expect(made()).not.toEqual([]);
  await editor.command('Workspaces: Close Workspace');
  await vi.waitUntil(() => !endless.isRunning(), PATIENCE);
  await expect.poll(made, PATIENCE).toEqual([]);
});
