import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, Scalar, stringify } from 'yaml';
import { shellInYaml } from '../../../../server/src/engine/check/embedded/yaml';
import { applyEdits } from '../../../../server/src/engine/text/edits';
import { checkText, fixText, lines, PROSE, reported } from '../../../support/check';

const WORKFLOW = '.github/workflows/ci.yml';
const BACKTICK = 'heredoc/backtick-runs';
const workflow = (...step: string[]) =>
  lines(
    'on: push',
    'jobs:',
    '  build:',
    '    runs-on: ubuntu-latest',
    '    steps:',
    ...step.map((line) => `      ${line}`),
  );
const run = (...script: string[]) => workflow('- run: |', ...script.map((line) => `    ${line}`));
const scriptOf = (text: string) => parse(text).jobs.build.steps[0].run;

describe('positions', () => {
  test.each([
    ['a literal block', run('cat <<EOF', PROSE, 'EOF')],
    ['CRLF', run('cat <<EOF', PROSE, 'EOF').replaceAll('\n', '\r\n')],
    ['mixed line ends', run('cat <<EOF', PROSE, 'EOF').replace('EOF\n', 'EOF\r\n')],
    [
      'blank lines and a stripped end',
      workflow('- run: |- # note', '', '    cat <<EOF', '', `    é 🚀 ${PROSE}`, '    EOF'),
    ],
    ['an indentation indicator', workflow('- run: |2', '      cat <<EOF', `      ${PROSE}`, '    EOF')],
    ['double quotes', workflow(`- run: "echo \\"\\u00e9\\U0001F680\\"\\ncat <<EOF\\n\\`, `    ${PROSE}\\nEOF"`)],
    ['single quotes', workflow("- run: 'echo ''a''; cat <<EOF", '', `    ${PROSE}`, '', "    EOF'")],
    ['a folded block', workflow('- run: >', '    cat', '    <<EOF', '', `    ${PROSE}`, '', '    EOF')],
    ['a template before it', run('cat <<EOF', `\${{ format('{{0}}', github.sha) }}: ${PROSE}`, 'EOF')],
    [
      'a composite action',
      lines(
        'runs:',
        '  using: composite',
        '  steps:',
        '  - shell: bash',
        '    run: |',
        '      cat <<EOF',
        `      ${PROSE}`,
        '      EOF',
      ),
    ],
    [
      'a GitLab script',
      lines('job:', '  script:', '    - echo hi', '    - |', '      cat <<EOF', `      ${PROSE}`, '      EOF'),
    ],
    [
      'a GitLab anchor used twice',
      lines(
        '.s: &s',
        '  - |',
        '    cat <<EOF',
        `    ${PROSE}`,
        '    EOF',
        'a:',
        '  script: [*s]',
        'b:',
        '  after_script: *s',
      ),
    ],
    [
      'a GitLab header document',
      lines('spec: {}', '---', 'default:', '  before_script: |', '    cat <<EOF', `    ${PROSE}`, '    EOF'),
    ],
  ])('are exact in %s', async (_name, text) => {
    const { findings, incomplete } = await checkText(WORKFLOW, text);
    expect(findings.map(({ rule, marked }) => [rule, marked])).toEqual([[BACKTICK, '`tool sync`']]);
    expect(incomplete).toBeUndefined();
  });

  test('hold for any text in any style of scalar', () => {
    const piece = fc.constantFrom(
      'a',
      'bc',
      ' ',
      '  ',
      '\n',
      '\n\n',
      '\t',
      '"',
      "'",
      '\\',
      '#',
      ': ',
      'é',
      '🚀',
      '`',
      '\x07',
    );
    const style = fc.constantFrom('BLOCK_LITERAL', 'BLOCK_FOLDED', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'PLAIN' as const);
    const pieces = fc.array(piece, { maxLength: 25 });
    const property = fc.property(pieces, pieces, style, (before, after, type) => {
      const scalar = Object.assign(new Scalar(`${before.join('')}MARK${after.join('')}`), { type });
      const text = stringify({ jobs: { build: { steps: [{ run: scalar }] } } }, { lineWidth: 20, minContentWidth: 5 });
      fc.pre(text.includes('MARK'));
      const { source, map } = shellInYaml(WORKFLOW, text).blocks[0];
      const start = source.text.indexOf('MARK');
      expect(source.text).toBe(scriptOf(text));
      expect(map.toHost({ start, end: start + 4 })).toEqual({
        start: text.indexOf('MARK'),
        end: text.indexOf('MARK') + 4,
      });
      expect(map.fromHost(text.indexOf('MARK'))).toBe(start);
    });
    fc.assert(property, { seed: 7, numRuns: 1500 });
  });
});

