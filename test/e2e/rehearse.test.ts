import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { sleepers, sleepMarker } from '../support/collector-site';
import { PATIENCE } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { listen } from '../support/services';
import { need } from '../support/tools';
import { copyExamples, sharedEditor } from './support/editor';
import { textOf } from './support/workbench';

const SCRIPT = 'prune-backups.sh';
const LEAK = 'rm -f "$old.sha256"';

const editorFor = sharedEditor({
  prepare(folder) {
    copyExamples(folder);
    for (const name of ['gateproof.json', 'bin']) rmSync(path.join(folder, name), { recursive: true });
    writeFiles(folder, { 'report.sh': '. lib/log.sh\n', 'lib/log.sh': '# Starts the log.\necho start > run.log\n' });
  },
});

beforeEach((context) => void need(context, 'bubblewrap'));

test('with no project file: rehearse from the lens, see the line and the diff, mend it, rehearse, reload', async (context) => {
  const editor = await editorFor(context);
  const backups = () => readdirSync(path.join(editor.folder, 'backups'));
  const before = backups();
  await editor.open(SCRIPT);
  const box = editor.page.locator('.quick-input-widget').filter({ hasText: 'The safe command', visible: true });
  await editor.clickLens('Rehearse This Script', box);
  expect(await box.locator('input[type=text]').inputValue()).toBe(`bash ${SCRIPT} --dry-run`);
  expect(existsSync(path.join(editor.folder, '.gateproof'))).toBe(false);
  await editor.answer('The safe command');
  await editor.answer('The armed command');

  await editor.lens('✗ refused: changed files').waitFor();
  await editor.panel.locator('.card.rehearsal').getByText('refused').first().waitFor();
  await editor.notification('').waitFor({ state: 'detached' });
  await editor.panel.getByRole('button', { name: 'Save in gateproof.json' }).click();
  await editor.panel.getByRole('heading', { name: 'prune-backups', exact: true }).waitFor();
  expect(JSON.parse(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8'))).toEqual({
    rehearsals: [{ name: 'prune-backups', safe: ['bash', SCRIPT, '--dry-run'], armed: ['bash', SCRIPT] }],
  });

  const hover = await editor.hover(LEAK, 'This line removed backups/');
  expect(await textOf(hover)).toMatch(/removed.*before \d+ bytes.*after absent/);
  expect(await editor.squiggles('error').count()).toBe(1);
  await hover.getByText('Show Diff').first().click();
  const removed = readFileSync(
    path.join(
      editor.folder,
      'backups',
      before.find((name) => name.endsWith('.sha256')),
    ),
    'utf8',
  );
  await editor.page
    .locator('.monaco-diff-editor .view-line')
    .filter({ hasText: removed.slice(0, 16) })
    .first()
    .waitFor();
  await editor.command('View: Close Editor');

  await editor.clickText(LEAK);
  await editor.page.keyboard.press('Home');
  await editor.page.keyboard.insertText('run ');
  await editor.lens('stale: a script changed').waitFor();
  await editor.squiggles('error').waitFor({ state: 'detached' });
  await editor.clickLens('Rehearse Again', editor.dialog);
  await editor.dialog.getByRole('button', { name: 'Save and Continue' }).click();
  await editor.lens('✓ admitted: dry run holds').waitFor();

  await editor.reload();
  await editor.lens('✓ admitted: dry run holds').waitFor();
  await editor.panel.locator('.card.rehearsal').getByText('admitted').first().waitFor();
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.testRow('prune-backups', 'passed').waitFor();
  expect(backups()).toEqual(before);
});

test('a typed command: the panel opens the line in another file and the diff, and allows the path', async (context) => {
  const editor = await editorFor(context);
  await editor.command('Gateproof: Rehearse a Command');
  await editor.answer('The safe command', 'LEVEL=1 bash report.sh');
  await editor.answer('The armed command', '');
  const card = editor.panel.locator('.card.rehearsal');
  await card.getByText('lib/log.sh:2').first().click();
  await editor.line('echo start').waitFor();
  await editor.squiggles('error').waitFor();
  await card.getByRole('button', { name: 'Show Diff' }).click();
  await editor.page.locator('.tab').filter({ hasText: 'run.log (before ↔ after)' }).waitFor();

  await card.getByRole('button', { name: 'Allow This Path' }).last().click();
  await editor.answer('What may change', '*.log');
  await card.getByText('nothing changed').first().waitFor();
  await editor.panel.getByRole('row', { name: /report.*not saved/ }).waitFor();
  await card.getByRole('button', { name: 'Save in gateproof.json' }).click();
  await editor.panel.getByRole('heading', { name: 'report', exact: true }).waitFor();
  expect(JSON.parse(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8')).rehearsals.at(-1)).toEqual({
    name: 'report',
    safe: ['bash', 'report.sh'],
    env: { LEVEL: '1' },
    allow: ['*.log'],
  });
  expect(existsSync(path.join(editor.folder, 'run.log'))).toBe(false);
});

