import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { locateLedger } from '../../../server/src/app/ledger/locate';
import { readLatestEvidence } from '../../../server/src/app/ledger/read-evidence';
import { gateproof } from '../../support/cli';
import { FIXTURES, scratch } from '../../support/folders';
import { readLatestRehearsals } from '../../../server/src/app/ledger/rehearsals';

// Released versions wrote these ledgers, and users have ledgers like them. If a test here fails, mend the code, not the fixture.
function released(name = 'ledger-v1') {
  const cwd = scratch();
  cpSync(path.join(FIXTURES, 'released', name), cwd, { recursive: true });
  const flags = ['--ledger', 'ledger', '--public-key', 'key.pub', '--format', 'json'];
  return { cwd, receipts: (...args) => gateproof(['receipts', ...args, ...flags], { cwd }) };
}

test('a ledger of format 1 lists whole', () => {
  const { status, json } = released().receipts('list');
  expect(status).toBe(0);
  expect(
    json.receipts.map((entry) => `${entry.kind} ${entry.verdict} ${entry.gate_reason} ${entry.signature}`),
  ).toEqual([
    'fix verified coverage-gate verified',
    'record falsified null unsigned',
    'fix verified tests-pass-after-patch verified',
    'gate passed tests-pass verified',
    'probe refused wrote-bare verified',
  ]);
  expect(json.receipts[1]).toMatchObject({ quarantined: true, superseded_by: json.receipts[0].id });
});

test('it verifies, and regrades to the same verdicts', () => {
  const { receipts } = released();
  expect(receipts('verify').json).toMatchObject({ verified: 4, failed: 0, damaged: [] });
  const { status, json } = receipts('regrade');
  expect([status, json.kept.length, json.changed]).toEqual([0, 4, []]);
});

test('its evidence opens, with paths below wherever it now lies', async () => {
  const { cwd } = released();
  expect(await readLatestEvidence(locateLedger(cwd, 'ledger'))).toMatchObject({
    subjects: [
      { path: path.join(cwd, 'bin/collect-documented-only.py'), verdict: 'refused' },
      { path: path.join(cwd, 'bin/collect-guarded.py'), gate: { outcome: 'passed', repeat: 2 } },
    ],
    damaged: [],
  });
});

test('a ledger with held requests and marked hunks verifies, regrades and opens whole', async () => {
  const { cwd, receipts } = released('services-v1');
  expect(receipts('verify').json).toMatchObject({ verified: 3, failed: 0, damaged: [] });
  expect(receipts('regrade').json).toMatchObject({ changed: [] });
  const ledger = locateLedger(cwd, 'ledger');
  const [{ subjects }, { rehearsals }] = [await readLatestEvidence(ledger), await readLatestRehearsals(ledger)];
  const held = ({ requests }) => requests.filter(({ outcome }) => outcome === 'held');
  expect(held(subjects[0].gate.runs[0])).toMatchObject([{ summary: 'PUT /previews/7' }]);
  expect(held(rehearsals[0].runs[0])).toMatchObject([
    { cause: { path: path.join(cwd, 'api/prune-previews.py'), line: 13 } },
  ]);
});
