import type { CheckReport, ReportedFile } from '../../engine/check/check-report';
import type { Finding } from '../../engine/check/rules/rule';
import { LineIndex } from '../../engine/text/lines';
import type { Span } from '../../engine/text/span';

export interface Range {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface Positioned {
  readonly file: ReportedFile;
  readonly lines: LineIndex;
  readonly finding: Finding;
  readonly range: Range;
}

export function positioned({ reported }: Pick<CheckReport, 'reported'>): Positioned[] {
  return reported.flatMap((file) => {
    const lines = new LineIndex(file.text);
    return file.findings.map((finding) => ({ file, lines, finding, range: rangeOf(lines, finding.span) }));
  });
}

export function rangeOf(lines: LineIndex, span: Span): Range {
  const end = lines.positionOf(span.end);
  return { ...lines.positionOf(span.start), endLine: end.line, endColumn: end.column };
}
