import type { Span } from '../../../text/span';
import type { Fix, Problem } from '../rule';
import type { Quotation } from './quotation';

/** Adds the fix that puts the string in single quotes, where the problems cover all that expands in it. */
export function withSingleQuotes(quotation: Quotation, problems: readonly Problem[]): readonly Problem[] {
  const { opener, body, setting } = quotation.string;
  const isReported = ({ start }: Span): boolean => problems.some(({ span }) => span.start <= start && start < span.end);
  if (problems.length === 0 || problems.length > 50 || !quotation.expansions.every(isReported)) return problems;
  const closer = { start: body.end, end: body.end + 1 };
  if (/['\\]/.test(quotation.body) || quotation.textOf(closer) !== '"' || setting.inBackticks) return problems;
  const fix: Fix = {
    title: 'Use single quotes, so that nothing in the string expands',
    safety: 'unsafe',
    edits: [opener, closer].map((quote) => ({ ...quote, text: "'" })),
  };
  return problems.map((problem) => ({ ...problem, fixes: [...(problem.fixes ?? []), fix] }));
}
