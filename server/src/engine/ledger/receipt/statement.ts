import type { LogLine, RunReason } from '../../test-log/classification';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';

export const PREDICATE_TYPES = {
  fix: 'urn:gateproof:fix-verdict:v1',
  probe: 'urn:gateproof:probe-verdict:v1',
  gate: 'urn:gateproof:gate-verdict:v1',
  rehearsal: 'urn:gateproof:rehearsal-verdict:v1',
} as const;

export type StatementKind = keyof typeof PREDICATE_TYPES;

/** An in-toto Statement. Signed fields are in snake case, and are never removed or renamed. */
export interface Statement<Kind extends Predicate = Predicate> {
  readonly _type: typeof STATEMENT_TYPE;
  readonly subject: readonly SignedArtifact[];
  readonly predicateType: string;
  readonly predicate: Kind;
}

export interface SignedArtifact {
  readonly name: string;
  readonly digest: Readonly<Record<string, string>>;
}

/** What every kind of receipt says. */
export interface Predicate {
  readonly title: string;
  readonly verdict: string;
  readonly gate_reason: string;
  readonly detail: string;
  /** The run that decided: `parent` or `patched` for a fix, its number for a gate, else absent. */
  readonly stage?: string;
  readonly runs: Readonly<Record<string, SignedRun>>;
  readonly gate_version: string;
  readonly recorded_at: string;
  /** The id of the receipt or record that this one replaces. */
  readonly supersedes: string | null;
  /** All that the verdict rests on, which the ledger stores by digest. */
  readonly files: readonly StoredFile[];
}

export interface SignedRun {
  readonly exit_code: number;
  readonly passed: boolean | null;
  readonly reason: RunReason;
  readonly log_sha256: string;
  /** The log lines that decided it. */
  readonly lines: readonly LogLine[];
}

export const STORED_FILE_TYPES = ['log', 'xml', 'json', 'patch'] as const;

export interface StoredFile {
  readonly sha256: string;
  readonly type: (typeof STORED_FILE_TYPES)[number];
}

declare const producedByTheGate: unique symbol;

/**
 * The only thing that the signer takes. The functions that build statements from the gate's own judgement
 * give this type; a statement that was parsed, copied or written by hand does not have it.
 */
export type GateStatement<Kind extends Predicate = Predicate> = Statement<Kind> & GateMark;

// A private member, unlike a plain brand, is lost in a spread, so `{ ...statement, predicate }` is refused too.
declare class GateMark {
  private readonly [producedByTheGate]: true;
}

export function kindOfStatement({ predicateType }: Statement): StatementKind | undefined {
  return (['fix', 'probe', 'gate', 'rehearsal'] as const).find((kind) => PREDICATE_TYPES[kind] === predicateType);
}
