import type { Classification, RunReason } from '../test-log/classification';

export type FixVerdict = 'verified' | 'falsified' | 'indeterminate';
export type Stage = 'parent' | 'patched';

/** The reasons that only a comparison of runs can give. */
export type FixOnlyReason =
  | 'tests-pass-after-patch'
  | 'passes-at-parent'
  | 'regression'
  | 'drift'
  | 'flaky'
  | 'target-not-run'
  | 'test-rewritten'
  | 'test-aware'
  | 'hollow-fix'
  | 'unchecked-pass'
  | 'failure-changed'
  | 'failure-stays'
  | 'steps-not-run'
  | 'tests-only'
  | 'runner-changed'
  | 'empty-patch'
  | 'not-repeated'
  | Obstacle['reason'];

export type GateReason = Exclude<RunReason, 'tests-pass'> | FixOnlyReason;

/** Why a claim got no runs and no receipt. */
export type UnjudgedReason = 'empty-patch' | 'patch-does-not-apply' | 'bad-claim' | 'sandbox-failed';

export const OBSTACLES = [
  'setup-failed',
  'outside-checkout',
  'needs-outside',
  'acted-outside',
  'could-not-run',
] as const;

/** Something that no log shows, and that keeps the runs from being judged. */
export interface Obstacle {
  readonly stage: Stage;
  readonly reason: (typeof OBSTACLES)[number];
  readonly detail: string;
}

/** What the patch's text shows. These fields are signed, so they are in snake case. */
export interface PatchFacts {
  /** The changed files that hold tests or their harness. */
  readonly test_files: readonly string[];
  readonly changes_code: boolean;
  /** Tests that the parent has too, and whose text the patch changes. */
  readonly edited_tests: readonly string[];
  /** The same for tests in a code file, which could not be run apart from its code. */
  readonly edited_in_code: readonly string[];
  /** Code files in which the patch reaches for the test runner. */
  readonly test_aware_files: readonly string[];
  /** The claim came with tests of its own, which replace the parent's. */
  readonly supplied_tests: boolean;
  /** Other tests whose text the patch changes, by file and title, where no id in the log leads to them. */
  readonly edited_unnamed?: readonly string[];
  /** The runner of each step of the test command, or `other`. */
  readonly steps?: readonly string[];
}

export const HOLLOW_KINDS = [
  'comments-only',
  'special-case',
  'always-true',
  'loose-equality',
  'swallowed-error',
  'knows-caller',
] as const;

/** Why the hunks that the targets need are no fix. It is signed, since a regrade has no checkout to read. */
export interface Hollow {
  readonly kind: (typeof HOLLOW_KINDS)[number];
  readonly path: string;
  readonly line: number;
  /** One sentence. */
  readonly detail: string;
}

/** The first run, then its repeats. */
export type RepeatedRuns = readonly [Classification, ...Classification[]];

export interface FixCase {
  /** The parent's code under the patched revision's tests. */
  readonly parent: RepeatedRuns;
  readonly patched: RepeatedRuns;
  /** The parent under its own tests, which shows the tests that the patch removes. */
  readonly original?: Classification;
  /** The patched code under the parent's tests, which shows the tests that the patch rewrites. */
  readonly oldTests?: Classification;
  /** A fix that is known to be good, under the patched revision's tests. */
  readonly reference?: Classification;
  readonly namedTargets: readonly string[];
  /** The names came as a benchmark's list, so logs that name no tests cannot bear them out. */
  readonly targetsAreListed?: boolean;
  /** Tests that must pass with the patch. */
  readonly namedGuards?: readonly string[];
  /** Absent from another pipeline's records and from the first receipts, whose runs did not carry the harness. */
  readonly patch?: PatchFacts;
  readonly isEmptyPatch?: boolean;
  /** The parent's run timed out, and the patched run took less than half as long. */
  readonly endsWellInTime?: boolean;
  /** One sentence, when the environments differ in a way that the patch does not declare. */
  readonly environmentDrift?: string;
  readonly obstacle?: Obstacle;
  readonly hollow?: Hollow;
  /** Another pipeline's logs, which cannot be repeated. */
  readonly imported?: boolean;
}

export interface Outcome {
  readonly verdict: FixVerdict;
  readonly gateReason: GateReason;
  readonly stage: Stage;
  /** One sentence on what happened. */
  readonly detail: string;
}

export interface FixJudgement extends Outcome {
  readonly targets: readonly string[];
  readonly regressions: readonly string[];
  readonly changedExpectations: readonly string[];
  readonly rewritten: readonly string[];
  readonly renamed: readonly string[];
  /** The other tests whose text the patch changes. */
  readonly edited: readonly string[];
  /** No targets, and failing on both sides. */
  readonly oldFailures: readonly string[];
  /** Ending in the same kind of error on both sides. */
  readonly sharedErrors: readonly string[];
  /** New tests that cannot load without the patch. */
  readonly unloaded: readonly string[];
  /** `whole-runs` when the logs do not name the tests that pass. */
  readonly compared: 'tests' | 'whole-runs';
}

/** How often the patched tests run before a patch is called false. */
export const RUNS_TO_FALSIFY = 3;
