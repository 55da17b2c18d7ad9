import { Buffer } from 'node:buffer';
import { shorten } from '../text/printable';
import type { FailureCause, LogLine, TestCounts, TestResult } from './classification';
import { TestDetails, worse } from './test-details';

/** A reason that ends a whole run, whatever its tests did. */
type Halt = 'usage-error' | 'timeout' | 'crashed';

/** What a log shows besides counts. A `stray-error` belongs to no test, such as an unhandled rejection. */
export type Sign = FailureCause | `run-${Halt}` | 'coverage' | 'stray-error';

/** Where an error was raised, as the cause that it has unless it shows a more telling one. */
export type Phase = Extract<FailureCause, 'clean' | 'collection-error' | 'setup-error'>;

/** One report of a failure. */
export interface Failure {
  readonly cause: FailureCause;
  /** The line that states the error. */
  readonly line: LogLine;
  readonly details?: readonly string[];
  /** The label of a `subTest`'s row. */
  readonly row?: string | undefined;
}

export interface Summary {
  readonly counts: TestCounts;
  readonly lines: readonly LogLine[];
}

export const NO_TESTS: TestCounts = { passed: 0, failed: 0, errors: 0, skipped: 0 };

/** Readers see no more of a line than this. */
export const LONGEST_READ = 4096;

/** Without `nameTests`, no more tests than this are remembered. */
export const MOST_REMEMBERED = 200;

const MOST_LINES = 3;
const LONGEST_QUOTE = 300;

/** What one run of one runner showed. Its size is bounded unless it names every test. */
export class ReportedRun {
  lastLine: number;
  /** The runner announced itself beyond doubt, so a missing summary means that it died. */
  announced = false;
  /** TAP and JSON may repeat a run that its runner also reports in its own words. */
  format: 'own' | 'tap' | 'json' = 'own';
  summary: Summary | undefined;
  /** The test that had begun and had no result when the output ended. */
  runningTest: string | undefined;
  /** How many of the summary's passes the runner would print for a skip too. */
  possibleSkips = 0;
  endsInPanic = false;
  readonly signs = new Map<Sign, LogLine[]>();
  readonly tests = new Map<string, TestResult>();
  /** Filled only with `nameTests`. */
  readonly details = new TestDetails();

  constructor(
    readonly runner: string,
    readonly opening: LogLine,
    readonly nameTests: boolean,
  ) {
    this.lastLine = opening.line;
  }

  /** Nothing but a summary, which is easily printed by something else. */
  get isBareSummary(): boolean {
    const lines = this.summary?.lines ?? [];
    const isAll = lines[0]?.line === this.opening.line && lines.at(-1)?.line === this.lastLine;
    return isAll && this.signs.size === 0 && !this.announced;
  }

  get skipsHidden(): boolean {
    const { passed, failed, errors } = this.summary?.counts ?? NO_TESTS;
    return passed > 0 && passed === this.possibleSkips && failed + errors === 0;
  }

  conclude(counts: Partial<TestCounts>, ...lines: LogLine[]): void {
    this.summary = { counts: { ...NO_TESTS, ...counts }, lines: lines.slice(-MOST_LINES).map(quote) };
  }

  /** For a runner that prints a summary for each package or binary. */
  addToSummary(counts: Partial<TestCounts>, ...lines: LogLine[]): void {
    const { counts: earlier = NO_TESTS, lines: quoted = [] } = this.summary ?? {};
    this.summary = {
      counts: addCounts(earlier, { ...NO_TESTS, ...counts }),
      lines: [...quoted, ...lines.map(quote)].slice(-MOST_LINES),
    };
  }

  /** A test that the summary counts as passed checked nothing. */
  discountPass(id?: string): void {
    if (this.summary?.counts.passed) this.addToSummary({ passed: -1, skipped: 1 });
    if (id !== undefined) this.name(id, 'skipped');
  }

  discountAllPasses(): void {
    const passed = this.summary?.counts.passed;
    if (passed) this.addToSummary({ passed: -passed, skipped: passed });
    for (const id of this.tests.keys()) this.name(id, 'skipped');
  }

