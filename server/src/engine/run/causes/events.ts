import type { Cause } from '../effects';

export type Place = Pick<Cause, 'path' | 'line'>;

/** The lines of the user's own files that are running, innermost first. */
export interface Stack {
  readonly places: readonly Place[];
  readonly test?: string;
}

/** `replace` is the arrival of a renamed file, and `open` is an opening for writing. */
export type FileAction = 'create' | 'replace' | 'remove' | 'write' | 'mode' | 'time' | 'open';

export interface FileUse {
  /** Absolute, or from the process's working folder. */
  readonly name: string;
  readonly actions: readonly FileAction[];
  /** Whether a link at the very end is followed. */
  readonly follows?: boolean;
}

/**
 * What a tracer's stack holds for. `from`: all that the thread does from now on. `next`: its next event. `last`: what
 * it has just done to a socket, or in a folder that `watch` announced. `path` and `socket`: all that any thread of the
 * process does to that path or descriptor.
 */
export const MARK_SCOPES = ['from', 'next', 'last', 'watch', 'path', 'socket'] as const;

/** One system call of the traced run. Strace tells what happened, and the tracers' marks tell which line was running. */
export type TraceEvent = { readonly thread: number } & (
  | { readonly kind: 'mark'; readonly scope: MarkScope; readonly subject: string; readonly stack: Stack }
  /** A `fork` has begun, and its child may be heard of before it returns. */
  | { readonly kind: 'forking' }
  | { readonly kind: 'fork'; readonly child: number | undefined; readonly isThread: boolean }
  /** Without `words`, the program is a helper of ours. */
  | { readonly kind: 'exec'; readonly words: readonly string[] | undefined }
  | { readonly kind: 'chdir'; readonly name: string }
  /** A call that failed has no uses. */
  | { readonly kind: 'file'; readonly uses: readonly FileUse[] }
  | {
      readonly kind: 'send';
      readonly descriptor: string;
      readonly port: number | undefined;
      readonly bytes: string;
      readonly atMs: number;
    }
);

type MarkScope = (typeof MARK_SCOPES)[number];
