import { agrees, selectionOf, type Selection } from '../../engine/fix/hunks/select-tests';
import type { Checkouts } from './checkouts';
import type { TestRun } from './run-tests';
import type { Side } from './sides';

/** A quicker suite is repeated whole, which also shows a flaky test among the others. */
const SLOW_SUITE_MS = 3000;

/** Runs a side again. In a slow suite it runs only the tests that decide, if they behave alone as among all. */
export class Repeats {
  private selection: Selection | undefined;
  private isProven = false;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly side: Side,
    private readonly first: TestRun,
    ids: readonly string[],
  ) {
    const { classification, record } = first;
    const isSlow = record.durationMs >= SLOW_SUITE_MS && classification.reason !== 'timeout';
    this.selection = isSlow ? selectionOf(classification, ids) : undefined;
  }

  async run(name: string): Promise<TestRun> {
    const { checkouts, side, selection } = this;
    const run = await checkouts.run(side, { name, selection, isRepeat: true });
    if (!run.files.selected) this.selection = undefined;
    if (!this.selection || this.isProven || run.obstacle) return run;
    this.isProven = this.agrees(run);
    if (this.isProven) return run;
    // A flaky test differs now and then. One that needs the others, or that the filter misses, differs every time.
    if (this.agrees(await checkouts.run(side, { name: `${name}-again`, selection, isRepeat: true }))) return run;
    this.selection = undefined;
    return checkouts.run(side, { name, isRepeat: true });
  }

  /** The filter, once a run has shown that it works. */
  async provenSelection(): Promise<Selection | undefined> {
    const { checkouts, side, selection } = this;
    if (!selection || this.isProven) return selection;
    return this.agrees(await checkouts.run(side, { name: 'targets-alone', selection, isRepeat: true }))
      ? selection
      : undefined;
  }

  private agrees({ classification }: TestRun): boolean {
    return agrees(this.first.classification, classification, this.selection?.ids ?? []);
  }
}
