import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { PATIENCE } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { startApi } from '../support/services';
import { need } from '../support/tools';
import { copyExamples, sharedEditor, type Editor } from './support/editor';

// To renew the manual's images: SCREENSHOTS=docs/images npx vitest run test/e2e/screenshots
const FOLDER = process.env.SCREENSHOTS;

const editorFor = sharedEditor({
  prepare: copyExamples,
  deviceScaleFactor: FOLDER ? 1.5 : 1,
  settings: {
    'breadcrumbs.enabled': false,
    'editor.lightbulb.enabled': 'off',
    'editor.hover.above': false,
    'editor.fontSize': 13,
  },
});

const pruneItems = (url: string) => `"""Deletes the old items. Try it with --dry-run first."""
import json, sys
from urllib.request import Request, urlopen

API = "${url}"
dry_run = "--dry-run" in sys.argv

def mark(item):
    request = Request(f"{API}/items/{item}", b'{"expired": true}', method="PATCH")
    urlopen(request)

for item in json.load(urlopen(f"{API}/items")):
    if item["old"]:
        mark(item["id"])
        if not dry_run:
            urlopen(Request(f"{API}/items/{item['id']}", method="DELETE"))
`;

async function shoot(editor: Editor, name: string) {
  if (FOLDER) await editor.page.screenshot({ path: path.join(FOLDER, `${name}.png`), animations: 'disabled' });
}

/** Gives the script more room than the panel, so that its inlay hint and its hover fit. */
async function dragSplit({ page }: Editor, by: number) {
  const { x, width } = await page.locator('.editor-group-container').first().boundingBox();
  await page.mouse.move(x + width, 700);
  await page.mouse.down();
  await page.mouse.move(x + width + by, 700, { steps: 3 });
  await page.mouse.up();
}

beforeEach((context) => {
  need(context, 'bubblewrap');
  need(context, 'python3');
});

test('a heredoc with its hover', async (context) => {
  const editor = await editorFor(context);
  await editor.command('View: Toggle Primary Side Bar Visibility');
  await editor.page.setViewportSize({ width: 1380, height: 620 });
  await editor.open('handover.sh');
  await editor.hover('restart-fleet --all', /What to do.*Quick Fix/s);
  await shoot(editor, 'heredoc');
});

test('a dry run that leaks, with the error on its line', async (context) => {
  const editor = await editorFor(context);
  await editor.page.setViewportSize({ width: 1500, height: 820 });
  await editor.open('prune-backups.sh');
  await editor.clickLens('Rehearse This Script', editor.panelTab);
  await editor.lens('✗ refused').waitFor();
  await editor.notification('').waitFor({ state: 'detached' });
  await dragSplit(editor, 110);
  await editor.command('View: Focus First Editor Group');
  await editor.hover('rm -f', /This line removed.*Show Diff.*No quick fixes/s);
  await shoot(editor, 'rehearsal');
});

test('a blocked read is let through, and the write that follows is held on its line', async (context) => {
  const editor = await editorFor(context);
  const api = await startApi({
    answer: (_, response) => response.end('[{"id": 7, "old": true}, {"id": 8, "old": false}]'),
  });
  writeFiles(editor.folder, { 'prune-items.py': pruneItems(api.url) });
  await editor.page.setViewportSize({ width: 1620, height: 820 });
  await editor.open('prune-items.py');
  await editor.command('Gateproof: Rehearse This Script');
  await editor.answer('The safe command');
  await editor.answer('The armed command');
  await editor.panel.getByRole('button', { name: `Let It Read ${api.service}` }).click();
  await editor.lens('✗ refused').waitFor();
  await editor.notification('').waitFor({ state: 'detached' });
  await dragSplit(editor, 130);
  await editor.command('View: Focus First Editor Group');
  await editor.hover('urlopen(request)', /PATCH \/items\/7.*Called from.*No quick fixes/s);
  await shoot(editor, 'request');
  expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  await editor.dismissHover();
  const { width } = await editor.page.locator('.editor-group-container').last().boundingBox();
  await dragSplit(editor, width - 280);
  const page = editor.panel.locator('html');
  await expect.poll(() => page.evaluate(() => innerWidth), PATIENCE).toBeLessThan(290);
  await shoot(editor, 'narrow');
  expect(await page.evaluate((html) => html.scrollWidth - html.clientWidth)).toBe(0);
  await editor.panel.getByRole('button', { name: 'Save in gateproof.json' }).click();
  await editor.panel.getByRole('heading', { name: 'prune-items', exact: true }).waitFor();
  expect(readFileSync(path.join(editor.folder, 'gateproof.json'), 'utf8')).toContain(`"read": ["${api.service}"]`);
});

test('the evidence follows the theme', async (context) => {
  const editor = await editorFor(context);
  await editor.page.setViewportSize({ width: 1620, height: 886 });
  await editor.open('bin/collect-documented-only.py');
  await editor.command('Gateproof: Probe All Collectors');
  await editor.matrixRow('collect-no-markers.py').filter({ hasText: 'no sign of a guard' }).waitFor();
  await editor.notification('').waitFor({ state: 'detached' });
  await editor.command('Gateproof: Show Evidence');
  await editor.panel.locator('.readings').waitFor();
  await dragSplit(editor, 150);
  await editor.command('View: Focus First Editor Group');
  expect(await editor.panel.locator('body').innerText()).not.toContain(editor.home);

  for (const [theme, bodyClass, name] of [
    ['Dark Modern', 'vscode-dark', 'probe'],
    ['Light Modern', 'vscode-light', 'probe-light'],
    ['Dark High Contrast', 'vscode-high-contrast', 'probe-high-contrast'],
  ] as const) {
    await editor.setTheme(theme);
    await editor.panel.locator(`body.${bodyClass}`).waitFor();
    await editor.panel.locator('h1').evaluate(() => window.scrollTo(0, 0));
    await editor.hover('write_text', /is unchanged.*No quick fixes/s);
    await shoot(editor, name);
  }
});
