import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { mayRunTests, runnerOf } from '../../../../../server/src/engine/check/analysis/exit-codes/runners';
import { checkGateUse } from '../../../../../server/src/engine/check/rules/gate';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { LineIndex } from '../../../../../server/src/engine/text/lines';
import { loadPythonParser } from '../../../../../server/src/host/python-parser';
import { FIXTURES } from '../../../../support/folders';

const python = await loadPythonParser();
const read = (name) => readFileSync(path.join(FIXTURES, name), 'utf8');
const RULES = { verdict: 'gate/exit-code-verdict', masked: 'gate/masked-exit-code' };

function findings(subject) {
  const lines = new LineIndex(subject.text);
  const outcome = mayRunTests(subject) ? checkGateUse(subject) : { findings: [] };
  expect(outcome.incomplete).toBeUndefined();
  return outcome.findings
    .map(({ rule, span }) => ({ rule, line: lines.lineOf(span.start) }))
    .sort((a, b) => a.line - b.line);
}

describe.each([
  ['python', (text) => python.parse(text)],
  ['shell', (text) => scriptSource(text)],
])('%s', (language, parse) => {
  const cases = read(`gate-shapes/${language}.txt`).split(/^=== /m).slice(1);
  test.each(cases.map((text) => [text.split('\n', 1)[0], text.slice(text.indexOf('\n') + 1)]))('%s', (_name, text) => {
    const expected = text.split('\n').flatMap((line, index) => {
      const rule = RULES[/# (\w+)$/.exec(line)?.[1]];
      return rule ? [{ rule, line: index + 1 }] : [];
    });
    expect(findings(parse(text))).toEqual(expected);
  });
});

test.each(Object.entries(JSON.parse(read('gate-rules/expected.json'))))('%s', (name, expected) => {
  const text = read(`gate-rules/${name}`);
  expect(findings(name.endsWith('.py') ? python.parse(text) : scriptSource(text))).toEqual(expected.findings);
});

test.each([
  [{ errexit: true, pipefail: false }, 1],
  [{ errexit: true, pipefail: true }, 0],
  [{ errexit: false, pipefail: false }, 0],
])('a step that starts with %j', (options, count) => {
  expect(findings({ ...scriptSource('pytest | tee log\necho done\n'), host: 'workflow', ...options })).toHaveLength(
    count,
  );
});

test.each([
  ['.venv/bin/python3.12 -W error -m pytest', 'pytest'],
  ['coverage run -m unittest discover', 'unittest'],
  ['time -p pytest', 'pytest'],
  ['nice -n 10 xvfb-run -a npm --prefix web run test', 'npm test'],
  ['conda run -n ci pytest', 'pytest'],
  ['npx -p jest jest', 'jest'],
  ['c8 --reporter lcov node_modules/.bin/mocha', 'mocha'],
  ['yarn workspace api test', 'yarn test'],
  ['pnpm exec vitest run', 'vitest'],
  ['npm t', 'npm test'],
  ['cargo +nightly nextest run', 'cargo nextest'],
  ['make -k check', 'make check'],
  ['python manage.py test', 'manage.py test'],
  ['docker exec -w /repo box python -m pytest', 'pytest'],
  ['make -C test all', undefined],
  ['uv pip install pytest', undefined],
  ['uv run --with pytest ruff check', undefined],
  ['docker run image pip install pytest', undefined],
  ['python build.py -m pytest', undefined],
  ['go build ./test', undefined],
  ['echo pytest', undefined],
])('%s runs %s', (line, runner) => {
  expect(runnerOf(line.split(' '))).toBe(runner);
  if (runner) expect(mayRunTests({ text: line })).toBe(true);
});

test('ordinary scripts are not worth parsing', () => {
  expect(mayRunTests({ text: '# just run pytest\nif test -f "$1"; then go_on; fi\nmake install\n' })).toBe(false);
});

test('what could not be read is said', () => {
  const doubling = Array.from({ length: 30 }, (_, n) => `f${n}() { f${n + 1} "$1"; f${n + 1} "$1"; }\n`).join('');
  expect(checkGateUse(scriptSource(`${doubling}f0 pytest\n`)).incomplete?.why).toMatch(/too many calls/);
  expect(checkGateUse(python.parse('pytest.main(\n')).incomplete?.why).toMatch(/does not parse/);
  expect(checkGateUse(scriptSource(`${'{ '.repeat(200)}pytest${'; }'.repeat(200)}`)).incomplete?.why).toMatch(/nested/);
});
