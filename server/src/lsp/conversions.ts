import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Range, TextEdit as LspTextEdit } from 'vscode-languageserver/node';
import type { TextEdit } from '../engine/text/edits';
import type { Span } from '../engine/text/span';

/** The `source` of every diagnostic. */
export const SOURCE = 'gateproof';

export function rangeOf(document: TextDocument, span: Span): Range {
  return { start: document.positionAt(span.start), end: document.positionAt(span.end) };
}

export function editOf(document: TextDocument, edit: TextEdit): LspTextEdit {
  return { range: rangeOf(document, edit), newText: edit.text };
}
