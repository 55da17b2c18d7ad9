import { setFlagsFromString } from 'node:v8';

// V8's flags hold for all threads. Changing one voids every code cache that is not loaded yet, Node's own too.

/** Each edit leaves a syntax tree behind, and the first edits wait for V8's compiler. */
export function tuneForEditing(): void {
  setFlagsFromString('--heap-growing-percent=25');
  setFlagsFromString('--no-turbo-inlining');
}

/** Each thread optimises the rules anew. By default that takes a third of a run's CPU time, and little of it repays. */
export function tuneForManyFiles(): void {
  setFlagsFromString('--no-turbo-inlining');
  // The cores are taken.
  setFlagsFromString('--no-parallel-scavenge');
  // Only Node 20's V8 has this flag.
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString('--interrupt-budget=1000000');
}

/** Left alone, V8 lets garbage grow to several times what is in use. */
export function tuneForHugeText(): void {
  setFlagsFromString('--heap-growing-percent=15');
}

/** Otherwise a short process waits half a second at exit for V8 to optimise the WebAssembly. */
export function tuneForWebAssembly(): void {
  setFlagsFromString('--liftoff-only');
}
