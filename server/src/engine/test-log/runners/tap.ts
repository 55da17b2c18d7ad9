import type { FailureCause, LogLine } from '../classification';
import { javaScriptCause } from '../javascript-errors';
import { LogReader } from '../log-reader';
import { outputCause } from '../output-cause';
import { NO_TESTS, quote, type ReportedRun } from '../reported-run';
import { isTestFile } from './node-test';

export const TAP_RESULT = /^( {0,256})(ok|not ok)(?: (\d{1,9})(?: -)?(?: (.*))?| - (.*))$/;
export const TAP_DIRECTIVE = /(?:^| )# (?:SKIP|TODO)/i;
const PLAN = /^1\.\.(\d{1,9})(?: #.*)?$/;
const AFTER_TITLE = /(?: in \d{1,9}(?:ms|sec))?(?: # (?:time=\S{1,20}|timeout after \S{1,20}|in \d{1,9} ms))?(?: \{)?$/;
const COMPARED = /^(?:got|expected|actual|wanted|found|`)/;
const MOST_COMPARED = 4;

const BATS_CAUSES: readonly (readonly [FailureCause, RegExp])[] = [
  ['timeout', /' failed due to timeout$/],
  ['missing-dependency', /^Could not find library '/],
  ['setup-error', /\bfrom function `(?:setup|teardown)(?:_file|_suite)?' in /],
];

interface Failure {
  readonly id: string;
  cause: FailureCause;
  line: LogLine;
  /** The lines that give the values which it compared. */
  readonly compared: string[];
}

class Stream {
  plan: { readonly size: number; readonly line: LogLine } | undefined;
  /** Results outside any subtest, which are what the plan counts. */
  results = 0;
  readonly counts = { ...NO_TESTS };
  previousIndent = 0;
  failure: Failure | undefined;
  /** Node's TAP has a reader of its own, which knows that a file without tests is no pass. */
  isFromNode = false;
}

/** The Test Anything Protocol, from bats, tape, Perl's Test::More and any other program that prints a plan. */
export class TapReader extends LogReader {
  protected readonly runner = 'tap';
  private stream = new Stream();

  read(line: LogLine): void {
    const { text } = line;
    const result = text.includes('ok ') ? TAP_RESULT.exec(text) : null;
    const size = text.startsWith('1..') ? PLAN.exec(text)?.[1] : undefined;
    if (result) this.readResult(result, line);
    else if (size) this.readPlan(Number(size), line);
    else if (/^ERROR: Test file ".{1,1000}" does not exist/.test(text)) this.runAt(line).mark('run-usage-error', line);
    else if (this.current) this.readOther(this.current, line);
  }

  override finish(exitCode: number): readonly ReportedRun[] {
    return super.finish(exitCode).filter((run) => run.format === 'tap');
  }

  protected override settle(run: ReportedRun): void {
    this.closeFailure(run);
    if (!this.stream.isFromNode) run.format = 'tap';
    this.stream = new Stream();
  }

  private readPlan(size: number, line: LogLine): void {
    if (this.stream.plan) this.close();
    this.stream.plan = { size, line: quote(line) };
    this.concludeIfComplete(this.runAt(line));
  }

  private readResult([, spaces = '', word, number, numbered, unnumbered]: RegExpExecArray, line: LogLine): void {
    const indent = spaces.length;
    if (indent === 0 && number === '1' && this.stream.results > 0) this.close();
    const { stream } = this;
    const run = this.runAt(line);
    this.closeFailure(run);
    const title = numbered ?? unnumbered ?? '';
    const directive = TAP_DIRECTIVE.exec(title);
    const id = title.slice(0, directive?.index).replace(AFTER_TITLE, '') || `test ${number}`;
    // Subtests come before their parent, or after it in braces.
    const opensBraces = title.endsWith(' {');
    const isParent = opensBraces || (stream.previousIndent > indent && !title.includes(' # time='));
    stream.previousIndent = indent;
    if (indent === 0) stream.results++;
    run.announced ||= stream.plan !== undefined;

    if (directive || (word === 'ok' && !isParent)) {
      stream.counts[directive ? 'skipped' : 'passed']++;
      run.list(id, directive ? 'skipped' : 'passed');
    } else if (word !== 'ok' && (!isParent || (stream.counts.failed === 0 && !opensBraces))) {
      stream.counts.failed++;
      run.list(id, 'failed');
      stream.failure = { id, cause: causeByName(id), line, compared: [] };
    } else if (word !== 'ok') run.mark('stray-error', line);
    this.concludeIfComplete(run);
  }

  private readOther(run: ReportedRun, line: LogLine): void {
    const { stream } = this;
    const { failure } = stream;
    if (line.text.startsWith('Bail out!')) return this.runAt(line).abort('setup-error', line);
    if (!/^[#\s]/.test(line.text)) return;
    const text = line.text.replace(/^[#\s]+/, '');
    if (text.startsWith('duration_ms: ')) stream.isFromNode = true;
    else if (text.startsWith('bats warning: Executed ') && run.summary === undefined) {
      // bats leaves out the rest of a file whose set-up fails. Any other gap is a test that died.
      if (failure?.cause === 'setup-error' || run.signs.has('setup-error')) run.conclude(stream.counts, line);
    } else if (failure && (failure.cause === 'clean' || failure.cause === 'collection-error')) {
      if (COMPARED.test(text) && failure.compared.length < MOST_COMPARED) failure.compared.push(text);
      const cause = causeByDetail(text);
      if (cause) Object.assign(failure, { cause, line });
    }
  }

  private concludeIfComplete(run: ReportedRun): void {
    const { plan, results, counts } = this.stream;
    if (!plan || results < plan.size) return;
    run.conclude(counts, plan.line);
    if (results > plan.size) run.mark('stray-error', plan.line);
  }

  private closeFailure(run: ReportedRun): void {
    const { failure } = this.stream;
    if (failure) {
      const { id, cause, line, compared } = failure;
      run.fail(id, cause, line);
      // Its own line holds the test's number, which moves.
      run.describeFailure(id, {
        cause,
        line: cause === 'clean' ? { ...line, text: 'not ok' } : line,
        details: compared,
      });
    }
    this.stream.failure = undefined;
  }
}

function causeByName(id: string): FailureCause {
  if (id === 'bats-gather-tests' || isTestFile(id)) return 'collection-error';
  return /^(?:setup|teardown)_(?:file failed|suite)$/.test(id) ? 'setup-error' : 'clean';
}

function causeByDetail(text: string): FailureCause | undefined {
  const message = /^(?:message|error): ["']?(.+)/.exec(text)?.[1];
  const ofMessage = message === undefined ? 'clean' : javaScriptCause(message, 'clean');
  if (ofMessage !== 'clean') return ofMessage;
  // What a test compared is no error of its own.
  if (COMPARED.test(text) && !text.includes("' failed ")) return undefined;
  return BATS_CAUSES.find(([, pattern]) => pattern.test(text))?.[0] ?? outputCause(text);
}
