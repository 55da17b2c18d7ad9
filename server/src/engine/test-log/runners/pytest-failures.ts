import type { FailureCause, LogLine } from '../classification';
import { keepDifference } from '../differences';
import { showsUnreachable } from '../machine-errors';
import { chainFailure, isUnittestFixture, pythonCause, Traceback } from '../python-errors';
import { detach, quote, type Failure, type Phase, type ReportedRun } from '../reported-run';

interface Listed extends Failure {
  readonly id: string;
  /** The title of its report. */
  readonly key: string;
  readonly message: string | undefined;
}

const PLACE = /^(\S[^:]{0,500}(?::[^:]{1,500})?):\d{1,9}: (.+)/;
const WORKER_DIED = /^worker '\w{1,20}' crashed while running/;

/**
 * pytest tells of a failure in up to three places: a progress line and the short summary give its id, and a
 * report under another title gives its traceback. This joins them.
 */
export class PytestFailures {
  private report: Report | undefined;
  private readonly reported = new Map<string, Failure[]>();
  private readonly listed = new Map<string, Listed>();
  private excused = 0;
  private readonly hasReports = { FAILED: false, ERROR: false };

  constructor(private readonly run: ReportedRun) {}

  openReport(title: string, section: 'FAILED' | 'ERROR', line: LogLine): void {
    this.closeReport();
    const [prefix = '', stage] = /^ERROR (collecting|at \w{1,10} of) /.exec(title) ?? [];
    const phase = section === 'FAILED' ? 'clean' : stage === 'collecting' ? 'collection-error' : 'setup-error';
    this.report = new Report(`${section} ${title.slice(prefix.length)}`, phase, line);
    this.hasReports[section] = true;
  }

  /** A line of a report. `--tb=line` prints only the place and the exception, without a title. */
  read(line: LogLine): void {
    if (this.report) return this.report.read(line);
    const [, file = '', exception] = PLACE.exec(line.text) ?? [];
    if (exception) this.run.mark(pythonCause(exception, 'clean', file.endsWith('subprocess.py') ? file : ''), line);
    if (exception) this.hasReports.FAILED = true;
  }

  closeReport(): void {
    if (!this.report) return;
    const judged = this.report.judge();
    this.run.mark(judged.cause, judged.line);
    if (judged.cause !== 'clean' && this.report.key.startsWith('FAILED')) this.excused++;
    const namesakes = this.reported.get(this.report.key);
    if (namesakes && this.run.hasRoom(namesakes.length)) namesakes.push(judged);
    else if (!namesakes && this.run.hasRoom(this.reported.size)) this.reported.set(detach(this.report.key), [judged]);
    this.report = undefined;
  }

  list(section: 'FAILED' | 'ERROR', id: string, message: string | undefined, line: LogLine, row?: string): void {
    const phase = section === 'FAILED' ? 'clean' : id.includes('::') ? 'setup-error' : 'collection-error';
    const cause = messageCause(message ?? '', phase);
    if (!this.hasReports[section] && (message !== undefined || section === 'ERROR')) this.run.mark(cause, line);
    const label = row === undefined ? '' : ` ${row}`;
    const entry = `${section} ${id}${label}`;
    if (!this.listed.has(entry) && !this.run.hasRoom(this.listed.size)) return;
    const key = detach(`${section} ${titleOf(id)}${label}`);
    this.listed.set(detach(entry), {
      id: detach(id),
      key,
      cause,
      line: quote(line),
      message: message && detach(message),
      row: row && detach(row),
    });
  }

  settle(): void {
    this.closeReport();
    // With every counted failure accounted for, a further report is text that a test printed.
    if (this.excused >= (this.run.summary?.counts.failed ?? Infinity)) this.run.signs.delete('clean');
    for (const { id, key, cause, line, message, row } of this.listed.values()) {
      // pytest-sugar lists errors as failures.
      const reports = this.reported.get(key) ?? this.reported.get(key.replace(/^FAILED/, 'ERROR'));
      const report = reports?.shift();
      this.run.record({ id, outcome: 'failed', cause: report?.cause ?? cause });
      if (report || message || row)
        this.run.describeFailure(id, { ...(report ?? { cause, line: { ...line, text: message ?? '' } }), row });
    }
  }
}

/** One traceback, in any of the `--tb` styles. */
export class Report {
  private readonly native = new Traceback();
  private exception: LogLine | undefined;
  private file = '';
  private inError = false;
  private entered = false;
  /** A cause that a line other than the exception's shows. */
  private shown: Failure | undefined;
  private unreachable: LogLine | undefined;
  private lastPlace = '';
  private differences: string[] = [];

  constructor(
    readonly key: string,
    private phase: Phase,
    private readonly title: LogLine,
  ) {}

  read(line: LogLine): void {
    const { text } = line;
    if (text === 'E' || text.startsWith('E  ')) return this.readError(line);
    this.inError = false;
    this.native.read(line);
    if (WORKER_DIED.test(text)) this.shown = { cause: 'crashed', line };
    else if (text.startsWith('async def functions are not natively'))
      this.shown = { cause: 'missing-dependency', line };
    this.lastPlace = (text.includes('.py:') && PLACE.exec(text)?.[1]) || this.lastPlace;
    const entry = this.entered
      ? null
      : /^ {4}(?:async )?def (\w{1,200})\(|^\S{1,500}:\d{1,9}: in (\w{1,200})$/.exec(text);
    if (!entry) return;
    this.entered = true;
    // pytest counts an error in unittest's setUp as a failure of the test.
    if (this.phase === 'clean' && isUnittestFixture(entry[1] ?? entry[2] ?? '')) this.phase = 'setup-error';
  }

  judge(): Failure {
    const { cause, line, details } = this.shown ?? this.ofException() ?? this.native.failure(this.phase, this.title);
    return { cause, line: quote(line), details };
  }

  private ofException(): Failure | undefined {
    const line = this.exception;
    if (!line) return undefined;
    const file = this.file || (this.lastPlace.endsWith('subprocess.py') ? this.lastPlace : '');
    return chainFailure(
      { cause: pythonCause(line.text.slice(1).trim(), this.phase, file), line, details: this.differences },
      this.unreachable,
    );
  }

  /** Each group of `E` lines states one exception, on its first line or after a syntax error's listing. */
  private readError(line: LogLine): void {
    if (this.inError) keepDifference(this.differences, line.text.slice(1));
    if (!this.inError) {
      [this.exception, this.differences] = [line, []];
      this.file = /^E {1,40}File "([^"]{1,1000})", line \d/.exec(line.text)?.[1] ?? '';
    } else if (this.file && /^E {1,40}(?:Syntax|Indentation|Tab)Error\b/.test(line.text)) this.exception = line;
    else if (/^E {1,40}\+ {1,8}where 127 = .{0,2000}\breturncode\b/.test(line.text))
      this.shown = { cause: 'missing-dependency', line };
    if (showsUnreachable(line.text.slice(1).trim())) this.unreachable ??= line;
    this.inError = true;
  }
}

function messageCause(message: string, phase: Phase): FailureCause {
  if (message.startsWith("worker '")) return 'crashed';
  return /^ {0,4}File "/.test(message) ? 'collection-error' : pythonCause(message, phase);
}

/** `tests/a.py::Cart::test_sum[1]` has the title `Cart.test_sum[1]`. */
function titleOf(id: string): string {
  const bracket = id.includes('[') ? id.indexOf('[') : id.length;
  const [file = '', ...names] = id.slice(0, bracket).split('::');
  return (names.length > 0 ? names.join('.') : file) + id.slice(bracket);
}
