import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { PROSE_SCRIPT } from '../support/check';
import { gateproof } from '../support/cli';
import { collector, PATIENCE, SNAPSHOT } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { need } from '../support/tools';
import { sharedEditor, type Editor } from './support/editor';
import { textOf } from './support/workbench';

const NAME = 'collect.sh';
const RED = 'echo "1 passed, 1 failed"; exit 1\n';
const GREEN = 'echo "2 passed, 0 failed"\n';
const ENTRY = {
  files: [NAME],
  suite: ['sh', 'suite.sh'],
  artifacts: [{ path: NAME, deployed: 'deployed.txt' }],
};

// The tests of this file are one story, in order.
const editorFor = sharedEditor({
  prepare: (folder) =>
    writeFiles(folder, {
      'gateproof.json': JSON.stringify({ collectors: [ENTRY] }),
      'data/snapshot.json': SNAPSHOT,
      [NAME]: collector(),
      'deployed.txt': collector(),
      'suite.sh': RED,
      'tools/notes.sh': PROSE_SCRIPT,
      'README.md': '# Fleet\n',
    }),
});

beforeEach((context) => void need(context, 'bubblewrap'));

async function openCollector(editor: Editor) {
  await editor.open(NAME);
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.command('View: Focus Problems (Errors, Warnings, Infos)');
  await editor.command('Gateproof: Show Evidence');
}

async function probeAgain(editor: Editor) {
  const records = () => readdirSync(path.join(editor.folder, '.gateproof/evidence'), { recursive: true }).length;
  const before = records();
  await editor.panel.getByRole('button', { name: 'Probe Again' }).click();
  await vi.waitUntil(() => records() > before, PATIENCE);
  await editor.panel.getByText('ran before this probe').waitFor();
}

/** Waits until lens, Testing view, panel, Problems and hover all say this. */
async function everywhere(
  editor: Editor,
  says: { lens: string; test; panel: string; problem?: RegExp; hover: string },
) {
  await editor.lens(says.lens).waitFor();
  await editor.testRow(NAME, says.test).waitFor();
  await editor.matrixRow(NAME).locator('.outcome').filter({ hasText: says.panel }).waitFor();
  await editor.problem(says.problem ?? /gate/i).waitFor({ state: says.problem ? 'visible' : 'detached' });
  await editor.hover('SNAPSHOT_PATH=', says.hover);
  await editor.dismissHover();
}

test('a failed gate stands through Probe Again and an edit, until a gate passes', async (context) => {
  const editor = await editorFor(context);
  await openCollector(editor);
  await editor.command('Gateproof: Run Gate');
  await editor.lens('gate failed').waitFor();
  await probeAgain(editor);
  const failed = { test: 'failed', panel: 'gate failed', hover: 'gate failed: a test failed' };
  await everywhere(editor, {
    ...failed,
    lens: '✗ gate failed: a test failed',
    problem: /The gate failed: a test failed/,
  });

  writeFiles(editor.folder, { 'suite.sh': GREEN });
  await everywhere(editor, {
    ...failed,
    lens: 'so run the gate again',
    problem: /The gate failed.*Run the gate again/,
  });
  await editor.panel.getByText('The gate failed, and files have changed since. Run the gate again.').waitFor();

  await editor.panel.getByRole('button', { name: 'Run Gate' }).click();
  await everywhere(editor, { lens: '✓ gate passed', test: 'passed', panel: 'gate passed', hover: 'gate passed' });
});

test('a gate that passed turns stale with its suite, also after Probe Again', async (context) => {
  const editor = await editorFor(context);
  await openCollector(editor);
  await probeAgain(editor);
  await editor.lens('✓ gate passed').waitFor();
  writeFiles(editor.folder, { 'suite.sh': `${GREEN}# edited\n` });
  await everywhere(editor, {
    lens: 'stale: the suite changed',
    test: 'skipped',
    panel: 'stale',
    hover: 'Run the gate again',
  });
  writeFiles(editor.folder, { 'suite.sh': GREEN });
  await editor.lens('✓ gate passed').waitFor();
});

test('a deployed copy that has changed no longer reads identical', async (context) => {
  const editor = await editorFor(context);
  await editor.command('Gateproof: Show Evidence');
  const artifacts = editor.panel.locator('.artifacts');
  await artifacts.getByText('identical').waitFor();
  writeFiles(editor.folder, { 'deployed.txt': 'patched by hand\n' });
  await artifacts.getByText('changed since').waitFor();
  expect(await textOf(artifacts)).not.toContain('identical');
});

test('a receipt with one changed character shows as invalid', async (context) => {
  const editor = await editorFor(context);
  const env = { HOME: editor.home };
  expect(gateproof(['gate', NAME, '--receipt'], { cwd: editor.folder, env }).status).toBe(0);
  await editor.command('Gateproof: Show Evidence');
  await editor.panel.getByText('Every signature is valid').waitFor();
  const name = `.gateproof/receipts/${readdirSync(path.join(editor.folder, '.gateproof/receipts'))[0]}`;
  writeFiles(editor.folder, { [name]: readFileSync(path.join(editor.folder, name), 'utf8').replace('"eyJ', '"fyJ') });
  await editor.panel.getByText('1 receipt is invalid').waitFor();
  await editor.panel.locator('.receipt').filter({ hasText: 'invalid' }).waitFor();
  await editor.command('Gateproof: Focus on Receipts View');
  await editor.row(/invalid/).waitFor();
});

