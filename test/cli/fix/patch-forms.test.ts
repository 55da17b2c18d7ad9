import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, gateproof } from '../../support/cli';
import { scratch, writeFiles } from '../../support/folders';
import { commit, git, history, payloadOf } from '../../support/history';
import { snapshot } from '../../support/snapshot';
import { need } from '../../support/tools';

// A shell suite in pytest's words is far quicker than a real runner, and the runner does not matter here.
const SUITE = `echo '=== short test summary info ==='; passed=0; failed=0
for file in tests/*; do
  if sh $file; then echo "PASSED a.py::\${file#*/}"; passed=$((passed + 1))
  else echo "FAILED a.py::\${file#*/} - assert 0"; failed=$((failed + 1)); fi
done
echo "$failed failed, $passed passed in 0.1s"; [ $failed = 0 ]
`;
const BROKEN = {
  answer: 'wrong\n',
  'selftest.sh': SUITE,
  'tests/right': 'grep -qx right answer\n',
  'tests/there': 'test -e answer\n',
};

const verify = (cwd: string, flags: string[] = [], input?: string | Uint8Array) =>
  gateproof(['verify-fix', '--repeat', '1', ...flags, '--', 'sh', 'selftest.sh'], { cwd, input });

/** The diff that these changes would make. */
function diffOf(repository: string, files, ...flags: string[]) {
  commit(repository, files);
  const diff = git(repository, 'diff', ...flags, 'HEAD~1');
  git(repository, 'reset', '--hard', 'HEAD~1');
  return `${diff}\n`;
}

describe('the working tree', () => {
  test('is judged with its untracked files, and the tree, index, stash and objects stay as they are', () => {
    const repository = history({
      ...BROKEN,
      '.gitignore': '.env\n',
      gone: '',
      'tests/right': 'grep -qx right new/*\n',
    });
    writeFiles(repository, { answer: 'stashed\n' });
    git(repository, 'stash');
    writeFiles(repository, { answer: 'staged\n' });
    git(repository, 'add', 'answer');
    rmSync(path.join(repository, 'gone'));
    writeFiles(repository, { answer: 'edited\n', 'new/a b': 'right\n', '.env': 'x', 'node_modules/a/index.js': '' });
    gateproof(['receipts', 'keygen', '--key', 'key.pem'], { cwd: repository });
    const before = snapshot(repository);

    const ledger = scratch();
    const { json } = verify(repository, ['--format', 'json', '--ledger', ledger, '--key', 'key.pem']);
    expect(json).toMatchObject({ verdict: 'verified', targets: ['a.py::right'] });
    expect(snapshot(repository)).toEqual(before);
    const { subject } = payloadOf(json.receipt);
    const patch = readFileSync(path.join(ledger, `logs/${subject[0].digest.sha256}.patch`), 'utf8');
    expect(patch.match(/(?<=^diff --git a\/).*(?= b\/)/gm)).toEqual(['answer', 'gone', 'new/a b']);
    git(repository, 'add', 'answer', 'gone', 'new');
    expect(subject[2]).toEqual({ name: 'patched', digest: { gitTree: git(repository, 'write-tree') } });
  });

  test('includes an edit inside a submodule', () => {
    const repository = history({ ...BROKEN, 'tests/right': 'grep -qx right library/answer\n' });
    git(repository, '-c', 'protocol.file.allow=always', 'submodule', 'add', history({ answer: 'wrong\n' }), 'library');
    commit(repository, {});
    writeFiles(repository, { 'library/answer': 'right\n' });
    expect(verify(repository).stdout).toMatch(/^verified/);
  });

  test('is no claim when it is clean, and an empty pair of commits mentions it when it is not', () => {
    const repository = history(BROKEN);
    expect(verify(repository)).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/empty-patch.*--parent HEAD~1/),
    });
    writeFiles(repository, { answer: 'right\n' });
    const { status, json } = verify(repository, ['--patched', 'HEAD', '--format', 'json']);
    expect([status, json.verdict, json.gate_reason]).toEqual([3, 'indeterminate', 'empty-patch']);
    expect(json.detail).toContain('uncommitted changes');
    expect(existsSync(path.join(repository, '.gateproof'))).toBe(false);
  });
});

