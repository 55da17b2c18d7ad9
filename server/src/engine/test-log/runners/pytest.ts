import type { LogLine, TestCounts } from '../classification';
import { LogReader, type TaskLine } from '../log-reader';
import { quote, tally, type ReportedRun } from '../reported-run';
import { Report } from './pytest-failures';
import { Session, type Section } from './pytest-session';

const SUMMARY =
  /^(?:=+ )?((?:\d{1,9} (?:subtests )?[a-z]{1,12}(?:, )?){1,12}|no tests ran|(?:no|[\d/]{1,19}) tests? collected[^=]{0,60}) in \d{1,9}(?:\.\d\d?)?(?:s| seconds)(?: \([^)]{1,30}\))?(?: =+)?$/;
const KNOWN_COUNT = /\b(?:x?passed|x?failed|errors?|skipped|deselected|warnings?|tests? (?:ran|collected))\b/;
const PROGRESS = /^(?:\S{1,500}\.\w{1,8} )?([.FEsxXRu,-]*) *\[ {0,8}(\d{1,9})(?:%|\/(\d{1,9}))\]$/;
const LOOSE_MARKS = /^(?:\S{1,500}\.py )?([.FEsxXR]+)$/;
const NOTICE = /^(?:ERROR: |INTERNALERROR>|FAIL Required|ImportError while loading conftest)/;
const OUTCOME = 'PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN';
const VERBOSE = new RegExp(String.raw`^([^\s:]{1,500}::.+?)(?: <- \S{1,500})? (${OUTCOME})(?: |$)`);
const STARTED = /^[^\s:]{1,500}\.py::[^\s[]{1,500}(?:\[[^\]]{0,2000}\])?/;
const LATE_OUTCOME = new RegExp(String.raw`^(${OUTCOME})(?:$| +[[(])`);
const LISTED = new RegExp(
  String.raw`^(?:\[gw\d{1,4}\] (?:\[[ \d/%]{1,20}\] )?)?(${OUTCOME}|SUBFAILED[[(].{0,200}?[\])]) ([^\s[].*)`,
);

/** With `-v`, and with `-v` under xdist. */
const ROUTINE =
  /^[^\s:]{1,500}::.{1,4000} (?:PASSED|SKIPPED|XFAIL|FAILED)(?: \(.{0,500}\))?(?: {1,500}\[[ \d/%]{1,20}\])?$|^\[gw\d{1,4}\] \[[ \d/%]{1,20}\] PASSED /;

/** A row of the default progress marks, before the last. */
const ROUTINE_MARKS = /^(?:[^\s.]\S{0,500}\.py )?[.FEsxXR]+ {1,500}\[ {1,2}\d\d?%\]$/;

const SECTIONS = new Map<string, Section>([
  ['FAILURES', 'FAILED'],
  ['ERRORS', 'ERROR'],
  ['PASSES', 'passes'],
  ['short test summary info', 'short-summary'],
  ['rerun test summary info', 'reruns'],
  ['warnings summary', 'warnings'],
  ...['XFAILURES', 'XPASSES', 'tests coverage'].map((title) => [title, 'other'] as const),
]);

const USAGE_EXIT = 4;
const TOO_MANY_WARNINGS_EXIT = 6;

export class PytestReader extends LogReader {
  protected readonly runner = 'pytest';
  protected session: Session | undefined;
  /** Progress marks whose percentage a message has pushed to a later line. */
  private looseMarks = '';
  /** A test whose outcome its own output has pushed to a later line. */
  private running: string | undefined;
  private complaint: LogLine | undefined;
  /** A coverage banner among the progress lines. Unless the summary comes next, a test printed it. */
  private earlyBanner: LogLine | undefined;

  read(line: TaskLine): void {
    const { text } = line;
    if (text.endsWith('=') && text.includes('= test session starts =')) return this.readHeader(line);
    const summary = SUMMARY.exec(text)?.[1];
    if (summary && KNOWN_COUNT.test(summary)) return this.readSummary(summary, line);
    const { session } = this;
    this.earlyBanner = undefined;
    if (session?.depth || this.readRule(line)) return;
    if (NOTICE.test(text) && !session?.captured && session?.section !== 'passes') this.readNotice(line);
    else if (session?.conftest) session.conftest.read(line);
    else if (!session || session.section === 'progress' || session.isOver) this.readProgress(line);
    else if (session.section === 'short-summary') this.readListed(line);
    else if (session.section === 'reruns' && text.startsWith('RERUN ')) this.readListed(line);
    else if (session.section === 'warnings') session.readWarning(line);
    else if (session.inReports && !session.captured) session.failures.read(line);
  }

