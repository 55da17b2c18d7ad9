import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { trackCollector } from '../../../server/src/app/evidence/collector-view';
import { readEvidenceView } from '../../../server/src/app/evidence/read-view';
import { surveyFolders } from '../../../server/src/app/evidence/survey';
import { openSigningKey } from '../../../server/src/app/ledger/keys';
import { recordEvidence } from '../../../server/src/app/ledger/record';
import { evidencePage } from '../../../server/src/engine/evidence/page';
import { scratch, writeFiles } from '../../support/folders';
import { gateEvidence } from '../../support/stored-evidence';
import { COLLECTOR, digestOfFile, record } from './recorded';

const viewOf = (folder: string, more = {}) => readEvidenceView({ folders: [folder], ...more });
const readCollectorView = async (file: string, scope) => (await trackCollector(file, scope)).view();
const project = (entry: object) => JSON.stringify({ collectors: [{ files: ['collect.py'], ...entry }] });
const REFUSED = { fields: { verdict: 'refused', reason: 'wrote-bare' } };

describe('which collectors are shown', () => {
  test('the latest evidence, never-probed collectors, and probed files that no walk finds', async () => {
    const folder = scratch({
      'a-collect.py': COLLECTOR,
      'b-collect.py': COLLECTOR,
      'other.py': '',
      'unrelated.py': '',
    });
    await record(folder, 'a-collect.py');
    await record(folder, 'a-collect.py', REFUSED);
    await record(folder, 'other.py');
    const { collectors, problems } = await viewOf(folder);
    expect(collectors.map(({ name, evidence }) => [name, evidence?.verdict])).toEqual([
      ['a-collect.py', 'refused'],
      ['b-collect.py', undefined],
      ['other.py', 'admitted'],
    ]);
    expect(problems).toEqual([]);
  });

  test('nested projects and runs made from a subfolder have their own ledgers, and the newest record wins', async () => {
    const folder = scratch({ 'nested/gateproof.json': '{}', 'nested/x.py': '', 'bin/collect.py': COLLECTOR });
    await record(folder, 'nested/x.py', { ledger: 'nested/.gateproof' });
    await record(folder, 'bin/collect.py');
    await record(folder, 'bin/collect.py', { ledger: 'bin/.gateproof', ...REFUSED });
    const { collectors } = await viewOf(folder);
    expect(collectors.map(({ name, evidence }) => `${name} ${evidence.verdict}`)).toEqual([
      'bin/collect.py refused',
      'nested/x.py admitted',
    ]);
    for (const collector of collectors) {
      expect(await readCollectorView(collector.key, { folders: [folder] })).toEqual(collector);
    }
  });

  test('a named ledger replaces the others', async () => {
    const folder = scratch({ 'collect.py': COLLECTOR });
    await record(folder, 'collect.py', { ledger: 'kept', ...REFUSED });
    await record(folder, 'collect.py');
    const { collectors } = await viewOf(folder, { ledger: path.join(folder, 'kept') });
    expect(collectors[0].evidence.verdict).toBe('refused');
  });

  test('with several folders a name starts with its folder', async () => {
    const root = scratch({ 'east/collect.py': COLLECTOR, 'west/collect.py': COLLECTOR });
    const view = await readEvidenceView({ folders: ['east', 'west'].map((name) => path.join(root, name)) });
    expect(view.collectors.map(({ name }) => name)).toEqual(['east/collect.py', 'west/collect.py']);
  });

  test('an earlier survey spares the walk, and still sees a ledger that came later', async () => {
    const folder = scratch({ 'collect.py': COLLECTOR });
    const survey = await surveyFolders([folder]);
    writeFiles(folder, { 'new-collect.py': COLLECTOR });
    await record(folder, 'collect.py');
    const { collectors } = await viewOf(folder, { survey });
    expect(collectors.map(({ name, evidence }) => `${name} ${evidence.verdict}`)).toEqual(['collect.py admitted']);
  });

  test('a cancelled read ends', async () => {
    const folder = scratch({ 'collect.py': COLLECTOR });
    await expect(viewOf(folder, { signal: AbortSignal.abort() })).rejects.toThrow('Cancelled');
  });
});

