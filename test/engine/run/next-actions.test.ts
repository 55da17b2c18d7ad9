import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { allowAction, flagsFor, globFor, serviceActions } from '../../../server/src/engine/run/next-actions';

test.each([
  ['logs/rotate-20261231-111641.log', 'logs/rotate-20270101-000502.log', 'logs/rotate.conf'],
  ['backups/2026-12-31T11:16:41Z/db.sql', 'backups/2027-01-01T00:00:07Z/db.sql', 'backups/latest/other.sql'],
  ['out/run.4711.pid', 'out/run.12.pid', 'out/run.log'],
  ['out/tmp.k7Qp2Lm9Xw', 'out/tmp.abcdefghij', 'out/data'],
  ['out/3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b.json', 'out/aa11bb22-cdef-4abc-beef-0123456789ab.json', 'out/a.txt'],
  ['~/.config/tool/state[1].json', '~/.config/tool/state[1].json', '~/.config/tool/state1.json'],
  ['db.sql.sha256', 'db.sql.sha256', 'db.sql.share'],
  ['out/work_o61lu7lz', 'out/work_ab_cdefg', 'out/data'],
  ['out/s-0edaae', 'out/s-91bc07', 'out/t-1'],
  ['out/r Fri Jan  1 07:23:58 UTC 2027.txt', 'out/r Wed Feb 17 00:00:01 UTC 2027.txt', 'out/r.txt'],
  ['db-31-Dec-2026.sql', 'db-01-Jan-2027.sql', 'db.sql'],
  ['db-Monday.sql', 'db-Friday.sql', 'db.sql'],
  ['20261231', '20270101', 'src'],
])('the glob for %s fits %s, and not %s', (path, next, other) => {
  const matches = picomatch(globFor(path), { dot: true });
  expect([path, next, other].map((each) => matches(each))).toEqual([true, true, false]);
});

test('a crowded folder gets one glob, and the project itself never does', () => {
  const flags = (...paths) =>
    flagsFor(
      allowAction(
        paths.map((path) => ({ path, kind: 'created' })),
        String,
      ),
    );
  expect(flags('out/a', 'out/b', 'out/c', 'out/d', 'run.log')).toBe("--allow 'out/**' --allow run.log");
  expect(flags('a', 'b', 'c', 'd')).toBe('--allow a --allow b --allow c --allow d');
  expect(flags('out/a.log', 'out/b.log', 'out/c.log', 'out/d.csv')).toBe("--allow 'out/*.log' --allow 'out/*.csv'");
});

test('a blocked read asks for --read, and traffic that cannot be read for --connect', () => {
  const blocked = (service, effect) => ({ service, summary: '', outcome: 'blocked', effect });
  const requests = [blocked('api:443', 'reads'), blocked('api:443', 'reads'), blocked('db:3306', 'unknown')];
  expect(flagsFor(serviceActions({ requests }))).toBe('--read api:443 --connect db:3306');
});
