import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { resolveLinks } from '../../../server/src/host/files/paths';
import { scratch } from '../../support/folders';

test.for([0, 1, 2, 3, 4, 7, 8, 100, 3000])('links are resolved above %i missing folders', (depth) => {
  const root = scratch({ 'real/inner/keep': '' });
  symlinkSync('real/inner', path.join(root, 'link'));
  const missing = Array.from({ length: depth }, (_, level) => `d${level}`);
  expect(resolveLinks(path.join(root, 'link', ...missing))).toBe(path.join(root, 'real/inner', ...missing));
});

test('a path of which nothing exists stays as it is', () => {
  const file = path.resolve('/no-such-folder/a/b/c');
  expect(resolveLinks(file)).toBe(file);
});
