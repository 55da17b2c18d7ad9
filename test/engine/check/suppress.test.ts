import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyEdits } from '../../../server/src/engine/text/edits';
import { checkText, fixText, lines, PROSE, reported } from '../../support/check';

const RULE = 'heredoc/backtick-runs';
const IGNORE = `# gateproof: ignore ${RULE} -- meant`;
const STEPS = ['jobs:', '  a:', '    steps:'];
const VERDICT = ['import subprocess', 'def verify():', '    proc = subprocess.run(["pytest"])'];

describe('a comment suppresses', () => {
  test.each([
    ['above the opener', 'a.sh', lines(IGNORE, 'cat <<EOF', PROSE, 'EOF')],
    ['on the opener', 'a.sh', lines(`cat <<EOF ${IGNORE}`, PROSE, 'EOF')],
    ['through other comments', 'a.sh', lines(IGNORE, '# shellcheck disable=SC2006', 'cat <<EOF', PROSE, 'EOF')],
    ['above a continued command', 'a.sh', lines(IGNORE, 'cat \\', '  <<EOF', PROSE, 'EOF')],
    [
      'several rules',
      'a.sh',
      lines(
        `# gateproof: ignore heredoc/lost-variable, ${RULE} -- meant`,
        'cat <<EOF',
        PROSE,
        'It costs $5 a month.',
        'EOF',
      ),
    ],
    ['in CRLF', 'a.sh', lines(IGNORE, 'cat <<EOF', PROSE, 'EOF').replaceAll('\n', '\r\n')],
    [
      'above a step',
      'ci.yml',
      lines(...STEPS, `    ${IGNORE}`, '    - run: |', '        cat <<EOF', `        ${PROSE}`, '        EOF'),
    ],
    ['above an instruction', 'Dockerfile', lines('FROM a', IGNORE, 'RUN true && \\', ' cat <<EOF', PROSE, 'EOF')],
    [
      'in Python',
      'a.py',
      lines(
        ...VERDICT,
        '    tests_passed = proc.returncode == 0  # gateproof: ignore gate/exit-code-verdict -- smoke test',
      ),
    ],
  ])('%s', async (_name, file, text) => {
    expect(await reported(file, text)).toEqual([]);
    expect(await reported(file, text.replace('gateproof:', 'note:'))).not.toEqual([]);
  });
});

test.each([
  ['in a body', lines('cat <<EOF', IGNORE, PROSE, 'EOF'), [`${RULE}:3`]],
  ['in a string', lines(`echo "${IGNORE}"; cat <<EOF`, PROSE, 'EOF'), [`${RULE}:2`]],
  [
    'above another command',
    lines(IGNORE, 'true', 'cat <<EOF', PROSE, 'EOF'),
    ['meta/unused-suppression:1', `${RULE}:4`],
  ],
  [
    'without a reason',
    lines(`# gateproof: ignore ${RULE} --`, 'cat <<EOF', PROSE, 'EOF'),
    ['meta/invalid-suppression:1', `${RULE}:3`],
  ],
])('a comment %s suppresses nothing', async (_name, text, expected) => {
  expect(await reported('a.sh', text)).toEqual(expected);
});

test.each([
  [
    '# gateproof: ignore heredoc/backtick-run -- meant',
    'Unknown rule "heredoc/backtick-run". Did you mean "heredoc/backtick-runs"?',
  ],
  ['# gateproof: ignore unterminated -- meant', 'Unknown rule "unterminated". Did you mean "heredoc/unterminated"?'],
  [`# gateproof: ingore ${RULE} -- meant`, 'Unknown directive "ingore". Did you mean "ignore"?'],
  [`# gateproof: ignore ${RULE} because`, 'This suppression gives no reason after `--`, so it hides nothing.'],
  ['# gateproof: ignore -- meant', 'This suppression names no rule, so it hides nothing.'],
])('%s is explained', async (comment, message) => {
  expect((await checkText('a.sh', lines('true', comment))).findings).toMatchObject([{ line: 2, message }]);
});

test('prose that mentions gateproof is no directive', async () => {
  expect(await reported('a.sh', lines('# gateproof: runs this file in CI', 'true'))).toEqual([]);
});

test('an unused comment is removed, and a half-used one keeps its other rule', async () => {
  expect(await fixText('a.sh', lines(`  ${IGNORE}`, `true ${IGNORE}`), 'unsafe')).toBe('true\n');
  const both = lines(`# gateproof: ignore heredoc/stdin-clash ${RULE} -- meant`, 'cat <<EOF', PROSE, 'EOF');
  expect(await fixText('a.sh', both, 'unsafe')).toBe(lines(IGNORE, 'cat <<EOF', PROSE, 'EOF'));
});

test.each([
  ['a.sh', ['f() {', '  cat <<EOF', PROSE, 'EOF', '}'], 1, '  '],
  ['a.sh', ['cat \\', '  <<EOF', PROSE, 'EOF'], 0, ''],
  ['a.sh', ['cat <<A; cat <<B', 'text', 'A', PROSE, 'B'], 0, ''],
  ['ci.yml', [...STEPS, '    - run: |', '        cat <<EOF', `        ${PROSE}`, '        EOF'], 4, '        '],
  ['ci.yml', [...STEPS, `    - run: "cat <<EOF\\n${PROSE}\\nEOF"`], 3, '    '],
  ['Dockerfile', ['FROM a', 'RUN true && \\', ' cat <<EOF', PROSE, 'EOF'], 1, ''],
])('the offered comment in %s %j goes where it works and changes nothing else', async (file, before, index, indent) => {
  const [finding] = (await checkText(file, lines(...before))).findings;
  const after = applyEdits(lines(...before), [finding.suppression('meant')!]);
  expect(after).toBe(lines(...before.toSpliced(index, 0, indent + IGNORE)));
  expect(await reported(file, after)).toEqual([]);
});

test('no comment, however garbled, breaks the check', async () => {
  const piece = fc.constantFrom(
    '#',
    ' ',
    '\t',
    'gateproof:',
    'ignore',
    'collector',
    RULE,
    ',',
    '--',
    'x',
    '\n',
    '\r',
    '🚀',
    '\x1b',
  );
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 30, size: 'max' }), async (pieces) => {
    const text = `# gateproof: ignore ${pieces.join('')}\n`;
    const { findings, document } = await checkText('a.sh', text);
    expect(document).toBeDefined();
    expect(findings.filter(({ span }) => !(span.start <= span.end && span.end <= text.length))).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
