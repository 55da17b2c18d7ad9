import type { Call, Change, SandboxFault } from '../../engine/run/change';
import type { ProcessRequest, ProcessResult } from '../process/run-process';
import type { Differences } from './changes/differences';

type FromProcess = 'command' | 'cwd' | 'env' | 'timeoutMs' | 'onOutput' | 'mergeStreams' | 'graceMs';

export interface SandboxCommand extends Pick<ProcessRequest, FromProcess> {
  /** Standard input, which is otherwise empty. */
  readonly input?: Uint8Array;
  /** Keeps the real network. Only the user can ask for this. */
  readonly network?: boolean;
  /** Puts stand-ins for `git push`, `kubectl` and the like on PATH, which fill `calls`. */
  readonly recordCalls?: boolean;
  /**
   * Lets the sandbox mend a fault of its own, such as a folder that could not be renamed, and run the command again
   * from the real state. It is called first, so that the output until then can be forgotten.
   */
  readonly onRepeat?: () => void;
}

export interface SandboxResult extends ProcessResult {
  /** False when the sandbox did not come up. The command never ran then, and `stderrTail` says why. */
  readonly started: boolean;
  /**
   * By real path, sorted. A created folder is followed by every entry in it. A removed or renamed folder is one
   * change, with `entries`. Without a sandbox, only what the command did to the copies is known.
   */
  readonly changes: readonly Change[];
  /** Real paths of files that were opened for writing or put back, and have their old bytes, mode and time. */
  readonly reopened: readonly string[];
  /** A changed file's bytes, until the next run or reset. Absent for what is no file, or cannot be read. */
  readonly contentOf: (change: Change, side: 'before' | 'after') => Uint8Array | undefined;
  /** Attempts to reach the network, or a socket of the real machine. */
  readonly blockedConnections: number;
  readonly calls: readonly Call[];
  /** With any of these, the run may have done less than it really would. */
  readonly faults: readonly SandboxFault[];
  /** False where a fault that the command keeps quiet about would go unseen, since strace is missing. */
  readonly seesHiddenFaults: boolean;
  /** It wrote more than the limit, and was ended. `changes` holds what it had done until then. */
  readonly hitWriteLimit: boolean;
}

/** What a runner knows. Which failures matter depends on the changes, and some of those lie in the stage. */
export interface Outcome extends Omit<SandboxResult, 'changes' | 'reopened' | 'contentOf' | 'faults'> {
  readonly faultsGiven: (changes: readonly Change[]) => SandboxFault[];
}

export const NOTHING_OBSERVED = {
  blockedConnections: 0,
  calls: [],
  faultsGiven: () => [],
  seesHiddenFaults: false,
  hitWriteLimit: false,
} satisfies Partial<Outcome>;

/** Runs commands, one at a time. */
export interface Runner {
  /** Adds what was written outside the stage to `differences`. */
  run(command: SandboxCommand, differences: Differences): Promise<Outcome>;
  /** Tells whether the next run would be spared any of these faults. */
  mend?(faults: readonly SandboxFault[]): boolean;
  /** Ends whatever it keeps between runs. It can run again afterwards. */
  close(): Promise<void>;
}
