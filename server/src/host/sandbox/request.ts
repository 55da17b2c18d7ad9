import type { ProbeMode } from '../../engine/collector/evidence';
import type { InnerTrace } from './inner-trace';
import type { Isolation, Layout } from './sentinel/layout';
import type { PlacesRequest } from './places';
import type { SandboxCommand, SandboxResult } from './runner';

export type ModeChoice = 'auto' | ProbeMode;

export interface SandboxRequest extends PlacesRequest {
  readonly mode: ModeChoice;
  /** Whether the user agreed to a run without a sandbox. Only the user can: no project file gives this. */
  readonly sentinelConsent: boolean;
  /** Folders of ours that the command may really write to. They keep their paths, and their contents between runs. */
  readonly shared?: readonly string[];
  /**
   * The command sees the real machine as it is, with every write thrown away and listed, or nothing runs. There are
   * no copies then, so `guarded` and `layout` do not apply.
   */
  readonly wholeMachine?: boolean;
  /** For a real file, one of ours that the command sees in its place. */
  readonly replacements?: Readonly<Record<string, string>>;
  /** Folders whose changes are neither listed nor read, such as a build's. `pathOutside` still reaches into them. */
  readonly unlisted?: readonly string[];
  /** The commands may write several GB, so their writes are kept on a disk and not in memory. */
  readonly builds?: boolean;
  readonly innerTrace?: InnerTrace;
  readonly writeLimitBytes?: number;
  readonly signal?: AbortSignal;
}

export interface Sandbox {
  readonly mode: ProbeMode;
  readonly isolation: Isolation;
  /** Why each stronger isolation was passed over. */
  readonly passedOver: readonly string[];
  /** What is added here stands from the next `reset` on. The mounts are fixed when the sandbox opens. */
  readonly layout: Layout;
  /** How the command spells a real path: unchanged in a sandbox, and its copy's path in sentinel mode. */
  readonly pathInside: (file: string) => string;
  /** Where we can read the stand-in for a real path. A link at the very end is followed only with `follow`. */
  readonly pathOutside: (file: string, follow?: 'follow') => string;
  /** Undoes all that earlier runs wrote. `run` does this itself unless it was just done. */
  readonly reset: () => Promise<void>;
  /** `cwd` is a real path. Waits for all that the command starts; `env` defaults to our own environment. */
  readonly run: (command: SandboxCommand) => Promise<SandboxResult>;
}
