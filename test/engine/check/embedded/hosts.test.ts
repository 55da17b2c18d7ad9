import { describe, expect, test } from 'vitest';
import { checkText, fixText, lines, PROSE, reported } from '../../../support/check';
import { gateproof } from '../../../support/cli';
import { scratch } from '../../../support/folders';

const HEREDOC = ['cat <<EOF', PROSE, 'EOF'];
const indented = (prefix: string, each = HEREDOC) => each.map((line) => prefix + line);
const fence = (info: string, body = HEREDOC) => [`~~~${info}`, ...body, '~~~'];
const pod = (body: string[], ...more: string[]) =>
  lines(
    'kind: Pod',
    'spec:',
    '  containers:',
    '  - command: [/bin/sh, -ec]',
    '    args:',
    '    - |',
    ...indented('      ', body),
    ...more,
  );
const service = (...rest: string[]) => lines('services:', '  web:', ...indented('    ', rest));
const composed = (body: string[]) => service('entrypoint: [sh, -c]', 'command:', '  - |', ...indented('    ', body));
const nginx = (name: string) => ['cat > site.conf <<EOF', `proxy_set_header Host ${name};`, 'EOF'];

test.each([
  ['a fence', 'a.md', lines('Text.', ...fence('bash title="a"'))],
  ['a fence in a list', 'a.md', lines('1. ~~~sh', ...indented('   '), '   ~~~')],
  ['a fence in a quotation', 'a.md', lines(...indented('> ', fence('shell')))],
  ['a fence that is never closed', 'a.md', lines('~~~{bash}', ...HEREDOC)],
  ['a recipe', 'justfile', lines('a b="c":', '\t#!/bin/sh', '', ...indented('\t'), 'next:', '\ttrue')],
  ['a recipe with interpolations', 'a.just', lines('a:', '  #!/bin/sh', "  echo {{ 'a' + \"'\" }}", ...indented('  '))],
  ['a manifest', 'pod.yaml', pod(HEREDOC)],
  ['a hook', 'pod.yaml', lines('exec:', '  command:', '  - bash', '  - -c', '  - |', ...indented('    '))],
  ['a Compose list', 'compose.yaml', composed(['echo $${A} ${B:-"}', ...HEREDOC])],
  ['a health check', 'compose.yaml', service('healthcheck:', '  test: |', ...indented('    '))],
])('prose in %s is found and mended', async (_name, file, text) => {
  expect((await checkText(file, text)).findings).toMatchObject([
    { rule: 'heredoc/backtick-runs', marked: '`tool sync`' },
  ]);
  expect(await fixText(file, text)).toBe(text.replaceAll('`', '\\`'));
});

test.each([
  ['a transcript', 'a.md', lines(...fence('console'))],
  ['a transcript that is marked as shell', 'a.md', lines(...fence('bash', ['$ true', ...HEREDOC]))],
  ['a fence inside another', 'a.md', lines('````markdown', ...fence('bash'), '````')],
  ['a fragment that does not parse', 'a.md', lines(...fence('bash', [...HEREDOC, 'done']))],
  ['an excerpt', 'a.md', lines(...fence('bash', ['cat <<EOF', '...']))],
  ['a placeholder', 'a.md', lines(...fence('bash', ['login <<your-name>>']))],
  ['a name from an earlier fence', 'a.md', lines(...fence('bash', ['cat <<EOF', 'Hello $name', 'EOF']))],
  ['a test run that a reader watches', 'a.md', lines(...fence('bash', ['set -e', 'pytest | tee log']))],
  [
    'a suppressed fence',
    'a.md',
    lines('<!-- gateproof: ignore heredoc/backtick-runs -- bad on purpose -->', ...fence('sh')),
  ],
  ['a Python recipe', 'justfile', lines('a:', '  #!/usr/bin/env python3', ...indented('  '))],
  [
    "just's own backticks",
    'justfile',
    lines('a:', '  #!/bin/sh', '  cat <<EOF', '  Run {{ `tool sync` }} first.', '  EOF'),
  ],
  ['an exported parameter', 'justfile', lines('a $host:', '  #!/bin/sh', ...indented('  ', nginx('$host')))],
  ["a container's variable", 'pod.yaml', pod([...nginx('$host'), ...nginx('$(host)')], '    env: [{ name: host }]')],
  ['a variable that Compose fills in', 'compose.yaml', composed(nginx('${host}'))],
  ['a Helm template', 'pod.yaml', pod(['cat <<EOF', '{{ printf `a b c` }}'], '{{- end }}')],
  ['another interpreter', 'pod.yaml', pod(HEREDOC).replace('/bin/sh', 'python3')],
])('%s is quiet', async (_name, file, text) => {
  expect(await checkText(file, text)).toMatchObject({ findings: [], incomplete: undefined });
});

test.each([
  ['**Wrong:**', [], 'info'],
  ["Don't do this:", [], 'info'],
  ['Compare:', ['# ❌ runs the command'], 'info'],
  ['If something is wrong, run:', [], 'error'],
])('a fence after %j with %j gets an %s, and only an error is fixed', async (above, comments, severity) => {
  const text = lines(above, '', ...fence('sh', [...comments, ...HEREDOC]));
  expect((await checkText('a.md', text)).findings).toMatchObject([{ severity }]);
  expect((await fixText('a.md', text)) === text).toBe(severity === 'info');
});

test('an indented terminator in a fence is reported', async () => {
  const text = lines(...fence('bash', ['if true; then', '  cat <<EOF', '  text', '  EOF', 'fi']));
  expect(await reported('a.md', text)).toEqual(['heredoc/unterminated:3']);
});

describe('Compose', () => {
  test('hands `$$name` to the shell, and the fix keeps both dollars', async () => {
    expect(await fixText('compose.yaml', composed(nginx('$$host')))).toBe(composed(nginx('\\$$host')));
  });

  test('takes `$name` itself, which no backslash prevents', async () => {
    const { findings } = await checkText('compose.yaml', composed(nginx('$host')));
    expect(findings).toMatchObject([{ rule: 'heredoc/lost-variable', fixes: [] }]);
  });

  test('splits a string into words, and runs nothing itself', async () => {
    expect(
      await reported('compose.yaml', service('command: |', ...indented('  ', [`sh -c "${HEREDOC[0]}`, PROSE, 'EOF"']))),
    ).toEqual(['heredoc/backtick-runs:5']);
    expect(await reported('compose.yaml', service(`command: sh -c 'pytest | tee log'`))).toEqual([
      'gate/masked-exit-code:3',
    ]);
  });
});

test('a named YAML file says where a heredoc was not read, and a folder does not', { tags: 'built' }, () => {
  const playbook = lines('- tasks:', '  - shell: |', ...indented('      '));
  const quiet = lines('a: &a { b: 1 }', 'c:', '  <<: *a', '  # cat <<EOF', '  d: << parameters.name >>');
  const cwd = scratch({ 'play.yml': playbook, 'pod.yml': pod(['cat <<EOF', 'EOF']), 'quiet.yml': quiet });
  const { status, stdout } = gateproof(['check', 'play.yml'], { cwd });
  expect(status).toBe(3);
  expect(stdout).toContain('a heredoc in a place that gateproof does not read as shell, at line 3');
  expect(stdout).not.toContain('no findings');
  expect(gateproof(['check', 'pod.yml', 'quiet.yml'], { cwd }).status).toBe(0);
  expect(gateproof(['check'], { cwd }).status).toBe(0);
});
