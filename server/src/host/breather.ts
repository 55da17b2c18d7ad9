import { setImmediate as nextTurn } from 'node:timers/promises';
import { throwIfCancelled } from '../engine/errors';

const TURN_MS = 25;

/** Await the result at each step of a long synchronous loop, so that a server answers and a cancel gets through. */
export function breather(signal: AbortSignal | undefined): () => Promise<void> {
  let turnStarted = performance.now();
  return async () => {
    if (performance.now() - turnStarted < TURN_MS) return;
    await nextTurn();
    throwIfCancelled(signal);
    turnStarted = performance.now();
  };
}
