import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { gateproof, startGateproof } from '../../support/cli';
import { ROOT, scratch, writeFiles } from '../../support/folders';
import { commit, git, history, LAST_COMMIT, payloadOf, verifyLastCommit } from '../../support/history';
import { snapshot } from '../../support/snapshot';

const ONCE = ['--repeat', '1'];
const VERIFIED = 'verified tests-pass-after-patch patched';

// A home-made suite, which is far quicker than a real runner where the runner does not matter.
const SUITE = ['sh', 'selftest.sh'];
const suite = (condition = 'grep -q right answer') =>
  `if ${condition}; then echo '1 passed, 0 failed'; else echo '0 passed, 1 failed'; exit 1; fi\n`;
const BROKEN = { answer: 'wrong', 'selftest.sh': suite() };
const FIXED = { answer: 'right' };

test('a dirty work tree, its index and its hooks are left alone, from a subfolder too', () => {
  const repository = history(
    { 'sub dir/answer': 'wrong', 'sub dir/selftest.sh': suite() },
    { 'sub dir/answer': 'right' },
  );
  const marker = path.join(scratch(), 'hook-ran');
  writeFiles(repository, { 'sub dir/answer': 'staged', 'notes.txt': 'untracked' });
  git(repository, 'add', 'sub dir');
  writeFiles(repository, { 'sub dir/answer': 'edited', '.git/hooks/post-checkout': `#!/bin/sh\ntouch ${marker}\n` });
  chmodSync(path.join(repository, '.git/hooks/post-checkout'), 0o755);
  const home = scratch({ '.gitconfig': `[core]\nhooksPath = ${repository}/.git/hooks\n` });
  const status = git(repository, 'status', '--porcelain');
  const before = snapshot(repository);

  // A git hook that calls gateproof passes these on.
  const env = { HOME: home, TMPDIR: scratch(), GIT_INDEX_FILE: path.join(repository, '.git/index') };
  expect(verifyLastCommit(path.join(repository, 'sub dir'), SUITE, [], env).outcome).toBe(VERIFIED);
  const after = Object.entries(snapshot(repository)).filter(([name]) => !name.startsWith('sub dir/.gateproof/'));
  expect(Object.fromEntries(after)).toEqual(before);
  expect(git(repository, 'status', '--porcelain')).toBe(status);
  expect(existsSync(marker)).toBe(false);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('the receipt names both commits, and a stored patch that git can apply', () => {
  const repository = history(BROKEN, FIXED);
  const { json } = verifyLastCommit(repository, SUITE, ONCE);
  const { subject, predicate, predicateType } = payloadOf(path.join(repository, json.receipt));
  const patch = path.join(repository, `.gateproof/logs/${subject[0].digest.sha256}.patch`);
  expect(subject).toEqual([
    { name: 'fix.patch', digest: { sha256: createHash('sha256').update(readFileSync(patch)).digest('hex') } },
    { name: 'parent', digest: { gitCommit: git(repository, 'rev-parse', 'HEAD~1') } },
    { name: 'patched', digest: { gitCommit: git(repository, 'rev-parse', 'HEAD') } },
  ]);
  expect(predicateType).toBe('urn:gateproof:fix-verdict:v1');
  expect(predicate).toMatchObject({ command: SUITE, compared: 'whole-runs', supersedes: null });
  git(repository, 'apply', '--reverse', patch);
  expect(readFileSync(path.join(repository, 'answer'), 'utf8')).toBe('wrong');
});

test('a linked worktree of a shallow clone works, and its tests can use git', () => {
  const origin = history(
    {},
    { ...BROKEN, 'selftest.sh': suite('git log >/dev/null && git describe --tags && grep -q right answer') },
    FIXED,
  );
  const folder = scratch();
  git(folder, 'clone', '--depth', '2', `file://${origin}`, 'clone');
  git(path.join(folder, 'clone'), 'tag', '--annotate', '--message', 'First', 'v1', 'HEAD~1');
  git(path.join(folder, 'clone'), 'worktree', 'add', '--detach', '../linked');
  expect(verifyLastCommit(path.join(folder, 'linked'), SUITE, ONCE).outcome).toBe(VERIFIED);
});

test('a submodule is checked out at the commit that each revision names', () => {
  const library = history({ answer: 'wrong' });
  const repository = history({ 'selftest.sh': suite('grep -q right library/answer') });
  git(repository, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'library');
  commit(repository, {});
  commit(path.join(repository, 'library'), FIXED);
  commit(repository, {});
  expect(verifyLastCommit(repository, SUITE, ONCE).outcome).toBe(VERIFIED);
});

test('--tests names test files with unusual names, and the report asks for it', () => {
  const repository = history(
    { answer: 'wrong', 'selftest.sh': 'for file in checks/*; do . $file; done', 'checks/all.sh': suite('true') },
    { ...FIXED, 'checks/all.sh': suite() },
  );
  const without = gateproof([...LAST_COMMIT, '--', ...SUITE], { cwd: repository });
  expect(without.stdout).toMatch(/^indeterminate \(passes-at-parent\)[^]*name its file with `--tests`/);
  expect(verifyLastCommit(repository, SUITE, [...ONCE, '--tests', 'checks']).outcome).toBe(VERIFIED);
});

test('--setup prepares each checkout, and its failure is never a verdict', () => {
  const repository = history({ source: 'wrong', 'selftest.sh': suite() }, { source: 'right' });
  expect(verifyLastCommit(repository, SUITE, [...ONCE, '--setup', 'cp source answer']).outcome).toBe(VERIFIED);
  const failed = verifyLastCommit(repository, SUITE, ['--setup', 'echo 0 passed, 1 failed; exit 1']);
  expect(failed.outcome).toBe('indeterminate setup-failed parent');
  expect(failed.signed.runs.parent.passed).toBeNull();
  expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd: repository }).json.kept).toHaveLength(2);
});

