import type { ProbeMode } from '../../engine/collector/evidence';
import type { WriteTrace } from './write-trace';
import type { SandboxCommand, SandboxResult } from './runner';
import type { Seeds } from './seeds';
import type { Layout } from './sentinel/layout';

export type ModeChoice = 'auto' | ProbeMode;

export interface SandboxRequest {
  readonly mode: ModeChoice;
  /** Whether the user agreed to a run without a sandbox. Only the user can: no project file gives this. */
  readonly sentinelConsent: boolean;
  /** The folders that the commands work in. Every change in them can be seen, or else nothing runs. */
  readonly folders: readonly string[];
  /** The few entries that each run finds in place of the real ones. */
  readonly seeds?: (place: Pick<Sandbox, 'mode' | 'pathInside'>) => Seeds;
  /** Folders of ours that the command may really write to. They keep their paths, and their contents between runs. */
  readonly shared?: readonly string[];
  /** For a real file, one of ours that the command sees in its place. */
  readonly replacements?: Readonly<Record<string, string>>;
  /** Folders whose changes are neither listed nor read, such as a build's. `pathOutside` still reaches into them. */
  readonly unlisted?: readonly string[];
  /** The commands may write several GB, so their writes are kept on a disk and not in memory. */
  readonly builds?: boolean;
  /** With its services known beforehand, the sandbox need not start a second time. `env` adds to our own. */
  readonly firstRun?: Pick<SandboxCommand, 'cwd' | 'env' | 'services'>;
  readonly writeTrace?: WriteTrace;
  /** Work that can be done while a sandbox comes up. It may be called any number of times, or never. */
  readonly meanwhile?: () => void;
  readonly writeLimitBytes?: number;
  readonly signal?: AbortSignal;
}

export interface Sandbox {
  readonly mode: ProbeMode;
  readonly seeds: Seeds;
  /** In sentinel mode, what was copied. */
  readonly copies?: Layout;
  /** How the command spells a real path: unchanged in a sandbox, and its copy's path in sentinel mode. */
  readonly pathInside: (file: string) => string;
  /** Where we can read a path as the latest run left it. A link at the very end is followed only with `follow`. */
  readonly pathOutside: (file: string, follow?: 'follow') => string;
  /** Starts afresh, and waits for all that the command starts. `cwd` is a real path; `env` defaults to our own. */
  readonly run: (command: SandboxCommand) => Promise<SandboxResult>;
}

export interface OpenSandbox extends Sandbox {
  readonly close: () => Promise<void>;
}
