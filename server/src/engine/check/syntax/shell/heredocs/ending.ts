import { lineAround, type Span } from '../../../../text/span';
import { withoutWrappers } from '../wrappers';
import type { Ending, NearMiss } from './heredoc';

/** How far past an inner terminator the outer one is sought, in characters. */
const LOOKAHEAD = 50_000;
const LOOKAHEAD_MENTIONS = 24;
const LONGEST_LINE = 1000;
// A no-break space in a file that is not UTF-8 arrives as U+FFFD.
const INVISIBLE = /[\s\u00ad\u200b-\u200f\u2060\ufffd]/g;
const INNER_OPENER = /<<<?[-~]?[ \t]{0,8}\\?["']?([^\s"';|&<>(),]{1,100})/g;
const OPENING_COMMAND =
  /^(?:cat|tee|ssh|bash|sh|python3?|node|psql|mysql|sqlite3|kubectl|read)\s[^<]*<<-? ?\S+\s*(?:$|[>|&;\d])/;

/** A body as the shell reads it, in the offsets of `text`. */
export interface ReadBody {
  readonly text: string;
  readonly word: string;
  readonly stripsTabs: boolean;

  /** Whether another heredoc's body may come straight after this one. */
  readonly sharesLine: boolean;
  readonly body: Span;
  /** Absent when the body runs to the end of the text. */
  readonly terminator: Span | undefined;
}

/** Compares where the shell ends a body with where its author seems to have ended it. */
export function endingOf(read: ReadBody): Ending {
  const { text, body, terminator } = read;
  const { nearMiss, unclosedOpener } = scanBody(read);
  if (!terminator) {
    return { kind: 'missed', nearMiss: nearMiss ?? looseMiss(read, body.end), reach: body.end };
  }
  if (!unclosedOpener) {
    const nextOpener = text.indexOf('<<', terminator.end);
    const intended =
      !read.sharesLine && strayTerminator(read, terminator.end, nextOpener < 0 ? text.length : nextOpener);
    return intended ? { kind: 'early', terminator, intended } : { kind: 'terminated', terminator };
  }
  const closedLate = { kind: 'missed', closedBy: terminator, reach: terminator.end } as const;
  if (nearMiss && nearMiss.start < unclosedOpener.start) return { ...closedLate, nearMiss };
  const intended = strayTerminator(read, terminator.end);
  if (intended) return { kind: 'early', terminator, intended };
  if (!isOpeningCommand(text.slice(unclosedOpener.start, unclosedOpener.end))) {
    return { kind: 'terminated', terminator };
  }
  return { ...closedLate, nearMiss: looseMiss(read, unclosedOpener.start) };
}

/** The next line after `from` that holds only the word and belongs to no later heredoc. */
export function strayTerminator(read: ReadBody, from: number, end = from + LOOKAHEAD): Span | undefined {
  let open = 0;
  let linesSeen = 0;
  for (const { line, span } of linesWith(read.word, read.text, { start: from, end })) {
    if (++linesSeen > LOOKAHEAD_MENTIONS) break;
    if (opens(line, read.word)) open++;
    else if (line.replace(/^\t+/, '') === read.word && open-- === 0) return span;
  }
  return undefined;
}

export function visibleText(text: string): string {
  return text.replace(INVISIBLE, '');
}

function scanBody({ text, word, stripsTabs, body }: ReadBody): { nearMiss?: NearMiss; unclosedOpener?: Span } {
  const openers: Span[] = [];
  let nearMiss: NearMiss | undefined;
  for (const { line, span } of linesWith(word.trim(), text, body)) {
    const flaw = flawOf(line, word, stripsTabs);
    if (!flaw) {
      if (opens(line, word)) openers.push(span);
    } else if (!openers.pop()) nearMiss ??= { ...span, flaw };
  }
  return { nearMiss, unclosedOpener: openers[0] };
}

function flawOf(line: string, word: string, stripsTabs: boolean): NearMiss['flaw'] | undefined {
  if ((stripsTabs ? line.replace(/^\t+/, '') : line) === word) return 'continued';
  const visible = visibleText(line);
  const bare = visibleText(word);
  if (visible === bare) return 'blanks';
  if (visible.startsWith(bare) && /^(?:[;|&>)#"'`]|\d>)/.test(visible.slice(bare.length))) return 'trailing-code';
  return visible.replace(/["'\\]/g, '') === bare ? 'spelling' : undefined;
}

/** Weaker likenesses, which count only once the terminator is known to be missing. */
function looseMiss({ text, word, body }: ReadBody, end: number): NearMiss | undefined {
  const bare = word.trim().replace(/^-/, '');
  const lines = text.slice(body.start, Math.min(end, body.start + LOOKAHEAD)).split('\n');
  const likenesses: [NearMiss['flaw'], (line: string) => boolean][] = [
    ['spelling', (line) => line.toLowerCase() === bare.toLowerCase()],
    ['spelling', (line) => /^(?:EO[A-Z]{1,3}|END)$/.test(line) || isTypoOf(line, bare)],
    [
      'leading-text',
      (line) => line.endsWith(bare) && !/\w$|<<.{0,3}$/.test(line.slice(-bare.length - 6, -bare.length)),
    ],
  ];
  for (const [flaw, isLike] of bare === '' ? [] : likenesses) {
    let start = body.start;
    for (const line of lines) {
      if (isLike(line.trim())) return { start, end: start + line.length, flaw };
      if (line.length < LONGEST_LINE && isOpeningCommand(line)) break;
      start += line.length + 1;
    }
  }
  return undefined;
}

/** A command that opens a heredoc, as opposed to a sentence that mentions one. */
function isOpeningCommand(line: string): boolean {
  if (!line.includes('<<')) return false;
  const command = line.replace(/^\s*(?:\w+="?\$\()?/, '').split(/\s+/);
  return OPENING_COMMAND.test(withoutWrappers(command).join(' '));
}

function isTypoOf(line: string, word: string): boolean {
  if (word.length < 3 || Math.abs(line.length - word.length) > 1 || !/^[\w.-]+$/.test(line)) return false;
  let head = 0;
  while (head < word.length && line[head] === word[head]) head++;
  const [typed, meant] = [line.slice(head), word.slice(head)];
  const swapped = typed.slice(1, 2) + typed.slice(0, 1) + typed.slice(2);
  return typed.slice(1) === meant.slice(1) || typed === meant.slice(1) || typed.slice(1) === meant || swapped === meant;
}

function opens(line: string, word: string): boolean {
  if (!line.includes('<<') || /^\s*#/.test(line)) return false;
  return [...line.matchAll(INNER_OPENER)].some((match) => match[1] === word.trim());
}

function* linesWith(word: string, text: string, range: Span): Generator<{ line: string; span: Span }> {
  const part = text.slice(range.start, range.end);
  for (let found = word === '' ? -1 : part.indexOf(word); found >= 0;) {
    const { start, end } = lineAround(part, found);
    const span = { start: range.start + start, end: range.start + end };
    if (end - start < LONGEST_LINE) yield { line: part.slice(start, end), span };
    found = part.indexOf(word, end + 1);
  }
}
