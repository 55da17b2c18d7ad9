import type { DigestPair, SubjectEvidence } from '../collector/evidence';
import type { StatementKind, StoredFile } from './receipt/statement';
import type { SignatureState } from './receipt/envelope';
import type { LogLine, RunReason } from '../test-log/classification';

/** A ledger file that cannot be read. It never hides the others. */
export interface DamagedFile {
  readonly file: string;
  /** Words that can follow "FILE: ". */
  readonly why: string;
}

export interface LatestEvidence {
  /** One for each collector, by path. A collector whose newest record is damaged has none. */
  readonly subjects: readonly SubjectEvidence[];
  readonly damaged: readonly DamagedFile[];
}

export interface EvidenceHistory {
  /** Newest first. */
  readonly evidence: readonly SubjectEvidence[];
  /** The pairs that passed the gate, newest first. Each supersedes the one after it. */
  readonly pairs: readonly PassedPair[];
  readonly damaged: readonly DamagedFile[];
}

export interface PassedPair extends DigestPair {
  /** When it last passed, and with how many green runs. */
  readonly recordedAt: string;
  readonly runs: number;
}

export interface ReceiptRun {
  /** `parent`, `patched`, or the number of a gate run. */
  readonly name: string;
  readonly exitCode: number;
  readonly passed: boolean | null;
  readonly reason: RunReason;
  readonly logSha256: string;
  /** The lines that decided it. */
  readonly lines: readonly LogLine[];
}

export interface ReceiptListing {
  /** Newest first, with the quarantined ones among them. */
  readonly receipts: readonly ListedReceipt[];
  readonly damaged: readonly DamagedFile[];
}

/** A `record` is another pipeline's unsigned verdict. The ledger holds one only in quarantine. */
export type ReceiptKind = StatementKind | 'record';

/** The one summary of what a receipt of any kind says. Until its signature is verified, all of it is only a claim. */
export interface ReceiptSummary {
  readonly id: string;
  readonly kind: ReceiptKind;
  /** What was judged: a collector's path, a rehearsal's name, two revisions, or a record's id. */
  readonly subject: string;
  /** fix: verified, falsified. probe, rehearsal: admitted, refused. gate: passed, failed. Any kind: indeterminate. */
  readonly verdict: string;
  /** Empty for a record. */
  readonly gateReason: string;
  /** One sentence on what happened. */
  readonly detail: string;
  /** ISO 8601: when the runs were made. A regrade keeps it. */
  readonly recordedAt: string;
  /** The name of the run that decided it. */
  readonly stage?: string;
  readonly runs: readonly ReceiptRun[];
}

/** A receipt as it lies in a ledger. */
export interface ListedReceipt extends ReceiptSummary {
  readonly file: string;
  readonly signature: SignatureState;
  /** The trusted key that signed it. */
  readonly keyId?: string;
  /** The stored logs, reports and patch that it names. A listing does not check them. */
  readonly files: readonly StoredFile[];
  /** The log lines that decided it. */
  readonly lines: readonly LogLine[];
  /** Present when a regrade retracted it. */
  readonly quarantine?: Retraction;
  readonly supersedes?: string;
  readonly supersededBy?: string;
}

export interface Retraction {
  readonly from: string;
  readonly to: string;
  /** The reason for the new verdict. */
  readonly gateReason: string;
  readonly explanation: string;
  readonly regradedAt: string;
}

export type DecodedReceipt =
  | { readonly verified: true; readonly id: string; /** Indented JSON. */ readonly payload: string }
  | { readonly verified: false; readonly why: string };
