import type { LogLine } from '../classification';
import { javaScriptCause, JavaScriptError, JavaScriptFailures } from '../javascript-errors';
import { LogReader, type TaskLine } from '../log-reader';
import { detach, tally, type Phase, type ReportedRun } from '../reported-run';

const OPENER =
  /^ ?(?:(?:RUN|DEV) {2}v\d|MISSING DEPENDENCY )|^CACError: |^No test files found, exiting|^[⎯?]{1,200} Startup Error /;
const SECTION = /^[⎯?]{1,200} (Failed Tests|Failed Suites|Unhandled|Uncaught|Startup Error)/;
const TEST = /^ {1,3}([✓↓□×]) ((?:\|[^|]{1,100}\| )?\S[^>]{0,1000}\.[cm]?[jt]sx? > .*)/;
const AFTER_TITLE = /(?: \d{1,9}ms)?( \(retry x\d{1,4}\))?(?: \(repeat x\d{1,4}\))?(?: \d{1,6} MB heap used)?$/;

type Section = 'progress' | 'Failed Tests' | 'Failed Suites' | 'outside-tests';

export class VitestReader extends LogReader {
  protected readonly runner = 'vitest';
  private section: Section = 'progress';
  private files: LogLine | undefined;
  /** Tests that fail with one error are listed together above it. */
  private failure: { readonly ids: string[]; readonly error: JavaScriptError } | undefined;
  private readonly failures = new JavaScriptFailures();
  private readonly filesWithTests = new Set<string>();
  private failedSuites = 0;

  read(line: TaskLine): void {
    const { text } = line;
    if (OPENER.test(text)) this.readOpener(line);
    else if (/^ {0,2}Test Files {2}/.test(text)) this.files = line;
    else if (this.files?.line === line.after && /^ {0,7}Tests {2}/.test(text)) this.readSummary(this.files, line);
    else if (SECTION.test(text)) this.enter(SECTION.exec(text)?.[1] ?? '', line);
    else if (!this.current) return;
    else if (/^ {0,6}Errors {2}\d{1,9} errors?$/.test(text))
      this.current.addToSummary({ errors: tally(text)('error', 'errors') }, line);
    else if (this.section === 'progress') this.readProgress(line);
    else if (this.section === 'outside-tests') this.readStrayError(line);
    else if (text.startsWith(' FAIL  ')) this.openFailure(text.slice(7), line);
    else this.failure?.error.read(line);
  }

  protected override settle(run: ReportedRun): void {
    this.closeFailure(run);
    this.failures.settle(run);
    this.filesWithTests.clear();
    this.failedSuites = 0;
    this.section = 'progress';
  }

  private readOpener(line: LogLine): void {
    const { text } = line;
    if (/^ ?(?:RUN|DEV) /.test(text)) {
      if (this.current?.summary) this.close();
      this.runAt(line).announced = true;
    } else if (text.startsWith('No test')) this.runAt(line).conclude({}, line);
    else if (text.startsWith('CACError')) this.runAt(line).abort('run-usage-error', line);
    else if (text.includes('MISSING')) this.runAt(line).abort('missing-dependency', line);
    else {
      this.enter('Startup Error', line);
      this.runAt(line).abort('collection-error', line);
    }
  }

  private enter(title: string, line: LogLine): void {
    const run = this.runAt(line);
    this.closeFailure(run);
    this.section = title === 'Failed Tests' || title === 'Failed Suites' ? title : 'outside-tests';
    if (this.section === 'outside-tests') run.mark('stray-error', line);
  }

  private readProgress(line: LogLine): void {
    const file = /^ ❯ (.{1,1000}) \([1-9]\d{0,8} tests?\b/.exec(line.text)?.[1];
    if (file && this.current?.hasRoom(this.filesWithTests.size)) this.filesWithTests.add(detach(file));
    const [, mark, rest = ''] = (this.nameTests ? TEST.exec(line.text) : null) ?? [];
    if (!mark) return;
    const suffix = AFTER_TITLE.exec(rest);
    const passed = suffix?.[1] ? 'passed-on-retry' : 'passed';
    const outcome = mark === '✓' ? passed : mark === '×' ? 'failed' : 'skipped';
    this.runAt(line).list(rest.slice(0, suffix?.index), outcome);
  }

  private readStrayError(line: LogLine): void {
    const run = this.runAt(line);
    const cause = javaScriptCause(line.text.replace(/^Caused by: /, ''), 'clean');
    if (line.text.includes('_initializeGlobalSetup')) run.abort('setup-error', line);
    else if (line.text.startsWith('Error: Failed to load custom Reporter')) run.abort('run-usage-error', line);
    else if (cause !== 'clean') run.mark(cause, line);
  }

  private openFailure(title: string, line: LogLine): void {
    const run = this.runAt(line);
    if (this.failure?.error.statement) this.closeFailure(run);
    const isSuite = this.section === 'Failed Suites';
    const id = isSuite ? (title.split(' [ ')[0] ?? title) : title;
    const loaded = id === title || this.filesWithTests.has(id);
    const phase: Phase = !isSuite ? 'clean' : loaded ? 'setup-error' : 'collection-error';
    if (isSuite) this.failedSuites++;
    this.failure ??= { ids: [], error: new JavaScriptError(line, phase) };
    if (run.hasRoom(this.failure.ids.length)) this.failure.ids.push(detach(id));
  }

  private closeFailure(run: ReportedRun): void {
    if (this.failure) this.failures.add(run, this.failure.ids, this.failure.error);
    this.failure = undefined;
  }

  private readSummary(filesLine: LogLine, line: LogLine): void {
    this.runAt(filesLine);
    const run = this.runAt(line);
    this.closeFailure(run);
    this.section = 'progress';
    const [files, tests] = [tally(filesLine.text), tally(line.text)];
    const failed = tests('failed');
    const errors = failed === 0 ? files('failed') : this.failedSuites;
    const unfinished = files('passed', 'failed', 'skipped') < Number(/\((\d{1,9})\)$/.exec(filesLine.text)?.[1]);
    // On a terminal Vitest keeps redrawing a summary of the files so far.
    if (unfinished && failed + errors === 0 && !run.signs.has('stray-error')) return;
    run.conclude(
      { passed: tests('passed'), failed, errors, skipped: tests('skipped', 'todo', 'expected fail') },
      filesLine,
      line,
    );
  }
}