  /** The runner gave up without a summary, and said why. */
  abort(sign: Sign, line: LogLine): void {
    this.mark(sign, line);
    this.addToSummary({ errors: this.summary?.counts.errors ? 0 : 1 });
  }

  mark(sign: Sign, line: LogLine): void {
    const lines = this.signs.get(sign) ?? [];
    if (lines.length < MOST_LINES && lines.at(-1)?.line !== line.line) this.signs.set(sign, [...lines, quote(line)]);
  }

  name(id: string, outcome: 'passed' | 'passed-on-retry' | 'skipped'): void {
    if (this.nameTests) this.record({ id, outcome });
  }

  /** For a runner that lists each test once and in order, which tells those apart that share a title. */
  list(id: string, outcome: 'passed' | 'passed-on-retry' | 'skipped' | 'failed'): void {
    if (!this.nameTests) return;
    this.details.list(detach(trimTitles(id)), outcome);
    if (outcome !== 'failed') this.record({ id, outcome });
  }

  /** Where the line only says that the test failed, and not how. */
  fail(id: string, cause: FailureCause, line: LogLine): void {
    this.mark(cause, line);
    this.record({ id, outcome: 'failed', cause });
  }

  report(id: string, failure: Failure): void {
    this.fail(id, failure.cause, failure.line);
    this.describeFailure(id, failure);
  }

  describeFailure(id: string, { cause, line, details = [], row }: Failure): void {
    if (!this.nameTests) return;
    const failure = detach([line.text, ...details].map((text) => shorten(text.trim(), LONGEST_QUOTE)).join('\n'));
    this.details.report(detach(trimTitles(id)), { outcome: 'failed', cause, failure }, row && detach(row));
  }

  /** Of two results under one id the worse stands, so that a namesake cannot hide a failure. */
  record(result: TestResult): void {
    const trimmed = trimTitles(result.id);
    const earlier = this.tests.get(trimmed);
    if (earlier ? !worse(result, earlier) : !this.hasRoom(this.tests.size)) return;
    const id = detach(trimmed);
    this.tests.set(id, { ...result, id });
  }

  /** Whether a collection of this size may take one more test. */
  hasRoom(size: number): boolean {
    return this.nameTests || size < MOST_REMEMBERED;
  }

  absorb(other: ReportedRun): void {
    this.lastLine = Math.max(this.lastLine, other.lastLine);
    this.possibleSkips += other.possibleSkips;
    this.endsInPanic ||= other.endsInPanic;
    if (other.summary) this.addToSummary(other.summary.counts, ...other.summary.lines);
    else this.mark('run-crashed', other.opening);
    for (const [sign, lines] of other.signs) for (const line of lines) this.mark(sign, line);
    for (const result of other.tests.values()) this.record(result);
    this.details.absorb(other.details);
  }
}

/** Reads counts such as "2 passed" out of a summary, under the names that the runner gives them. */
export function tally(text: string): (...words: string[]) => number {
  const found = [...text.matchAll(/\b(\d{1,9}) ([a-z]{1,12}(?: fail\b)?)/g)];
  return (...words) => found.reduce((sum, [, count, word = '']) => sum + (words.includes(word) ? Number(count) : 0), 0);
}

export function quote({ line, text }: LogLine): LogLine {
  return { line, text: detach(shorten(text, LONGEST_QUOTE)) };
}

/** A slice of a string keeps the whole chunk alive that it was cut from. A copy does not. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}

function addCounts(a: TestCounts, b: TestCounts): TestCounts {
  return {
    passed: a.passed + b.passed,
    failed: a.failed + b.failed,
    errors: a.errors + b.errors,
    skipped: a.skipped + b.skipped,
  };
}

/** A runner keeps the spaces round a title in one place, and drops them in another. */
function trimTitles(id: string): string {
  if (!id.includes('  ')) return id.trim();
  return id
    .split(' > ')
    .map((title) => title.trim())
    .join(' > ');
}
