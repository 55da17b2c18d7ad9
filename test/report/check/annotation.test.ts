import { expect, test } from 'vitest';
import { lineFrame } from '../../../server/src/report/check/code-frame';
import { githubAnnotations } from '../../../server/src/report/check/github';
import { sarifLog } from '../../../server/src/report/check/sarif';
import { painter } from '../../../server/src/report/terminal';

const run = {
  rules: [{ id: 'changed-files', severity: 'error', summary: 'S', description: 'D', remedy: 'R' }],
  annotations: [
    { rule: 'changed-files', severity: 'error', message: 'Removed a.', place: { path: 'prune.sh', line: 4 } },
    { rule: 'changed-files', severity: 'error', message: 'Removed b.' },
  ],
  undecided: [{ message: 'It timed out.' }],
  isComplete: false,
} as const;

test('an annotation may have only a line, or no place', () => {
  expect(githubAnnotations(run).split('\n')).toEqual([
    '::error file=prune.sh,line=4,endLine=4,title=changed-files::Removed a.',
    '::error title=changed-files::Removed b.',
    '::notice title=gateproof could not decide::It timed out.',
    '',
  ]);
  expect(sarifLog(run).runs[0]?.results?.map(({ locations }) => locations)).toEqual([
    [{ physicalLocation: { artifactLocation: { uri: 'prune.sh' }, region: { startLine: 4 } } }],
    // GitHub rejects a result without a location.
    [{ physicalLocation: { artifactLocation: { uri: 'gateproof.json' }, region: { startLine: 1 } } }],
  ]);
});

test('a frame marks a whole line without its indentation', () => {
  const frame = (line: number) => lineFrame('if x; then\r\n  rm a\r\n', line, painter(false), 'bad');
  expect(frame(2)).toEqual(['  1 | if x; then', '  2 |   rm a', '    |   ^^^^']);
  expect(frame(9)).toEqual([]);
});
