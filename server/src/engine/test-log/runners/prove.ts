import type { FailureCause, LogLine } from '../classification';
import { LogReader } from '../log-reader';
import { outputCause } from '../output-cause';
import { detach, quote, type ReportedRun } from '../reported-run';
import { TAP_DIRECTIVE, TAP_RESULT } from './tap';

const FILE =
  /^(\S{1,500}[./]\S{1,100}) \.{2,500}(?: (ok|skipped)\b.*| \d{1,9}\/[\d?]{1,9}| No subtests run| Dubious.*)?$/;
const PROBLEM = /^(\S{1,500}) {1,500}\(Wstat: (\d{1,9})(?: \([^)]{1,60}\))? Tests: (\d{1,9}) Failed: (\d{1,9})\)$/;
const TOTALS = /^Files=\d{1,9}, Tests=(\d{1,9}), /;

type Trouble = readonly [FailureCause, LogLine];

interface Problem {
  readonly file: string;
  readonly tests: number;
  readonly failed: number;
  readonly line: LogLine;
  /** A file is also listed when a test marked TODO passes, which is no failure. */
  hasFailed: boolean;
}

class Harness {
  /** By file: what its standard error shows. */
  readonly troubles = new Map<string, Trouble>();
  file: string | undefined;
  problem: Problem | undefined;
  failed = 0;
  errors = 0;
  /** Only `-v` shows them. */
  skipped = 0;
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
    else if (harness.problem) harness.problem.hasFailed ||= text.startsWith('  Parse errors: ');
    else if (text === 'ok' && harness.file)
      this.runAt(line).name(
        harness.file,
        harness.shown.has('skipped') && !harness.shown.has('ran') ? 'skipped' : 'passed',
      );
    else if (harness.file && TAP_RESULT.exec(text)?.[1] === '') {
      harness.isVerbose = true;
      harness.skipped += Number(TAP_DIRECTIVE.test(text));
      harness.shown.add(TAP_DIRECTIVE.test(text) ? 'skipped' : 'ran');
    } else if (this.current || /Can't |syntax error|rror while|space left/.test(text)) this.readError(line);
  }

  protected override settle(): void {
    this.harness = new Harness();
  }

  private readFile([, file = '', word]: RegExpExecArray, line: LogLine): void {
    const run = this.runAt(line);
    const { harness } = this;
    harness.file = detach(file);
    harness.shown.clear();
    if (word) run.name(file, word === 'ok' ? 'passed' : 'skipped');
    else this.attribute(run);
    this.trouble = undefined;
  }

  private readError(line: LogLine): void {
    const text = line.text.replace(/^[#\s]+/, '');
    const cause = /^(?:got|expected): /.test(text) ? undefined : outputCause(text);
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
    run.fail(file, ...(harness.troubles.get(file) ?? unplaced ?? bailOut ?? [plain, line]));
  }

  private readResult(totals: LogLine, line: LogLine): void {
    this.runAt(totals);
    const run = this.runAt(line);
    this.closeProblem(run);
    const { failed, skipped, errors, isVerbose } = this.harness;
    const passed = Math.max(Number(TOTALS.exec(totals.text)?.[1]) - failed - skipped, 0);
    const isUnexplained = line.text.endsWith('FAIL') && failed + errors === 0;
    run.conclude({ passed, failed, skipped, errors: errors + Number(isUnexplained) }, totals, line);
    run.possibleSkips = isVerbose ? 0 : passed;
    run.announced = true;
    this.close();
  }
}
