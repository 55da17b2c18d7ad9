import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { need } from '../support/tools';
import { copyExamples, sharedEditor } from './support/editor';
import { textOf, Workbench } from './support/workbench';

// It answers as the Python extension does when an environment is selected.
const PYTHON_EXTENSION = {
  'package.json': JSON.stringify({
    publisher: 'ms-python',
    name: 'python',
    version: '1.0.0',
    engines: { vscode: '^1.91.0' },
    main: 'main.js',
    activationEvents: ['onCommand:python.unused'],
    capabilities: { untrustedWorkspaces: { supported: true } },
  }),
  'main.js': `const { Uri } = require('vscode');
    exports.activate = () => ({ environments: {
      getActiveEnvironmentPath: () => ({ path: process.env.HOME + '/selected' }),
      resolveEnvironment: async ({ path }) => ({ executable: { uri: Uri.file(path + '/python') } }),
    } });`,
};

const editorFor = sharedEditor({ trusted: false, prepare: copyExamples, neighbour: PYTHON_EXTENSION });

test('Restricted Mode keeps the diagnostics and runs nothing', async (context) => {
  const editor = await editorFor(context);
  await editor.open('bin/collect-documented-only.py');
  await editor.hover('SNAPSHOT_PATH.resolve()', 'collector/marker-not-in-code');
  await editor.languageStatus('Gateproof: Restricted Mode');
  await editor.page.keyboard.press('Escape');
  for (const title of [
    'Rehearse This Script',
    'Rehearse a Command',
    'Rehearse All',
    'Probe This Collector',
    'Probe All Collectors',
    'Run Gate',
    'Verify Fix',
    'Regrade Ledger',
    'Doctor',
  ]) {
    await editor.command(`Gateproof: ${title}`);
    await editor.notification('runs and signs nothing in Restricted Mode').waitFor();
    await editor.command('Notifications: Clear All Notifications');
    await editor.notification('').waitFor({ state: 'detached' });
  }
  await editor.command('Gateproof: Show Evidence');
  await editor.panel.getByText('Restricted Mode').waitFor();
  await editor.lens('not probed').waitFor();
  expect(existsSync(path.join(editor.folder, '.gateproof'))).toBe(false);
});

test('once the workspace is trusted a probe runs, with the selected Python', async (context) => {
  need(context, 'bubblewrap');
  const python = need(context, 'python3');
  const editor = await editorFor(context);
  const selected = path.join(editor.home, 'selected/python');
  mkdirSync(path.dirname(selected));
  writeFileSync(selected, `#!/bin/sh\nexec '${python}' "$@"\n`, { mode: 0o755 });
  await editor.command('Workspaces: Manage Workspace Trust');
  await editor.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await editor.page.locator('[id="status.workspaceTrust"]').waitFor({ state: 'detached' });
  await editor.page
    .locator('.monaco-modal-editor-block')
    .getByRole('button', { name: /^Close/ })
    .click();
  await editor.open('bin/collect-guarded.py');
  await editor.command('Gateproof: Probe This Collector');
  expect(await textOf(editor.lens('admitted'))).toContain('guard holds');
  const ledger = path.join(editor.folder, '.gateproof/evidence');
  const record = readdirSync(ledger, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith('.json'));
  expect(JSON.parse(readFileSync(path.join(ledger, record), 'utf8')).interpreter).toEqual({
    command: [selected],
    source: 'editor',
  });
});

test('the walkthrough opens a copy of the examples, with the leaking script beside it, and never rehearses this project', async (context) => {
  const editor = await editorFor(context);
  await editor.command('Welcome: Open Walkthrough...');
  await editor.pick('Get Started with Gateproof');
  await editor.page.getByText('Rehearse it, and see the line').click();
  const opened = editor.page.context().waitForEvent('page');
  await editor.page.getByRole('button', { name: 'Rehearse the Examples', exact: true }).click();
  const window = await opened;
  await window.waitForURL(/gateproof-examples/, { waitUntil: 'commit' });
  const copy = new URL(window.url()).searchParams.get('folder');
  const examples = new Workbench(window);
  await examples.dialog.getByRole('button', { name: /Yes, I trust the authors/ }).click();
  await examples.line('rm -f "$old.sha256"').waitFor();
  await window.getByRole('button', { name: 'Rehearse the Examples', exact: true }).click();
  await examples.lens('✗ refused').waitFor();
  await window.close();
  expect(existsSync(path.join(editor.folder, '.gateproof/rehearsals'))).toBe(false);
  expect(copy).not.toContain('/extensions/');
  expect(
    readdirSync(copy, { recursive: true, encoding: 'utf8' })
      .filter((name) => !name.startsWith('.'))
      .sort(),
  ).toEqual(
    readdirSync(editor.folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => !name.startsWith('.'))
      .sort(),
  );
});
