import type { TextDocument } from 'vscode-languageserver-textdocument';
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import type { CheckedText } from '../../app/check/checker';
import type { Finding } from '../../engine/check/rules/rule';
import { NOT_ANALYSED } from '../../protocol/check';
import { printable } from '../../report/terminal';
import { rangeOf, SOURCE } from '../conversions';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
} as const;

export function diagnosticsOf(document: TextDocument, { findings, incomplete }: CheckedText): Diagnostic[] {
  const diagnostics = findings.map((finding) => diagnosticOf(document, finding));
  if (!incomplete) return diagnostics;
  const notice: Diagnostic = {
    range: rangeOf(document, { start: incomplete.offset, end: incomplete.offset + 1 }),
    severity: DiagnosticSeverity.Information,
    source: SOURCE,
    code: NOT_ANALYSED,
    message: `This file is not fully checked: ${printable(incomplete.why)}.`,
  };
  return [...diagnostics, notice];
}

export function diagnosticOf(document: TextDocument, finding: Finding): Diagnostic {
  return {
    range: rangeOf(document, finding.span),
    severity: SEVERITIES[finding.severity],
    source: SOURCE,
    code: finding.rule,
    message: printable(finding.message),
    relatedInformation: finding.related?.map(({ span, message }) => ({
      location: { uri: document.uri, range: rangeOf(document, span) },
      message: printable(message),
    })),
  };
}
