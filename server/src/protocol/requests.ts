import type { NextAction } from '../engine/run/effects';
import type { DecodedReceipt } from '../engine/ledger/contents';
import type { ChangeTexts, Rehearsal } from '../engine/ledger/rehearsal';
import type { Classification } from '../engine/test-log/classification';
import type { Amendment, CollectorChanges } from '../engine/evidence/amendment';
import type { ChangeAddress, EvidenceView, Running, SubjectEvidence, SubjectView } from './panel';

export type { Amendment, CollectorChanges };

/**
 * What the server answers beyond LSP. Each request takes a `workDoneToken` and can be cancelled. One that
 * cannot be answered fails with a message of one line.
 */
export interface Requests {
  'gateproof/probe': { params: ProbeParams; result: ProbeResult };
  'gateproof/gate': { params: GateParams; result: ProbeResult };
  'gateproof/rehearse': { params: Trusted & RehearsalChoice & { readonly sign?: boolean }; result: RehearseResult };
  /** The commands that a script suggests, or that a rehearsal has. Nothing is run. */
  'gateproof/proposeRehearsal': {
    params: { readonly uri: string } | { readonly key: string };
    result: RehearsalProposal;
  };
  /** The key under which these commands will be recorded. */
  'gateproof/rehearsalKey': { params: RehearsalChoice; result: string };
  /** A changed file's text before and after, or why it was not kept, as words that can follow "since". */
  'gateproof/change': { params: ChangeAddress; result: ChangeTexts | { readonly noDiff: string } };
  /** Globs that would allow this change, in the next run too. */
  'gateproof/globs': { params: ChangeAddress; result: readonly string[] };
  /** The project file's text once it lists this subject as amended, and the key that it then has. The client writes it. */
  'gateproof/projectText': {
    params: { readonly key: string } & Amendment;
    result: { readonly uri: string; readonly text: string; readonly key: string };
  };
  'gateproof/classify': { params: ClassifyParams; result: Report & { readonly classification: Classification } };
  'gateproof/verifyFix': { params: VerifyFixParams; result: Report & FixVerdict };
  'gateproof/regrade': { params: RegradeParams; result: Report & RegradeCounts };
  'gateproof/doctor': { params: DoctorParams; result: Report & Health };
  /** Removes the records of a collector or a rehearsal. Receipts stay. */
  'gateproof/forget': { params: Trusted & { readonly key: string }; result: { readonly forgotten: number } };
  /** The user has seen what this collector's runs really changed. */
  'gateproof/dismiss': { params: Trusted & { readonly key: string }; result: null };
  /** The paths of the workspace's projects: its folders, or those in them with a project file or a repository. */
  'gateproof/projects': { params: object; result: readonly string[] };
  'gateproof/evidence': { params: EvidenceParams; result: EvidenceView };
  'gateproof/export': { params: EvidenceParams; result: { readonly html: string } };
  'gateproof/receipt': { params: { readonly uri: string }; result: DecodedReceipt };
  /** The sha256 hover, for a document that only the client has. */
  'gateproof/digest': { params: DigestParams; result: DigestHover | null };
}

export type Method = keyof Requests;
export type ParamsOf<Name extends Method> = Requests[Name]['params'];
export type ResultOf<Name extends Method> = Requests[Name]['result'];

/** What the server tells the client unasked. */
export interface Notifications {
  /** The view that `gateproof/evidence` gave no longer holds. */
  'gateproof/evidenceChanged': Record<string, never>;
  /** Only this subject's part of it has changed. */
  'gateproof/subjectChanged': SubjectView;
  'gateproof/running': Running;
}

export interface InitializationOptions {
  /** The client has the commands of `COMMANDS`, so hovers may link to them. */
  readonly commandLinks?: boolean;
  /** The client reports JSON syntax errors in open files itself. */
  readonly checksJsonSyntax?: boolean;
  /** The key that signs receipts and verifies them, in place of the user's default key. */
  readonly signingKey?: string;
}

/** The server runs and signs nothing unless the client says that the user trusts the workspace. */
export interface Trusted {
  readonly trusted: boolean;
}

export interface InterpreterChoice {
  /** The user's setting, which wins over the project file. */
  readonly pythonInterpreter?: string;
  /** What the editor has selected, which comes after the project file and `.venv`. */
  readonly editorPython?: string;
}

export interface ProbeParams extends Trusted, InterpreterChoice {
  readonly uri: string;
  /** Used only where neither the project file nor the source gives the live path. */
  readonly live?: string;
  readonly mode?: 'auto' | 'sandbox' | 'sentinel';
  /** The user has agreed to a run without a sandbox. No setting or project file can say this. */
  readonly sentinelConsent?: boolean;
  readonly sign?: boolean;
  /** Answers `needs-confirmation` for a file that is no collector and was never probed. */
  readonly onlyCollectors?: boolean;
  /** Services that it may read from now on, for as long as the server runs. */
  readonly read?: readonly string[];
}