describe('what the host tells the rules', () => {
  const uses = (name: string) =>
    ['run: |', '  cat > site.conf <<EOF', `  proxy_set_header Host $${name};`, '  EOF'].map((line) => `  ${line}`);

  test.each([
    ['nowhere', workflow('-', ...uses('host')), 1],
    ['by the step', workflow('- env: { host: a }', ...uses('host')), 0],
    ['by the workflow', `env: { host: a }\n${workflow('-', ...uses('host'))}`, 0],
    ['by an earlier step', workflow('- run: echo "host=a" >> "$GITHUB_ENV"', '-', ...uses('host')), 0],
    ['only by another step for itself', workflow('- { env: { host: a }, run: "true" }', '-', ...uses('host')), 1],
  ])('a variable that is set %s', async (_name, text, count) => {
    expect(await reported(WORKFLOW, text)).toHaveLength(count);
  });

  test.each([
    ['variables: { host: a }', 0],
    ['default: { before_script: ["host=a"] }', 0],
    ['stages: [test]', 1],
  ])('a GitLab file with %s', async (header, count) => {
    const text = lines(
      header,
      'job:',
      '  script:',
      '    - |',
      '      cat > site.conf <<EOF',
      '      proxy_set_header Host $host;',
      '      EOF',
    );
    expect(await reported('.gitlab-ci.yml', text)).toHaveLength(count);
  });

  test.each([
    [undefined, { dialect: 'bash', errexit: true, pipefail: false }],
    ['bash', { dialect: 'bash', errexit: true, pipefail: true }],
    ['sh', { dialect: 'sh', errexit: true, pipefail: false }],
    ['bash -l {0}', { dialect: 'bash', errexit: false, pipefail: false }],
    ['/usr/bin/zsh -eo pipefail {0}', { dialect: 'zsh', errexit: true, pipefail: true }],
  ])('shell: %s', (shell, expected) => {
    const text = stringify({ defaults: { run: { shell } }, jobs: { a: { steps: [{ run: 'true' }] } } });
    expect(shellInYaml(WORKFLOW, text).blocks[0].source).toMatchObject(expected);
  });

  test.each([
    ['PowerShell', workflow('- shell: pwsh', '  run: |', '    cat <<EOF', `    ${PROSE}`, '    EOF')],
    ["Windows' default shell", run('cat <<EOF', PROSE, 'EOF').replace('ubuntu', 'windows')],
    ["an action's input", workflow('- with:', '    script: |', '      cat <<EOF', `      ${PROSE}`, '      EOF')],
  ])('%s is not shell', async (_name, text) => {
    expect(await checkText(WORKFLOW, text)).toMatchObject({ findings: [], incomplete: undefined });
  });
});