test("Forget This Evidence from the palette means the panel's card, and brings back no signed pass", async (context) => {
  const editor = await editorFor(context);
  writeFiles(editor.folder, { 'other.sh': collector(), 'suite.sh': RED });
  expect(gateproof(['gate', NAME], { cwd: editor.folder }).status).toBe(1);
  expect(gateproof(['probe', 'other.sh'], { cwd: editor.folder }).status).toBe(0);
  await editor.open('other.sh');
  await editor.command('Gateproof: Show Evidence');
  await editor.matrixRow(NAME).locator('.outcome').filter({ hasText: 'gate failed' }).click();
  await editor.panel.locator('#collector-name').filter({ hasText: NAME }).click();
  await editor.command('Gateproof: Forget This Evidence');
  await editor.dialog.filter({ hasText: NAME }).getByRole('button', { name: 'Forget' }).click();
  await editor.matrixRow(NAME).getByText('not probed').first().waitFor();
  await editor.matrixRow('other.sh').getByText('admitted').waitFor();
});

test('a README is probed only after a question, and can be forgotten', async (context) => {
  const editor = await editorFor(context);
  await editor.open('README.md');
  await editor.command('Gateproof: Probe This Collector');
  await editor.dialog.getByRole('button', { name: 'Probe Anyway' }).click();
  await editor.matrixRow('README.md').getByText('refused').waitFor();
  await editor.command('Gateproof: Forget This Evidence');
  await editor.dialog.filter({ hasText: 'README.md' }).getByRole('button', { name: 'Forget' }).click();
  await editor.matrixRow('README.md').waitFor({ state: 'detached' });
  await editor.squiggles('error').waitFor({ state: 'detached' });
});

test('Problems follows a folder that is renamed or deleted, through a restart of the server and a reload', async (context) => {
  const editor = await editorFor(context);
  const at = (name: string) => path.join(editor.folder, name);
  await editor.command('Gateproof: Check Workspace');
  await editor.problem(/notes\.sh.*tools/).waitFor();
  renameSync(at('tools'), at('scripts'));
  await editor.problem(/notes\.sh.*scripts/).waitFor();
  await editor.problem(/notes\.sh.*tools/).waitFor({ state: 'detached' });

  const [before] = editor.languageServers();
  await editor.command('Gateproof: Restart Language Server');
  await vi.waitUntil(() => editor.languageServers().some((pid) => pid !== before), PATIENCE);
  await editor.problem(/notes\.sh.*scripts/).waitFor();
  await editor.reload();
  await editor.problem(/notes\.sh.*scripts/).waitFor();
  rmSync(at('scripts'), { recursive: true });
  await editor.problem(/notes\.sh/).waitFor({ state: 'detached' });
});

test('a typo in the project file is listed once, and its keys still have their hovers', async (context) => {
  const editor = await editorFor(context);
  writeFiles(editor.folder, { 'gateproof.json': '{\n  "exclude": [],\n  "colectors": []\n}\n' });
  await editor.open('gateproof.json');
  await editor.hover('exclude', /Globs/);
  await editor.command('View: Focus Problems (Errors, Warnings, Infos)');
  await editor
    .problem(/colectors/)
    .first()
    .waitFor();
  expect(await editor.problem(/colectors/).count()).toBe(1);
  await editor.command('Gateproof: Rehearse All');
  await editor.notification(/The saved rehearsals were not run.*colectors/).waitFor();
});

test('Check Workspace goes on after the first root is removed, with no project file and no editor open', async (context) => {
  const editor = await editorFor(context);
  const folders = [{ path: 'first' }, { path: 'second' }];
  writeFiles(editor.home, {
    'first/one.sh': PROSE_SCRIPT,
    'second/two.sh': PROSE_SCRIPT,
    'both.code-workspace': JSON.stringify({ folders }),
  });
  const workspace = encodeURIComponent(path.join(editor.home, 'both.code-workspace'));
  const url = new URL(`?workspace=${workspace}`, editor.page.url()).href;
  // code-server sometimes opens a new workspace file without its folders, before any extension runs.
  await vi.waitFor(
    async () => {
      await editor.page.goto(url);
      await editor.row('two.sh').waitFor({ timeout: 30_000 });
    },
    { timeout: 150_000 },
  );
  await editor.command('Gateproof: Check Workspace');
  await editor.problem(/one\.sh/).waitFor();
  await editor.command('Workspaces: Remove Folder from Workspace...');
  await editor.pick('first');
  await editor.problem(/one\.sh/).waitFor({ state: 'detached' });
  writeFiles(editor.home, { 'second/three.sh': PROSE_SCRIPT });
  await editor.problem(/three\.sh/).waitFor();
  await editor.problem(/two\.sh/).waitFor();
});
