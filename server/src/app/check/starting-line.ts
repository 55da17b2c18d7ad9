import { tuneForManyFiles } from '../../host/v8-tuning';

// Helpers wait here once they have loaded their code, since the compiler can be tuned neither before that nor while they run.

const ARRIVED = 0;
const OPEN = 1;

export function startingLine(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(8));
}

export function waitAtStart(line: Int32Array): void {
  Atomics.add(line, ARRIVED, 1);
  Atomics.wait(line, OPEN, 0);
}

export function startWhenAllWait(line: Int32Array, helpers: number): void {
  if (Atomics.load(line, OPEN) === 1 || Atomics.load(line, ARRIVED) < helpers) return;
  tuneForManyFiles();
  start(line);
}

export function start(line: Int32Array): void {
  Atomics.store(line, OPEN, 1);
  Atomics.notify(line, OPEN);
}
