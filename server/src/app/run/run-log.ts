import { createHash } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { UndecidedError } from '../../engine/errors';
import { logMasker } from '../../engine/run/log-mask';
import type { Masker } from '../../engine/run/mask/masker';
import { MaskedStream } from '../../engine/run/mask/masked-stream';
import type { Classification } from '../../engine/test-log/classification';
import { LogClassifier, type ClassifierOptions } from '../../engine/test-log/classifier';
import { causeOf } from '../../host/files/paths';
import { temporaryRoot } from '../../host/files/temporary';

export interface FinishedLog {
  readonly classification: Classification;
  readonly logSha256: string;
  readonly maskedSha256: string;
}

/** We may hear that a run read a secret only after it has printed it. */
const HELD_BACK = 1024 * 1024;

/** Keeps, hashes and classifies one run's output. */
export class RunLog {
  private readonly classifier: LogClassifier;
  private readonly hash = createHash('sha256');
  private readonly maskedHash = createHash('sha256');
  private readonly steady = logMasker([temporaryRoot(), tmpdir(), '/var/tmp', '/tmp'].map(asBytes));
  private readonly stream: MaskedStream;
  private failure: unknown;

  constructor(
    private readonly file: string,
    mask: Masker,
    options?: ClassifierOptions,
  ) {
    this.stream = new MaskedStream(mask, (bytes) => this.take(bytes), HELD_BACK);
    this.classifier = new LogClassifier(options);
    this.store(() => writeFileSync(file, ''));
  }

  write(chunk: Buffer): void {
    this.stream.write(chunk);
  }

  async finish(exitCode: number): Promise<FinishedLog> {
    this.stream.end();
    if (this.failure) throw new UndecidedError(`Cannot keep the suite's log in ${tmpdir()}: ${causeOf(this.failure)}.`);
    const classification = await this.classifier.finish(exitCode);
    return { classification, logSha256: this.hash.digest('hex'), maskedSha256: this.maskedHash.digest('hex') };
  }

  private take(bytes: Buffer): void {
    this.classifier.write(bytes);
    this.hash.update(bytes);
    this.maskedHash.update(this.steady(bytes.toString('latin1')), 'latin1');
    this.store(() => appendFileSync(this.file, bytes));
  }

  /** This runs in a stream's listener, where a throw would end the whole process. */
  private store(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.failure ??= error;
    }
  }
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
