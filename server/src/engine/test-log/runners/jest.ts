import type { LogLine } from '../classification';
import { JavaScriptError, JavaScriptFailures } from '../javascript-errors';
import { Outline } from '../outline';
import { LogReader, type TaskLine } from '../log-reader';
import { detach, tally, type ReportedRun } from '../reported-run';

const FILE = /^ ?(?:PASS|FAIL) {1,2}(\S.{0,1000}\.[cm]?[jt]sx?)(?: \([^)]{1,60}\))?$/;
const TEST = /^( {2,80})([✓√✕×○✎]) (?:skipped |todo )?(.*)/;
const NOTICE = /^(?:Jest: |No tests found|● | ?LOGGING RETRY|Error: Jest: |Ran all test suites| {2}● {2}process\.exit)/;
const LOAD_ERROR = 'Test suite failed to run';

export class JestReader extends LogReader {
  protected readonly runner = 'jest';
  private file = '';
  private readonly outline = new Outline();
  /** The list of a file's tests follows its name without a gap. */
  private lastListLine = -1;
  /** The summary covers only some files: Jest bailed out, or it is redrawing it on a terminal. */
  private isPartial = false;
  private suites: LogLine | undefined;
  private failure: { readonly id: string; readonly error: JavaScriptError } | undefined;
  private readonly failures = new JavaScriptFailures();
  private readonly retried = new Set<string>();
  private loadErrors = 0;
  private invalidSetting: LogLine | undefined;

  read(line: TaskLine): void {
    const { text } = line;
    if (this.invalidSetting) return this.readInvalidSetting(line);
    const file = FILE.exec(text)?.[1];
    if (file) this.openFile(file, line);
    else if (text.startsWith('Test Suites: ')) this.suites = line;
    else if (text.startsWith('Tests: ') && this.suites?.line === line.after) this.readSummary(this.suites, line);
    else if (NOTICE.test(text)) this.readNotice(line);
    else if (!this.current || (this.current.summary && !this.isPartial)) return;
    else if (/^ {2}[●?] /.test(text)) this.openFailure(text.slice(4), line);
    else if (line.after === this.lastListLine) this.readList(line);
    else if (text.startsWith('    ')) this.failure?.error.read(line);
  }

  protected override settle(run: ReportedRun): void {
    this.closeFailure(run);
    this.failures.settle(run);
    this.retried.clear();
    this.loadErrors = 0;
  }

  private openFile(file: string, line: LogLine): void {
    if (this.current?.summary && !this.isPartial) this.close();
    this.closeFailure(this.runAt(line));
    this.file = file.replace(/^\.\//, '');
    this.outline.enter(0, this.file);
    this.lastListLine = line.line;
  }

  private readList(line: LogLine): void {
    this.lastListLine = line.line;
    const [, indent = '', mark, title = ''] = TEST.exec(line.text) ?? [];
    if (!mark) return this.outline.enter(Math.max(line.text.search(/\S/), 1), line.text.trim());
    const id = this.outline.idOf(indent.length, title.replace(/ \([\d.]{1,12} m?s\)$/, ''));
    const run = this.runAt(line);
    if ('○✎'.includes(mark)) run.list(id, 'skipped');
    else if ('✓√'.includes(mark)) {
      const fullName = id.slice(this.file.length + 3).replaceAll(' > ', ' ');
      run.list(id, this.retried.has(fullName) ? 'passed-on-retry' : 'passed');
    } else run.list(id, 'failed');
  }

  private openFailure(title: string, line: LogLine): void {
    this.closeFailure(this.runAt(line));
    if (title === 'Console' || title.startsWith('Cannot log after tests')) return;
    const isFile = title === LOAD_ERROR;
    if (isFile) this.loadErrors++;
    const id = isFile ? this.file : `${this.file} > ${title.replaceAll(' › ', ' > ')}`;
    this.failure = { id, error: new JavaScriptError(line, isFile ? 'collection-error' : 'clean') };
  }

  private closeFailure(run: ReportedRun): void {
    if (this.failure) this.failures.add(run, [this.failure.id], this.failure.error);
    this.failure = undefined;
  }

  private readSummary(suitesLine: LogLine, line: LogLine): void {
    const [suites, tests] = [tally(suitesLine.text), tally(line.text)];
    this.isPartial = suites('passed', 'failed', 'skipped') < suites('total');
    if (this.isPartial && suites('failed') === 0) return;
    this.runAt(suitesLine);
    const failed = tests('failed');
    const errors = failed === 0 ? suites('failed') : Math.min(this.loadErrors, suites('failed'));
    this.runAt(line).conclude(
      { passed: tests('passed'), failed, errors, skipped: tests('skipped', 'todo') },
      suitesLine,
      line,
    );
  }

  private readNotice(line: LogLine): void {
    const { text } = line;
    if (/^Jest: (?:Coverage for |Uncovered count |"[^"]{1,500}" (?:coverage threshold|uncovered))/.test(text)) {
      this.runAt(line).mark('coverage', line);
    } else if (/^No tests found(?:, exiting with code| related to)/.test(text)) this.runAt(line).conclude({}, line);
    else if (/^● (?:Unrecognized CLI|Validation Error|Multiple configs|Invalid )/.test(text))
      this.invalidSetting = line;
    else if (text.startsWith('Error: Jest: Got error running global')) this.runAt(line).abort('setup-error', line);
    else if (text.startsWith('  ●')) this.runAt(line).mark('run-crashed', line);
    else if (text.includes('LOGGING RETRY ERRORS') && this.nameTests) {
      this.retried.add(detach(text.replace(/^ ?LOGGING RETRY ERRORS +/, '')));
    }
  }

  private readInvalidSetting(line: LogLine): void {
    const isMissing = /^ {2}Test environment \S{1,200} cannot be found/.test(line.text);
    this.runAt(line).abort(isMissing ? 'missing-dependency' : 'run-usage-error', line);
    this.invalidSetting = undefined;
  }
}
