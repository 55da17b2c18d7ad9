import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkGateUse } from '../../../../../server/src/engine/check/rules/gate';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { scratch } from '../../../../support/folders';
import { need } from '../../../../support/tools';

const findingsIn = (text: string, dialect) => checkGateUse(scriptSource(text, dialect)).findings;

function runScript(shell: string, script: string, code: number) {
  const cwd = scratch({ pytest: `#!/bin/sh\necho out\necho err >&2\nexit ${code}\n` });
  chmodSync(path.join(cwd, 'pytest'), 0o755);
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync(shell, ['-c', script], { cwd, env, encoding: 'utf8' });
  return { status, stdout, stderr, log: readFileSync(path.join(cwd, 'log'), 'utf8') };
}

describe.each([
  ['#!/bin/bash\n', 'bash', 'bash'],
  ['#!/bin/sh\n', 'sh', 'dash'],
  ['#!/bin/sh\n', 'sh', 'bash'],
  ['', 'bash', 'dash'],
])('after %j, read as %s and run by %s', (shebang, dialect, shell) => {
  test.for([
    'set -eu\npytest -q 2>&1 | tee log\ntrue\n',
    'A=1 pytest | cat | tee log >/dev/null # kept\nexit $?\n',
    'if ! pytest \\\n  -q |\n  tee log; then exit 5; fi\n',
    'tests() { pytest; }\ntrue | tests | tee log || exit $?\n',
  ])('the fix of %j lets only a failure through', (body, context) => {
    const program = shell === 'dash' ? need(context, 'dash') : shell;
    const script = shebang + body;
    const fixed = applyEdits(script, findingsIn(script, dialect)[0].fixes[0].edits);
    expect(findingsIn(fixed, dialect)).toEqual([]);
    expect(runScript(program, fixed, 0)).toEqual(runScript(program, script, 0));
    expect(runScript(program, fixed, 5)).toEqual({ ...runScript(program, script, 0), status: 5 });
  });
});

test.each([
  ['CI=1 pytest -q 2>&1 | tee "$dir/log"', 'CI=1 gateproof run --log "$dir/log" -- pytest -q 2>&1'],
  ['pytest | tee -a log', undefined],
  ['pytest | tail', undefined],
  ['tests() { pytest; }; tests | tee log', undefined],
])('%s becomes %s', (script, expected) => {
  const fix = findingsIn(script, 'bash')[0].fixes[1];
  expect(fix && applyEdits(script, fix.edits)).toBe(expected);
});

test.each(["bash -c 'pytest | tee log'", 'pytest <<EOF | tee log\nyes\nEOF\n'])('%j has no fix', (script) => {
  expect(findingsIn(script, 'bash').map(({ fixes = [] }) => fixes)).toEqual([[]]);
});
