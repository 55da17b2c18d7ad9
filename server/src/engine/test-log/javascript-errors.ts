import type { FailureCause, LogLine } from './classification';
import { keepDifference } from './differences';
import { machineCause, showsUnreachable } from './machine-errors';
import { detach, quote, type Failure, type Phase, type ReportedRun } from './reported-run';

const ERROR_NAME = /^(?:Uncaught )?\[?\w{0,40}Error(?: \[\w{1,60}\])?: /;
const UNRESOLVED =
  /^(?:Cannot find (?:module|package|dependency) |Failed to resolve (?:import|entry for package) |Failed to load url )['"]?([^'"\s]{1,500})/;
const OWN_FILE = /^(?:[./~#\\]|@\/|src\/|[A-Za-z]:[\\/]|file:)/;
const TIMEOUT =
  /^(?:thrown: "Exceeded timeout of|:? ?Timeout - Async callback|(?:Test|Hook) timed out in \d|Timeout of \d{1,9}ms exceeded|'?test timed out after \d|Test timeout of \d{1,9}ms exceeded|"\w{1,12}" hook timeout of \d|Tearing down .{1,200} exceeded the test timeout)/;
const CRASH =
  /^(?:A jest worker process|Jest worker (?:encountered|ran out)|Call retries were exceeded|process\.exit unexpectedly called|Worker exited unexpectedly|[Ww]orker process exited unexpectedly|Worker terminated due to|'?Promise resolution is still pending)/;
const NOT_LOADED =
  /^(?:Jest encountered an unexpected token|The requested module |Failed to parse source|Transform failed|Parse failure|require\(\) of ES Module|Must use import to load|Cannot use import statement)/;
const ASSERTION = /^(?:\w{0,20}AssertionError|(?:Error: )?expect\(|assert[.(])/;

const CODE_LINE = /^ {0,20}(?:> {0,8})?\d{1,7} ?\|(.*)/;
const CARET_LINE = /^ {0,20}\|[ \t]*\^/;
const STACK_LINE = /^(?:at |❯ )?(?:[^(]{1,200} \()?\S{1,500}:\d{1,7}:\d{1,7}\)?(?: \{)?$/;
const OPENER = /(?:^|[\s;{])(?:(?:test\.)?((?:before|after)(?:All|Each)?)\(|(?:it|test)[.(](?!step\b))|^\s*[\]`]\)?\(/g;
const SETUP_FILE =
  /(?:^|[ (/\\])(?:(?:jest|vitest|tests?)[.-]setup|setup(?:-?[tT]ests?|-?[jJ]est|[eE]nv)?)\.[cm]?[jt]sx?:\d/;

const MOST_DETAILS = 8;

/** Judges the first line of an error's message. */
export function javaScriptCause(statement: string, phase: Phase): FailureCause {
  if (showsUnreachable(statement)) return 'setup-error';
  if (ASSERTION.test(statement)) return phase;
  const message = statement.replace(ERROR_NAME, '');
  const specifier = UNRESOLVED.exec(message)?.[1];
  if (specifier)
    return OWN_FILE.test(specifier) && !specifier.includes('node_modules') ? 'collection-error' : 'missing-dependency';
  if (TIMEOUT.test(message)) return 'timeout';
  if (CRASH.test(message)) return 'crashed';
  const ofMachine = machineCause(message);
  if (ofMachine) return ofMachine;
  return NOT_LOADED.test(message) || /^SyntaxError: \S{1,500}\.[cm]?[jt]sx?: /.test(statement)
    ? 'collection-error'
    : phase;
}

/** An error as a JavaScript runner prints it: a message, perhaps a source listing, and a stack. */
export class JavaScriptError {
  statement: LogLine | undefined;
  /** What the listing or the stack shows the error to come from. */
  private origin: 'hook' | 'test' | 'loader' | undefined;
  private listing: string[] | undefined = [];
  private outermostFrame = '';
  /** What a child process said, on the lines after `Command failed`. */
  private ofChild: FailureCause | undefined;
  /** A later line that shows a service to be down, such as the error's cause. */
  private unreachable: LogLine | undefined;
  /** The message's further lines, which hold the values that an assertion compared. */
  private readonly details: string[] = [];
  private isInMessage = true;

  constructor(
    readonly title: LogLine,
    public phase: Phase,
    /** Where the test begins, for a runner that says so. */
    private readonly test?: { readonly file: string; readonly line: number },
  ) {}

  /** The same for errors that one piece of code raised, where it is not known to be a test. */
  get signature(): string | undefined {
    const statement = this.statement?.text.trim() ?? '';
    const mayBeHook =
      this.origin === undefined && /^$|test|spec|setup/i.test(this.outermostFrame) && !ASSERTION.test(statement);
    return mayBeHook ? `${this.outermostFrame} ${statement}` : undefined;
  }

  get failure(): Failure {
    const line = this.unreachable ?? this.statement ?? this.title;
    return { cause: this.cause, line, details: this.unreachable ? [] : this.details };
  }

  get cause(): FailureCause {
    if (this.unreachable) return 'setup-error';
    const phases = { hook: 'setup-error', loader: 'collection-error', test: this.phase } as const;
    const statement = this.statement?.text.trim() ?? '';
    const origin = this.origin ?? (this.startsOutsideTest && !ASSERTION.test(statement) ? 'hook' : 'test');
    return (
      this.ofChild ??
      javaScriptCause(statement, this.phase === 'collection-error' && !this.origin ? this.phase : phases[origin])
    );
  }

  /** The stack starts in a set-up file, or above the test in its own file. */
  private get startsOutsideTest(): boolean {
    const { outermostFrame, test } = this;
    const line =
      test && outermostFrame.includes(`${test.file}:`) ? /:(\d+):\d+\)?$/.exec(outermostFrame)?.[1] : undefined;
    return SETUP_FILE.test(outermostFrame) || Number(line) < (test?.line ?? 0);
  }

  read(line: LogLine): void {
    if (!this.statement) {
      this.statement = line;
      return;
    }
    const code = CODE_LINE.exec(line.text)?.[1];
    if (code === undefined) this.readMessage(line, this.statement.text.trim());
    else this.isInMessage = false;
    if (code !== undefined) this.listing &&= [...this.listing.slice(-8), code];
    else if (this.listing && CARET_LINE.test(line.text)) {
      this.origin ??= enclosingCall(this.listing, line.text.indexOf('^') - line.text.indexOf('|'));
      this.listing = undefined;
    } else {
      this.readFrame(line.text.trim());
      if (this.statement.text.includes('Command failed')) this.ofChild ??= machineCause(line.text.trim());
    }
  }

  private readMessage(line: LogLine, statement: string): void {
    const text = line.text.trim();
    if (showsUnreachable(text, statement) && !showsUnreachable(statement.replace('fetch failed', '')))
      this.unreachable ??= line;
    this.isInMessage &&= !STACK_LINE.test(text) && !/^(?:at |❯ |⎯)/.test(text);
    if (!this.isInMessage) return;
    if (this.details.length < MOST_DETAILS) this.details.push(text);
    else keepDifference(this.details, text);
  }

  private readFrame(frame: string): void {
    if (!STACK_LINE.test(frame)) return;
    if (/\b(?:TestHook\.run|_callCircusHook|callSuiteHook)/.test(frame)) this.origin ??= 'hook';
    else if (/\b(?:wrapSafe|compileSourceTextModule) /.test(frame)) this.origin ??= 'loader';
    else if (/\b(?:Test\.run|_callCircusTest)/.test(frame)) this.origin ??= 'test';
    else if (/\bSuite\.runInAsyncScope/.test(frame)) this.origin ??= 'loader';
    else if (!/node_modules|node:/.test(frame)) this.outermostFrame = frame;
  }
}

/** Jest and Vitest blame a hook's error on each test. One error from one place in several tests gives it away. */
export class JavaScriptFailures {
  private readonly alike = new Map<string, { readonly ids: Set<string>; readonly failure: Failure }>();

  add(run: ReportedRun, ids: readonly string[], error: JavaScriptError): void {
    const { failure, signature } = error;
    if (
      failure.cause !== 'clean' ||
      signature === undefined ||
      !(this.alike.has(signature) || run.hasRoom(this.alike.size))
    ) {
      for (const id of ids) run.report(id, failure);
      return;
    }
    const group = this.alike.get(signature) ?? {
      ids: new Set(),
      failure: { cause: failure.cause, line: quote(failure.line) },
    };
    for (const id of ids) if (run.hasRoom(group.ids.size)) group.ids.add(detach(id));
    this.alike.set(detach(signature), group);
  }

  settle(run: ReportedRun): void {
    for (const { ids, failure } of this.alike.values()) {
      for (const id of ids) run.report(id, { ...failure, cause: ids.size > 1 ? 'setup-error' : 'clean' });
    }
    this.alike.clear();
  }
}

/** Walks up from the last line of a listing through the lines that enclose it. The error is at `column` of that line. */
function enclosingCall(listing: readonly string[], column: number): 'hook' | 'test' | undefined {
  let depth = Infinity;
  for (const code of listing.toReversed()) {
    const indent = code.search(/\S/);
    if (indent < 0 || indent >= depth) continue;
    const opener = [...code.matchAll(OPENER)].findLast(({ index }) => depth < Infinity || index < column);
    depth = indent;
    if (opener) return opener[1] ? 'hook' : 'test';
  }
  return undefined;
}
