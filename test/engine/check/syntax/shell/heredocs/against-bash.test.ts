import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHeredocs } from '../../../../../../server/src/engine/check/syntax/shell/heredocs/read';
import { scriptSource } from '../../../../../../server/src/engine/check/syntax/shell/source';
import { scratch } from '../../../../../support/folders';
import { runShell } from '../../../../../support/heredocs';

const COUNT = Number(process.env.GATEPROOF_HEREDOC_RUNS ?? 400);
const SEED = Number(process.env.GATEPROOF_HEREDOC_SEED ?? 20_240_229);
const BATCH = 100;

/** Spellings, each with the word that ends its body. */
const DELIMITERS = [
  ...['EOF', ' EOF', "'EOF'", '"EOF"', '\\EOF', 'E"O"F', "''EOF", "$'EOF'", 'EO\\F'].map((spelling) => [
    spelling,
    'EOF',
  ]),
  ...['EOF', 'é', '終', 'END-1.x', '__a__', '!'].map((word) => [word, word]),
  ["'A B'", 'A B'],
];
/** `@` becomes a marker command with a number of its own, and `%` the delimiter's word. */
const PIECES = [
  ['$(@)', '`@`', '"$(@)"', "'$(@)'", "'`@`'", '# $(@)', '$( (@) )', '$(echo "$(@)")', '$(@ ")")', '$\\\n(@)'],
  ['\\$(@)', '\\`@\\`', '\\\\$(@)', '\\\\\\$(@)', '\\\\`@`', '$ (@)', '$$(@)', '<(@)', "$'$(@)'"],
  ['${u:-$(@)}', "${u:-'$(@)'}", '${u:-`@`}', '${u:-\\$(@)}', '\\${u:-$(@)}'],
  ['$u', '$((1 << 2))', 'text', 'naïve 🚀', ' ', '\t', '\\n', '\\\\', '""', "''", '()', '\\\n', 'x%', '<<X'],
].flat();
const NEAR_MISSES = [' %', '% ', '%x', 'x\\\n%', '%;'];
/** `1` and `2` become heredoc operators, and `^` their bodies. */
const SETTINGS = [
  'cat 1\n^',
  'cat 1;\n^',
  'cat 1>/dev/null\n^',
  '1 cat\n^',
  '(cat 1)\n^',
  'cat 1 &&\n^true\n',
  'cat 1 | cat # `no` <<NO\n^',
  'cat 1 2\n^',
  'cat 1; cat 2\n^',
  'if true; then cat 1; fi\n^',
  'f() {\ncat 1\n^}\nf\n',
  'case a in a) cat 1;;\n^esac\n',
  'while read -r l; do :; done 1\n^',
  'v=$(cat 1\n^)\n',
  'echo "$(cat 1\n^)"\n',
  'v=$(cat 1)\n^',
  'cat <(cat 1\n^)\n',
];

const line = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => `${pieces.join('')}.`),
  },
  { weight: 1, arbitrary: fc.constantFrom(...NEAR_MISSES) },
);
const heredoc = fc.record({
  delimiter: fc.constantFrom(...DELIMITERS),
  dash: fc.boolean(),
  indent: fc.constantFrom('', '\t', '\t\t'),
  lines: fc.array(line, { maxLength: 4 }),
});
const statement = fc.record({ setting: fc.constantFrom(...SETTINGS), heredocs: fc.tuple(heredoc, heredoc) });

function write(statements) {
  let markers = 0;
  const bodyOf = ({ delimiter: [spelling, word], dash, indent, lines }) => {
    // In a quoted body a backslash joins nothing, so that near miss would be the terminator.
    const kept = /["'\\]/.test(spelling) ? lines.filter((text) => text !== 'x\\\n%') : lines;
    const body = kept.map(
      (text) => `${indent}${text.replaceAll('%', word).replace(/@/g, () => `mark ${markers++}`)}\n`,
    );
    return `${body.join('')}${dash ? indent : ''}${word}\n`;
  };
  return statements
    .map(({ setting, heredocs }) => {
      const used = heredocs.slice(0, setting.includes('2') ? 2 : 1);
      return setting.replace(/[12^]/g, (slot) =>
        slot === '^' ? used.map(bodyOf).join('') : `<<${used[slot - 1].dash ? '-' : ''}${used[slot - 1].delimiter[0]}`,
      );
    })
    .join('');
}

function predicted(script) {
  const markersIn = (expansion) =>
    expansion.kind === 'command'
      ? (expansion.code.match(/(?<=mark )\d+/g) ?? [])
      : (expansion.nested ?? []).flatMap(markersIn);
  const { heredocs, incomplete } = readHeredocs(scriptSource(script));
  const endings = [...new Set(heredocs.map(({ ending }) => ending.kind))];
  return { ran: heredocs.flatMap(({ expansions }) => expansions.flatMap(markersIn)).sort(), endings, incomplete };
}

test('bash runs exactly the commands that the adapter predicts', { timeout: 120_000 + 200 * COUNT }, () => {
  const scripts = fc
    .sample(fc.array(statement, { minLength: 1, maxLength: 2 }), { seed: SEED, numRuns: COUNT })
    .map(write);
  const differences = [];
  let markersRun = 0;
  for (let first = 0; first < scripts.length; first += BATCH) {
    const batch = scripts.slice(first, first + BATCH);
    const folder = scratch(Object.fromEntries(batch.map((script, index) => [`${index}.sh`, script])));
    const driver = `mark() { echo "$1" >> "$n.log"; }
      for ((n = 0; n < ${batch.length}; n++)); do : > "$n.log"; (. "./$n.sh") > /dev/null 2>&1; done; echo finished`;
    expect(runShell(driver, folder).stdout).toBe('finished\n');
    batch.forEach((script, index) => {
      const ran = readFileSync(path.join(folder, `${index}.log`), 'utf8')
        .split('\n')
        .filter(Boolean)
        .sort();
      markersRun += ran.length;
      const prediction = predicted(script);
      if (JSON.stringify(prediction) !== JSON.stringify({ ran, endings: ['terminated'] })) {
        differences.push(JSON.stringify({ script, ran, prediction }));
      }
    });
  }
  expect(differences.sort((a, b) => a.length - b.length).slice(0, 12), `${differences.length} differ`).toEqual([]);
  expect(markersRun).toBeGreaterThan(COUNT / 2);
});
