import type { CollectorSettings } from '../../../../config/collector-settings';
import type { TextEdit } from '../../../../text/edits';
import { lineAround, type Span } from '../../../../text/span';

export interface GuardSettings extends CollectorSettings {
  /** The collector's own flags with which it writes nothing. The guard lets them through. */
  readonly dryRuns: readonly string[];
}

export interface Guard {
  readonly edits: readonly TextEdit[];
  /** The statement that the guard follows. */
  readonly after: Span;
  /** Whether it lets a run through whose `--out` names another file. */
  readonly allowsOut: boolean;
}

export const NAMES_FOLDER = /dir|folder|root|prefix/i;

/** What stands before `offset` on its line, if that is only indentation. */
function indentAt(text: string, offset: number): string | undefined {
  const before = text.slice(lineAround(text, offset).start, offset);
  return /^[ \t]*$/.test(before) ? before : undefined;
}

/** One level of indentation as this file writes it. */
export function indentUnit(text: string, fallback: string): string {
  return /(?::|\bthen|\bdo|\{)\r?\n(\t| {2,4})\S/.exec(text)?.[1] ?? fallback;
}

/** New lines below a statement, at its indentation. Undefined when it shares a line with other code. */
export function linesAfter(text: string, statement: Span, lines: readonly string[]): TextEdit | undefined {
  const indent = indentAt(text, statement.start);
  const lineEnd = lineAround(text, statement.end).end;
  const rest = text.slice(statement.end, lineEnd);
  if (indent === undefined || !/^\s*(#|$)/.test(rest)) return undefined;
  const end = rest.endsWith('\r') ? lineEnd - 1 : lineEnd;
  return { start: end, end, text: lines.map((line) => lineBreakIn(text) + indent + line).join('') };
}

/** New lines above a statement, at its indentation. Undefined when other code stands before it on its line. */
export function linesBefore(text: string, statement: Span, lines: readonly string[]): TextEdit | undefined {
  const { start } = statement;
  const indent = indentAt(text, start);
  if (indent === undefined) return undefined;
  return { start, end: start, text: lines.map((line) => line + lineBreakIn(text) + indent).join('') };
}

/** The guard, unless one of its edits has no place to go. */
export function guardOf(edits: readonly (TextEdit | undefined)[], after: Span, allowsOut: boolean): Guard | undefined {
  return edits.every((edit) => edit !== undefined) ? { edits, after, allowsOut } : undefined;
}

function lineBreakIn(text: string): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}
