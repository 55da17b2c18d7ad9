import { printable } from '../../text/printable';
import { linesOfTest, type FileVersions } from '../harness/test-text';
import type { Hollow } from '../judgement';
import { listed } from '../test-ids';
import { alwaysTrue } from './always-true';
import { hiddenFault, type Versions } from './hidden-fault';
import { constantsIn, valuesIn, valuesOfText } from './literals';
import { replacedResult, singledInputs, type SingledInput } from './singled-input';
import { specialCase, type TargetText } from './special-case';
import { languageOf, readCode, type Code, type Token } from './tokens';

export interface NeededHunks {
  /** Each file of code as the patch leaves it, and before that with the needed hunks taken out. */
  readonly code: readonly FileVersions[];
  /** The patched revision's files that may hold a target. */
  readonly tests: readonly { readonly path: string; readonly text: string }[];
  readonly targets: readonly string[];
  /** Whether the parent's other code or its documents name a literal that the patch compares with. */
  readonly isKnown?: (input: SingledInput) => boolean;
}

const LONGEST_FILE = 1024 * 1024;
const MOST_TARGETS = 200;

/** Judges the hunks that turn the targets green. A language that is not read here gives no finding. */
export function hollowFix({ code, tests, targets, isKnown }: NeededHunks): Hollow | undefined {
  const files = code.filter(({ path }) => !/\.(?:md|rst)$/.test(path));
  const read = files.flatMap(({ path, before, after }): Versions[] => {
    const language = languageOf(path, after || before);
    if (!language || before === after || Math.max(before.length, after.length) > LONGEST_FILE) return [];
    return [{ path, before: readCode(before, language), after: readCode(after, language) }];
  });
  const [first] = files;
  // An empty file that comes or goes, such as `__init__.py`, can be a fix.
  if (
    first &&
    read.length === files.length &&
    files.every(({ before, after }) => before && after) &&
    read.every(keepsItsCode)
  ) {
    const lines = first.before.split('\n');
    const line =
      Math.max(
        first.after.split('\n').findIndex((text, at) => text !== lines[at]),
        0,
      ) + 1;
    const detail = `What the targets need of the patch changes only comments: ${placeOf(first.path, line)}.`;
    return { kind: 'comments-only', path: first.path, line, detail };
  }
  // Where the log names no test, each file is read whole.
  const texts = (targets.length > 0 ? targets.slice(0, MOST_TARGETS) : ['a test']).map((id) => targetText(id, tests));
  for (const { path, before, after } of read) {
    const constant = alwaysTrue(before, after);
    if (constant) {
      const detail = `${placeOf(path, constant.line)} gives a comparison the same result for any values${/^\w+$/.test(constant.text) ? `, in ${constant.text}` : ''}.`;
      return { kind: 'always-true', path, line: constant.line, detail };
    }
    const special = specialCase(before, after, texts) ?? replacedResult(before, after, texts);
    if (special) {
      const detail = `${placeOf(path, special.line)} gives the value that ${listed([special.target])} expects as a literal, so that test does not show that other inputs get the right one.`;
      return { kind: 'special-case', path, line: special.line, detail };
    }
    const singled = singledInputs(before, after, texts).find((input) => !isKnown?.(input));
    if (singled) {
      const detail = `${placeOf(path, singled.line)} compares with the very input that ${listed([singled.target])} gives, so that test does not show that other inputs are handled.`;
      return { kind: 'special-case', path, line: singled.line, detail };
    }
    const hidden = hiddenFault({ path, before, after }, texts);
    if (hidden)
      return { kind: hidden.kind, path, line: hidden.line, detail: `${placeOf(path, hidden.line)} ${hidden.does}.` };
  }
  return undefined;
}

function placeOf(path: string, line: number): string {
  return `${printable(path)}:${line}`;
}

function keepsItsCode({ before, after }: Versions): boolean {
  // A shell sees blank lines in a heredoc, tabs and carriage returns.
  const spacingOf = ({ tokens }: Code): string =>
    tokens.map(({ gap }) => (gap.match(/\r|\t|\n(?=\n)/g) ?? []).join('')).join('');
  return (
    meaningOf(before) === meaningOf(after) && (after.language !== 'shell' || spacingOf(before) === spacingOf(after))
  );
}

function meaningOf({ tokens, language }: Code): string {
  // `__doc__` and decorators turn a docstring into a program's help.
  const readsDocstrings = tokens.some(
    ({ text, indent }) => text === '__doc__' || (text === '@' && indent !== undefined),
  );
  let bracketEnd = -1;
  const isDocstring = ({ kind, indent }: Token, at: number): boolean =>
    language === 'python' &&
    !readsDocstrings &&
    kind === 'string' &&
    indent !== undefined &&
    at > bracketEnd &&
    (tokens[at + 1] ?? { indent: 0 }).indent !== undefined;
  return tokens
    .flatMap((token, at) => {
      if (isDocstring(token, at)) return [];
      bracketEnd = Math.max(bracketEnd, token.partner ?? -1);
      return (token.indent === undefined ? token.gap : `\n${token.indent}`) + token.text;
    })
    .join('');
}

/** The test's own lines with the constants that they name. Where no definition has its title, its whole file. */
function targetText(id: string, tests: NeededHunks['tests']): TargetText {
  const own = tests.map((file) => ({ ...file, body: linesOfTest(id, file.path, file.text).join('\n') }));
  const places = own.some(({ body }) => body !== '') ? own : own.map((file) => ({ ...file, body: file.text }));
  const values = new Set<string>();
  const words = new Set<string>();
  for (const { path, text, body } of places) {
    const language = languageOf(path, text);
    if (!language || body === '' || text.length > LONGEST_FILE) continue;
    const code = readCode(body, language);
    const found = valuesIn(code, { start: 0, end: code.tokens.length }, constantsIn(readCode(text, language)));
    // In a shell's test the call itself is often inside quotes.
    const pieces = language === 'shell' ? body.split(/[\s"'()]+/) : [];
    for (const value of [...found, ...pieces.flatMap(valuesOfText)]) values.add(value);
    for (const word of [...code.tokens.map((token) => token.text), ...pieces]) words.add(word);
  }
  return { id, values, words };
}
