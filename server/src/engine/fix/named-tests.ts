import type { Classification, FailureCause, TestResult } from '../test-log/classification';
import { ownName, TestIndex } from './test-ids';

/** `errored` is a failure that says nothing about the code. */
export type TestState = 'passed' | 'passed-on-retry' | 'failed' | 'errored' | 'skipped' | 'absent';

// These count a failure for each subtest that fails, but only one pass when none does.
const COUNTS_SUBTESTS = ['pytest', 'unittest', 'go'];

const LOAD_CAUSES: readonly string[] = ['collection-error', 'missing-dependency'];
/** Stands for the file's name where a runner gives up on the whole run, as cargo and Mocha do. */
export const WHOLE_RUN = '';

/** The tests that one run names. */
export class NamedTests {
  private readonly results: ReadonlyMap<string, TestResult>;
  private index: TestIndex | undefined;

  constructor(readonly run: Classification) {
    this.results = new Map(run.tests.map((test) => [test.id, test]));
  }

  result(id: string): TestResult | undefined {
    return this.results.get(id);
  }

  state(id: string): TestState {
    const result = this.results.get(id);
    return result ? stateOf(result) : 'absent';
  }

  cause(id: string): FailureCause | undefined {
    const result = this.results.get(id);
    return result?.outcome === 'failed' ? result.cause : undefined;
  }

  passes(id: string): boolean {
    return ['passed', 'passed-on-retry'].includes(this.state(id));
  }

  having(...states: TestState[]): string[] {
    return this.all.filter((id) => states.includes(this.state(id)));
  }

  /** The tests that a name from the user means. */
  called(name: string): string[] {
    return (this.index ??= new TestIndex(this.all)).find(name);
  }

  /** The files, packages and tests that could not be imported or built. */
  get loadErrors(): string[] {
    const named = this.having('errored').filter((id) => LOAD_CAUSES.includes(this.cause(id) ?? ''));
    return named.length === 0 && LOAD_CAUSES.includes(this.run.reason) ? [WHOLE_RUN] : named;
  }

  /** Whether a run that cannot be judged as a whole owes that to single tests or files. */
  get hasOnlyLocalTrouble(): boolean {
    return this.having('errored').some((id) => this.cause(id) === this.run.reason);
  }

  get all(): string[] {
    return [...this.results.keys()];
  }

  get passing(): string[] {
    return this.having('passed', 'passed-on-retry');
  }

  /** The tests that reached a result of their own. */
  get judged(): string[] {
    return this.having('passed', 'passed-on-retry', 'failed');
  }

  /** Whether a test that is not named can be taken not to have passed. */
  get namesEveryPass(): boolean {
    return this.passing.length >= this.run.counts.passed;
  }

  get namesItsFailure(): boolean {
    return this.run.reason !== 'clean' || this.having('failed').length > 0;
  }

  /** The least number of tests that ran. */
  get ranCount(): number {
    const { runner, counts } = this.run;
    if (!COUNTS_SUBTESTS.includes(runner)) return counts.passed + counts.failed;
    return counts.passed + (this.having('failed').length || Math.min(counts.failed, 1));
  }

  /** pytest counts a test whose subtest fails as passed too, but never gives two tests one id. */
  get namesEveryTest(): boolean {
    return this.judged.length >= (this.run.runner === 'pytest' ? this.run.counts.passed : this.ranCount);
  }
}

/** The tests that ran before and no longer do. One that only moved, or whose parameters changed, is still there. */
export function removedTests(before: NamedTests, after: NamedTests): string[] {
  const ranBefore = new Set(before.judged);
  const ranAfter = new Set(after.judged);
  const arrivals = new Map<string, number>();
  for (const id of ranAfter) if (!ranBefore.has(id)) arrivals.set(ownName(id), (arrivals.get(ownName(id)) ?? 0) + 1);
  return [...ranBefore].filter((id) => {
    if (ranAfter.has(id)) return false;
    const successors = after.state(id) === 'absent' ? (arrivals.get(ownName(id)) ?? 0) : 0;
    if (successors > 0) arrivals.set(ownName(id), successors - 1);
    return successors === 0;
  });
}

/** Go also reports a test as failed when one of its subtests fails. Only the subtest tells what happened. */
export function withoutParents(ids: readonly string[]): string[] {
  const parents = new Set(ids.map((id) => id.slice(0, Math.max(id.lastIndexOf('/'), 0))));
  return ids.filter((id) => !(id.includes('::') && parents.has(id)));
}

function stateOf(test: TestResult): TestState {
  if (test.outcome !== 'failed') return test.outcome;
  return test.cause === 'clean' ? 'failed' : 'errored';
}
