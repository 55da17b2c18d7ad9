// The entry of a thread that helps with a large `check`.
import { parentPort, workerData } from 'node:worker_threads';
import { checkerFor } from './check-sources';
import { waitAtStart } from './starting-line';
import { takeBatches, type SharedWork } from './threads';

const work = workerData as SharedWork;
waitAtStart(work.start);
void takeBatches(work, checkerFor(work.request), (batch) => parentPort?.postMessage(batch));
