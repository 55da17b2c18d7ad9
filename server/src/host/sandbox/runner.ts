import type { Sender } from '../../engine/run/causes/acts';
import type { Call, Change, SandboxFault, ServiceRequest } from '../../engine/run/effects';
import type { IsOnlyLock } from '../../engine/run/harmless';
import type { ServiceAccess } from '../../engine/run/plan';
import type { ProcessRequest, ProcessResult } from '../process/run-process';
import type { FileEffects } from './changes/differences';

type FromProcess = 'command' | 'cwd' | 'env' | 'timeoutMs' | 'onOutput' | 'mergeStreams' | 'graceMs';

export interface SandboxCommand extends Pick<ProcessRequest, FromProcess> {
  /** Standard input, which is otherwise empty. */
  readonly input?: Uint8Array;
  readonly services?: ServiceAccess;
  /** Awaited for every write that is held back, even if it is rolled back later, while its sender waits. */
  readonly onHeld?: OnHeld;
  /** Hears of each file that it reads, installed software aside. Only where strace watches. */
  readonly onRead?: (file: string) => void;
  /** Keeps the real network, for a set-up. */
  readonly network?: boolean;
  /** Puts stand-ins for `git push`, `kubectl` and the like on PATH, which fill `calls`. */
  readonly recordCalls?: boolean;
  /** What a step says as it dies before its work. Without them, no step that failed unseen is looked for. */
  readonly stepErrors?: readonly RegExp[];
  /** With it, a script of the project that ends with any other error is a fault, though its caller goes on. */
  readonly okExit?: readonly number[];
  /**
   * Lets the sandbox mend a fault of its own, such as a folder that could not be renamed, and run the command again
   * from the real state. It is called first, so that the output until then can be forgotten.
   */
  readonly onRepeat?: () => void;
  /** Awaited when all stands as the command will find it, also before a repeat. */
  readonly onReady?: () => Promise<void>;
  /** The files that it opens go untraced. */
  readonly isRepeat?: boolean;
  /** A Unix socket where nothing listens is a fault, named or not. */
  readonly needsItsSockets?: boolean;
  /** A seeded folder that this run must find absent. */
  readonly startsWithout?: string;
  /** At or below these, `reopened` also names what was created and removed again. */
  readonly watched?: readonly string[];
}

export type OnHeld = (request: Pick<ServiceRequest, 'service' | 'summary'>, sender: Sender) => void | Promise<void>;

export interface SandboxResult extends ProcessResult, FileEffects {
  /** False when the sandbox did not come up. The command never ran then, and `stderrTail` says why. */
  readonly started: boolean;
  /** What it asked of the network, or of a socket of the real machine. */
  readonly requests: readonly ServiceRequest[];
  /** Credentials that were seen in those requests, for the masker alone. */
  readonly secrets?: readonly string[];
  readonly calls: readonly Call[];
  readonly isOnlyLock?: IsOnlyLock;
  /** With any of these, the run may have done less than it really would. */
  readonly faults: readonly SandboxFault[];
  /** It wrote more than the limit, and was ended. `changes` holds what it had done until then. */
  readonly hitWriteLimit: boolean;
}

/** What a runner knows. Which failures matter depends on the changes. */
export interface Outcome extends Omit<SandboxResult, keyof FileEffects | 'faults'> {
  readonly faultsGiven: (changes: readonly Change[]) => Promise<SandboxFault[]>;
}

export const NOTHING_OBSERVED = {
  requests: [],
  calls: [],
  faultsGiven: () => Promise.resolve([]),
  hitWriteLimit: false,
} satisfies Partial<Outcome>;
