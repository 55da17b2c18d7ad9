import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseCommandLine } from '../../client/src/command-line';

test.each([
  'python3 -m pytest',
  '  npm   test\t-- --run ',
  `pytest -k 'a and not b' "tests/two words.py"`,
  `sh -c 'make test | tee log; echo $?'`,
  `run '' "" a''b`,
  String.raw`run two\ words \" "a \" b \\ c" 'd\e' \;`,
  'run --name=café',
])('%s splits as bash splits it', (line) => {
  const printed = execFileSync('bash', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' });
  expect(parseCommandLine(line)).toEqual({ words: printed.split('\0').slice(0, -1) });
});

test('a Windows path keeps its backslashes', () => {
  expect(parseCommandLine(String.raw`.venv\Scripts\python.exe`)).toEqual({
    words: [String.raw`.venv\Scripts\python.exe`],
  });
});

test.each([
  ['', 'Type a command'],
  [`'' a`, 'Type a command'],
  ['pytest | tee log', 'sh -c'],
  ['make && make test', 'sh -c'],
  ['pytest $ARGS', 'sh -c'],
  ['pytest "a', 'never closed'],
  ['CI=1 pytest', 'env'],
])('%j is refused', (line, problem) => {
  expect(parseCommandLine(line)).toEqual({ problem: expect.stringContaining(problem) });
});
