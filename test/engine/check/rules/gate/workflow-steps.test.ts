import { expect, test } from 'vitest';
import { fixText, lines, reported } from '../../../../support/check';

const WORKFLOW = '.github/workflows/ci.yml';
const workflow = (...steps: string[]) =>
  lines(
    'on: push',
    'jobs:',
    '  test:',
    '    runs-on: ubuntu-latest',
    '    steps:',
    ...steps.map((step) => `      ${step}`),
  );
const record = (code: string) => `if [ "${code}" = 0 ]; then echo pass > result; else echo fail > result; fi`;
const [OUTPUT, FLAGGED] = ['${{ steps.tests.outputs.code }}', ['gate/exit-code-verdict:9']];

test.each([
  ['pytest || echo "code=$?" >> "$GITHUB_OUTPUT"', record(OUTPUT), FLAGGED],
  ['set +e; npm test; rc=$?; echo code=$rc >> $GITHUB_ENV', record('$code'), FLAGGED],
  ['set +e; npm test; echo "code=$?" >> $GITHUB_ENV', record('${{ env.code }}'), FLAGGED],
  ['pytest || echo "code=$?" >> "$GITHUB_OUTPUT"', `exit ${OUTPUT}`, []],
  ['pytest || echo "code=$?" >> "$GITHUB_OUTPUT"', record('${{ steps.lint.outputs.code }}'), []],
  ['pytest || echo "code=$?" >> "$GITHUB_ENV"', `lint; code=$?; ${record('$code')}`, []],
  ['pytest; lint || echo "code=$?" >> "$GITHUB_OUTPUT"', record(OUTPUT), []],
  ['gateproof run -- pytest || echo "code=$?" >> "$GITHUB_OUTPUT"', record(OUTPUT), []],
])('%s, and in the next step %s', async (first, second, expected) => {
  const text = workflow('- id: tests', `  run: ${first}`, '- run: |', `    ${second}`);
  expect(await reported(WORKFLOW, text)).toEqual(expected);
});

test("a step's masked pipeline is mended in place, and only when asked", async () => {
  const text = workflow('- run: pytest | tee log');
  expect(await fixText(WORKFLOW, text, 'safe')).toBe(text);
  expect(await fixText(WORKFLOW, text, 'unsafe')).toBe(workflow('- run: (set -o pipefail; pytest | tee log)'));
});
