import type { ShellSource } from '../../syntax/shell/source';
import { matchesOf } from '../../../text/matches';

// Each pattern starts at a rare character and looks back, which spares a match attempt at every word.
const APOSTROPHE = /'(?=[^\s!-@[-`{-~])(?<=[\s=(]'([^']{0,2000}[^\s!-@[-`{-~])')/g;
const INNER_QUOTE = /"(?=\w)(?<=[ =]"((?:[^"]|\\"){0,400}[\s({[:=,])")/g;
const INNER_APOSTROPHE = /'(?=[\w./~])(?<=[ =]'([^']{0,2000}[\s({[:=,])')/g;
const NEWLINE_IN_MESSAGE = /\\n(?<=\b(?:git|gh|glab|hg|svn|jj) (?:[^\n]|\\\n){0,600})/g;
const SINGLE_QUOTED_NAMES = /'(?<=[ =]')(?=([^'$]{0,1000}\$[^']{0,1000})')/g;
const TAKES_PLAIN_TEXT =
  /\b(?:sed|echo|printf|curl|wget|git|gh|glab|cd|mkdir|cp|mv|rm|touch|ln|cat|ls|chmod|chown) (?:[^\n|;']|'[^'\n]*'|\\\n)*$/;

/** Where the raw text shows that a quote, a `\n` or a single-quoted name may not do what was meant. */
export function quotingCandidates({ text }: ShellSource, isSet: (name: string) => boolean): number[] {
  const offsets = matchesOf(text, NEWLINE_IN_MESSAGE).map(({ index }) => index);
  const marks = [APOSTROPHE, INNER_QUOTE, INNER_APOSTROPHE].flatMap((pattern) => matchesOf(text, pattern));
  for (const { 0: mark, 1: body = '', index } of marks) {
    if (opensString(text, index - body.length - 1, mark)) offsets.push(index);
  }
  for (const { 1: body = '', index } of matchesOf(text, SINGLE_QUOTED_NAMES)) {
    const namesVariable = matchesOf(body, /\$\{?([A-Za-z_]\w*)/g).some(([, name = '']) => isSet(name));
    if (namesVariable && TAKES_PLAIN_TEXT.test(text.slice(Math.max(0, index - 400), index))) offsets.push(index);
  }
  return offsets;
}

/** Whether an even number of the same mark stands before it on its line. */
function opensString(text: string, offset: number, mark: string): boolean {
  const near = text.slice(Math.max(0, offset - 400), offset);
  const before = near.slice(near.lastIndexOf('\n') + 1);
  return !before.trimStart().startsWith('#') && before.replaceAll(`\\${mark}`, '').split(mark).length % 2 === 1;
}
