import path from 'node:path';
import * as vscode from 'vscode';
import type { CollectorView } from '../../../server/src/protocol/panel';
import { currentEditor, uriFrom } from '../documents';
import { notify } from '../notices';
import { answered, confirm } from '../prompts';
import type { RunKind } from '../runs/judge';
import type { Services } from '../services';
import { requireTrust } from '../trust';

export async function probe(services: Services, argument: unknown): Promise<void> {
  await runOne(services, 'probe', argument);
}

export async function runGate(services: Services, argument: unknown): Promise<void> {
  await runOne(services, 'gate', argument);
}

export async function probeAll({ model, panel, runs, testing }: Services): Promise<void> {
  requireTrust();
  const collectors = (await model.read(true)).collectors.filter(exists).map(({ key }) => vscode.Uri.file(key));
  if (collectors.length === 0) {
    const advice = 'List one in gateproof.json, or give it a "# gateproof: collector" comment.';
    return notify('undecided', `No collector was found, so nothing was probed. ${advice}`);
  }
  panel.show({ preserveFocus: true });
  const outcomes = await runs.run({ kind: 'probe', collectors, observe: (keys) => testing.observe(keys) });
  const failures = outcomes.flatMap((outcome) => (outcome.type === 'failed' ? outcome : []));
  if (failures[0]) {
    const share = `${failures.length} of ${collectors.length} collectors could not be probed.`;
    notify('undecided', `${share} ${path.basename(failures[0].key)}: ${failures[0].message}`);
  }
}

async function runOne({ panel, runs, testing }: Services, kind: RunKind, argument: unknown): Promise<void> {
  requireTrust();
  const collector = await onDisk(uriFrom(argument) ?? currentEditor()?.document.uri);
  const [outcome] = await runs.run({ kind, collectors: [collector], observe: (keys) => testing.observe(keys) });
  if (outcome?.type === 'failed') throw new Error(outcome.message);
  if (outcome) panel.show({ selection: { type: 'select', key: outcome.key }, preserveFocus: true });
}

async function onDisk(uri: vscode.Uri | undefined): Promise<vscode.Uri> {
  if (uri?.scheme === 'file') return uri;
  if (uri?.scheme !== 'untitled') throw new Error('Open a collector first.');
  await confirm('Save this collector first?', 'A probe runs a file on disk.', 'Save and Continue');
  return answered(await vscode.workspace.save(uri));
}

/** The ledger also remembers collectors that are gone. */
function exists({ stale }: CollectorView): boolean {
  return !stale.some(({ what, change }) => what === 'collector' && change === 'vanished');
}
