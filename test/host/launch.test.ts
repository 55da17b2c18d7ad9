import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROSE_SCRIPT } from '../support/check';
import { CLI } from '../support/cli';
import { scratch } from '../support/folders';

test("V8 accepts the build's code cache", () => {
  const report = 'console.error(require(process.argv[1]).script.cachedDataRejected)';
  expect(spawnSync(process.execPath, ['--eval', report, CLI, 'explain'], { encoding: 'utf8' }).stderr).toBe('false\n');
});

test.each([
  ['absent', (file: string) => rmSync(file)],
  ['not one', (file: string) => writeFileSync(file, 'garbage')],
])('the command runs when the cache is %s', (_name, spoil) => {
  const cwd = scratch({ 'a.sh': PROSE_SCRIPT });
  cpSync(path.dirname(CLI), path.join(cwd, 'dist'), { recursive: true });
  spoil(
    path.join(
      cwd,
      'dist',
      readdirSync(path.join(cwd, 'dist')).find((name) => name.endsWith('.cache'))!,
    ),
  );
  const { status, stdout } = spawnSync(process.execPath, ['dist/cli.js', 'check', 'a.sh'], { cwd, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining('backtick-runs') });
});