describe('staleness', () => {
  const relink = (file: string) => (rmSync(file), symlinkSync(file, file));
  test.each([
    ['collector changed', (at) => appendFileSync(at('collect.py'), '\n')],
    ['collector vanished', (at) => rmSync(at('collect.py'))],
    ['suite changed', (at) => writeFileSync(at('suite.py'), 'SUITE')],
    ['artifact vanished', (at) => rmSync(at('lib.py'))],
    ['artifact vanished', (at) => (rmSync(at('lib.py')), mkdirSync(at('lib.py')))],
    ['artifact appeared', (at) => writeFileSync(at('later.py'), '')],
    ['artifact unreadable', (at) => relink(at('lib.py'))],
    ['settings changed', (at) => writeFileSync(at('gateproof.json'), project({ args: ['--other'] }))],
    ['settings unreadable', (at) => writeFileSync(at('gateproof.json'), '{ "collectors": 7 }')],
    ['settings vanished', (at) => rmSync(at('gateproof.json'))],
    ['', (at) => writeFileSync(at('collect.py'), COLLECTOR)],
    ['', (at) => writeFileSync(at('live.json'), 'a later deploy')],
    ['', (at) => writeFileSync(at('gateproof.json'), `// a comment\n${project({ args: ['--fast'] })}`)],
  ])('%j (case %#)', async (expected, change) => {
    const folder = scratch({
      'collect.py': COLLECTOR,
      'suite.py': 'suite',
      'lib.py': 'lib',
      'gateproof.json': project({ args: ['--fast'] }),
    });
    const at = (name: string) => path.join(folder, name);
    await record(folder, 'collect.py', { suite: 'suite.py', artifacts: ['lib.py', 'later.py', 'collect.py'] });
    expect((await viewOf(folder)).collectors[0].status.stale).toEqual([]);
    change(at);
    const { stale } = (await viewOf(folder)).collectors[0].status;
    expect(stale.map(({ what, change }) => `${what} ${change}`).join()).toBe(expected);
    expect((await readCollectorView(at('collect.py'), { folders: [folder] })).status.stale).toEqual(stale);
  });

  test('a remembered digest gives way to an edit of the same size', async ({ onTestFinished }) => {
    const folder = scratch({ 'collect.py': COLLECTOR });
    const file = path.join(folder, 'collect.py');
    const { evidence } = await record(folder, 'collect.py');
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await readCollectorView(file, { folders: [folder] })).status.stale).toEqual([]);
    writeFileSync(file, COLLECTOR.toUpperCase());
    const [cause] = (await readCollectorView(file, { folders: [folder] })).status.stale;
    const [was, now] = [evidence.digest, digestOfFile(file)].map(({ sha256 }) => sha256.slice(0, 8));
    expect(cause.message).toBe(`The collector collect.py has changed (it was ${was}…, and is now ${now}…).`);
  });

  test('evidence follows a project that is moved', async () => {
    const root = scratch({ 'old/collect.py': COLLECTOR, 'old/gateproof.json': project({ live: 'live.json' }) });
    await record(path.join(root, 'old'), 'collect.py');
    renameSync(path.join(root, 'old'), path.join(root, 'new'));
    const { collectors } = await viewOf(path.join(root, 'new'));
    expect(collectors).toMatchObject([
      { name: 'collect.py', evidence: { verdict: 'admitted' }, status: { stale: [] } },
    ]);
  });
});

describe('history', () => {
  test('pairs that passed are listed newest first, once each, without those that failed', async () => {
    const folder = scratch({ 'suite.py': 'suite' });
    const passed = [];
    for (const [text, gate] of [
      ['1', 'passed'],
      ['2', 'failed'],
      ['3', 'passed'],
      ['3', 'passed'],
    ] as const) {
      writeFiles(folder, { 'collect.py': text });
      passed.push((await record(folder, 'collect.py', { suite: 'suite.py', gate })).evidence.digest.sha256);
    }
    const { pairs } = (await viewOf(folder)).collectors[0];
    expect(pairs.map(({ collectorSha256 }) => collectorSha256)).toEqual([passed[3], passed[0]]);
  });

  test('a plain probe does not hide the gate before it, and nor does a change to the suite', async () => {
    const folder = scratch({ 'collect.py': COLLECTOR, 'suite.py': 'suite' });
    await record(folder, 'collect.py', { suite: 'suite.py', gate: 'failed' });
    await record(folder, 'collect.py');
    expect((await viewOf(folder)).collectors[0].gate.outcome).toBe('failed');
    writeFiles(folder, { 'suite.py': 'mended' });
    const { status } = (await viewOf(folder)).collectors[0];
    expect(status).toMatchObject({ state: 'gate-failed', stale: [{ what: 'suite' }], advice: 'Run the gate again.' });
  });

  test('a deployed copy is compared as it is now, and leaves the verdict standing', async () => {
    const folder = scratch({ 'collect.py': COLLECTOR, 'deployed.py': COLLECTOR });
    await record(folder, 'collect.py', { deployed: 'deployed.py' });
    const now = async () => (await viewOf(folder)).collectors[0];
    expect((await now()).artifacts[0].deployedNow).toMatchObject({ comparison: 'identical', changedSince: false });
    writeFiles(folder, { 'deployed.py': 'patched by hand' });
    expect((await now()).artifacts[0].deployedNow).toMatchObject({ comparison: 'differs', changedSince: true });
    rmSync(path.join(folder, 'deployed.py'));
    expect(await now()).toMatchObject({
      status: { stale: [] },
      artifacts: [{ deployedNow: { comparison: 'missing' } }],
    });
  });
});

