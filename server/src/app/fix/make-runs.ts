import { environmentDrift, isManifest } from '../../engine/fix/environment';
import { unreachableInRun } from '../../engine/fix/failures';
import { selectionOf } from '../../engine/fix/hunks/select-tests';
import { RUNS_TO_FALSIFY, type FixJudgement } from '../../engine/fix/judgement';
import { linedUp } from '../../engine/fix/line-up';
import { NamedTests } from '../../engine/fix/named-tests';
import { judgeFix } from '../../engine/fix/table';
import { fixCaseOf, type Basis } from '../../engine/ledger/receipt/fix-statement';
import { patchBetween } from '../../host/checkout/repository';
import type { Checkouts } from './checkouts';
import { hollowOf } from './hollow';
import { patchFacts } from './patch-facts';
import type { Plan } from './plan';
import { Repeats } from './repeats';
import { DEFAULT_REPEAT } from './request';
import type { TestRun } from './run-tests';
import { sidesOf } from './sides';
import { tryHunks } from './try-hunks';

/** Each side runs once in any case, so that a regrade has both. Repeats go on only while they can still matter. */
export async function makeRuns(plan: Plan, checkouts: Checkouts): Promise<{ runs: TestRun[]; basis: Basis }> {
  const { targets = [], repeat = DEFAULT_REPEAT } = plan.request;
  const sides = sidesOf(plan);
  const parent = await checkouts.run(sides.parent);
  const runs = [parent];
  const isRed = ({ classification, obstacle }: TestRun): boolean => {
    const hangs = classification.reason === 'timeout' && targets.length > 0;
    // A connection that fails only at the parent is the fault, so it too must be seen to fail again.
    return !obstacle && (classification.passed === false || hangs || unreachableInRun(classification) !== undefined);
  };
  const failing = parent.classification.tests.flatMap(({ id, outcome }) => (outcome === 'failed' ? id : []));
  const parentRepeats = new Repeats(checkouts, sides.parent, parent, failing);
  for (let number = 2; number <= repeat && runs.every(isRed); number++) {
    runs.push(await parentRepeats.run(`parent-${number}`));
  }
  for (const side of [sides.original, isRed(parent) && sides.reference, sides.oldTests]) {
    if (side) runs.push(await checkouts.run(side));
  }
  const patched = await checkouts.run(sides.patched);
  runs.push(patched);

  const known = {
    named_targets: targets,
    listed_targets: plan.request.targetsAreListed,
    named_guards: plan.request.guards,
    notes: [],
    environment_drift: await driftBetween(plan, checkouts),
    patch: await patchFacts(plan, runs),
    ends_well_in_time: endsWellInTime(parent, patched),
  };
  const basisNow = (): Basis => ({ ...known, obstacle: firstObstacle(runs) });
  let judgement = judgeFix(fixCaseOf(basisNow(), runs));
  const repeats = new Repeats(checkouts, sides.patched, patched, [...judgement.targets, ...judgement.regressions]);
  for (let number = 2; number <= runsWanted(judgement, repeat); number++) {
    runs.push(await repeats.run(`patched-${number}`));
    judgement = judgeFix(fixCaseOf(basisNow(), runs));
  }
  if (judgement.verdict === 'falsified') {
    const deciding = [...judgement.targets, ...judgement.regressions];
    const { lineUp } = linedUp(fixCaseOf(known, runs));
    const tests = new NamedTests(lineUp(patched.classification));
    const selection = selectionOf(
      patched.classification,
      deciding.filter((id) => !tests.passes(id)),
    );
    const closed = await checkouts.closedPort(sides.patched, selection);
    if (closed) return { runs, basis: { ...known, obstacle: { ...closed, stage: 'patched' } } };
  }
  if (judgement.verdict !== 'verified') return { runs, basis: basisNow() };

  const { lineUp } = linedUp(fixCaseOf(known, runs));
  const tried =
    plan.request.hunks === false
      ? undefined
      : await tryHunks({
          plan,
          checkouts,
          repeats,
          side: sides.patched,
          targets: judgement.targets,
          byTest: judgement.compared === 'tests',
          parentHangs: parent.classification.reason === 'timeout',
          passing: new NamedTests(lineUp(patched.classification)).passing,
          lineUp,
          suiteMs: patched.record.durationMs,
          verdictMs: runs.reduce((sum, { record }) => sum + record.durationMs, 0),
        });
  const hollow = await hollowOf(plan, judgement.targets, tried?.fix);
  return { runs, basis: { ...basisNow(), hunks: tried?.hunks, hollow } };
}

function runsWanted({ verdict, gateReason }: FixJudgement, repeat: number): number {
  if (gateReason === 'not-repeated') return RUNS_TO_FALSIFY;
  return verdict === 'indeterminate' ? 1 : repeat;
}

function endsWellInTime(parent: TestRun, patched: TestRun): boolean | undefined {
  if (parent.classification.reason !== 'timeout') return undefined;
  return patched.record.durationMs < parent.record.durationMs / 2;
}

function firstObstacle(runs: readonly TestRun[]): Basis['obstacle'] {
  const run = runs.find(({ obstacle }) => obstacle);
  return run?.obstacle && { ...run.obstacle, stage: run.name.startsWith('patched') ? 'patched' : 'parent' };
}

async function driftBetween(plan: Plan, { fingerprints }: Checkouts): Promise<string | undefined> {
  const [parent, patched] = [fingerprints.get('parent'), fingerprints.get('patched')];
  if (!parent || !patched) return undefined;
  const manifests = plan.codeChanges.map((file) => file.path).filter(isManifest);
  const declarations =
    manifests.length > 0 ? await patchBetween(plan.repository, plan.parent, plan.patched.commit, manifests) : '';
  return environmentDrift(parent, patched, declarations.toString(), plan.request.environment);
}
