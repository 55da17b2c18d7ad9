import type { FailureCause, LogLine } from '../classification';
import { javaScriptCause, type JavaScriptError } from '../javascript-errors';
import { Outline } from '../outline';
import { LogReader } from '../log-reader';
import type { ReportedRun } from '../reported-run';

const COUNT = /^\S{1,3} (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d{1,9})(?:\.\d{1,9})?$/;
const SCRIPT = /^(?:\/|[A-Za-z]:\\|(?=[^\s:]*$)(?=.*(?:test|spec))).*\.[cm]?[jt]sx?$/;

/** Where a whole file passes or fails, its path stands in place of a test's name. */
export function isTestFile(id: string): boolean {
  return SCRIPT.test(id);
}

/** What the TAP and spec reporters of `node --test` share. */
export abstract class NodeTestReader extends LogReader {
  protected readonly runner = 'node';
  protected readonly outline = new Outline();
  protected sawFailure = false;
  private counts = new Map<string, LogLine>();
  /** Node counts a file that reports no test as a test that passes. */
  private silentFiles = 0;
  private lastError: LogLine | undefined;
  private fatalError: LogLine | undefined;

  protected override settle(_run: ReportedRun): void {
    this.sawFailure = false;
    this.silentFiles = 0;
  }

  /** Returns whether the line is part of a summary. `last` is the count that completes one. */
  protected readCount(line: LogLine, last: string): boolean {
    const name = COUNT.exec(line.text)?.[1];
    if (!name) return false;
    if (name === 'tests') this.counts = new Map();
    this.counts.set(name, line);
    const [tests, pass, fail] = ['tests', 'pass', 'fail'].map((key) => this.counts.get(key));
    if (name !== last || !tests || !pass || !fail) return true;
    const count = (key: string): number => Number(COUNT.exec(this.counts.get(key)?.text ?? '')?.[2] ?? 0);
    const failed = count('fail');
    // A suite whose hook fails is in no count.
    const errors = count('cancelled') || Number(this.sawFailure && failed === 0);
    const passed = Math.max(count('pass') - this.silentFiles, 0);
    this.runAt(line).conclude({ passed, failed, errors, skipped: count('skipped') + count('todo') }, pass, fail);
    return true;
  }

  /** What a test file prints. If it dies, the reason is only here. */
  protected readOutput(line: LogLine, text: string): void {
    if (text.includes('Error') && /^\w{0,40}Error(?: \[\w{1,60}\])?: /.test(text)) this.lastError = { ...line, text };
    else if (text.startsWith('Node.js v')) this.fatalError = this.lastError ?? line;
  }

  protected pass(run: ReportedRun, id: string): void {
    if (isTestFile(id)) this.silentFiles++;
    else run.list(id, 'passed');
  }

  /** Why the process of the file that was just reported died. */
  protected takeFatalError(line: LogLine): readonly [FailureCause, LogLine] {
    const fatal = this.fatalError;
    this.fatalError = this.lastError = undefined;
    return fatal ? [javaScriptCause(fatal.text, 'collection-error'), fatal] : ['crashed', line];
  }

  protected fail(run: ReportedRun, id: string, error: JavaScriptError): void {
    const { failure } = error;
    const cancelled = failure.line.text.includes('test did not finish before its parent');
    run.report(id, cancelled ? { ...failure, cause: 'setup-error' } : failure);
  }
}
