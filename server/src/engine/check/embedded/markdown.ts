import type { Dialect } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { rewritten } from '../../text/mapped-text';
import { lineAround, textOf, type Span } from '../../text/span';
import type { EmbeddedShell, ShellBlock } from './block';

const OPENING = /^((?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t]){0,40})(`{3,}(?=[^`\n]*$)|~{3,})[ \t{.]{0,8}([\w-]*)/gm;
const DIALECTS = new Map<string, Dialect>([
  ['zsh', 'zsh'],
  ['ksh', 'ksh'],
  ['bats', 'bats'],
  // People write `sh` for any shell, and paste the text into the one that they use.
  ...['sh', 'bash', 'shell', 'shellscript', 'shell-script'].map((name) => [name, 'bash'] as const),
]);
const PROMPT = /^[ \t]{0,40}(?:[$%❯➜] |(?:\(\w+\) )?\[?[\w.-]+@[\w.-]+[^\n$#]{0,80}[$#] |[\w.~/-]+ ?\$ )/m;
const SHOWS_MISTAKE =
  /^\W{0,8}(?:❌|✗|(?:this is )?(?:bad|wrong|incorrect|broken|reported|anti-?pattern)\b|(?:don't|do not|never|avoid)(?: do this)?\W*$)/i;
const COMMENT = /<!--[ \t]{0,8}gateproof:[^\n]{0,1000}?-->/g;

interface Fence {
  readonly start: number;
  /** What stands before each line: indentation, and the marks of a quotation. */
  readonly prefix: string;
  readonly language: string;
  readonly body: Span;
}

/** The fenced blocks that are marked as shell. A transcript mixes commands with their output, and is left out. */
export function shellInMarkdown(text: string): EmbeddedShell {
  const fences = [...fencesIn(text)];
  const blocks = fences.flatMap((fence) => {
    const dialect = DIALECTS.get(fence.language);
    const block = dialect && blockOf(text, fence, dialect);
    return block && !isTranscript(block.source.text) ? [block] : [];
  });
  const comments = replacements(text, { start: 0, end: text.length }, COMMENT, () => '').filter(
    ({ start }) => text[start - 1] !== '`' && !fences.some(({ body }) => body.start <= start && start < body.end),
  );
  return { blocks, comments };
}

function* fencesIn(text: string): Generator<Fence> {
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const [, lead = '', marks = '', language = ''] = match;
    const prefix = lead.replace(/[^\t>]/g, ' ');
    const start = Math.min(text.length, lineAround(text, match.index).end + 1);
    const closing = closingLine(text, start, prefix, marks);
    opening.lastIndex = closing.end;
    yield { start: match.index, prefix, language: language.toLowerCase(), body: { start, end: closing.start } };
  }
}

function closingLine(text: string, from: number, prefix: string, marks: string): Span {
  // A fence that is indented four columns further is text.
  const closing = new RegExp(`^[ \\t>]{0,${prefix.length + 3}}${marks[0]}{${marks.length},}\\s*$`);
  for (let start = from; start < text.length;) {
    const line = lineAround(text, start);
    const content = textOf(text, line);
    if (closing.test(content)) return line;
    if (prefix.includes('>') && !content.trimStart().startsWith('>')) return { start, end: start };
    start = line.end + 1;
  }
  return { start: text.length, end: text.length };
}

function blockOf(text: string, { start, prefix, body }: Fence, dialect: Dialect): ShellBlock {
  const margin = new RegExp(`^${prefix.replace(/[ \t]/g, '[ \\t]?')}|\\r$`, 'gm');
  const map = rewritten(text, body, prefix === '' ? [] : replacements(text, body, margin, () => ''));
  const holder = { offset: start, indent: prefix, comments: prefix.includes('>') ? 'nowhere' : 'inside' } as const;
  const options = { dialect, errexit: false, pipefail: false };
  return {
    source: { ...options, text: map.text, host: 'markdown', variables: new Set(), templates: [], isFragment: true },
    map,
    isSketch: true,
    isExample: true,
    isCounterexample: [lineAbove(text, start), ...(map.text.match(/^#.*/gm) ?? [])].some((line) =>
      SHOWS_MISTAKE.test(line),
    ),
    holderOf: () => holder,
  };
}

function lineAbove(text: string, offset: number): string {
  return (
    text
      .slice(Math.max(0, offset - 400), offset)
      .trimEnd()
      .split('\n')
      .at(-1) ?? ''
  );
}

/** A prompt below a `<<` may be the text of a body. */
function isTranscript(text: string): boolean {
  const opener = text.indexOf('<<');
  return PROMPT.test(opener < 0 ? text : text.slice(0, opener));
}