test('a recorded environment that differs is drift', () => {
  const repository = history(BROKEN, FIXED);
  const recorded = verifyLastCommit(repository, SUITE, ONCE).signed.runs.parent.env_sha256;
  expect(verifyLastCommit(repository, SUITE, [...ONCE, '--environment', recorded]).outcome).toBe(VERIFIED);
  const other = verifyLastCommit(repository, SUITE, [...ONCE, '--environment', '0'.repeat(64)]);
  expect(other.outcome).toBe('indeterminate drift parent');
});

test("an npm workspace link leads to the checkout's package, and a setup cannot harm node_modules", () => {
  const repository = history(
    {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ workspaces: ['packages/*'], scripts: { test: 'node --test' } }),
      'packages/price/index.js': "exports.total = (a, b) => require('add')(a, -b);",
      'test/price.js':
        "require('node:test')('total', () => require('node:assert').equal(require('@shop/price').total(1, 2), 3));",
    },
    { 'packages/price/index.js': "exports.total = (a, b) => require('add')(a, b);" },
  );
  writeFiles(repository, { 'node_modules/add/index.js': 'module.exports = (a, b) => a + b;' });
  mkdirSync(path.join(repository, 'node_modules/@shop'));
  symlinkSync('../../packages/price', path.join(repository, 'node_modules/@shop/price'));
  const before = snapshot(path.join(repository, 'node_modules'));
  expect(verifyLastCommit(repository, ['npm', 'test'], ONCE).outcome).toBe(VERIFIED);
  const setup = ['--setup', 'echo "// built" >> node_modules/add/index.js'];
  expect(verifyLastCommit(repository, [process.execPath, '--test'], [...ONCE, '--no-isolate', ...setup]).outcome).toBe(
    VERIFIED,
  );
  expect(snapshot(path.join(repository, 'node_modules'))).toEqual(before);
});

test.for(['installed', 'linked from outside'])(
  "a package that is %s gets the checkout's workspace package, and cannot write to the user's",
  (how) => {
    const repository = history(
      {
        '.gitignore': 'node_modules\n',
        'packages/price/index.js': 'exports.total = (a, b) => a - b;',
        'test/price.js':
          "require('node:test')('total', () => require('node:assert').equal(require('cart').total(1, 2), 3));",
      },
      { 'packages/price/index.js': 'exports.total = (a, b) => a + b;' },
    );
    const modules = path.join(repository, 'node_modules');
    const cart = how === 'installed' ? path.join(modules, 'cart') : scratch();
    writeFiles(cart, {
      'index.js': "require('node:fs').appendFileSync(__filename, ' ');\nmodule.exports = require('price');",
    });
    for (const folder of [modules, path.join(cart, 'node_modules')]) mkdirSync(folder, { recursive: true });
    if (how !== 'installed') symlinkSync(cart, path.join(modules, 'cart'));
    const holder = how === 'installed' ? modules : path.join(cart, 'node_modules');
    symlinkSync(path.join(repository, 'packages/price'), path.join(holder, 'price'));
    const before = readFileSync(path.join(cart, 'index.js'), 'utf8');
    expect(verifyLastCommit(repository, [process.execPath, '--test'], [...ONCE, '--no-isolate']).outcome).toBe(
      VERIFIED,
    );
    expect(readFileSync(path.join(cart, 'index.js'), 'utf8')).toBe(before);
  },
);

