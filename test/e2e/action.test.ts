import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PROSE_SCRIPT } from '../support/check';
import { ROOT, scratch } from '../support/folders';
import { withoutCapabilities } from '../support/restricted-bubblewrap';
import { need } from '../support/tools';

const ACTION = readFileSync(path.join(ROOT, 'action.yml'), 'utf8');
const { steps } = parse(ACTION).runs;
const program = (text: string) => `#!/bin/sh\n${text}\n`;

function runStep(name: string, cwd: string, env: Record<string, string>) {
  const { run } = steps.find((step) => step.name === name);
  return spawnSync('bash', ['-eo', 'pipefail', '-c', run], { cwd, env: { ...process.env, ...env }, encoding: 'utf8' });
}

test("actionlint and ShellCheck accept the action, its steps and the manual's workflow", (context) => {
  const actionlint = need(context, 'actionlint');
  const [, recipe] = /```yaml\n(name:[^]*?)```/.exec(readFileSync(path.join(ROOT, 'docs/ci.md'), 'utf8'))!;
  // actionlint reads only the outside of an action, so the steps are also given to it as a workflow's.
  const inputs = Object.fromEntries(Object.keys(parse(ACTION).inputs).map((name) => [name, { type: 'string' }]));
  const asWorkflow = { on: { workflow_call: { inputs } }, jobs: { job: { 'runs-on': 'ubuntu-latest', steps } } };
  const cwd = scratch({
    'action.yml': ACTION,
    '.git/HEAD': '',
    '.github/workflows/recipe.yml': recipe.replace('OWNER/REPOSITORY@COMMIT', './'),
    '.github/workflows/steps.yml': JSON.stringify(asWorkflow),
  });
  const shellcheck = path.join(path.dirname(actionlint), 'shellcheck');
  expect(spawnSync(actionlint, ['-shellcheck', shellcheck], { cwd, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
});

const LIFTS = 'sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n';

test.for([
  ['Ubuntu 24.04', (bwrap: string) => `exec '${bwrap}' "$@"`, LIFTS],
  ['Ubuntu 25.04', withoutCapabilities, `${LIFTS}apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict\n`],
] as const)('on %s, the action lifts what AppArmor denies', ([, wrap, asked], context) => {
  const bwrap = wrap(need(context, 'bubblewrap'));
  const fakes = { id: 'echo 1001', sysctl: 'echo 1', sudo: 'echo "$@"', apparmor_parser: '', bwrap, strace: '' };
  const bin = scratch(Object.fromEntries(Object.entries(fakes).map(([name, text]) => [name, program(text)])));
  spawnSync('chmod', ['-R', '+x', bin]);
  expect(runStep('Set up the sandbox', bin, { PATH: `${bin}:${process.env.PATH}` }).stdout).toBe(asked);
});

test('its steps annotate a finding and a leaking dry run, and pass a project with no rehearsals', (context) => {
  need(context, 'bubblewrap');
  const runner = scratch({ 'package.json': '{ "scripts": { "build": "true" } }' });
  symlinkSync(path.join(ROOT, 'dist'), path.join(runner, 'dist'));
  const added = path.join(runner, 'path');
  expect(runStep('Install gateproof', runner, { RUNNER_TEMP: runner, GITHUB_PATH: added }).status).toBe(0);
  const env = { PATH: `${readFileSync(added, 'utf8').trim()}:${process.env.PATH}` };

  const faulty = scratch({
    'notes.sh': PROSE_SCRIPT,
    'prune.sh': 'echo "would remove old.txt"\nrm old.txt\n',
    'old.txt': '',
    'gateproof.json': '{ "rehearsals": [{ "name": "prune", "safe": ["bash", "prune.sh", "--dry-run"] }] }',
  });
  expect(runStep('Check the scripts', faulty, env)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('::error file=notes.sh,line=3'),
  });
  expect(runStep('Rehearse', faulty, env)).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('::error file=prune.sh,line=2'),
  });
  expect(runStep('Rehearse', scratch(), env).status).toBe(0);
});