  override takeRoutine(line: TaskLine): boolean {
    const { session } = this;
    const { text } = line;
    if (session?.section !== 'progress' || session.depth > 0) return false;
    if (!this.isRunning || !ROUTINE.test(text)) return this.takeMarks(session, line);
    this.earlyBanner = undefined;
    if (this.nameTests || text.endsWith('[100%]') || text.includes('FAILED')) this.readProgress(line);
    else {
      this.running = undefined;
      session.run.lastLine = line.line;
    }
    return true;
  }

  private takeMarks(session: Session, line: TaskLine): boolean {
    const { text } = line;
    if (session.run.summary || !ROUTINE_MARKS.test(text)) return false;
    // Marks are needed only to find a retried test, or where no summary will come.
    if (this.nameTests || !session.run.announced) {
      const start = text.includes('.py ') ? text.indexOf(' ') + 1 : 0;
      session.countMarks(text.slice(start, text.indexOf(' ', start)));
    }
    this.earlyBanner = session.ending = undefined;
    this.looseMarks = '';
    session.run.lastLine = line.line;
    return true;
  }

  override finish(exitCode: number): readonly ReportedRun[] {
    // pytest also complains of a test id whose file does not load, and then that is the reason.
    if (exitCode === USAGE_EXIT && this.complaint && !this.current?.summary?.counts.errors) {
      this.sessionAt(this.complaint).run.abort('run-usage-error', this.complaint);
    }
    const last = this.current?.summary?.lines[0];
    // A coverage bar is not the only thing wrong with such a run, whatever its summary says.
    const hasMoreWrong = exitCode === TOO_MANY_WARNINGS_EXIT || (exitCode !== 0 && this.session?.hasReports);
    if (hasMoreWrong && last && this.current?.signs.has('coverage')) this.current?.mark('stray-error', last);
    return super.finish(exitCode);
  }

  protected override settle(run: ReportedRun): void {
    if (!run.summary) run.runningTest = this.running;
    this.running = undefined;
    this.session?.settle();
    this.session = undefined;
  }

  protected sessionAt(line: LogLine): Session {
    const run = this.runAt(line);
    return (this.session ??= new Session(run));
  }

  private progressingAt(line: LogLine): Session {
    if (this.session?.isOver) this.close();
    return this.sessionAt(line);
  }

  protected readHeader(line: LogLine): void {
    const { session } = this;
    if (session && !session.run.summary && (session.run.announced || session.captured)) session.depth++;
    else {
      this.close();
      this.sessionAt(line).run.announced = true;
    }
  }

  private readSummary(summary: string, line: LogLine): void {
    const session = this.sessionAt(line);
    if (session.depth > 0) {
      session.depth--;
      return;
    }
    const count = tally(summary);
    const [failed, errors] = [count('failed'), count('error', 'errors')];
    // Among the reports of failures, only a test prints a summary without any.
    if (session.inReports && failed + errors === 0) return;
    const skipped = count('skipped', 'xfailed', 'xpassed');
    this.conclude(session, { passed: count('passed'), failed, errors, skipped }, line);
    session.isOver = !session.captured && (session.ending !== undefined || session.section !== 'progress');
  }

  protected conclude({ run }: Session, counts: TestCounts, ...lines: LogLine[]): void {
    if (this.earlyBanner) run.mark('coverage', this.earlyBanner);
    this.earlyBanner = undefined;
    run.conclude(counts, ...lines);
  }

  /** The ruled lines that divide the output. */
  private readRule(line: LogLine): boolean {
    const [, character, title] = /^([=_!-])\1* (.*[^ ]) \1+$/.exec(line.text) ?? [];
    if (title === undefined || /^[_ ]+$/.test(title)) return false;
    const { session } = this;
    const section = title.startsWith('coverage: platform') ? 'other' : character === '=' && SECTIONS.get(title);
    if (section) this.sessionAt(line).enter(section, line);
    else if (character === '!') this.readInterruption(title, line);
    else if (session && character === '-' && title.startsWith('Captured ')) session.captured = true;
    else if (character === '_' && (session?.section === 'FAILED' || session?.section === 'ERROR')) {
      session.captured = false;
      session.failures.openReport(title, session.section, line);
    }
    return true;
  }

