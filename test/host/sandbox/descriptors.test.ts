import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../../support/cli';
import { shellCollector, site } from '../../support/collector-site';
import { need } from '../../support/tools';

const USES = "bash -c 'echo junk >&200'; rm -f /dev/fd/17/hosts.txt; echo ran >&2";
const HOLDS = 'exec 200>>audit.log 17<"$HOME/.fleet/data"; exec "$@"';

function runHolding(args: string[], holds = HOLDS) {
  const place = site({ 'app/audit.log': 'earlier\n', 'app/collect.sh': shellCollector(USES) });
  const options = { cwd: place.cwd, env: { ...process.env, ...place.env }, encoding: 'utf8' } as const;
  const { stdout, stderr } = spawnSync('bash', ['-c', holds, 'bash', process.execPath, CLI, ...args], options);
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

test.for([
  ['exec 200>>audit.log 17<audit.log', 'seq 100000 >&200 && cat <&17 && rm audit.log', 'refused (changed-files)'],
  ['exec 3> >(cat) 12> >(cat)', 'echo a >&3 && echo b >&12 && rm audit.log', 'refused (changed-files)'],
  ['exec 4<audit.log', 'while read -r -u 4 line; do rm audit.log; done', 'refused (changed-files)'],
  ['exec 3>&1', 'echo $((6 * 7)) >&3', /admitted[^]*\| 42/],
  ['exec 3>>audit.log 4< <(echo a) 11>&2', 'true', 'admitted'],
  ['exec 3>>audit.log', 'echo junk >&3', /indeterminate[^]*wrote to descriptor 3 \(\S*audit.log\)/],
  ['exec 11< <(echo a)', 'while read -r -u 11 line; do rm audit.log; done', /indeterminate[^]*read descriptor 11/],
  ['exec 20< <(echo a)', 'for name in $(cat /dev/fd/20); do rm audit.log; done', /indeterminate[^]*read descriptor 20/],
] as const)('after `%s`, `%s` goes as it really would, or decides nothing', ([holds, step, told], context) => {
  need(context, 'bubblewrap');
  const { printed, real } = runHolding(['rehearse', '--', 'bash', '-c', `(${step}); true`], `${holds}; exec "$@"`);
  expect(printed).toMatch(told);
  expect(real[0]).toBe('earlier\n');
});

test.runIf(process.platform === 'linux')('`run`, which only wraps a command, passes them on', () => {
  expect(runHolding(['run', '--', 'sh', '-c', USES]).real).toEqual(['earlier\njunk\n', 'snapshot.json']);
});
