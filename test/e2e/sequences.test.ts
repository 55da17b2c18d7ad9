import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { collector, PATIENCE, SNAPSHOT } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { startApi } from '../support/services';
import { need } from '../support/tools';
import { sharedEditor } from './support/editor';

const SECRET = 'dummy-Xq7-hunter2-9Zk';
const GREEN = 'echo "1 passed, 0 failed"\n';
const PROJECT = JSON.stringify({
  collectors: [{ files: ['collect.sh'], suite: ['sh', 'suite.sh'] }],
  rehearsals: [{ name: 'tidy', safe: ['bash', 'tidy.sh', '--dry-run'] }],
});

const editorFor = sharedEditor({
  prepare: (folder) =>
    writeFiles(folder, {
      'gateproof.json': PROJECT,
      // Written later, it might be read only after the probe that needs it.
      '.vscode/settings.json': '{ "gateproof.pythonInterpreter": "pyton" }',
      'collect.sh': collector(),
      'data/snapshot.json': SNAPSHOT,
      'suite.sh': `echo {} > data/snapshot.json\n${GREEN}`,
      Makefile: 'test:\n\t@echo "1 passed, 0 failed"\n',
      'pytest.ini': '[pytest]\n',
      'tidy.sh': '[ "$1" = --dry-run ]\nrm tray/one\nrm tray/two\n',
      'tray/one': '',
      'tray/two': '',
      'sync.sh': `[ "\${#API_TOKEN}" = ${SECRET.length} ] && exit 3\nexit 4\n`,
    }),
});

beforeEach((context) => void need(context, 'bubblewrap'));

test('a real change outlasts a sandboxed gate, and once restored does not come back with a deploy', async (context) => {
  const editor = await editorFor(context);
  expect(gateproof(['gate', 'collect.sh', '--no-isolate'], { cwd: editor.folder }).status).toBe(1);
  writeFiles(editor.folder, { 'suite.sh': GREEN });
  await editor.open('collect.sh');
  await editor.command('Gateproof: Run Gate');
  await editor.lens(/gate passed.*live data CHANGED/).waitFor();
  await editor.panel.getByRole('button', { name: 'Dismiss' }).waitFor();

  writeFiles(editor.folder, { 'data/snapshot.json': SNAPSHOT });
  await editor.lens(/gate passed.*live file unchanged/).waitFor();
  writeFiles(editor.folder, { 'data/snapshot.json': '{"deployed": true}\n' });
  await editor.reload();
  await editor.lens(/gate passed.*live file unchanged/).waitFor();
});

test("a suite that cannot be judged is edited from the card, and then rests on its runner's settings", async (context) => {
  const editor = await editorFor(context);
  writeFiles(editor.folder, { 'suite.sh': 'echo all is well\n' });
  await editor.open('collect.sh');
  await editor.command('Gateproof: Run Gate');
  await editor.panel.getByRole('button', { name: "Edit the Suite's Command" }).click();
  await editor.answer('runs its tests', 'make test');
  await editor.lens('✓ gate passed').waitFor();
  expect(JSON.parse(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8')).collectors[0].suite).toEqual([
    'make',
    'test',
  ]);
  writeFiles(editor.folder, { 'pytest.ini': '[pytest]\naddopts = -k nothing\n' });
  await editor.lens('stale: the suite changed').waitFor();
});

test("a collector's constant is named from its card, and its typed suite reruns with a real service", async (context) => {
  const editor = await editorFor(context);
  const api = await startApi();
  writeFiles(editor.folder, {
    'other.sh': collector().replaceAll('SNAPSHOT_PATH', 'TARGET'),
    'post.sh': `curl -sS -o /dev/null -X POST ${api.url}/items\n${GREEN}`,
  });
  await editor.open('other.sh');
  await editor.command('Gateproof: Probe This Collector');
  await editor.panel.getByRole('button', { name: 'Name the Constant' }).click();
  await editor.answer('The variable', 'TARGET');
  await editor.lens('✓ admitted').waitFor();

  await editor.command('Gateproof: Run Gate');
  await editor.answer('runs its tests', 'sh post.sh');
  await editor.panel.getByRole('button', { name: `Really Connect to ${api.service}` }).click();
  expect(api.log).toEqual([]);
  await editor.dialog.getByRole('button', { name: 'Connect for Real' }).click();
  await editor.lens('✓ gate passed').waitFor();
  expect(api.log).toEqual(['POST /items']);
});

