import type { Gap } from '../../syntax/gap';
import type { Block, Command } from '../../syntax/shell/program/ast';
import type { ShellSource } from '../../syntax/shell/source';
import type { Span } from '../../../text/span';

/** What a file does with its test runners' exit codes. */
export interface GateUse {
  readonly verdicts: readonly { readonly span: Span; readonly run: TestRun }[];
  /** Runs whose hidden status is used. */
  readonly masked: readonly TestRun[];
  /** Set when calls were left unread. */
  readonly gap?: Gap;
}

export interface TestRun {
  readonly span: Span;
  /** Such as `pytest` or `go test`. */
  readonly runner: string;
  /** Set when the status is that of a later command in a pipeline: its name, or empty. */
  readonly maskedBy?: string;
  /** That pipeline, when it is written out in the source itself. */
  readonly pipe?: MaskingPipe | undefined;
  /** The run is `gateproof run`'s, so its exit code is a verdict already. */
  readonly isJudged?: boolean;
  /** The tests ran in an earlier step of a workflow, and `span` is where this step reads their exit code. */
  readonly isEarlierStep?: boolean;
}

export interface MaskingPipe {
  readonly source: ShellSource;
  readonly stages: Block;
  /** The stage that runs the tests. */
  readonly tests: Command;
  /** That stage starts the runner itself, and no function or gate does. */
  readonly isProgram: boolean;
}

/** Collects each place once, however often a helper is followed. */
export class Uses {
  private readonly verdicts = new Map<number, GateUse['verdicts'][number]>();
  private readonly masked = new Map<number, TestRun>();
  private gap: Gap | undefined;

  /** A masked status is not the runner's, so it is reported as masked and never as a verdict. */
  addVerdict({ start, end }: Span, run: TestRun): void {
    if (run.maskedBy === undefined && !run.isJudged && !this.verdicts.has(start))
      this.verdicts.set(start, { span: { start, end }, run });
  }

  addStatusUse(run: TestRun): void {
    if (run.maskedBy !== undefined) this.masked.set(run.span.start, run);
  }

  giveUpAt({ start }: Span): void {
    this.gap ??= { offset: start, why: 'it makes too many calls to follow', isLimit: true };
  }

  get all(): GateUse {
    return { verdicts: [...this.verdicts.values()], masked: [...this.masked.values()], gap: this.gap };
  }
}
