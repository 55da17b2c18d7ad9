import type { Classification } from '../../test-log/classification';
import { unreachableAdvice } from '../../test-log/unreachable';
import { unreachableInRun, unreachableOf } from '../failures';
import type { Outcome, Stage } from '../judgement';
import { NamedTests, WHOLE_RUN } from '../named-tests';
import { indeterminate, type Facts } from '../outcome';
import { looksPastTrouble } from '../targets';
import { listed, namesTest } from '../test-ids';

// These rows ask whether the runs can be compared at all.

export function obstructed(facts: Facts): Outcome | undefined {
  const { fix } = facts;
  const { obstacle, isEmptyPatch } = fix;
  if (isEmptyPatch) return indeterminate('empty-patch', 'patched', 'The patch is empty, so it claims no fix.');
  if (!obstacle) return undefined;
  const { reason, stage, detail } = obstacle;
  // The log may name a service that the sandbox could not.
  const unreachable = reason === 'needs-outside' && !detail.includes('`--') && unreachableInRun(fix[stage][0]);
  const advice = unreachable ? ` ${unreachableAdvice(unreachable)}` : '';
  const suspicion = reason === 'needs-outside' && stage === 'patched' ? ownServerSuspected(facts) : '';
  return indeterminate(reason, stage, `${suspicion}${detail}${advice}`);
}

export function runnerReplaced(facts: Facts): Outcome | undefined {
  return runnerLost(facts, (lost, all) => lost.length === all.length);
}

/** A script may stop at its first failing step, so one runner of several counts only once nothing else is wrong. */
export function runnerDropped(facts: Facts): Outcome | undefined {
  return runnerLost(facts, (lost) => lost.length > 0);
}

function runnerLost(
  { parent, required, patched }: Facts,
  matters: (lost: readonly string[], all: readonly string[]) => boolean,
): Outcome | undefined {
  const runnersOf = (side: NamedTests | undefined): string[] =>
    side?.run.runner.split('+').filter((name) => name !== 'unknown') ?? [];
  const after = runnersOf(patched);
  const lostOf = (runners: readonly string[]): string[] => runners.filter((name) => !after.includes(name));
  const before = [parent, required].map(runnersOf).find((all) => all.length > 0 && matters(lostOf(all), all));
  if (!before || after.length === 0) return undefined;
  const detail = `The parent's tests are run by ${before.join(' and ')}, and the patch's by ${after.join(' and ')}.`;
  return indeterminate('runner-changed', 'patched', detail);
}

/** What does not load with the patch, and did at the parent under its own tests. */
export function loadingBroken({ fix, parent, original, patched }: Facts): Outcome | undefined {
  const before = original ?? parent;
  const known = new Set([...before.loadErrors, ...(fix.patch?.supplied_tests ? parent.loadErrors : [])]);
  const broken = patched.loadErrors.filter((id) => !known.has(id));
  const [first] = broken;
  if (first === undefined || known.has(WHOLE_RUN) || before.run.counts.passed + before.run.counts.failed === 0) {
    return undefined;
  }
  const isMissing = (patched.cause(first) ?? patched.run.reason) === 'missing-dependency';
  // A new test that needs an absent package is the same trouble on both sides.
  const isOptional = (id: string): boolean => parent.cause(id) === patched.cause(id) && !before.judged.includes(id);
  if (isMissing && first !== WHOLE_RUN && looksPastTrouble(fix) && broken.every(isOptional)) return undefined;
  const what = first === WHOLE_RUN ? 'the tests' : listed(broken);
  const why = isMissing ? 'it needs something that is not installed, so' : 'it breaks loading, so';
  const detail = `This is the patch's doing: ${why} ${what} cannot run. The parent has no such error.`;
  return indeterminate(isMissing ? 'missing-dependency' : 'collection-error', 'patched', detail);
}

export function parentUnjudgeable({ fix, parent, targets, awaitsPatch }: Facts): Outcome | undefined {
  const isLoadError = ['collection-error', 'missing-dependency'].includes(parent.run.reason);
  const isExplained = parent.hasOnlyLocalTrouble || (awaitsPatch && isLoadError);
  const showsFault = awaitsPatch || targets.some((id) => parent.cause(id) === 'timeout');
  if (targets.length === 0 || !isExplained || !showsFault) {
    const outcome = unjudgeable(parent.run, 'parent');
    if (outcome) return outcome;
  }
  const troubled = fix.namedTargets
    .flatMap((name) => parent.called(name))
    .filter((id) => parent.state(id) === 'errored' && !targets.includes(id));
  const cause = parent.cause(troubled[0] ?? WHOLE_RUN);
  if (!cause || !looksPastTrouble(fix)) return undefined;
  const unreachable = unreachableOf(parent.result(troubled[0] ?? WHOLE_RUN));
  const advice = unreachable ? ` ${unreachableAdvice(unreachable)}` : '';
  return indeterminate(
    cause,
    'parent',
    `At the parent this target says nothing about the code: ${listed(troubled)}.${advice}`,
  );
}

