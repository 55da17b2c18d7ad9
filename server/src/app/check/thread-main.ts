// The entry of a thread that helps with a large `check`.
import { parentPort, workerData } from 'node:worker_threads';
import { tuneForManyFiles } from '../../host/v8-tuning';
import { checkerFor } from './check-sources';
import { takeBatches, type SharedWork } from './threads';

tuneForManyFiles();
const work = workerData as SharedWork;
void takeBatches(work, checkerFor(work.request), (batch) => parentPort?.postMessage(batch));
