/** `touched` is the same bytes, written again. */
export type ChangeKind = 'created' | 'modified' | 'removed' | 'renamed' | 'mode' | 'touched';

/** What a run did to one path. Paths are absolute in memory. */
export interface Change {
  readonly path: string;
  readonly kind: ChangeKind;
  /** For `renamed`, the old path. */
  readonly from?: string;
  readonly before?: FileState;
  readonly after?: FileState;
  /** For a folder that was created or removed whole, how many entries lie below it. */
  readonly entries?: number;
  readonly cause?: Cause;
}

export interface FileState {
  readonly type: 'file' | 'folder' | 'link' | 'other';
  readonly bytes: number;
  /** The permission bits. */
  readonly mode: number;
  readonly mtimeNs: string;
  /** Of a file's bytes, or of a link's target. Absent where it was not read. */
  readonly sha256?: string;
}

/** The innermost line of the user's own files that made a change. */
export interface Cause {
  readonly path: string;
  /** Starts at 1. */
  readonly line: number;
  /** The test that was running, where the runner tells. */
  readonly test?: string;
}

/** A call of a program that reaches beyond this machine's files. It was recorded and not made. */
export interface Call {
  readonly command: readonly string[];
  /** Whether it asked to change something, or only to read. */
  readonly effect: 'changes' | 'reads';
  readonly cause?: Cause;
}

/** An operation that failed only because it ran in the sandbox. */
export interface SandboxFault {
  /** Such as `EXDEV` or `EROFS`. */
  readonly code: string;
  /** One sentence that says what failed. */
  readonly detail: string;
  readonly path?: string;
}
