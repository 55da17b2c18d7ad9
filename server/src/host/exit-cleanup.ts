const pending = new Set<() => void>();
let listening = false;

/** Runs `cleanup` if the process exits before the returned function is called. The latest runs first. */
export function untilExit(cleanup: () => void): () => void {
  if (!listening) process.once('exit', cleanUp);
  listening = true;
  pending.add(cleanup);
  return () => pending.delete(cleanup);
}

function cleanUp(): void {
  for (const cleanup of [...pending].reverse()) {
    try {
      cleanup();
    } catch {
      // One failure must not keep the other processes alive or the other folders on disk.
    }
  }
}