test('each next step is a button or a link that reruns, and an edited command replaces its attempt', async (context) => {
  const editor = await editorFor(context);
  const card = editor.panel.locator('.card.rehearsal');
  writeFiles(editor.folder, { 'sweep.sh': '#!/bin/bash\n[ "$1" = --dry-run ] && exit 4\nrm report.sh\n' });
  await editor.open('sweep.sh');
  await editor.command('Gateproof: Rehearse a Command');
  await editor.answer('The safe command', 'bassh sweep.sh --dry-run');
  await editor.answer('The armed command', '');
  await card.getByRole('button', { name: 'Edit the Command' }).click();
  await editor.answer('The safe command', 'bash sweep.sh --dry-run');
  await editor.answer('The armed command', '');
  await card.getByRole('button', { name: 'Accept Exit Code 4' }).waitFor();
  await editor.panel.getByText('bassh').first().waitFor({ state: 'detached' });
  await card.getByRole('button', { name: 'Save in gateproof.json' }).click();
  await editor.panel.getByRole('heading', { name: 'sweep', exact: true }).waitFor();
  await (await editor.hover('--dry-run', 'Accept Exit Code 4')).getByText('Accept Exit Code 4').click();
  await card.getByRole('button', { name: 'Name the Armed Run' }).click();
  await editor.answer('The armed command');
  await editor.lens('✓ admitted: dry run holds').waitFor();
  expect(JSON.parse(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8')).rehearsals.at(-1)).toEqual({
    name: 'sweep',
    safe: ['bash', 'sweep.sh', '--dry-run'],
    okExit: [4],
    armed: ['bash', 'sweep.sh'],
  });
});

test('traffic that cannot be read is let through only by a dialog that says it will be real', async (context) => {
  const editor = await editorFor(context);
  const card = editor.panel.locator('.card.rehearsal');
  let received = '';
  const port = await listen(createServer((client) => client.on('data', (chunk) => client.end((received += chunk)))));
  writeFiles(editor.folder, { 'ping.sh': `exec 3<>/dev/tcp/127.0.0.1/${port}\nprintf '\\1\\2ping\\n' >&3\ncat <&3\n` });
  await editor.command('Gateproof: Rehearse a Command');
  await editor.answer('The safe command', 'bash ping.sh');
  await editor.answer('The armed command', '');
  await card.getByRole('button', { name: /^Really Connect to/ }).click();
  const dialog = editor.dialog.filter({ hasText: 'The traffic will be real' });
  await dialog.waitFor();
  expect(received).toBe('');
  await dialog.getByRole('button', { name: 'Connect for Real' }).click();
  await card.getByText('this traffic was real').waitFor();
  expect(received).toContain('ping');
});

test("Rehearse All and the Testing view run the project file's, and a cancellation ends the run", async (context) => {
  const editor = await editorFor(context);
  const marker = sleepMarker();
  const rehearsals = [
    { name: 'first', safe: ['touch', 'made'] },
    { name: 'second', safe: ['sleep', String(marker)] },
    { name: 'third', safe: ['true'] },
  ];
  writeFiles(editor.folder, { 'gateproof.json': JSON.stringify({ rehearsals }) });
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.command('Gateproof: Rehearse All');
  await vi.waitUntil(() => sleepers(marker) > 0, PATIENCE);
  await editor.notification('second: safe run').getByRole('button', { name: 'Cancel' }).click();
  await vi.waitUntil(() => sleepers(marker) === 0, PATIENCE);
  await editor.testRow('first', 'failed').waitFor();
  await editor.row(/third.*not rehearsed/).hover();
  await editor.row('third').getByRole('button', { name: 'Run Test' }).click();
  await editor.testRow('third', 'passed').waitFor();
});
