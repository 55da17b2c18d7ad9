import path from 'node:path';
import { expect, test } from 'vitest';
import { suiteFiles } from '../../../server/src/app/evidence/suite-files';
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
