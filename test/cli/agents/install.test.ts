import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { settingsFileKind } from '../../../server/src/app/check/settings-files';
import { PROSE_SCRIPT } from '../../support/check';
import { CLI, gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';

const CLAUDE = '.claude/settings.json';
const init = (agent: string, cwd: string) => gateproof(['init', '--agent', agent], { cwd });
const read = (cwd: string, file: string) => readFileSync(path.join(cwd, file), 'utf8');
const nested = (matcher: string, agent: string, ending = '; exit 0') => [
  { matcher, hooks: [{ type: 'command', command: `gateproof hook --agent ${agent}${ending}` }] },
];
const flat = (agent: string) => ({
  version: 1,
  hooks: { PreToolUse: [{ type: 'command', command: `gateproof hook --agent ${agent}; exit 0` }] },
});

test.each([
  ['claude', CLAUDE, { hooks: { PreToolUse: nested('Bash|Monitor', 'claude') } }],
  ['codex', '.codex/hooks.json', { hooks: { PreToolUse: nested('Bash', 'codex', '') } }],
  ['gemini', '.gemini/settings.json', { hooks: { BeforeTool: nested('run_shell_command', 'gemini') } }],
  ['copilot', '.github/hooks/gateproof.json', flat('copilot')],
  ['vscode', '.github/hooks/gateproof.json', flat('vscode')],
  [
    'cursor',
    '.cursor/hooks.json',
    { version: 1, hooks: { beforeShellExecution: [{ command: "gateproof hook --agent cursor || echo '{}'" }] } },
  ],
])('installs a hook for %s once, and that hook denies', (agent, file, settings) => {
  const cwd = scratch({ 'gateproof.json': '{}' });
  expect(init(agent, cwd)).toMatchObject({ status: 0, stdout: expect.stringContaining(`Added the hook to ${file}`) });
  const written = read(cwd, file);
  expect(JSON.parse(written)).toEqual(settings);
  expect(init(agent, cwd).stdout).toContain('already');
  expect(read(cwd, file)).toBe(written);

  writeFileSync(path.join(cwd, 'gateproof'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });
  const answer = spawnSync('/bin/sh', ['-c', /"(gateproof hook.*)"/.exec(written)![1]], {
    cwd,
    env: { ...process.env, PATH: cwd },
    input: JSON.stringify({ tool_input: { command: PROSE_SCRIPT } }),
  });
  expect(String(answer.stdout)).toContain('"deny"');
});

test("Copilot's hook file is no project file, although it has that name", () => {
  const cwd = scratch({
    'gateproof.json': '{ "rules": { "heredoc/backtick-runs": "off" } }',
    '.github/hooks/other.sh': PROSE_SCRIPT,
  });
  init('copilot', cwd);
  expect(gateproof(['check'], { cwd })).toMatchObject({ status: 0, stderr: '' });
  expect(settingsFileKind(path.join(cwd, '.github/hooks/gateproof.json'))).toBeUndefined();
});

test('keeps comments, line ends and other hooks', () => {
  const theirs = { matcher: 'Edit', hooks: [{ type: 'command', command: 'lint' }] };
  const before = `\uFEFF{\r\n\t// ours\r\n\t"model": "é",\r\n\t"hooks": { "PreToolUse": [${JSON.stringify(theirs)}] }\r\n}\r\n`;
  const cwd = scratch({ [CLAUDE]: before });
  init('claude', cwd);
  const after = read(cwd, CLAUDE);
  expect(after).toMatch(/^\uFEFF\{\r\n\t\/\/ ours\r\n\t"model": "é",\r\n/);
  expect(after).not.toMatch(/[^\r]\n/);
  expect(parse(after.slice(1)).hooks.PreToolUse).toEqual([theirs, ...nested('Bash|Monitor', 'claude')]);
});

test('a hook that names no agent is brought up to date in place', () => {
  const settings = (command) => JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command }] }] } });
  const cwd = scratch({ [CLAUDE]: settings('npx gateproof hook --fail-on error') });
  init('claude', cwd);
  expect(read(cwd, CLAUDE)).toBe(settings('npx gateproof hook --agent claude --fail-on error; exit 0'));
});

test.each([
  ['{\n"hooks": {', 'line 2 is not valid JSON'],
  ['[]', 'does not hold a JSON object'],
  ['{ "hooks": { "PreToolUse": {} } }', '"PreToolUse" is not a list'],
])('leaves %j as it is, and says why', (settings, why) => {
  const cwd = scratch({ [CLAUDE]: settings });
  expect(init('claude', cwd)).toMatchObject({ status: 64, stderr: expect.stringContaining(why) });
  expect(read(cwd, CLAUDE)).toBe(settings);
});

test.each([
  ['copilot', '.github/hooks/gateproof.json'],
  ['claude', CLAUDE],
  ['gemini', '.gemini/settings.json'],
])('the hook for %s lets a teammate without gateproof work', (agent, file) => {
  const cwd = scratch();
  init(agent, cwd);
  const command = /"(gateproof hook.*)"/.exec(read(cwd, file))![1];
  const { status, stdout } = spawnSync('/bin/sh', ['-c', command], { cwd, env: { PATH: cwd }, encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
});

test('the hook of the first release gains its exit code and the Monitor tool, once', () => {
  const cwd = scratch({ [CLAUDE]: JSON.stringify({ hooks: { PreToolUse: nested('Bash', 'claude', '') } }) });
  init('claude', cwd);
  expect(parse(read(cwd, CLAUDE)).hooks.PreToolUse).toEqual([
    ...nested('Bash', 'claude'),
    ...nested('Monitor', 'claude'),
  ]);
  expect(init('claude', cwd).stdout).toContain('already');
});
