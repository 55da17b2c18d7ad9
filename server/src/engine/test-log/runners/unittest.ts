import type { LogLine } from '../classification';
import { doubtIn, isUnittestFixture, showsUnawaitedTest, Traceback } from '../python-errors';
import { LogReader } from '../log-reader';
import { detach, type Phase, type ReportedRun } from '../reported-run';

const TEST = /^(\w{1,200}) \(([\w.<>]{1,1000})\)(?: \.\.\.|$)/;
/** After text that a fixture printed without a line end. The name is there twice, which shows where it starts. */
const TEST_AFTER_TEXT = /^\S.{0,500}?(test\w{0,200}) \(([\w.<>]{1,1000}\.\1)\)(?: \.\.\.|$)/;
/** Whatever a test prints comes between its name and this. */
const OUTCOME = /(?:(ok)|(skipped ['"].*['"]|expected failure)|FAIL|ERROR)$/;
const REPORT = /^(FAIL|ERROR|UNEXPECTED SUCCESS): (\S{1,500}) \(([^)]{1,1000})\)(?: ([[(].*))?/;
const RESULT = /^(OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]{1,200})\))?$/;
const DOUBLE_RULE = '='.repeat(70);
const RULE = '-'.repeat(70);

interface Report {
  readonly id: string;
  readonly row: string | undefined;
  readonly isError: boolean;
  readonly phase: Phase;
  readonly title: LogLine;
  readonly traceback: Traceback;
}

class Session {
  /** The test that began last. What looks like its outcome may be its own output, so it is kept until the next. */
  test: { readonly id: string; hasOutcome: boolean; hasPassed: boolean } | undefined;
  report: Report | undefined;
  reports = 0;
  passes = 0;
  unawaited = 0;
  hasDeadThread = false;
  /** `errors=` counts exceptions in the code, which are failures like any other. */
  errorsInCode = 0;
  failuresAroundCode = 0;
}

export class UnittestReader extends LogReader {
  protected readonly runner = 'unittest';
  private session = new Session();
  private previous: LogLine = { line: 0, text: '' };
  private ran: { readonly opening: LogLine; readonly line: LogLine } | undefined;
  private hasFinishedRun = false;

  read(line: LogLine): void {
    const { text } = line;
    const { previous } = this;
    this.previous = line;
    if (text.startsWith('Ran ') && /^Ran \d{1,9} tests? in [\d.]{1,12}s$/.test(text)) {
      this.ran = { opening: previous.text.endsWith(RULE) ? previous : line, line };
    } else if (this.ran?.line === previous && RESULT.test(text)) this.readSummary(this.ran.opening, previous, line);
    else if (previous.text === DOUBLE_RULE && REPORT.test(text)) this.openReport(line);
    else if (this.session.report) this.session.report.traceback.read(line);
    else this.readProgress(line, previous);
  }

  protected override settle(run: ReportedRun): void {
    this.closeReport(run);
    if (!run.summary) run.runningTest = this.session.test?.hasOutcome ? undefined : this.session.test?.id;
    this.hasFinishedRun ||= run.summary !== undefined;
    this.session = new Session();
  }

  private readProgress(line: LogLine, previous: LogLine): void {
    const { text } = line;
    const { session } = this;
    const [, name, place] = (text.includes(' (') && (TEST.exec(text) ?? TEST_AFTER_TEXT.exec(text))) || [];
    if (name && place && place.includes('.')) {
      this.runAt(line);
      session.test = { id: idOf(name, place), hasOutcome: false, hasPassed: false };
    } else if (text === RULE && /^[.sx]+$/.test(previous.text))
      session.passes = previous.text.replace(/[sx]/g, '').length;
    if (showsUnawaitedTest(text)) session.unawaited++;
    if (session.test) this.readTest(session.test, line, previous);
  }

  private readTest(test: NonNullable<Session['test']>, line: LogLine, previous: LogLine): void {
    const { text } = line;
    if (showsUnawaitedTest(text)) this.runAt(line).name(test.id, 'skipped');
    if (this.nameTests && !test.hasOutcome) this.readDetails(test.id, line, previous);
    const [word, passed, skipped] = OUTCOME.exec(text) ?? [];
    if (word === undefined) return;
    const run = this.runAt(line);
    test.hasOutcome = true;
    if (passed && !test.hasPassed) this.session.passes++;
    test.hasPassed ||= passed !== undefined;
    if (passed ?? skipped) run.name(test.id, passed ? 'passed' : 'skipped');
  }

  private readDetails(id: string, line: LogLine, previous: LogLine): void {
    const { text } = line;
    const end =
      previous.text.endsWith(')') && TEST.test(previous.text) && !TEST.test(text) ? text.lastIndexOf(' ...') : -1;
    if (end > 0) this.runAt(line).details.descriptions.set(id, detach(text.slice(0, end)));
    this.session.hasDeadThread =
      (this.session.hasDeadThread && !TEST.test(text)) || text.includes('Exception in thread ');
    const doubt = doubtIn(text);
    // A test may log an AssertionError that it expected.
    if (doubt && (doubt !== 'fails-in-thread' || this.session.hasDeadThread))
      this.runAt(line).details.doubts.set(id, doubt);
  }

  private openReport(line: LogLine): void {
    this.closeReport(this.runAt(line));
    const [, kind, name = '', place = '', row] = REPORT.exec(line.text) ?? [];
    const notLoaded = place.includes('loader._FailedTest');
    const phase = notLoaded ? 'collection-error' : isUnittestFixture(name) ? 'setup-error' : 'clean';
    const id = notLoaded ? name : idOf(name, place);
    this.session.report = { id, row, isError: kind === 'ERROR', phase, title: line, traceback: new Traceback() };
    this.session.reports++;
  }

  private closeReport(run: ReportedRun): void {
    const { session } = this;
    if (!session.report) return;
    const { id, row, isError, phase, title, traceback } = session.report;
    const { cause, line, details } = traceback.failure(phase, title);
    run.report(id, { cause, line, details, row });
    // The command line names a test that does not exist.
    if (phase === 'collection-error' && line.text.endsWith(` '${id}'`)) run.mark('run-usage-error', line);
    if (isError && cause === 'clean') session.errorsInCode++;
    if (!isError && cause !== 'clean') session.failuresAroundCode++;
    session.report = undefined;
  }

  private readSummary(opening: LogLine, ran: LogLine, line: LogLine): void {
    const { session } = this;
    const [, word, details = ''] = RESULT.exec(line.text) ?? [];
    // A test printed a summary that does not fit the reports before it.
    const isUnfounded = word === 'FAILED' && session.reports === 0;
    if (isUnfounded ? this.hasFinishedRun : word !== 'FAILED' && session.reports > 0) return;
    this.runAt(opening);
    const run = this.runAt(line);
    this.closeReport(run);
    const counts = new Map(details.split(', ').map((pair) => [pair.split('=')[0], Number(pair.split('=')[1]) || 0]));
    const count = (name: string): number => counts.get(name) ?? 0;
    const moved =
      Math.min(session.errorsInCode, count('errors')) - Math.min(session.failuresAroundCode, count('failures'));
    const failed = count('failures') + count('unexpected successes') + moved;
    const errors = count('errors') - moved || Number(word === 'FAILED' && failed === 0);
    const skipped = count('skipped') + count('expected failures');
    // Subtests and class fixtures are counted as results but not as tests, so this difference can be too low.
    const total = Number(ran.text.split(' ')[1]);
    const passed = Math.min(Math.max(total - failed - errors - skipped, session.passes), total);
    run.conclude({ passed, failed, errors, skipped }, ran, line);
    for (let count = 0; count < session.unawaited; count++) run.discountPass();
    if (!isUnfounded) this.close();
  }
}

/** Before Python 3.11 the brackets hold only the class. */
function idOf(name: string, place: string): string {
  return place.endsWith(`.${name}`) ? place : `${place}.${name}`;
}
