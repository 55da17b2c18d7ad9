import type { GateRun, LegEvidence, LegName, SourceCheck } from '../engine/collector/evidence';
import type { EvidenceView, RunView, SubjectView } from '../engine/evidence/view';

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
  Explanations,
  KnownArtifact,
  LedgerProblem,
  Offer,
  PassedPair,
  ReceiptRun,
  ReceiptView,
  RegradeChange,
  RehearsalView,
  Result,
  RunView,
  SignatureState,
  SubjectView,
} from '../engine/evidence/view';
export type { StaleCause } from '../engine/evidence/staleness';
export type { Status, StatusState } from '../engine/evidence/status';
export type { ListedChange } from '../engine/ledger/rehearsal';
export type { Cause, ServiceRequest } from '../engine/run/effects';
export type { LogLine } from '../engine/test-log/classification';

/** From the extension to the page. A page that was hidden has lost all of it, so `ready` is answered with all of it. */
export type ToPanel =
  /** Replaces the view and clears an error. While `trusted` is false, the page offers nothing that runs. */
  | { readonly type: 'view'; readonly view: EvidenceView; readonly trusted: boolean }
  /** Replaces or adds one subject, which spares sending the whole view after each run of many. */
  | { readonly type: 'subject'; readonly subject: SubjectView }
  /** Replaces the list of subjects that wait or run. */
  | { readonly type: 'running'; readonly running: readonly Running[] }
  /** Shows a subject, and with `leg` that leg's command and output. */
  | { readonly type: 'select'; readonly key: string; readonly leg?: LegName }
  | { readonly type: 'selectReceipt'; readonly key: string }
  | { readonly type: 'error'; readonly message: string };

/** A subject that waits or runs. It need not be in the view yet. */
export interface Running extends Pick<SubjectView, 'kind' | 'key' | 'name'> {
  /** `causes` is the extra run after a refusal, which finds the lines. */
  readonly phase: 'queued' | RunView['name'] | 'causes';
  readonly sourceCheck?: SourceCheck;
  /** The legs that have ended, and the one that runs now. */
  readonly legs: readonly Pick<LegEvidence, 'name' | 'outcome'>[];
  readonly currentLeg?: LegName;
  /** The suite's runs that have ended, and how many were asked for. */
  readonly runs?: readonly Pick<GateRun, 'outcome'>[];
  readonly repeat?: number;
}

/** One change of a run: counted or harmless, listed or inside a folder that is. */
export interface ChangeAddress {
  readonly key: string;
  readonly run: RunView['name'];
  readonly path: string;
}

export interface OfferAddress {
  readonly key: string;
  readonly title: string;
}

/**
 * From the page to the extension. A `key` is that of a collector, a rehearsal or a receipt in the last view, and an
 * `artifact` is an index into that collector's `artifacts`: the extension looks each up and drops what it cannot find.
 */
export type FromPanel =
  | { readonly type: 'ready' | 'refresh' | 'probeAll' | 'rehearseAll' | 'rehearseCommand' | 'cancel' | 'export' }
  /** `openSource` goes to the line of the assignment. */
  | { readonly type: 'openSource' | 'probe' | 'runGate' | 'rehearse' | 'forget' | 'save'; readonly key: string }
  /** `selected` tells which card the reader chose last. `dismiss` is for a collector's real changes. */
  | { readonly type: 'selected' | 'dismiss'; readonly key: string }
  | ({ readonly type: 'takeOffer' } & OfferAddress)
  /** `openDiff` shows the deployed copy beside the candidate. */
  | { readonly type: 'openArtifact' | 'openDiff'; readonly key: string; readonly artifact: number }
  /** `openChange` shows the text before and after. `allowPath` proposes a glob for it. */
  | ({ readonly type: 'openChange' | 'allowPath' } & ChangeAddress)
  /** Goes to a line that the evidence of this collector or rehearsal names as a cause. */
  | { readonly type: 'openCause'; readonly key: string; readonly path: string; readonly line: number }
  | { readonly type: 'openReceipt'; readonly key: string }
  | { readonly type: 'copy'; readonly sha256: string };
