import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../../support/cli';
import { shellCollector, site } from '../../support/collector-site';
import { need } from '../../support/tools';

const USES = "bash -c 'echo junk >&200'; rm -f /dev/fd/17/hosts.txt; echo ran >&2";
const HOLDS = 'exec 200>>audit.log 17<"$HOME/.fleet/data"; exec "$@"';

function runHolding(args: string[]) {
  const place = site({ 'app/audit.log': 'earlier\n', 'app/collect.sh': shellCollector(USES) });
  const options = { cwd: place.cwd, env: { ...process.env, ...place.env }, encoding: 'utf8' } as const;
  const { stdout, stderr } = spawnSync('bash', ['-c', HOLDS, 'bash', process.execPath, CLI, ...args], options);
  const real = [readFileSync(place.at('app/audit.log'), 'utf8'), ...readdirSync(place.at('home/.fleet/data'))];
  return { printed: stdout + stderr, real };
}

test.for([
  ['rehearse', '--format', 'json', '--', 'sh', '-c', USES],
  ['probe', '--format', 'json', 'collect.sh'],
  ['probe', '--format', 'json', 'collect.sh', '--mode', 'sentinel'],
])("the caller's descriptors do not reach what %s runs", (args, context) => {
  need(context, 'bubblewrap');
  const { printed, real } = runHolding(args);
  expect(printed).toMatch(/"stderrTail": ?"[^"]*ran\\n"/);
  expect(real).toEqual(['earlier\n', 'hosts.txt', 'snapshot.json']);
});

test('a step that writes to such a descriptor goes on, so that what it does next is seen', (context) => {
  need(context, 'bubblewrap');
  const step = '(seq 100000 >&200 && cat <&17 && rm audit.log); true';
  const { printed, real } = runHolding(['rehearse', '--', 'bash', '-c', step]);
  expect(printed).toContain('refused (changed-files)');
  expect(real[0]).toBe('earlier\n');
});

test.runIf(process.platform === 'linux')('`run`, which only wraps a command, passes them on', () => {
  expect(runHolding(['run', '--', 'sh', '-c', USES]).real).toEqual(['earlier\njunk\n', 'snapshot.json']);
});