describe('the shell that a runner starts', () => {
  const job = (...settings: string[]) => lines('jobs:', '  a:', ...settings.map((line) => `    ${line}`));
  const matrix = (values: string, runner = 'os') => [
    `strategy: { matrix: ${values} }`,
    `runs-on: \${{ matrix.${runner} }}`,
  ];
  const STEPS = 'steps: [{ run: make }]';

  test.each([
    ['a container', job('container: alpine', STEPS), ['sh']],
    ["a container's image", job('container: { image: alpine }', STEPS), ['sh']],
    ['a container with a shell named', job('container: alpine', 'steps: [{ run: make, shell: bash }]'), ['bash']],
    [
      'a matrix of Windows runners',
      job(...matrix('{ os: [windows-2022], include: [{ os: windows-11-arm }] }'), STEPS),
      [],
    ],
    ['a nested matrix value', job(...matrix('{ c: [{ os: [self-hosted, Windows] }] }', 'c.os'), STEPS), []],
    ['a mixed matrix', job(...matrix('{ os: [windows-2022, ubuntu-24.04] }'), STEPS), ['bash']],
    ['a matrix that is computed', job(...matrix('"${{ fromJSON(needs.a.outputs.m) }}"'), STEPS), ['bash']],
    ['a step for Windows alone', job(`steps: [{ run: make, if: "runner.os == 'Windows'" }]`), []],
    ['a step for all but Windows', job(`steps: [{ run: make, if: "!startsWith(matrix.os, 'windows')" }]`), ['bash']],
  ])('%s', (_name, text, dialects) => {
    expect(shellInYaml(WORKFLOW, text).blocks.map(({ source }) => source.dialect)).toEqual(dialects);
  });

  test.each([
    ['its own', ['a:', '  before_script: [set +o pipefail]'], 1],
    ['the default', ['default: { before_script: [set +o pipefail] }', 'a:'], 1],
    ['one that it extends', ['.base: { before_script: [set +o pipefail] }', 'a:', '  extends: .base'], 1],
    ['one merged in', ['.base: &base { before_script: [set +o pipefail] }', 'a:', '  <<: *base'], 1],
    [
      'a default that it declines',
      ['default: { before_script: [set +o pipefail] }', 'a:', '  inherit: { default: false }'],
      0,
    ],
    ["another job's", ['b: { before_script: [set +o pipefail], script: [make] }', 'a:'], 0],
  ])('a GitLab script after %s before_script', async (_name, head, count) => {
    expect(await reported('.gitlab-ci.yml', lines(...head, '  script: [pytest | tee log]'))).toHaveLength(count);
  });

  test('a before_script that several jobs share is reported and mended once', async () => {
    const shared = ['before_script: |', '  cat <<EOF', `  ${PROSE}`, '  EOF'];
    const text = lines(...shared, 'a: { script: [make] }', 'b: { script: [make] }');
    expect(await reported('.gitlab-ci.yml', text)).toEqual([`${BACKTICK}:3`]);
    expect(await fixText('.gitlab-ci.yml', text)).toBe(text.replaceAll('`', '\\`'));
  });

  test("an ssh action's script is shell", async () => {
    const script = ['    script: |', '      cat <<EOF', `      ${PROSE}`, '      EOF'];
    const text = workflow('- uses: appleboy/ssh-action@v1', '  with:', ...script);
    expect(await fixText(WORKFLOW, text)).toBe(text.replaceAll('`', '\\`'));
  });
});

describe('fixes', () => {
  test('change the script and nothing of the YAML around it', async () => {
    const text = `${run('cat <<EOF', `\${{ github.sha }} ${PROSE}`, 'EOF')}      - run: next\n`;
    expect(await fixText(WORKFLOW, text)).toBe(text.replaceAll('`', '\\`'));
  });

  test.each([
    ['an indented terminator', ['if true; then', '  cat <<EOF', '  text', '  EOF', 'fi']],
    ['a missing terminator', ['cat <<EOF', 'text']],
    ['a redirection after the terminator', ['sort <<EOF', 'text', 'EOF > out', 'echo done']],
  ])('of %s give the script that a plain file would get', async (_name, script) => {
    const fixed = await fixText(WORKFLOW, `${run(...script)}      - run: next\n`, 'unsafe');
    expect(parse(fixed).jobs.build.steps).toEqual([
      { run: await fixText('a.sh', lines(...script), 'unsafe') },
      { run: 'next' },
    ]);
  });

  test('leave an expression inside the span as it is', async () => {
    const text = run('cat <<EOF', 'Run `tool ${{ inputs.name }}` first.', 'EOF');
    expect(await fixText(WORKFLOW, text)).toBe(text.replaceAll('`', '\\`'));
    const { findings } = await checkText(WORKFLOW, text);
    const offered = findings.flatMap(({ fixes = [] }) => fixes.map(({ edits }) => applyEdits(text, edits)));
    expect(offered.filter((fixed) => !fixed.includes('${{ inputs.name }}'))).toEqual([]);
    expect(findings[0].message).toContain('tool ${{ inputs.name }}');
  });

  test('are not offered where YAML would read the backslash', async () => {
    const { findings } = await checkText(WORKFLOW, workflow(`- run: "cat <<EOF\\n${PROSE}\\nEOF"`));
    expect(findings).toMatchObject([{ rule: BACKTICK, fixes: [] }]);
  });
});

test('broken YAML is never a clean workflow, but a template elsewhere is none of ours', async () => {
  const broken = lines('jobs: [', '  run: cat <<EOF', ' {{ end');
  expect((await checkText(WORKFLOW, broken)).incomplete?.why).toContain('not valid YAML');
  const tabbed = run('cat <<EOF', 'EOF').replaceAll('  ', '\t');
  expect((await checkText('ci.yml', tabbed)).incomplete?.why).toContain('not valid YAML');
  expect((await checkText('chart/templates/job.yaml', broken)).incomplete).toBeUndefined();
});
