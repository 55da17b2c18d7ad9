import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { assetPath } from '../../host/files/assets';
import { checkSources, type CheckRequest, type CheckResult } from './check-sources';
import type { Checker } from './checker';
import { HELPER_ARGUMENT } from './helper-argument';
import type { Source } from './sources';
import { start, startingLine, startWhenAllWait } from './starting-line';

export interface SharedWork {
  readonly request: CheckRequest;
  readonly batches: readonly (readonly Source[])[];
  /** One shared counter: the next batch that no thread has taken. */
  readonly next: Int32Array;
  readonly start: Int32Array;
}

export interface BatchResult {
  readonly index: number;
  readonly result: CheckResult;
}

const BATCH_SIZE = 32;
// Each costs about 80 MB.
const MOST_HELPERS = 2;

/** Gives what one thread would. A batch that a helper fails on is done again here, where its error can be told. */
export async function checkInThreads(
  request: CheckRequest,
  checker: Checker,
  sources: readonly Source[],
): Promise<CheckResult> {
  const batches = Array.from({ length: Math.ceil(sources.length / BATCH_SIZE) }, (_, index) =>
    sources.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
  const work: SharedWork = { request, batches, next: new Int32Array(new SharedArrayBuffer(4)), start: startingLine() };
  const done = new Map<number, CheckResult>();
  const keep = ({ index, result }: BatchResult): void => void done.set(index, result);
  const helpers = Array.from({ length: Math.min(MOST_HELPERS, availableParallelism() - 1) }, () =>
    startHelper(work, keep),
  );
  try {
    await takeBatches(work, checker, (batch) => {
      keep(batch);
      startWhenAllWait(work.start, helpers.length);
    });
  } finally {
    start(work.start);
  }
  await Promise.all(helpers);

  const results: CheckResult[] = [];
  for (const [index, batch] of batches.entries())
    results.push(done.get(index) ?? (await checkSources(request, checker, batch)));
  return {
    files: results.reduce((sum, { files }) => sum + files, 0),
    baselined: results.reduce((sum, { baselined }) => sum + baselined, 0),
    reported: results.flatMap(({ reported }) => reported),
    skipped: results.flatMap(({ skipped }) => skipped),
    changes: [],
    baselinesWritten: [],
  };
}

export async function takeBatches(
  { request, batches, next }: SharedWork,
  checker: Checker,
  deliver: (batch: BatchResult) => void,
): Promise<void> {
  for (;;) {
    const index = Atomics.add(next, 0, 1);
    const batch = batches[index];
    if (!batch) return;
    deliver({ index, result: await checkSources(request, checker, batch) });
  }
}

function startHelper(workerData: SharedWork, keep: (batch: BatchResult) => void): Promise<unknown> {
  const worker = new Worker(assetPath('cli.js'), { workerData, argv: ['check', HELPER_ARGUMENT], execArgv: [] });
  worker.on('message', keep).on('error', () => undefined);
  return new Promise((resolve) => worker.once('exit', resolve));
}
