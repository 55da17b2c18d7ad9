import path from 'node:path';
import { expect, test } from 'vitest';
import { suiteDigest, suiteFiles } from '../../../server/src/app/evidence/suite-files';
import { scratch } from '../../support/folders';

const FILES = ['app.py', 'package.json', 'test_top.py', 'tests/conftest.py', 'tests/out.log', 'tests/unit/test_a.py'];

test.each([
  ['pytest', 'test_top.py tests/conftest.py tests/unit/test_a.py'],
  ['pytest tests/unit', 'tests/unit/test_a.py'],
  ['pytest test_top.py tests/unit/test_a.py::test_one', 'test_top.py tests/unit/test_a.py'],
  ['npm test', 'package.json test_top.py tests/conftest.py tests/unit/test_a.py'],
])('`%s` rests on %s', async (command, expected) => {
  const cwd = scratch(Object.fromEntries(FILES.map((name) => [name, name])));
  const files = await suiteFiles({ command: command.split(' '), cwd });
  expect(files.map((file) => path.relative(cwd, file.path)).sort()).toEqual(expected.split(' '));
});

test.each([
  ['python3 -m pytest tests', 'conftest.py pyproject.toml pytest.ini'],
  ['.venv/bin/pytest tests', 'conftest.py pyproject.toml pytest.ini'],
  ['npx vitest run tests', 'vitest.config.ts'],
  ['prove tests', ''],
])("`%s` also rests on its runner's settings: %s", async (command, expected) => {
  const names = ['conftest.py', 'pyproject.toml', 'pytest.ini', 'vitest.config.ts', 'tests/out.log'];
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, name])));
  const files = await suiteFiles({ command: command.split(' '), cwd });
  expect(
    files
      .map((file) => path.relative(cwd, file.path))
      .sort()
      .join(' '),
  ).toBe(expected);
});

test('different tests under one command are different suites, wherever the project lies', async () => {
  const digestWith = async (files: Record<string, string>) => {
    const suite = { command: ['pytest'], cwd: scratch(files) };
    return suiteDigest(suite, await suiteFiles(suite));
  };
  const one = await digestWith({ 'test_a.py': 'a' });
  expect(await digestWith({ 'test_a.py': 'a', 'notes.txt': '' })).toBe(one);
  for (const other of [{ 'test_a.py': 'b' }, { 'test_b.py': 'a' }, { 'test_a.py': 'a', 'tests/test_b.py': '' }]) {
    expect(await digestWith(other)).not.toBe(one);
  }
});
