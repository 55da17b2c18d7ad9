import type { Doubt } from '../../test-log/classification';
import { plural } from '../../text/printable';
import type { Outcome } from '../judgement';
import { removedTests, type NamedTests } from '../named-tests';
import { falsified, indeterminate, notRun, type Facts } from '../outcome';
import { looksPastTrouble } from '../targets';
import { listed } from '../test-ids';

// These rows ask what became of each test.

/** Without this row, deleting the failing test would read as a parent that was never red. */
export function failureSilenced({ parent, silenced }: Facts): Outcome | undefined {
  if (silenced.length === 0 || !(parent.run.passed === true || parent.run.reason === 'no-tests')) return undefined;
  return notRun(`The patch removes or skips what fails at the parent: ${listed(silenced)}.`);
}

/** The same for a failing test that is edited until it passes anywhere. */
export function failureRewritten(facts: Facts): Outcome | undefined {
  return facts.parent.run.passed === true && facts.patched.run.passed === true ? testRewritten(facts) : undefined;
}

export function targetFails({ fix, byTest, parent, patched, targets, inconclusive }: Facts): Outcome | undefined {
  const unfixed = targets.filter((id) => patched.state(id) === 'failed');
  if (unfixed.length > 0 && inconclusive.length > 0) return undefined;
  if (unfixed.length > 0) {
    const mended = fix.patch && fix.namedTargets.length === 0 ? targets.filter((id) => patched.passes(id)) : [];
    const advice = mended.length > 0 ? ` If it claims only ${listed(mended)}, say so with --target.` : '';
    return falsified(fix, 'clean', `This still fails with the patch: ${listed(unfixed)}.${advice}`);
  }
  if (byTest || patched.run.reason !== 'clean') return undefined;
  // A claim about some tests is not refuted by others that failed before the patch too.
  const failing = patched.having('failed');
  const onlyOldFailures = failing.length > 0 && failing.every((id) => parent.state(id) === 'failed');
  const isNarrowed = fix.namedTargets.length > 0;
  const mayBeOld = failing.length === 0 && fix.patch !== undefined && fix.original?.passed === false;
  const hasFewer = patched.run.counts.failed < parent.run.counts.failed;
  if (onlyOldFailures || (failing.length === 0 && (isNarrowed || (mayBeOld && hasFewer)))) {
    return notRun('The patched run is red, and its log does not show whether the targets passed.');
  }
  const which = failing.length > 0 ? `: ${listed(failing)}` : '';
  // The parent stopped at its failure, so what fails further on may have failed all along.
  if (parent.ranCount < patched.ranCount) {
    return notRun(`The patched run gets further than the parent's, and then fails${which}.`);
  }
  return falsified(fix, 'clean', `The tests fail with the patch${which}.`);
}

export function guardFails({ fix, patched, regressions }: Facts): Outcome | undefined {
  if (regressions.length === 0) return undefined;
  const detail = `This passes at the parent and fails with the patch: ${listed(regressions)}.`;
  // A benchmark leaves its flaky tests out of the list, and its record holds one run.
  const inList = new Set(fix.namedGuards?.flatMap((name) => patched.called(name)) ?? regressions);
  if (fix.imported && !regressions.some((id) => inList.has(id))) {
    return indeterminate('not-repeated', 'patched', `${detail} It is not in PASS_TO_PASS, and ran only once.`);
  }
  return falsified(fix, 'regression', detail);
}

/** The patch's tests say that it is about something else than the failures that stay, and do not show what. */
export function claimUnclear({ parent, patched, targets, inconclusive }: Facts): Outcome | undefined {
  const unfixed = targets.filter((id) => patched.state(id) === 'failed');
  if (unfixed.length === 0) return undefined;
  const detail =
    `This fails on both sides: ${listed(unfixed)}. The tests that the patch touches were not seen to fail at the ` +
    `parent: ${listed(inconclusive)}. Say with --target what it fixes.`;
  const allPass = inconclusive.every((id) => parent.passes(id));
  return allPass ? indeterminate('passes-at-parent', 'parent', detail) : notRun(detail);
}

export function testNotRun(facts: Facts): Outcome | undefined {
  const { fix, byTest, patched, required, oldTests, targets, guards, silenced, renamed } = facts;
  // After a hang or a panic at the parent, only the run on the patched code has reached all the parent's tests.
  const removed = [required, oldTests].flatMap((run) =>
    run && patched.namesEveryPass ? removedTests(run, patched) : [],
  );
  const missing = new Set([
    ...[...targets, ...guards].filter((id) => patched.state(id) !== (byTest ? 'passed' : 'absent')),
    ...silenced,
    ...removed.filter((id) => fix.patch !== undefined || patched.state(id) !== 'errored'),
  ]);
  const unproven = [...missing].filter((id) => patched.state(id) !== 'passed' && !renamed.includes(id));
  if (unproven.length === 0) return undefined;
  return notRun(`With the patch this is deleted, skipped or ends in an error: ${listed(unproven)}.`);
}

