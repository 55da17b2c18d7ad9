import { createHash } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { UndecidedError } from '../../engine/errors';
import { logMasker } from '../../engine/run/log-mask';
import type { Masker } from '../../engine/run/mask/masker';
import { lengthBeforeOpenKey } from '../../engine/run/mask/private-keys';
import type { Classification } from '../../engine/test-log/classification';
import { LogClassifier } from '../../engine/test-log/classifier';
import { causeOf } from '../../host/files/paths';
import { temporaryRoot } from '../../host/files/temporary';

export interface FinishedLog {
  readonly classification: Classification;
  readonly logSha256: string;
  readonly maskedSha256: string;
}

/** We may hear that a run read a secret only after it has printed it. */
const HELD_BACK = 1024 * 1024;

/** Keeps, hashes and classifies one run's output. Text here is Latin-1, so that every byte survives. */
export class RunLog {
  private readonly classifier: LogClassifier;
  private readonly hash = createHash('sha256');
  private readonly maskedHash = createHash('sha256');
  private readonly steady = logMasker([temporaryRoot(), tmpdir(), '/var/tmp', '/tmp'].map(asBytes));
  private waiting = '';
  private failure: unknown;

  constructor(
    private readonly file: string,
    private readonly mask: Masker,
    command?: readonly string[],
  ) {
    this.classifier = new LogClassifier({ command });
    this.store(() => writeFileSync(file, ''));
  }

  write(chunk: Buffer): void {
    this.waiting += chunk.toString('latin1');
    if (this.waiting.length < 2 * HELD_BACK) return;
    const lineEnd = this.waiting.lastIndexOf('\n', this.waiting.length - HELD_BACK) + 1;
    const ready = lengthBeforeOpenKey(this.waiting.slice(0, lineEnd || HELD_BACK)) || HELD_BACK;
    this.take(this.waiting.slice(0, ready));
    this.waiting = this.waiting.slice(ready);
  }

  async finish(exitCode: number): Promise<FinishedLog> {
    this.take(this.waiting);
    if (this.failure) throw new UndecidedError(`Cannot keep the suite's log in ${tmpdir()}: ${causeOf(this.failure)}.`);
    const classification = await this.classifier.finish(exitCode);
    return { classification, logSha256: this.hash.digest('hex'), maskedSha256: this.maskedHash.digest('hex') };
  }

  private take(lines: string): void {
    const kept = this.mask.text(lines, 'code');
    const bytes = Buffer.from(kept, 'latin1');
    this.classifier.write(bytes);
    this.hash.update(bytes);
    this.maskedHash.update(this.steady(kept), 'latin1');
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
