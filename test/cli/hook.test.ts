import { expect, test } from 'vitest';
import { lines, MENDED_SCRIPT, PROSE, PROSE_SCRIPT } from '../support/check';
import { gateproof } from '../support/cli';
import { scratch } from '../support/folders';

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

test('a masked test run is refused once something acts on its status', () => {
  expect(hook(running('pytest -q | tail -5 && git push')).status).toBe(2);
});
