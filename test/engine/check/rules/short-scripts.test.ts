import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Checker } from '../../../../server/src/app/check/checker';
import { fixText, reported } from '../../../support/check';
import { FIXTURES } from '../../../support/folders';

/** One script a line, after what is expected of it, with ⏎ for its line breaks. */
const scriptsIn = (name) =>
  readFileSync(path.join(FIXTURES, name), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => [line.slice(0, 10).trim(), line.slice(10).replaceAll('⏎', '\n')]);

// `unchanged` may be reported, but --fix must leave it alone.
test.each(scriptsIn('short-scripts.txt'))('%s: %j', async (expected, script) => {
  const text = `#!/bin/bash\n${script}\n`;
  if (expected === 'unchanged') expect(await fixText('a.sh', text, 'safe')).toBe(text);
  else expect((await reported('a.sh', text)).length > 0 ? 'reported' : 'quiet').toBe(expected);
});

test.each(scriptsIn('agent-lines.txt'))("%s in an agent's command: %j", async (expected, text) => {
  const cwd = process.env.HOME;
  const input = { file: path.join(cwd, 'command'), text, languageId: 'shellscript', typedByAgent: true };
  const { findings } = await new Checker({ cwd }).check(input);
  expect(findings.some(({ severity }) => severity !== 'info') ? 'reported' : 'quiet').toBe(expected);
});
