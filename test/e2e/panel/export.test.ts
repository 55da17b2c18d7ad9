import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, describe, expect, test, type TestContext } from 'vitest';
import { sha256 } from '../../../server/src/engine/text/digest';
import { digestOfFile } from '../../app/evidence/recorded';
import { gateproof } from '../../support/cli';
import { need } from '../../support/tools';
import { MARKUP_NAME, MARKUP_OUTPUT, recordFleet, SNAPSHOT } from './fleet';
import { accessibilityFaults, cellWords, matrixRow, rowNames, select, sharedBrowser, soon, subject } from './page';

const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'test-fleet-')));
const address = pathToFileURL(path.join(folder, 'page.html')).href;
const newPage = sharedBrowser();
let exported = false;
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function openExport(context: TestContext, options?: BrowserContextOptions) {
  need(context, 'bubblewrap');
  need(context, 'python3');
  const page = await newPage(context, options);
  if (!exported) {
    recordFleet(folder);
    expect(gateproof(['report', '--out', 'page.html'], { cwd: folder })).toMatchObject({ status: 0 });
    exported = true;
  }
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(address);
  await page.getByRole('grid').waitFor();
  return Object.assign(page, { requested: requests });
}

const texts = (locator) => locator.allInnerTexts().then((all) => all.map((text) => text.replace(/\s+/g, ' ').trim()));
const cell = (page, name: string, step: string) => matrixRow(page, name).getByRole('button', { name: `${step}:` });
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

