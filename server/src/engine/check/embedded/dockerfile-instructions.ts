import { lineAround, textOf, type Span } from '../../text/span';

export interface Instruction {
  /** Upper case, and without a leading ONBUILD. */
  readonly keyword: string;
  readonly start: number;
  /** The arguments after the flags, one span for each line. Comment lines and continuations lie between them. */
  readonly parts: readonly Span[];
  /** The parts, joined. */
  readonly arguments: string;
  readonly heredocs: readonly Heredoc[];
  /** Where the last heredoc ends, or else the instruction. */
  readonly end: number;
}

export interface Heredoc {
  /** Such as `<<-"EOF"`. */
  readonly opener: string;
  readonly stripsTabs: boolean;
  readonly body: Span;
  readonly terminator?: Span;
}

const HEAD = /^[ \t]*(?:onbuild[ \t]+)?([a-z]+)(?:[ \t]+|$)/i;
const FLAGS = /^[ \t]*(?:--[a-z][^ \t]*(?:[ \t]+|$))*/;
const WORD = /(?:\d{0,2}<<-?[ \t]{0,8})?(?:[^\s"'\\]|\\.?|"[^"]*"?|'[^']*'?){1,4096}/g;
const TAKES_HEREDOCS = new Set(['RUN', 'COPY', 'ADD']);

/**
 * Splits a Dockerfile as BuildKit does. dockerfile-ast would miss `<< EOF` and `3<<EOF`, and takes a `<<`
 * inside a string for a heredoc that hides the rest of the file.
 */
export function readInstructions(text: string): { instructions: Instruction[]; comments: Span[] } {
  const escape = /^#[ \t]{0,8}escape[ \t]{0,8}=[ \t]{0,8}`/im.test(text.slice(0, 256)) ? '`' : '\\';
  const instructions: Instruction[] = [];
  const comments: Span[] = [];
  let lines: Span[] = [];
  for (let at = 0; at < text.length;) {
    const line = lineAround(text, at);
    const content = textOf(text, line).trimEnd();
    const indent = content.length - content.trimStart().length;
    const continues = content.endsWith(escape);
    at = line.end + 1;
    if (content[indent] === '#') comments.push({ start: line.start + indent, end: line.start + content.length });
    if (content === '' || content[indent] === '#') continue;
    lines.push({ start: line.start, end: line.start + content.length - (continues ? 1 : 0) });
    if (continues) continue;
    const instruction = instructionOf(text, lines, Math.min(at, text.length));
    if (instruction) instructions.push(instruction);
    at = instruction?.end ?? at;
    lines = [];
  }
  return { instructions, comments };
}

function instructionOf(text: string, lines: readonly Span[], bodiesStart: number): Instruction | undefined {
  const joined = lines.map((line) => textOf(text, line)).join('');
  const [head, keyword] = HEAD.exec(joined) ?? [];
  if (head === undefined || keyword === undefined) return undefined;
  let skipped = head.length + (FLAGS.exec(joined.slice(head.length, head.length + 4096))?.[0].length ?? 0);
  const args = joined.slice(skipped);
  const parts = lines.flatMap(({ start, end }) => {
    const from = start + skipped;
    skipped = Math.max(0, from - end);
    return from < end ? [{ start: from, end }] : [];
  });

  let end = bodiesStart;
  const openers = TAKES_HEREDOCS.has(keyword.toUpperCase()) && args.includes('<<') ? (args.match(WORD) ?? []) : [];
  const heredocs = openers.flatMap((opener) => {
    const [, dash, word] = /^\d*<<(-?)[ \t]*([^<\s][^<]*)$/.exec(opener) ?? [];
    if (word === undefined) return [];
    const start = end;
    const terminator = findTerminator(text, start, word.replace(/["'\\]/g, ''), dash === '-');
    end = Math.min(text.length, (terminator?.end ?? Infinity) + 1);
    return [{ opener, stripsTabs: dash === '-', body: { start, end: terminator?.start ?? end }, terminator }];
  });
  return { keyword: keyword.toUpperCase(), start: lines[0]?.start ?? 0, parts, arguments: args, heredocs, end };
}

function findTerminator(text: string, from: number, name: string, stripsTabs: boolean): Span | undefined {
  for (let at = from; at < text.length;) {
    const line = lineAround(text, at);
    const content = textOf(text, line).replace(/\r$/, '');
    if ((stripsTabs ? content.replace(/^\t+/, '') : content) === name) return line;
    at = line.end + 1;
  }
  return undefined;
}
