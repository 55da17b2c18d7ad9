import { appendFileSync, cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { afterAll, expect, test, type TestContext } from 'vitest';
import { gateproof } from '../../support/cli';
import { scratch, writeFiles } from '../../support/folders';
import { need } from '../../support/tools';
import { hostPanel } from './host';
import { accessibilityFaults, sharedBrowser, soon } from './page';

const MARKUP = '<img src=x onerror=alert(1)>';
const newPage = sharedBrowser();
const recorded = realpathSync(mkdtempSync(path.join(tmpdir(), 'test-rehearsals-')));
let isRecorded = false;
afterAll(() => rmSync(recorded, { recursive: true, force: true }));

/** A copy of a project whose ledger the real command has filled. */
function project(context: TestContext) {
  need(context, 'bubblewrap');
  if (!isRecorded) {
    const rehearsals = [
      { name: 'holds', safe: ['true'], armed: ['touch', 'done'] },
      { name: 'leaks', safe: ['bash', 'leaks.sh', '-n'], armed: ['bash', 'leaks.sh'] },
      { name: 'later', safe: ['true'] },
      { name: 'stops', safe: ['sh', '-c', 'echo no index >&2; exit 1'] },
    ];
    writeFiles(recorded, {
      'gateproof.json': JSON.stringify({ rehearsals }),
      'leaks.sh': `echo b >> data/notes.txt\necho '${MARKUP}' > '${MARKUP}'\nmkdir __pycache__\ngit push\n[ -n "$1" ] || rm -r old\n`,
      'data/notes.txt': 'a\n',
      'old/a.txt': 'a\n',
    });
    expect(gateproof(['rehearse', 'holds', 'leaks', 'stops'], { cwd: recorded }).status).toBe(2);
    isRecorded = true;
  }
  const folder = scratch();
  cpSync(recorded, folder, { recursive: true });
  return folder;
}

const texts = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const safeRun = (page: Page) => page.getByRole('region', { name: 'Safe run' });
const rows = (page: Page) => page.locator('.rehearsal-list tbody tr');

test('the worst comes first, with both runs, its changes by folder, calls and harmless ones folded', async (context) => {
  const { page, show } = await hostPanel(await newPage(context), project(context));
  await show();
  await soon(() => texts(rows(page))).toEqual([
    'leaks saved 2 changes, 1 call 3 changes, 1 call refused',
    'stops saved no change – indeterminate',
    'holds saved no change 1 change admitted',
    'later saved – – not rehearsed',
  ]);
  expect(await texts(safeRun(page).getByRole('treeitem'))).toEqual([
    'data/ 1 change',
    expect.stringMatching(/^notes\.txt modified 4 B \w{8}…$/),
    expect.stringContaining(`${MARKUP} created`),
  ]);
  expect(await texts(safeRun(page).locator('.added, .blocked'))).toEqual([
    '+b',
    'Blocked git push, which changes something elsewhere. leaks.sh:4',
  ]);
  expect(await texts(page.getByRole('region', { name: 'Armed run' }).getByRole('treeitem'))).toContain(
    'old/ removed 1 inside',
  );
  await page.getByRole('treeitem', { name: 'old/' }).click();
  await page.getByRole('treeitem', { name: 'a.txt', exact: true }).waitFor();
  await safeRun(page).getByRole('button', { name: '1 harmless change' }).click();
  await safeRun(page).getByRole('treeitem', { name: '__pycache__' }).waitFor();
  expect(await page.locator('img').count()).toBe(0);

  await rows(page).nth(1).click();
  await page.getByRole('group', { name: 'stderr of the command' }).getByText('no index').waitFor();
  await page.getByRole('button', { name: 'Accept Exit Code 1' }).waitFor();
});

test('clicks and keys send their messages, and Restricted Mode offers nothing that runs or allows', async (context) => {
  const folder = project(context);
  const { page, show, sent, read, button } = await hostPanel(await newPage(context), folder);
  await show();
  await sent();
  await safeRun(page).locator('.opens').getByText('notes.txt').click();
  for (const name of [
    'leaks.sh:1',
    'Allow This Path',
    'Allow These Paths',
    'Rehearse Again',
    'Forget This Evidence',
    'Rehearse All',
  ]) {
    await button(name).click();
  }
  await safeRun(page).getByRole('tree').focus();
  for (const key of ['ArrowLeft', 'ArrowLeft', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  const { key } = (await read()).rehearsals.find(({ name }) => name === 'leaks')!;
  const notes = { key, run: 'safe', path: path.join(folder, 'data/notes.txt') };
  expect(await sent()).toEqual([
    { type: 'openChange', ...notes },
    { type: 'openCause', key, path: path.join(folder, 'leaks.sh'), line: 1 },
    { type: 'allowPath', ...notes },
    { type: 'takeOffer', key, title: 'Allow These Paths' },
    { type: 'rehearse', key },
    { type: 'forget', key },
    { type: 'rehearseAll' },
    { type: 'openChange', ...notes, path: path.join(folder, MARKUP) },
  ]);
  await show(false);
  await soon(() => page.getByRole('button', { name: /^(Rehearse|Allow)/ }).count()).toBe(0);
});

test('a running rehearsal shows its phase, and an edited script makes the verdict stale', async (context) => {
  const folder = project(context);
  const { page, show, post, button } = await hostPanel(await newPage(context), folder);
  await show();
  await post({
    type: 'running',
    running: [{ kind: 'rehearsal', key: 'new', name: 'pytest', phase: 'causes', legs: [] }],
  });
  await post({ type: 'select', key: 'new' });
  await soon(() => texts(page.locator('[role=status], .card-head'))).toEqual([
    'Rehearsing pytest finding the lines',
    'pytest finding the lines',
  ]);
  await button('Cancel').waitFor();
  await post({ type: 'running', running: [] });
  appendFileSync(path.join(folder, 'leaks.sh'), '# edited\n');
  await show();
  await rows(page).filter({ hasText: 'stale' }).click();
  await page.getByText('This evidence no longer holds').waitFor();
});

test('requests read like the list of files, and a card tells what happened and what to do before any change', async (context) => {
  const folder = project(context);
  const { page, post, read, selected } = await hostPanel(await newPage(context), folder);
  const view = await read();
  const leaks = view.rehearsals.find(({ name }) => name === 'leaks');
  const at = (line: number) => ({ path: path.join(folder, 'leaks.sh'), line });
  const api = { service: 'api.example.com:443', effect: 'changes' };
  leaks.result.runs[0].requests = [
    { ...api, summary: 'GET /items', outcome: 'sent', effect: 'reads', count: 12 },
    { ...api, summary: 'DELETE /items/7', outcome: 'held', body: MARKUP, cause: { ...at(2), callers: [at(5)] } },
    { ...api, summary: 'POST /audit', outcome: 'held' },
    { service: 'db:5432', effect: 'changes', summary: 'UPDATE t SET a = 1', outcome: 'rolled-back' },
    { service: 'queue:5672', effect: 'unknown', summary: 'a connection', outcome: 'sent', unchecked: true },
  ];
  await post({ type: 'view', view, trusted: true });
  await soon(() => texts(safeRun(page).locator('.service'))).toEqual([
    `api.example.com:443 held DELETE /items/7 leaks.sh:2, called from leaks.sh:5 ${MARKUP} held POST /audit No line was found. 12 reads sent`,
    'db:5432 1 write that it rolled back itself',
    'queue:5672 1 connection: this traffic was real, and nobody checked it.',
  ]);
  const parts = page.locator('.recorded > *');
  expect(await parts.evaluateAll((all) => all.map((part) => part.className.split(' ')[0]))).toEqual([
    '',
    'notice',
    'panes',
    'facts',
  ]);
  await soon(selected).toBe(leaks.key);
  await rows(page).nth(1).click();
  await soon(selected).toBe(view.rehearsals.find(({ name }) => name === 'stops').key);
});

test('of 10,000 changes only those in view are drawn, and each can be reached', async (context) => {
  const { page, post, read } = await hostPanel(await newPage(context), project(context));
  const view = await read();
  const safe = view.rehearsals.find(({ name }) => name === 'leaks')!.result!.runs[0]!;
  const [notes] = safe.changes.filter((change) => change.kind === 'modified');
  safe.changes = Array.from({ length: 10_000 }, (_, index) => ({ ...notes, path: `${notes.path}.${index}` }));
  await post({ type: 'view', view, trusted: true });
  const [tree, items] = [safeRun(page).getByRole('tree'), safeRun(page).getByRole('treeitem')];
  await tree.press('End');
  await safeRun(page).getByText('data/notes.txt.9999', { exact: true }).waitFor();
  await soon(() => texts(items)).toContainEqual(expect.stringContaining('notes.txt.9990 '));
  await tree.evaluate((frame) => frame.scrollTo(0, frame.scrollHeight / 2));
  await soon(() => texts(items)).toContainEqual(expect.stringContaining('notes.txt.5000 '));
  expect(await items.count()).toBeLessThan(40);
  await safeRun(page).getByRole('searchbox').fill('txt.7777');
  await soon(() => texts(items)).toEqual(['data/ 1 change', expect.stringContaining('notes.txt.7777 ')]);
});

test.for([
  { colorScheme: 'light', width: 1200 },
  { colorScheme: 'dark', width: 280 },
] as const)('the export shows the same, is accessible, and fits: $colorScheme, $width px', async (look, context) => {
  const cwd = project(context);
  const written = gateproof(['report', '--out', 'page.html'], { cwd });
  expect(written).toMatchObject({ status: 0, stdout: expect.stringContaining('4 rehearsals (1 not run)') });
  expect(readFileSync(path.join(cwd, 'page.html'), 'utf8')).not.toContain(cwd);
  const page = await newPage(context, { ...look, viewport: { width: look.width, height: 1400 } });
  await page.goto(pathToFileURL(path.join(cwd, 'page.html')).href);
  await safeRun(page).getByRole('button', { name: '1 harmless change' }).click();
  expect(await texts(safeRun(page).locator('.added'))).toEqual(['+b']);
  expect(await page.getByRole('button', { name: /^(Rehearse|Allow|Open|Forget)/ }).count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  const overflowing = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent);
  expect(await page.locator('html, .frame, .tree-row').evaluateAll(overflowing)).toEqual([]);
});
