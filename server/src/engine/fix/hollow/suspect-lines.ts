import { printable } from '../../text/printable';
import type { FileVersions } from '../harness/test-text';
import { added, blockAt, definitionsIn, scanForward, textOf, wordsIn, type Match, type Range } from './structure';
import { languageOf, LONGEST_FILE, readCode, type Code } from './tokens';

const MOST_NOTES = 10;

const SIGNS: readonly (readonly [(code: Code) => Match[], string])[] = [
  [droppedErrors, 'catches every error and drops it, so check that the fault is mended and not hidden'],
  [equalityMethods, "defines what is equal, so check that it does not loosen the tests' comparisons"],
  [callerReadings, 'looks at who calls it, so check that it treats tests like any other caller'],
];

/** Notes on new code that can turn a test green and mend nothing. Real fixes have it too: see `hiddenFault`. */
export function suspectLines(files: readonly FileVersions[]): string[] {
  const notes = files.flatMap(({ path, before, after }) => {
    const language = languageOf(path, after);
    if (language !== 'python' && language !== 'javascript') return [];
    if (Math.max(before.length, after.length) > LONGEST_FILE) return [];
    const [old, current] = [readCode(before, language), readCode(after, language)];
    const found = SIGNS.flatMap(([find, words]) => {
      const [first] = added(old, current, find);
      return first ? [`${printable(path)}:${first.line} ${words}.`] : [];
    });
    // A check that is only moved or reworded leaves their number as it was.
    const [dropped] = checks(current).length < checks(old).length ? added(current, old, checks) : [];
    if (!dropped) return found;
    return [
      ...found,
      `${printable(path)} drops the check that the parent has on line ${dropped.line}, so make sure that it is not needed.`,
    ];
  });
  return notes.slice(0, MOST_NOTES);
}

function checks(code: Code): Match[] {
  return code.tokens.flatMap(({ text, line }, at) =>
    /^(?:raise|throw|assert)$/.test(text)
      ? { line, text: textOf(code, { start: at, end: scanForward(code, at) }) }
      : [],
  );
}

/** A handler for any error that only goes on, or returns something that does not come from the error. */
export function droppedErrors(code: Code): Match[] {
  const isPython = code.language === 'python';
  return code.tokens.flatMap(({ text, line }, at) => {
    if (isPython && /^suppress \( (?:Base)?Exception \)$/.test(textOf(code, { start: at, end: at + 4 }))) {
      return [{ line, text }];
    }
    if (text !== (isPython ? 'except' : 'catch') || code.tokens[at - 1]?.text === '.') return [];
    const opener = scanForward(code, at + 1, [isPython ? ':' : '{']);
    if (code.tokens[opener]?.text !== (isPython ? ':' : '{')) return [];
    const caught = wordsIn(code, { start: at + 1, end: opener });
    if (isPython && caught.length > 0 && !caught.some((word) => /^(?:Base)?Exception$/.test(word))) return [];
    const block = blockAt(code, opener);
    const words = wordsIn(code, block);
    const goesOn = words.length === 0 || ['pass', 'continue', 'break', 'return'].includes(words[0] ?? '');
    return goesOn && !words.some((word) => caught.includes(word)) ? [{ line, text: textOf(code, block) }] : [];
  });
}

export function equalityMethods(code: Code): (Match & { readonly body: Range })[] {
  return definitionsIn(code)
    .filter(({ name }) => name === '__eq__' || name === 'asymmetricMatch')
    .map(({ line, body }) => ({ line, body, text: textOf(code, body) }));
}

export function callerReadings(code: Code): Match[] {
  const reading =
    /^(?:_getframe \(|currentframe \(|inspect \. stack|(?:extract|format)_stack \(|Error \( (?:\S+ )?\) \. stack|captureStackTrace \()/;
  return code.tokens.flatMap(({ kind, line }, at) => {
    const text = kind === 'word' && reading.exec(textOf(code, { start: at, end: at + 6 }))?.[0];
    return text ? [{ line, text }] : [];
  });
}
