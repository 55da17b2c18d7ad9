import { chmodSync, chownSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { need } from '../../support/tools';
import { BOTH_USERS, IS_ROOT, machine, ORDINARY, ROOT, USER, withMounts } from './ways';

const FILES = { 'reports/june': '6', 'reports/old/may': '5', note: 'old' };
const quietly = (call: string) => `node -e "try { require('fs').${call} } catch {}"`;
const RENAME = quietly("renameSync('reports', 'kept')");

describe.for([...BOTH_USERS, { ...ORDINARY, kernel: '5.15.0' }])('as $user, kernel $kernel', (way) => {
  test('a folder is renamed as it really would be', async (context) => {
    const scripts = [RENAME, 'cat reports/june', 'rm reports/june; echo x > reports/old/may'];
    expect(await machine(context, way, FILES, 'ln -s june reports/latest').run(scripts)).toMatchObject([
      { summary: ['renamed reports to kept (4)'], faults: [] },
      { summary: [], stdoutTail: '6' },
      { summary: ['removed reports/june', 'modified reports/old/may'] },
    ]);
  });
});

describe('as an ordinary user', () => {
  test('a hidden failure is a fault where the run cannot be repeated, or the folder is too large to copy', async (context) => {
    const place = machine(context, ORDINARY, FILES, 'head -c 1M /dev/zero > reports/large');
    const runs = [{ script: RENAME, mayRepeat: false }, { script: RENAME, network: true }, RENAME];
    const failed = { changes: [], repeats: 0, faults: [{ code: 'EXDEV', path: 'reports' }] };
    expect(await place.run(runs, { writeLimitBytes: 4 * 1024 * 1024 })).toMatchObject([failed, failed, failed]);
  });

  test('a move that copes is no fault, and nor is what would really fail', async (context) => {
    const scripts = [{ script: 'mv reports kept', mayRepeat: false }, 'ln note /dev/shm/note; touch /sys/x; true'];
    expect(await machine(context, ORDINARY, FILES).run(scripts)).toMatchObject([{ faults: [] }, { faults: [] }]);
  });

  test('without strace, changes are listed, and every run has a fault', async (context) => {
    const place = machine(context, { ...ORDINARY, withoutStrace: true }, FILES);
    const faults = [{ detail: expect.stringContaining('Install strace') }];
    expect(await place.run(['true', 'rm note'])).toMatchObject([{ faults }, { summary: ['removed note'], faults }]);
  });

  test.runIf(IS_ROOT)("writes below root's folders and to shared files are seen, however deep", async (context) => {
    const place = machine(context, ORDINARY, { 'a/b/c/d/mine/data': '', 'a/shared': '', grouped: '' });
    for (const name of ['a', 'a/b', 'a/b/c', 'a/b/c/d', 'a/shared']) chownSync(place.at(`home/${name}`), 0, 0);
    chmodSync(place.at('home/a/shared'), 0o666);
    chownSync(place.at('home/grouped'), USER, 0);
    const script = 'for file in a/b/c/d/mine/data a/shared grouped; do echo x > $file; done 2>/dev/null; true';
    const [unmended, mended] = await place.run([{ script, mayRepeat: false }, script]);
    expect(unmended.faults.map(({ code }) => code)).toEqual(['EOVERFLOW', 'EOVERFLOW', 'EOVERFLOW']);
    expect(mended).toMatchObject({
      summary: ['modified a/b/c/d/mine/data', 'modified a/shared', 'modified grouped'],
      faults: [],
      repeats: 1,
    });
  });
});

test.runIf(IS_ROOT)('a hidden write that only a read-only mount stops is a fault', async (context) => {
  const place = machine(context, ROOT, { settings: '', mounted: '' });
  const wrapper = withMounts('mount --bind mounted settings', place.at('bin'));
  const [result] = await place.run(['{ echo x > settings; } 2>/dev/null; true'], {}, wrapper);
  expect(result).toMatchObject({ changes: [], faults: [{ code: 'EROFS', path: 'settings' }] });
});

test.for(BOTH_USERS)('as $user, a hidden change to an extended attribute is a fault', async (way, context) => {
  need(context, 'python3');
  const attribute = `python3 -c "import os; os.setxattr('note', 'user.tag', b'x')" 2>/dev/null; true`;
  expect(
    await machine(context, way, FILES).run([
      attribute,
      'cp -a reports copy; sed -i s/old/new/ note; cp -p note reports/june',
    ]),
  ).toMatchObject([
    { changes: [], faults: [{ code: 'EOPNOTSUPP', path: 'note' }] },
    { exitCode: 0, stderrTail: '', faults: [] },
  ]);
});

test('changes that cannot all be read are listed as far as they go, with a fault', async (context) => {
  const script = 'name=$(printf %0200d 0); for depth in {1..25}; do mkdir $name; cd $name; done';
  const [result] = await machine(context, ORDINARY).run([script]);
  expect([result.changes[0].kind, result.faults]).toMatchObject(['created', [{ code: 'ENAMETOOLONG' }]]);
});
