import { UsageError } from '../../engine/errors';
import type { LegEvidence, LegName } from '../../engine/collector/evidence';
import type { ModeChoice } from '../../host/sandbox/sandbox';
import type { ServiceAccess } from '../../engine/run/plan';

export interface InterpreterChoice {
  /** Runs a collector of any language, and wins over all else. */
  readonly runWith?: string;
  /** The editor's setting. It runs Python collectors, and wins over the project file. */
  readonly interpreter?: string;
  /** The editor's selected Python, used when no setting, project entry or `.venv` applies. */
  readonly editorPython?: string;
}

/** What is given here wins over the project file. Paths are relative to `cwd`. */
export interface ProbeRequest extends InterpreterChoice, Omit<ServiceAccess, 'connect'> {
  readonly file: string;
  readonly cwd: string;
  readonly live?: string;
  readonly timeoutSeconds?: number;
  readonly args?: readonly string[];
  /** Watched besides the paths that the project file names. */
  readonly watch?: readonly string[];
  /** Globs of other paths that may change. */
  readonly allow?: readonly string[];
  /** Default: `auto`. */
  readonly mode?: ModeChoice;
  /** Without it, a probe that would need sentinel mode ends as `sandbox-failed` with `needsConsent`. */
  readonly sentinelConsent?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: ProbeProgress) => void;
}

export type ProbeProgress =
  | { readonly kind: 'leg-started'; readonly name: LegName }
  | { readonly kind: 'leg-finished'; readonly leg: LegEvidence };

/** Neither the request, the project file nor the source gives the live path. Nothing has run. */
export class LivePathUnknownError extends UsageError {
  constructor(
    collector: string,
    readonly why: string,
  ) {
    super(`The live path of ${collector} cannot be worked out: ${why}. Name it with --live or in gateproof.json.`);
  }
}
