import type { Classification } from '../../engine/test-log/classification';
import { RUN_REASONS } from '../../engine/test-log/reasons';
import { unreachableAdvice, unreachableAmong } from '../../engine/test-log/unreachable';
import { plural, printable, type Paint } from '../terminal';

const SKIPS_HIDDEN = 'Without -v this runner prints the same when every test is skipped. Give it -v to see which ran.';

export function classificationText(result: Classification, paint: Paint): string {
  const { meaning, remedy } = RUN_REASONS[result.reason];
  const unreachable = result.reason === 'setup-error' && unreachableAmong(result.lines.map(({ text }) => text));
  const width = String(result.lines.at(-1)?.line).length;
  return [
    `${headline(result, paint)} (${result.reason}): ${meaning}`,
    ...(result.note ? [`  ${printable(result.note)}`] : []),
    ...(result.statedExit ? [`  exit code ${result.statedExit.code}, as line ${result.statedExit.line} states`] : []),
    ...(result.runner === 'unknown' ? [] : [`  ${result.runner}: ${countsText(result)}`]),
    ...result.lines.map(
      ({ line, text }) => `  ${paint('quiet', `${String(line).padStart(width)} |`)} ${printable(text)}`,
    ),
    ...(result.skipsHidden ? [`  ${SKIPS_HIDDEN}`] : []),
    ...(result.passed === null && !result.skipsHidden
      ? [`  ${unreachable ? unreachableAdvice(unreachable) : remedy}`]
      : []),
  ].join('\n');
}

/** The last words of `gateproof run`, set apart from the runner's own. */
export function outcomeText(outcome: Classification, paint: Paint): string {
  return `gateproof: ${classificationText(outcome, paint)}`;
}

function headline({ passed }: Classification, paint: Paint): string {
  if (passed === null) return paint('undecided', 'cannot be judged');
  return passed ? paint('good', 'passed') : paint('bad', 'failed');
}

function countsText({ counts, coverageBarMissed }: Classification): string {
  return [
    `${counts.passed} passed`,
    `${counts.failed} failed`,
    ...(counts.errors > 0 ? [plural(counts.errors, 'error')] : []),
    ...(counts.skipped > 0 ? [`${counts.skipped} skipped`] : []),
    ...(coverageBarMissed ? ['coverage bar missed'] : []),
  ].join(', ');
}
