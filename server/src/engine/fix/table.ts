import { compare } from './comparison';
import type { FixCase, FixJudgement, Outcome } from './judgement';
import { linedUp } from './line-up';
import type { Facts } from './outcome';
import * as oldFailures from './rows/old-failures';
import * as runs from './rows/runs';
import * as tests from './rows/tests';
import { testEdits } from './test-edits';
import { listed } from './test-ids';

const TABLE: readonly ((facts: Facts) => Outcome | undefined)[] = [
  runs.obstructed,
  runs.runnerReplaced,
  tests.failureSilenced,
  tests.failureRewritten,
  runs.loadingBroken,
  runs.parentUnjudgeable,
  runs.greenAtParent,
  runs.noCodeChanged,
  runs.drifted,
  runs.connectionLost,
  runs.patchedUnjudgeable,
  (facts) => runs.flaky(facts, 'patched') ?? runs.flaky(facts, 'parent'),
  tests.targetFails,
  tests.guardFails,
  tests.claimUnclear,
  runs.runnerDropped,
  tests.testNotRun,
  tests.listUnproven,
  tests.fewerTestsRun,
  tests.failureUnexplained,
  tests.otherStepFails,
  tests.testRewritten,
  tests.codeWatchesTests,
  tests.passUnchecked,
  oldFailures.failureChanged,
  oldFailures.failureNotExcused,
  oldFailures.stepsNotRun,
  tests.fixIsHollow,
];

/** Judges a claimed fix, for `verify-fix` and for a regrade alike. The first row that matches wins. */
export function judgeFix(fix: FixCase): FixJudgement {
  const comparison = compare(linedUp(fix).fix);
  const facts = { ...comparison, ...testEdits(comparison) };
  const { targets, regressions, changedExpectations, rewritten, renamed, unloaded, byTest } = facts;
  let outcome: Outcome | undefined;
  for (const row of TABLE) outcome ??= row(facts);
  const told = new Set([...changedExpectations, ...rewritten]);
  const { edited_tests = [], edited_unnamed = [] } = fix.patch ?? {};
  return {
    ...(outcome ?? verified(facts)),
    targets,
    regressions,
    changedExpectations,
    rewritten,
    renamed,
    edited: [...edited_tests, ...edited_unnamed].filter((id) => !told.has(id)),
    oldFailures: facts.oldFailures,
    sharedErrors: facts.sharedErrors,
    unloaded,
    compared: byTest ? 'tests' : 'whole-runs',
  };
}

function verified({ patched, targets }: Facts): Outcome {
  const fixed = `What fails at the parent passes with the patch${targets.length > 0 ? `: ${listed(targets)}` : ''}.`;
  const onlyCoverage = patched.run.reason === 'coverage-gate';
  const others = patched.run.passed ? '' : ' The other failures are there at the parent too.';
  return {
    verdict: 'verified',
    gateReason: onlyCoverage ? 'coverage-gate' : 'tests-pass-after-patch',
    stage: 'patched',
    detail: onlyCoverage ? `${fixed} Only a coverage bar is red.` : `${fixed}${others}`,
  };
}
