import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  assignmentsIn,
  assignmentsInPlainText,
} from '../../../../../server/src/engine/check/analysis/collector/assignments';
import { DEFAULT_COLLECTOR_SETTINGS } from '../../../../../server/src/engine/config/collector-settings';
import { checkCollector } from '../../../../../server/src/engine/check/rules/collector/check';
import { mayRunTests } from '../../../../../server/src/engine/check/analysis/exit-codes/runners';
import { checkGateUse } from '../../../../../server/src/engine/check/rules/gate';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { loadPythonParser } from '../../../../../server/src/host/python-parser';
import { FIXTURES } from '../../../../support/folders';

const python = await loadPythonParser();
const PARSERS = { py: (text) => python.parse(text), sh: (text) => scriptSource(text) };
const read = (name) => readFileSync(path.join(FIXTURES, name), 'utf8');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

/** Runs both families and the sentinel rewrite, and checks that all they give lies within the text. */
function analyse(language, text) {
  const subject = PARSERS[language](text);
  mayRunTests({ text });
  assignmentsInPlainText(text, 'SNAPSHOT_PATH');
  applyEdits(
    text,
    assignmentsIn(subject, 'SNAPSHOT_PATH').flatMap(({ redirect }) => redirect('/s')),
  );
  const findings = [checkCollector(subject, DEFAULT_COLLECTOR_SETTINGS), checkGateUse(subject)].flatMap(
    (outcome) => outcome.findings,
  );
  expect(
    findings.filter(({ span }) => !(0 <= span.start && span.start <= span.end && span.end <= text.length)),
  ).toEqual([]);
  for (const fix of new Set(findings.flatMap(({ fixes = [] }) => fixes))) {
    if (language === 'py') expect(python.parse(applyEdits(text, fix.edits)).gap).toBeUndefined();
  }
}

test.each([
  ['py', 'python'],
  ['sh', 'shell'],
])('spliced .%s files crash nothing', (language, shapes) => {
  const collectors = readdirSync(path.join(FIXTURES, 'collectors'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(`collect.${language}`))
    .map((name) => read(`collectors/${name}`));
  const samples = fc.constantFrom(...collectors, ...read(`gate-shapes/${shapes}.txt`).split(/^===.*/m));
  const offset = fc.nat(1200);
  fc.assert(
    fc.property(samples, samples, offset, offset, fc.nat(60), (host, guest, at, from, length) => {
      const cut = at % (host.length + 1);
      const start = from % (guest.length + 1);
      analyse(language, host.slice(0, cut) + guest.slice(start, start + length) + host.slice(cut + (length % 7)));
    }),
    { seed: 5, numRuns: 400 },
  );
});

const PY = 'import subprocess\nSNAPSHOT_PATH = "/a/b"\nrc = subprocess.call(["pytest"])\n';
const SH = 'SNAPSHOT_PATH=/a/b\npytest\nrc=$?\n';
const nestedIfs = (depth, body) =>
  `${times(depth, (level) => `${' '.repeat(level + 1)}if rc:\n`)}${' '.repeat(depth + 1)}${body}\n`;

test.each([
  [
    'py',
    'calls that double',
    `${PY}${times(60, (n) => `def f${n}(a):\n f${n + 1}("test"); f${n + 1}("test")\n`)}f0(1)`,
  ],
  [
    'py',
    'deep branches in deep calls',
    `${PY}${times(30, (n) => `def f${n}():\n${nestedIfs(90, `f${n + 1}()`)}`)}f0()`,
  ],
  ['py', 'a string that doubles', `${PY}s = "ab"\nl = [s]\n${'s = s + s\nl = l + l\nd = [l, l]\n'.repeat(200)}`],
  [
    'py',
    'nested loops',
    `${PY}l = [${'1,'.repeat(500)}]\n${times(12, (n) => `${' '.repeat(n)}for a in l:\n`)}${' '.repeat(12)}x = a`,
  ],
  ['py', 'a long sum', `${PY}x = ${'rc + '.repeat(20_000)}1`],
  ['py', 'many branches', `${PY}if rc: pass\n${times(4000, (n) => `elif rc == ${n}: v${n} = "pass"\n`)}`],
  ['py', 'many verdicts', PY + times(4000, (n) => `ok${n} = rc == 0\nopen("/a/b", "w")\n`)],
  ['py', 'one long line', PY + 'ok = rc == 0; SNAPSHOT_PATH = "/a/c"; '.repeat(4000)],
  ['sh', 'calls that double', `${SH}${times(60, (n) => `f${n}() { f${n + 1} test; f${n + 1} test; }\n`)}f0`],
  [
    'sh',
    'deep branches in deep calls',
    `${SH}${times(30, (n) => `f${n}() { ${'if a; then '.repeat(140)}f${n + 1}${'; fi'.repeat(140)}; }\n`)}f0`,
  ],
  ['sh', 'deep substitutions', `${SH}x=${'$(echo '.repeat(400)}a${')'.repeat(400)}`],
  [
    'sh',
    'a string that doubles',
    `${SH}s=ab\n${'s=$s$s\nl=("${l[@]}" "${l[@]}" $s)\nset -- "$@" "$@" a\n'.repeat(200)}`,
  ],
  ['sh', 'endless loops', `${SH}${'while true; do '.repeat(12)}:${'; done'.repeat(12)}`],
  ['sh', 'a long chain', `${SH}pytest${' && r=pass || r=fail'.repeat(4000)}`],
  ['sh', 'many pipes', `${SH}set -e\n${'pytest | tee /a/b\n'.repeat(4000)}`],
  ['sh', 'many wrappers', `${SH}${'env '.repeat(50_000)}go ${'a '.repeat(50_000)}`],
])('.%s with %s ends', (language, _name, text) => {
  analyse(language, text);
});
