/** The request or the configuration is wrong, and the user can mend it. The message is one line that names the cause. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** No program was found to run a collector. */
export class NoInterpreterError extends UsageError {}

/** The question could not be answered. This is neither a pass nor a finding. */
export class UndecidedError extends Error {
  override readonly name = 'UndecidedError';
}

export class CancelledError extends Error {
  override readonly name = 'CancelledError';

  constructor() {
    super('Cancelled.');
  }
}

export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new CancelledError();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
