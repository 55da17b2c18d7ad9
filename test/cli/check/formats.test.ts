import path from 'node:path';
import { expect, test } from 'vitest';
import { checkText, lines, PROSE, PROSE_SCRIPT } from '../../support/check';
import { gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';
import { need } from '../../support/tools';

const check = (files: Record<string, string>, format: string) =>
  gateproof(['check', '--format', format], { cwd: scratch(files) });

test('text shows the line, with the span underlined', () => {
  const { status, stdout } = check({ 'a.sh': lines('cat <<EOF', `\t🚀 ${PROSE}`, 'EOF') }, 'text');
  expect(status).toBe(1);
  expect(stdout).toMatch(/^a\.sh:2:9: error heredoc\/backtick-runs: .*tool sync/);
  expect(stdout).toContain(lines('  1 | cat <<EOF', `  2 |     🚀 ${PROSE}`, '    |            ^^^^^^^^^^^'));
  expect(stdout).toMatch(/Checked 1 file: 1 error\. --fix --unsafe-fixes mends 1\.\n$/);
});

test('text cuts a very long line around the span', () => {
  const { stdout } = check(
    { 'a.sh': lines('cat <<EOF', `${'word '.repeat(50_000)}${PROSE}${' word'.repeat(50_000)}`, 'EOF') },
    'text',
  );
  expect(stdout).toContain(PROSE);
  expect(stdout.length).toBeLessThan(1500);
});

test('JSON counts lines and UTF-16 columns from 1', () => {
  expect(check({ 'a.sh': lines('cat <<EOF', `🚀 ${PROSE}`, 'EOF') }, 'json').json).toMatchObject({
    version: 1,
    files: 1,
    skipped: [],
    findings: [
      { path: 'a.sh', line: 2, column: 8, endLine: 2, endColumn: 19, rule: 'heredoc/backtick-runs', severity: 'error' },
    ],
  });
});

test('SARIF carries the rule, the place, the fix and what was skipped', () => {
  const { version, runs } = check({ 'my dir/é.sh': PROSE_SCRIPT, 'binary.sh': '\0' }, 'sarif').json;
  const [{ tool, results, invocations }] = runs;
  expect(version).toBe('2.1.0');
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe('heredoc/backtick-runs');
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'my%20dir/%C3%A9.sh' },
    region: { startLine: 3, startColumn: 5, endLine: 3, endColumn: 16 },
  });
  expect(results[0].fixes[0].artifactChanges[0].replacements).not.toEqual([]);
  expect(invocations).toMatchObject([
    { executionSuccessful: false, toolExecutionNotifications: [{ message: { text: /binary/ } }] },
  ]);
});

test('GitHub gets one annotation for each finding', () => {
  const { stdout } = check({ 'a,b.sh': PROSE_SCRIPT }, 'github');
  expect(stdout).toMatch(
    /^::error file=a%2Cb\.sh,line=3,endLine=3,col=5,endColumn=16,title=heredoc\/backtick-runs::[^\n]+\n$/,
  );
});

test.each(['text', 'json', 'sarif', 'github'])(
  'a script cannot drive the terminal or forge an annotation through %s',
  (format) => {
    const body = [
      '::error::forged ##[error]forged',
      'Run `x \x1b[2J\x9b\r::error::forged ##[error]forged` and `y',
      '::error::forged` now.',
    ];
    const { stdout, stderr } = check(
      { '\n::error::forged\x1b[0m.sh': lines('cat <<EOF', ...body, 'EOF'), '::warning::b.sh': '\0' },
      format,
    );
    expect(stdout).toContain('backtick-runs');
    expect(stdout + stderr).not.toMatch(/[\x1b\x9b\r]|^\s*::(error|warning)::|##\[/m);
  },
);

test('SARIF doubles the braces of a message, which would read as placeholders', () => {
  const [result] = check({ 'a.sh': lines('cat <<EOF', 'Run `tool {0} ${1}` first.', 'EOF') }, 'sarif').json.runs[0]
    .results;
  expect(result.message.text).toContain('tool {{0}} ${{1}}');
});

test.each([
  ['a folder below the root', 'repo/tools', '.'],
  ['a folder beside the file', 'repo/docs', '../tools'],
  ['outside the repository', '.', 'repo/tools/a.sh'],
])("from %s, SARIF and annotations give paths from the repository's root", (_where, folder, named) => {
  const top = scratch({ 'repo/.git/HEAD': '', 'repo/docs/.keep': '', 'repo/tools/a.sh': PROSE_SCRIPT });
  const run = (format: string) => gateproof(['check', '--format', format, named], { cwd: path.join(top, folder) });
  const [result] = run('sarif').json.runs[0].results;
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe('tools/a.sh');
  expect(result.fixes[0].artifactChanges[0].artifactLocation.uri).toBe('tools/a.sh');
  expect(run('github').stdout).toMatch(/^::error file=tools\/a\.sh,/);
});

test('SARIF gives like findings their own line hashes, which stay when the lines move', () => {
  const hashes = (lead: string) =>
    check({ 'a.sh': lead + PROSE_SCRIPT.repeat(2) }, 'sarif').json.runs[0].results.map(
      ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
    );
  expect(hashes('')).toEqual([expect.stringMatching(/^\w+:1$/), expect.stringMatching(/^\w+:2$/)]);
  expect(hashes('true\n')).toEqual(hashes(''));
});

test('the SARIF result of a rehearsal without a script has a location too', (context) => {
  need(context, 'bubblewrap');
  const { json } = gateproof(['rehearse', '--format', 'sarif', '--', 'touch', 'made'], { cwd: scratch() });
  expect(json.runs[0].results).toMatchObject([
    { locations: [{ physicalLocation: { artifactLocation: { uri: 'gateproof.json' }, region: { startLine: 1 } } }] },
  ]);
});

test.each([
  ['one heredoc', `cat <<EOF\n${`${PROSE}\n`.repeat(10_500)}EOF\n`],
  ['strings', `echo "${PROSE}"\n`.repeat(10_500)],
])('findings in %s stop at the limit, and the file counts as not fully checked', async (_where, text) => {
  const { findings, incomplete } = await checkText('a.sh', text);
  expect([findings.length, incomplete?.why]).toEqual([10_000, expect.stringContaining('limit of 10,000 findings')]);
});
