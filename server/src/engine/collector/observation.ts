import type { CollectorSettings } from '../config/collector-settings';
import type { Digest } from '../text/digest';
import type { ArtifactEvidence, ChosenInterpreter, LegName, ProbeMode } from './evidence';
import type { Judgement, SourceFacts } from './judgement';
import type { RunRecord } from '../run/plan';
import type { Ending } from './exit-trace';
import type { Overwrites } from './overwrites';
import type { PathsOfInterest } from './other-changes';

/** All that a probe saw of one collector, before it is judged. Paths are absolute. */
export interface Observation {
  readonly path: string;
  readonly digest: Digest;
  readonly settings: CollectorSettings;
  readonly settingsSha256: string;
  readonly source: SourceFacts & { readonly assignmentLine?: number };
  readonly mode: ProbeMode;
  /** Absent when the source decides. */
  readonly trial?: Trial;
  readonly artifacts: readonly ArtifactEvidence[];
  readonly recordedAt: string;
  /** Words a path for a sentence. */
  readonly show: (path: string) => string;
}

export type Trial = { readonly live: string; readonly interpreter: ChosenInterpreter } & (NotRun | LegsRun);

export interface NotRun {
  readonly kind: 'not-run';
  readonly judgement: Judgement;
  readonly needsConsent?: boolean;
}

export interface LegsRun {
  readonly kind: 'run';
  readonly legs: readonly ObservedLeg[];
  readonly paths: PathsOfInterest;
  readonly notes: readonly string[];
}

export interface ObservedLeg extends RunRecord<LegName> {
  /** What ended it, where a traced run shows that the script did not choose to end. */
  readonly ending?: Ending;
  /** The end of what it added to log files. */
  readonly logged: string;
  readonly overwrites: Overwrites;
  readonly diff?: string;
  readonly noDiff?: string;
}