test('Vitest behind npm test is compared test by test', () => {
  const tests = `import { expect, test } from 'vitest';\nimport { total } from './price.js';
    test('sums', () => expect(total(1, 2)).toBe(3));\ntest('zero', () => expect(total(0, 0)).toBe(0));`;
  const repository = history(
    {
      'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
      'src/price.js': 'export const total = (a, b) => a - b;',
      'src/price.test.js': tests,
    },
    { 'src/price.js': 'export const total = (a, b) => a + b;' },
  );
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(repository, 'node_modules'));
  const { outcome, signed } = verifyLastCommit(repository, ['npm', 'test'], ONCE);
  expect(outcome).toBe(VERIFIED);
  expect(signed).toMatchObject({ compared: 'tests', targets: ['src/price.test.js > sums'] });
});

test.for([[], ['--no-isolate']])('Ctrl-C ends the tests, removes the checkouts and signs nothing %j', async (flags) => {
  const temporary = scratch();
  const repository = history({ 'selftest.sh': 'while :; do : > "$TMPDIR/running"; sleep 0.05; done\n' }, FIXED);
  const { child, done } = startGateproof([...LAST_COMMIT, ...flags, '--', ...SUITE, temporary], {
    cwd: repository,
    env: { TMPDIR: temporary },
  });
  const isRunning = () =>
    readdirSync(temporary).some((name) => existsSync(`${temporary}/${name}/checkout/tmp/running`));
  await vi.waitFor(() => expect(isRunning()).toBe(true), { timeout: 30_000 });
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
  expect(execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' })).not.toContain(`selftest.sh ${temporary}`);
  expect(readdirSync(temporary)).toEqual([]);
  expect(existsSync(path.join(repository, '.gateproof/receipts'))).toBe(false);
});

test.for([
  [['no-such-runner'], []],
  [['no-such-runner'], ['--no-isolate']],
  [['sh', '-c', 'no-such-runner'], []],
  [SUITE, ['--setup', 'no-such-runner install']],
])('a program that is not installed is no failure of the patch, and its message is shown: %j', ([command, flags]) => {
  const { status, stdout } = gateproof([...LAST_COMMIT, ...flags, '--', ...command], { cwd: history(BROKEN, FIXED) });
  expect(status).toBe(3);
  expect(stdout).toMatch(/^indeterminate \((usage-error|setup-failed)\)[^]*no-such-runner.*(not found|No such file)/);
});

test.each([
  [['--parent', 'nowhere'], 'The parent revision nowhere is not a commit'],
  [['--patched', 'HEAD:answer'], 'The patched revision HEAD:answer is not a commit'],
  [['--tests', 'spec/**'], '--tests spec/** matches no file'],
  [['--code', 'src/**'], '--code src/** matches no file'],
  [['--jobs', '2'], '--jobs is for --batch'],
  [['--patch', 'fix.diff'], 'cannot be used with'],
  [['--key', 'absent.pem'], 'The key absent.pem does not exist'],
  [['--junit', '../report.xml'], '--junit takes a relative path'],
  [['--no-isolate', '--network'], '--read and --network need the sandbox'],
  [['--environment', 'abc'], '--environment takes a whole sha256'],
])('%j is refused before anything runs', (flags, message) => {
  const repository = history(BROKEN, FIXED);
  const { status, stderr } = gateproof([...LAST_COMMIT, ...flags, '--', ...SUITE], { cwd: repository });
  expect([status, stderr]).toEqual([64, expect.stringContaining(message)]);
  expect(existsSync(path.join(repository, '.gateproof'))).toBe(false);
});

test('outside a repository the error says so', () => {
  const { status, stderr } = gateproof([...LAST_COMMIT, '--', ...SUITE], { cwd: scratch() });
  expect([status, stderr]).toEqual([64, expect.stringContaining('inside a git work tree')]);
});