test("a collector's markers, interpreter and arguments are given from its card, also after a typing error", async (context) => {
  const editor = await editorFor(context);
  const take = async (name: string, value: string) => {
    await editor.panel.getByRole('button', { name }).click();
    await editor.answer(name, value);
  };
  const shared = { files: ['stock*.sh'], markers: ['no such guard'], interpreter: 'no-such-shell' };
  writeFiles(editor.folder, {
    'gateproof.json': JSON.stringify({ collectors: [shared] }),
    'stock.sh': collector({ first: '[ "$1" = --site ] || { echo which site; exit 2; }; shift # guard(site)' }),
  });
  await editor.open('stock.sh');
  await editor.command('Gateproof: Probe This Collector');
  await take("Name the Guard's Markers", 'guard(site)');
  await take('Choose the Interpreter', 'bassh');
  await editor.panel.getByText('Cannot find the interpreter bassh').waitFor();
  await expect.poll(() => editor.notification('').count(), PATIENCE).toBe(0);
  await take('Choose the Interpreter', 'bash');
  await editor.panel.getByText('With and without the deploy flag').waitFor();
  await take('Give It Arguments', '--site');
  await editor.lens('✓ admitted').waitFor();
  expect(JSON.parse(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8')).collectors).toEqual([
    { files: ['stock.sh'], markers: ['guard(site)'], interpreter: 'bash', args: ['--site'] },
    shared,
  ]);
  writeFiles(editor.folder, { 'gateproof.json': PROJECT });
});

test("an interpreter that the editor's setting names is changed there", async (context) => {
  const editor = await editorFor(context);
  writeFiles(editor.folder, {
    'collect.py': 'from pathlib import Path\nSNAPSHOT_PATH = Path("a.json")\nSNAPSHOT_PATH.resolve(), "--deploy"\n',
  });
  await editor.open('collect.py');
  await editor.lens('not probed').waitFor();
  await editor.command('Gateproof: Probe This Collector');
  await editor.panel.getByRole('button', { name: 'Choose the Interpreter' }).click();
  await editor.answer('gateproof.pythonInterpreter', 'python3');
  await editor.lens('the real run did nothing either').waitFor();
  expect(readFileSync(path.join(editor.folder, '.vscode/settings.json'), 'utf8')).toContain('"python3"');
});

test('an edit keeps the other leak on its line, and a broken project file is named', async (context) => {
  const editor = await editorFor(context);
  await editor.open('tidy.sh');
  await editor.command('Gateproof: Rehearse All');
  await expect.poll(() => editor.squiggles('error').count(), PATIENCE).toBe(2);
  await editor.clickText('rm tray/one');
  await editor.page.keyboard.press('Home');
  await editor.page.keyboard.insertText('# Mended.\necho ');
  await editor.squiggles('error').first().waitFor({ state: 'detached' });
  await editor.hover('rm tray/two', /stale/i);
  expect(await editor.squiggles('warning').count()).toBe(1);
  await editor.tidy();

  await editor.open('tidy.sh');
  writeFiles(editor.folder, { 'gateproof.json': '{ "rehearsals": [' });
  await editor.lens('stale: its settings cannot be read').waitFor();
  await editor.command('Gateproof: Rehearse All');
  await editor.notification(/saved rehearsals were not run.*gateproof\.json/).waitFor();
  writeFiles(editor.folder, { 'gateproof.json': PROJECT });
  await editor.lens('✗ refused').waitFor();
});

test('after a reload, a command with a secret keeps its buttons, and asks for that secret', async (context) => {
  const editor = await editorFor(context);
  const card = editor.panel.locator('.card.rehearsal');
  await editor.command('Gateproof: Rehearse a Command');
  await editor.answer('The safe command', `API_TOKEN=${SECRET} bash sync.sh`);
  await editor.answer('The armed command', '');
  await card.getByRole('button', { name: 'Accept Exit Code 3' }).waitFor();

  await editor.reload();
  await editor.panel.getByRole('row', { name: /sync\.sh/ }).click();
  await card.getByRole('button', { name: 'Accept Exit Code 3' }).click();
  await editor.page.locator('.quick-input-widget').filter({ hasText: 'in place of [$API_TOKEN]' }).waitFor();
  await editor.page.keyboard.insertText(SECRET);
  await editor.answer('holds a secret');
  await card.getByText('nothing changed').first().waitFor();
  expect(await editor.panel.getByRole('row', { name: /sync\.sh/ }).count()).toBe(1);

  // An armed command that is made from the card's text never runs with the placeholder.
  await card.getByRole('button', { name: 'Name the Armed Run' }).click();
  await editor.answer('The armed command', "API_TOKEN='[$API_TOKEN]' sh -c 'echo ${#API_TOKEN} > length'");
  await editor.page.locator('.quick-input-widget').filter({ hasText: 'The armed command holds a secret' }).waitFor();
  await editor.page.keyboard.insertText(SECRET);
  await editor.answer('holds a secret');
  await card.getByRole('treeitem', { name: /length/ }).click();
  await card.getByText(`+${SECRET.length}`).waitFor();
});
