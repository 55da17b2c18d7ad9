import type { LogLine } from '../../classification';
import { Reader } from '../reader';
import { detach, tally, type Run } from '../run';
import { PytestFailures, Report } from './pytest-failures';

const SUMMARY =
  /^(?:=+ )?((?:\d{1,9} (?:subtests )?[a-z]{1,12}(?:, )?){1,12}|no tests ran|(?:no|[\d/]{1,19}) tests? collected[^=]{0,60}) in \d{1,9}\.\d\d?(?:s| seconds)(?: \([^)]{1,30}\))?(?: =+)?$/;
const KNOWN_COUNT = /\b(?:x?passed|x?failed|errors?|skipped|deselected|warnings?|tests? (?:ran|collected))\b/;
const PROGRESS = /^(?:\S{1,500}\.\w{1,8} )?([.FEsxXRu,-]*)(?: +\[ {0,8}(\d{1,9})(?:%|\/(\d{1,9}))\])?$/;
const OUTCOME = 'PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN';
const VERBOSE = new RegExp(`^([^\\s:]{1,500}::.+?) (${OUTCOME})(?: |$)`);
const LISTED = new RegExp(
  `^(?:\\[gw\\d{1,4}\\] (?:\\[[ \\d/%]{1,20}\\] )?)?(${OUTCOME}|SUBFAILED[[(].{0,200}?[\\])]) ([^\\s[].*)`,
);

type Section = 'progress' | 'FAILED' | 'ERROR' | 'short-summary' | 'other';
const SECTIONS: Readonly<Record<string, Section>> = {
  FAILURES: 'FAILED',
  ERRORS: 'ERROR',
  'short test summary info': 'short-summary',
  PASSES: 'other',
  XFAILURES: 'other',
  XPASSES: 'other',
  'warnings summary': 'other',
  'tests coverage': 'other',
  'rerun test summary info': 'other',
};

class Session {
  section: Section = 'progress';
  captured = false;
  /** How many sessions that tests started are open. */
  depth = 0;
  readonly marks = { passed: 0, failed: 0, errors: 0, skipped: 0 };
  /** The line that shows that pytest got to the end, for `-qq`, which prints no summary. */
  ending: LogLine | undefined;
  summaryIsSure = false;
  conftest: Report | undefined;
  readonly retried = new Set<string>();
  readonly failures: PytestFailures;

  constructor(readonly run: Run) {
    this.failures = new PytestFailures(run);
  }
}

export class PytestReader extends Reader {
  protected readonly runner = 'pytest';
  private session: Session | undefined;
  /** Progress marks before any line that is surely pytest's. */
  private looseMarks: LogLine | undefined;

  read(line: LogLine): void {
    const { text } = line;
    if (text.endsWith('==') && text.includes('= test session starts =')) return this.readHeader(line);
    const summary = text.includes(' in ') ? SUMMARY.exec(text)?.[1] : undefined;
    if (summary && KNOWN_COUNT.test(summary)) return this.readSummary(summary, line);
    if (this.session?.depth) return;
    if (this.readRule(line) || this.readNotice(line)) return;
    const { session } = this;
    if (!session || session.section === 'progress' || session.summaryIsSure) this.readProgress(line);
    else if (session.section === 'short-summary') this.readOutcome(LISTED.exec(text), line);
    else if (!session.captured && session.section !== 'other') session.failures.read(line);
    session?.conftest?.read(line);
  }

  protected override settle(run: Run, exitCode: number | undefined): void {
    const { session } = this;
    this.session = undefined;
    if (!session) return;
    session.failures.settle();
    if (session.conftest) {
      const { cause, line } = session.conftest.judge();
      run.abort(cause, line);
    }
    const { marks, ending } = session;
    if (!run.summary && !run.announced && ending) {
      const explained = session.section !== 'progress';
      const errors = marks.errors || Number(run.signs.has('collection-error') || run.signs.has('missing-dependency'));
      if (explained || marks.failed + marks.errors === 0) run.conclude({ ...marks, errors }, ending);
    }
    if (exitCode === 6 && run.summary) run.mark('stray-error', run.summary.lines[0] ?? run.opening);
  }

  private sessionAt(line: LogLine): Session {
    const run = this.runAt(line);
    return (this.session ??= new Session(run));
  }

  private readHeader(line: LogLine): void {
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
    const counts = {
      passed: count('passed'),
      failed: count('failed'),
      errors: count('error', 'errors'),
      skipped: count('skipped', 'xfailed', 'xpassed'),
    };
    const inFailure = session.section === 'FAILED' || session.section === 'ERROR';
    if (inFailure && counts.failed + counts.errors === 0) return;
    session.run.conclude(counts, line);
    session.summaryIsSure = !session.captured && (session.ending !== undefined || session.section !== 'progress');
  }

  /** The ruled lines that divide the output. */
  private readRule(line: LogLine): boolean {
    const rule = /^([=_!-])\1* (.*[^ ]) \1+$/.exec(line.text);
    if (!rule) return false;
    const [, character, title = ''] = rule;
    if (character === '=' && Object.hasOwn(SECTIONS, title)) this.enter(SECTIONS[title] ?? 'other', line);
    else if (character === '!') this.readInterruption(title, line);
    else if (!this.session || /^[_ ]+$/.test(title)) return false;
    else if (title.startsWith('coverage: ')) this.enter('other', line);
    else if (character === '-' && title.startsWith('Captured ')) this.session.captured = true;
    else if (character === '_' && (this.session.section === 'FAILED' || this.session.section === 'ERROR')) {
      this.session.captured = false;
      this.session.failures.openReport(title, this.session.section, line);
    }
    return true;
  }