describe('what cannot be read', () => {
  test('a damaged newest record is a problem, and no older record of any ledger stands in', async () => {
    const folder = scratch({ 'bin/collect.py': COLLECTOR });
    await record(folder, 'bin/collect.py', { ledger: 'bin/.gateproof' });
    await record(folder, 'bin/collect.py');
    writeFileSync((await record(folder, 'bin/collect.py', REFUSED)).file, '{"path":');
    const { collectors, problems } = await viewOf(folder);
    expect(collectors[0].evidence).toBeUndefined();
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^Cannot read \.gateproof\/evidence/),
    ]);
  });

  test('a newer ledger and a broken project file are problems that hide nothing else', async () => {
    const folder = scratch({
      'collect.py': COLLECTOR,
      'future/gateproof.json': '{}',
      'future/.gateproof/ledger.json': '{ "format": 99 }',
      'broken/gateproof.json': '{ "colectors": [] }',
    });
    await record(folder, 'collect.py');
    const { collectors, problems } = await viewOf(folder);
    expect(collectors).toMatchObject([{ evidence: { verdict: 'admitted' }, status: { stale: [] } }]);
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('colectors'),
      expect.stringContaining('format 99'),
    ]);
  });
});

test("a receipt is valid under the user's own key, a claim under another, and invalid once edited", async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  const key = await openSigningKey(folder);
  const { receipt } = await record(folder, 'collect.py', { key, ...REFUSED });
  const states = async (more = {}) =>
    (await viewOf(folder, more)).receipts.map(({ verdict, signature }) => `${verdict} ${signature.state}`);
  expect(await states()).toEqual(['refused verified']);
  expect(await states({ trustedKeys: [] })).toEqual(['refused unchecked']);

  const envelope = JSON.parse(readFileSync(receipt.file, 'utf8'));
  const edited = Buffer.from(envelope.payload, 'base64').toString().replaceAll('refused', 'admitted');
  writeFileSync(receipt.file, JSON.stringify({ ...envelope, payload: Buffer.from(edited).toString('base64') }));
  expect(await states()).toEqual(['admitted failed']);
});

test('whichever character of a receipt is changed, it stays in the list as invalid', async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  const { receipt } = await record(folder, 'collect.py', { key: await openSigningKey(folder) });
  const text = readFileSync(receipt.file, 'utf8');
  const start = text.indexOf(JSON.parse(text).payload);
  for (const at of [0, ...Array.from({ length: 12 }, (_, index) => start + index * 37)]) {
    writeFileSync(`${receipt.file}.new`, text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1));
    renameSync(`${receipt.file}.new`, receipt.file);
    expect((await viewOf(folder)).receipts).toMatchObject([{ key: receipt.file, signature: { state: 'failed' } }]);
  }
});

test('a receipt whose stored log was altered or removed is invalid', async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  const log = '1 passed\n';
  const evidence = gateEvidence(path.join(folder, 'collect.py'), {
    log,
    exitCode: 0,
    outcome: 'passed',
    pair: undefined,
  });
  const recording = { key: await openSigningKey(folder), logs: [Buffer.from(log)] };
  await recordEvidence({ dir: path.join(folder, '.gateproof') }, evidence as never, recording);
  const signature = async () => (await viewOf(folder)).receipts[0].signature;
  expect((await signature()).state).toBe('verified');
  const stored = path.join(folder, '.gateproof/logs', `${evidence.gate.runs[0].logSha256}.log`);
  appendFileSync(stored, 'more');
  expect(await signature()).toMatchObject({ state: 'failed', problem: expect.stringContaining('was altered') });
  rmSync(stored);
  expect(await signature()).toMatchObject({ state: 'failed', problem: expect.stringContaining('is missing') });
});

test('the export writes ~ and the name of the folder in its own sentences', async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  const fields = { detail: `It wrote \`${homedir()}/live.json\`.`, notes: [`See ${folder}/notes, not ${folder}2.`] };
  await record(folder, 'collect.py', { fields });
  const page = evidencePage(await viewOf(folder), { script: '', style: '' });
  expect(page).toContain('Admitted. It wrote `~/live.json`.');
  expect(page).toContain(`See ${path.basename(folder)}/notes, not ${folder}2.`);
  expect(page).not.toContain(`${homedir()}/`);
});
