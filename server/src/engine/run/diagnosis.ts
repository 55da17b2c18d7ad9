import type { ChosenInterpreter, ProbeMode } from '../collector/evidence';

/** What works on this machine, for one folder. */
export interface Diagnosis {
  /** The best mode that a probe can get here. */
  readonly mode: ProbeMode;
  readonly overlay: boolean;
  readonly projectFile?: string;
  /** Of the named collector, or else of a Python collector in the folder. */
  readonly interpreter?: ChosenInterpreter;
  readonly checks: readonly HealthCheck[];
}

export interface HealthCheck {
  readonly topic: 'mode' | 'rehearsals' | 'project file' | 'interpreter' | 'collector';
  /** `limited` works in part. `broken` stops the commands that need it. */
  readonly state: 'ok' | 'limited' | 'broken';
  readonly detail: string;
  readonly remedy?: string;
}
