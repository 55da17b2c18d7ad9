import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allExplanations } from '../../server/src/app/explain';
import { RULES } from '../../server/src/engine/check/rules/catalogue';
import { rulesPage } from '../../server/src/report/rules-page';
import { checkText } from '../support/check';
import { gateproof } from '../support/cli';
import { ROOT, scratch } from '../support/folders';

const explain = (...args: string[]) => gateproof(['explain', ...args], { cwd: scratch() });

test.each(RULES)('the examples of $id are true', async ({ id, examples }) => {
  // An encoding cannot be shown as text.
  expect(examples.length > 0).toBe(id !== 'meta/utf16-script');
  for (const { fileName, bad, good } of examples) {
    expect((await checkText(fileName, bad)).findings.map(({ rule }) => rule)).toContain(id);
    expect(await checkText(fileName, good)).toMatchObject({ findings: [], incomplete: undefined });
  }
});

test('docs/rules.md is what `npm run docs` writes', () => {
  expect(readFileSync(path.join(ROOT, 'docs/rules.md'), 'utf8')).toBe(rulesPage(RULES));
});

test('no two explanations share an id', () => {
  const ids = allExplanations().map(({ id }) => id);
  expect(ids).toEqual([...new Set(ids)]);
});

test.each([
  ['heredoc/backtick-runs', /What happens[^]*cat <<[^]*Mended/],
  ['unterminated', /^heredoc\/unterminated \(error\)/],
  ['wrote-bare', /a reason of the probe[^]*Example/],
  ['changed-files', /a reason of a rehearsal/],
  ['guard-held', /a reason of the probe[^]*a reason of a rehearsal/],
  ['canary-mistaken', /a reason of wiring[^]*Example/],
  ['coverage-gate', /a reason of the classifier/],
  ['passes-at-parent', /a reason of verify-fix/],
])('explain %s', (id, expected) => {
  expect(explain(id)).toMatchObject({ status: 0, stdout: expect.stringMatching(expected) });
  expect(explain(id, '--format', 'json').json).toMatchObject({ version: 1, id: expect.stringContaining(id) });
});

test('an unknown id gets the nearest one', () => {
  expect(explain('wrote-bear')).toMatchObject({
    status: 64,
    stderr: expect.stringContaining('Did you mean "wrote-bare"?'),
  });
});
