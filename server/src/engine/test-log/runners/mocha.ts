import type { LogLine } from '../classification';
import { javaScriptCause, JavaScriptError } from '../javascript-errors';
import { Outline } from '../outline';
import { LogReader, type TaskLine } from '../log-reader';
import { detach, type Phase, type ReportedRun } from '../reported-run';

const COUNT = /^ {2}(\d{1,9}) (passing(?: \(\d{1,9}\w{1,2}\))?|pending|failing)$/;
const TEST = /^( {2,80})([✔✓√-]|\d{1,9}\)) (.*)/;
const NOTICE =
  /^ ?(?:Exception during run: |\S ERROR: |Error: (?:No test files found|Could not load reporter|Not enough arguments))/;

/** Mocha names a failed hook as it would a test. */
export function mochaPhase(title: string): Phase {
  if (/"(?:before|after) (?:all|each)" hook/.test(title)) return 'setup-error';
  return title.includes('Uncaught error outside test suite') ? 'collection-error' : 'clean';
}

class Session {
  ticks = 0;
  /** The list of tests marks a failure, so a summary without one is cut short. */
  markedFailure = false;
  /** Only a tick opens the run, and other results may come before the first. */
  readonly listed: (readonly [id: string, outcome: 'passed' | 'skipped' | 'failed'])[] = [];
  reported = 0;
  failure: { readonly titles: string[]; error?: JavaScriptError } | undefined;
}

export class MochaReader extends LogReader {
  protected readonly runner = 'mocha';
  private session = new Session();
  private readonly outline = new Outline();
  private inPrintedObject = false;

  read(line: TaskLine): void {
    const { text } = line;
    const count = COUNT.exec(text);
    if (count) return this.readCount(Number(count[1]), count[2] ?? '', line);
    if (NOTICE.test(text)) return this.readNotice(line);
    if (!text.startsWith('  ')) {
      this.inPrintedObject = text.endsWith('{') || text.endsWith('[');
      return;
    }
    const failed = this.current?.summary?.counts.failed ?? 0;
    const { session } = this;
    if (session.reported < failed && text.startsWith(`  ${session.reported + 1}) `)) this.openFailure(line);
    else if (session.failure && !(session.failure.error?.statement && /^ {2,80}✔ /.test(text))) this.readFailure(line);
    else this.readList(line);
  }

  protected override settle(run: ReportedRun): void {
    this.closeFailure(run);
    for (const [id, outcome] of this.session.listed) run.list(id, outcome);
    if (this.session.markedFailure && run.summary?.counts.failed === 0) run.addToSummary({ errors: 1 });
    this.session = new Session();
  }

  private readList(line: LogLine): void {
    const [, indent = '', mark, title = ''] = TEST.exec(line.text) ?? [];
    if (!mark) {
      if (/^ {2}[․.,]*![․.,!]*$/.test(line.text)) this.session.markedFailure = true;
      if (this.nameTests && !this.inPrintedObject && !/^ +at /.test(line.text)) {
        this.outline.enter(line.text.search(/\S/), line.text.trim());
      }
      return;
    }
    const passes = '✔✓√'.includes(mark);
    // Jest, Vitest and Node tick their tests too, but write the time in other ways.
    if (passes && (mark === '✓' || /\.\d{1,9}ms\)$/.test(title))) return;
    // The report of a failure that the summary does not count.
    if (mark === '1)' && indent.length === 2 && this.current?.summary) this.current.mark('stray-error', line);
    if (!passes && this.current?.summary && this.isCredible()) return;
    if (passes) this.resume(line);
    if (passes) this.session.ticks++;
    if (mark === '1)' && indent.length > 2) this.session.markedFailure = true;
    if (!this.nameTests) return;
    const id = this.outline.idOf(indent.length, passes ? title.replace(/ \(\d{1,9}ms\)$|: \d{1,9}ms$/, '') : title);
    this.session.listed.push([detach(id), passes ? 'passed' : mark === '-' ? 'skipped' : 'failed']);
  }

  /** More tests after a summary: either a second run, or a test printed that summary. */
  private resume(line: LogLine): ReportedRun {
    if (this.current?.summary && this.isCredible()) this.close();
    const run = this.runAt(line);
    run.summary = undefined;
    run.signs.delete('stray-error');
    return run;
  }

  private isCredible(): boolean {
    const { passed = 0, failed = 0 } = this.current?.summary?.counts ?? {};
    const { ticks, reported } = this.session;
    return (ticks === 0 || ticks === passed) && reported === failed;
  }

  private readCount(count: number, word: string, line: TaskLine): void {
    if (word.startsWith('passing')) this.resume(line).conclude({ passed: count }, line);
    else if (this.current?.summary && this.current.lastLine === line.after) {
      this.runAt(line).addToSummary(word === 'pending' ? { skipped: count } : { failed: count }, line);
    }
  }

  private openFailure(line: LogLine): void {
    this.closeFailure(this.runAt(line));
    this.session.reported++;
    this.session.failure = { titles: [] };
    this.readFailure({ ...line, text: line.text.slice(line.text.indexOf(') ') + 2) });
  }

  /** The title takes a line for each suite, and ends with a colon. */
  private readFailure(line: LogLine): void {
    const { failure } = this.session;
    if (!failure) return;
    if (failure.error) {
      if (!failure.error.statement) this.runAt(line);
      return failure.error.read(line);
    }
    failure.titles.push(line.text.trim().replace(/:$/, ''));
    if (line.text.endsWith(':') || failure.titles.length > 64) {
      failure.error = new JavaScriptError(line, mochaPhase(failure.titles.join(' ')));
    }
  }

  private closeFailure(run: ReportedRun): void {
    const { titles, error } = this.session.failure ?? {};
    if (titles && error) run.report(titles.join(' > '), error.failure);
    this.session.failure = undefined;
  }

  private readNotice(line: LogLine): void {
    const statement = /^ ?(?:Exception during run|\S ERROR): (.*)/.exec(line.text)?.[1];
    const run = this.resume(line);
    if (line.text.includes('No test files found')) run.conclude({}, line);
    else if (statement === undefined || statement.includes('Could not load')) run.abort('run-usage-error', line);
    else run.abort(javaScriptCause(statement, 'collection-error'), line);
  }
}
