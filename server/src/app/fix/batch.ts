import { setMaxListeners } from 'node:events';
import { CancelledError, throwIfCancelled, UndecidedError, UsageError } from '../../engine/errors';
import { parseClaims, type ClaimLine } from '../../engine/fix/claims';
import type { UnjudgedReason } from '../../engine/fix/judgement';
import { decodeText, looksBinary } from '../../engine/text/encoding';
import { openRepository } from '../../host/checkout/repository';
import { watchPorts } from '../../host/process/port-watch';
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
  /** The claims can no longer be judged together, since they would share ports. */
  readonly onOneByOne?: () => void;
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

  const entries: BatchEntry[] = [];
  const judged = new Set<number>();
  const record = (entry: BatchEntry): void => {
    entries.push(entry);
    judged.add(entry.line);
    request.onJudged?.(entry, entries.length, lines.length);
  };
  const left = (): ClaimLine[] => lines.filter(({ line }) => !judged.has(line));
  while (entries.length < lines.length) {
    await judgeTogether(request, left(), record);
    if (entries.length < lines.length) request.onOneByOne?.();
    // Once a claim goes by without a port, it was another program that used one.
    for (const line of left()) {
      const ports = watchPorts();
      record(await judgeLine(request, line).finally(ports.stop));
      if (!ports.signal.aborted) break;
    }
  }
  return entries.sort((a, b) => a.line - b.line);
}

/**
 * Without a sandbox, one claim's tests can reach another's server. So at the first sign of a port in use, the claims
 * that are not signed yet are given up.
 */
async function judgeTogether(
  request: BatchRequest,
  lines: readonly ClaimLine[],
  record: (entry: BatchEntry) => void,
): Promise<void> {
  const jobs = Math.min(request.jobs, lines.length);
  const ports = request.isolate === false && jobs > 1 ? watchPorts() : undefined;
  const signal = AbortSignal.any([request.signal, ports?.signal].filter((each) => each !== undefined));
  setMaxListeners(0, signal);
  const beforeSigning = (): void => {
    ports?.look();
    throwIfCancelled(signal);
  };
  const waiting = lines.values();
  const work = async (): Promise<void> => {
    for (const line of waiting) {
      throwIfCancelled(signal);
      record(await judgeLine({ ...request, signal, beforeSigning }, line));
    }
  };
  // Every job settles first, so that each removes its checkout.
  const ends = await Promise.allSettled(Array.from({ length: jobs }, work));
  ports?.stop();
  const isGivenUp = (error: unknown): boolean =>
    error instanceof CancelledError && ports?.signal.aborted === true && !request.signal?.aborted;
  for (const end of ends) if (end.status === 'rejected' && !isGivenUp(end.reason)) throw end.reason;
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
