import { environmentDrift, isManifest } from '../../engine/fix/environment';
import { unreachableInRun } from '../../engine/fix/failures';
import { RUNS_TO_FALSIFY } from '../../engine/fix/judgement';
import { judgeFix } from '../../engine/fix/table';
import { fixCaseOf, type Basis } from '../../engine/ledger/receipt/fix-statement';
import { patchBetween } from '../../host/checkout/repository';
import type { Checkouts } from './checkouts';
import { hollowOf } from './hollow';
import { patchFacts } from './patch-facts';
import type { Plan } from './plan';
import { DEFAULT_REPEAT } from './request';
import type { TestRun } from './run-tests';
import { sidesOf } from './sides';

/** Each side runs once in any case, so that a regrade has both. Repeats go on only while they can still matter. */
export async function makeRuns(plan: Plan, checkouts: Checkouts): Promise<{ runs: TestRun[]; basis: Basis }> {
  const { targets = [], repeat = DEFAULT_REPEAT } = plan.request;
  const sides = sidesOf(plan);
  const runs = [await checkouts.run(sides.parent)];
  const lastIsRed = (): boolean => {
    const { classification, obstacle } = runs.at(-1) ?? {};
    const hangs = classification?.reason === 'timeout' && targets.length > 0;
    // A connection that fails only at the parent is the fault, so it too must be seen to fail again.
    const cannotConnect = classification !== undefined && unreachableInRun(classification) !== undefined;
    return !obstacle && (classification?.passed === false || hangs || cannotConnect);
  };

  const isRed = lastIsRed();
  for (let number = 2; number <= repeat && lastIsRed(); number++) {
    runs.push(await checkouts.run(sides.parent, { name: `parent-${number}` }));
  }
  for (const side of [sides.original, isRed && sides.reference, sides.oldTests, sides.patched]) {
    if (side) runs.push(await checkouts.run(side));
  }

  const known = {
    named_targets: targets,
    listed_targets: plan.request.targetsAreListed,
    named_guards: plan.request.guards,
    notes: [],
    environment_drift: await driftBetween(plan, checkouts),
    patch: await patchFacts(plan, runs),
    ends_well_in_time: endsWellInTime(runs),
  };
  const first = judgeFix(fixCaseOf(known, runs));
  const hollow = first.verdict === 'verified' ? await hollowOf(plan, first.targets) : undefined;
  for (let number = 2; ; number++) {
    const basis = { ...known, hollow, obstacle: firstObstacle(runs) };
    const { verdict, gateReason } = judgeFix(fixCaseOf(basis, runs));
    const wanted = gateReason === 'not-repeated' ? RUNS_TO_FALSIFY : verdict === 'indeterminate' ? 1 : repeat;
    if (number > wanted) return { runs, basis };
    runs.push(await checkouts.run(sides.patched, { name: `patched-${number}` }));
  }
}

function endsWellInTime(runs: readonly TestRun[]): boolean | undefined {
  const [parent, patched] = [runs.at(0), runs.at(-1)];
  if (!patched || parent?.classification.reason !== 'timeout') return undefined;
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
