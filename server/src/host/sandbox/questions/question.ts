import type { Change, SandboxFault } from '../../../engine/run/effects';
import type { CallReader } from '../strace';

/** What is known once a run is over. */
export interface RunEnd {
  readonly changes: readonly Change[];
  /** The highest process id in the sandbox, so a higher one was meant for the real machine. */
  readonly lastProcess: number;
}

/**
 * Watches one run for one kind of question that the sandbox may answer differently from the machine. What it returns
 * compares the answers afterwards.
 */
export type Watcher = (reader: CallReader) => (end: RunEnd) => SandboxFault[];
