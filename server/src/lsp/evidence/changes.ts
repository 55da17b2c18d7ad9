import { Poller } from '../../app/evidence/poller';

// A run writes several files, and they should cause one reading.
const SETTLE_MS = 100;

/** Tells whom a change on disk concerns. */
export class Changes {
  private readonly sources = new Map<string, ReadonlySet<string>>();
  private readonly dependents = new Map<string, Set<string>>();
  private readonly poller = new Poller((changed) => this.notice(changed));
  private readonly changed = new Set<string>();

  constructor(private readonly onChange: (keys: readonly string[]) => void) {}

  /** Replaces the paths that `key` depends on. Call it before reading, so that a change meanwhile is not lost. */
  follow(key: string, paths: readonly string[]): void {
    const earlier = this.sources.get(key) ?? [];
    const wanted = new Set(paths);
    if (wanted.size > 0) this.sources.set(key, wanted);
    else this.sources.delete(key);
    for (const source of wanted) {
      this.dependents.set(source, (this.dependents.get(source) ?? new Set()).add(key));
      this.poller.add(source);
    }
    for (const source of earlier) {
      const sharing = this.dependents.get(source);
      if (wanted.has(source) || !sharing?.delete(key) || sharing.size > 0) continue;
      this.dependents.delete(source);
      this.poller.remove(source);
    }
  }

  isFollowed(key: string): boolean {
    return this.sources.has(key);
  }

  dependingOn(file: string): string[] {
    return [...(this.dependents.get(file) ?? [])];
  }

  notice(changed: string): void {
    this.mark(this.dependingOn(changed));
  }

  noticeEverything(): void {
    this.mark([...this.sources.keys()]);
  }

  mark(keys: readonly string[]): void {
    if (this.changed.size === 0 && keys.length > 0) setTimeout(() => this.settle(), SETTLE_MS).unref();
    for (const key of keys) this.changed.add(key);
  }

  private settle(): void {
    const keys = [...this.changed];
    this.changed.clear();
    this.onChange(keys);
  }
}
