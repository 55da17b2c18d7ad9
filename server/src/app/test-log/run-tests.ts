import { closeSync, openSync, writeFileSync } from 'node:fs';
import { UndecidedError, UsageError } from '../../engine/errors';
import { MaskedStream } from '../../engine/run/mask/masked-stream';
import type { Masker } from '../../engine/run/mask/masker';
import type { Classification } from '../../engine/test-log/classification';
import { LogClassifier } from '../../engine/test-log/classifier';
import { withoutQuietProve } from '../../engine/test-log/commands';
import { causeOf, displayPath } from '../../host/files/paths';
import { runProcess, type ProcessRequest } from '../../host/process/run-process';
import { learnHomeFolder, maskerFor } from '../run/secrets';
import { withSkipsShown } from './go-launcher';
import { isMochaDry } from './mocha-settings';

export interface TestRequest extends Pick<ProcessRequest, 'command' | 'cwd' | 'onStart' | 'signal'> {
  readonly timeoutSeconds?: number | undefined;
  /** A file that gets the output too, with its secrets masked. */
  readonly log?: string | undefined;
  readonly nameTests?: boolean | undefined;
  readonly onOutput: (chunk: Buffer) => void;
}

export interface TestOutcome extends Classification {
  /** As it was run. */
  readonly command: readonly string[];
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly durationMs: number;
}

/** Runs a test command here, with our standard input and no sandbox, and classifies its output as it comes. */
export async function runAndClassify({
  log,
  timeoutSeconds,
  nameTests,
  ...request
}: TestRequest): Promise<TestOutcome> {
  const command = withoutQuietProve(request.command);
  const classifier = new LogClassifier({
    nameTests,
    command,
    mustShowSkips: true,
    isMochaDry: () => isMochaDry(command, request.cwd),
  });
  const mask = maskerFor(request.cwd);
  mask.learnCommand(command);
  const copy = log === undefined ? undefined : new LogFile(log, mask);
  try {
    const { exitCode, timedOut, durationMs } = await withSkipsShown(request, (variables) =>
      runProcess({
        ...request,
        command,
        env: { ...process.env, ...variables },
        input: 'inherit',
        mergeStreams: true,
        timeoutMs: timeoutSeconds === undefined ? undefined : timeoutSeconds * 1000,
        onOutput: (chunk) => {
          request.onOutput(chunk);
          copy?.write(chunk);
          classifier.write(chunk);
        },
      }),
    );
    copy?.finish();
    const outcome = { ...(await classifier.finish(exitCode)), command, exitCode, timedOut, durationMs };
    // Only a run that is not green is quoted.
    if (!outcome.passed) learnHomeFolder(mask);
    return mask.all(outcome, 'code');
  } finally {
    copy?.close();
  }
}

class LogFile {
  private readonly descriptor: number;
  private readonly stream: MaskedStream;
  private failure: unknown;

  constructor(
    private readonly file: string,
    mask: Masker,
  ) {
    learnHomeFolder(mask);
    this.stream = new MaskedStream(mask, (bytes) => this.store(bytes));
    try {
      this.descriptor = openSync(file, 'w');
    } catch (error) {
      throw new UsageError(this.complaint(error));
    }
  }

  write(chunk: Buffer): void {
    this.stream.write(chunk);
  }

  /** This runs in a stream's listener, where a throw would end the tests. */
  private store(chunk: Buffer): void {
    try {
      writeFileSync(this.descriptor, chunk);
    } catch (error) {
      this.failure ??= error;
    }
  }

  finish(): void {
    this.stream.end();
    if (this.failure) throw new UndecidedError(this.complaint(this.failure));
  }

  close(): void {
    this.stream.end();
    closeSync(this.descriptor);
  }

  private complaint(error: unknown): string {
    return `Cannot write the log ${displayPath(this.file)}: ${causeOf(error)}.`;
  }
}
