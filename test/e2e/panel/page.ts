import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, expect, type TestContext } from 'vitest';
import { launchBrowser } from '../../support/browser';
import { need } from '../../support/tools';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** One browser for a file's tests. A test fails when its page reports an error, opens a dialog or breaks its policy. */
export function sharedBrowser() {
  let launched: Promise<Browser> | undefined;
  afterAll(async () => (await launched)?.close());
  return async (context: TestContext, options: BrowserContextOptions = {}) => {
    const browser = await (launched ??= launchBrowser(need(context, 'chromium')));
    const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, ...options });
    const complaints: string[] = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    page.on('dialog', (dialog) => complaints.push(`dialog: ${dialog.message()}`));
    context.onTestFinished(async () => {
      await page.close();
      expect(complaints).toEqual([]);
    });
    return Object.assign(page, { complaints });
  };
}

/** Polls until the value is as expected. The limit only guards against a hang. */
export const soon = (read: () => unknown) => expect.poll(read, { timeout: 30_000 });

export const matrixRows = (page: Page) => page.locator('.matrix tbody tr');
export const matrixRow = (page: Page, name: string) => matrixRows(page).filter({ hasText: name });
export const rowNames = (page: Page) => matrixRows(page).locator('th button').allTextContents();
export const cellWords = (page: Page, name: string) => matrixRow(page, name).locator('td.step').allTextContents();
export const subject = (page: Page) => page.locator('.card.collector');
export const select = (page: Page, name: string) => matrixRow(page, name).locator('.outcome').click();

/** What axe-core finds, at any level of impact. */
export async function accessibilityFaults(page: Page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate('axe.run()');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => ({ id, html, failureSummary })));
}
