import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { openSigningKey } from '../../../server/src/app/ledger/keys';
import { LEGS } from '../../../server/src/engine/collector/plan';
import { COLLECTOR, record } from '../../app/evidence/recorded';
import { scratch } from '../../support/folders';
import { hostPanel } from './host';
import { cellWords, matrixRow, rowNames, select, sharedBrowser, soon, subject } from './page';

const newPage = sharedBrowser();

async function openPanel(context: TestContext) {
  const folder = scratch({
    'gateproof.json': JSON.stringify({ collectors: [{ files: ['a-collect.py'], suite: ['true'] }] }),
    'a-collect.py': COLLECTOR,
    'b-collect.py': COLLECTOR,
    'deployed.py': 'older',
  });
  const panel = await hostPanel(await newPage(context, { reducedMotion: 'no-preference' }), folder);
  return { ...panel, folder, key: (name: string) => path.join(folder, name) };
}

test('it says that it is ready, and then what to do while it waits, fails or has nothing', async (context) => {
  const { page, post, read, sent, button } = await openPanel(context);
  await page.getByText('Reading the ledger').waitFor();
  await post({ type: 'error', message: 'The <b>server</b> has stopped.' });
  expect(await page.getByRole('alert').textContent()).toContain('The <b>server</b> has stopped.');
  await button('Try Again').click();
  expect(await sent()).toEqual([{ type: 'ready' }, { type: 'refresh' }]);
  await post({ type: 'view', view: { ...(await read()), collectors: [] }, trusted: true });
  await page.getByText('Gateproof: Probe This Collector').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('each button sends its message, by key', async (context) => {
  const { page, folder, key, show, sent, button } = await openPanel(context);
  const signing = { deployed: 'deployed.py', key: await openSigningKey(folder) };
  const { evidence, receipt } = await record(folder, 'a-collect.py', signing);
  await show();
  await sent();
  for (const name of ['Probe All', 'Export as HTML', 'Probe Again', 'Run Gate', 'Compare']) await button(name).click();
  await matrixRow(page, 'a-collect').locator('th button').click();
  await page.locator('.artifacts .link').click();
  await button('Copy the sha256 of a-collect.py').click();
  await page.locator('.receipt').click();
  await page.getByTitle('Open the receipt').click();
  const a = key('a-collect.py');
  expect(await sent()).toEqual([
    { type: 'probeAll' },
    { type: 'export' },
    { type: 'probe', key: a },
    { type: 'runGate', key: a },
    { type: 'openDiff', key: a, artifact: 0 },
    { type: 'openSource', key: a },
    { type: 'openArtifact', key: a, artifact: 0 },
    { type: 'copy', sha256: evidence.digest.sha256 },
    { type: 'openReceipt', key: receipt.file },
  ]);
});

test('in Restricted Mode it offers nothing that runs', async (context) => {
  const { page, show } = await openPanel(context);
  await show(false);
  await page.getByText('Restricted Mode').waitFor();
  expect(await page.getByRole('button', { name: /^(Probe|Run Gate)/ }).count()).toBe(0);
});

test('rows fill in and keep their places while work runs, which can be cancelled', async (context) => {
  const { page, folder, key, show, post, read, sent, button } = await openPanel(context);
  await show();
  const queued = ['a-collect.py', 'unlisted.py'].map((name) => ({
    kind: 'collector',
    key: key(name),
    name,
    phase: 'queued',
    legs: [],
  }));
  const legs = [{ name: 'bare', outcome: 'passed' }];
  const probing = {
    kind: 'collector',
    key: key('b-collect.py'),
    name: 'b-collect.py',
    phase: 'probe',
    legs,
    currentLeg: 'explicit-live',
  };
  await post({ type: 'running', running: [probing, ...queued] });
  await soon(() => cellWords(page, 'b-collect')).toEqual(['found', 'held', 'running', 'waiting']);
  expect(await cellWords(page, 'unlisted')).toEqual(['waiting']);
  expect(await page.getByRole('status').textContent()).toContain('Probing b-collect.py');
  expect(await button('Probe').isDisabled()).toBe(true);

  await record(folder, 'b-collect.py', { fields: { verdict: 'refused', reason: 'wrote-bare' } });
  await post({ type: 'subject', subject: (await read()).collectors[1] });
  await post({ type: 'running', running: queued });
  await matrixRow(page, 'b-collect').getByText('refused').waitFor();
  expect(await rowNames(page)).toEqual(['a-collect.py', 'b-collect.py', 'unlisted.py']);
  await button('Cancel').click();
  expect((await sent()).at(-1)).toEqual({ type: 'cancel' });
  await post({ type: 'running', running: [] });
  await soon(() => rowNames(page)).toEqual(['b-collect.py', 'a-collect.py']);
});

test('the spinner stands still when the editor or the system asks for less motion', async (context) => {
  const { page } = await openPanel(context);
  const moving = () => page.evaluate(() => document.getAnimations().length);
  await soon(moving).toBe(1);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await soon(moving).toBe(0);
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await page.evaluate(() => document.body.classList.add('vscode-reduce-motion'));
  await soon(moving).toBe(0);
});

test('choices survive a reload, and a selection from the editor gets past a filter', async (context) => {
  const { page, folder, key, show, post } = await openPanel(context);
  await record(folder, 'a-collect.py');
  await show();
  await page.getByRole('searchbox').fill('b-coll');
  await select(page, 'b-collect');
  await soon(() => page.evaluate('name')).toContain('b-coll');
  await page.reload();
  await show();
  await soon(() => rowNames(page)).toEqual(['b-collect.py']);
  await post({ type: 'select', key: key('a-collect.py'), leg: 'bare' });
  await subject(page).getByText('needs --deploy').waitFor();
});

test('a change to live data and an unreadable record are the first things said', async (context) => {
  const { page, folder, key, show, sent, button } = await openPanel(context);
  const [leg] = (await record(folder, 'a-collect.py')).evidence.legs;
  await record(folder, 'a-collect.py', { fields: { legs: [{ ...leg, live: { ...leg.live, changed: ['event'] } }] } });
  writeFileSync((await record(folder, 'b-collect.py')).file, '');
  await show();
  expect(await page.locator('.assurance').textContent()).toMatch(
    /^Live data changed: live\.json really changed under a-collect\.py/,
  );
  expect(await page.locator('.notice').textContent()).toContain('Some evidence may be missing');
  expect(await page.locator('.readings .remark').textContent()).toBe('The watch saw a write that left no trace.');
  await button('Dismiss').click();
  expect((await sent()).at(-1)).toEqual({ type: 'dismiss', key: key('a-collect.py') });
});

test('in a short, narrow column the verdict and its advice come into view when the probe ends', async (context) => {
  const { page, folder, key, show, post } = await openPanel(context);
  await page.setViewportSize({ width: 400, height: 400 });
  await show();
  await post({
    type: 'running',
    running: [{ kind: 'collector', key: key('a-collect.py'), name: 'a', phase: 'probe', legs: [] }],
  });
  await post({ type: 'select', key: key('a-collect.py') });
  await page.getByText('appears here when the run ends').waitFor();
  await record(folder, 'a-collect.py', { fields: { verdict: 'refused', reason: 'wrote-bare', decidingLeg: 'bare' } });
  await show();
  await post({ type: 'running', running: [] });
  await page.locator('.readings').waitFor();
  const inView = (parts) =>
    parts.map((part) => part.getBoundingClientRect()).map(({ top, bottom }) => top >= 0 && bottom <= innerHeight + 1);
  await soon(() => page.locator('.card-head, .card .notice').evaluateAll(inView)).toEqual([true, true]);
  expect(await page.evaluate('scrollY')).toBeGreaterThan(0);
});

test("a collector's other changes, its blocked connections and its causing line are shown", async (context) => {
  const { page, folder, key, show, sent } = await openPanel(context);
  const [leg] = (await record(folder, 'a-collect.py')).evidence.legs;
  const changes = [
    { path: key('logs/run.log'), kind: 'created', after: { type: 'file', bytes: 1200, mode: 0o644, mtimeNs: '0' } },
  ];
  await record(folder, 'a-collect.py', {
    fields: {
      changes,
      legs: [
        {
          ...leg,
          requests: [{ service: 'api.example.com:443', summary: 'GET /hosts', outcome: 'blocked', effect: 'reads' }],
        },
      ],
    },
  });
  await show();
  const others = page.getByRole('region', { name: 'Without the deploy flag' }).getByRole('treeitem');
  await soon(() => others.allTextContents()).toEqual(['logs/1 change', 'run.logcreated1.2 kB']);
  await page.getByRole('group', { name: 'Requests to api.example.com:443' }).getByText('GET /hosts').waitFor();

  const cause = { path: key('a-collect.py'), line: 2 };
  await record(folder, 'a-collect.py', { fields: { verdict: 'refused', reason: 'wrote-bare', cause } });
  await show();
  await page.getByRole('button', { name: 'a-collect.py:2' }).click();
  expect((await sent()).at(-1)).toEqual({ type: 'openCause', key: key('a-collect.py'), ...cause });
});

test('the matrix heads its columns with the labels and explanations that the command uses', async (context) => {
  const { page, show } = await openPanel(context);
  await show();
  const headings = () =>
    page.locator('.matrix thead .step').evaluateAll((all) => all.slice(1).map((one) => [one.textContent, one.title]));
  await soon(headings).toEqual(Object.values(LEGS).map(({ label, explanation }) => [label, explanation]));
});
