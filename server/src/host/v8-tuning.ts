import { setFlagsFromString } from 'node:v8';

// V8's flags hold for all threads, and some crash a thread that runs while they change.
// Any change voids every code cache that is not loaded yet, Node's own too.

/** The first edits of a file would otherwise run in V8's interpreter. */
export function tuneForEditing(): void {
  setFlagsFromString('--always-sparkplug');
  spareTheCores(300_000);
}

/** Each thread optimises the rules anew. By default that takes a third of a run's CPU time, and little of it repays. */
export function tuneForManyFiles(): void {
  spareTheCores(1_000_000);
}

/** Left alone, V8 lets garbage grow to several times what is in use. */
export function tuneForHugeText(): void {
  setFlagsFromString('--heap-growing-percent=15');
}

/** Otherwise a short process waits half a second at exit for V8 to optimise the WebAssembly. */
export function tuneForWebAssembly(): void {
  setFlagsFromString('--liftoff-only');
}

/** V8's own threads take turns with ours. A function is optimised once it has run a few times this much bytecode. */
function spareTheCores(bytecodeBytes: number): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString('--no-parallel-scavenge');
  // Only Node 20's V8 has this flag.
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString(`--interrupt-budget=${bytecodeBytes}`);
}
