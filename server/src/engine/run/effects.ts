import type { output } from 'zod/mini';
import type * as schema from './schema';

// The schemas explain each field. Paths are absolute in memory.

export type Cause = Readonly<output<typeof schema.cause>>;
export type FileState = Readonly<output<typeof schema.fileState>>;
export type Change = Readonly<output<typeof schema.change>>;
export type ChangeKind = Change['kind'];
export type Call = Readonly<output<typeof schema.call>>;
export type ServiceRequest = Readonly<output<typeof schema.request>>;
export type Hindrance = Readonly<output<typeof schema.hindrance>>;
export type NextAction = Readonly<output<typeof schema.nextAction>>;

/** An operation that failed only because it ran in the sandbox. */
export interface SandboxFault {
  /** Such as `EXDEV` or `EROFS`. */
  readonly code: string;
  /** One sentence that says what failed. */
  readonly detail: string;
  readonly path?: string;
  /** The second path of a failed move or link. */
  readonly destination?: string;
  /** It is none where a write to this path would be harmless. */
  readonly unlessHarmless?: string;
  /** Default: `sandbox`. */
  readonly kind?: Hindrance['kind'];
  readonly closedService?: Hindrance['closedService'];
  readonly exitCode?: Hindrance['exitCode'];
}
