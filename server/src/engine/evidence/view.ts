import type { MarkedPatch } from '../fix/hunks/marked-patch';
import type { PassedPair, ReceiptSummary } from '../ledger/contents';
import type { ListedChange } from '../ledger/rehearsal';
import type { ArtifactEvidence, GateEvidence, OtherChange, StepOutcome, SubjectEvidence } from '../collector/evidence';
import type { Cause, Hindrance, NextAction } from '../run/effects';
import type { OutsideEffects } from '../run/outside';
import type { CollectorChanges } from './amendment';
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

/** Something that is judged by running it. The card, the hover, Problems and the Testing view draw only `Subject`. */
export type SubjectView = CollectorView | RehearsalView;

export interface Subject {
  /** A collector's absolute path, or a rehearsal's folder and identity. */
  readonly key: string;
  readonly name: string;
  readonly status: Status;
  /** False for a file or an entry that is gone. */
  readonly canRun: boolean;
  /** Present while a project file lists it. */
  readonly projectFile?: string;
  /** Whether it runs with something that a project file could hold, and does not. */
  readonly canSave: boolean;
  /** The services that it may read until the editor closes. */
  readonly unsavedReads: readonly string[];
  /** Absent when it never ran. */
  readonly result?: Result;
  /** In the editor, why the last attempt to run it did not start. */
  readonly notStarted?: string;
  /** The step that lets it start. */
  readonly startOffer?: Offer;
}

/** The newest run, in the order in which a card tells it. Backticks mark code. */
export interface Result {
  /** What happened. */
  readonly paragraphs: readonly string[];
  /** Absent while the result is stale. */
  readonly advice?: string;
  readonly offers: readonly Offer[];
  readonly runs: readonly RunView[];
  /** The bytes that it holds for. */
  readonly files: readonly { readonly path: string; readonly sha256: string }[];
  readonly facts: readonly (readonly [name: string, text: string])[];
  readonly recordedAt: string;
  readonly gateVersion: string;
}

/** A next step that the editor can take. No two of a result have the same title. */
export interface Offer {
  readonly title: string;
  readonly action:
    | NextAction
    | { readonly kind: 'doctor' | 'no-sandbox' }
    | { readonly kind: 'setting'; readonly name: keyof CollectorChanges };
  /** The armed command or the suite that it proposes, as one line. */
  readonly line?: string;
}

/** One run of a rehearsal or a suite, or all of a probe's runs without the deploy flag. */
export interface RunView extends OutsideEffects {
  readonly name: 'safe' | 'armed' | 'probe' | 'suite';
  readonly title: string;
  /** Absent for a run that is meant to change something, and did. */
  readonly outcome?: StepOutcome;
  /** As one line. */
  readonly command?: string;
  /** The exit code is `null` after a time-out. */
  readonly ending?: { readonly exitCode: number | null; readonly durationMs: number };
  readonly changes: readonly (ListedChange & Pick<OtherChange, 'watched'>)[];
  /** There were more changes than a record holds. */
  readonly isCut?: boolean;
  readonly harmless: readonly ListedChange[];
  readonly hindrances: readonly Hindrance[];
  /** The line that wrote the live file or a watched path. */
  readonly cause?: Cause;
  readonly stdoutTail: string;
  readonly stderrTail: string;
}

export interface CollectorView extends Subject {
  readonly kind: 'collector';
  /** The latest probe or gate. */
  readonly evidence?: SubjectEvidence;
  /** The latest gate, while the status rests on one. */
  readonly gate?: GateEvidence;
  /** Those of the latest evidence, and the gate's suite. */
  readonly artifacts: readonly ArtifactView[];
  /** The pairs that passed the gate, newest first. Each supersedes the next. */
  readonly pairs: readonly PassedPair[];
  /** Whether the project file names a suite for it. */
  readonly hasSuite: boolean;
  /** Real files that a run changed, and that are neither restored nor dismissed. */
  readonly realChanges: readonly RealChange[];
}

export interface RealChange {
  readonly path: string;
  readonly recordedAt: string;
}

export interface RehearsalView extends Subject {
  readonly kind: 'rehearsal';
  readonly cwd: string;
  /** The commands as they would run now, each as one line, with secrets masked. */
  readonly safe: string;
  readonly armed?: string;
  /** What stands for the secrets of a typed command. No command that holds one of them runs. */
  readonly placeholders: readonly string[];
  /** Those secrets are not known, and have to be typed before it runs again. */
  readonly lacksSecret: boolean;
  /** The user's own script, where the commands name one. */
  readonly script?: string;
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
  /** For a recent fix whose hunks were tried, and whose signature is verified. */
  readonly patch?: MarkedPatch;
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

/** By reason id. A gate or a fix can also end with the reason of one of its runs. Backticks mark code. */
export type Explanations = Readonly<Record<ExplainedKind, Readonly<Partial<Record<string, string>>>>>;

/** `words` are what people read in place of an id. */
type ExplainedKind = 'probe' | 'rehearsal' | 'run' | 'fix' | 'words';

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
