import { expect, test } from 'vitest';
import { logMasker } from '../../../server/src/engine/run/log-mask';

const mask = logMasker(['/tmp']);

test.each([
  ['====== 3 passed in 0.05s ======', '===== 3 passed in 12.25s ====='],
  ['Ran 4 tests in 0.001s', 'Ran 4 tests in 0.020s'],
  ['ok (12 ms) at 2025-01-02T10:00:00.123Z', 'ok (7 ms) at 2025-01-03T11:02:09.001Z'],
  ['# duration_ms 51.25', '# duration_ms 48.1'],
  ["wrote '/tmp/pytest-of-me/pytest-1/out.json'", "wrote '/tmp/pytest-of-me/pytest-2/out.json'"],
])('%j agrees with %j', (first, second) => {
  expect(mask(first)).toBe(mask(second));
});

test.each([
  ['3 passed, 0 failed', '4 passed, 0 failed'],
  ['3 skipped', '4 skipped'],
  ['/tmp/a: ok', '/tmp/b: missing'],
  ['/srv/tmp/a', '/srv/tmp/b'],
])('%j differs from %j', (first, second) => {
  expect(mask(first)).not.toBe(mask(second));
});
