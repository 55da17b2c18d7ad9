import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { suiteDigest, suiteFiles } from '../../../server/src/app/evidence/suite-files';
import { scratch } from '../../support/folders';

const FILES = ['app.py', 'package.json', 'test_top.py', 'tests/conftest.py', 'tests/out.log', 'tests/unit/test_a.py'];

test.each([
  ['pytest', 'package.json test_top.py tests/conftest.py tests/unit/test_a.py'],
  ['pytest tests/unit', 'package.json tests/conftest.py tests/unit/test_a.py'],
  [
    'pytest test_top.py tests/unit/test_a.py::test_one',
    'package.json test_top.py tests/conftest.py tests/unit/test_a.py',
  ],
  ['npm test', 'package.json test_top.py tests/conftest.py tests/unit/test_a.py'],
])('`%s` rests on %s', async (command, expected) => {
  const cwd = scratch(Object.fromEntries(FILES.map((name) => [name, name])));
  const files = await suiteFiles({ command: command.split(' '), cwd });
  expect(files.map((file) => path.relative(cwd, file.path)).sort()).toEqual(expected.split(' '));
});

const PROJECT = {
  Makefile: 'test:\n\tcd api && $(PYTHON) -m pytest\n',
  'run_tests.sh': '#!/bin/sh\nexec .venv/bin/pytest "$@"\n',
  'selftest.sh': '# We make no use of pytest.\necho "1 passed, 0 failed"\n',
  'ci.ini': '',
  'pytest.ini': '',
  'api/pyproject.toml': '',
  'api/test_api.py': '',
  'test/test_a.py': 'import pytest\n',
  'test/out.log': '',
};
const ALL = 'Makefile api/pyproject.toml api/test_api.py pytest.ini run_tests.sh selftest.sh test/test_a.py';

test.each([
  ['make test', ALL],
  ['bash run_tests.sh', ALL],
  ['./run_tests.sh', ALL],
  ['hatch run all', ALL],
  ['python3 -m pytest test', 'Makefile pytest.ini test/test_a.py'],
  ['.venv/bin/pytest -c ci.ini api/test_api.py', 'Makefile api/pyproject.toml api/test_api.py ci.ini pytest.ini'],
  ['bash selftest.sh', 'selftest.sh'],
  ['python3 test/test_a.py', 'test/test_a.py'],
])("`%s` rests on its runner's settings, however that is started", async (command, expected) => {
  const cwd = scratch(PROJECT);
  chmodSync(path.join(cwd, 'run_tests.sh'), 0o755);
  const files = await suiteFiles({ command: command.split(' '), cwd });
  expect(files.map((file) => path.relative(cwd, file.path)).sort()).toEqual(expected.split(' '));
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
