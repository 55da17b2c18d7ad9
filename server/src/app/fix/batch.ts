import { setMaxListeners } from 'node:events';
import { UndecidedError, UsageError } from '../../engine/errors';
import { parseClaims, type ClaimLine } from '../../engine/fix/claims';
import type { UnjudgedReason } from '../../engine/fix/judgement';
import { decodeText, looksBinary } from '../../engine/text/encoding';
import { openRepository } from '../../host/checkout/repository';
import { NoSandboxError } from '../../host/sandbox/sandbox';
import { openSigningKey } from '../ledger/keys';
import { locateLedger } from '../ledger/locate';
import { EmptyPatchError, PatchDoesNotApplyError } from './patch-source';
import { checkRequest } from './plan';
import type { FixResult, VerifyFixRequest } from './request';
import { verifyFix } from './verify-fix';

export interface BatchRequest extends Omit<VerifyFixRequest, 'patched' | 'patch' | 'testPatch' | 'onProgress'> {
  /** One JSON object a line. */
  readonly claims: Buffer;
  /** How many claims are judged at once. */
  readonly jobs: number;
  readonly onStart?: (id: string) => void;
  readonly onJudged?: (entry: BatchEntry, done: number, total: number) => void;
}

export type BatchEntry = { readonly id: string; readonly line: number } & (
  { readonly result: FixResult } | { readonly reason: UnjudgedReason; readonly detail: string }
);

/** Judges every claim, and gives them back in the file's order. One that cannot be judged does not stop the rest. */
export async function verifyBatch(request: BatchRequest): Promise<BatchEntry[]> {
  const lines = claimLines(request.claims);
  // What would fail for every line is said once.
  checkRequest(request);
  await openRepository(request.cwd, request.signal);
  locateLedger(request.cwd, request.ledger);
  await openSigningKey(request.cwd, request.key);
  if (request.signal) setMaxListeners(0, request.signal);

  const entries: BatchEntry[] = [];
  const waiting = lines.values();
  const work = async (): Promise<void> => {
    for (const line of waiting) {
      const entry = await judgeLine(request, line);
      entries.push(entry);
      request.onJudged?.(entry, entries.length, lines.length);
    }
  };
  // Every job settles first, so that each removes its checkout.
  const jobs = await Promise.allSettled(Array.from({ length: Math.min(request.jobs, lines.length) }, work));
  for (const job of jobs) if (job.status === 'rejected') throw job.reason;
  return entries.sort((a, b) => a.line - b.line);
}

function claimLines(bytes: Buffer): ClaimLine[] {
  const { text } = decodeText(bytes);
  if (looksBinary(text) || /^\s*(\[\s*\{|\{\s*\n)/.test(text)) {
    throw new UsageError("A batch must hold one JSON object a line. `jq -c '.[]'` makes that of a JSON list.");
  }
  const lines = parseClaims(text);
  if (lines.length === 0) throw new UndecidedError('The batch holds no claims.');
  return lines;
}

async function judgeLine(request: BatchRequest, { id, line, claim }: ClaimLine): Promise<BatchEntry> {
  const unjudged = (reason: UnjudgedReason, detail: string): BatchEntry => ({ id, line, reason, detail });
  if (!claim.ok) return unjudged('bad-claim', `The line cannot be read: ${claim.problem}.`);
  const { parent = request.parent, patch, testPatch, targets = [], guards } = claim.value;
  if (parent === undefined) return unjudged('bad-claim', 'The line has no base_commit, and no --parent is given.');
  request.onStart?.(id);
  try {
    const result = await verifyFix({
      ...request,
      ...(targets.length > 0 && { targets, targetsAreListed: true }),
      title: id,
      parent,
      patch: Buffer.from(patch),
      testPatch: testPatch === undefined ? undefined : Buffer.from(testPatch),
      guards,
    });
    return { id, line, result };
  } catch (error) {
    if (error instanceof EmptyPatchError) return unjudged('empty-patch', error.message);
    if (error instanceof NoSandboxError) return unjudged('sandbox-failed', error.message);
    if (error instanceof PatchDoesNotApplyError) return unjudged('patch-does-not-apply', error.message);
    if (error instanceof UsageError || error instanceof UndecidedError) return unjudged('bad-claim', error.message);
    throw error;
  }
}
