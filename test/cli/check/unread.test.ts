import { describe, expect, test } from 'vitest';
import { checkText, fixText, lines, PROSE, reported } from '../../support/check';
import { gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';

const SAY = `echo "${PROSE}"`;
const RULE = 'string/backtick-runs';
const status = (name: string, text: string, named = name) =>
  gateproof(['check', named], { cwd: scratch({ [name]: text }) }).status;

test.each([
  ['a double quote', lines('echo "starting', 'ls')],
  ['a single quote', lines('echo "$(date)" \'starting', 'ls')],
  ['a quote that flips those below', lines('echo "starting', `git commit -m "${PROSE}"`)],
  ['a quote in a function', lines('f() {', '  echo "starting', '}', 'f')],
  ['a quote in a substitution', lines('a=$(echo "starting)', 'ls')],
  ['a quote below a heredoc', lines('cat <<E', "it's", 'E', 'echo "starting')],
  ['a quote in a long script', `${'echo "line"\n'.repeat(500)}echo "starting\n`],
])('%s that is never closed is no clean file', async (_what, text) => {
  expect((await checkText('a.sh', text)).incomplete?.why).toContain('never closed');
});

test.each([
  lines('echo "one', 'two" # it\'s', 'echo $\'it\\\'s\' "$(echo "\'")" ${#a} a#"b"'),
  lines('cat <<E', "it's", 'E'),
  lines('#!/bin/sh', 'exit 0', "the payload's text"),
])('%j is read to its end', async (text) => {
  expect((await checkText('a.sh', text)).incomplete).toBeUndefined();
});

test.each(['if true; then', 'for a in b; do', 'x=${a', '[[ a == b', 'a=(1 2'])(
  'the unclosed %j does not hide the mistake below it',
  async (opening) => {
    const { findings, incomplete } = await checkText('a.sh', lines('#!/bin/bash', opening, SAY));
    expect(findings[0]?.rule ?? incomplete?.why).toMatch(/^string\/backtick-runs$|syntax error|never closed/);
  },
);

test('an unclosed quote gives exit 3', () => {
  expect(status('a.sh', lines('echo "starting'))).toBe(3);
});

test.each([
  [lines('a:', `    @${SAY}`, '    ls', `    -true \\`, `      && ${SAY}`), [2, 5]],
  [lines('[script("bash")]', 'a:', '    cat <<E', '    text', '    E', `    ${SAY}`), [6]],
  [lines('a:', `    # gateproof: ignore ${RULE} -- meant`, `    ${SAY}`), []],
  [lines('a:', '    echo "Built on {{ `tool name` }} for you."'), []],
  [lines('set shell := ["pwsh", "-c"]', 'a:', `    ${SAY}`), []],
  [lines('[script("python3")]', 'a:', `    ${SAY}`, 'b:', '    #!/usr/bin/env node', `    ${SAY}`), []],
])('the justfile %j', async (text, found) => {
  expect(await reported('justfile', text)).toEqual(found.map((line) => `${RULE}:${line}`));
});

test('a plain recipe is mended in place', async () => {
  expect(await fixText('justfile', `a:\n\t@${SAY}\n`)).toBe(`a:\n\t@${SAY.replaceAll('`', '\\`')}\n`);
});

test.each([
  [lines('steps:', `- script: ${SAY}`, '- bash: |', `    ${SAY}`, `- pwsh: ${SAY}`), [2, 4]],
  [lines('jobs:', '- job: a', '  steps:', '  - task: Bash@3', '    inputs:', `      script: ${SAY}`), [6]],
  [lines('pool: {vmImage: windows-latest}', 'steps:', `- script: ${SAY}`, `- bash: ${SAY}`), [4]],
  [lines('variables: {image: ubuntu-latest}', 'pool: {vmImage: $(image)}', 'steps:', `- script: ${SAY}`), [4]],
  [lines('variables: [{name: os, value: windows-2022}]', 'pool: {vmImage: $(os)}', 'steps:', `- script: ${SAY}`), []],
  [
    lines(
      'parameters: [{name: os, default: macOS-14}]',
      'pool:',
      '  vmImage: ${{ parameters.os }}',
      'steps:',
      `- script: ${SAY}`,
    ),
    [5],
  ],
  [
    lines(
      'strategy: {matrix: {a: {vmImage: ubuntu-latest}, b: {vmImage: windows-latest}}}',
      'pool: {vmImage: $(vmImage)}',
      'steps:',
      `- script: ${SAY}`,
      `- script: ${SAY}`,
      "  condition: eq(variables['Agent.OS'], 'Windows_NT')",
    ),
    [4],
  ],
  [lines('steps:', '- bash: |', '    cat <<E', '    $(Build.BuildId) ${{ parameters.a }}', '    E'), []],
])('the Azure pipeline %j', async (text, found) => {
  expect(await reported('azure-pipelines.yml', text)).toEqual(found.map((line) => `${RULE}:${line}`));
});

test('a named YAML file of another tool gives exit 3 where its shell would be reported', () => {
  expect(status('play.yml', lines('- tasks:', `  - ansible.builtin.shell: ${SAY}`))).toBe(3);
  expect(status('play.yml', lines('- tasks:', '  - shell: echo "$HOME"', `    name: ${PROSE}`))).toBe(0);
});

test.each([
  '# shellcheck shell=bash',
  `${'# A licence.\n'.repeat(40)}\n# shellcheck disable=SC2034`,
  '# -*- shell-script -*-',
])('a sourced file is known by its comments (%#)', (head) => {
  expect(status('lib/helpers.inc', lines(head, SAY), 'lib')).toBe(1);
});

test('the name of a one-line Bats test is not shell', async () => {
  expect((await checkText('a.bats', lines("@test it's { :; }"))).incomplete).toBeUndefined();
});

test('a Husky hook is found in a folder, although it has no shebang', () => {
  expect(status('.husky/pre-commit', lines(SAY), '.')).toBe(1);
});

test('a statement that a template fills in may set any name', async () => {
  const body = lines('cat > a.conf <<EOF', 'delay=$delay', 'EOF');
  expect(await reported('a.sh', body)).toEqual(['heredoc/lost-variable:2']);
  expect(await reported('a.sh', lines('{{ declare_variables }}') + body)).toEqual([]);
});

test('a named Azure step without quotes counts as read', () => {
  const pipeline = lines('steps:', '- script: |', '    cat >v <<E', '    $(Build.BuildId)', '    E');
  expect(status('azure-pipelines.yml', pipeline)).toBe(0);
});

test('past the limit of followed variables, a script is no clean file', async () => {
  const script = (count: number) =>
    `#!/bin/sh\nn=1\n${Array.from({ length: count }, (_, i) => `v${i}='echo $n'; sh -c "$v${i}"\n`).join('')}`;
  expect((await checkText('a.sh', script(200))).incomplete).toBeUndefined();
  expect((await checkText('a.sh', script(201))).incomplete?.why).toContain('200 variables');
});

test.each([
  ['a.fish', lines('# shellcheck disable=all', 'function a', 'end')],
  ['a.ps1', lines('# -*- shell-script -*-', 'if ($a) { b }')],
  ['a.sh', lines('#!/usr/bin/expect -f', 'if {$a} { b }')],
])('in a folder, %s in another language is passed over', (name, text) => {
  expect(gateproof(['check'], { cwd: scratch({ [name]: text, 'b.sh': lines('ls') }) }).status).toBe(0);
});

test.each(['if true; then ls', 'a=$(ls', 'ls ${a', "bash -lc 'if true; then ls'"])(
  'neither `check` nor the hook passes %j',
  (command) => {
    expect(status('a.sh', lines(command))).toBe(3);
    const input = JSON.stringify({ tool_input: { command } });
    expect(gateproof(['hook'], { cwd: scratch({}), input }).status).toBe(3);
  },
);

describe.each([
  'for f in *.txt(N); do echo $f; done',
  'for a (b c) print $a',
  '() {\n  ls\n}',
  '{\n  ls\n} always {\n  ls\n}',
  'if (( a )) { ls }',
  'if true; then\n  ls &|\nfi',
  'case $a in\n  b) ls a(N) ;;\n  c) ls ;;\nesac',
])('around the zsh of %j', (zsh) => {
  test.each([
    ['below', lines(zsh, SAY)],
    ['in a long script', lines('ls\n'.repeat(500), zsh, SAY)],
    ['below, in a function', lines('f() {', zsh, SAY, '}')],
    ['above, in a function', lines('f() {', SAY, zsh, '}')],
    ['on the same line', lines(`${zsh}; ${SAY}`)],
  ])('a mistake %s is found', async (_where, text) => {
    const { findings, incomplete } = await checkText('a.zsh', text);
    expect([findings.map(({ rule }) => rule), incomplete]).toEqual([[RULE], undefined]);
  });

  test.each(['echo "open', 'if true; then'])('%j below it is no clean file', async (open) => {
    expect((await checkText('a.zsh', lines(zsh, open))).incomplete).toBeDefined();
  });

  test('a long bash script does not pass', async () => {
    const text = lines('#!/bin/bash', 'ls\n'.repeat(500), zsh, SAY);
    const { findings, incomplete } = await checkText('a.sh', text);
    expect(findings[0] ?? incomplete).toBeDefined();
  });
});

const step = (...script: string[]) => lines('steps:', '- bash: |', ...script.map((line) => `    ${line}`));

test.each([
  ['azure-pipelines.yml', step('echo "a $(Build.BuildId)', 'ls')],
  ['azure-pipelines.yml', step('if [ -n "$(Build.BuildId)" ]; then', 'ls')],
  ['azure-pipelines.yml', step('echo $(Build.BuildId))', SAY)],
  ['justfile', lines('a v:', '  echo {{v}} "a')],
  ['a.sh', lines(`bash -c "if [ $1 ]; then ${SAY.replace(/["`]/g, '\\$&')}"`)],
  ['a.sh', `#!/bin/sh\r${SAY}\r`],
  ['Dockerfile', `FROM a\rRUN ${SAY}\r`],
  ['a.zsh', lines('ls a(N)\n'.repeat(20_000), SAY)],
  ['a.zsh', lines('a=$(', '  for b (c) ls', `  ${SAY}`, ')')],
])('%s is not fully checked (%#)', async (name, text) => {
  expect((await checkText(name, text)).incomplete).toBeDefined();
});

