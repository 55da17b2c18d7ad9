import * as vscode from 'vscode';
import type { Running } from '../../../server/src/protocol/panel';
import { messageOf, withProgress } from '../notices';
import type { Server, Work } from '../server';

/** One probe, gate or rehearsal. */
export interface Job {
  readonly kind: 'probe' | 'gate' | 'rehearsal';
  readonly key: string;
  readonly name: string;
  /**
   * Throws `vscode.CancellationError` when the user cancels it, or dismisses one of its questions. Gives the
   * key of the result, which is another after a new secret.
   */
  run(work: Work): Promise<string>;
}

export type JobOutcome = { readonly job: Job } & (
  | { readonly type: 'judged'; readonly key: string }
  | { readonly type: 'skipped' | 'cancelled' }
  | { readonly type: 'failed'; readonly message: string }
);

/** Follows one batch of jobs. */
export interface BatchObserver {
  readonly token: vscode.CancellationToken;
  started(job: Job): void;
  ended(job: Job): void;
  close(): void;
}

const VERBS = { probe: 'Probing', gate: 'Gating', rehearsal: 'Rehearsing' };

/** Runs jobs one after another, and knows which of them wait or run. */
export class Runs {
  private readonly active = new Map<string, Running>();
  private readonly batches = new Set<vscode.CancellationTokenSource>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(context: vscode.ExtensionContext, server: Server) {
    const advance = (running: Running): void => {
      if (!this.active.has(running.key)) return;
      this.active.set(running.key, running);
      this.changed.fire();
    };
    context.subscriptions.push(this.changed, server.on('gateproof/running', advance));
  }

  get running(): Running[] {
    return [...this.active.values()];
  }

  cancelAll(): void {
    for (const batch of this.batches) batch.cancel();
  }

  /** A job that fails or is skipped does not stop the rest. A cancellation ends the batch with the outcomes so far. */
  async run(asked: readonly Job[], observe: (jobs: readonly Job[]) => BatchObserver): Promise<JobOutcome[]> {
    const jobs = asked.filter(({ key }) => !this.active.has(key));
    if (jobs.length === 0) throw new Error('That is already running. Wait for it, or cancel it.');

    const source = new vscode.CancellationTokenSource();
    const observer = observe(jobs);
    this.batches.add(source);
    for (const { kind, key, name } of jobs) {
      this.active.set(key, { kind: kind === 'rehearsal' ? kind : 'collector', key, name, phase: 'queued', legs: [] });
    }
    this.changed.fire();
    const outcomes: JobOutcome[] = [];
    try {
      await withProgress(titleOf(jobs), async ({ token, report }) => {
        for (const each of [token, observer.token]) each.onCancellationRequested(() => source.cancel());
        for (const [index, job] of jobs.entries()) {
          if (source.token.isCancellationRequested) break;
          const place = jobs.length > 1 ? `${index + 1} of ${jobs.length}, ${job.name}: ` : '';
          observer.started(job);
          outcomes.push(await outcomeOf(job, { token: source.token, report: (step) => report(place + step) }));
          observer.ended(job);
          this.release([job]);
        }
      });
      return outcomes;
    } finally {
      this.batches.delete(source);
      source.dispose();
      this.release(jobs.slice(outcomes.length));
      observer.close();
    }
  }

  private release(jobs: readonly Job[]): void {
    for (const { key } of jobs) this.active.delete(key);
    this.changed.fire();
  }
}

async function outcomeOf(job: Job, work: Work): Promise<JobOutcome> {
  try {
    return { job, type: 'judged', key: await job.run(work) };
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) return { job, type: 'failed', message: messageOf(error) };
    return { job, type: work.token.isCancellationRequested ? 'cancelled' : 'skipped' };
  }
}

function titleOf(jobs: readonly Job[]): string {
  const [first] = jobs;
  if (!first || jobs.some(({ kind }) => kind !== first.kind)) return 'Probing and rehearsing';
  const several = `${jobs.length} ${first.kind === 'rehearsal' ? 'commands' : 'collectors'}`;
  return `${VERBS[first.kind]} ${jobs.length > 1 ? several : first.name}`;
}
