import type { Readable, Writable } from 'node:stream';
import {
  credentialsIn,
  describe,
  effectOf,
  LONGEST_READ_BODY,
  madeUpAnswer,
  type HttpRequest,
} from '../../engine/services/http';
import { excerpt } from '../../engine/services/excerpt';
import type { ConnectionLog } from '../../engine/services/traffic';
import { inBackticks } from '../../engine/text/printable';
import { nowMs } from '../clock';
import type { Target } from './link';

// What HTTP/1.1 and HTTP/2 have in common.

export type Head = Pick<HttpRequest, 'method' | 'target' | 'headers'>;

export interface Answer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly text: string;
}

/** A client that leaves after this much silence has given up. One that leaves sooner has what it wanted. */
export const STALLED_MS = 500;

export function pairsOf(raw: readonly string[]): [name: string, value: string][] {
  const pairs: [string, string][] = [];
  for (let at = 0; at < raw.length; at += 2) pairs.push([raw[at] ?? '', raw[at + 1] ?? '']);
  return pairs;
}

export function inLowerCase(pairs: Head['headers']): Head['headers'] {
  return pairs.map(([name, value]) => [name.toLowerCase(), value]);
}

/** Reads a request to its end. Gives a read that may be sent, or else our own answer. */
export async function decide(head: Head, body: Readable | undefined, target: Target): Promise<HttpRequest | Answer> {
  const { log, permission, postGlobs } = target;
  const { isWhole, ...read } = body ? await readBody(body) : { body: Buffer.alloc(0), bodyBytes: 0, isWhole: true };
  const request = { ...head, ...read };
  for (const secret of credentialsIn(request)) log.secret(secret);
  const effect = await effectOf(request, postGlobs);
  if (effect === 'changes') {
    await log.held(describe(request), Buffer.from(`${request.method} ${request.target} `, 'latin1'));
    const { type, text } = madeUpAnswer(request);
    return { status: 200, text, headers: { 'content-type': type, gateproof: 'held; this answer is made up' } };
  }
  if (effect === 'reads' && permission !== 'none' && isWhole) return request;
  log.blocked(describe(request), isWhole ? effect : 'unknown');
  const why = effect === 'reads' ? 'the service was not named with --read' : 'it cannot tell whether it only reads';
  // Clients would retry a 5xx for a long time.
  return {
    status: 403,
    text: `gateproof did not send this request, since ${why}.\n`,
    headers: { gateproof: 'blocked' },
  };
}

/** Follows one read that was sent. Until it is answered in full, it stands as a fault of the service. */
export class Exchange {
  private readonly shown: string;
  private isOver = false;
  private isAnswered = false;
  private lastHeardAt = 0;

  constructor(
    { method, target }: Head,
    private readonly log: ConnectionLog,
  ) {
    this.shown = inBackticks(excerpt(`${method} ${target}`));
    log.failed(`did not answer ${this.shown} in time`, this.shown);
  }

  /** A retry that succeeds takes the fault back. */
  answered(status: number, body: Readable): void {
    if (this.isOver) return;
    this.log.sent();
    [this.isAnswered, this.lastHeardAt] = [true, nowMs()];
    body.on('data', () => (this.lastHeardAt = nowMs()));
    if ((status >= 500 && status !== 501) || status === 429)
      this.log.failed(`answered ${this.shown} with ${status}`, this.shown);
    else this.log.recovered(this.shown);
  }

  completed(): void {
    this.isOver = true;
  }

  /** The link has told why. */
  unreachable(): void {
    this.isOver = true;
    this.log.recovered(this.shown);
  }

  broke(why: string): void {
    if (this.isOver) return;
    this.isOver = true;
    this.log.failed(
      this.isAnswered ? `cut its reply to ${this.shown} short` : `did not answer ${this.shown}: ${why}`,
      this.shown,
    );
  }

  clientLeft(client: Pick<Writable, 'writableLength'>): void {
    const wasWaiting = !this.isOver && this.isAnswered && client.writableLength === 0;
    if (wasWaiting && nowMs() - this.lastHeardAt > STALLED_MS)
      this.log.failed(`stalled in its reply to ${this.shown}`, this.shown);
    this.isOver = true;
  }
}

/** Keeps no more than a read may have. A client that leaves half way has still begun its write. */
function readBody(stream: Readable): Promise<Pick<HttpRequest, 'body' | 'bodyBytes'> & { readonly isWhole: boolean }> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bodyBytes = 0;
    const finish = (isWhole: boolean): void => resolve({ body: Buffer.concat(chunks), bodyBytes, isWhole });
    stream.on('data', (chunk: Buffer) => {
      bodyBytes += chunk.length;
      if (bodyBytes <= LONGEST_READ_BODY) chunks.push(chunk);
    });
    stream.on('end', () => finish(true)).on('close', () => finish(false));
    stream.on('error', () => undefined);
  });
}
