import type { PassedPair, ReceiptSummary } from '../ledger/contents';
import type { Rehearsal, RehearsalReason } from '../ledger/rehearsal';
import type { ArtifactEvidence, GateEvidence, ProbeReason, SubjectEvidence } from '../collector/evidence';
import type { StaleCause } from './staleness';
import type { Status } from './status';

export type { PassedPair, ReceiptRun } from '../ledger/contents';

/** All that the panel and the exported page show. It is plain data, so it survives JSON. */
export interface EvidenceView {
  /** The folders that were read. The page shortens paths below them, and below `home`. */
  readonly folders: readonly string[];
  readonly home: string;
  /** By name. */
  readonly collectors: readonly CollectorView[];
  readonly rehearsals: readonly RehearsalView[];
  /** Newest first. */
  readonly receipts: readonly ReceiptView[];
  /** What could not be read, so that missing evidence does not pass for no evidence. */
  readonly problems: readonly LedgerProblem[];
  readonly explanations: Explanations;
  /** ISO 8601. Staleness holds as of this moment. */
  readonly readAt: string;
  readonly gateVersion: string;
}

export interface CollectorView {
  /** The collector's absolute path. */
  readonly key: string;
  /** Its path from its folder, led by that folder's name when there are several. */
  readonly name: string;
  readonly status: Status;
  /** The latest probe or gate. Absent when the collector was never probed. */
  readonly evidence?: SubjectEvidence;
  /** The same as `status.stale`. */
  readonly stale: readonly StaleCause[];
  /** The gate that the status rests on, whether or not it is the latest evidence. */
  readonly gate?: GateEvidence;
  /** The same gate, where plain probes have followed it. */
  readonly earlierGate?: { readonly gate: GateEvidence; readonly recordedAt: string };
  /** Those of the latest evidence, and the gate's suite. */
  readonly artifacts: readonly ArtifactView[];
  /** In the editor, why the last attempt to run it did not start. */
  readonly notStarted?: string;
  /** The pairs that passed the gate, newest first. Each supersedes the next. */
  readonly pairs: readonly PassedPair[];
  /** Whether the project file names a suite for it. */
  readonly hasSuite: boolean;
}

export interface RehearsalView {
  readonly key: string;
  /** The entry's name or else the command, with its folder where that is not the workspace's. */
  readonly name: string;
  readonly cwd: string;
  /** The commands as they would run now, each as one line. */
  readonly safe: string;
  readonly armed?: string;
  /** Present while a project file lists it. */
  readonly projectFile?: string;
  /** False for an entry that is gone, and for a command in which a secret was masked. */
  readonly canRun: boolean;
  readonly status: Status;
  /** Absent when it never ran. */
  readonly evidence?: Rehearsal;
  /** In the editor, why the last attempt to run it did not start. */
  readonly notStarted?: string;
}

export interface ArtifactView extends ArtifactEvidence {
  readonly deployedNow?: DeployedNow;
}

/** Deploying does not make evidence stale, so the deployed copy is compared again at each reading. */
export interface DeployedNow {
  /** With the candidate as that is now. */
  readonly comparison: 'identical' | 'differs' | 'missing' | 'unreadable';
  /** Whether the deployed copy is other than it was at the run. */
  readonly changedSince: boolean;
  /** Whether both files are as they were, so that the recorded diff still holds. */
  readonly asRecorded: boolean;
}

/** What a receipt claims, and how far that can be believed as the ledger is now. */
export interface ReceiptView extends Omit<ReceiptSummary, 'kind'> {
  /** The receipt file's absolute path. */
  readonly key: string;
  readonly kind: ReceiptSummary['kind'] | 'unreadable';
  /** The reason as people read it. */
  readonly why: string;
  readonly signature: SignatureState;
  /** Whether a regrade moved it into quarantine. */
  readonly quarantined: boolean;
  /** Present on the retracted receipt and on the one that supersedes it. */
  readonly regrade?: RegradeChange;
}

/** `unchecked` is a signature by a key that is not trusted; `failed`, any damage to a receipt or its logs. */
export type SignatureState =
  | { readonly state: 'verified'; readonly keyId: string }
  | { readonly state: 'unchecked' | 'failed' | 'unsigned'; readonly problem: string };

export interface RegradeChange {
  readonly from: RegradeSide;
  readonly to: RegradeSide;
  readonly explanation?: string;
}

export interface RegradeSide {
  /** Of the receipt, or of the other pipeline's record. */
  readonly id: string;
  readonly verdict: string;
  readonly gateReason?: string;
}

export interface LedgerProblem {
  readonly path: string;
  /** One sentence. */
  readonly message: string;
}

/** By reason id. A gate or a fix can also end with the reason of one of its runs. */
export interface Explanations {
  readonly probe: Readonly<Partial<Record<ProbeReason, Explanation>>>;
  readonly rehearsal: Readonly<Partial<Record<RehearsalReason, Explanation>>>;
  readonly run: Readonly<Partial<Record<string, Explanation>>>;
  readonly fix: Readonly<Partial<Record<string, Explanation>>>;
  /** What people read in place of an id. */
  readonly words: Readonly<Partial<Record<string, string>>>;
}

/** Backticks mark code. */
export interface Explanation {
  readonly meaning: string;
  readonly remedy: string;
}

/** A file that recorded evidence names by its digest. */
export interface KnownArtifact {
  readonly role: 'collector' | 'suite' | 'artifact' | 'deployed' | 'live' | 'log' | 'patch';
  /** Absolute. For a log or a patch, the ledger's stored copy. */
  readonly path: string;
  /** Whole, however it was asked for. */
  readonly sha256: string;
  /** How the file on disk compares with that digest. */
  readonly now: 'matches' | 'changed' | 'vanished' | 'unreadable';
  /** The key of the collector whose evidence names it. */
  readonly collector?: string;
  readonly recordedAt?: string;
}
