import { templatesIn, type ShellSource } from '../syntax/shell/source';
import { shorten } from '../../text/printable';
import type { Span } from '../../text/span';

/** How far from its span a message quotes the line. */
const QUOTED_REACH = 60;

/** Puts a workflow's expressions back where a message about `span` quotes the underscores that cover them. */
export function withTemplates(source: ShellSource, span: Span, message: string): string {
  if (source.templates.length === 0 || !message.includes('___')) return message;
  const near = templatesIn(source, { start: span.start - QUOTED_REACH, end: span.end + QUOTED_REACH });
  if (near.length === 0) return message;
  return message.replace(/_{3,}/g, (cover) => {
    const fitting = new Set(
      near.flatMap(({ start, end, expression }) => (end - start === cover.length ? [expression] : [])),
    );
    const [expression = '…'] = fitting.size === 1 ? fitting : [];
    return `\${{ ${shorten(expression, QUOTED_REACH)} }}`;
  });
}
