import { createHash } from 'node:crypto';
import { cpSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { commitFix, PATIENCE, PYTEST_WITH_BAR } from '../support/fleet';
import { ROOT, writeFiles } from '../support/folders';
import { payloadOf } from '../support/history';
import { ledgerOfCatches } from '../support/ledger';
import { need } from '../support/tools';
import { copyExamples, sharedEditor } from './support/editor';
import { retry, textOf } from './support/workbench';

const editorFor = sharedEditor({ prepare: copyExamples, settings: { 'gateproof.gateRepeat': 2 } });
const sha256 = (file: string) => createHash('sha256').update(readFileSync(file)).digest('hex');

beforeEach((context) => {
  need(context, 'bubblewrap');
  need(context, 'python3');
});

test('a heredoc that runs its prose gets a squiggle, a hover and a quick fix', async (context) => {
  const editor = await editorFor(context);
  expect(statSync(path.join(ROOT, 'gateproof.vsix')).size).toBeLessThan(2_000_000);
  await editor.open('handover.sh');
  await editor.squiggles('error').first().waitFor();
  const hover = await textOf(await editor.hover('restart-fleet --all', 'heredoc/backtick-runs'));
  expect(hover).toContain('restart-fleet --all');
  const colourOf = (text: RegExp) =>
    editor
      .line('If the snapshot')
      .getByText(text)
      .last()
      .evaluate((span) => getComputedStyle(span).color);
  await expect.poll(async () => (await colourOf(/restart/)) !== (await colourOf(/snapshot/)), PATIENCE).toBe(true);

  await editor.clickText('restart-fleet --all');
  const fix = editor.page.locator('.action-widget .monaco-list-row.focused').filter({ hasText: /escape/i });
  await retry(async () => {
    await editor.page.keyboard.press('Control+.');
    await fix.waitFor({ timeout: 5000 });
  });
  await editor.page.keyboard.press('Enter');
  await editor.line('\\`restart-fleet --all\\`').waitFor();
  await editor.squiggles('error').first().waitFor({ state: 'detached' });
});

test('Probe This Collector refuses a rule that is only documented, and leaves the live file alone', async (context) => {
  const editor = await editorFor(context);
  const live = path.join(editor.folder, 'live/snapshot.json');
  const reading = () => ({ sha256: sha256(live), mtimeNs: String(statSync(live, { bigint: true }).mtimeNs) });
  const before = reading();
  await editor.open('bin/collect-documented-only.py');
  await editor.lens('not probed').waitFor();
  await editor.line('live: live/snapshot.json').waitFor();
  await editor.command('Gateproof: Probe This Collector');

  await editor.matrixRow('collect-documented-only.py').getByText('refused').waitFor();
  await editor.panel.locator('.readings').waitFor();
  const digest = sha256(path.join(editor.folder, 'bin/collect-documented-only.py'));
  const readings = await textOf(editor.panel.locator('.readings'));
  expect(readings).toContain(before.sha256.slice(0, 8));
  expect(readings.replaceAll(' ', '')).toContain(before.mtimeNs);
  expect(await textOf(editor.panel.locator('.artifacts'))).toContain(digest.slice(0, 8));
  await editor.panel
    .getByRole('button', { name: /^Copy the sha256 of .*documented-only/ })
    .first()
    .click();
  await expect.poll(() => editor.page.evaluate(() => navigator.clipboard.readText()), PATIENCE).toBe(digest);

  await editor.lens(`refused: wrote with no flag · live file unchanged · ${digest.slice(0, 8)}…`).waitFor();
  const hover = await textOf(await editor.hover('SNAPSHOT_PATH =', 'refused: wrote with no flag'));
  expect(hover).toMatch(
    /The run “No flags” ended with exit code 0 and wrote \d+ bytes to the copy of the live file, sha256 \w{8}…/,
  );
  expect(hover.split(before.mtimeNs)).toHaveLength(3);
  expect(reading()).toEqual(before);
});

test('Probe All Collectors fills the matrix and the Testing view', async (context) => {
  const editor = await editorFor(context);
  await editor.command('Gateproof: Probe All Collectors');
  const reasons = { guarded: 'guard holds', 'markers-only': 'sets no destination', 'no-markers': 'no sign of a guard' };
  for (const [name, reason] of Object.entries(reasons)) {
    await editor.matrixRow(`collect-${name}.py`).filter({ hasText: reason }).waitFor();
  }
  await editor.command('Testing: Focus on Test Explorer View');
  await editor.testRow('collect-guarded.py', 'passed').waitFor();
  await editor.testRow('collect-documented-only.py', 'failed').locator('.monaco-tl-twistie').click();
  await editor.testRow('No flags', 'failed').waitFor();
  await editor.testRow('Deploy flag', 'skipped').waitFor();

  await editor.matrixRow('collect-guarded.py').getByTitle('Go to the source').click();
  await editor.lens('admitted: guard holds').waitFor();
});

test('Run Gate runs the suite as often as the setting asks, and Export Evidence holds it', async (context) => {
  const editor = await editorFor(context);
  await editor.open('selftest.py');
  await editor.append('# Edited.\n');
  await editor.open('bin/collect-guarded.py');
  await editor.command('Gateproof: Run Gate');
  await editor.dialog
    .filter({ hasText: 'Save selftest.py first?' })
    .getByRole('button', { name: 'Save and Continue' })
    .click();
  await editor.lens('gate passed: 2 of 2 runs · live file unchanged').waitFor();
  await editor.panel.getByRole('radio', { name: 'gate run 2: passed' }).waitFor();

  const page = path.join(editor.folder, 'evidence.html');
  await editor.command('Gateproof: Export Evidence');
  await expect.poll(() => editor.page.locator('.quick-input-box input').inputValue(), PATIENCE).toBe(page);
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK', exact: true }).click();
  await editor.notification('Exported the evidence to evidence.html').waitFor();
  expect(readFileSync(page, 'utf8')).toContain(sha256(path.join(editor.folder, 'selftest.py')));
});

test('Check Workspace fills Problems with files that are not open', async (context) => {
  const editor = await editorFor(context);
  await editor.command('Gateproof: Check Workspace');
  const problems = editor.page.locator('.markers-panel .monaco-list-row');
  await problems.filter({ hasText: 'collector/marker-not-in-code' }).first().waitFor();
  expect(await editor.page.locator('.tab').count()).toBe(0);
});

test('Classify Test Log sees that only a coverage bar is red', async (context) => {
  const editor = await editorFor(context);
  await editor.open('logs/coverage-only.log');
  await editor.command('Gateproof: Classify Test Log');
  const box = editor.page.locator('.quick-input-widget').filter({ hasText: 'With which exit code', visible: true });
  expect(await box.locator('input[type=text]').inputValue()).toBe('');
  await editor.answer('With which exit code', '1');
  expect(await textOf(editor.line('(coverage-gate)'))).toMatch(/^passed/);
});

test('Doctor and the status item name the mode', async (context) => {
  const editor = await editorFor(context);
  await editor.open('handover.sh');
  const status = await editor.languageStatus('Gateproof: sandbox mode');
  expect(await textOf(status)).toContain('no problems');
  await editor.page.keyboard.press('Escape');
  await editor.command('Gateproof: Doctor');
  await editor.line(/ok +mode +sandbox/).waitFor();
});

test('Regrade Ledger asks, and then quarantines a verdict that no longer holds', async (context) => {
  const editor = await editorFor(context);
  const { ledger, key } = await ledgerOfCatches(2);
  cpSync(path.dirname(key), path.join(editor.home, 'keys'), { recursive: true });
  cpSync(ledger, path.join(editor.folder, '.gateproof'), { recursive: true });
  await editor.command('Gateproof: Focus on Receipts View');
  await editor.row(/case-1.*untrusted key/).waitFor();
  writeFiles(editor.home, { 'data/Machine/settings.json': '{ "gateproof.signingKey": "~/keys/key.pem" }' });
  await editor.row(/case-1\s*falsified/).waitFor();

  await editor.command('Gateproof: Regrade Ledger');
  await editor.line('1 kept, 1 would be quarantined').waitFor();
  await editor.dialog.getByRole('button', { name: 'Regrade' }).click();
  await editor.line('1 kept, 1 quarantined').waitFor();
  await editor.row(/case-1\s*verified \(only the coverage bar failed\)/).waitFor();
  await editor.row(/Quarantine\s*1 retracted/).click();
  await editor.row(/case-1\s*falsified/).click();
  await editor.line('A regrade has retracted this verdict').waitFor();
});

test('Verify Fix signs a receipt, which opens with its payload', async (context) => {
  const python = need(context, 'pytest');
  const editor = await editorFor(context);
  commitFix(editor.folder);
  await editor.command('Gateproof: Verify Fix');
  await editor.pick('Two revisions…');
  await editor.answer('before the fix');
  await editor.answer('with the fix');
  await editor.answer('runs the tests', [`'${python}'`, ...PYTEST_WITH_BAR].join(' '));
  await editor.notification('The fix is verified (only the coverage bar failed)').waitFor();

  await editor.command('Gateproof: Focus on Receipts View');
  await editor.row(/\.\..*verified/).click();
  await editor.line('The signature is verified').waitFor();
  const [{ path: file }] = gateproof(['receipts', 'list', '--format', 'json'], { cwd: editor.folder }).json.receipts;
  await editor.open(file);
  await editor.lens('signature verified').waitFor();
  await editor.clickLens('Show Payload', editor.line('"gate_reason": "coverage-gate"'));
  const patchDigest = payloadOf(path.join(editor.folder, file)).subject[0].digest.sha256;
  expect(await textOf(await editor.hover(patchDigest, 'The stored patch'))).toContain('still matches');
});

test('the project file takes comments, and gets its schema', async (context) => {
  const editor = await editorFor(context);
  await editor.open('gateproof.json');
  await editor.page.locator('[id="status.editor.mode"]').filter({ hasText: 'JSON with Comments' }).waitFor();
  expect(await textOf(await editor.hover('timeoutSeconds', /time limit/))).toContain('Default');
});
