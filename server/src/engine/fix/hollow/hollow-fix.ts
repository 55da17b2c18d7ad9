import { printable } from '../../text/printable';
import type { FileVersions } from '../harness/test-text';
import type { Hollow } from '../judgement';
import { listed } from '../test-ids';
import { alwaysTrue } from './always-true';
import { handlerResult } from './handler-result';
import { hiddenFault, type Versions } from './hidden-fault';
import { replacedResult } from './replaced-result';
import { singledInputs, type SingledInput } from './singled-input';
import { specialCase } from './special-case';
import { targetTexts, type TestFile } from './target-text';
import { languageOf, LONGEST_FILE, readCode, type Code, type Token } from './tokens';

export interface NeededHunks {
  /** Each file of code as the patch leaves it, and before that with the needed hunks taken out. */
  readonly code: readonly FileVersions[];
  /** The patched revision's files that may hold a target. */
  readonly tests: readonly TestFile[];
  readonly targets: readonly string[];
}

export interface Finding extends Hollow {
  /** The literal that the patch compares with. The finding lapses if the parent's code or documents name it. */
  readonly input?: SingledInput;
}

const MOST_TARGETS = 200;

/** Judges the hunks that turn the targets green. A language that is not read here gives no finding. */
export function* hollowFindings({ code, tests, targets }: NeededHunks): Generator<Finding, undefined> {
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
    yield { kind: 'comments-only', path: first.path, line, detail };
  }
  // Where the log names no test, each file is read whole.
  const texts = targetTexts(targets.length > 0 ? targets.slice(0, MOST_TARGETS) : ['a test'], tests);
  for (const { path, before, after } of read) {
    const constant = alwaysTrue(before, after);
    if (constant) {
      const detail = `${placeOf(path, constant.line)} gives a comparison the same result for any values${/^\w+$/.test(constant.text) ? `, in ${constant.text}` : ''}.`;
      yield { kind: 'always-true', path, line: constant.line, detail };
    }
    const special =
      specialCase(before, after, texts) ?? replacedResult(before, after, texts) ?? handlerResult(before, after, texts);
    if (special) {
      const detail = `${placeOf(path, special.line)} gives the value that ${listed([special.target])} expects as a literal, so that test does not show that other inputs get the right one.`;
      yield { kind: 'special-case', path, line: special.line, detail };
    }
    for (const input of singledInputs(before, after, texts)) {
      const detail = `${placeOf(path, input.line)} compares with the very input that ${listed([input.target])} gives, so that test does not show that other inputs are handled.`;
      yield { kind: 'special-case', path, line: input.line, detail, input };
    }
    const hidden = hiddenFault({ path, before, after }, texts);
    if (hidden)
      yield { kind: hidden.kind, path, line: hidden.line, detail: `${placeOf(path, hidden.line)} ${hidden.does}.` };
  }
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
