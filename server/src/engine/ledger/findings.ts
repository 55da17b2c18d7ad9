import type { DamagedFile } from './contents';

export interface Verification {
  readonly receipts: readonly CheckedReceipt[];
  /** The quarantine's own faults, and a damaged format file. */
  readonly damaged: readonly DamagedFile[];
}

export interface CheckedReceipt {
  readonly file: string;
  /** Empty when it holds. Each can follow "FILE: ". */
  readonly problems: readonly string[];
  /** Present when a trusted key signed it. */
  readonly signed?: { readonly id: string; readonly verdict: string; readonly gateReason: string };
  /** False for a receipt with no ledger at hand, where only the signature can be checked. */
  readonly logsChecked: boolean;
  /** A regrade retracted it. */
  readonly quarantined: boolean;
}

export interface Regrade {
  /** The ids of the receipts, or of the records, whose verdict in the ledger stands. */
  readonly kept: readonly string[];
  readonly changed: readonly Change[];
  readonly skipped: readonly Skipped[];
}

export interface Change {
  readonly id: string;
  readonly from: string;
  readonly to: string;
  readonly gateReason: string;
  readonly explanation: string;
  /** The new receipt's file, and the folder that now holds the old verdict. Absent in a dry run. */
  readonly receipt?: string;
  readonly quarantine?: string;
}

/** What was left as it is, without a new verdict. */
export interface Skipped {
  /** A receipt's file, or a record's file and line. */
  readonly where: string;
  readonly why: string;
  /** Whether it failed verification. Otherwise it only could not be read. */
  readonly failedVerification: boolean;
}
