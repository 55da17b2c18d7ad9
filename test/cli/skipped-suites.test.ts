import { expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { shellCollector, site } from '../support/collector-site';
import { logNamed } from '../support/logs';
import { need } from '../support/tools';

const SKIPS = { 'app/a.t': 'print "1..1\\nok 1 # skip no till\\n";\n' };
const GATE = ['gate', 'collect.sh', '--mode', 'sentinel', '--no-isolate', '--repeat', '1', '--format', 'json', '--'];

test('a prove suite that skips everything is no pass for run or gate', (context) => {
  const command = [need(context, 'prove'), 'a.t'];
  const place = site({ 'app/collect.sh': shellCollector(), ...SKIPS });
  expect(gateproof(['run', '--format', 'json', '--', ...command], place).json.reason).toBe('no-tests');
  const { status, json } = gateproof([...GATE, ...command], place);
  expect([status, json.runs[0].reason]).toEqual([3, 'no-tests']);
});

test.for([['-q'], ['-lQ']])('nor is it with %s, or inside a script', ([flag], context) => {
  need(context, 'prove');
  const place = site({ 'app/collect.sh': shellCollector(), 'app/ci.sh': `prove ${flag} a.t`, ...SKIPS });
  const reasonOf = (...command: string[]) =>
    gateproof(['run', '--format', 'json', '--', ...command], place).json.reason;
  expect([reasonOf('prove', flag, 'a.t'), reasonOf('sh', 'ci.sh')]).toEqual(['no-tests', 'no-tests']);
  expect(gateproof([...GATE, 'sh', 'ci.sh'], place).json.runs[0].reason).toBe('no-tests');
});

test("the gate's command shows a dry run that its log does not", () => {
  const place = site({
    'app/collect.sh': shellCollector(),
    'app/mocha': 'cat log',
    'app/log': logNamed('mocha12-pass').text,
  });
  const reasonWith = (...flags: string[]) => gateproof([...GATE, 'sh', 'mocha', ...flags], place).json.runs[0].reason;
  expect([reasonWith(), reasonWith('--dry-run')]).toEqual(['tests-pass', 'no-tests']);
});
