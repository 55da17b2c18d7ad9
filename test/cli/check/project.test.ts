import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { settingsFor } from '../../../server/src/app/collector/collector-settings';
import { lines, PROSE, PROSE_SCRIPT } from '../../support/check';
import { gateproof } from '../../support/cli';
import { FIXTURES, ROOT, scratch, writeFiles } from '../../support/folders';

const check = (cwd: string, ...args: string[]) => gateproof(['check', '--format', 'json', ...args], { cwd });

describe('the project file', () => {
  test('the nearest one sets each severity, and may hold comments, trailing commas, a mark and CRLF', () => {
    const cwd = scratch({
      'gateproof.json': '\uFEFF{\r\n // why\r\n "rules": { "heredoc/backtick-runs": "info", },\r\n}',
      'a.sh': PROSE_SCRIPT,
      'off/gateproof.json': '{ "rules": { "heredoc/backtick-runs": "off" } }',
      'off/deep/b.sh': PROSE_SCRIPT,
    });
    expect(check(cwd)).toMatchObject({ status: 0, json: { files: 2, findings: [{ path: 'a.sh', severity: 'info' }] } });
    expect(check(cwd, '--fail-on', 'info').status).toBe(1);
  });

  test.each([
    ['{\n "exlude": [] }', '2:2: Unknown key "exlude". Did you mean "exclude"?'],
    [
      '{ "rules": {\n\n"heredoc/unterminted": "off" } }',
      '3:1: Unknown rule "heredoc/unterminted". Did you mean "heredoc/unterminated"?',
    ],
    ['{ "collectors": [{ "file": ["a"] }] }', '1:20: Unknown key "file". Did you mean "files"?'],
    [
      '{ "collectors": [{ "files": ["a"], "artifacts": [{ "path": "a", "deploy": "b" }] }] }',
      'Did you mean "deployed"?',
    ],
    [
      '{ "rules": { "heredoc/unterminated": "warn" } }',
      'must be one of off, info, warning, error. Did you mean "warning"?',
    ],
    ['{ "collectors": [{}] }', '1:18: "files" is missing.'],
    ['{ "collectors": [{ "files": ["a"], "timeoutSeconds": 0 }] }', '"timeoutSeconds" must be above 0.'],
    ['{ "exclude": "vendor" }', '1:14: "exclude" must be a list.'],
    ['{ "exclude": [1] }', 'Each entry of "exclude" must be a string.'],
    ['{ "rules": {}\n  "exclude": [] }', '2:3: Not valid JSON: comma expected.'],
    ['[]', 'The file must be an object.'],
    ['['.repeat(100_000), 'It nests too deeply.'],
  ])('mistake %# is named with its line', (text, message) => {
    const { status, stdout, stderr } = check(scratch({ 'gateproof.json': text, 'a.sh': '' }));
    expect({ status, stdout }).toEqual({ status: 64, stdout: '' });
    expect(stderr).toMatch(/^gateproof: gateproof\.json:\d+:\d+: .*\n$/);
    expect(stderr).toContain(message);
  });

  test("an entry's digest follows its settings, not its spelling or its place", async () => {
    const digestOf = async (entry: string) =>
      (await settingsFor(path.join(scratch({ 'gateproof.json': `{ "collectors": [${entry}] }` }), 'a.py')))
        .settingsSha256;
    const first = await digestOf('{ "files": ["a.py"], "live": "x", "args": ["-q"] }');
    expect(await digestOf('{ "args": ["-q"], /* moved */ "live": "x", "files": ["*.py"] }')).toBe(first);
    expect(await digestOf('{ "files": ["a.py"], "live": "y", "args": ["-q"] }')).not.toBe(first);
  });

  test('the built schema offers every rule', () => {
    const schema = JSON.parse(readFileSync(path.join(ROOT, 'dist/gateproof.schema.json'), 'utf8'));
    expect(schema.properties.rules.properties['heredoc/unterminated'].enum).toEqual([
      'off',
      'info',
      'warning',
      'error',
    ]);
    expect(schema.properties.collectors.items).toMatchObject({ required: ['files'], additionalProperties: false });
  });
});

