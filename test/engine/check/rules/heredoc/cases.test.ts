import { expect, test } from 'vitest';
import { shellRules } from '../../../../../server/src/engine/check/rules/shell';
import { reported } from '../../../../support/check';
import { CASES } from './shapes';

test.each(CASES)('$name', async ({ name, text, findings }) => {
  expect(await reported(name, text)).toEqual(findings.map(({ rule, line }) => `${rule}:${line}`));
});

test.each(shellRules)('the examples of $id are true', async ({ id, examples }) => {
  expect(examples).not.toHaveLength(0);
  for (const { fileName, bad, good } of examples) {
    expect((await reported(fileName, bad)).map((found) => found.split(':')[0])).toEqual([id]);
    expect(await reported(fileName, good)).toEqual([]);
  }
});