/** A benchmark's lists hold only where the logs name their tests. */
export function listUnproven({ fix, parent, patched }: Facts): Outcome | undefined {
  if (fix.targetsAreListed && !parent.namesItsFailure) {
    return notRun(`The logs name no tests, so they do not show this: ${listed(fix.namedTargets)}.`);
  }
  const guards = (fix.namedGuards ?? []).map((name) => ({ name, ids: patched.called(name) }));
  const red = guards.flatMap(({ ids }) => ids).filter((id) => patched.cause(id) !== undefined);
  if (red.length > 0) {
    return indeterminate('drift', 'parent', `This is in PASS_TO_PASS, and passes on neither side: ${listed(red)}.`);
  }
  // SWE-bench lists an expected failure as a pass.
  const holds = (id: string): boolean => patched.passes(id) || parent.state(id) === 'skipped';
  const unseen = guards.filter(({ ids }) => ids.length === 0 || !ids.every(holds)).map(({ name }) => name);
  if (unseen.length === 0) return undefined;
  return notRun(`This is in PASS_TO_PASS, and the patched log does not show it passing: ${listed(unseen)}.`);
}

/** Where names are lacking, counts still show a test that was deleted or skipped. */
export function fewerTestsRun({ fix, parent, patched, required }: Facts): Outcome | undefined {
  // Another pipeline's runner was not asked for its skips, so its word is all there is.
  if (patched.run.skipsHidden && !fix.imported)
    return notRun('Without -v the patched log does not tell a pass from a skip. Give `go test` or `prove` that flag.');
  const before = [parent, required].find(
    (run) =>
      run?.run.runner === patched.run.runner &&
      run.ranCount > patched.ranCount &&
      !(run.namesEveryTest && patched.namesEveryPass),
  );
  return (
    before && notRun(`The parent runs ${plural(before.ranCount, 'test')}, and the patch only ${patched.ranCount}.`)
  );
}

export function failureUnexplained({ parent, patched }: Facts): Outcome | undefined {
  if (patched.run.passed) return undefined;
  const red = patched.having('failed', 'errored');
  const fresh = red.filter((id) => parent.cause(id) === undefined);
  if (fresh.length > 0) return notRun(`This fails with the patch and did not run at the parent: ${listed(fresh)}.`);
  const [before, after] = [parent.run.counts, patched.run.counts];
  const namesAll = after.failed + after.errors <= red.length;
  if (namesAll || (after.failed < before.failed && after.errors <= before.errors)) return undefined;
  return notRun('The patched run has failures that its log does not name.');
}

/** An old failure keeps the run red, so the exit code cannot show that something beside the tests has broken. */
export function otherStepFails({ fix, parent, original, patched }: Facts): Outcome | undefined {
  const { strayError } = patched.run;
  if (!strayError || !looksPastTrouble(fix) || (original ?? parent).run.strayError) return undefined;
  const detail = `Something beside the tests fails only with the patch: ${listed([strayError.text.trim()])}`;
  return indeterminate('inconsistent', 'patched', detail);
}

export function testRewritten({ fix, rewritten, failsUnnamed, oldTests }: Facts): Outcome | undefined {
  if (rewritten.length === 0 && !failsUnnamed) return undefined;
  const what =
    rewritten.length > 0
      ? `As the parent wrote it, this test is not seen to pass on the patched code: ${listed(rewritten)}.`
      : `The parent's own tests do not pass on the patched code (${oldTests?.run.reason}).`;
  const files = fix.patch?.test_files ?? [];
  return indeterminate(
    'test-rewritten',
    'patched',
    files.length > 0 ? `${what} The patch edits ${listed(files)}.` : what,
  );
}

export function codeWatchesTests({ fix: { patch } }: Facts): Outcome | undefined {
  if (!patch || patch.test_aware_files.length === 0) return undefined;
  const detail = `The patch makes code look for the test runner or replace a part of it: ${listed(patch.test_aware_files)}.`;
  return indeterminate('test-aware', 'patched', detail);
}

const DOUBTS: Readonly<Record<Doubt, string>> = {
  'returns-comparison': 'it returns a value where it should assert',
  'fails-in-thread': 'an assertion failed in a thread',
  'assertions-off': 'assertions are turned off',
};

/** A target must pass without such a warning, and a guard must not gain one. */
export function passUnchecked({ parent, patched, targets, guards }: Facts): Outcome | undefined {
  const doubtOf = (run: NamedTests, id: string): Doubt | undefined => {
    const result = run.result(id);
    return result?.outcome === 'failed' ? undefined : result?.doubt;
  };
  const deciding = [...targets, ...guards.filter((id) => !doubtOf(parent, id))];
  const doubt = deciding.map((id) => doubtOf(patched, id)).find(Boolean);
  if (!doubt) return undefined;
  const ids = deciding.filter((id) => doubtOf(patched, id) === doubt);
  const detail = `The runner counts this as passed, but warns that ${DOUBTS[doubt]}: ${listed(ids)}.`;
  return indeterminate('unchecked-pass', 'patched', detail);
}

export function fixIsHollow({ fix: { hollow } }: Facts): Outcome | undefined {
  return hollow && indeterminate('hollow-fix', 'patched', hollow.detail);
}