describe('the baseline', () => {
  const baselined = (files: Record<string, string>) => {
    const cwd = scratch(files);
    expect(check(cwd, '--write-baseline').status).toBe(0);
    return cwd;
  };

  test('follows a finding that moves, and lets a new one through', () => {
    const cwd = baselined({ 'bin/a.sh': PROSE_SCRIPT });
    writeFiles(cwd, { 'bin/a.sh': lines('true', '', 'cat <<EOF', `   ${PROSE}`, 'EOF').replaceAll('\n', '\r\n') });
    expect(check(path.join(cwd, 'bin'))).toMatchObject({ status: 0, json: { baselined: 1 } });
    expect(check(cwd, '--no-suppressions').status).toBe(1);

    writeFiles(cwd, {
      'bin/a.sh': lines('cat <<EOF', 'Use `other thing` too.', PROSE, PROSE, 'EOF'),
      'b.sh': PROSE_SCRIPT,
    });
    expect(check(cwd).json.findings.map(({ path: file, line }) => `${file}:${line}`)).toEqual([
      'b.sh:3',
      'bin/a.sh:2',
      'bin/a.sh:4',
    ]);
  });

  test('written for one file, it keeps the entries of the others', () => {
    const cwd = baselined({ 'a.sh': PROSE_SCRIPT, 'b.sh': PROSE_SCRIPT });
    writeFiles(cwd, { 'a.sh': 'true\n' });
    check(cwd, '--write-baseline', 'a.sh');
    expect(JSON.parse(readFileSync(path.join(cwd, 'gateproof-baseline.json'), 'utf8')).findings).toMatchObject([
      { path: 'b.sh' },
    ]);
  });

  test('keeps --fix away from accepted findings', () => {
    const cwd = baselined({ 'a.sh': PROSE_SCRIPT });
    expect(check(cwd, '--fix', '--unsafe-fixes').json.fixed).toEqual([]);
  });

  test.each([
    ['{ "version": 1, "find', 'it is not valid JSON'],
    ['{ "version": 2 }', 'needs a newer gateproof'],
    ['{ "version": 1, "findings": [1] }', 'not a baseline'],
  ])('%s is refused, and not overwritten', (text, message) => {
    const cwd = scratch({ 'a.sh': PROSE_SCRIPT, 'gateproof-baseline.json': text });
    expect(check(cwd, '--write-baseline')).toMatchObject({ status: 64, stderr: expect.stringContaining(message) });
    expect(readFileSync(path.join(cwd, 'gateproof-baseline.json'), 'utf8')).toBe(text);
  });
});

test('a project file and a baseline of format 1 open whole', async () => {
  const cwd = scratch();
  cpSync(path.join(FIXTURES, 'released/project-v1'), cwd, { recursive: true });
  expect(check(cwd, 'notes.sh')).toMatchObject({ status: 0, json: { findings: [], baselined: 1 } });
  const inHome = (name: string) => path.join(process.env.HOME!, name);
  expect((await settingsFor(path.join(cwd, 'bin/fleet-collect.py'))).settings).toEqual({
    live: inHome('.fleet/data/snapshot.json'),
    allow: [],
    read: [],
    constant: 'LIVE_PATH',
    deployFlag: '--publish',
    outFlag: '--to',
    markers: ['--publish'],
    args: ['--skip-tests'],
    interpreter: path.join(cwd, 'env/bin/python'),
    timeoutSeconds: 30,
    suite: ['python3', 'selftest.py'],
    watch: [inHome('.fleet/bin')],
    artifacts: [{ path: path.join(cwd, 'bin/fleet-collect.py'), deployed: inHome('.fleet/bin/fleet-collect.py') }],
  });
});
