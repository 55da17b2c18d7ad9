import { readFileSync } from 'node:fs';
import path from 'node:path';
import { scriptsOfPackage } from '../../engine/fix/package-scripts';
import { parseJson } from '../../engine/ledger/json';
import type { Hindrance } from '../../engine/run/effects';
import { LineScanner, stepNotRun, STOPPED_BY_SURROUNDINGS } from '../../engine/run/error-lines';
import type { Masker } from '../../engine/run/mask/masker';
import { isJudgedElsewhere, type PlannedRun, type RunRecord } from '../../engine/run/plan';
import { endsWithTests, namesTests, type Scripts } from '../../engine/run/test-commands';
import { endedEarly, printed, ranOutOfAnswers, testsUnfinished } from '../../engine/run/unfinished';
import type { Classification } from '../../engine/test-log/classification';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import { statIfPresent } from '../../host/files/paths';

type Ended = Pick<RunRecord, 'command' | 'exitCode' | 'timedOut' | 'stdoutTail' | 'stderrTail' | 'hindrances'>;

const KEPT_OUTPUT_BYTES = 32 * 1024 * 1024;

/** Hears one run's output, and tells afterwards whether the run reached its work. */
export class WorkCheck {
  private scanner: LineScanner;
  private output: Uint8Array[] = [];
  private outputBytes = 0;

  constructor(private readonly run: PlannedRun) {
    this.scanner = scannerFor(run);
  }

  /** For a run that starts again. */
  forget(): void {
    [this.scanner, this.output, this.outputBytes] = [scannerFor(this.run), [], 0];
  }

  /** A test runner's verdict stands at the end of its output, so the start is what goes. */
  hear(chunk: Uint8Array, stream: 'stdout' | 'stderr'): void {
    if (isJudgedElsewhere(this.run)) return;
    this.scanner.write(chunk, stream);
    if (this.run.mayRefuse) return;
    this.output.push(chunk);
    this.outputBytes += chunk.length;
    while (this.outputBytes > KEPT_OUTPUT_BYTES) this.outputBytes -= this.output.shift()?.length ?? 0;
  }

  async judge(record: Ended, mask: Masker): Promise<Pick<RunRecord, 'hindrances' | 'suite'>> {
    const hinderedBy = (hindrance: Hindrance | undefined): Pick<RunRecord, 'hindrances'> => ({
      hindrances: hindrance ? [...record.hindrances, hindrance] : record.hindrances,
    });
    if (isJudgedElsewhere(this.run) || record.timedOut) return hinderedBy(undefined);
    const stopped = ranOutOfAnswers(record) ?? this.errorLine(record, mask);
    if (this.run.mayRefuse) return hinderedBy(stopped);

    const log = await this.testLog(record.exitCode);
    const isLastStep = log !== undefined && endsWithTests(this.run.command, scriptsIn(this.run.cwd));
    const unfinished = log && testsUnfinished(log, record.exitCode, isLastStep);
    if (log && isLastStep && !unfinished && log.passed !== null) {
      // Tests print errors and ask questions on purpose.
      const hindrances = record.hindrances.filter(({ kind }) => kind !== 'prompt' && kind !== 'unfinished');
      return { hindrances, suite: { runner: log.runner, passed: log.passed, reason: log.reason } };
    }
    return hinderedBy(stopped ?? unfinished ?? endedEarly(record));
  }

  /** The scanner may have met only the start of that line. */
  private errorLine({ stderrTail }: Ended, mask: Masker): Hindrance | undefined {
    const seen = this.scanner.line && mask.text(this.scanner.line);
    return seen ? printed(stderrTail.split('\n').find((line) => line.startsWith(seen)) ?? seen) : undefined;
  }

  private async testLog(exitCode: number): Promise<Classification | undefined> {
    const { command } = this.run;
    if (exitCode === 0 && !namesTests(command) && this.scanner.line === undefined) return undefined;
    const { classifyLog } = await import('../test-log/classify');
    const log = await classifyLog({ bytes: Buffer.concat(this.output), exitCode });
    return log.runner === 'unknown' ? undefined : log;
  }
}

function scannerFor({ mayRefuse, command }: PlannedRun): LineScanner {
  return new LineScanner(mayRefuse ? STOPPED_BY_SURROUNDINGS : stepNotRun(command));
}

function scriptsIn(cwd: string): Scripts {
  const textOf = (name: string): string => {
    const file = path.resolve(cwd, name);
    const stats = statIfPresent(file);
    return stats?.isFile() && stats.size <= SMALL_FILE_BYTES ? readFileSync(file, 'utf8') : '';
  };
  const orNothing =
    (read: (name: string) => string | undefined) =>
    (name: string): string | undefined => {
      try {
        return read(name);
      } catch {
        return undefined;
      }
    };
  return {
    shellScript: orNothing((file) => {
      const text = textOf(file);
      return /\.(?:ba)?sh$/.test(file) || /^\uFEFF?#!.*\b(?:ba|da|z)?sh\b/.test(text) ? text : undefined;
    }),
    packageScript: orNothing((name) => {
      const script = scriptsOfPackage(parseJson(textOf('package.json').trim()))[name];
      return typeof script === 'string' ? script : undefined;
    }),
  };
}
