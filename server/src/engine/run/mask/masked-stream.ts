import { Buffer } from 'node:buffer';
import { tracedPasswordsIn } from './file-secrets';
import type { Masker } from './masker';
import { lengthBeforeOpenKey } from './private-keys';

const LONGEST_LINE = 1024 * 1024;

/** Masks a test log in whole lines. Text here is Latin-1, so that every byte survives. */
export class MaskedStream {
  private waiting = '';

  /** The last `heldBack` bytes wait, in case the masker has yet to learn a secret in them. */
  constructor(
    private readonly mask: Masker,
    private readonly onMasked: (bytes: Buffer) => void,
    private readonly heldBack = 0,
  ) {}

  write(chunk: Buffer): void {
    this.waiting += chunk.toString('latin1');
    if (this.waiting.length < 2 * this.heldBack) return;
    const old = this.waiting.slice(0, this.waiting.length - this.heldBack);
    const ready = lengthBeforeOpenKey(old.slice(0, old.lastIndexOf('\n') + 1));
    this.pass(ready === 0 && old.length >= LONGEST_LINE ? old.length : ready);
  }

  end(): void {
    this.pass(this.waiting.length);
  }

  private pass(length: number): void {
    if (length === 0) return;
    const lines = this.waiting.slice(0, length);
    this.waiting = this.waiting.slice(length);
    for (const secret of tracedPasswordsIn(lines)) this.mask.learn(secret);
    this.onMasked(Buffer.from(this.mask.text(lines, 'code'), 'latin1'));
  }
}
