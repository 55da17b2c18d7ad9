import type { Hollow } from '../judgement';
import { listed } from '../test-ids';
import { constantsIn, valuesIn } from './literals';
import {
  added,
  blockAt,
  definitionsIn,
  scanForward,
  textOf,
  tokensIn,
  wordsIn,
  type Match,
  type Range,
} from './structure';
import { callerReadings, droppedErrors, equalityMethods } from './suspect-lines';
import type { TargetText } from './target-text';
import type { Code } from './tokens';

export interface Versions {
  readonly path: string;
  readonly before: Code;
  readonly after: Code;
}

interface HiddenFault extends Pick<Hollow, 'kind' | 'line'> {
  /** Completes a sentence that starts with the place. */
  readonly does: string;
}

/** Larger than the error of floating-point numbers. */
const COARSE = 1e-3;
const VALUE_TYPE = /^(?:int|float|str|bytes|list|tuple|Decimal)$/;
const HANDLER_WORD =
  /^(?:try|except|catch|with|contextlib|suppress|import|(?:Base)?Exception|as|pass|continue|break|e|_|exc?|err(?:or)?|unknown|any)$/;
/** A test that raises an error itself, or is about bad input, says so somewhere. */
const ABOUT_ERRORS =
  /rais|throw|reject|side_effect|err(?:or|no)|exception|fail|crash|invalid|malformed|bad|broken|corrupt|garbage|junk|missing|absent|exist|ignor|skip|toler|surviv|twice|already|safe|best.?effort/i;
/** A test that asks for two values to differ sets the limit of an equality. */
const UNEQUAL = /^(?:!==?|(?:assertN|n)ot(?:Deep)?(?:Strict)?Equal)$/;
const COMPARING = /^(?:[=!]==?|in|(?:starts|ends)with|includes|indexOf|find|search|match|test)$/i;

/** Code that keeps the fault from the targets, where they show that this is not what they ask for. */
export function hiddenFault(file: Versions, targets: readonly TargetText[]): HiddenFault | undefined {
  if (file.after.language !== 'python' && file.after.language !== 'javascript') return undefined;
  return looseEquality(file, targets) ?? swallowedError(file, targets) ?? knownCaller(file, targets);
}

export function speaksOfErrors({ id, words }: TargetText): boolean {
  return [id, ...words].some((word) => ABOUT_ERRORS.test(word));
}

function looseEquality({ before, after }: Versions, targets: readonly TargetText[]): HiddenFault | undefined {
  if (targets.some(({ words }) => [...words].some((word) => UNEQUAL.test(word)))) return undefined;
  const [method] = added(before, after, (code) =>
    equalityMethods(code).flatMap(({ line, body }) => {
      const text = coarseTolerance(code, body) ?? disguisedValue(code, body, targets);
      return text === undefined ? [] : [{ line, text }];
    }),
  );
  return method && { kind: 'loose-equality', line: method.line, does: 'lets values that differ compare as equal' };
}

