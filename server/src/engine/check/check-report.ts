import type { Finding } from './rules/rule';

/** What one run of `check` found. Paths are as they are shown. */
export interface CheckReport {
  readonly files: number;
  /** The files that have findings. */
  readonly reported: readonly ReportedFile[];
  /** The files that could not be checked, or not to their end. */
  readonly skipped: readonly SkippedFile[];
  /** How many findings the baseline hides. */
  readonly baselined: number;
  /** What `--fix` changed, or would change under `--diff`. */
  readonly changes: readonly ChangedFile[];
  readonly baselinesWritten: readonly string[];
}

export interface ReportedFile {
  readonly path: string;
  readonly text: string;
  /** Kept only where the text does not show them all. */
  readonly bytes?: Uint8Array;
  readonly findings: readonly Finding[];
}

export interface SkippedFile {
  readonly path: string;
  readonly why: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly fixes: number;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}