describe('what it shows', () => {
  test('the summary counts each outcome and says that live data is untouched', async (context) => {
    const page = await openExport(context);
    expect(await texts(page.locator('.tile'))).toEqual([
      '1 admitted',
      '4 refused',
      '1 gate failed',
      '1 indeterminate',
      '1 stale',
      '1 not probed',
    ]);
    expect(await texts(page.locator('.assurance'))).toEqual([
      'Refused: wrote with no flag (2), wrote through the output flag (1), no sign of a guard (1)',
      'Live data untouched: data/snapshot.json, unchanged in 37 runs',
      expect.stringMatching(/^Every signature is valid:/),
    ]);
  });

  test('the matrix tells "not reached" from held, wrote and error', async (context) => {
    const page = await openExport(context);
    expect(await cellWords(page, 'guarded-')).toEqual(['found', 'held', 'held', 'held', 'held', 'held', 'wrote']);
    expect(await cellWords(page, 'symlink-')).toEqual(['found', 'held', 'held', 'wrote', 'not reached']);
    expect(await cellWords(page, 'unmarked-')).toEqual(['missing', 'not reached']);
    expect(await cellWords(page, 'offline-')).toEqual(['found', ...Array(6).fill('error')]);
    expect(await cellWords(page, 'new-')).toEqual(['no evidence yet']);
  });

  test('a refusal has its readings, the changed fields, the diff, its digest and a remedy', async (context) => {
    const page = await openExport(context);
    await select(page, 'documented-');
    await subject(page).getByRole('heading', { name: 'documented-collect.py' }).waitFor();
    const reading = `${SNAPSHOT.length} ${sha256(SNAPSHOT).slice(0, 8)}… \\d{18,19}`;
    const [live, standIn] = await texts(page.locator('.readings tbody'));
    expect(live).toMatch(new RegExp(`^Live file data/snapshot.json unchanged before (${reading}) after \\1$`));
    expect(standIn).toMatch(new RegExp(`^Its copy written before ${reading} after 34`));
    expect(await page.locator('.readings mark').count()).toBe(3);
    expect(await texts(page.locator('.diff .added'))).toEqual(['+ "hosts": [],', '+ "healthy": 0']);
    const text = await subject(page).textContent();
    expect(text).toContain(digestOfFile(path.join(folder, 'documented-collect.py')).sha256);
    expect(text).toContain('Check for the deploy flag');
  });

  test('a cell opens its command, exit code, duration and output', async (context) => {
    const page = await openExport(context);
    await cell(page, 'guarded-', 'Live path').click();
    await soon(async () => (await texts(page.locator('.step-detail')))[0]).toMatch(
      /"Live path" run exit 1 · [\d.]+ m?s .* guarded-collect\.py --out data\/snapshot\.json .* refusing to write/,
    );
  });

  test('a gate has one mark a run, watched paths, the deployed copy and the superseded pair', async (context) => {
    const page = await openExport(context);
    await select(page, 'guarded-');
    await soon(() => page.getByRole('radio', { name: /^gate run \d: passed$/ }).count()).toBe(7);
    await page.getByText('7 of 7 green, logs agree').waitFor();
    await page.getByRole('radio', { name: 'gate run 7' }).click();
    await soon(() => texts(page.locator('.readings-title'))).toEqual([
      'Copy of the live file data/snapshot.json unchanged',
      'Watched, as a copy inbox unchanged',
    ]);
    await page.getByText('From deployed to candidate').click();
    expect(await texts(page.locator('.artifacts .added'))).toEqual(['+print("done")']);
    const [now, before] = ['guarded-collect.py', 'deployed/guarded.txt'].map((name) =>
      digestOfFile(path.join(folder, name)).sha256.slice(0, 8),
    );
    expect(await texts(page.locator('.pairs tbody tr'))).toEqual([
      expect.stringMatching(new RegExp(`^current .* 7 green ${now}`)),
      expect.stringMatching(new RegExp(`^superseded .* 1 green ${before}`)),
    ]);
  });

  test('a failed gate is not shown as admitted, and starts at the run that failed', async (context) => {
    const page = await openExport(context);
    await select(page, 'regressed-');
    await soon(() => page.getByRole('radio', { checked: true }).getAttribute('aria-label')).toBe('gate run 1: failed');
    expect(await texts(page.locator('.card-head .status, .strip'))).toEqual(['gate failed', 'Gate runs 0 of 3 green']);
    expect(await page.locator('.run-mark.unreached').count()).toBe(2);
  });

  test('stale evidence names its cause, and nothing in it is green', async (context) => {
    const page = await openExport(context);
    const colours = (locator) => locator.evaluateAll((all) => all.map((one) => getComputedStyle(one).color));
    const [green] = await colours(matrixRow(page, 'guarded-').locator('.outcome .status'));
    await select(page, 'guarded-');
    await soon(() => colours(subject(page).locator('*'))).toContain(green);
    await select(page, 'edited-');
    await subject(page).getByText('The collector edited-collect.py has changed').waitFor();
    expect(await colours(subject(page).or(matrixRow(page, 'edited-')).locator('*'))).not.toContain(green);
  });

  test('a regrade shows on both receipts, with the lines that decided', async (context) => {
    const page = await openExport(context);
    await page.getByRole('combobox').selectOption('retracted');
    await soon(() => texts(page.locator('.receipt'))).toEqual([
      expect.stringMatching(/^dates-17 .* retracted was falsified/),
    ]);
    await page.locator('.receipt').click();
    await page.getByRole('button', { name: 'Show the receipt that supersedes it' }).click();
    await page.getByRole('button', { name: 'Show the retracted receipt' }).waitFor();
    const [row] = await texts(page.locator('.receipt:has([aria-expanded=true])'));
    expect(row).toMatch(/verified was falsified only the coverage bar failed valid$/);
    const [detail] = await texts(page.locator('.receipt-detail'));
    expect(detail).toContain('From falsified to verified (only the coverage bar failed)');
    expect(detail).toContain('Required test coverage of 90% not reached');
  });
});

