import type { FailureCause, LogLine } from '../classification';
import { LogReader } from '../log-reader';
import { outputCause } from '../output-cause';
import { detach, NO_TESTS, quote, type ReportedRun } from '../reported-run';
import { TAP_DIRECTIVE, TAP_RESULT } from './tap';

const FILE =
  /^(\S{1,500}[./]\S{1,100}) \.{2,500}(?: (ok|skipped)\b.*| \d{1,9}\/[\d?]{1,9}| No subtests run| Dubious.*)?$/;
const PROBLEM = /^(\S{1,500}) {1,500}\(Wstat: (\d{1,9})(?: \([^)]{1,60}\))? Tests: (\d{1,9}) Failed: (\d{1,9})\)$/;
const TOTALS = /^Files=\d{1,9}, Tests=(\d{1,9}), /;
/** What may be a file's error before any line has shown that prove is running. */
const EARLY_ERROR = /Can't |syntax error|rror while|space left|n refused|already in use|connect to /;

type Trouble = readonly [FailureCause, LogLine];

interface Problem {
  readonly file: string;
  readonly tests: number;
  readonly failed: number;
  readonly line: LogLine;
  /** A file is also listed when a test marked TODO passes, which is no failure. */
  hasFailed: boolean;
  /** It broke off, so the assertions that it does not name may not have run. */
  isCutShort?: boolean;
  /** The summary's list of the numbers that failed. */
  numbers?: LogLine;
}

class Harness {
  /** By file: what its standard error shows. */
  readonly troubles = new Map<string, Trouble>();
  file: string | undefined;
  problem: Problem | undefined;
  failed = 0;
  errors = 0;
  /** Only `-v` shows these. prove counts a skip as a pass, and a subtest as one assertion. */
  readonly correction = { ...NO_TESTS };
  /** By file: the assertions that `-v` shows to fail. */
  readonly failures = new Map<string, { readonly title: string; readonly line: LogLine }[]>();
  previousIndent = 0;
  isVerbose = false;
  /** What `-v` has shown of the file that is running. */
  shown = new Set<'skipped' | 'ran'>();
  bailOut: LogLine | undefined;
  totals: LogLine | undefined;
}

/** Perl's `prove`, and `make test` of a Perl module. It counts assertions, and names only files. */
export class ProveReader extends LogReader {
  protected readonly runner = 'prove';
  private harness = new Harness();
  /** A file's standard error comes before its name, unless the output is a terminal. */
  private trouble: Trouble | undefined;

  read(line: LogLine): void {
    const { text } = line;
    const { harness } = this;
    const file = text.includes(' ..') && !text.includes('.py .') ? FILE.exec(text) : null;
    const problem = text.includes('(Wstat: ') ? PROBLEM.exec(text) : null;
    if (file) this.readFile(file, line);
    else if (problem) this.readProblem(problem, line);
    else if (text.startsWith('Files=') && TOTALS.test(text)) harness.totals = quote(line);
    else if (harness.totals && /^Result: (?:PASS|FAIL|NOTESTS)$/.test(text)) this.readResult(harness.totals, line);
    else if (text.startsWith('Bailout called. ')) harness.bailOut = quote(line);
    else if (text.startsWith('Cannot detect source of ')) this.runAt(line).mark('run-usage-error', line);
    else if (harness.problem) readDetail(harness.problem, line);
    else if (text === 'ok' && harness.file)
      this.runAt(line).name(
        harness.file,
        harness.shown.has('skipped') && !harness.shown.has('ran') ? 'skipped' : 'passed',
      );
    else if (harness.file && TAP_RESULT.test(text)) this.readAssertion(harness.file, line);
    else if (harness.file && text.trim() === '}') harness.previousIndent = text.length - 1;
    else if (this.current || EARLY_ERROR.test(text)) this.readError(line);
  }

  protected override settle(): void {
    this.harness = new Harness();
  }

  private readFile([, file = '', word]: RegExpExecArray, line: LogLine): void {
    const run = this.runAt(line);
    const { harness } = this;
    harness.file = detach(file);
    harness.shown.clear();
    harness.previousIndent = 0;
    if (word) run.name(file, word === 'ok' ? 'passed' : 'skipped');
    else this.attribute(run);
    this.trouble = undefined;
  }

