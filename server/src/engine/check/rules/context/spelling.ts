import { append } from '../../syntax/shell/heredocs/facts';
import type { Heredoc } from '../../syntax/shell/heredocs/heredoc';
import { extentOf } from '../../syntax/shell/heredocs/read';
import type { ShellSource } from '../../syntax/shell/source';
import { forEachMatch, matchesAround, matchesAt } from '../../../text/matches';
import { SpanSet } from '../../../text/span-set';
import { wordFinder } from '../../../text/word-finder';

const COMMENT_LINES = /\n[^\S\n]*#[^\n]*/g;
const IN_COMMENT_LINE = /(?<=^[^\S\n]*#.{0,2000})/my;
// These start at the sign and look back, which spares a match attempt at every word of the script.
const ASSIGNMENT = /=(?<=(?:^|[\s;&|("'`{])([A-Za-z_]\w{0,80})(?:\[[^\]\n]{0,80}\])?[+:]?=)/g;
const FUNCTION_BY_PARENTHESES = /\((?= ?\))(?<=^[ \t]{0,40}([\w:.-]{1,80}) ?\()/my;
const FUNCTION_BY_KEYWORD = /(?<=^[ \t]{0,40})function +([\w:.-]{1,80})/my;
const IMPORT =
  /(?:[^](?=\.))?(?<=(?:^|[;&|{(]|\b(?:then|do|else))[ \t]{0,40})(?:\.|source|eval|load)[ \t]+\S|(?<=^[ \t]{0,40})\{[{%]/my;
const possibleImports = wordFinder([
  ...'source eval load'.split(' '),
  ...'{{ ,{{{,{{-,{% ,{%-'.split(','),
  ...Array.from('\n\t ;&|{(').flatMap((before) => [`${before}. `, `${before}.\t`]),
]);

/** Where a text seems to read another file, to evaluate a string, or to get a statement from a template. */
export function importsIn(source: ShellSource): number[] {
  return [0].concat(possibleImports(source)).filter((offset) => matchesAt(source.text, offset, IMPORT));
}

/** What a script's raw text shows, outside its bodies and comment lines. Strings count. */
export class Spelling {
  private knownCode?: string;
  private bodies?: SpanSet;
  private functions?: ReadonlySet<string>;
  /** The offsets that have not been looked at, or the answer. */
  private assignments?: Map<string, number[] | boolean>;

  constructor(
    private readonly source: ShellSource,
    private readonly heredocs: readonly Heredoc[],
  ) {}

  /** Its offsets mean nothing. */
  get code(): string {
    if (this.knownCode !== undefined) return this.knownCode;
    const { text } = this.source;
    let code = '\n';
    let copied = 0;
    for (const { start, end } of this.heredocs.map(extentOf)) {
      if (start >= copied) code += text.slice(copied, start);
      copied = Math.max(copied, end);
    }
    return (this.knownCode = (code + text.slice(copied)).replace(COMMENT_LINES, '\n'));
  }

  assigns(name: string): boolean {
    const known = (this.assignments ??= assignmentsIn(this.source.text)).get(name) ?? false;
    if (typeof known === 'boolean') return known;
    const isAssigned = known.some((offset) => this.isCode(offset));
    this.assignments.set(name, isAssigned);
    return isAssigned;
  }

  defines(functionName: string): boolean {
    const { text } = this.source;
    this.functions ??= new Set(
      matchesAround(text, '(', FUNCTION_BY_PARENTHESES)
        .concat(matchesAround(text, 'function ', FUNCTION_BY_KEYWORD))
        .filter(({ index }) => !this.isInBody(index))
        .map((head) => head[1] ?? ''),
    );
    return this.functions.has(functionName);
  }

  imports(): boolean {
    // A dot is found from the character before it.
    return importsIn(this.source).some((offset) => this.isCode(offset + 1));
  }

  private isCode(offset: number): boolean {
    return !this.isInBody(offset) && !matchesAt(this.source.text, offset, IN_COMMENT_LINE);
  }

  private isInBody(offset: number): boolean {
    return (this.bodies ??= new SpanSet(this.heredocs.map(extentOf))).has(offset);
  }
}

function assignmentsIn(text: string): Map<string, number[]> {
  const assignments = new Map<string, number[]>();
  forEachMatch(text, ASSIGNMENT, (match) => append(assignments, match[1] ?? '', match.index));
  return assignments;
}
