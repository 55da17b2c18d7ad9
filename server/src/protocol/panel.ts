import type { GateRun, LegEvidence, LegName, SourceCheck } from '../engine/collector/evidence';
import type { CollectorView, EvidenceView, RehearsalView } from '../engine/evidence/view';

export type {
  ArtifactEvidence,
  Delta,
  DeployedCopy,
  GateEvidence,
  GateRun,
  LegEvidence,
  LegName,
  ProbeVerdict,
  Reading,
  SourceCheck,
  StepOutcome,
  SubjectEvidence,
} from '../engine/collector/evidence';
export type {
  ArtifactView,
  CollectorView,
  EvidenceView,
  Explanation,
  Explanations,
  KnownArtifact,
  LedgerProblem,
  PassedPair,
  ReceiptRun,
  ReceiptView,
  RegradeChange,
  RehearsalView,
  SignatureState,
} from '../engine/evidence/view';
export type { StaleCause } from '../engine/evidence/staleness';
export type { Status, StatusState } from '../engine/evidence/status';
export type { ListedChange, Rehearsal, RehearsalRun } from '../engine/ledger/rehearsal';
export type { Cause } from '../engine/run/effects';
export type { LogLine } from '../engine/test-log/classification';

/** From the extension to the page. A page that was hidden has lost all of it, so `ready` is answered with all of it. */
export type ToPanel =
  /** Replaces the view and clears an error. While `trusted` is false, the page offers nothing that runs. */
  | { readonly type: 'view'; readonly view: EvidenceView; readonly trusted: boolean }
  /** Replaces or adds one collector, which spares sending the whole view after each probe of many. */
  | { readonly type: 'collector'; readonly collector: CollectorView }
  /** The same for one rehearsal. */
  | { readonly type: 'rehearsal'; readonly rehearsal: RehearsalView }
  /** Replaces the list of collectors that wait or run. */
  | { readonly type: 'running'; readonly running: readonly RunningCollector[] }
  /** The same for rehearsals. */
  | { readonly type: 'rehearsing'; readonly rehearsing: readonly RunningRehearsal[] }
  | { readonly type: 'selectRehearsal'; readonly key: string }
  /** Shows a collector, and with `leg` that leg's command and output. */
  | { readonly type: 'select'; readonly key: string; readonly leg?: LegName }
  | { readonly type: 'selectReceipt'; readonly key: string }
  | { readonly type: 'error'; readonly message: string };

/** A collector that waits or runs. It need not be in the view yet. */
export interface RunningCollector {
  /** The collector's absolute path. */
  readonly key: string;
  readonly phase: 'queued' | 'probe' | 'suite';
  readonly sourceCheck?: SourceCheck;
  /** The legs that have ended, and the one that runs now. */
  readonly legs: readonly Pick<LegEvidence, 'name' | 'outcome'>[];
  readonly currentLeg?: LegName;
  /** The suite's runs that have ended, and how many were asked for. */
  readonly runs?: readonly Pick<GateRun, 'outcome'>[];
  readonly repeat?: number;
}

/** A rehearsal that waits or runs. It need not be in the view yet. */
export interface RunningRehearsal {
  readonly key: string;
  readonly name: string;
  /** `causes` is the extra run after a refusal, which finds the lines. */
  readonly phase: 'queued' | 'safe' | 'armed' | 'causes';
}

/** One change of a rehearsal: counted or harmless, listed or inside a folder that is. */
export interface ChangeAddress {
  readonly key: string;
  readonly run: 'safe' | 'armed';
  readonly path: string;
}

/**
 * From the page to the extension. A `key` is that of a collector, a rehearsal or a receipt in the last view, and an
 * `artifact` is an index into that collector's `artifacts`: the extension looks each up and drops what it cannot find.
 */
export type FromPanel =
  | { readonly type: 'ready' | 'refresh' | 'probeAll' | 'rehearseAll' | 'rehearseCommand' | 'cancel' | 'export' }
  /** `openSource` goes to the line of the assignment. */
  | { readonly type: 'openSource' | 'probe' | 'runGate' | 'rehearse' | 'forget'; readonly key: string }
  /** `openDiff` shows the deployed copy beside the candidate. */
  | { readonly type: 'openArtifact' | 'openDiff'; readonly key: string; readonly artifact: number }
  /** `openChange` shows the text before and after. `allowPath` adds the path to the entry's `allow`. */
  | ({ readonly type: 'openChange' | 'allowPath' } & ChangeAddress)
  /** Goes to a line that the evidence of this collector or rehearsal names as a cause. */
  | { readonly type: 'openCause'; readonly key: string; readonly path: string; readonly line: number }
  | { readonly type: 'openReceipt'; readonly key: string }
  | { readonly type: 'copy'; readonly sha256: string };