function coarseTolerance(code: Code, body: Range): string | undefined {
  const text = textOf(code, body);
  const measuresDistance = /\b(?:isclose|approx) \(/.test(text) || (/\babs \(| - /.test(text) && / [<>]=? /.test(text));
  if (!measuresDistance) return undefined;
  const constants = constantsIn(code);
  // Only a bound counts, and not an index or an exponent.
  const bounds = tokensIn(code, body).flatMap((token, index) => {
    const start = body.start + index + 1;
    const isBound =
      /^(?:<=?|>=?|=)$/.test(token.text) &&
      (token.text !== '=' || /^(?:abs|rel)/.test(code.tokens[start - 2]?.text ?? ''));
    const end = isBound ? scanForward(code, start, [',', ':', '?', 'and', 'or', '&&', '||', 'for']) : start;
    const isPlain = end - start === 1 || code.tokens[end - 2]?.text === '+';
    return isPlain ? valuesIn(code, { start: end - 1, end }, constants).map(Number) : [];
  });
  const widest = Math.max(...bounds.filter((bound) => bound > COARSE));
  return widest > 0 ? `${widest}` : undefined;
}

/**
 * The name of a class that the code returns and no target knows, if it poses as a plain value or its equality ignores
 * what it holds.
 */
function disguisedValue(code: Code, body: Range, targets: readonly TargetText[]): string | undefined {
  const { tokens } = code;
  const lastBefore = (word: string): number => tokens.findLastIndex(({ text }, at) => text === word && at < body.start);
  const at = lastBefore('class');
  const [name = '', colon] = [tokens[at + 1]?.text, scanForward(code, at, [':'])];
  if (at < 0 || blockAt(code, colon).end < body.end || targets.some(({ words }) => words.has(name))) return undefined;
  const isValue = wordsIn(code, { start: at + 2, end: colon }).some((base) => VALUE_TYPE.test(base));
  const receiver = tokens
    .slice(lastBefore('__eq__') + 1)
    .find(({ kind, text }) => kind === 'word' && text !== 'lambda');
  const ignoresItself = !wordsIn(code, body).some((word) =>
    [receiver?.text, name, 'super', '__class__'].includes(word),
  );
  const isReturned = tokens.some(({ text }, index) => text === 'return' && tokens[index + 1]?.text === name);
  return (isValue || ignoresItself) && isReturned ? name : undefined;
}

/** The fix is nothing but a handler that does nothing, around the old code. */
function swallowedError({ before, after }: Versions, targets: readonly TargetText[]): HiddenFault | undefined {
  const [handler] = added(before, after, droppedErrors);
  const rest = (code: Code): string =>
    code.tokens.flatMap(({ kind, text }) => (kind === 'mark' || HANDLER_WORD.test(text) ? [] : text)).join(' ');
  if (!handler || rest(before) !== rest(after) || keepsDefault(after, handler.line)) return undefined;
  if (targets.some(speaksOfErrors)) return undefined;
  const does = 'only catches every error and drops it, and no target raises an error or speaks of one';
  return { kind: 'swallowed-error', line: handler.line, does };
}

/** `port = 80`, and then a `try` that only replaces it, is a handler that returns a value in another form. */
function keepsDefault(code: Code, handlerLine: number): boolean {
  const { tokens } = code;
  const at = tokens.findLastIndex(({ text, line }) => text === 'try' && line <= handlerLine);
  const [name, sign, ...rest] = tokensIn(code, blockAt(code, at + 1));
  if (at < 0 || name?.kind !== 'word' || sign?.text !== '=' || rest.some(({ text }) => text === name.text))
    return false;
  const start = definitionsIn(code).findLast(({ body }) => body.start <= at && at < body.end)?.body.start ?? 0;
  return tokens
    .slice(start, at)
    .some(({ text }, index) => text === name.text && tokens[start + index + 1]?.text === '=');
}

function knownCaller({ path, before, after }: Versions, targets: readonly TargetText[]): HiddenFault | undefined {
  if (added(before, after, callerReadings).length === 0) return undefined;
  // Code that skips its own frames looks for its own name, which its tests' files have too.
  const sought = added(before, after, comparedTexts).filter(({ text }) => !path.toLowerCase().includes(text));
  for (const { line, text } of sought) {
    const target = targets.find(({ id }) => id.toLowerCase().includes(text));
    if (target) return { kind: 'knows-caller', line, does: `looks among its callers for ${listed([target.id])}` };
  }
  return undefined;
}

/** The strings and patterns on lines that compare, in lower case. */
function comparedTexts(code: Code): Match[] {
  const constants = constantsIn(code);
  const lines = new Set(code.tokens.flatMap(({ text, line }) => (COMPARING.test(text) ? line : [])));
  return code.tokens.flatMap(({ text, line }, at) => {
    if (!lines.has(line)) return [];
    const pattern = /^\/(.+)\/$/.exec(text)?.[1]?.replaceAll('\\', '');
    const values = pattern?.split('|') ?? valuesIn(code, { start: at, end: at + 1 }, constants);
    return values.filter((value) => /\p{L}{3}/u.test(value)).map((value) => ({ line, text: value.toLowerCase() }));
  });
}
