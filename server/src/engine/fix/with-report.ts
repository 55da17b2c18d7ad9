import type { Classification } from '../test-log/classification';

/**
 * Joins a run's log to the JUnit report that it was to write. The report names the tests; only the log can
 * show a coverage bar or a runner that never started.
 */
export function withReport(log: Classification, report: Classification | undefined): Classification {
  const logIsKnown = log.runner !== 'unknown';
  if (log.passed === null && (logIsKnown || log.reason !== 'unrecognised')) return log;
  if (!report) return { ...log, passed: null, reason: 'crashed', note: 'It wrote no report where --junit names one.' };
  if (!logIsKnown) return report;
  const agree = log.passed === report.passed || (log.reason === 'coverage-gate' && report.reason === 'inconsistent');
  return agree ? { ...log, tests: report.tests } : { ...log, passed: null, reason: 'inconsistent' };
}