  private readInterruption(title: string, line: LogLine): void {
    if (
      /^(?:Interrupted: (?:\d{1,9} errors? during|Test failed, continuing)|(?:xdist\.dsession\.Interrupted: )?stopping after)/.test(
        title,
      )
    ) {
      this.sessionAt(line).ending = line;
    } else if (title.startsWith('session-timeout')) this.halt('run-timeout', line);
    else if (/^(?:KeyboardInterrupt|[\w.]{0,40}(?:Exit|Interrupted):)/.test(title)) this.halt('run-crashed', line);
  }

  private readNotice(line: LogLine): void {
    const { text } = line;
    const amongTests = this.session?.run.announced && this.session.section === 'progress' && !this.session.run.summary;
    if (/^ERROR: (?:usage: |file or directory not found|Wrong expression)/.test(text))
      this.halt('run-usage-error', line);
    else if (text.startsWith('ERROR: Missing required plugins'))
      this.sessionAt(line).run.abort('missing-dependency', line);
    else if (text.startsWith('INTERNALERROR>')) this.halt('run-crashed', line);
    else if (text.startsWith('ImportError')) {
      this.progressingAt(line).conftest = new Report('conftest', 'collection-error', line);
    } else if (text.startsWith('ERROR: Coverage failure: ') || (missesBar(text) && !amongTests)) {
      const session = this.sessionAt(line);
      session.countMarks(this.looseMarks);
      this.looseMarks = '';
      session.run.mark('coverage', line);
    } else if (missesBar(text)) this.earlyBanner = quote(line);
    else if (text.startsWith('ERROR: ')) this.complaint = quote(line);
  }

  private halt(sign: 'run-usage-error' | 'run-timeout' | 'run-crashed', line: LogLine): void {
    const { run } = this.sessionAt(line);
    run.mark(sign, line);
    run.announced = true;
  }

  private readProgress(line: LogLine): void {
    const { text } = line;
    if (this.session && text.endsWith('[100%]')) this.session.planned = 0;
    if (text.startsWith('[gw')) return this.readListed(line);
    const [, id = this.running, outcome = id && LATE_OUTCOME.exec(text)?.[1]] = VERBOSE.exec(text) ?? [];
    if (id && outcome) {
      this.running = undefined;
      return this.progressingAt(line).record(outcome, id, undefined, line);
    }
    if (this.session && /^(?:collecting \.{3} )?collected \d/.test(text)) {
      const count = tally(text);
      this.session.planned ||= count('item', 'items') - count('deselected');
    }
    this.running = STARTED.exec(text)?.[0] ?? this.running;
    this.looseMarks = LOOSE_MARKS.exec(text)?.[1] ?? '';
    const [, marks, done, total = '100'] = (text.endsWith(']') && PROGRESS.exec(text)) || [];
    if (marks === undefined) return;
    const session = this.progressingAt(line);
    session.countMarks(marks);
    session.ending = done === total ? line : undefined;
  }

  private readListed(line: LogLine): void {
    const [, outcome, rest = ''] = LISTED.exec(line.text) ?? [];
    if (!outcome) return;
    const end = endOfId(rest);
    const message = end < rest.length ? rest.slice(end + 3) : undefined;
    this.progressingAt(line).record(outcome, rest.slice(0, end), message, line);
  }
}

/** The banner also prints when the total rounds up to the bar, and then the run does not fail. */
function missesBar(text: string): boolean {
  const [, bar, total] =
    /^FAIL Required test coverage of ([\d.]{1,9})% not reached\D{1,20}([\d.]{1,9})%/.exec(text) ?? [];
  return Math.min(Math.round(Number(total)), 99) < Number(bar);
}

/** ` - ` parts an id from its message, except inside the id's parameters. */
function endOfId(text: string): number {
  const dash = text.indexOf(' - ');
  if (dash < 0) return text.length;
  if (!text.slice(0, dash).includes('[')) return dash;
  const afterParameters = text.indexOf('] - ');
  return afterParameters < 0 ? text.length : afterParameters + 1;
}
