import type { CheckReport } from '../../engine/check/check-report';
import { positioned, rangeOf } from './positioned';

export function checkJson(report: Pick<CheckReport, 'files' | 'reported' | 'skipped'>): object {
  const findings = positioned(report).map(({ file, lines, finding, range }) => ({
    path: file.path,
    ...range,
    rule: finding.rule,
    severity: finding.severity,
    message: finding.message,
    related: (finding.related ?? []).map(({ span, message }) => ({ ...rangeOf(lines, span), message })),
    fixes: (finding.fixes ?? []).map(({ title, safety }) => ({ title, safety })),
  }));
  return { files: report.files, skipped: report.skipped, findings };
}