  private readAssertion(file: string, line: LogLine): void {
    const { harness } = this;
    const { correction, failures } = harness;
    const [, { length: indent } = '', word, , numbered, unnumbered] = TAP_RESULT.exec(line.text) ?? [];
    const title = numbered ?? unnumbered ?? '';
    const outcome = TAP_DIRECTIVE.test(title) ? 'skipped' : word === 'ok' ? 'passed' : 'failed';
    // A subtest's result comes after its assertions, or before them with a brace.
    const isSubtest = harness.previousIndent > indent || (title.endsWith(' {') && outcome !== 'skipped');
    harness.previousIndent = indent;
    harness.isVerbose = true;
    if (indent === 0) correction[outcome === 'failed' ? 'failed' : 'passed']--;
    if (!isSubtest) correction[outcome]++;
    if (!isSubtest) harness.shown.add(outcome === 'skipped' ? 'skipped' : 'ran');
    if (outcome !== 'failed' || !this.current?.nameTests) return;
    if (!failures.has(file)) failures.set(file, []);
    failures.get(file)?.push({ title: detach(title), line: quote(line) });
  }

  private readError(line: LogLine): void {
    const text = line.text.replace(/^[#\s]+/, '');
    const cause = /^(?:got:|expected:|Failed test) /.test(text) ? undefined : outputCause(text);
    if (cause) this.trouble ??= [cause, quote(line)];
    if (this.current && /^(?:Dubious, |No subtests run|Failed \d{1,9}\/\d)/.test(text))
      this.attribute(this.runAt(line));
  }

  private attribute(run: ReportedRun): void {
    const { troubles, file } = this.harness;
    if (this.trouble && file !== undefined && run.hasRoom(troubles.size)) troubles.set(file, this.trouble);
    this.trouble = undefined;
  }

  private readProblem([, file = '', status, tests, failed]: RegExpExecArray, line: LogLine): void {
    this.closeProblem(this.runAt(line));
    const hasFailed = status !== '0' || failed !== '0';
    this.harness.problem = { file, tests: Number(tests), failed: Number(failed), line, hasFailed };
  }

  private closeProblem(run: ReportedRun): void {
    const { harness } = this;
    const { problem } = harness;
    harness.problem = undefined;
    if (!problem?.hasFailed) return;
    const { file, tests, failed, line } = problem;
    harness.failed += failed;
    harness.errors += Number(failed === 0);
    const bailOut: Trouble | undefined = harness.bailOut && failed === 0 ? ['setup-error', harness.bailOut] : undefined;
    const plain = failed > 0 ? 'clean' : tests === 0 ? 'collection-error' : 'crashed';
    // With -Q no file is named before the summary.
    const unplaced = harness.file === undefined ? this.trouble : undefined;
    const trouble = harness.troubles.get(file) ?? unplaced ?? bailOut;
    if (trouble) return run.report(file, { cause: trouble[0], line: trouble[1] });
    run.fail(file, plain, line);
    if (plain !== 'clean') return;
    const shown = harness.failures.get(file) ?? [];
    // A number is no name for a row: it moves when the patch adds an assertion.
    for (const { title, line: at } of shown)
      run.describeFailure(file, {
        cause: plain,
        line: at,
        row: title && !problem.isCutShort ? `[${title}]` : undefined,
      });
    if (shown.length === 0 && problem.numbers) run.describeFailure(file, { cause: plain, line: problem.numbers });
  }

  private readResult(totals: LogLine, line: LogLine): void {
    this.runAt(totals);
    const run = this.runAt(line);
    this.closeProblem(run);
    const { failed: counted, correction, errors, isVerbose } = this.harness;
    const { skipped } = correction;
    const failed = Math.max(counted + correction.failed, Math.min(counted, 1));
    const passed = Math.max(Number(TOTALS.exec(totals.text)?.[1]) - counted + correction.passed, 0);
    const isUnexplained = line.text.endsWith('FAIL') && failed + errors === 0;
    run.conclude({ passed, failed, skipped, errors: errors + Number(isUnexplained) }, totals, line);
    run.possibleSkips = isVerbose ? 0 : passed;
    run.announced = true;
    this.close();
  }
}

function readDetail(problem: Problem, line: LogLine): void {
  if (line.text.startsWith('  Parse errors: ')) problem.hasFailed = problem.isCutShort = true;
  if (line.text.startsWith('  Failed test')) problem.numbers = quote(line);
}
