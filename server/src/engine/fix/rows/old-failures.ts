import { failsDifferently, failureOf } from '../failures';
import type { Outcome } from '../judgement';
import { NamedTests } from '../named-tests';
import { indeterminate, type Facts } from '../outcome';
import { reachesLastStep, upToLastRunner } from '../steps';
import { listed } from '../test-ids';

// These rows ask whether what fails on both sides can be set aside.

export function failureChanged({ fix, oldFailures, original, oldTests }: Facts): Outcome | undefined {
  // A benchmark's lists say in full which tests count.
  if (fix.namedGuards !== undefined || oldFailures.length === 0) return undefined;
  const parent = fix.parent.map((run) => new NamedTests(run));
  const patched = fix.patched.map((run) => new NamedTests(run));
  const failures = (id: string, runs: readonly (NamedTests | undefined)[]) =>
    runs.map((run) => failureOf(run?.result(id)));
  const changed = oldFailures.filter((id) =>
    failsDifferently(failures(id, [...parent, original]), failures(id, [...patched, oldTests])),
  );
  const [first] = changed;
  if (first === undefined) return undefined;
  const [old = [], now = []] = [parent, patched].map((runs) => (failures(first, runs)[0] ?? '').split('\n'));
  const [before, after] = [linesOnlyIn(old, now), linesOnlyIn(now, old)];
  const detail = `This fails on both sides, but the patch changes how: ${listed(changed)}. It was "${before}", and is "${after}".`;
  return indeterminate('failure-changed', 'patched', detail);
}

/** As one short text. Where there are none, it gives all. */
function linesOnlyIn(own: readonly string[], other: readonly string[]): string {
  const differing = own.filter((line) => !other.includes(line));
  return listed([(differing.length > 0 ? differing : own).join(' ').replace(/^E +/, '').replace(/\s+/g, ' ')]);
}

export function failureNotExcused({ oldFailures, targets, showsOldFault }: Facts): Outcome | undefined {
  if (showsOldFault || oldFailures.length === 0) return undefined;
  const detail =
    `This fails on both sides: ${listed(oldFailures)}. What the patch turns green is only a changed expectation, ` +
    `or a test of a name that it adds: ${listed(targets)}.`;
  return indeterminate('failure-stays', 'patched', detail);
}

export function stepsNotRun({ fix, patched, oldFailures, sharedErrors }: Facts): Outcome | undefined {
  const steps = fix.patch?.steps;
  const { reason, runners } = patched.run;
  if (!steps || reason === 'tests-pass') return undefined;
  if (patched.run.endsInPanic) {
    const detail = `A panic ends its package's tests, so later ones may not have run: ${listed(oldFailures)}. Skip that test with -skip.`;
    return indeterminate('steps-not-run', 'patched', detail);
  }
  // The step that reports a coverage bar may itself come after the tests.
  if (reachesLastStep(reason === 'coverage-gate' ? upToLastRunner(steps) : steps, runners)) return undefined;
  const red = listed([...oldFailures, ...sharedErrors]) || 'a coverage bar';
  const detail = `The command's later steps were not seen to run, since it stops at a failure: ${red}.`;
  return indeterminate('steps-not-run', 'patched', detail);
}
