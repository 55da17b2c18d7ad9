import type { StoredRehearsal } from '../rehearsal';
import { PREDICATE_TYPES, STATEMENT_TYPE, type GateStatement, type Predicate, type Statement } from './statement';

export interface RehearsalPredicate extends Predicate {
  readonly rehearsal: StoredRehearsal;
}

/** The verdict rests on the lists of changes. Files' contents are left out, since a receipt is made to be passed on. */
export function rehearsalStatement(record: StoredRehearsal): GateStatement<RehearsalPredicate> {
  const { textsSha256: _, ...rehearsal } = record;
  const lists = new Set(rehearsal.runs.map(({ listsSha256 }) => listsSha256));
  const statement: Statement<RehearsalPredicate> = {
    _type: STATEMENT_TYPE,
    subject: [
      { name: rehearsal.name, digest: { sha256: rehearsal.entrySha256 } },
      ...rehearsal.files.map(({ path, sha256 }) => ({ name: path, digest: { sha256 } })),
    ],
    predicateType: PREDICATE_TYPES.rehearsal,
    predicate: {
      title: rehearsal.name,
      verdict: rehearsal.verdict,
      gate_reason: rehearsal.reason,
      detail: rehearsal.detail,
      runs: {},
      gate_version: rehearsal.gateVersion,
      recorded_at: rehearsal.recordedAt,
      supersedes: null,
      files: [...lists].map((sha256) => ({ sha256, type: 'json' })),
      rehearsal,
    },
  };
  return statement as GateStatement<RehearsalPredicate>;
}
