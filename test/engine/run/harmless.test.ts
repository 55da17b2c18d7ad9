import { execFileSync } from 'node:child_process';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Change, ChangeKind } from '../../../server/src/engine/run/effects';
import { stagesTheSame } from '../../../server/src/engine/run/git-index';
import { sortChanges, type Surroundings } from '../../../server/src/engine/run/harmless';
import { scratch } from '../../support/folders';

/** From "created /a/b/ 12": a folder ends in a slash, and the size is optional. */
function change(line: string): Change {
  const [kind, name, bytes = '5'] = line.split(' ') as [ChangeKind, string, string?];
  const state = { type: name.endsWith('/') ? 'folder' : 'file', bytes: Number(bytes), mode: 0, mtimeNs: '0' } as const;
  const sides = { ...(kind !== 'created' && { before: state }), ...(kind !== 'removed' && { after: state }) };
  return { kind, path: name.replace(/\/$/, ''), ...sides };
}

function sorted(lines: string[], more: Partial<Surroundings> = {}) {
  return sortChanges(lines.map(change), {
    home: '/h',
    cwd: '/h/w',
    cacheHomes: ['/h/.cache'],
    temporaryFolders: ['/tmp'],
    ...more,
  });
}

test.each([
  ['created /h/w/lib/__pycache__/a.pyc', 'cache'],
  ['modified /h/.cache/black/cache.pickle', 'cache'],
  ['created /h/w/target/.rustc_info.json', 'cache'],
  ['removed /h/.npm/_logs/old.log', 'cache'],
  ['created /h/.cache/mailer/handled', 'cache'],
  ['modified /h/w/.git/FETCH_HEAD', 'git-refresh'],
  ['created /tmp/tmp.x1', 'temporary'],
  ['removed /tmp/pytest-of-ann/pytest-1/', 'temporary'],
  ['touched /h/w/.git/objects/ab/cdef', 'git-refresh'],
  ['created /h/a.db-shm 32768', 'sqlite'],
  ['created /h/a.db-wal 0', 'sqlite'],
])('%s is harmless', (line, why) => {
  expect(sorted([line])).toMatchObject({ changes: [], harmless: [{ why }] });
});

test.each([
  'removed /h/.cache/tiles/9.dat',
  'mode /h/.cache/tool/run',
  'modified /h/.cache/mailer/handled',
  'modified /h/.cache/huggingface/token',
  'created /h/w/run.log',
  'created /h/empty/',
  'created /h/.cachet',
  'modified /tmp/notes.txt',
  'created /tmp/existing/report.txt',
  'created /h/a.db-wal 4152',
  'removed /h/a.db-wal 4152',
  'created /h/notes-shm 12',
  'modified /h/w/.git/index',
  'touched /h/w/.git/HEAD',
])('%s counts', (line) => {
  expect(sorted([line])).toMatchObject({ changes: [{ path: change(line).path }], harmless: [] });
});

test.each(['/tmp', '/tmp/job', '/h/.cache/job', '/h/__pycache__/job'])('work in %s is judged like any other', (cwd) => {
  expect(sorted([`created ${cwd}/out.txt`], { cwd }).changes).toHaveLength(1);
});

test('a new folder is harmless only when all that it holds is', () => {
  const cache = ['created /h/w/a/', 'created /h/w/a/__pycache__/', 'created /h/w/a/__pycache__/m.pyc'];
  expect(sorted(cache)).toMatchObject({ changes: [], harmless: [{ path: '/h/w/a', entries: 2 }] });
  expect(sorted([...cache, 'created /h/w/a/m.py'])).toMatchObject({
    changes: [{ path: '/h/w/a', entries: 1, inside: [{ path: '/h/w/a/m.py' }] }],
    harmless: [{ path: '/h/w/a/__pycache__', entries: 1 }],
  });
});

test('a removed folder is one change, also beside a name that sorts between it and its entries', () => {
  const { changes } = sorted(['removed /h/d/e/f', 'removed /h/d.txt', 'removed /h/d/', 'removed /h/d/e/']);
  expect(changes.map((each) => [each.path, each.entries])).toEqual([
    ['/h/d', 2],
    ['/h/d.txt', undefined],
  ]);
});

test('a new git object is harmless until something can lead to it', () => {
  const object = ['created /h/w/.git/objects/ab/', 'created /h/w/.git/objects/ab/cdef'];
  expect(sorted(object).changes).toEqual([]);
  expect(sorted([...object, 'created /h/w/.git/refs/stash']).changes).toHaveLength(2);
});

test('a move is allowed only when both of its ends are', () => {
  const surroundings = {
    home: '/h',
    cwd: '/h',
    cacheHomes: [],
    temporaryFolders: [],
    isAllowed: (file: string) => /logs/.test(file),
  };
  const moved = (from: string) => sortChanges([{ ...change('renamed /h/logs/a'), from }], surroundings).changes;
  expect([moved('/h/logs/b').length, moved('/h/data').length]).toEqual([0, 1]);
});

describe.each([
  ['sha1', '2'],
  ['sha1', '4'],
  ['sha256', '2'],
])("git's index with %s, version %s", (format, version) => {
  test('is the same after a refresh, and not after staging', () => {
    const cwd = scratch({ 'a.txt': 'a\n', 'deep/a-long-name.txt': 'b\n', 'deep/b.txt': 'c\n' });
    const git = (line: string) => {
      execFileSync('git', line.split(' '), { cwd });
      return readFileSync(path.join(cwd, '.git/index'));
    };
    execFileSync('git', ['init', '-q', `--object-format=${format}`], { cwd });
    git('add .');
    const before = git(`update-index --index-version ${version}`);
    utimesSync(path.join(cwd, 'deep/b.txt'), 1000, 1000);
    const refreshed = git('update-index --refresh');
    expect([refreshed.equals(before), stagesTheSame(before, refreshed)]).toEqual([false, true]);
    expect(stagesTheSame(before, git('update-index --chmod=+x a.txt'))).toBe(false);
    git('update-index --chmod=-x a.txt');
    writeFileSync(path.join(cwd, 'deep/b.txt'), 'd\n');
    expect(stagesTheSame(before, git('add deep'))).toBe(false);
    expect(stagesTheSame(before, before.subarray(0, 70))).toBe(false);
  });
});
