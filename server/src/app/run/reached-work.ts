import type { Hindrance } from '../../engine/run/effects';
import { LineScanner, printedErrors } from '../../engine/run/error-lines';
import type { Masker } from '../../engine/run/mask/masker';
import { isJudgedElsewhere, type PlannedRun, type ReadContents, type RunRecord } from '../../engine/run/plan';
import { loggedBy } from '../../engine/run/logs';
import { namesTests } from '../../engine/run/test-commands';
import { endedEarly, printed, ranOutOfAnswers, reportedCrash, testsUnfinished } from '../../engine/run/unfinished';
import type { Classification } from '../../engine/test-log/classification';
import { readerIn } from '../test-log/folder-reader';

type Ended = Pick<
  RunRecord,
  'command' | 'exitCode' | 'timedOut' | 'stdoutTail' | 'stderrTail' | 'hindrances' | 'changes' | 'harmless'
>;

const KEPT_OUTPUT_BYTES = 32 * 1024 * 1024;
const OF_STEPS: readonly Hindrance['kind'][] = ['unfinished', 'step-failed'];

/** Hears one run's output, and tells afterwards whether the run reached its work. */
export class WorkCheck {
  private scanner: LineScanner;
  private output: Uint8Array[] = [];
  private outputBytes = 0;

  constructor(private readonly run: PlannedRun) {
    this.scanner = new LineScanner(printedErrors(run));
  }

  /** For a run that starts again. */
  forget(): void {
    [this.scanner, this.output, this.outputBytes] = [new LineScanner(printedErrors(this.run)), [], 0];
  }

  /** A test runner's verdict stands at the end of its output, so the start is what goes. */
  hear(chunk: Uint8Array, stream: 'stdout' | 'stderr'): void {
    if (isJudgedElsewhere(this.run)) return;
    this.scanner.write(chunk, stream);
    if (mayFail(this.run)) return;
    this.output.push(chunk);
    this.outputBytes += chunk.length;
    while (this.outputBytes > KEPT_OUTPUT_BYTES) this.outputBytes -= this.output.shift()?.length ?? 0;
  }

  async judge(record: Ended, contents: ReadContents, mask: Masker): Promise<Pick<RunRecord, 'hindrances' | 'suite'>> {
    // The run's own words say more than the sandbox's, which may be about the same step.
    const hinderedBy = (hindrance: Hindrance | undefined): Pick<RunRecord, 'hindrances'> => ({
      hindrances: record.hindrances
        .filter(({ kind }) => !OF_STEPS.includes(kind) || this.scanner.line === undefined)
        .concat(hindrance ?? []),
    });
    if (isJudgedElsewhere(this.run) || record.timedOut) return hinderedBy(undefined);
    const stopped = ranOutOfAnswers(record) ?? this.errorLine(record, mask);
    if (mayFail(this.run)) return hinderedBy(stopped);

    const logs = loggedBy(record, contents).filter((text) => !holdsTestLog(text));
    const crash = reportedCrash([record.stderrTail, ...logs].join('\n'));
    const log = await this.testLog(record.exitCode, crash !== undefined);
    const isLastStep = log !== undefined && (await isLastStepTests(this.run));
    const unfinished = log && testsUnfinished(log, record.exitCode, isLastStep);
    if (log && isLastStep && !unfinished && log.passed !== null) {
      // Tests print errors and ask questions on purpose.
      const hindrances = record.hindrances.filter(({ kind }) => kind !== 'prompt' && !OF_STEPS.includes(kind));
      return { hindrances, suite: { runner: log.runner, passed: log.passed, reason: log.reason } };
    }
    if (log?.reason === 'no-tests' && unfinished) return hinderedBy(unfinished);
    return hinderedBy(stopped ?? unfinished ?? endedEarly(record) ?? (log ? undefined : crash));
  }

  /** The scanner may have met only the start of that line. */
  private errorLine({ stderrTail }: Ended, mask: Masker): Hindrance | undefined {
    const seen = this.scanner.line && mask.text(this.scanner.line);
    return seen ? printed(stderrTail.split('\n').find((line) => line.startsWith(seen)) ?? seen) : undefined;
  }

  private async testLog(exitCode: number, showsStack: boolean): Promise<Classification | undefined> {
    const { command } = this.run;
    if (exitCode === 0 && !showsStack && !namesTests(command) && this.scanner.line === undefined) return undefined;
    const { classifyLog } = await import('../test-log/classify');
    const log = await classifyLog({ bytes: Buffer.concat(this.output), exitCode });
    return log.runner === 'unknown' ? undefined : log;
  }
}

/** A failed test has a stack too. */
function holdsTestLog(text: string): boolean {
  return /^Ran \d+ tests? in |\b\d+ (?:failed|failing)\b/m.test(text);
}

/** Its plan judges how it ended. */
function mayFail({ mayRefuse, replayedLog }: PlannedRun): boolean {
  return mayRefuse === true || replayedLog !== undefined;
}

async function isLastStepTests({ command, cwd }: PlannedRun): Promise<boolean> {
  // Most runs print no test log, and are spared loading the shell parser.
  const { endsWithTests } = await import('../../engine/run/command-steps');
  const read = readerIn(cwd);
  return endsWithTests(command, (name) => Promise.resolve(read(name)));
}
