import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  copyFileSync,
  cpSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { ROOT, scratch } from '../../support/folders';
import { history, payloadOf } from '../../support/history';
import { catches, editPayload, FROM_RECORDS, project } from '../../support/ledger';
import { snapshot } from '../../support/snapshot';
import { need } from '../../support/tools';

async function signedLedger() {
  const made = await project(catches(2));
  const [{ receipt, quarantine }] = made.receipts(...FROM_RECORDS).json.changed;
  const file = path.join(made.cwd, receipt);
  const log = path.join(made.ledger, `logs/${payloadOf(file).predicate.runs.patched.log_sha256}.log`);
  return { ...made, file, log, quarantine: path.join(made.cwd, quarantine) };
}

const editReason = (payload) => payload.replace('"gate_reason":"coverage-gate"', '"gate_reason":"clean"');

test.each([
  ['an edited gate_reason', ({ file }) => editPayload(file, editReason), /edited after signing/],
  ['an altered log', ({ log }) => appendFileSync(log, ' '), /its log \.gateproof\/logs\/\w{64}\.log was altered/],
  ['a missing log', ({ log }) => rmSync(log), /is missing/],
  ['a receipt that is cut short', ({ file }) => truncateSync(file, 200), /cut short/],
  ['a receipt past the size limit', ({ file }) => truncateSync(file, 17 << 20), /larger than the limit of 16 MB/],
])('%s fails verification by name, and the other receipt still holds', async (_, harm, problem) => {
  const made = await signedLedger();
  harm(made);
  const { status, json } = made.receipts('verify');
  expect([status, json.verified]).toEqual([1, 1]);
  expect(json.receipts.filter((receipt) => !receipt.verified)).toMatchObject([
    { path: path.relative(made.cwd, made.file), problems: [expect.stringMatching(problem)] },
  ]);
});

test('only the given keys are trusted, not even the default one', async () => {
  const [cwd, home, other] = [scratch(catches(1)), scratch(), await project()];
  const run = (...args) => gateproof(['receipts', ...args], { cwd, env: { HOME: home } });
  run(...FROM_RECORDS);
  const own = path.join(home, '.config/gateproof/signing-key.pem');
  expect(run('verify')).toMatchObject({ status: 64, stderr: expect.stringContaining('--public-key') });
  const wrong = run('verify', '--public-key', `${other.key}.pub`);
  expect(wrong).toMatchObject({ status: 1, stdout: expect.stringContaining('not made by a trusted key') });
  expect(run('verify', '--public-key', `${other.key}.pub`, '--public-key', `${own}.pub`).status).toBe(0);
  expect(run('verify', '--public-key', own)).toMatchObject({
    status: 64,
    stderr: expect.stringContaining('is a private key'),
  });
  expect(statSync(own).mode & 0o777).toBe(0o600);
  expect(JSON.stringify(Object.keys(snapshot(cwd)))).not.toContain('.pem');
});

test("a named receipt is checked against its own ledger's logs, and says so when it has none", async () => {
  const { key, file, log } = await signedLedger();
  const cwd = scratch();
  const verify = (name) => gateproof(['receipts', 'verify', name, '--public-key', `${key}.pub`], { cwd });
  copyFileSync(file, path.join(cwd, 'copy.json'));
  appendFileSync(log, ' ');
  expect(verify(file).status).toBe(1);
  expect(verify('copy.json')).toMatchObject({ status: 0, stdout: expect.stringContaining('signature only') });
  expect(verify('absent.json').status).toBe(64);
});

test('the quarantine is checked too: its evidence, and that something supersedes each entry', async () => {
  const { receipts, log, quarantine } = await signedLedger();
  cpSync(quarantine, `${quarantine}-planted`, { recursive: true });
  appendFileSync(path.join(quarantine, path.basename(log)), ' ');
  const { status, json } = receipts('verify');
  expect(status).toBe(1);
  expect(json.damaged.map(({ why }) => why)).toEqual([
    expect.stringContaining('altered'),
    'no trusted receipt supersedes it',
  ]);
});

test('an empty ledger verifies nothing, and one that is named must exist', async () => {
  const { receipts } = await project();
  expect([receipts('verify').status, receipts('verify', '--ledger', 'absent').status]).toEqual([3, 64]);
});

test("the manual's openssl check accepts a receipt, and refuses an edit and another key", async (context) => {
  need(context, 'openssl');
  need(context, 'jq');
  const blocks = readFileSync(path.join(ROOT, 'docs/receipts.md'), 'utf8').split('```');
  const script = blocks.find((block) => block.includes('openssl pkeyutl')).replace(/^sh\n/, '');
  const [{ file, key }, other] = [await signedLedger(), await project()];
  const check = (publicKey) => {
    const cwd = scratch({ 'receipt.json': readFileSync(file), 'key.pub': readFileSync(`${publicKey}.pub`) });
    return spawnSync('sh', ['-e', '-c', script], { cwd }).status;
  };
  expect([check(key), check(other.key)]).toEqual([0, 1]);
  editPayload(file, editReason);
  expect(check(key)).toBe(1);
});

test('keygen writes a pair that openssl reads, prints no secret, and replaces nothing', (context) => {
  const cwd = history({});
  const made = gateproof(['receipts', 'keygen', '--key', 'keys/a.pem'], { cwd });
  const key = path.join(cwd, 'keys/a.pem');
  const [header, secret] = readFileSync(key, 'utf8').split('\n');
  expect([made.status, header, statSync(key).mode & 0o777]).toEqual([0, '-----BEGIN PRIVATE KEY-----', 0o600]);
  expect(made.stdout + made.stderr).not.toContain(secret);
  expect(made.stderr).toContain('lies in a git work tree');
  const derived = spawnSync(need(context, 'openssl'), ['pkey', '-in', key, '-pubout'], { encoding: 'utf8' });
  expect(derived.stdout).toBe(readFileSync(`${key}.pub`, 'utf8'));

  const before = snapshot(path.join(cwd, 'keys'));
  expect(Object.keys(before)).toEqual(['a.pem', 'a.pem.pub']);
  expect(gateproof(['receipts', 'keygen', '--key', 'keys/a.pem'], { cwd }).status).toBe(64);
  expect(snapshot(path.join(cwd, 'keys'))).toEqual(before);
});

test('a damaged key is named, never quoted and never replaced', async () => {
  const { key, receipts } = await project(catches(1));
  const damaged = readFileSync(key, 'utf8').slice(0, 60);
  writeFileSync(key, damaged);
  const { status, stderr } = receipts(...FROM_RECORDS);
  expect([status, readFileSync(key, 'utf8')]).toEqual([64, damaged]);
  expect(stderr).toBe(`gateproof: ${key} is not an unencrypted Ed25519 private key in PEM form.\n`);
});

test.each([['list'], ['verify'], ['regrade'], FROM_RECORDS])(
  '%s refuses a ledger of a newer format',
  async (...args) => {
    const { ledger, receipts } = await project({ ...catches(1), '.gateproof/ledger.json': '{ "format": 2 }' });
    expect(receipts(...args)).toMatchObject({ status: 64, stderr: expect.stringContaining('has format 2') });
    expect(Object.keys(snapshot(ledger))).toEqual(['ledger.json']);
  },
);
