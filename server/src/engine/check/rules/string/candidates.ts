import { oncePerSource, type ShellSource } from '../../syntax/shell/source';
import { forEachMatch, matchesAt, matchesOf } from '../../../text/matches';
import { lineAround } from '../../../text/span';
import { wordFinder } from '../../../text/word-finder';
import { isAmbient } from '../context/environment';
import { PRICE_AFTER, PRICE_BEFORE } from '../context/foreign-parameters';
import { importsIn } from '../context/spelling';
import { quotingCandidates } from './quoting-candidates';

const QUOTE_OR_PID = /["'`]|\$\$(?=[\w!@#%])/g;
const BACKTICKS = /(?<=(?<!\\)(?:\\\\)*)`[^`\n]{0,400}`?/y;
/** Escapes, comment lines, and strings that end on their line. */
const CLOSED_TEXT = /(?:[^"\\\n]+|\\.?|\n(?:[ \t]*#.*)?|"[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}"){0,1000}/y;
const LONG_NUMBER = /\d|[.,]\d\d|[abxy]\$\d|\$[\w./=]+\$/;
/** A number that goes on, or one that follows a word. */
const ODD_NUMBER = new RegExp(`\\$\\d(?=(${LONG_NUMBER.source}|${PRICE_AFTER.source.slice(1)})|(?<=[a-z] ..))`, 'g');
/** Password hashes, and systemd's own variables. */
const foreignNames = wordFinder(
  '$apr1 $argon2 $y$ $scrypt $pbkdf2 $MAINPID ${MAINPID $SERVICE_RESULT $EXIT_STATUS $INVOCATION_ID'.split(' '),
);
const PID_IN_WORD = /\$\$[\w!@#%]/g;
const takersOfSource = wordFinder([
  ...'awk gawk mawk nawk jq perl php ruby pwsh powershell mongo mongosh node psql mysql sqlite3 graphql ssh'
    .split(' ')
    .map((program) => `${program} `),
  'python',
  'sh -',
]);
/** Such a program, and the rest of its line up to the first text in single quotes. */
const TAKES_SOURCE = /\b(?:sh -\w*c|python[\d.]*|(?!sh |python)\w+) (?:[^\n']|'[^\n']{1,3}'){0,300}/y;
const STRING = /"(?:[^"\\]|\\[^]){0,4000}"?/y;
const DOLLAR_IN_SOURCE = /(?<!\\)\$(?:(\d|NF\b|_\b|\$|\{\w+:[.,])|([a-z]\w*))/g;
const LOWER_CASE_NAME = /\$([a-z]\w*)/g;
const ASSIGNED = /=(?<=\b([A-Za-z_]\w{0,80})\+?=)/g;
const BINDS = /\b(?:read|local|declare|typeset|for|select|getopts|mapfile|readarray|printf -v) [^\n;|]{1,200}/g;
/** A script with more names than this that it does not assign gets its names in some other way. */
const MOST_UNASSIGNED = 6;

/**
 * The ascending offsets at which a string may hold a finding, from the raw text alone. The rules look at no other
 * string, so a script without any is not parsed for them.
 */
export const candidatesIn = oncePerSource((source): readonly number[] => {
  const { text, templates, typedByAgent, host } = source;
  if (host === 'dockerfile-copy') return [];
  const pasted = templates.map(({ start }) => start);
  if (typedByAgent) return Array.from(text.matchAll(QUOTE_OR_PID), ({ index }) => index);
  const isSet = (name: string): boolean =>
    source.variables.has(name) || assignedWords(source).has(name) || boundWords(source).has(name);
  const offsets = pasted.concat(
    quotingCandidates(source, isSet),
    pidsInWords(source),
    backticksIn(source),
    foreignNames(source),
    numbersIn(source),
    sourcesIn(source),
    unassignedNames(source),
  );
  return offsets.sort((first, second) => first - second);
});

/** Nobody reads a fifth argument without a first. */
export const readsFirstArgument = oncePerSource(({ text }) => /\$\{?(?:1(?![\d,])|[@*#])|\bshift\b/.test(text));

/** A file with no shebang may be a library, and one that sources another gets names from there. */
export const setsItsOwnNames = oncePerSource((source) => {
  const { text, host, isFragment, isTemplate, typedByAgent } = source;
  if (isFragment || isTemplate) return false;
  return (host !== 'script' || typedByAgent === true || text.startsWith('#!')) && importsIn(source).length === 0;
});

/** Whether it follows a quote on its line, or stands below a string that spans lines. */
function mayBeInString(source: ShellSource, offset: number): boolean {
  const { text } = source;
  const near = text.slice(Math.max(0, offset - 1000), offset);
  const before = near.slice(near.lastIndexOf('\n') + 1);
  return (before.includes('"') && !before.trimStart().startsWith('#')) || firstOpenLineEnd(source) < offset;
}

/** A pair that fills its string is a value. */
function backticksIn(source: ShellSource): number[] {
  const { text } = source;
  const offsets: number[] = [];
  for (let index = text.indexOf('`'), end = 0; index >= 0; index = text.indexOf('`', end)) {
    const isActive = matchesAt(text, index, BACKTICKS);
    end = isActive ? BACKTICKS.lastIndex : index + 1;
    if (isActive && !(text[index - 1] === '"' && text[end] === '"') && mayBeInString(source, index))
      offsets.push(index);
  }
  return offsets;
}

/** The end of the first line, other than a comment, that has an odd number of double quotes. */
const firstOpenLineEnd = oncePerSource(({ text }): number => {
  for (let from = 0; ; from = CLOSED_TEXT.lastIndex) {
    if (matchesAt(text, from, CLOSED_TEXT) && CLOSED_TEXT.lastIndex === from) return lineAround(text, from).end;
  }
});

function pidsInWords({ text }: ShellSource): number[] {
  return matchesOf(text, PID_IN_WORD).map(({ index }) => index);
}

/** Each `$` and digit that may be part of a price or a hash. */
function numbersIn(source: ShellSource): number[] {
  const { text } = source;
  const offsets: number[] = [];
  for (const { 1: sequel, index } of matchesOf(text, ODD_NUMBER)) {
    const isOutOfTurn = text.charAt(index + 1) > '2' && !readsFirstArgument(source);
    if (sequel !== undefined || isOutOfTurn || PRICE_BEFORE.test(text.slice(Math.max(0, index - 20), index)))
      offsets.push(index);
  }
  return offsets;
}

/** The strings after a program such as `awk` that hold a dollar which may be the program's. */
function sourcesIn(source: ShellSource): number[] {
  const { text } = source;
  const offsets: number[] = [];
  let searched = 0;
  for (const index of takersOfSource(source)) {
    if (index < searched || !matchesAt(text, index, TAKES_SOURCE)) continue;
    const line = text.slice(index, (searched = TAKES_SOURCE.lastIndex));
    for (let quote = line.indexOf('"'); quote >= 0;) {
      STRING.lastIndex = index + quote;
      const string = STRING.exec(text)?.[0] ?? '"';
      const mayBeLost = ([, special, name = '']: RegExpMatchArray): boolean =>
        special !== undefined ||
        string.includes(`${name}=`) ||
        string.includes(`$${name}: `) ||
        string.includes(`for ${name} `) ||
        !seemsAssigned(source, name);
      // A quote that follows a word closes a string.
      const isSource = /[ =]/.test(line.charAt(quote - 1)) && /[ {([\n]/.test(string);
      if (isSource && matchesOf(string, DOLLAR_IN_SOURCE).some(mayBeLost)) offsets.push(index + quote);
      quote = line.indexOf('"', quote + string.length);
    }
  }
  return offsets;
}

/** Each `$name` in lower case that the script does not set. */
function unassignedNames(source: ShellSource): number[] {
  const { text } = source;
  if (!setsItsOwnNames(source)) return [];
  const unassigned = new Set<string>();
  const offsets: number[] = [];
  forEachMatch(text, LOWER_CASE_NAME, (match) => {
    const name = match[1] ?? '';
    if (unassigned.size > MOST_UNASSIGNED || seemsAssigned(source, name) || text[match.index - 1] === '\\') return;
    unassigned.add(name);
    if (mayBeInString(source, match.index)) offsets.push(match.index);
  });
  return unassigned.size > MOST_UNASSIGNED ? [] : offsets;
}

function seemsAssigned(source: ShellSource, name: string): boolean {
  const { dialect, variables } = source;
  return (
    assignedWords(source).has(name) || isAmbient(name, dialect) || variables.has(name) || boundWords(source).has(name)
  );
}

const assignedWords = oncePerSource(({ text }) => {
  const words = new Set<string | undefined>();
  forEachMatch(text, ASSIGNED, (match) => words.add(match[1]));
  return words;
});

const boundWords = oncePerSource(
  ({ text }) =>
    new Set(
      text
        .match(BINDS)
        ?.join(' ')
        .match(/(?<![$\w])[A-Za-z]\w*/g),
    ),
);
