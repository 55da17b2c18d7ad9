import type { TextDocument } from 'vscode-languageserver-textdocument';
import {
  DiagnosticSeverity,
  type Diagnostic,
  type Range,
  type TextEdit as LspTextEdit,
} from 'vscode-languageserver/node';
import type { TextEdit } from '../engine/text/edits';
import type { Span } from '../engine/text/span';
import type { Status } from '../protocol/panel';
import { printable } from '../report/terminal';

/** The `source` of every diagnostic. */
export const SOURCE = 'gateproof';

export function rangeOf(document: TextDocument, span: Span): Range {
  return { start: document.positionAt(span.start), end: document.positionAt(span.end) };
}

export function editOf(document: TextDocument, edit: TextEdit): LspTextEdit {
  return { range: rangeOf(document, edit), newText: edit.text };
}

/** Whether a status belongs in Problems. */
export function isProblem(status: Status | undefined): boolean {
  return status?.outcome === 'failed' || status?.outcome === 'undecided';
}

export function statusDiagnostic({ outcome, reason, summary }: Status, range: Range, message = summary): Diagnostic {
  const severity = outcome === 'failed' ? DiagnosticSeverity.Error : DiagnosticSeverity.Information;
  return { range, severity, source: SOURCE, code: reason, message: printable(message) };
}
