import { UndecidedError } from '../../engine/errors';
import type { ProbeMode } from '../../engine/collector/evidence';
import { withTemporaryFolder } from '../files/temporary';
import { findProgram } from '../process/programs';
import type { Isolation, Layout } from './layout';
import { openBubblewrap, openSentinel, type OpenSandbox } from './open';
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
   * no copies then, so `guarded`, `layout` and `pathOutside` do not apply.
   */
  readonly wholeMachine?: boolean;
  /** For a real file, one of ours that the command sees in its place. */
  readonly replacements?: Readonly<Record<string, string>>;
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

/** No isolation can be used. With `needsConsent`, sentinel mode would work once the user agrees to it. */
export class NoSandboxError extends UndecidedError {
  constructor(
    message: string,
    readonly needsConsent: boolean,
  ) {
    super(message);
  }
}

/**
 * Lends `work` a place where commands run with HOME and the named folders as throw-away copies. Bubblewrap is tried
 * with overlay mounts and then without. Sentinel mode, which has the user's rights and network, needs consent.
 */
export function withSandbox<Result>(
  request: SandboxRequest,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  return withTemporaryFolder(async (folder) => {
    const sandbox = await chooseSandbox(request, folder);
    try {
      return await work(sandbox);
    } finally {
      await sandbox.close();
    }
  });
}

/** The mode that a run would most likely get, for a result that was decided before any trial. */
export function expectedMode({ mode, sentinelConsent }: Pick<SandboxRequest, 'mode' | 'sentinelConsent'>): ProbeMode {
  if (mode !== 'auto') return mode;
  return sentinelConsent && !findBubblewrap() ? 'sentinel' : 'sandbox';
}

export function findBubblewrap(): string | undefined {
  return process.platform === 'linux' ? findProgram('bwrap', '/') : undefined;
}

async function chooseSandbox(request: SandboxRequest, folder: string): Promise<Sandbox & OpenSandbox> {
  const passedOver: string[] = [];
  const bubblewrap = request.mode === 'sentinel' ? undefined : findBubblewrap();
  if (bubblewrap) {
    for (const isolation of request.wholeMachine ? (['overlay'] as const) : (['overlay', 'bind'] as const)) {
      const opened = await openBubblewrap(request, folder, isolation, bubblewrap);
      if (opened.ok) return { ...opened.value, passedOver };
      passedOver.push(opened.problem);
    }
  } else if (request.mode !== 'sentinel') {
    passedOver.push(process.platform === 'linux' ? 'bubblewrap (bwrap) is not on PATH' : 'bubblewrap needs Linux');
  }

  const mayGoWithout = request.mode !== 'sandbox' && !request.wholeMachine;
  if (mayGoWithout && request.sentinelConsent) return { ...(await openSentinel(request, folder)), passedOver };
  const cause = passedOver.at(-1);
  const message = cause ? `No sandbox works here: ${cause}.` : 'A run without a sandbox needs your consent.';
  throw new NoSandboxError(message, mayGoWithout);
}
