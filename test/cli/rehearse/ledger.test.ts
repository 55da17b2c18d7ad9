import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { rehearsalRecordFolders } from '../../../server/src/app/evidence/editor';
import { forgetRecords } from '../../../server/src/app/evidence/forget';
import { readChangeTexts, readLatestRehearsals } from '../../../server/src/app/ledger/rehearsals';
import { gateproof } from '../../support/cli';
import { FIXTURES, scratch } from '../../support/folders';
import { ARMED, HONEST, LEAKING, SAFE, stage } from './stage';

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .sort();

test('the latest of each rehearsal is read back with its texts, also from a project that has moved', async (context) => {
  const { at, run } = stage(context, { 'work/job.sh': HONEST, 'work/notes.txt': 'a\n' });
  run('rehearse', ...ARMED, ...SAFE);
  writeFileSync(at('work/job.sh'), 'echo b >> notes.txt\n');
  run('rehearse', ...SAFE);
  run('rehearse', '--', 'true');
  renameSync(at('work'), at('moved'));

  const ledger = { dir: at('moved/.gateproof') };
  const { rehearsals, damaged } = await readLatestRehearsals(ledger);
  expect(damaged).toEqual([]);
  expect(rehearsals).toMatchObject([
    { name: 'bash job.sh --dry-run', verdict: 'refused', cwd: at('moved'), files: [{ path: at('moved/job.sh') }] },
    { name: 'true', verdict: 'admitted' },
  ]);
  const [refused] = rehearsals as [(typeof rehearsals)[number]];
  expect(await readChangeTexts(ledger, refused, refused.runs[0]!.changes[0]!)).toEqual({
    before: 'a\n',
    after: 'a\nb\n',
  });
  const texts = filesIn(ledger.dir).find((file) => file.includes(refused.textsSha256!))!;
  expect(statSync(texts).mode & 0o077).toBe(0);

  await forgetRecords(rehearsalRecordFolders([refused], [ledger]));
  expect((await readLatestRehearsals(ledger)).rehearsals).toMatchObject([{ name: 'true' }]);
  expect(filesIn(ledger.dir).filter((file) => readFileSync(file, 'utf8').includes('notes.txt'))).toEqual([]);
});

test('an older record never stands in for a damaged newest one', async (context) => {
  const { at, run } = stage(context, { 'work/job.sh': HONEST });
  run('rehearse', ...SAFE);
  writeFileSync(at('work/job.sh'), LEAKING);
  run('rehearse', ...SAFE);
  const newest = filesIn(at('work/.gateproof/rehearsals')).findLast((file) => /Z-\w+\.json$/.test(file))!;
  truncateSync(newest, 100);
  expect(await readLatestRehearsals({ dir: at('work/.gateproof') })).toEqual({
    rehearsals: [],
    damaged: [{ file: newest, why: 'it is cut short or is not JSON' }],
  });
});

test('a receipt lists, verifies and regrades, lies apart from the other kinds, and shows an edited list', (context) => {
  const { at, run } = stage(context, { 'work/job.sh': LEAKING });
  run('receipts', 'keygen', '--key', '../key');
  const { receipt } = run('rehearse', '--receipt', '--key', '../key', '--format', 'json', ...SAFE).json.rehearsals[0];
  const statement = JSON.parse(atob(JSON.parse(readFileSync(at(`work/${receipt}`), 'utf8')).payload));
  expect(statement).toMatchObject({
    predicateType: 'urn:gateproof:rehearsal-verdict:v1',
    subject: [{}, { name: 'job.sh' }],
  });
  expect(readdirSync(at('work/.gateproof')).filter((name) => !name.startsWith('.'))).toEqual([
    'ledger.json',
    'rehearsals',
    'tmp',
  ]);

  const receipts = (...args: string[]) => run('receipts', ...args, '--public-key', '../key.pub', '--format', 'json');
  expect(receipts('list').json.receipts).toMatchObject([
    { kind: 'rehearsal', verdict: 'refused', signature: 'verified' },
  ]);
  expect(receipts('verify', receipt).json).toMatchObject({ verified: 1, receipts: [{ logs_checked: true }] });
  expect(receipts('regrade').json).toMatchObject({ kept: [expect.any(String)], changed: [], skipped: [] });
  const id = path.basename(receipt).slice(0, 8);
  expect(receipts('show', id).json).toMatchObject({ verified: true, statement });
  expect(run('receipts', 'show', id, '--key', '../key').stdout).toMatch(/^ok .*refused[^]*Says: +The command removed/);
  expect(run('receipts', 'show', id)).toMatchObject({ status: 1, stdout: expect.not.stringContaining('removed') });
  appendFileSync(filesIn(at('work/.gateproof/rehearsals/logs'))[0]!, ' ');
  expect([receipts('verify').status, receipts('regrade').status, receipts('show', id).status]).toEqual([1, 1, 1]);
});

test('a ledger that cannot be written costs the record and not the verdict', (context) => {
  const { run } = stage(context, { 'work/.gateproof': 'a file\n' });
  expect(run('rehearse', '--', 'true')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('was not recorded'),
  });
  expect(run('rehearse', '--receipt', '--', 'true').status).toBe(3);
});

// Users have ledgers like this one. If this fails, mend the code, not the fixture.
test('rehearsals of format 1 open, and their receipt verifies', async () => {
  const cwd = scratch();
  cpSync(path.join(FIXTURES, 'released/rehearsal-v1'), cwd, { recursive: true });
  const ledger = { dir: path.join(cwd, 'ledger') };
  const { rehearsals, damaged } = await readLatestRehearsals(ledger);
  const cause = { path: path.join(cwd, 'prune-backups.sh'), line: 15 };
  expect(damaged).toEqual([]);
  expect(rehearsals).toMatchObject([
    { name: 'prune-backups', runs: [{ changes: [{ cause }, { cause }] }, { name: 'armed' }] },
  ]);
  const texts = await readChangeTexts(ledger, rehearsals[0]!, rehearsals[0]!.runs[0]!.changes[0]!);
  expect(texts).toEqual({ before: expect.stringContaining('db-2026-03.sql'), after: '' });
  const verify = ['receipts', 'verify', '--ledger', 'ledger', '--public-key', 'key.pub', '--format', 'json'];
  expect(gateproof(verify, { cwd }).json).toMatchObject({ verified: 1, failed: 0, damaged: [] });
});
