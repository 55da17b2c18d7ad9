import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findKnownArtifacts } from '../../../server/src/app/evidence/known-artifacts';
import { sha256 } from '../../../server/src/engine/text/digest';
import { storeFile } from '../../../server/src/host/ledger/stored-files';
import { scratch, writeFiles } from '../../support/folders';
import { COLLECTOR, record } from './recorded';

async function recordedProject() {
  const folder = scratch({
    'collect.py': COLLECTOR,
    'suite.py': 'suite',
    'lib.py': 'artifact',
    'deployed.py': 'deployed',
    'live.json': 'live',
  });
  const files = { suite: 'suite.py', artifacts: ['lib.py'], deployed: 'deployed.py' };
  await record(folder, 'collect.py', { ...files, logs: [Buffer.from('log')] });
  await storeFile({ dir: path.join(folder, '.gateproof') }, Buffer.from('patch'), 'patch');
  const find = async (digest: string) =>
    (await findKnownArtifacts(digest, { folders: [folder] })).map(({ role, now }) => `${role} ${now}`);
  return { folder, find };
}

test('every kind of artifact is found by its digest', async () => {
  const { find } = await recordedProject();
  expect(await find(sha256(COLLECTOR))).toEqual(['collector matches']);
  for (const role of ['suite', 'artifact', 'deployed', 'live', 'log', 'patch']) {
    expect(await find(sha256(role))).toEqual([`${role} matches`]);
  }
});

test('a digest may be shortened or in capitals, but not too short to mean anything', async () => {
  const { find } = await recordedProject();
  const short = sha256('suite').slice(0, 8);
  for (const spelling of [short, `${short}…`, `${short}...`, short.toUpperCase()]) {
    expect(await find(spelling)).toEqual(['suite matches']);
  }
  for (const other of [short.slice(0, 7), '', sha256('unknown'), '../../..']) expect(await find(other)).toEqual([]);
});

test('it says when the file no longer matches, for superseded records too', async () => {
  const { folder, find } = await recordedProject();
  writeFiles(folder, { 'collect.py': 'rewritten' });
  await record(folder, 'collect.py');
  rmSync(path.join(folder, 'lib.py'));
  writeFileSync(path.join(folder, `.gateproof/logs/${sha256('log')}.log`), 'altered');
  expect(await find(sha256(COLLECTOR))).toEqual(['collector changed']);
  expect(await find(sha256('rewritten'))).toEqual(['collector matches']);
  expect(await find(sha256('artifact'))).toEqual(['artifact vanished']);
  expect(await find(sha256('log'))).toEqual(['log changed']);
});
