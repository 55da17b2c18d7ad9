import { readFileSync, renameSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { forgetRecords } from '../../../server/src/app/evidence/forget';
import { decodeReceipt, listReceipts } from '../../../server/src/app/ledger/list-receipts';
import { locateLedger } from '../../../server/src/app/ledger/locate';
import { readEvidenceHistory, readLatestEvidence, supersededPair } from '../../../server/src/app/ledger/read-evidence';
import { recordEvidence } from '../../../server/src/app/ledger/record';
import { regrade } from '../../../server/src/app/ledger/regrade/regrade';
import { evidenceStatement } from '../../../server/src/engine/ledger/receipt/evidence-statement';
import { signReceipt } from '../../../server/src/engine/ledger/receipt/sign';
import { sha256 } from '../../../server/src/engine/text/digest';
import { scratch, writeFiles } from '../../support/folders';
import { payloadOf } from '../../support/history';
import { editPayload, LOGS, project } from '../../support/ledger';
import { gateEvidence, probeEvidence } from '../../support/stored-evidence';

const onDay = (day) => ({ recordedAt: `2026-01-0${day}T00:00:00.000Z` });

test('the ledger lies where it is named, or beside the project file, or in the working folder', () => {
  const top = scratch({ 'a/gateproof.json': '{}', 'a/b/file': '', 'c/file': '' });
  const dirOf = (cwd, named) => path.relative(top, locateLedger(path.join(top, cwd), named).dir);
  expect([dirOf('a/b', 'mine'), dirOf('a/b'), dirOf('c')]).toEqual(['a/b/mine', 'a/.gateproof', 'c/.gateproof']);
  expect(() => dirOf('c', 'file')).toThrow('is a file, not a folder');
});

test('evidence follows a project that moves', async () => {
  const top = scratch();
  await recordEvidence(locateLedger(top, 'old/.gateproof'), probeEvidence(path.join(top, 'old/bin/collect.py')));
  renameSync(path.join(top, 'old'), path.join(top, 'new'));
  const { subjects } = await readLatestEvidence(locateLedger(path.join(top, 'new')));
  const moved = path.join(top, 'new/bin/collect.py');
  expect(subjects).toMatchObject([{ path: moved, livePath: path.join(top, 'new/bin/snapshot.json') }]);
  expect(subjects[0].artifacts).toMatchObject([{ path: moved, deployed: { path: '/srv/collect.py' } }]);
});

test('a collector has one history, through a linked folder too', async () => {
  const top = scratch({ 'real/collect.py': '' });
  symlinkSync('real', path.join(top, 'link'));
  await recordEvidence(locateLedger(path.join(top, 'link')), probeEvidence(path.join(top, 'real/collect.py')));
  const history = await readEvidenceHistory(locateLedger(path.join(top, 'real')), path.join(top, 'link/collect.py'));
  expect(history.evidence).toHaveLength(1);
});

test('a damaged newest record is named, and no older one stands in for it', async () => {
  const top = scratch();
  const ledger = locateLedger(top);
  const [a, b] = [path.join(top, 'a/collect.py'), path.join(top, 'b/collect.py')];
  await recordEvidence(ledger, probeEvidence(b, { ...onDay(2), detail: 'Newer.' }));
  await recordEvidence(ledger, probeEvidence(b, onDay(1)));
  await recordEvidence(ledger, probeEvidence(a, onDay(1)));
  const { file } = await recordEvidence(ledger, probeEvidence(a, { ...onDay(2), verdict: 'refused' }));
  writeFileSync(file, readFileSync(file, 'utf8').replace('"refused"', '7'));
  expect(await readLatestEvidence(ledger)).toMatchObject({
    subjects: [{ path: b, detail: 'Newer.' }],
    damaged: [{ file, why: 'its field verdict must be one of: admitted, refused, indeterminate' }],
  });
  expect((await readEvidenceHistory(ledger, a)).evidence).toHaveLength(1);
});

test('a pair supersedes the last other pair that passed', async () => {
  const top = scratch();
  const [ledger, collector] = [locateLedger(top), path.join(top, 'collect.py')];
  const [one, two, three] = ['1', '2', '3'].map((name) => ({ collectorSha256: sha256(name), suiteSha256: sha256('') }));
  const gates = [
    [one, 'passed'],
    [two, 'passed'],
    [two, 'passed'],
    [three, 'failed'],
  ];
  for (const [index, [pair, outcome]] of gates.entries()) {
    await recordEvidence(ledger, gateEvidence(collector, { log: '', exitCode: 0, outcome, pair, ...onDay(index + 1) }));
  }
  expect((await readEvidenceHistory(ledger, collector)).pairs).toMatchObject([{ ...two, ...onDay(3) }, one]);
  expect([await supersededPair(ledger, collector, two), await supersededPair(ledger, collector, three)]).toEqual([
    one,
    two,
  ]);
});

test('a listing shows each signature state, sees an edit between calls, and decodes only what verifies', async () => {
  const [{ cwd, pair }, stranger] = [await project(), await project()];
  const ledger = locateLedger(cwd);
  const sign = async (day, key) =>
    (await recordEvidence(ledger, probeEvidence(path.join(cwd, 'collect.py'), onDay(day)), { key })).receipt.file;
  const [good, edited, foreign, cut] = [
    await sign(4, pair),
    await sign(3, pair),
    await sign(2, stranger.pair),
    await sign(1, pair),
  ];
  const trusted = [pair.publicKey];
  expect((await listReceipts(ledger, trusted)).receipts).toHaveLength(4);

  editPayload(edited, (payload) => payload.replace('guard held', 'guard broke'));
  truncateSync(cut, 10);
  const { receipts, damaged } = await listReceipts(ledger, trusted);
  expect(receipts.map(({ file, signature }) => [file, signature])).toEqual([
    [good, 'verified'],
    [edited, 'invalid'],
    [foreign, 'untrusted'],
  ]);
  expect(receipts[0]).toMatchObject({
    kind: 'probe',
    subject: 'collect.py',
    verdict: 'admitted',
    gateReason: 'guard-held',
  });
  expect(damaged).toMatchObject([{ file: cut }]);
  expect((await listReceipts(ledger, [])).receipts[0].signature).toBe('untrusted');
  expect(JSON.parse(decodeReceipt(good, trusted).payload)).toEqual(payloadOf(good));
  expect(decodeReceipt(edited, trusted)).toEqual({ verified: false, why: expect.stringContaining('edited') });
});

test("a stranger's receipt cannot claim to supersede a trusted one", async () => {
  const [{ cwd, pair }, stranger] = [await project(), await project()];
  const { receipt } = await recordEvidence(locateLedger(cwd), probeEvidence(path.join(cwd, 'collect.py')), {
    key: pair,
  });
  const forged = signReceipt(evidenceStatement(probeEvidence('collect.py'), receipt.id), stranger.pair);
  writeFiles(cwd, { '.gateproof/receipts/forged.json': forged.text });
  const { receipts } = await listReceipts(locateLedger(cwd), [pair.publicKey]);
  expect(receipts.map((summary) => summary.supersededBy)).toEqual([undefined, undefined]);
});

test('listing a large ledger lets other work run, and can be cancelled', async () => {
  const { cwd, pair } = await project();
  const signed = Array.from({ length: 1000 }, (_, index) =>
    signReceipt(evidenceStatement(probeEvidence(`${index}.py`)), pair),
  );
  writeFiles(cwd, Object.fromEntries(signed.map(({ id, text }) => [`.gateproof/receipts/${id}.json`, text])));
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await expect(listReceipts(locateLedger(cwd), [pair.publicKey], controller.signal)).rejects.toThrow('Cancelled');
  expect((await listReceipts(locateLedger(cwd), [pair.publicKey])).receipts).toHaveLength(1000);
});

test.each([
  ['a coverage-only red', LOGS.coverageOnly, 1, 'passed', 'coverage-gate'],
  ['a coverage-only red that cut a row of seven short', LOGS.coverageOnly, 7, 'indeterminate', 'coverage-gate'],
  ['a missing dependency', LOGS.missingDependency, 1, 'indeterminate', 'missing-dependency'],
])("a gate's receipt that called %s a failure is superseded", async (_, log, repeat, verdict, reason) => {
  const { cwd, key, pair } = await project();
  const [ledger, collector] = [locateLedger(cwd), path.join(cwd, 'collect.py')];
  const evidence = gateEvidence(collector, { log, exitCode: 1, outcome: 'failed', repeat, ...onDay(2) });
  const wrong = await recordEvidence(ledger, evidence, { key: pair, logs: [Buffer.from(log)] });
  const probe = await recordEvidence(ledger, probeEvidence(collector), { key: pair });

  const { kept, changed } = await regrade({ cwd, key });
  expect(kept).toEqual([probe.receipt.id]);
  expect(payloadOf(changed[0].receipt).predicate).toMatchObject({
    verdict,
    gate_reason: reason,
    supersedes: wrong.receipt.id,
  });
  expect((await regrade({ cwd, key })).changed).toEqual([]);
  const history = await readEvidenceHistory(ledger, collector);
  expect(history.evidence.map(({ gate }) => gate?.reason)).toEqual([reason, undefined]);
});

test('a regrade corrects the receipt of a forgotten gate, and does not bring its record back', async () => {
  const { cwd, key, pair } = await project();
  const [ledger, collector, log] = [locateLedger(cwd), path.join(cwd, 'collect.py'), LOGS.coverageOnly];
  const evidence = gateEvidence(collector, { log, exitCode: 1, outcome: 'failed', repeat: 1, ...onDay(2) });
  const { file } = await recordEvidence(ledger, evidence, { key: pair, logs: [Buffer.from(log)] });
  await forgetRecords([{ ledger, folder: path.dirname(file) }]);
  await recordEvidence(ledger, probeEvidence(collector));

  expect((await regrade({ cwd, key })).changed).toMatchObject([{ to: 'passed' }]);
  expect((await readEvidenceHistory(ledger, collector)).evidence.map(({ gate }) => gate)).toEqual([undefined]);
});
