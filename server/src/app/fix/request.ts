import type { FixPredicate } from '../../engine/ledger/receipt/fix-statement';
import type { ServiceAccess } from '../../engine/run/plan';
import type { Ledger } from '../../host/ledger/layout';
import type { WrittenReceipt } from '../ledger/record';

export const DEFAULT_REPEAT = 3;
export const DEFAULT_TIMEOUT_SECONDS = 1800;

export interface VerifyFixRequest {
  /** Anywhere in the repository. The command runs in the same folder of each checkout. */
  readonly cwd: string;
  /** Default: `HEAD`. */
  readonly parent?: string;
  /** The patch is this revision, or else `patch`, or else the working tree with its untracked files. */
  readonly patched?: string;
  /** A diff against the parent. */
  readonly patch?: Buffer;
  /** A diff against the parent with the tests that judge the claim. They replace the patch's and the parent's. */
  readonly testPatch?: Buffer;
  /** What the receipt is called, in place of the two revisions. */
  readonly title?: string;
  readonly command: readonly string[];
  /** The tests that the patch claims to fix. Default: those that it adds or changes, or else all that fail. */
  readonly targets?: readonly string[];
  /** The targets are a benchmark's FAIL_TO_PASS. */
  readonly targetsAreListed?: boolean;
  /** Tests that must pass with the patch. */
  readonly guards?: readonly string[];
  /** Globs for the test files, in place of the usual names. */
  readonly tests?: readonly string[];
  /** Globs for files that are code, though they look like tests or their harness. */
  readonly code?: readonly string[];
  /** A shell command that prepares each checkout. */
  readonly setup?: string;
  /** For each run, and each setup. */
  readonly timeoutSeconds?: number;
  /** How often each side runs before `verified`. `falsified` always takes three runs of the patch. */
  readonly repeat?: number;
  /** A revision that is known to fix the fault. */
  readonly reference?: string;
  /** The `env_sha256` that the parent's run must have. */
  readonly environment?: string;
  /** The JUnit XML that the command writes: a file, a folder or a glob, from the working folder. */
  readonly junit?: string;
  /** `false` skips the runs that tell which hunks the targets need. */
  readonly hunks?: boolean;
  /** `false` runs everything on the real machine. Only the user can say so: no project file does. */
  readonly isolate?: boolean;
  readonly services?: ServiceAccess;
  /** As `--ledger` and `--key` name them. */
  readonly ledger?: string;
  readonly key?: string;
  readonly signal?: AbortSignal;
  /** Called after the last run. If it throws, nothing is stored. */
  readonly beforeSigning?: () => void;
  /** Gets one line for each step as it starts. */
  readonly onProgress?: (message: string) => void;
}

export interface FixResult {
  /** What was signed. */
  readonly predicate: FixPredicate;
  readonly receipt: WrittenReceipt;
  readonly ledger: Ledger;
  /** The stored log of the run that decided. */
  readonly log: string;
}
