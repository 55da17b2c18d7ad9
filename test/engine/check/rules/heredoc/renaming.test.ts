import { expect, test } from 'vitest';
import { Script } from '../../../../../server/src/engine/check/rules/context/script';
import { checkShell } from '../../../../../server/src/engine/check/rules/shell';
import { LineIndex } from '../../../../../server/src/engine/text/lines';
import { sourceOf } from '../../../../support/heredocs';
import { CASES, SHAPES } from './shapes';

const SCRIPTS = [
  ...CASES.filter(({ name }) => name.endsWith('.sh')).map(({ name, text }) => ({ title: name, text })),
  ...SHAPES.map(({ rule, title, text }) => ({ title: `${rule}: ${title}`, text })),
  // A misspelling is found by its likeness to the right word.
].filter(({ title }) => !/misspel|typo/.test(title));
/** These mean something to the shell, or to nginx. */
const RESERVED = /^(?:IFS|PATH|HOME|REPLY|_|host)$/;

function findings(text) {
  const index = new LineIndex(text);
  return checkShell(sourceOf(text)).findings.map(({ rule, severity, span, fixes = [] }) =>
    [rule, index.lineOf(span.start), severity, ...fixes.map(({ safety }) => safety)].join(' '),
  );
}

/** Moves each letter on in the alphabet, and keeps its case. */
const shifted = (word) =>
  word.replace(/[a-z]/gi, (letter) => {
    const base = letter < 'a' ? 65 : 97;
    return String.fromCharCode(base + ((letter.charCodeAt(0) - base + 7) % 26));
  });

function withOtherDelimiters(text, rename) {
  const words = new Set(new Script(sourceOf(text)).heredocs.map((heredoc) => heredoc.delimiter.word));
  return [...words]
    .filter((word) => /^\w+$/.test(word) && new RegExp(`<<-? ?["'\\\\]?${word}`).test(text))
    .filter((word) => !new RegExp(`<<-? ?\\w+["']\\w`).test(text) || word !== 'EOF')
    .reduce((renamed, word) => renamed.replace(new RegExp(`(?<![\\w$.])${word}\\b`, 'gi'), rename), text);
}

function withOtherVariables(text) {
  const names = [...new Script(sourceOf(text)).facts.bindings].filter(
    ([name, bindings]) => !RESERVED.test(name) && bindings.every(({ kind }) => kind === 'assigned' || kind === 'loop'),
  );
  const place = (name) =>
    new RegExp(`(?<=\\$[{(]{0,2}[#!]?|(?:\\bfor|select|export| -v| -e) )${name}\\b|(?<![\\w-])${name}(?=\\+?=)`, 'g');
  return names.reduce((renamed, [name]) => renamed.replace(place(name), shifted), text);
}

test.each(SCRIPTS)('other delimiters and variables change no finding: $title', ({ text }) => {
  const expected = findings(text);
  expect(findings(withOtherDelimiters(text, shifted))).toEqual(expected);
  expect(findings(withOtherVariables(text))).toEqual(expected);
});

test('the renaming reaches delimiters and variables', () => {
  const text = 'a=1\ncat <<EOF\n$a\nEOF\n';
  expect(withOtherVariables(withOtherDelimiters(text, shifted))).toBe('h=1\ncat <<LVM\n$h\nLVM\n');
});

test.each(['EOF', 'END', 'sql'])("the script's own text is no outside value, under the delimiter %s", (word) => {
  expect(findings(`query=$(cat <<${word}\nSELECT 1\n${word}\n)\npython3 <<PY\nrun("$query")\nPY\n`)).toEqual([]);
});
