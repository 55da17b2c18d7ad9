import type { ShellBlock } from './embedded/block';
import { editInHost } from './embedded/host-edits';
import { withTemplates } from './embedded/template-text';
import type { Finding } from './rules/rule';
import { commentLineStart } from './syntax/python/comment-line';
import { commentLineFor } from './syntax/shell/comments';
import type { TextEdit } from '../text/edits';
import { lineAround, type Span } from '../text/span';
import type { Document } from './document';

/** A finding at its place in the document. */
export interface Located extends Finding {
  /** Offsets on the lines from which a suppression reaches it. */
  readonly anchors: () => readonly number[];
  /** The start of the line above which a new suppression goes: never in a body, a string or a continued line. */
  readonly commentLine: () => number | undefined;
}

export function locateInBlock(document: Document, block: ShellBlock, finding: Finding): Located {
  const host = document.plain.text;
  const { opener = finding.span.start } = finding;
  const toHost = (offset: number): number => block.map.toHost({ start: offset, end: offset }).start;
  const holder = block.holderOf(opener);
  const commentLine = (): number | undefined => commentLineIn(host, block, opener, finding.atHostOpener);
  const anchors = (): number[] =>
    [
      toHost(finding.span.start),
      toHost(opener),
      holder?.offset,
      commentLine(),
      ownCommentLine(host, block, opener),
    ].filter((at) => at !== undefined);
  const moved = moveFinding(
    finding,
    (span) => block.map.toHost(span),
    (edit) => editInHost(host, block, edit),
  );
  const span = (finding.atHostOpener && block.opener) || moved.span;
  const message = withTemplates(block.source, finding.span, finding.message);
  return { ...moved, span, message, nesting: nestingOf(block), anchors, commentLine };
}

function nestingOf({ layer }: ShellBlock): number {
  return layer ? nestingOf(layer.outer) + 1 : 0;
}

/** A new comment goes into the outermost block, where it needs no quoting. */
function commentLineIn(host: string, block: ShellBlock, offset: number, isAbove = false): number | undefined {
  const { layer } = block;
  if (layer) return commentLineIn(host, layer.outer, layer.map.toHost({ start: offset, end: offset }).start);
  const holder = block.holderOf(offset);
  if (holder?.comments === 'nowhere') return undefined;
  if (holder && (holder.comments === 'above' || isAbove)) return lineAround(host, holder.offset).start;
  return ownCommentLine(host, block, offset);
}

function ownCommentLine(host: string, { source, map }: ShellBlock, offset: number): number | undefined {
  const start = commentLineFor(source, offset);
  return start === undefined ? undefined : lineAround(host, map.toHost({ start, end: start }).start).start;
}

export function locateInDocument({ python }: Document, finding: Finding): Located {
  const { start } = finding.span;
  const commentLine = (): number | undefined => python && commentLineStart(python, start);
  return { ...finding, anchors: () => [start, commentLine() ?? start], commentLine };
}

/** A fix is dropped when one of its edits cannot be moved. */
export function moveFinding(
  finding: Finding,
  moveSpan: (span: Span) => Span,
  moveEdit: (edit: TextEdit) => TextEdit | undefined,
): Finding {
  return {
    rule: finding.rule,
    severity: finding.severity,
    message: finding.message,
    span: moveSpan(finding.span),
    nesting: finding.nesting,
    related: finding.related?.map((related) => ({ ...related, span: moveSpan(related.span) })),
    fixes: finding.fixes?.flatMap((fix) => {
      const edits = fix.edits.map(moveEdit);
      return edits.every((edit) => edit !== undefined) ? [{ ...fix, edits }] : [];
    }),
  };
}
