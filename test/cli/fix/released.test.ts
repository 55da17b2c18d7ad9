import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { FIXTURES, scratch } from '../../support/folders';

// Two patches, each judged before and after the parent's tests were run on patched code, and one claim of a batch.
// Users have receipts like these. If this test fails, mend the code, not the fixture.
test('fix receipts verify, and a regrade keeps those whose logs cannot answer the newer questions', () => {
  const cwd = scratch();
  cpSync(path.join(FIXTURES, 'released/fix-receipts-v1'), cwd, { recursive: true });
  // A regrade signs with our own key.
  gateproof(['receipts', 'keygen', '--key', 'own.pem'], { cwd });
  const flags = ['--ledger', 'ledger', '--public-key', 'key.pub', '--public-key', 'own.pem.pub', '--format', 'json'];
  const receipts = (...args: string[]) => gateproof(['receipts', ...args, ...flags], { cwd }).json;
  expect(receipts('verify')).toMatchObject({ verified: 5, failed: 0, damaged: [] });
  const { kept, changed } = receipts('regrade', '--key', 'own.pem');
  // The logs of one do answer: it changes an expectation, and leaves an old failure red.
  expect([kept.length, changed]).toMatchObject([4, [{ from: 'verified', gate_reason: 'failure-stays' }]]);
  expect(receipts('verify')).toMatchObject({ failed: 0, damaged: [] });
  expect(
    receipts('list')
      .receipts.filter((entry) => !entry.quarantined)
      .map((entry) => entry.gate_reason)
      .sort(),
  ).toEqual(['clean', 'failure-stays', 'test-rewritten', 'tests-pass-after-patch', 'tests-pass-after-patch']);
});
