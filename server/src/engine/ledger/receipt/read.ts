import {
  array,
  boolean,
  enum as oneOf,
  literal,
  looseObject,
  nullable,
  number,
  optional,
  record,
  string,
  type ZodMiniType,
} from 'zod/mini';
import { andThen, problem, success, type Result } from '../../result';
import { logLineSchema, parseStored, runReasonSchema, sha256Schema, timeSchema } from '../schema';
import { checkSignature, parseEnvelope, receiptId, SIGNATURE_FAULTS, type Signature } from './envelope';
import type { PublicKey } from './keys';
import { kindOfStatement, STATEMENT_TYPE, STORED_FILE_TYPES, type Statement, type StatementKind } from './statement';

export interface Receipt {
  readonly id: string;
  readonly kind: StatementKind;
  readonly signature: Signature;
  readonly payload: Uint8Array;
  readonly statement: Statement;
}

/** The receipt, if a trusted key signed it. Only verified bytes are parsed. */
export function verifyReceipt(bytes: Uint8Array, trusted: readonly PublicKey[]): Result<Receipt> {
  const envelope = parseEnvelope(bytes);
  if (!envelope.ok) return envelope;
  const signature = checkSignature(envelope.value, trusted);
  return signature.state === 'verified'
    ? parsePayload(envelope.value.payload, signature)
    : problem(SIGNATURE_FAULTS[signature.state]);
}

/** What a receipt claims, whoever signed it. This is for showing beside its signature state, never for acting on. */
export function inspectReceipt(bytes: Uint8Array, trusted: readonly PublicKey[]): Result<Receipt> {
  return andThen(parseEnvelope(bytes), (envelope) => parsePayload(envelope.payload, checkSignature(envelope, trusted)));
}

const signedRunFields = {
  exit_code: number(),
  passed: nullable(boolean()),
  reason: runReasonSchema,
  log_sha256: sha256Schema,
  lines: array(logLineSchema),
};

const statementSchema: ZodMiniType<Statement> = looseObject({
  _type: literal(STATEMENT_TYPE),
  subject: array(looseObject({ name: string(), digest: record(string(), string()) })),
  predicateType: string(),
  predicate: looseObject({
    title: string(),
    verdict: string(),
    gate_reason: string(),
    detail: string(),
    stage: optional(string()),
    runs: record(string(), looseObject(signedRunFields)),
    gate_version: string(),
    recorded_at: timeSchema,
    supersedes: nullable(string()),
    files: array(looseObject({ sha256: sha256Schema, type: oneOf(STORED_FILE_TYPES) })),
  }),
});

function parsePayload(payload: Uint8Array, signature: Signature): Result<Receipt> {
  const parsed = parseStored(statementSchema, payload);
  if (!parsed.ok) return problem(`its payload is not a gateproof statement: ${parsed.problem}`);
  const statement = parsed.value;
  const kind = kindOfStatement(statement);
  if (!kind) return problem('its predicateType is not one that this version of gateproof knows');
  return success({ id: receiptId(payload), kind, signature, payload, statement });
}
