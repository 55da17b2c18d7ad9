import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import path from 'node:path';
import { dsse } from '@sigstore/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRecords } from '../../../server/src/engine/ledger/records';
import { PAYLOAD_TYPE, signedBytes } from '../../../server/src/engine/ledger/receipt/envelope';
import { evidenceStatement } from '../../../server/src/engine/ledger/receipt/evidence-statement';
import { keyPairOf } from '../../../server/src/engine/ledger/receipt/keys';
import { inspectReceipt, verifyReceipt } from '../../../server/src/engine/ledger/receipt/read';
import { signReceipt } from '../../../server/src/engine/ledger/receipt/sign';
import { probeEvidence } from '../../support/stored-evidence';
import { ROOT, scratch } from '../../support/folders';

const newKey = () => keyPairOf(generateKeyPairSync('ed25519').privateKey);
const key = newKey();
const sign = (detail) => signReceipt(evidenceStatement(probeEvidence('collect.py', { detail })), key);
const verify = (envelope) => verifyReceipt(Buffer.from(JSON.stringify(envelope)), [key.publicKey]);
const anyText = fc.string({ unit: 'binary' });

test('the signed bytes are those that @sigstore/core gives', () => {
  const agree = (text) => {
    const payload = Buffer.from(text);
    expect(signedBytes(payload)).toEqual(dsse.preAuthEncoding(PAYLOAD_TYPE, payload));
  };
  fc.assert(fc.property(anyText, agree), { seed: 1 });
});

test('any text survives signing, in either base64 alphabet and whatever the key id says', () => {
  const survives = (detail) => {
    const { id, text } = sign(detail);
    const { payload, signatures } = JSON.parse(text);
    const urlSafe = (digits) => Buffer.from(digits, 'base64').toString('base64url');
    const respelt = {
      payloadType: PAYLOAD_TYPE,
      payload: urlSafe(payload),
      signatures: [{ sig: urlSafe(signatures[0].sig) }],
    };
    for (const envelope of [JSON.parse(text), respelt]) {
      expect(verify(envelope).value).toMatchObject({ id, statement: { predicate: { detail } } });
    }
  };
  fc.assert(fc.property(anyText, survives), { seed: 2 });
});

test('no change to a byte gives a verified receipt that says something else', () => {
  const { id, text } = sign('Held.');
  const holds = (at, byte) => {
    const bytes = Buffer.from(text);
    bytes[at] = byte;
    const receipt = verifyReceipt(bytes, [key.publicKey]);
    return !receipt.ok || receipt.value.id === id;
  };
  fc.assert(fc.property(fc.nat(text.length - 1), fc.nat(255), holds), { seed: 3, numRuns: 2000 });
});

test('whatever stands in an envelope, the answer is words and never a crash', () => {
  const good = JSON.parse(sign('Held.').text);
  const encoded = fc.json().map((json) => Buffer.from(json).toString('base64'));
  const value = fc.oneof(fc.jsonValue(), encoded, fc.array(fc.record({ sig: encoded, keyid: fc.jsonValue() })));
  const refused = (field, replacement, bytes) => {
    expect(verify({ ...good, [field]: replacement }).problem).toBeTypeOf('string');
    expect(inspectReceipt(bytes, [key.publicKey]).problem).toBeTypeOf('string');
  };
  fc.assert(fc.property(fc.constantFrom(...Object.keys(good)), value, fc.uint8Array(), refused), {
    seed: 4,
    numRuns: 1000,
  });
});

test('whatever stands in a records file, each line is a whole record or words', () => {
  const run = { log: 'a.log', exitCode: 1 };
  const good = { id: 'a', verdict: 'falsified', parent: run, patched: run, targets: ['t'] };
  const damaged = fc.tuple(fc.constantFrom(...Object.keys(good)), fc.jsonValue());
  const line = fc.oneof(
    anyText,
    fc.json(),
    damaged.map(([field, value]) => JSON.stringify({ ...good, [field]: value })),
  );
  const sound = (lines) => {
    const parsed = parseRecords([JSON.stringify(good), ...lines].join('\n'));
    const records = parsed.flatMap(({ record }) => (record.ok ? record.value : []));
    expect(records[0]).toEqual(good);
    for (const record of records) expect(record).toMatchObject({ id: expect.any(String), parent: run, patched: run });
    expect(new Set(records.map((record) => record.id)).size).toBe(records.length);
  };
  fc.assert(fc.property(fc.array(line), sound), { seed: 5, numRuns: 500 });
});

test('a receipt past the size limit is not signed', () => {
  expect(() => sign('x'.repeat(7 << 20))).toThrow('limit of 16 MB');
});

test("the signer's type takes what the gate produced, and nothing else", () => {
  const source = (name) => JSON.stringify(path.join(ROOT, 'server/src/engine/ledger/receipt', name));
  const lines = [
    `import { fixStatement, type FixClaim, type FixPredicate, type ObservedRun } from ${source('fix-statement')};`,
    `import type { KeyPair } from ${source('keys')};`,
    `import { signReceipt } from ${source('sign')};`,
    `import type { Statement } from ${source('statement')};`,
    'declare const key: KeyPair, claim: FixClaim, runs: ObservedRun[], byHand: Statement<FixPredicate>;',
    'const judged = fixStatement(claim, runs);',
    'signReceipt(judged, key);',
    'signReceipt(byHand, key);',
    "signReceipt({ ...judged, predicate: { ...judged.predicate, verdict: 'falsified' } }, key);",
    "judged.predicate.verdict = 'falsified';",
  ];
  const compilerOptions = { types: ['node'], typeRoots: [path.join(ROOT, 'node_modules/@types')] };
  const config = { extends: path.join(ROOT, 'tsconfig.json'), compilerOptions, include: ['caller.ts'] };
  const cwd = scratch({ 'caller.ts': lines.join('\n'), 'tsconfig.json': JSON.stringify(config) });
  const { stdout } = spawnSync(path.join(ROOT, 'node_modules/.bin/tsc'), ['--pretty', 'false'], {
    cwd,
    encoding: 'utf8',
  });
  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(['caller.ts(8', 'caller.ts(9', 'caller.ts(10']);
});
