import type { FailureCause } from './classification';
import { TIMED_OUT } from './decision-table';
import type { Hints } from './hints';
import { otherFailures, type MissedBar } from './other-failures';
import { ReportedRun, type Sign } from './reported-run';
import type { Surroundings } from './surroundings';
import type { TaskReading } from './task-output';

interface Circumstances {
  readonly exitCode: number;
  readonly surroundings: Surroundings;
  readonly nameTests: boolean;
}

const EXCUSES: readonly FailureCause[] = [
  'missing-dependency',
  'collection-error',
  'timeout',
  'crashed',
  'setup-error',
];

/** Takes a log's runs together, as one run. */
export function combine(
  tasks: readonly TaskReading[],
  { exitCode, surroundings, nameTests }: Circumstances,
): { readonly whole: ReportedRun; readonly runners: readonly string[] } {
  const all = tasks.flatMap(({ runs }) => runs).sort((a, b) => a.lastLine - b.lastLine);
  const runners = all.map((run) => run.runner);
  const runner = [...new Set(runners)].join('+') || 'unknown';
  const whole = new ReportedRun(runner, all[0]?.opening ?? { line: 1, text: '' }, nameTests);
  for (const task of tasks) explain(task, exitCode);
  for (const run of all) whole.absorb(run);
  if (all.length === 0) for (const { hints } of tasks) explainWithoutRuns(whole, hints, exitCode);

  const bars = tasks.filter(({ runs }, index) => runs.length > 0 || index === 0).flatMap(missedBars);
  for (const { line } of bars) whole.mark('coverage', line);
  for (const { line } of otherFailures(surroundings.around(all), bars, exitCode)) whole.mark('stray-error', line);
  return { whole, runners };
}

function explain({ runs, hints }: TaskReading, exitCode: number): void {
  for (const line of hints.dryRuns) runs.find((run) => run.opening.line > line)?.discountAllPasses();
  for (const run of runs) {
    if (run.summary) reconcile(run, hints, runs.length === 1);
    else adopt(run, hints, ['run-timeout', 'run-crashed']);
    if (run.runningTest !== undefined && (exitCode === TIMED_OUT || run.signs.has('run-timeout')))
      run.record({ id: run.runningTest, outcome: 'failed', cause: 'timeout' });
  }
}

function explainWithoutRuns(whole: ReportedRun, hints: Hints, exitCode: number): void {
  adopt(whole, hints, ['run-usage-error', 'run-timeout', 'run-crashed']);
  if (exitCode !== 0) adopt(whole, hints, ['missing-dependency', 'collection-error']);
  if (hints.danglingProgress) whole.mark('run-crashed', hints.danglingProgress);
}

/** A coverage tool reports when a run is over, unless the two output streams were joined afterwards. */
function missedBars({ runs, hints }: TaskReading): MissedBar[] {
  const own = runs.flatMap((run) => run.signs.get('coverage')?.slice(0, 1) ?? []);
  const ofTools = hints.bars.filter(({ line: { line }, followsTable }) =>
    runs.every((run, index) => line >= run.lastLine || (line < run.opening.line && (followsTable || index > 0))),
  );
  return [...own.map((line) => ({ line, exitCode: 1 })), ...ofTools];
}

/** The summary outranks the details: a failure that it does not count is only text that a test printed. */
function reconcile(run: ReportedRun, hints: Hints, isOnlyRun: boolean): void {
  const { failed = 0, errors = 0 } = run.summary?.counts ?? {};
  if (failed === 0) run.signs.delete('clean');
  if (failed + errors === 0) {
    for (const cause of EXCUSES) run.signs.delete(cause);
    for (const [id, result] of run.tests) if (result.outcome === 'failed') run.tests.delete(id);
    return;
  }
  if (run.signs.has('clean') || EXCUSES.some((cause) => run.signs.has(cause))) return;
  if (!isOnlyRun || (failed === 0 && run.signs.has('stray-error'))) return;
  // The log gives no details, so any sign of trouble with the environment gets the benefit of the doubt.
  if (!adopt(run, hints, [...EXCUSES, 'run-timeout']))
    run.mark(failed > 0 ? 'clean' : 'setup-error', run.summary?.lines[0] ?? run.opening);
}

function adopt(run: ReportedRun, hints: Hints, signs: readonly Sign[]): boolean {
  const found = [...hints.signs].filter(([sign]) => signs.includes(sign));
  for (const [sign, line] of found) run.mark(sign, line);
  return found.length > 0;
}
