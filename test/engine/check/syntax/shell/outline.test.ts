import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { parse } from 'unbash';
import { expect, test, vi } from 'vitest';
import { checkShell } from '../../../../../server/src/engine/check/rules/shell';
import { outlineOf } from '../../../../../server/src/engine/check/syntax/shell/outline/outline';
import { placeOf, walk } from '../../../../../server/src/engine/check/syntax/shell/heredocs/walk';
import { frameOf, sliceFrame } from '../../../../../server/src/engine/check/syntax/shell/heredocs/frame';
import { outlinedPieces, Piece } from '../../../../../server/src/engine/check/syntax/shell/tree';
import { lines, PROSE } from '../../../../support/check';
import { sourceOf } from '../../../../support/heredocs';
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
  'f() { g() if a; then b; fi\nc; }',
  'a | while b; do c\ndone && { d\n} <e || { f; } | g',
  'cat <<A; { a\nA\nb; }',
  'case a in # one, or another\n  # what follows\n  b) c; esac',
].map((statement) => `${statement}\n`);

const statementEnds = (text) => outlineOf(text, 0)?.map(({ end }) => end);
const everySection = (sections) => sections.flatMap((section) => [section, ...everySection(section.inner)]);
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
      for (const section of everySection(outlineOf(text, 0))) {
        const piece = text.slice(section.start, section.end);
        if (piece.includes('<<') && isFaulty(`${piece}\n`)) continue;
        const place = placeOf({ ...section, frame: sliceFrame(frameOf(text), section.start) });
        expect(commandsIn(parse(piece), place, section)).toEqual(
          commandsIn(parse(text), { frame: frameOf(text), setting: {} }, section),
        );
      }
    }),
    { numRuns: 5000, seed: 1 },
  );
  expect(compared).toBeGreaterThan(2000);
});

/** Each simple command that starts in a span, with what surrounds it. */
function commandsIn(tree, place, { start, end }) {
  const commands = [];
  const enter = (node, { frame, setting }) => {
    const { functionName, inputReplaced, upstream, downstream, capturedBy } = setting;
    const at = frame.toSource(node.pos);
    if (node.type === 'Command' && at >= start && at < end)
      commands.push([
        at,
        frame.toSource(node.end),
        functionName,
        !inputReplaced,
        upstream,
        downstream?.(),
        capturedBy?.(),
      ]);
    return true;
  };
  walk(tree, place, { enter });
  return commands;
}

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

test('only the statements that a rule needs are parsed', () => {
  const busy = (name) => lines(`  ${name})`, ...Array(60).fill('    echo busy'), '    ;;');
  const text = lines(
    '#!/bin/sh',
    'main() {',
    'case $1 in',
    busy('a'),
    'b) read who ;;',
    busy('c'),
    'd) cat >a.php <<EOF',
    '$who',
    'EOF',
    'esac',
    '}',
  );
  const tree = vi.spyOn(Piece.prototype, 'tree');
  expect(checkShell(sourceOf(text))).toEqual({ findings: [] });
  const parsed = new Set(tree.mock.contexts.map(({ start, end }) => text.slice(start, end).trim()));
  tree.mockRestore();
  expect([...parsed]).toEqual(['cat >a.php <<EOF\n$who\nEOF', 'read who']);
});

test.each([
  { above: 'a | | b', findings: 1, incomplete: undefined },
  { above: 'echo "a', findings: 1, incomplete: 'a syntax error may hide heredocs' },
  { above: 'if a; then', findings: 1, incomplete: undefined },
])('below the half-typed line $above, a long script keeps its finding', ({ above, findings, incomplete }) => {
  const filler = `: ${'-'.repeat(1000)}`;
  const checked = checkShell(sourceOf(lines(filler, above, filler, 'cat <<EOF', PROSE, 'EOF')));
  expect([checked.findings.length, checked.incomplete?.why.split(':')[0]]).toEqual([findings, incomplete]);
});

test.each([
  { shape: 'comment lines', text: '#\n'.repeat(7_000_000) },
  { shape: 'escapes in a string', text: `x="${'a\\n'.repeat(4_800_000)}"\n` },
])('millions of $shape do not hide the heredoc below them', ({ text }) => {
  const { findings, incomplete } = checkShell(sourceOf(text + lines('cat <<EOF', PROSE, 'EOF')));
  expect([findings.length, incomplete]).toEqual([1, undefined]);
});
