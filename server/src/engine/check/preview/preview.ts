import { checkShell } from '../rules/shell';
import type { Expansion, Heredoc } from '../syntax/shell/heredocs/heredoc';
import { readHeredocs } from '../syntax/shell/heredocs/read';
import { forEachStringAt, type QuotedString } from '../syntax/shell/strings/read';
import { templatesIn, type ShellSource } from '../syntax/shell/source';
import { applyEdits, replacements, type TextEdit } from '../../text/edits';
import { markdownBlock, markdownCode } from '../../text/markdown';
import { plural, shorten } from '../../text/printable';
import { contains, textOf, type Span } from '../../text/span';
import { liveKind } from './live-spans';

const MOST_LINES = 40;
const LONGEST_LINE = 160;
const LONGEST_MARK = 60;
/** Of a body, only this many characters are read. */
const WINDOW = 20_000;

type Expanded = Pick<Heredoc, 'body' | 'expansions' | 'escapes' | 'stripsTabs'>;

export interface Preview {
  readonly span: Span;
  readonly markdown: string;
}

/** The text of a heredoc or a string as its receiver gets it. Nothing is executed. */
export function previewInShell(source: ShellSource, offset: number): Preview | undefined {
  return previewHeredocAt(source, offset) ?? previewStringAt(source, offset);
}

/** Scripts are full of strings, so a string answers only on its opening quote and on what a rule reports in it. */
function previewStringAt(source: ShellSource, offset: number): Preview | undefined {
  const strings: QuotedString[] = [];
  forEachStringAt(source, [offset], (each) => each.opener.end > each.opener.start && strings.push(each));
  const string = strings.at(-1);
  if (!string?.isDoubleQuoted) return undefined;
  const { opener, body, expansions } = string;
  if (expansions.length === 0 && templatesIn(source, body).length === 0) return undefined;
  const span = contains(opener, offset)
    ? opener
    : checkShell(source).findings.find((found) => found.opener === opener.start && contains(found.span, offset))?.span;
  if (!span) return undefined;
  const effect = expansions.some(fails) ? 'the shell fails at the marked place' : effectsOf(expansions);
  const escapedQuotes = Array.from(textOf(source.text, body).matchAll(/\\[^]/g))
    .filter(([pair]) => pair === '\\"')
    .map(({ index }) => ({ start: body.start + index, end: body.start + index + 2 }));
  const shown = shownText(source, { ...string, escapes: [...string.escapes, ...escapedQuotes], stripsTabs: false });
  return { span, markdown: [`**Double-quoted string:** ${effect}.`, ...shown].join('\n\n') };
}

/** For a hover on a `<<` or its delimiter. */
export function previewHeredocAt(source: ShellSource, offset: number): Preview | undefined {
  if (!source.text.includes('<<')) return undefined;
  const heredoc = readHeredocs(source).heredocs.find(({ opener }) => contains(opener, offset));
  if (!heredoc) return undefined;
  const paragraphs = [headline(heredoc), endingNote(heredoc), ...shownText(source, asReceived(source, heredoc))];
  return { span: heredoc.opener, markdown: paragraphs.filter(Boolean).join('\n\n') };
}

/** Docker drops every backslash of a `COPY` body, and keeps the line break after one. */
function asReceived({ host, text }: ShellSource, heredoc: Heredoc): Expanded {
  if (host !== 'dockerfile-copy' || heredoc.delimiter.quoted) return heredoc;
  const escapes = replacements(text, heredoc.body, /\\[^]/g, ([pair]) => pair).map(({ start, end, text: pair }) => ({
    start,
    end: pair === '\\\n' ? start + 1 : end,
  }));
  return { ...heredoc, escapes };
}

function shownText(source: ShellSource, expanded: Expanded): string[] {
  const { start, end } = expanded.body;
  if (start === end) return ['The body is empty.'];
  const lines = receivedText(source, expanded).replace(/\n$/, '').split('\n');
  const block = markdownBlock(
    lines
      .slice(0, MOST_LINES)
      .map((line) => shorten(line, LONGEST_LINE))
      .join('\n'),
  );
  return lines.length > MOST_LINES || end - start > WINDOW ? [block, 'The rest of the body is not shown.'] : [block];
}

function headline({ delimiter, expansions, stripsTabs }: Heredoc): string {
  const tabs = stripsTabs ? ' Leading tabs are removed.' : '';
  if (delimiter.quoted) return `**Quoted heredoc:** nothing runs or expands.${tabs}`;
  if (expansions.some(fails))
    return '**Unquoted heredoc:** the shell fails at the marked place, and the receiver gets nothing.';
  return `**Unquoted heredoc:** ${effectsOf(expansions)}.${tabs}`;
}

function effectsOf(expansions: readonly Expansion[]): string {
  const commands = expansions.filter((expansion) => liveKind(expansion) === 'command').length;
  const values = expansions.length - commands;
  const effects = [
    commands > 0 && `runs ${plural(commands, 'command')}`,
    values > 0 && `fills in ${plural(values, 'value')}`,
  ];
  return expansions.length === 0
    ? 'nothing in it runs or expands'
    : `the shell ${effects.filter(Boolean).join(' and ')}`;
}

function endingNote({ ending, delimiter }: Heredoc): string {
  const word = markdownCode(shorten(delimiter.word, LONGEST_MARK));
  if (ending.kind === 'early') return `An inner ${word} ends the body early.`;
  if (ending.kind === 'terminated') return '';
  return ending.nearMiss
    ? `The line after these is not quite ${word}, so the shell reads on into the script.`
    : `It has no ${word} line of its own, so the shell reads on into the script.`;
}

function receivedText({ text, templates }: ShellSource, { body, expansions, escapes, stripsTabs }: Expanded): string {
  const end = Math.min(body.end, body.start + WINDOW);
  const candidates: TextEdit[] = [
    ...expansions.map((expansion) => ({ ...expansion, text: mark(expansion, text) })),
    ...escapes.map((escape) => ({ ...escape, text: textOf(text, escape).slice(1).replace('\n', '') })),
    ...templates.map((template) => ({ ...template, text: `⟦workflow: ${brief(template.expression)}⟧` })),
  ];
  const edits: TextEdit[] = [];
  for (const edit of candidates.sort((first, second) => first.start - second.start)) {
    const start = edit.start - body.start;
    if (start < (edits.at(-1)?.end ?? 0) || edit.start >= end) continue;
    edits.push({ start, end: Math.min(edit.end, end) - body.start, text: edit.text });
  }
  const received = applyEdits(text.slice(body.start, end), edits);
  return stripsTabs ? received.replace(/^\t+/gm, '') : received;
}

function mark(expansion: Expansion, text: string): string {
  const written = brief(textOf(text, expansion));
  if (fails(expansion)) return `⟦FAILS: ${written}⟧`;
  if (expansion.kind === 'command') return expansion.code.trim() === '' ? '' : `⟦RUNS: ${brief(expansion.code)}⟧`;
  return liveKind(expansion) === 'command' ? `⟦MAY RUN: ${written}⟧` : `⟦value of ${written}⟧`;
}

function fails(expansion: Expansion): boolean {
  return expansion.kind === 'malformed' || (expansion.kind === 'command' && !expansion.closed);
}

function brief(code: string): string {
  return shorten(
    code
      .slice(0, 4 * LONGEST_MARK)
      .trim()
      .replaceAll('\n', '⏎'),
    LONGEST_MARK,
  );
}
