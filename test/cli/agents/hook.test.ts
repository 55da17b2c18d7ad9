import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandIn } from '../../../server/src/engine/agents/payload';
import { lines, MENDED_SCRIPT, PROSE, PROSE_SCRIPT } from '../../support/check';
import { gateproof } from '../../support/cli';
import { FIXTURES, scratch } from '../../support/folders';

const hook = (payload: unknown, cwd = scratch()) => gateproof(['hook'], { cwd, input: JSON.stringify(payload) });
const running = (command: unknown) => ({ tool_name: 'Bash', tool_input: { command } });

test.each([
  ['a string', lines('git commit -m "$(cat <<EOF', PROSE, 'EOF', ')"')],
  ['a list of arguments', ['/bin/bash', '-lc', PROSE_SCRIPT]],
])('refuses a faulty command given as %s, with the reason on standard error', (_name, command) => {
  const { status, stdout, stderr } = hook(running(command));
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/heredoc\/backtick-runs.*tool sync[^]*refused this command/);
});

test.each([
  running(MENDED_SCRIPT),
  running('pytest -q 2>&1 | tail -5'),
  running(`# gateproof: ignore heredoc/backtick-runs -- meant\ncat <<EOF\n${PROSE}\nEOF`),
  running(['python3', '-c', PROSE_SCRIPT]),
  running(7),
  { tool_name: 'Write', tool_input: { content: PROSE_SCRIPT } },
  { tool_name: 'apply_patch', tool_input: { command: PROSE_SCRIPT } },
  { tool_input: { command: `*** Begin Patch\n${PROSE_SCRIPT}` } },
  { toolName: 'powershell', toolArgs: { command: PROSE_SCRIPT } },
  {},
  null,
])('lets %j through in silence', (payload) => {
  expect(hook(payload)).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test("uses the project file of the agent's folder", () => {
  const project = scratch({ 'gateproof.json': '{ "rules": { "heredoc/backtick-runs": "off" } }' });
  expect(hook({ ...running(PROSE_SCRIPT), cwd: project }).status).toBe(0);
});

test('a broken project file does not open the gate', () => {
  const cwd = scratch({ 'gateproof.json': '{ "rule": {} }' });
  expect(hook(running(PROSE_SCRIPT), cwd).status).toBe(2);
  expect(hook(running('ls'), cwd)).toMatchObject({
    status: 64,
    stderr: expect.stringContaining('Did you mean "rules"?'),
  });
});

test('input that is not JSON is bad usage', () => {
  expect(gateproof(['hook'], { cwd: scratch(), input: 'ls' })).toMatchObject({
    status: 64,
    stderr: expect.stringContaining('expects JSON'),
  });
});

test('a masked test run is refused only where the project file asks', () => {
  const asking = scratch({ 'gateproof.json': '{ "rules": { "gate/masked-exit-code": "error" } }' });
  const everyday = running('npm test 2>&1 | tail -5 && git status');
  expect(hook(everyday)).toMatchObject({ status: 0, stderr: '' });
  expect(hook(everyday, asking).status).toBe(2);
  expect(hook(running('npm test | tail -5'), asking).status).toBe(0);
});

const formA = ({ hookSpecificOutput: { hookEventName, permissionDecision, permissionDecisionReason } }) =>
  hookEventName === 'PreToolUse' && permissionDecision === 'deny' && permissionDecisionReason;
const context = ({ hookSpecificOutput }) =>
  !hookSpecificOutput.permissionDecision && hookSpecificOutput.additionalContext;
const tool = (name) => (command) => ({ tool_name: name, tool_input: { command } });

describe.for([
  ['claude', tool('Bash'), formA, context],
  ['claude', tool('Monitor'), formA, context],
  ['codex', tool('Bash'), (json) => Object.keys(json).length === 1 && formA(json), context],
  ['copilot', tool('Bash'), (json) => json.permissionDecision === 'deny' && json.permissionDecisionReason, context],
  ['vscode', tool('run_in_terminal'), formA, context],
  ['copilot', (command) => ({ toolName: 'bash', toolArgs: { command } }), formA, context],
  ['copilot', (command) => ({ toolName: 'bash', toolArgs: JSON.stringify({ command }) }), formA, context],
  [
    'gemini',
    tool('run_shell_command'),
    (json) => json.decision === 'deny' && json.reason,
    (json) => !json.decision && json.systemMessage,
  ],
  [
    'cursor',
    (command) => ({ hook_event_name: 'beforeShellExecution', command, cwd: '' }),
    (json) => json.permission === 'deny' && json.user_message && json.agent_message,
    undefined,
  ],
] as const)('%s', ([agent, payload, denial, warning]) => {
  const ask = (input: string, cwd = scratch()) => gateproof(['hook', '--agent', agent], { cwd, input });
  const noDecision = agent === 'cursor' ? '{}\n' : '';
  const about = (command: string, cwd?: string) => ask(JSON.stringify(payload(command)), cwd);

  test('gets the reason and a corrected command, which then passes with no decision', () => {
    expect(hook(payload(PROSE_SCRIPT)).status).toBe(2);
    const refused = about(PROSE_SCRIPT);
    expect(refused.status).toBe(0);
    expect(denial(refused.json)).toContain('heredoc/backtick-runs');
    expect(denial(refused.json)).toContain(MENDED_SCRIPT.trimEnd());
    expect(about(MENDED_SCRIPT)).toMatchObject({ status: 0, stdout: noDecision, stderr: '' });
  });

  test('is warned, and not stopped, when the hook cannot decide', () => {
    const cwd = scratch({ 'gateproof.json': '{ "rule": {} }' });
    for (const [answer, words] of [
      [about('ls', cwd), 'Did you mean "rules"?'],
      [about('if then fi (\ncat <<EOF\ntext\nEOF'), 'not fully checked'],
      [ask('no JSON'), 'expects JSON'],
    ] as const) {
      expect(answer.status).toBe(0);
      expect(warning ? warning(answer.json) : answer.stdout === noDecision && answer.stderr).toContain(words);
    }
    expect(denial(about(PROSE_SCRIPT, cwd).json)).toContain('heredoc/backtick-runs');
  });
});

const fixture = (name: string) => readFileSync(path.join(FIXTURES, 'agent-commands', name), 'utf8');

test.each(Object.entries<any>(JSON.parse(fixture('expected.json'))))('the command %s', (name, { blocked }) => {
  expect(hook(running(fixture(name))).status).toBe(blocked ? 2 : 0);
});

test.each([
  ['sed -i "s/`old`/`new`/" a.md', 'sed -i "s/\\`old\\`/\\`new\\`/" a.md', undefined],
  ['git commit -m "Run `a b`, not `date`"', 'git commit -m "Run \\`a b\\`, not \\`date\\`"', 'makes text of `date`.'],
  ['sh -c "echo \\"Use `a b` here\\""', 'sh -c "echo \\"Use \\\\\\`a b\\\\\\` here\\""', undefined],
  ['sh -c "echo \'Use `a b` here\'"', 'sh -c "echo \'Use \\`a b\\` here\'"', undefined],
  ['sh <<E\necho "Use `a b` here"\nE', 'sh <<E\necho "Use \\`a b\\` here"\nE', 'this text still runs `a b`'],
  ['cat >a.sh <<E\n# Use `a b`\nE', 'cat >a.sh <<E\n# Use \\`a b\\`\nE', undefined],
  ['cat <<E\nUse `a b`\nC:\\\\x \\$5\nE', 'cat <<E\nUse \\`a b\\`\nC:\\\\x \\$5\nE', 'still halves'],
  ['cd "`git rev-parse --show-toplevel`/src"', 'cd "$(git rev-parse --show-toplevel)/src"', undefined],
  ['curl -d "{"a":"$USER"}" localhost', 'curl -d "{\\"a\\":\\"$USER\\"}" localhost', 'fills in `$USER`'],
  ['git commit -m "`a` reads $HOME"; ls "$PWD"', 'git commit -m "\\`a\\` reads $HOME"; ls "$PWD"', 'fills in `$HOME`.'],
  [
    't=$(curl localhost); python3 - <<E\nprint("$t")\n# `a`\nE',
    't=$(curl localhost); python3 - <<E\nprint("$t")\n# \\`a\\`\nE',
    'Line 2, heredoc/code-injection',
  ],
])('%j is corrected to %j, and what is left is said', (command, corrected, left) => {
  const [above, offered] = hook(running(command)).stderr.split(/^Corrected command.*\n/m);
  expect(offered).toBe(`${corrected}\n`);
  expect(above.split('Left to do')[1]).toEqual(left && expect.stringContaining(left));
});

test.each([
  [{ tool_name: 'Bash', tool_input: { command: 'ls' } }, true],
  [{ toolName: 'bash', toolArgs: { command: 'ls' }, timestamp: 1 }, true],
  [{ tool_name: 'Bash', tool_input: { command: ['bash', '-c', 'ls'] }, turn_id: 'a' }, true],
  [{ tool_name: 'Bash', tool_input: { command: 'ls' }, timestamp: '2026' }, false],
  [{ tool_name: 'Bash', tool_input: { command: 'ls' }, turn_id: 'a' }, false],
  [{ tool_name: 'run_shell_command', tool_input: { command: 'ls' } }, false],
  [{ hook_event_name: 'beforeShellExecution', command: 'ls' }, false],
])('on Windows, %j is bash: %s', (payload, isBash) => {
  const read = (isWindows: boolean) => commandIn(JSON.stringify(payload), isWindows)?.text;
  expect([read(false), read(true)]).toEqual(['ls', isBash ? 'ls' : undefined]);
});

const python = (lead: string, end = '') => lines(`${lead} python3 - <<E`, 'print("$v")', 'E', end);

test.each([
  [python('v=$(jq -r .version package.json);'), 0],
  [python('v=$(git branch --show-current);'), 0],
  [python('v=$(cat port.txt);'), 0],
  [python('v=$(curl -s localhost/login | jq -r .token);'), 0],
  [python('while read -r v; do', 'done < files.txt'), 0],
  [python(''), 0],
  [python('v=$(gh issue view 1 --json body -q .body);'), 2],
  [python('curl -s localhost | while read -r v; do', 'done'), 2],
  ['npm test | tail; echo "exit $pipestatus[1], the status is $status"', 0],
  ['echo "Created user $user_id"', 0],
  ['grep -n "$name" a.ts', 0],
  ['git commit -m "Bump to $version"', 0],
  ['curl -d "{\\"id\\": \\"$id\\"}" localhost', 0],
  ['git commit -m "Fix the $scope leak"', 2],
  ['grep -n "$this->name" a.php', 2],
  ['curl -d "{\\"$schema\\": 1}" localhost', 2],
  ['php -r "echo $argc;"', 2],
])('values that an agent means are let through: %j gives %i', (command, status) => {
  expect(hook(running(command)).status).toBe(status);
});