export interface GateParams extends ProbeParams {
  /** Used only where the project file names no suite. */
  readonly suite?: readonly string[];
  readonly repeat?: number;
  /** With `false` the suite's writes are real. Only the user's word in a dialog may say so. */
  readonly isolate?: boolean;
  /** The suite's traffic to these services is real, in this run alone. */
  readonly connect?: readonly string[];
}

/** With any outcome but `judged` nothing has run: the client asks the user, and sends the request again. */
export type ProbeResult =
  /** `recordingFailure` says why the ledger could not be written. The evidence then lasts as long as the server. */
  | { readonly outcome: 'judged'; readonly evidence: SubjectEvidence; readonly recordingFailure?: string }
  | { readonly outcome: Question; readonly why: string };

type Question = 'needs-live-path' | 'needs-consent' | 'needs-suite' | 'needs-confirmation';

/** Each command is one line, split as a shell would. Variables may stand before it. */
export interface TypedRehearsal {
  /** Where the commands run. */
  readonly folderUri: string;
  readonly safe: string;
  readonly armed?: string;
  readonly okExit?: readonly number[];
}

/** An entry of the project file keeps an amendment's `read` for as long as the server runs. */
export type RehearsalChoice = (TypedRehearsal | { readonly key: string }) &
  Amendment & {
    /** The safe run's traffic to these services is real, in this run alone. */
    readonly connect?: readonly string[];
    /** The line that its prompt gets, for as long as the server runs. */
    readonly answer?: string;
    /** The `recordedAt` of an attempt that these commands replace: one that could not run, or had another secret. */
    readonly replaces?: string;
  };

export interface RehearsalProposal extends TypedRehearsal {
  /** The same folder as people read it. */
  readonly folder: string;
  readonly replaces?: string;
  /** The keys of the project file's rehearsals of this script. */
  readonly listed: readonly string[];
}

export interface RehearseResult extends Pick<Rehearsal, 'verdict' | 'reason' | 'detail'> {
  readonly key: string;
  readonly recordingFailure?: string;
}

export interface Report {
  /** What the command would print. */
  readonly text: string;
}

export interface ClassifyParams {
  readonly uri: string;
  /** The log, where it differs from the file. */
  readonly text?: string;
  /** Default: the code that the log states. */
  readonly exitCode?: number;
}

/** As the flags of `verify-fix` with these names. */
export interface FixOptions {
  readonly junit?: string;
  readonly setup?: string;
  readonly targets?: readonly string[];
  readonly tests?: readonly string[];
  readonly code?: readonly string[];
}

export interface VerifyFixParams extends Trusted, FixOptions {
  readonly folderUri: string;
  /** Default: `HEAD`. */
  readonly parent?: string;
  /** Default: the working tree. */
  readonly patched?: string;
  /** `false` runs the tests without a sandbox. Send it, and `connect`, only as the user's own answer. */
  readonly isolate?: boolean;
  readonly read?: readonly string[];
  readonly connect?: readonly string[];
  readonly command: readonly string[];
}

export interface FixVerdict {
  readonly verdict: 'verified' | 'falsified' | 'indeterminate';
  readonly gateReason: string;
  /** The reason as people read it. */
  readonly why: string;
  /** The receipt's path. Absent for `sandbox-failed`, since nothing ran. */
  readonly receipt?: string;
  /** The services that the tests asked for in vain. */
  readonly actions: readonly NextAction[];
  /** What the report advises to give, for a fix that is not verified. `isolate` is the advice to go without a sandbox. */
  readonly advised: readonly (keyof FixOptions | 'isolate')[];
}

export interface RegradeParams extends Trusted {
  readonly folderUri: string;
  readonly dryRun: boolean;
}

export interface RegradeCounts {
  readonly kept: number;
  readonly changed: number;
  readonly skipped: number;
}

export interface DoctorParams extends Trusted, InterpreterChoice {
  readonly folderUri: string;
}

export interface Health {
  /** The mode that a probe gets here. */
  readonly mode: 'sandbox' | 'sentinel';
  readonly problems: readonly string[];
}

export interface EvidenceParams {
  /** Reads everything again, and looks for new collectors. */
  readonly fresh?: boolean;
}

export interface DigestParams {
  readonly line: string;
  readonly character: number;
}

export interface DigestHover {
  readonly markdown: string;
  /** Where the digest stands in the line. */
  readonly start: number;
  readonly end: number;
}
