import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { collector, SNAPSHOT } from '../support/fleet';
import { writeFiles } from '../support/folders';
import { sharedEditor } from './support/editor';

const GREEN = 'echo "1 passed, 0 failed"\n';

const editorFor = sharedEditor({
  prepare(folder) {
    writeFiles(folder, {
      // The editor takes its PATH from a login shell.
      '../.profile': 'export PATH="$HOME/bin:$PATH"\n',
      '../bin/bwrap': '#!/bin/sh\necho "bwrap: No permissions to create a new namespace" >&2; exit 1\n',
      'gateproof.json': JSON.stringify({
        collectors: [{ files: ['collect.sh'], suite: ['sh', 'suite.sh'], isolate: false }],
      }),
      'collect.sh': collector(),
      'data/snapshot.json': SNAPSHOT,
      'suite.sh': `echo {} > data/snapshot.json\n${GREEN}`,
    });
    chmodSync(path.join(folder, '../bin/bwrap'), 0o755);
  },
});

test('a suite runs without a sandbox only by its own dialog, and what it really changed stays until dismissed', async (context) => {
  const editor = await editorFor(context);
  const live = () => readFileSync(path.join(editor.folder, 'data/snapshot.json'), 'utf8');
  const answer = (question: string, name = 'Run Without a Sandbox') =>
    editor.dialog.filter({ hasText: question }).getByRole('button', { name }).click();
  await editor.open('collect.sh');
  await editor.command('Gateproof: Run Gate');
  await answer('Run collectors without a sandbox');
  await answer('Run the suite of collect.sh', 'Cancel');
  await editor.lens('gate indeterminate: no sandbox').waitFor();
  expect(live()).toBe(SNAPSHOT);

  await editor.panel.getByRole('button', { name: 'Run Without a Sandbox' }).click();
  await answer('Run the suite of collect.sh');
  await editor.lens(/gate failed.*live data CHANGED/).waitFor();
  expect(live()).toBe('{}\n');

  writeFiles(editor.folder, { 'suite.sh': 'echo no tests here; exit 1\n' });
  await editor.panel.getByRole('button', { name: 'Run Gate' }).click();
  await answer('Run the suite of collect.sh');
  await editor.lens(/gate failed.*newest run undecided.*live data CHANGED/).waitFor();
  await editor.panel.getByRole('region', { name: 'Suite' }).getByText('no tests here').waitFor();
  await editor.panel.getByRole('button', { name: 'Dismiss' }).click();
  await editor.lens('live data CHANGED').waitFor({ state: 'detached' });
});
