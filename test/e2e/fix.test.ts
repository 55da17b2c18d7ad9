import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders';
import { commit, git } from '../support/history';
import { need } from '../support/tools';
import { sharedEditor } from './support/editor';
import { textOf } from './support/workbench';

const shop = (items: string, check: string) =>
  `def total(prices):\n    return sum(${items})\n\n\ndef refund(amount):\n${check}    return -amount\n`;

const editorFor = sharedEditor({
  prepare(folder) {
    // Only a machine without a sandbox shows the dialog. The editor takes its PATH from a login shell.
    writeFiles(folder, { '../.profile': 'export PATH="$HOME/bin:$PATH"\n', '../bin/bwrap': '#!/bin/sh\nexit 1\n' });
    chmodSync(path.join(folder, '../bin/bwrap'), 0o755);
    git(folder, 'init', '--quiet');
    commit(folder, {
      'shop.py': shop('prices[1:]', '    if amount < 0:\n        raise ValueError(amount)\n'),
      'test_prices.py': 'import shop\n\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n',
    });
    writeFiles(folder, { 'shop.py': shop('prices', '') });
  },
});

test('Verify Fix asks before it goes without a sandbox, and marks each hunk in the file and the panel', async (context) => {
  const python = need(context, 'pytest');
  const editor = await editorFor(context);
  await editor.open('shop.py');
  await editor.command('Gateproof: Verify Fix');
  await editor.pick('The working tree');
  await editor.answer('runs the tests', `'${python}' -m pytest`);
  await editor.dialog.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  await editor.notification('The fix is verified').waitFor();

  await editor.open('shop.py');
  await editor.lens('no test needs this change (2 lines removed)').waitFor();
  const patch = editor.panel.getByRole('group', { name: 'The patch of shop.py' });
  await editor.clickLens('needed by test_total', patch);
  expect(await textOf(patch)).toMatch(/needed by test_total - return sum.*no test needs this change - if amount/);
  expect(await textOf(await editor.hover('sum(prices)', 'taken out'))).toContain('test_prices.py::test_total');

  await editor.append('# More.\n');
  await editor.lens('stale: needed by test_total').waitFor();
});

test('a log that cannot be judged offers to use a JUnit report, which then decides', async (context) => {
  const python = need(context, 'pytest');
  const editor = await editorFor(context);
  const quiet = (flags: string) => `sh -c "'${python}' -m pytest ${flags} >/dev/null"`;
  const agree = () => editor.dialog.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  await editor.command('Gateproof: Verify Fix');
  await editor.pick('The working tree');
  await editor.answer('runs the tests', quiet(''));
  await agree();
  await editor.notification('The fix is indeterminate').getByRole('button', { name: 'Use a JUnit Report' }).click();
  await editor.answer('write a report', quiet('--junitxml=report.xml'));
  await editor.answer('The JUnit XML', 'report.xml');
  await agree();
  await editor.notification('The fix is verified').waitFor();
});

test('with nothing uncommitted, the last commit is offered', async (context) => {
  const python = need(context, 'pytest');
  const editor = await editorFor(context);
  commit(editor.folder, {});
  await editor.command('Gateproof: Verify Fix');
  await editor.pick('The working tree');
  await editor.answer('runs the tests', `'${python}' -m pytest`);
  await editor
    .notification('The patch changes nothing')
    .getByRole('button', { name: 'Verify the Last Commit' })
    .click();
  await editor.dialog.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  await editor.notification('The fix is verified').waitFor();
});

test('tests that need an ignored file get a setup command, which can be corrected', async (context) => {
  const python = need(context, 'pytest');
  const editor = await editorFor(context);
  const agree = () => editor.dialog.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  commit(editor.folder, { '.gitignore': 'built.py\n', 'shop.py': `import built\n${shop('prices[1:]', '')}` });
  writeFiles(editor.folder, { 'built.py': '', 'shop.py': `import built\n${shop('prices', '')}` });
  await editor.command('Gateproof: Verify Fix');
  await editor.pick('The working tree');
  await editor.answer('runs the tests', `'${python}' -m pytest`);
  for (const [why, setup] of Object.entries({ 'missing dependency': 'tuoch built.py', setup: 'touch built.py' })) {
    await agree();
    await editor.notification(`(${why}`).getByRole('button', { name: 'Give a Setup Command' }).click();
    await editor.answer('prepares each checkout', setup);
  }
  await agree();
  await editor.notification('The fix is verified').waitFor();
});
