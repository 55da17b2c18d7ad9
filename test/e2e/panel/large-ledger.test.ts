import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openSigningKey } from '../../../server/src/app/ledger/keys';
import { evidenceStatement } from '../../../server/src/engine/ledger/receipt/evidence-statement';
import { signReceipt } from '../../../server/src/engine/ledger/receipt/sign';
import { receiptFile } from '../../../server/src/host/ledger/layout';
import { COLLECTOR, record } from '../../app/evidence/recorded';
import { gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';
import { matrixRows, rowNames, sharedBrowser, soon, subject } from './page';

const newPage = sharedBrowser();

test('500 collectors and 10,000 receipts can be searched, and a step redraws only what changed', async (context) => {
  const page = await newPage(context);
  const names = Array.from({ length: 500 }, (_, index) => `collect-${index + 1}.py`);
  const folder = scratch(Object.fromEntries(names.map((name) => [name, `${COLLECTOR}# ${name}`])));
  const [{ evidence }] = await Promise.all(names.map((name) => record(folder, name)));
  const key = await openSigningKey(folder);
  const ledger = { dir: path.join(folder, '.gateproof') };
  mkdirSync(path.dirname(receiptFile(ledger, 'any')));
  for (let number = 1; number <= 10_000; number++) {
    const signed = { ...evidence, path: `job-${number}.py`, recordedAt: new Date(number * 60_000).toISOString() };
    const { id, text } = signReceipt(evidenceStatement(signed as never), key);
    writeFileSync(receiptFile(ledger, id), text);
  }
  expect(gateproof(['report', '--out', 'page.html'], { cwd: folder }).stdout).toBe(
    'Wrote page.html: 500 collectors, 10000 receipts.\n',
  );
  await page.goto(pathToFileURL(path.join(folder, 'page.html')).href);
  await soon(() => matrixRows(page).count()).toBe(50);

  const receipts = () =>
    page.locator('.receipt button > span').evaluateAll((all) => all.map((one) => one.firstChild.textContent));
  expect(await receipts()).toHaveLength(25);
  await page.getByRole('button', { name: 'Next receipts' }).click();
  await soon(async () => (await receipts())[0]).toBe('job-9975.py');
  await page.locator('.filters input').fill('job-17.py');
  await soon(receipts).toEqual(['job-17.py']);

  await page.getByRole('button', { name: 'Next collectors' }).click();
  await page.getByText('51–100 of 500').waitFor();
  await matrixRows(page).first().locator('th button').focus();
  await page.evaluate(() => {
    const touched = (window.touched = new Set());
    const note = ({ target }) => touched.add((target instanceof Element ? target : target.parentElement).closest('tr'));
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver((changes) => changes.forEach(note)).observe(
      document.querySelector('.matrix tbody'),
      everything,
    );
  });
  await page.keyboard.press('Control+End');
  await soon(() => subject(page).locator('h3').textContent()).toBe('collect-100.py');
  expect(await page.evaluate('touched.size')).toBe(2);
  await page.locator('[aria-label^="Filter collectors"]').fill('collect-250');
  await soon(() => rowNames(page)).toEqual(['collect-250.py']);
});
