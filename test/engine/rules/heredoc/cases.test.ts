import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { heredocRules } from '../../../../server/src/engine/rules/heredoc';
import { FIXTURES } from '../../../support/folders';
import { reported } from '../../../support/heredocs';

const read = (name) => readFileSync(path.join(FIXTURES, 'heredoc', name), 'utf8');

test.each(Object.entries(JSON.parse(read('expected.json'))))('%s', (name, { findings }) => {
  expect(reported(read(name))).toEqual(findings.map(({ rule, line }) => `${rule.replace('heredoc/', '')}:${line}`));
});

test.each(heredocRules)('the examples of $id are true', ({ id, examples }) => {
  expect(examples).not.toHaveLength(0);
  for (const { bad, good } of examples) {
    expect(reported(bad).map((found) => `heredoc/${found.split(':')[0]}`)).toEqual([id]);
    expect(reported(good)).toEqual([]);
  }
});
