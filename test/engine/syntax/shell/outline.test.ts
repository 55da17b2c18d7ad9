import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { parse } from 'unbash';
import { expect, test } from 'vitest';
import { checkShell } from '../../../../server/src/engine/rules/shell';
import { statementEnds } from '../../../../server/src/engine/syntax/shell/outline';
import { outlinedPieces } from '../../../../server/src/engine/syntax/shell/tree';
import { lines, PROSE } from '../../../support/check';
import { sourceOf } from '../../../support/heredocs';
import { CASES, SHAPES } from '../../rules/heredoc/shapes';

/** Each is one statement, in which some line break looks as if it could end it. */
const STATEMENTS = [
  'a &&\n\n# why\nb ||\nc |\nd |&\ne',
  'a \\\nb \\\n# c',
  'echo "a\nb $(echo ")\n") ${c:-"}\n"} `d "\n"`"',
  "echo 'a\\' $'b\\'\nc' $$'\n\\'",
  'echo a#b $# ${#c} ${d#*#} \\# "\n" # it\'s',
  'f()\n{\na\n}',
  'function f\n{\necho } fi done esac\n}',
  'function f() (\na\n) >log',
  'if a; then b\nelif c\nthen if d; then e; fi fi',
  'while a\ndo b &\ndone | until c; do\nd; done',
  'for a do\nb\ndone',
  'for a in if case do\ndo b\ndone',
  'for ((a = 1 << 2; a; a--))\ndo b\ndone',
  'select a in b\ndo c\ndone',
  "case $a\nin\n# it's\n(if|@(b|c)) d ;;\n')') e ;&\n*) f\n;;&\ng)\nesac",
  'a=$(case b in\nc) d ;;\nesac\n)',
  'case a in b) cat <<E ;;\nesac\nE\nesac',
  "a=(\nb # it's\n$(c)\n)",
  '[[ $a =~ ^(b|[[:space:]])$ &&\n( -n c ) ]]',
  '(( a <<= 1,\nb = $(( (1) << 2 )) ))',
  'diff <(a\n) >(b\n) &>log 2>&1 >|log <<<"c\n"',
  '! time { a\n}',
  "cat <<A <<-'B' |\nit's\n A\nAA\nA\n\t)\n\tB\nsort",
  'cat <<\\A - <<"B C"\n}\nA\n"\nB C',
  'a=$(cat <<A\n)\nA\n)',
  '{ a && cat <<A; b\n}\nA\n}',
  '{\na; then_b\nc || # fi\n{ d; }\n}',
].map((statement) => `${statement}\n`);

const statementsIn = (text, shift = 0) => parse(text).commands.map(({ pos, end }) => [pos + shift, end + shift]);
const cut = (text, ends) => ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));

test.each(STATEMENTS)('%j is one statement, to bash too', (statement) => {
  const text = `a\n${statement}b\n`;
  expect(cut(text, statementEnds(text))).toEqual(['a\n', statement, 'b\n']);
  expect(spawnSync('bash', ['-n', '-O', 'extglob', '-c', text], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test.each([
  'echo "a',
  "echo 'a",
  'echo `a',
  'a=$(b',
  'echo ${a',
  'if a; then b',
  'if a; then b; done',
  'fi',
  'then a',
  '[[ -n a',
  'case a in',
  'cat <<EOF\n EOF',
  'cat <<EOF\na\\\nEOF',
  'cat <<E"O"F\nEOF',
  'echo $[1 << 2]',
  'echo ${ a; }',
  'echo "${a:-it\'s}"',
  'echo $(a)#b',
  'echo a\\ #b',
  '((a) | b)',
  'coproc a',
  'a &\\\n&\nb',
  `${'( '.repeat(100)}a${' )'.repeat(100)}`,
])('it gives up on %j', (text) => {
  expect(statementEnds(`a\n${text}\nb\n`)).toBeUndefined();
});

test('the parser finds the same statements in the pieces as in the whole, however the text is garbled', () => {
  const marks = fc.constantFrom('', '\\\n', '$(', '${', '<<A', '\nA\n', '{ ', ' }', ...Array.from('\n "\'`\\#$();&|<'));
  const garbled = fc
    .tuple(
      fc.array(fc.constantFrom(...STATEMENTS), { minLength: 2, maxLength: 4 }),
      fc.array(fc.tuple(fc.nat(), fc.nat(1), marks), { maxLength: 2 }),
    )
    .map(([statements, edits]) =>
      edits.reduce(
        (text, [at, length, mark]) => text.slice(0, at % text.length) + mark + text.slice((at % text.length) + length),
        statements.join(''),
      ),
    );
  let compared = 0;
  fc.assert(
    fc.property(garbled, (text) => {
      const ends = statementEnds(text);
      if (!ends || parse(text).errors) return;
      const pieces = cut(text, ends);
      // Such a piece is always parsed, and any fault in it sends the whole text to the parser.
      if (pieces.some((piece) => piece.includes('<<') && isFaulty(piece))) return;
      compared++;
      expect(pieces.flatMap((piece, index) => statementsIn(piece, ends[index - 1]))).toEqual(statementsIn(text));
    }),
    { numRuns: 5000, seed: 1 },
  );
  expect(compared).toBeGreaterThan(2000);
});

function isFaulty(piece) {
  const tree = parse(piece);
  return tree.errors !== undefined || !parse(`${piece}last\n`).commands.some(({ pos }) => pos === piece.length);
}

test('cutting a script changes none of its findings', () => {
  const filler = `# ${'-'.repeat(1000)}\n`;
  const scripts = [...CASES.filter(({ name }) => name.endsWith('.sh')), ...SHAPES].flatMap(({ text }) => {
    const ends = statementEnds(`${text}\n`);
    return ends ? cut(`${text}\n`, ends).join(filler) : [];
  });
  expect(scripts.filter((text) => outlinedPieces(sourceOf(text))?.length > 1).length).toBeGreaterThan(300);
  for (const text of scripts) {
    const whole = sourceOf(`${text}: $[1]\n`);
    expect(outlinedPieces(whole)).toBeUndefined();
    expect(checkShell(sourceOf(text)), text).toEqual(checkShell(whole));
  }
});

test('only the pieces that a rule needs are parsed', () => {
  const other = (name) => lines(`${name}() {`, ...Array(40).fill('  echo busy'), '}');
  const source = sourceOf(
    lines(
      '#!/bin/sh',
      other('a'),
      other('b').replace('echo', 'read who #'),
      other('c'),
      'cat > a.php <<EOF',
      '$who',
      'EOF',
    ),
  );
  const parsed = new Set();
  for (const [index, piece] of outlinedPieces(source).entries()) {
    const tree = piece.tree.bind(piece);
    piece.tree = () => (parsed.add(index), tree());
  }
  expect(checkShell(source)).toEqual({ findings: [] });
  expect([...parsed]).toEqual([3, 1]);
});

test('a heredoc that stray quotes have made a string is not passed over, when the fault shows elsewhere', () => {
  const filler = `# ${'-'.repeat(1000)}`;
  const source = sourceOf(lines(filler, 'a | | b', "echo it's", 'cat <<EOF', PROSE, 'EOF', "echo it's"));
  expect(outlinedPieces(source)).toHaveLength(2);
  expect(checkShell(source).incomplete?.why).toMatch('a syntax error may hide heredocs');
});
