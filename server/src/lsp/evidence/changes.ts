import path from 'node:path';
import { filesBehind, ledgerFolders, PathWatcher, recordFolders } from '../../app/editor-evidence';
import type { CollectorView } from '../../protocol/panel';

// A run writes several files, and they should cause one reading.
const SETTLE_MS = 100;

interface Sources {
  readonly records: readonly string[];
  readonly files: readonly string[];
}

/**
 * Tells which collectors a change on disk concerns. The server watches for itself, since ledgers and artifacts
 * may lie outside the workspace, and some editors watch nothing.
 */
export class Changes {
  private readonly sources = new Map<string, Sources>();
  private dependents = new Map<string, string[]>();
  private ledgers = new Set<string>();
  private readonly watcher = new PathWatcher((changed, entry) => this.notice(changed, entry));
  private readonly changed = new Set<string>();
  private viewOutdated = false;
  private settling = false;

  constructor(
    private readonly onCollectors: (files: readonly string[]) => void,
    private readonly onView: () => void,
  ) {}

  /** Call it before reading, so that a change during the reading is not lost. */
  follow(collectors: readonly string[], folders: readonly string[]): void {
    for (const file of collectors) {
      this.sources.set(file, { records: recordFolders(file, folders), files: this.sources.get(file)?.files ?? [file] });
    }
    this.arm();
  }

  followArtifacts(views: readonly CollectorView[], folders: readonly string[]): void {
    for (const { key, evidence } of views) {
      this.sources.set(key, {
        records: this.sources.get(key)?.records ?? recordFolders(key, folders),
        files: filesBehind(key, evidence),
      });
    }
    this.arm();
  }

  followLedgers(files: readonly string[], folders: readonly string[]): void {
    this.ledgers = new Set(ledgerFolders(files, folders));
  }

  forget(collector: string): void {
    if (this.sources.delete(collector)) this.arm();
  }

  collectorsBehind(file: string): readonly string[] {
    return this.dependents.get(file) ?? [];
  }

  notice(changed: string, entry = ''): void {
    for (const collector of this.collectorsBehind(changed)) this.changed.add(collector);
    // The first record of a known collector concerns only that collector.
    this.viewOutdated ||= this.ledgers.has(changed) && !this.dependents.has(path.join(changed, entry));
    this.settleSoon();
  }

  noticeEverything(): void {
    this.viewOutdated = true;
    for (const collector of this.sources.keys()) this.changed.add(collector);
    this.settleSoon();
  }

  private settleSoon(): void {
    if (!this.settling) setTimeout(() => this.settle(), SETTLE_MS).unref();
    this.settling = true;
  }

  private settle(): void {
    this.settling = false;
    if (this.changed.size > 0) this.onCollectors([...this.changed]);
    if (this.viewOutdated) this.onView();
    this.changed.clear();
    this.viewOutdated = false;
  }

  private arm(): void {
    this.dependents = new Map();
    for (const [collector, { records, files }] of this.sources) {
      for (const source of new Set([...records, ...files])) {
        if (!this.dependents.get(source)?.push(collector)) this.dependents.set(source, [collector]);
      }
    }
    this.watcher.watch([...this.ledgers, ...this.dependents.keys()]);
  }
}
