import type { FixCase } from './judgement';
import { NamedTests, removedTests } from './named-tests';
import { parentSide } from './parent-side';
import { chooseTargets, type Targets } from './targets';
import { namesTest } from './test-ids';

/** The first run of each side, test by test. */
export interface Comparison extends Targets {
  readonly fix: FixCase;
  readonly parent: NamedTests;
  readonly patched: NamedTests;
  readonly original: NamedTests | undefined;
  readonly oldTests: NamedTests | undefined;
  /** A run of the tests that the patch must not lose: the parent's, or those that came with the claim. */
  readonly required: NamedTests | undefined;
  /** Whether the parent failed to load some tests only for want of what the patch adds. */
  readonly awaitsPatch: boolean;
  /** New tests that the parent could not load for that reason. */
  readonly unloaded: readonly string[];
  readonly byTest: boolean;
  /** Those that pass at the parent. */
  readonly guards: readonly string[];
  readonly regressions: readonly string[];
  /** Tests that fail under the parent's own test files, and that the patched test files no longer run. */
  readonly silenced: readonly string[];
  /** No targets, and failing on both sides. */
  readonly oldFailures: readonly string[];
  /** What ends in the same kind of error on both sides, and not through the patch's edits to the tests. */
  readonly sharedErrors: readonly string[];
}

export function compare(fix: FixCase): Comparison {
  const patched = new NamedTests(fix.patched[0]);
  const original = fix.original && new NamedTests(fix.original);
  // Without a change to the code, the parent under its own tests is that run too.
  const oldTests = fix.oldTests
    ? new NamedTests(fix.oldTests)
    : fix.patch?.changes_code === false
      ? original
      : undefined;
  const required = fix.patch?.supplied_tests ? oldTests : original;
  const { parent, awaitsPatch, unloaded, borrowed } = parentSide(fix, patched, original);
  const chosen = chooseTargets({ fix, parent, patched, original, oldTests, unloaded });
  const guards = parent.passing;
  const isClaimed = (id: string): boolean =>
    fix.namedTargets.length === 0 || fix.namedTargets.some((name) => namesTest(name, id));
  const ranBefore = new Set(required?.judged);
  const isTarget = new Set(chosen.targets);
  return {
    ...chosen,
    fix,
    parent,
    patched,
    original,
    oldTests,
    required,
    awaitsPatch,
    unloaded,
    byTest: canCompareByTest(parent, patched, [...chosen.targets, ...guards]),
    guards,
    // Where only a test's old version ran at the parent, only that version can show a regression.
    regressions: guards.filter((id) => patched.state(id) === 'failed' && !(borrowed.has(id) && oldTests?.passes(id))),
    silenced: required ? silencedTests(required, parent).filter(isClaimed) : [],
    oldFailures: patched.having('failed').filter((id) => parent.state(id) === 'failed' && !isTarget.has(id)),
    sharedErrors: patched
      .having('errored')
      .filter((id) => patched.cause(id) === parent.cause(id) && !ranBefore.has(id)),
  };
}

/** Tests that share a name leave a log short of names. That does no harm while every test that matters is named. */
function canCompareByTest(parent: NamedTests, patched: NamedTests, expected: readonly string[]): boolean {
  if (!parent.namesItsFailure || !patched.namesItsFailure) return false;
  if (parent.namesEveryPass && patched.namesEveryPass) return true;
  return (
    patched.passing.length > 0 &&
    expected.every((id) => patched.state(id) !== 'absent') &&
    patched.having('failed').every((id) => parent.state(id) !== 'absent')
  );
}

function silencedTests(required: NamedTests, parent: NamedTests): string[] {
  // A log that names no passing test cannot tell a removed test from one that now passes, but its count can.
  const canTell = parent.namesEveryPass || (parent.run.passed === true && parent.ranCount < required.ranCount);
  const removed = canTell ? removedTests(required, parent) : [];
  return removed.filter((id) => required.state(id) === 'failed' && parent.state(id) !== 'errored');
}