  private enter(section: Section, line: LogLine): void {
    if (this.session?.summaryIsSure) this.close();
    const session = this.sessionAt(line);
    session.failures.closeReport();
    // A summary that a section follows was printed by a test.
    session.run.summary = undefined;
    session.section = section;
    session.captured = false;
    if (section === 'short-summary') session.ending = line;
  }

  private readInterruption(title: string, line: LogLine): void {
    if (/^(?:Interrupted: \d{1,9} errors? during|(?:xdist\.dsession\.Interrupted: )?stopping after)/.test(title)) {
      this.sessionAt(line).ending = line;
    } else if (title.startsWith('session-timeout')) this.sessionAt(line).run.mark('run-timeout', line);
    else if (/^(?:KeyboardInterrupt|[\w.]{0,40}(?:Exit|Interrupted):)/.test(title)) this.halt('run-crashed', line);
  }

  private readNotice(line: LogLine): boolean {
    const { text } = line;
    if (this.session?.captured || !/^(?:ERROR: |INTERNALERROR>|FAIL Req|ImportError while|Exit: |\+{3})/.test(text))
      return false;
    if (
      /^ERROR: (?:usage: |file or directory not found|not found: |Wrong expression passed|module or package not)/.test(
        text,
      )
    ) {
      this.halt('run-usage-error', line);
    } else if (text.startsWith('INTERNALERROR>')) this.halt('run-crashed', line);
    else if (text.startsWith('ImportError while loading conftest')) {
      if (this.current?.summary) this.close();
      this.sessionAt(line).conftest = new Report('conftest', 'collection-error', line);
    } else if (text.startsWith('ERROR: Coverage failure: ') ? !this.current?.summary : missesBar(text)) {
      this.readMarks(this.looseMarks);
      this.sessionAt(line).run.mark('coverage', line);
    } else return false;
    return true;
  }

  private halt(sign: 'run-usage-error' | 'run-crashed', line: LogLine): void {
    const { run } = this.sessionAt(line);
    run.mark(sign, line);
    run.announced = true;
  }

  private readProgress(line: LogLine): void {
    const { text } = line;
    if (text.includes('::')) {
      const verbose = VERBOSE.exec(text);
      if (verbose) return this.record(verbose[2] ?? '', (verbose[1] ?? '').split(' <- ')[0] ?? '', undefined, line);
      if (text.startsWith('[gw')) return this.readOutcome(LISTED.exec(text), line);
    }
    if (/^[.FEsxX]+$/.test(text)) this.looseMarks = line;
    else if (text.endsWith(']')) this.readMarks(line);
  }

  private readMarks(line: LogLine | undefined): void {
    this.looseMarks = undefined;
    const progress = line && PROGRESS.exec(line.text);
    if (!line || !progress) return;
    if (this.session?.summaryIsSure) this.close();
    const session = this.sessionAt(line);
    const [, marks = '', done, total = '100'] = progress;
    for (const mark of marks) {
      if (mark === '.') session.marks.passed++;
      else if (mark === 'F' || mark === 'u') session.marks.failed++;
      else if (mark === 'E') session.marks.errors++;
      else if ('sxX'.includes(mark)) session.marks.skipped++;
    }
    session.ending = done === total ? line : undefined;
  }

  private readOutcome(match: RegExpExecArray | null, line: LogLine): void {
    if (!match) return;
    const [, outcome = '', rest = ''] = match;
    const end = endOfId(rest);
    this.record(outcome, rest.slice(0, end), end < rest.length ? rest.slice(end + 3) : undefined, line);
  }

  private record(outcome: string, id: string, message: string | undefined, line: LogLine): void {
    if (this.session?.summaryIsSure) this.close();
    const { run, retried, failures } = this.sessionAt(line);
    if (outcome === 'PASSED') run.name(id, retried.has(id) ? 'passed-on-retry' : 'passed');
    else if (outcome === 'ERROR') failures.list('ERROR', id, message, line);
    else if (outcome.includes('FAILED')) failures.list('FAILED', id, message, line);
    else if (outcome !== 'RERUN') run.name(id, 'skipped');
    else if (this.nameTests) {
      retried.add(detach(id));
      if (run.tests.get(id)?.outcome === 'passed') run.name(id, 'passed-on-retry');
    }
  }
}

/** The banner also prints when the total only rounds up to the bar, and then the run does not fail. */
function missesBar(text: string): boolean {
  const banner = /^FAIL Required test coverage of ([\d.]{1,9})% not reached\. Total coverage: ([\d.]{1,9})%/.exec(text);
  return banner !== null && Math.min(Math.round(Number(banner[2])), 99) < Number(banner[1]);
}

/** ` - ` parts an id from its message, except inside the id's parameters. */
function endOfId(text: string): number {
  const dash = text.indexOf(' - ');
  if (dash < 0) return text.length;
  if (!text.slice(0, dash).includes('[')) return dash;
  const afterParameters = text.indexOf('] - ');
  return afterParameters < 0 ? text.length : afterParameters + 1;
}
