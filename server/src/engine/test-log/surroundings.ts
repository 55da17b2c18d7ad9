import { anyOf } from '../text/matches';
import type { LogLine } from './classification';
import { quote, type ReportedRun } from './reported-run';
import { StatedExits, type StatedExit } from './stated-exits';

/** A line that tells of a failure, from the surest kind to the least. */
export interface Complaint {
  readonly kind: 'failed-tests' | 'failure' | 'mention';
  readonly line: LogLine;
}

/** The summaries that runners which have no reader print when tests fail. */
const FAILED_TESTS = anyOf([
  /^\d{1,9} (?:examples?|specs?|tests?|runs), .{0,60}\b[1-9]\d{0,8} (?:failures?|errors?)\b/, // RSpec, Jasmine, ExUnit, Minitest
  /^(?:\[\w{1,8}\] )?Tests(?: run)?: \d{1,9}, .{0,60}\b(?:Failures|Errors): [1-9]/, // Maven, PHPUnit
  /^\d{1,9} tests? completed, [1-9]\d{0,8} failed|^Failed! {1,4}- Failed: {1,8}[1-9]/, // Gradle, dotnet
  /^ {1,2}[1-9]\d{0,8} (?:tests? failed|fail)$|^FAILED \| \d{1,9} passed/, // AVA, Bun, Deno
  /^\[ {2}FAILED {2}\] \d{1,9} tests?, |^(?:\[doctest\] )?test cases: .{0,60}\| {1,8}[1-9]\d{0,8} failed/, // GoogleTest, Catch2
  /^# (?:FAIL|ERROR): {1,4}[1-9]|^Fail: {1,30}[1-9]/, // Automake, Meson
  /^ {0,8}Summary \[.{1,20}\] .{1,60} run: .{0,60}\b[1-9]\d{0,8} failed/, // nextest
  /\bExecuted \d{1,9} (?:of \d{1,9} \([1-9]\d{0,8} FAILED|tests?, with [1-9]\d{0,8} failure)/, // Karma, XCTest
  /^\d{1,9} scenarios? \([1-9]\d{0,8} failed|: Some tests failed\.$|\b[1-9]\d{0,8} of \d{1,9} failed \(/, // Cucumber, Dart, Cypress
]);
const FAILURE = anyOf([
  /\bFAIL(?:ED|URES?)?\b(?!:? {1,8}0)|^\s{0,8}(?:not ok\b|[✖✘✗❌]|Traceback \(most|\w{0,20}AssertionError|panic: )/,
  /\b[1-9]\d{0,8} (?:\w{1,12} )?(?:failed|failing|failures?|errors?|problems?)\b|\b[Tt]ests? failed\b/,
  /^\S{1,300}:\d{1,9}(?::\d{1,9})?: (?:error\b|[A-Z]{1,3}\d{3} )|\berror TS\d|^[Ww]ould reformat|: (?:command )?not found$/,
]);
const MENTION =
  /(?<![\w/.-]|\b(?:0|no) )(?:fail(?:s|ed|ing|ures?)?|errors?|fatal|differ|mismatch)(?![\w/-]|\.\w|:? {1,8}0)/i;
/** What coverage tools say, and how launchers pass on the failure of the command that they ran. */
const SECOND_HAND = anyOf([
  /[Cc]overage|Uncovered|\bnpm (?:ERR!|error)|ELIFECYCLE|ERR_PNPM_RECURSIVE|^Failed(?::|$| tasks:)|^nox > /,
  /^\S{1,200}: (?:FAIL \S{1,3} in |exit \d)|^FAIL \S{1,3} in |: commands failed$|^Warning: command "|\bexited \(\d/,
  /^g?make\b.{0,200}not remade because|^ERROR: Job failed|^Finished: FAILURE|did not complete successfully/,
]);
/** A count of tests, or a line of words at the margin: a program that prints these has not died. */
const SIGN_OF_LIFE =
  /\b\d{1,9} (?:tests?|specs?|checks?|pass(?:ed)?|fail(?:ed|ures?)?)\b|^(?!Node\.js v)[A-Za-z]{1,30}(?:[ :].*[A-Za-z\d.!)]|[.!]?)$/;
const MOST_KEPT = 400;

/** What a log shows around the runs that are read: how launchers say that they ended, and what else failed. */
export class Surroundings {
  lastSignOfLife = 0;
  private readonly exits = new StatedExits();
  private readonly complaints: Complaint[] = [];
  private lastExitLine = 0;

  /** A line whose label is in doubt comes twice: without it, and then with it. */
  read(line: LogLine, isInRun: boolean, isLabelled: boolean): void {
    if (line.line === this.lastExitLine) return;
    if (this.exits.read(line, isLabelled)) this.lastExitLine = line.line;
    const isExplained = line.line === this.lastExitLine;
    if (this.complaints.at(-1)?.line.line === line.line && (isInRun || isExplained || SECOND_HAND.test(line.text)))
      this.complaints.pop();
    if (isInRun || isExplained) return;
    const kind = kindOf(line.text);
    if (kind === 'failed-tests' || (!kind && SIGN_OF_LIFE.test(line.text) && !SECOND_HAND.test(line.text)))
      this.lastSignOfLife = line.line;
    if (!kind) return;
    if (this.complaints.length >= MOST_KEPT) this.complaints.splice(MOST_KEPT / 2, 1);
    this.complaints.push({ kind, line: quote(line) });
  }

  /** A test can print any of these lines, so only those outside the finished runs count. */
  around(runs: readonly ReportedRun[]): { exits: StatedExit[]; complaints: Complaint[] } {
    const spans = runs.filter((run) => run.summary && run.runner !== 'tox');
    const isOutside = ({ line: { line } }: StatedExit | Complaint): boolean =>
      !spans.some((run) => run.opening.line <= line && line <= run.lastLine);
    // Tasks that run at once end in the middle of each other.
    const exits = this.exits.all.filter((exit) => isOutside(exit) || exit.launcher.name === 'concurrently');
    return { exits, complaints: this.complaints.filter(isOutside) };
  }
}

function kindOf(text: string): Complaint['kind'] | undefined {
  if (!/fail|error|not |[✖✘✗❌]|Traceback|panic|reformat|fatal|differ|mismatch|\d: [A-Z]/i.test(text)) return undefined;
  if (FAILED_TESTS.test(text)) return 'failed-tests';
  if (SECOND_HAND.test(text)) return undefined;
  return FAILURE.test(text) ? 'failure' : MENTION.test(text) ? 'mention' : undefined;
}