describe('--patch', () => {
  test.for([
    ['without its last line end', [], (diff) => diff.trimEnd()],
    ['without prefixes', ['--no-prefix'], (diff) => diff],
    ['as PowerShell saves it', [], (diff) => Buffer.from(`\ufeff${diff.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ] as const)('takes a diff %s', ([, flags, save]) => {
    const repository = history(BROKEN);
    const diff = save(diffOf(repository, { answer: 'right\n' }, ...flags));
    expect(verify(repository, ['--patch', '-'], diff).stdout).toMatch(/^verified/);
  });

  test('names a diff that does not apply, and one that is not there', () => {
    const repository = history(BROKEN);
    writeFiles(repository, { 'fix.diff': diffOf(repository, { answer: 'right\n' }).replace('-wrong', '-other') });
    expect(verify(repository, ['--patch', 'fix.diff'])).toMatchObject({
      status: 64,
      stderr: expect.stringMatching(/does not apply to \w{8}. git says: patch failed: answer:1/),
    });
    expect(verify(repository, ['--patch', 'absent']).stderr).toContain('Cannot read the patch absent');
  });
});

describe('--batch', () => {
  const lines = (...claims) =>
    claims.map((claim) => (typeof claim === 'string' ? claim : JSON.stringify(claim))).join('\n');

  test('judges every line, in order, whatever is wrong with the others', () => {
    const repository = history({ ...BROKEN, 'tests/right': 'grep -qx wrong answer\n' });
    const right = diffOf(repository, { answer: 'right\n' });
    const claim = (id, fields) => ({
      instance_id: id,
      base_commit: git(repository, 'rev-parse', 'HEAD'),
      test_patch: testPatch,
      FAIL_TO_PASS: '["a.py::right"]',
      PASS_TO_PASS: ['a.py::there'],
      ...fields,
    });
    const testPatch = diffOf(repository, { 'tests/right': BROKEN['tests/right'] });
    const batch = lines(
      claim('right', { patch: right }),
      claim('own-tests', {
        model_patch: diffOf(repository, { answer: 'odd\n', 'tests/right': 'true\n' }),
        patch: right,
      }),
      '{"instance_id": "cut',
      claim('stale', { model_patch: right.replace('-wrong', '-other') }),
      claim('gave-up', { model_patch: null, patch: right }),
      claim('elsewhere', { model_patch: right, base_commit: 'f'.repeat(40) }),
      claim('guard-gone', { model_patch: right, PASS_TO_PASS: ['a.py::gone'] }),
    );
    const { status, json, stderr } = verify(repository, ['--batch', '-', '--jobs', '3', '--format', 'json'], batch);
    expect(json.fixes.map((fix) => `${fix.id}: ${fix.verdict} ${fix.gate_reason} ${fix.receipt !== null}`)).toEqual([
      'right: verified tests-pass-after-patch true',
      'own-tests: falsified clean true',
      'line 3: indeterminate bad-claim false',
      'stale: indeterminate patch-does-not-apply false',
      'gave-up: indeterminate empty-patch false',
      'elsewhere: indeterminate bad-claim false',
      'guard-gone: indeterminate target-not-run true',
    ]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('[7/7] ')]);
    expect(git(repository, 'status', '--porcelain')).toBe('');
    const regraded = gateproof(['receipts', 'regrade', '--format', 'json'], { cwd: repository }).json;
    expect([regraded.kept.length, regraded.changed]).toEqual([3, []]);
  });

  /** In a network of its own, where no other test's port is seen. */
  const twoJobs = (context, cwd: string, input: string, ...rest: string[]) => {
    const apart = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', process.execPath, CLI, 'verify-fix'];
    const flags = ['--batch', '-', '--parent', 'HEAD', '--jobs', '2', '--repeat', '1', '--no-isolate'];
    return spawnSync(need(context, 'bubblewrap'), [...apart, ...flags, ...rest], {
      cwd,
      input,
      encoding: 'utf8',
      timeout: 60_000,
    });
  };

  test('without a sandbox, claims whose tests share a port are judged one by one', (context) => {
    // A server that finds its port taken stays quiet, and the test then asks the other claim's.
    const suite = `const net = require('net');
net.createServer((socket) => socket.end(require('fs').readFileSync('answer'))).on('error', () => {}).listen(8000, '127.0.0.1');
setTimeout(() => net.connect(8000, '127.0.0.1').on('data', (answer) => setTimeout(() => {
  const isRight = String(answer).trim() === 'right';
  console.log(isRight ? '1 passed, 0 failed' : '0 passed, 1 failed');
  process.exit(isRight ? 0 : 1);
}, 200)), 200);`;
    const repository = history({ answer: 'wrong\n', 'selftest.js': suite });
    const claims = ['right', 'worse'].map((id) => ({
      instance_id: id,
      patch: diffOf(repository, { answer: `${id}\n` }),
    }));
    const { stdout, stderr } = twoJobs(context, repository, lines(...claims), '--', 'node', 'selftest.js');
    expect(stdout).toMatch(/^right +verified .*\nworse +falsified /m);
    expect(stderr).toContain('one by one');
    expect(gateproof(['receipts', 'regrade', '--format', 'json'], { cwd: repository }).json.kept).toHaveLength(2);
  });

  test('--jobs runs claims at the same time, and a table closes the output', (context) => {
    const meeting = scratch();
    // Each run waits until it has seen another checkout's, which a sandbox would hide.
    const wait = `touch ${meeting}/$(pwd | cksum | tr -d ' '); until [ $(ls ${meeting} | wc -l) -ge 2 ]; do sleep 0.05; done\n`;
    const repository = history({ ...BROKEN, 'tests/there': wait });
    const patch = diffOf(repository, { answer: 'right\n' });
    const batch = lines({ instance_id: 'a', patch }, { instance_id: 'b\x1b', patch }, { instance_id: 'c' });
    const { status, stdout } = twoJobs(context, repository, batch, '--', 'sh', 'selftest.sh');
    expect(stdout.replace(/\w{20}\.json/g, 'ID.json').split('\n')).toEqual([
      'claim  verdict        reason                  receipt',
      'a      verified       tests-pass-after-patch  .gateproof/receipts/ID.json',
      'b\\x1b  verified       tests-pass-after-patch  .gateproof/receipts/ID.json',
      'c      indeterminate  bad-claim               -',
      '',
      'c (line 3): The line cannot be read: it has neither model_patch nor patch.',
      '',
      '2 verified, 0 falsified, 1 indeterminate.',
      '',
    ]);
    expect(status).toBe(3);
  });

  test('a file without claims is no pass, and a JSON list is refused with the form that is wanted', () => {
    const repository = history(BROKEN);
    expect(verify(repository, ['--batch', '-'], '\n').status).toBe(3);
    expect(verify(repository, ['--batch', '-'], '[\n  {}\n]').stderr).toContain('one JSON object a line');
  });
});
