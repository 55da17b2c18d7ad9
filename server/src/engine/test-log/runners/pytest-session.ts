import type { LogLine } from '../classification';
import { doubtIn, showsUnawaitedTest } from '../python-errors';
import { detach, MOST_REMEMBERED, NO_TESTS, type ReportedRun } from '../reported-run';
import { PytestFailures, type Report } from './pytest-failures';

export type Section = 'progress' | 'FAILED' | 'ERROR' | 'short-summary' | 'passes' | 'reruns' | 'warnings' | 'other';

/** What is known so far of one pytest run. */
export class Session {
  section: Section = 'progress';
  captured = false;
  /** How many sessions that its tests started are open. */
  depth = 0;
  /** A line that shows that pytest got to the end, for `-qq`, which prints no summary. */
  ending: LogLine | undefined;
  /** The summary stands where no test could have printed it, so further progress belongs to another run. */
  isOver = false;
  /** How many tests pytest set out to run, until its progress reaches the end. */
  planned = 0;
  hasReports = false;
  conftest: Report | undefined;
  readonly failures: PytestFailures;
  private readonly marks = { ...NO_TESTS };
  private readonly retried = new Set<string>();
  /** Without `-v`, only its place among the passes tells which test was run again. */
  private readonly retriedPasses = new Set<number>();
  private listedPasses = 0;
  private lastMark = '';
  /** The tests named above the warning that is being read. */
  private warned: string[] = [];
  private isInWarning = false;
  private runsNoAssertion = false;
  private readonly unawaited = new Set<string>();

  constructor(readonly run: ReportedRun) {
    this.failures = new PytestFailures(run);
  }

  get inReports(): boolean {
    return this.section === 'FAILED' || this.section === 'ERROR';
  }

  enter(section: Section, line: LogLine): void {
    this.failures.closeReport();
    // A summary that a section follows was printed by a test.
    this.run.summary = undefined;
    this.section = section;
    this.hasReports ||= this.inReports;
    this.captured = this.isOver = false;
    if (section === 'short-summary') this.ending = line;
  }

  countMarks(marks: string): void {
    if (this.lastMark !== 'R' && !/[^.]/.test(marks)) {
      this.marks.passed += marks.length;
      return;
    }
    for (const mark of marks) {
      if (mark === '.' && this.lastMark === 'R' && this.run.hasRoom(this.retriedPasses.size)) {
        this.retriedPasses.add(this.marks.passed);
      }
      this.lastMark = mark;
      if (mark === '.') this.marks.passed++;
      else if (mark === 'F' || mark === 'u') this.marks.failed++;
      else if (mark === 'E') this.marks.errors++;
      else if ('sxX'.includes(mark)) this.marks.skipped++;
    }
  }

  record(outcome: string, id: string, message: string | undefined, line: LogLine): void {
    const { run, retried } = this;
    if (outcome === 'PASSED') {
      const wasRetried = this.retriedPasses.has(this.listedPasses++) || retried.has(id);
      run.name(id, wasRetried ? 'passed-on-retry' : 'passed');
    } else if (outcome === 'ERROR') this.failures.list('ERROR', id, message, line);
    else if (outcome.includes('FAILED'))
      this.failures.list(
        'FAILED',
        id,
        message,
        line,
        outcome.startsWith('SUB') ? outcome.slice('SUBFAILED'.length) : undefined,
      );
    else if (outcome !== 'RERUN') run.name(id, 'skipped');
    else if (run.tests.get(id)?.outcome === 'passed') run.name(id, 'passed-on-retry');
    else if (run.hasRoom(retried.size)) retried.add(detach(id));
  }

  readWarning({ text }: LogLine): void {
    if (!text.startsWith(' ')) {
      if (this.isInWarning) this.warned = [];
      this.isInWarning = false;
      if (this.warned.length < MOST_REMEMBERED) this.warned.push(detach(text));
      return;
    }
    this.isInWarning = true;
    if (showsUnawaitedTest(text)) for (const id of this.warned) this.unawaited.add(id);
    this.runsNoAssertion ||= text.includes('ConfigWarning: ASSERTIONS ARE NOT EXECUTED');
    const doubt = this.run.nameTests ? doubtIn(text) : undefined;
    if (!doubt) return;
    // Many tests with one warning are listed as `FILE: 12 warnings`.
    for (const id of doubt === 'assertions-off' ? [''] : this.warned)
      this.run.details.doubts.set(id.replace(/: \d{1,9} warnings?$/, ''), doubt);
  }

  settle(): void {
    const { run, ending } = this;
    this.failures.settle();
    if (this.conftest) {
      const { cause, line } = this.conftest.judge();
      run.abort(cause, line);
    }
    const { passed = 0, failed = 0, errors = 0, skipped = 0 } = run.summary?.counts ?? {};
    if (passed > 0 && failed + errors === 0 && passed + skipped < this.planned) run.mark('run-crashed', run.opening);
    if (!run.summary && !run.announced && ending) this.concludeFromMarks(ending);
    for (const id of this.unawaited) run.discountPass(id.includes('::') ? id : undefined);
    if (this.runsNoAssertion) run.discountAllPasses();
  }

  private concludeFromMarks(ending: LogLine): void {
    const { run, marks } = this;
    if (this.section === 'progress' && marks.failed + marks.errors > 0) return;
    const notLoaded = run.signs.has('collection-error') || run.signs.has('missing-dependency');
    run.conclude({ ...marks, errors: marks.errors || Number(notLoaded && marks.failed === 0) }, ending);
  }
}
