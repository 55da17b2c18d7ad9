import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { shellCollector, site } from '../support/collector-site';
import { scratch } from '../support/folders';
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

test.each([
  ['go test -C a ./...', 'test -C a -v ./...'],
  ['go test -C=a .', 'test -C=a -v .'],
  ['go -C a test', '-C a test -v'],
  ['go -C=a test .', '-C=a test -v .'],
  ['go -C test build', '-C test build'],
  ['go run . test', 'run . test'],
  ['prove -q t :: -q', '-v t :: -q'],
])('in a script, `%s` gets `%s`', (line, given) => {
  const echo = '#!/bin/sh\nprintf "<%s>\\n" "$*"\n';
  const cwd = scratch({ go: echo, prove: echo, 'ci.sh': line });
  for (const name of ['go', 'prove']) chmodSync(path.join(cwd, name), 0o755);
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  expect(gateproof(['run', '--', 'sh', 'ci.sh'], { cwd, env }).stdout).toContain(`<${given}>`);
});

test.each([
  [{ '.mocharc.yml': 'spec: a.js\ndry-run: true\n' }, [], 'no-tests'],
  [{ '.mocharc.json': '{"spec": "a.js", "dryRun": true}' }, [], 'no-tests'],
  [{ '.mocharc.cjs': "module.exports = { 'dry-run': true };" }, [], 'no-tests'],
  [{ 'package.json': '{"mocha": {"dry-run": true}}' }, [], 'no-tests'],
  [{ 'ci.yml': 'dry-run: true' }, ['--config', 'ci.yml'], 'no-tests'],
  [{ 'package.json': '{"release": {"dryRun": true}}' }, [], 'tests-pass'],
  [{ '.mocharc.yml': '# dry-run: true\n' }, [], 'tests-pass'],
  [{ '.mocharc.yml': 'dry-run: true\n' }, ['--no-dry-run'], 'tests-pass'],
  [{ '.mocharc.yml': 'dry-run: true\n' }, ['--no-config'], 'tests-pass'],
  [{ '.mocharc.yml': 'dry-run: true\n', log: '2 passed, 0 failed\n' }, [], 'tests-pass'],
])('Mocha with %j and %j is %s', (files, flags, reason) => {
  const cwd = scratch({ mocha: 'cat log', log: logNamed('mocha12-pass').text, ...files });
  expect(gateproof(['run', '--format', 'json', '--', 'sh', 'mocha', ...flags], { cwd }).json.reason).toBe(reason);
});

test("the gate reads Mocha's settings too", () => {
  const log = logNamed('mocha12-pass').text;
  const place = site({ 'app/collect.sh': shellCollector(), 'app/log': log, 'app/.mocharc.yml': 'dry-run: true' });
  expect(gateproof([...GATE, 'cat', 'log'], place).json.runs[0].reason).toBe('no-tests');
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