test.each([
  ['azure-pipelines.yml', step('if [ -n "$(Build.BuildId)" ]; then', '  $(tool) ${{ parameters.a }}', 'fi')],
  ['justfile', lines('a v:', '  for a in {{v}}; do {{ if v == "" { "ls" } else { "rm" } }} "$a"; done')],
  ['justfile', lines("head(s) := if s == '' {", "  step(head(s), 'a')", '}')],
  ['a.sh', lines('for plugin ($plugins); do', '  ls', 'done')],
  ['a.sh', lines('JAVA_HOME=/a', 'echo \'case $PATH in *$JAVA_HOME*) ;; *) export PATH="$JAVA_HOME";; esac\' >>"$1"')],
])('%s is read and clean (%#)', async (name, text) => {
  expect(await checkText(name, text)).toMatchObject({ findings: [], incomplete: undefined });
});

const task = (name: string, ...inputs: string[]) =>
  lines('steps:', `- task: ${name}`, '  inputs:', ...inputs.map((line) => `    ${line}`));

test.each([
  ['azure-pipelines.yml', task('AzureCLI@2', 'scriptType: bash', `inlineScript: ${SAY}`), [5]],
  ['azure-pipelines.yml', task('AzureCLI@2', 'scriptType: pscore', `inlineScript: ${SAY}`), []],
  ['azure-pipelines.yml', task('CmdLine@2', `script: ${SAY}`), [4]],
  ['azure-pipelines.yml', lines('steps:', '- ${{ if true }}:', `  - bash: ${SAY}`), [3]],
  ['Dockerfile', lines('FROM a', `CMD ${SAY}`, `ENTRYPOINT ${SAY}`, `CMD ["echo", "${PROSE}"]`), [2, 3]],
])('the shell of %s %j is read', async (name, text, found) => {
  expect(await reported(name, text)).toEqual(found.map((line) => `${RULE}:${line}`));
});