/** No log can tell a patch that breaks its own server from a service that went down between the runs. */
export function connectionLost(facts: Facts): Outcome | undefined {
  const { patched, guards, targets, regressions } = facts;
  if (regressions.length > 0 || targets.some((id) => patched.state(id) === 'failed')) return undefined;
  const lost = [...targets, ...guards].filter((id) => unreachableOf(patched.result(id)));
  const unreachable = unreachableOf(patched.result(lost[0] ?? WHOLE_RUN));
  if (!unreachable) return undefined;
  const what =
    ownServerSuspected(facts) || `With the patch this gets further, and says nothing about the code: ${listed(lost)}. `;
  return indeterminate('setup-error', 'patched', what + unreachableAdvice(unreachable));
}

function ownServerSuspected({ patched, guards }: Facts): string {
  const lost = guards.filter((id) => unreachableOf(patched.result(id)));
  if (lost.length === 0) return '';
  return `This passes at the parent, so check first whether the patch breaks its own server or changes an address: ${listed(lost)}. `;
}

export function patchedUnjudgeable({ fix, patched, byTest, sharedErrors, targets }: Facts): Outcome | undefined {
  const isShared = sharedErrors.length === patched.having('errored').length && patched.hasOnlyLocalTrouble;
  const touchesNoTarget = !targets.some((id) => sharedErrors.includes(id));
  return looksPastTrouble(fix) && byTest && isShared && touchesNoTarget
    ? undefined
    : unjudgeable(patched.run, 'patched');
}

function unjudgeable(run: Classification, stage: Stage): Outcome | undefined {
  const { passed, reason } = run;
  if (passed !== null || reason === 'tests-pass') return undefined;
  const unreachable = unreachableInRun(run);
  const more = unreachable ? unreachableAdvice(unreachable) : (run.note ?? '');
  return indeterminate(reason, stage, `The ${stage} run says nothing about the code (${reason}). ${more}`.trimEnd());
}

export function greenAtParent({ fix, parent: { run } }: Facts): Outcome | undefined {
  if (run.passed !== true) return undefined;
  if (run.reason === 'coverage-gate') {
    return indeterminate(
      'coverage-gate',
      'parent',
      'Only a coverage bar is red at the parent, so no test shows a fault.',
    );
  }
  const detail =
    fix.patch?.changes_code === false
      ? testsOnlyDetail(fix.patch.test_files)
      : 'The tests pass without the patch, so they cannot show a fix.';
  return indeterminate('passes-at-parent', 'parent', detail);
}

export function noCodeChanged({ fix: { patch } }: Facts): Outcome | undefined {
  if (patch?.changes_code !== false) return undefined;
  return indeterminate('tests-only', 'patched', testsOnlyDetail(patch.test_files));
}

function testsOnlyDetail(files: readonly string[]): string {
  return `The patch is no fix, since it changes only tests and their harness: ${listed(files)}.`;
}

export function drifted({ fix, parent, targets, silenced }: Facts): Outcome | undefined {
  const drift = (detail: string): Outcome => indeterminate('drift', 'parent', detail);
  const failing = new Set(targets);
  const strays = fix.namedTargets.filter(
    (name) =>
      !parent.called(name).some((id) => failing.has(id)) &&
      ![...targets, ...silenced].some((id) => namesTest(name, id)),
  );
  if (parent.namesItsFailure && strays.length > 0) {
    return drift(
      `What fails at the parent is ${listed(parent.having('failed')) || 'nothing'}, and not ${listed(strays)}.`,
    );
  }
  if (fix.environmentDrift !== undefined) return drift(fix.environmentDrift);
  if (fix.reference?.reason !== 'clean') return undefined;
  const reference = new NamedTests(fix.reference);
  if (!parent.namesItsFailure || !reference.namesItsFailure) return drift('The tests fail at the reference fix too.');
  const unfixed = targets.filter((id) => reference.state(id) === 'failed');
  return unfixed.length > 0 ? drift(`Even the reference fix leaves this failing: ${listed(unfixed)}.`) : undefined;
}

export function flaky(
  { fix, byTest, patched, targets, guards, regressions }: Facts,
  stage: Stage,
): Outcome | undefined {
  const first = new NamedTests(fix[stage][0]);
  const repeats = fix[stage].slice(1).map((run) => new NamedTests(run));
  const failing = [...targets.filter((id) => patched.state(id) === 'failed'), ...regressions];
  const deciding = byTest
    ? [...targets, ...(failing.length > 0 ? regressions : guards)]
    : [first, ...repeats].flatMap((run) => run.having('failed', 'passed-on-retry'));
  const retried = deciding.filter((id) => first.state(id) === 'passed-on-retry');
  if (retried.length > 0) return indeterminate('flaky', stage, `This passes only on a retry: ${listed(retried)}.`);
  const unstable = [...new Set(deciding)].filter((id) => repeats.some((run) => run.state(id) !== first.state(id)));
  if (unstable.length > 0) {
    return indeterminate('flaky', stage, `This changes its outcome between ${stage} runs: ${listed(unstable)}.`);
  }
  const differs = repeats.some(({ run }) => run.passed !== first.run.passed && (!byTest || run.passed === null));
  if (!differs) return undefined;
  return indeterminate(
    'flaky',
    stage,
    `The ${stage} runs disagree: ${fix[stage].map((run) => run.reason).join(', ')}.`,
  );
}
