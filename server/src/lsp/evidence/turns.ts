import { setImmediate as nextTurn } from 'node:timers/promises';
import { describeFailure } from '../../app/errors';

/** Readings take turns, so that an older one can never replace a newer one. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly log: (message: string) => void) {}

  take<Value>(read: () => Promise<Value>): Promise<Value> {
    // The pause lets the answer to the previous reading leave before anything that this one announces.
    const result = this.last.then(() => nextTurn()).then(read);
    this.last = result.catch(() => undefined);
    return result;
  }

  /** For a reading that no request waits for. */
  logging(read: () => Promise<void>): Promise<void> {
    return this.take(read).catch((error: unknown) => this.log(describeFailure(error).message));
  }
}
