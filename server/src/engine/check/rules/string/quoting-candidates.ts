import type { ShellSource } from '../../syntax/shell/source';
import { matchesOf } from '../../../text/matches';

// Each pattern starts at a rare character and looks back, which spares a match attempt at every word.
const APOSTROPHE = /'(?=[^\s!-@[-`{-~])(?<=[\s=(]'([^']{0,2000}[^\s!-@[-`{-~])')/g;
const INNER_QUOTE = /"(?=\w)(?<=[ =]"((?:[^"]|\\"){0,400}[\s({[:=,])")/g;
const INNER_LITERAL = /"(?<=[(,=] ?[fr]")(?<= "([^"]{0,400})")/g;
const INNER_APOSTROPHE = /'(?=[\w./~])(?<=[ =]'([^']{0,2000}[\s({[:=,])')/g;
const NEWLINE_IN_MESSAGE = /\\n(?<=\b(?:git|gh|glab|hg|svn|jj) (?:[^\n]|\\\n){0,600})/g;
const SINGLE_QUOTED_NAMES = /'(?<=[ =<]')(?=([^'$]{0,1000}\$[^']{0,1000})')/g;
const NEWLINE_IN_VALUE = /\\n(?<=\w\+?=["'][^\n]{0,600})/g;
const POSTS_VARIABLE =
  /\b(?:git|gh|glab|hg|svn|jj) (?:[^\n]|\\\n){0,600}?(?:-[a-z]*[mbcdnt]|body|title|message|notes|description)[ =]"\$/;
/** The programs that read a `$name` in their arguments: shells, builtins that evaluate, languages with such names, and searches. */
export const READS_NAMES =
  /(?:^|[\s/($`])(?:trap|eval|alias|let|bind|comp(?:gen|lete)|zstyle|(?:ba|da|k|s|z)?sh|su|[gmn]?awk|[jy]q|perl|php|envsubst|\w*grep|rg|ag|ack|git log)(?:\s|$)/;

/** Where the raw text shows that a quote, a `\n` or a single-quoted name may not do what was meant. */
export function quotingCandidates({ text }: ShellSource, isSet: (name: string) => boolean): number[] {
  const offsets = matchesOf(text, NEWLINE_IN_MESSAGE).map(({ index }) => index);
  if (text.includes('\\n') && POSTS_VARIABLE.test(text))
    for (const { index } of matchesOf(text, NEWLINE_IN_VALUE)) offsets.push(index);
  const marks = [APOSTROPHE, INNER_QUOTE, INNER_LITERAL, INNER_APOSTROPHE].flatMap((pattern) =>
    matchesOf(text, pattern),
  );
  for (const { 0: mark, 1: body = '', index } of marks) {
    if (opensString(text, index - body.length - 1, mark)) offsets.push(index);
  }
  for (const { 1: body = '', index } of matchesOf(text, SINGLE_QUOTED_NAMES)) {
    const near = text.slice(Math.max(0, index - 200), index);
    const line = near.slice(near.lastIndexOf('\n') + 1);
    const command = line.split(/[|;]/).at(-1) ?? '';
    const isInString = !/\$\(|\\"/.test(line) && /^[^"']*(?:"[^"]*"[^"']*)*"[^"]*$/.test(line);
    if (isInString || READS_NAMES.test(command) || !opensString(text, index, "'")) continue;
    if (matchesOf(body, /\$\{?([A-Za-z_]\w*)/g).some(([, name = '']) => isSet(name))) offsets.push(index);
  }
  return offsets;
}

/** Whether an even number of the same mark stands before it on its line. */
function opensString(text: string, offset: number, mark: string): boolean {
  const near = text.slice(Math.max(0, offset - 400), offset);
  const before = near.slice(near.lastIndexOf('\n') + 1);
  return !before.trimStart().startsWith('#') && before.replaceAll(`\\${mark}`, '').split(mark).length % 2 === 1;
}
