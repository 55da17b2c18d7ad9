import { execFileSync } from 'node:child_process';
import { homedir } from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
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

test.for([
  ['prove t/a.t', 'tests-pass', undefined],
  ['make test', 'tests-pass', undefined],
  ['prove -q t/a.t', 'no-tests', true],
] as const)('`%s` in the script of a Perl module that passes is %s', ([line, reason, hidden], context) => {
  for (const tool of ['prove', 'make'] as const) need(context, tool);
  const cwd = scratch({
    'Makefile.PL': 'use ExtUtils::MakeMaker; WriteMakefile(NAME => "Shop", VERSION => 1);',
    't/a.t': 'print "1..1\\nok 1\\n";\n',
  });
  execFileSync('perl', ['Makefile.PL'], { cwd });
  const { json } = gateproof(['run', '--format', 'json', '--', 'sh', '-c', line], { cwd });
  expect([json.reason, json.skipsHidden]).toEqual([reason, hidden]);
});

describe('Go', () => {
  const goTest = (body: string, head = '') =>
    `${head}package shop\n\nimport "testing"\n\nfunc Test${head.length}(t *testing.T) { ${body} }\n`;
  const MODULE = {
    'go.mod': 'module shop\n\ngo 1.20\n',
    'skips_test.go': goTest('t.Skip()'),
    'passes_test.go': goTest('', '//go:build till\n\n'),
    'exports.mk': 'export GOFLAGS := -tags=till\ntest:\n\tgo test .\n',
    stored: 'GOFLAGS=-tags=till\n',
    Makefile: 'GOFLAGS ?= -tags=till\ntest:\n\tgo vet $(GOFLAGS) && go test $(GOFLAGS) .\n',
  };
  const GOCACHE = path.join(homedir(), 'go-cache');
  const withGo = (go: string) => ({ PATH: `${path.dirname(go)}:${process.env.PATH}`, GOCACHE });

  test.for([
    ['go test .', {}, 0, 1],
    ['go test .', { GOENV: 'stored' }, 1, 1],
    ['go test .', { GOFLAGS: '-tags=till' }, 1, 1],
    ['make test', {}, 1, 1],
    ['make test', { GOFLAGS: '-tags=till' }, 1, 1],
    ['GOFLAGS=-tags=till go test .', {}, 1, 1],
    ['make -f exports.mk', {}, 1, 1],
    ['export GOFLAGS=-mod=mod; go vet . && go test .', {}, 0, 1],
  ] as const)('`%s` in a script, with %j, shows %i passed and %i skipped', ([line, env, passed, skipped], context) => {
    need(context, 'make');
    const place = { cwd: scratch(MODULE), env: { ...withGo(need(context, 'go')), ...env } };
    const { json } = gateproof(['run', '--format', 'json', '--', 'sh', '-c', line], place);
    expect(json).toMatchObject({ reason: passed ? 'tests-pass' : 'no-tests', counts: { passed, skipped } });
  });

  test('a script finds the real program, and `go run` prints no more than it did', (context) => {
    const go = need(context, 'go');
    const cwd = scratch({ 'main.go': 'package main\n\nfunc main() {}\n' });
    const { stdout } = gateproof(['run', '--', 'sh', '-c', 'command -v go; go run main.go'], { cwd, env: withGo(go) });
    expect(stdout.split('gateproof:')[0].trim()).toBe(go);
  });

  test.for(['go test', 'export GOFLAGS=-mod=mod; go test'])(
    "the gate's sandbox shows the skips of `%s` too",
    (line, context) => {
      need(context, 'bubblewrap');
      const files = Object.fromEntries(Object.entries(MODULE).map(([name, text]) => [`app/${name}`, text]));
      const place = site({ 'app/collect.sh': shellCollector(), ...files });
      const env = { ...place.env, ...withGo(need(context, 'go')) };
      const { json } = gateproof(['gate', 'collect.sh', '--repeat', '1', '--format', 'json', '--', 'sh', '-c', line], {
        ...place,
        env,
      });
      expect(json.runs[0]).toMatchObject({ reason: 'no-tests', counts: { skipped: 1 } });
    },
  );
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

test.each([
  [{ 'ci.sh': 'cat log || mocha --dry-run' }, 'no-tests'],
  [{ 'ci.sh': 'make -s', Makefile: 'test:\n\t@cat log || npx mocha --dry-run\n' }, 'no-tests'],
  [{ 'ci.sh': 'npm test --silent', 'package.json': '{"scripts":{"test":"cat log || mocha --dry-run"}}' }, 'no-tests'],
  [{ 'ci.sh': 'true || mocha --dry-run\ncat log || mocha' }, 'tests-pass'],
  [{ 'ci.sh': 'true || git push --dry-run\ncat log || mocha' }, 'tests-pass'],
])('Mocha behind %j is %s', (files, reason) => {
  const cwd = scratch({ log: logNamed('mocha12-pass').text, ...files });
  expect(gateproof(['run', '--format', 'json', '--', 'sh', 'ci.sh'], { cwd }).json.reason).toBe(reason);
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
