import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { readEvidenceView } from '../../../server/src/app/evidence/read-view';
import { ROOT, scratch } from '../../support/folders';

const built = (name: string) => pathToFileURL(path.join(ROOT, 'dist', name)).href;

/** The panel's bundle in a browser, for the project in `folder`, with the test in the extension's place. */
export async function hostPanel(page: Page, folder: string) {
  const site = scratch({
    'panel.html': `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="${built('webview.css')}"><body><script src="${built('webview.js')}"></script>`,
  });
  await page.addInitScript(() => {
    window.sent = [];
    window.acquireVsCodeApi = () => ({
      postMessage: (message) => window.sent.push(message),
      getState: () => JSON.parse(window.name || 'null') ?? undefined,
      setState: (state) => (window.name = JSON.stringify(state)),
    });
  });
  await page.goto(pathToFileURL(path.join(site, 'panel.html')).href);
  const post = (message: object) =>
    page.evaluate((json) => window.postMessage(JSON.parse(json), '*'), JSON.stringify(message));
  const read = () => readEvidenceView({ folders: [folder] });
  return {
    page,
    post,
    read,
    sent: () => page.evaluate(() => window.sent.splice(0).filter(({ type }) => type !== 'selected')),
    /** The key of the card that the page last told the editor of. */
    selected: () => page.evaluate(() => window.sent.findLast(({ type }) => type === 'selected')?.key),
    show: async (trusted = true) => post({ type: 'view', view: await read(), trusted }),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
  };
}
