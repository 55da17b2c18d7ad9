import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ensureKeyPair } from '../../server/src/host/ledger/keys';
import { COLLECTOR, record } from '../app/evidence/recorded';
import { gateproof } from '../support/cli';
import { scratch } from '../support/folders';

const report = (cwd: string, ...args: string[]) => gateproof(['report', '--out', 'page.html', ...args], { cwd });
const pageIn = (folder: string) => readFileSync(path.join(folder, 'page.html'), 'utf8');

test('it writes the page and says what is in it, whatever the verdicts are', async () => {
  const folder = scratch({ 'a-collect.py': COLLECTOR, 'b-collect.py': COLLECTOR, 'c-collect.py': COLLECTOR });
  await record(folder, 'a-collect.py', { fields: { verdict: 'refused', reason: 'wrote-bare' } });
  await record(folder, 'b-collect.py');
  writeFileSync(path.join(folder, 'b-collect.py'), 'edited');
  expect(report(folder)).toMatchObject({
    status: 0,
    stdout: 'Wrote page.html: 3 collectors (1 stale, 1 not probed), 0 receipts.\n',
    stderr: '',
  });
  expect(pageIn(folder)).toContain('needs --deploy');
  expect(pageIn(folder)).toMatch(/<noscript>.*a-collect\.py: refused.*b-collect\.py: stale: the collector changed/);
});

test("the page's paths name neither the project's place nor the home folder", async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  await record(folder, 'collect.py', { fields: { livePath: path.join(process.env.HOME, 'live.json') } });
  report(folder);
  expect(pageIn(folder)).not.toContain(folder);
  expect(pageIn(folder)).not.toContain(process.env.HOME);
  expect(pageIn(folder)).toContain('"livePath":"~/live.json"');
});

test('from a subfolder it reports the whole project', async () => {
  const folder = scratch({ 'gateproof.json': '{}', 'collect.py': COLLECTOR, 'docs/index.md': '' });
  await record(folder, 'collect.py');
  expect(report(path.join(folder, 'docs'), '--format', 'json').json.collectors).toMatchObject({ recorded: 1 });
});

test('--ledger and --public-key choose the ledger and whose signatures count', async () => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  await record(folder, 'collect.py', { ledger: 'kept', key: await ensureKeyPair(path.join(folder, 'ci.key')) });
  const json = (...args: string[]) => report(folder, '--ledger', 'kept', '--format', 'json', ...args).json;
  expect(json()).toEqual({
    version: 1,
    path: 'page.html',
    collectors: { total: 1, recorded: 1, stale: 0 },
    rehearsals: { total: 0, recorded: 0, stale: 0 },
    receipts: { total: 1, verified: 0, retracted: 0 },
    problems: [],
  });
  expect(json('--public-key', 'ci.key.pub').receipts.verified).toBe(1);
});

test('no evidence, or evidence that cannot be read, is undecided, and the page is still written', async () => {
  const folder = scratch({ 'a-collect.py': COLLECTOR, 'b-collect.py': COLLECTOR });
  expect(report(folder)).toMatchObject({ status: 3, stderr: expect.stringContaining('No evidence is recorded') });
  await record(folder, 'a-collect.py');
  writeFileSync((await record(folder, 'b-collect.py')).file, '');
  expect(report(folder)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Cannot read .gateproof/evidence'),
  });
  expect(pageIn(folder)).toContain('a-collect.py: admitted');
});

test.each([
  [['--ledger', 'nowhere'], 'The ledger nowhere does not exist.'],
  [['--ledger', 'collect.py'], 'is a file, not a folder'],
  [['--public-key', 'missing.pub'], 'missing.pub'],
  [['--out', 'no/such/page.html'], 'its folder does not exist'],
  [['--out', '.'], 'not a plain file'],
])('%j is bad usage', (args, message) => {
  const folder = scratch({ 'collect.py': COLLECTOR });
  expect(report(folder, ...args)).toMatchObject({ status: 64, stdout: '', stderr: expect.stringContaining(message) });
  expect(existsSync(path.join(folder, 'page.html'))).toBe(false);
});
