export type RunReason =
  | 'usage-error'
  | 'timeout'
  | 'crashed'
  | 'inconsistent'
  | 'clean'
  | 'missing-dependency'
  | 'collection-error'
  | 'setup-error'
  | 'no-tests'
  | 'coverage-gate'
  | 'tests-pass'
  | 'unrecognised';

/** Why one test run is red or green. */
export interface Classification {
  /** `null` when the run cannot be judged. Only `false` supports a finding against a patch. */
  readonly passed: boolean | null;
  readonly reason: RunReason;
  /** `unknown` when no runner is recognised. */
  readonly runner: string;
  /** The runner of each run in the log, in order. */
  readonly runners: readonly string[];
  readonly counts: TestCounts;
  /** The lines that decided it. */
  readonly lines: readonly LogLine[];
  /** Whether the log reports a missed coverage bar, whatever the reason. */
  readonly coverageBarMissed: boolean;
  /** Nothing failed, and every pass is one of `go test` or `prove` without `-v`, which print the same for a skip. */
  readonly skipsHidden?: true;
  /** With `nameTests`: a Go test panicked, which keeps the later ones of its package from running. */
  readonly endsInPanic?: true;
  /** A failure that belongs to no test, such as another step's. A failing test outranks it as the reason. */
  readonly strayError?: LogLine;
  /** The first tests that fail, or with `nameTests` all that the log names. Many runners name only those that fail. */
  readonly tests: readonly TestResult[];
  /** Why the log could not be read, as a sentence. */
  readonly note?: string;
  /** The exit code and the line that gives it, when it was taken from the log. */
  readonly statedExit?: LogLine & { readonly code: number };
}

export interface TestCounts {
  readonly passed: number;
  readonly failed: number;
  readonly errors: number;
  readonly skipped: number;
}

export interface LogLine {
  /** Starts at 1. */
  readonly line: number;
  readonly text: string;
}

/** `clean` is a failure for a code reason; the others say nothing about the code. */
export type FailureCause = 'clean' | 'missing-dependency' | 'collection-error' | 'timeout' | 'crashed' | 'setup-error';

/** Why a runner's own warning shows that a pass may have checked nothing. */
export type Doubt = 'returns-comparison' | 'fails-in-thread' | 'assertions-off';

export type TestOutcome =
  | { readonly outcome: 'passed' | 'passed-on-retry' | 'skipped'; readonly doubt?: Doubt }
  | {
      readonly outcome: 'failed';
      readonly cause: FailureCause;
      /** How it fails, in the log's words. */
      readonly failure?: string;
    };

/** The details beside the outcome are read only with `nameTests`. */
export type TestResult = TestOutcome & {
  readonly id: string;
  /** The first line of its docstring, by which unittest also names it. */
  readonly description?: string;
  /** Each test's own outcome, in order, where several share this id. The worst of them stands for all. */
  readonly namesakes?: readonly TestOutcome[];
  /** The rows of its `subTest` that fail. The label is empty for a failure outside any row. */
  readonly rows?: readonly (TestOutcome & { readonly label: string })[];
};
