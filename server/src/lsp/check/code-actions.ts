import type { TextDocument } from 'vscode-languageserver-textdocument';
import { CodeActionKind, type CodeAction, type Range, type WorkspaceEdit } from 'vscode-languageserver/node';
import type { CheckedText } from '../../app/check/checker';
import { suppressionOf } from '../../app/check/editor';
import type { TextEdit } from '../../engine/text/edits';
import type { Span } from '../../engine/text/span';
import { FIX_ALL } from '../../protocol/check';
import { printable } from '../../report/terminal';
import { editOf } from '../conversions';
import { diagnosticOf } from './diagnostics';

export function quickFixes(document: TextDocument, checked: CheckedText, range: Range): CodeAction[] {
  const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  const touches = (span: Span): boolean => span.start <= end && start <= span.end;
  return checked.findings
    .filter((finding) => touches(finding.span) || finding.related?.some(({ span }) => touches(span)))
    .flatMap((finding) => {
      const action = (title: string, edits: readonly TextEdit[], isPreferred = false): CodeAction => ({
        title: printable(title),
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnosticOf(document, finding)],
        isPreferred,
        edit: workspaceEdit(document, edits),
      });
      const fixes = (finding.fixes ?? []).map(({ title, safety, edits }, index) =>
        action(safety === 'safe' ? title : `${title} (unsafe)`, edits, index === 0 && finding.severity !== 'info'),
      );
      const comment = suppressionOf(finding);
      return comment ? [...fixes, action(`Suppress ${finding.rule} here, with a reason`, [comment])] : fixes;
    });
}

/** Replaces only the lines from the first change to the last, so that the cursor and folds outside them stay. */
export function fixAllAction(document: TextDocument, fixed: string): CodeAction[] {
  const text = document.getText();
  if (fixed === text) return [];
  const [before, after] = [text.split(/(?<=\n)/), fixed.split(/(?<=\n)/)];
  const common = Math.min(before.length, after.length);
  let head = 0;
  while (head < common && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < common && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const start = before.slice(0, head).join('').length;
  const kept = before.slice(before.length - tail).join('').length;
  const edit = { start, end: text.length - kept, text: fixed.slice(start, fixed.length - kept) };
  return [{ title: 'Apply all safe gateproof fixes', kind: FIX_ALL, edit: workspaceEdit(document, [edit]) }];
}

function workspaceEdit(document: TextDocument, edits: readonly TextEdit[]): WorkspaceEdit {
  return { changes: { [document.uri]: edits.map((edit) => editOf(document, edit)) } };
}