describe('using it', () => {
  test('filter and sort', async (context) => {
    const page = await openExport(context);
    const names = async () => (await rowNames(page)).map((name) => name.slice(0, 4)).join(' ');
    expect(await names()).toBe('<img docu syml unma regr offl edit guar new-');
    await page.getByRole('button', { name: 'Collector', exact: true }).click();
    await soon(names).toBe('<img docu edit guar new- offl regr syml unma');
    await page.getByRole('button', { name: 'Collector', exact: true }).click();
    await soon(names).toBe('unma syml regr offl new- guar edit docu <img');
    await page.getByRole('button', { name: '4 refused' }).click();
    await soon(names).toBe('unma syml docu <img');
    const filter = page.getByRole('searchbox', { name: /collectors/ });
    await filter.fill('VIA-OUT');
    await soon(names).toBe('syml');
    await filter.fill('nothing like it');
    await page.getByRole('button', { name: 'Show all' }).click();
    await soon(async () => (await rowNames(page)).length).toBe(9);
  });

  test('the keyboard reaches a cell, opens it, and walks the steps', async (context) => {
    const page = await openExport(context);
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByRole('button', { name: 'Outcome' }).focus();
    await press('Tab', 'ArrowDown', 'ArrowRight', 'ArrowRight', 'ArrowDown');
    expect(await focused(page)).toBe('No flags: held');
    await subject(page).getByRole('heading', { name: 'symlink-collect.py' }).waitFor();
    await press('End', 'Enter');
    await page.getByRole('button', { name: '"Via a link" run', expanded: true }).waitFor();
    await press('Tab', 'Tab');
    expect(await focused(page)).toBe('"Via a link" run: wrote');
    await press('ArrowLeft');
    await page.getByRole('button', { name: '"Live path" run', expanded: true }).waitFor();
    await press('Tab', 'Space');
    await page.getByRole('button', { name: '"Live path" run', expanded: false }).waitFor();
  });

  test('a digest is copied whole', async (context) => {
    const page = await openExport(context, { permissions: ['clipboard-read', 'clipboard-write'] });
    await select(page, 'documented-');
    await page.getByRole('button', { name: 'Copy the sha256 of documented-collect.py' }).click();
    await soon(() => page.evaluate(() => navigator.clipboard.readText())).toBe(
      digestOfFile(path.join(folder, 'documented-collect.py')).sha256,
    );
  });

  test('it has no button that needs the editor', async (context) => {
    const page = await openExport(context);
    await select(page, 'guarded-');
    await page.getByText('From deployed to candidate').waitFor();
    const needy = /^(Probe|Run Gate|Compare|Export|Read the ledger|Cancel|selftest)/;
    expect(await texts(page.getByRole('button', { name: needy }))).toEqual([]);
  });
});

describe('safety and access', () => {
  test('markup in a name and in output stays text, and nothing is fetched', async (context) => {
    const page = await openExport(context);
    await cell(page, MARKUP_NAME, 'No flags').click();
    const output = page.getByRole('group', { name: 'End of standard output' });
    expect(await output.textContent()).toContain(`${MARKUP_OUTPUT} red ‹U+202E›turned`);
    expect(await page.locator('#collector-name').textContent()).toBe(MARKUP_NAME);
    expect(await page.locator('img, #injected, [style]').count()).toBe(0);
    expect(page.requested).toEqual([address]);
  });

  test('the policy stops a script that is not ours', async (context) => {
    const page = await openExport(context);
    await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
    });
    await soon(() => page.complaints.length).toBe(1);
    expect(page.complaints.pop()).toContain('Content Security Policy');
    expect(await page.title()).not.toBe('ran');
  });

  test.for([
    { colorScheme: 'light', width: 1200 },
    { colorScheme: 'dark', width: 1200 },
    { colorScheme: 'light', width: 350 },
    { colorScheme: 'dark', width: 600 },
  ] as const)('axe-core finds nothing, and nothing overflows: $colorScheme, $width px', async (look, context) => {
    const page = await openExport(context, { ...look, viewport: { width: look.width, height: 1400 } });
    await page.locator('.receipt').filter({ hasText: 'was falsified' }).first().click();
    for (const [name, step] of [
      ['documented-', 'No flags'],
      ['guarded-', 'Deploy flag'],
      ['edited-', 'Source check'],
    ]) {
      await cell(page, name, step).click();
      await subject(page).getByRole('heading', { name }).waitFor();
      expect(await accessibilityFaults(page)).toEqual([]);
      const overflowing = await page
        .locator('html, .frame, .cell, .tile')
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent));
      expect(overflowing).toEqual([]);
    }
  });
});
