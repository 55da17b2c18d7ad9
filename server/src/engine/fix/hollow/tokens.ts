import { shellComments } from '../../check/syntax/shell/comments';
import { applyEdits } from '../../text/edits';

export type Language = 'python' | 'javascript' | 'go' | 'rust' | 'shell';

export interface Token {
  /** A string that interpolates is a `word`, since its value is not known. */
  readonly kind: 'word' | 'number' | 'string' | 'mark';
  readonly text: string;
  readonly line: number;
  /** Set on the first token of a line. */
  readonly indent: number | undefined;
  /** The white space before it, since the last token or comment. */
  readonly gap: string;
  /** The index of the bracket that is open before it, or -1. */
  readonly within: number;
  /** For a bracket, the index of its partner. */
  partner?: number;
}

export interface Code {
  readonly language: Language;
  readonly tokens: readonly Token[];
}

/** A longer file is not read. */
export const LONGEST_FILE = 1024 * 1024;

const EXTENSIONS: readonly (readonly [RegExp, Language])[] = [
  [/\.py$/, 'python'],
  [/\.[cm]?[jt]sx?$/, 'javascript'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(?:sh|bash|bats)$/, 'shell'],
];

const DOUBLE = String.raw`"(?:[^"\\\n]|\\[^])*"`;
const SINGLE = String.raw`'(?:[^'\\\n]|\\[^])*'`;
const LONG_DOUBLE = String.raw`"(?:[^"\\]|\\[^])*"`;
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const NUMBER = String.raw`0[xob][\da-fA-F_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?`;
const MARK = String.raw`[=!]==?|=>|->|<=|>=|:=|::|&&|\|\||\?[?.]|[-+*/%|&^]=|\S`;

const lexer = (
  comment: string,
  string: string,
  number = NUMBER,
  word = String.raw`[\p{L}_$][\p{L}\d_$]*`,
  mark = MARK,
): RegExp =>
  new RegExp(`(?<comment>${comment})|(?<string>${string})|(?<number>${number})|(?<word>${word})|${mark}`, 'gu');

const LEXERS: Readonly<Record<Language, RegExp>> = {
  python: lexer(
    String.raw`#.*|\\\r?\n`,
    String.raw`[rRbBuUfF]{0,2}(?:"""[^]*?"""|\x27{3}[^]*?\x27{3}|${DOUBLE}|${SINGLE})`,
  ),
  javascript: lexer(
    SLASHES,
    // A slash starts a regular expression only where a value is due.
    String.raw`${DOUBLE}|${SINGLE}|\x60(?:[^\x60\\]|\\[^])*\x60|/(?<=(?:[=(,:!&|?;[>]|\breturn)\s{0,40}/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`,
    `(?:${NUMBER})n?`,
  ),
  go: lexer(SLASHES, String.raw`${DOUBLE}|${SINGLE}|\x60[^\x60]*\x60`),
  rust: lexer(
    SLASHES,
    String.raw`b?r(?<hashes>#*)"[^]*?"\k<hashes>|b?${LONG_DOUBLE}|b?'(?:[^'\\\n]|\\.[^'\n]{0,8})'`,
    String.raw`(?:${NUMBER})(?:[iuf](?:\d+|size))?`,
  ),
  shell: lexer(
    String.raw`\0|\\\r?\n`,
    String.raw`${LONG_DOUBLE}|'[^']*'`,
    String.raw`-?\d+(?:\.\d+)?(?![^\s;&|()\]])`,
    String.raw`(?:\$\{[^}\n]{0,200}\}|[^\s;&|()"'=![\]{}])+`,
    String.raw`[=!]=|;;|&&|\|\||\S`,
  ),
};

/** Comments that a compiler, a loader or a type checker acts on. */
const DIRECTIVE =
  /^(?:#!|#.*coding[:=]|# type:|\/\/(?:go:|export |\s?\+build|\/ ?<reference)|\/[/*][\s*]*[@#](?:ts-|jsx|__PURE__|flow))/;
const CLOSERS: Readonly<Record<string, string>> = { ')': '(', ']': '[', '}': '{' };

export function languageOf(path: string, text: string): Language | undefined {
  const interpreter = /^#!.{0,100}\b(?:(python)|(node)|(?:ba|da|z)?sh\b)/.exec(text);
  const named = EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1];
  return named ?? (interpreter ? (interpreter[1] ? 'python' : interpreter[2] ? 'javascript' : 'shell') : undefined);
}

/** Source without its comments, and with its brackets paired. */
export function readCode(source: string, language: Language): Code {
  const text = language === 'shell' ? withBlankComments(source) : source;
  const tokens: Token[] = [];
  const open: number[] = [];
  let [line, indent, end] = [1, 0 as number | undefined, 0];
  for (const match of text.matchAll(LEXERS[language])) {
    const [gap, found] = [text.slice(end, match.index), match[0]];
    if (gap.includes('\n')) indent = gap.length - gap.lastIndexOf('\n') - 1;
    line += lineEnds(gap);
    end = match.index + found.length;
    if (match.groups?.['comment'] === undefined || DIRECTIVE.test(found)) {
      const token: Token = { kind: kindOf(match, language), text: found, line, indent, gap, within: open.at(-1) ?? -1 };
      if (token.kind === 'mark' && '([{'.includes(found)) open.push(tokens.length);
      const opener = tokens[open.at(-1) ?? -1];
      if (opener && opener.text === CLOSERS[found]) [opener.partner, token.partner] = [tokens.length, open.pop()];
      tokens.push(token);
      indent = undefined;
    }
    line += lineEnds(found);
  }
  return { language, tokens };
}

function kindOf({ groups, 0: text }: RegExpExecArray, language: Language): Token['kind'] {
  if (groups?.['string'] === undefined) return groups?.['number'] ? 'number' : groups?.['word'] ? 'word' : 'mark';
  const interpolates =
    language === 'shell' ? /^"[^]*[$`]/ : language === 'javascript' ? /^`[^]*\$\{|^\// : /^r?f[^]*\{/i;
  return interpolates.test(text) ? 'word' : 'string';
}

/** The lexer cannot tell a comment from a line of a heredoc, so each becomes a character that no script holds. */
function withBlankComments(text: string): string {
  const comments = shellComments({
    text,
    dialect: 'bash',
    host: 'script',
    variables: new Set(),
    errexit: false,
    pipefail: false,
    templates: [],
  });
  const blanks = comments.filter(({ start }) => !text.startsWith('#!', start)).map((span) => ({ ...span, text: '\0' }));
  return applyEdits(text, blanks);
}

function lineEnds(text: string): number {
  return text.includes('\n') ? text.split('\n').length - 1 : 0;
}
