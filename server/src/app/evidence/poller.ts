import { unwatchFile, watchFile, type StatsListener } from 'node:fs';

const POLL_MS = 1000;

/**
 * Tells when a path, or a folder's list of entries, has changed. The editor reports changes sooner, but not every
 * editor watches, and none watches outside its workspace. Polling also follows paths that do not exist yet.
 */
export class Poller {
  private readonly listeners = new Map<string, StatsListener>();

  constructor(private readonly onChange: (file: string) => void) {}

  add(file: string): void {
    if (this.listeners.has(file)) return;
    // Node reports a path that is absent at the start as if it had changed.
    const listener: StatsListener = (now, before) => {
      if (now.ctimeMs !== 0 || before.ctimeMs !== 0) this.onChange(file);
    };
    this.listeners.set(file, listener);
    watchFile(file, { interval: POLL_MS, persistent: false }, listener);
  }

  remove(file: string): void {
    const listener = this.listeners.get(file);
    if (listener) unwatchFile(file, listener);
    this.listeners.delete(file);
  }

  only(files: readonly string[]): void {
    const wanted = new Set(files);
    for (const file of this.listeners.keys()) if (!wanted.has(file)) this.remove(file);
    for (const file of wanted) this.add(file);
  }
}
