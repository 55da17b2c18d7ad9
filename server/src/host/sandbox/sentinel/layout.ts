import type { BigIntStats } from 'node:fs';
import path from 'node:path';
import type { Seed } from '../seeds';

/** What stands at one path among the copies. A `hard-link` is a further name of the backdated copy. */
export type Entry = Seed | { readonly kind: 'hard-link' };

/** The tree that a command sees without a sandbox, keyed by the real paths that its entries stand for. */
export class Layout {
  /** What was too large to copy. */
  readonly leftOut: string[] = [];
  /** It has no `stats` while it does not exist. */
  backdated: { readonly file: string; readonly stats: BigIntStats | undefined } | undefined;
  private readonly folders = new Map<string, Map<string, Entry>>();

  entriesOf(folder: string): Map<string, Entry> {
    const entries = this.folders.get(folder) ?? new Map<string, Entry>();
    this.folders.set(folder, entries);
    return entries;
  }

  get(file: string): Entry | undefined {
    return this.folders.get(path.dirname(file))?.get(file);
  }

  /** Also makes the folders above it. */
  set(file: string, entry: Entry): void {
    const parent = path.dirname(file);
    if (parent === file) return;
    this.addFolder(parent);
    this.entriesOf(parent).set(file, entry);
  }

  addFolder(folder: string): void {
    if (!this.get(folder)) this.set(folder, { kind: 'folder' });
  }

  *entries(): Generator<[string, Entry]> {
    for (const entries of this.folders.values()) yield* entries;
  }

  /** The file system roots in use: one, except on Windows. */
  roots(): string[] {
    return [...this.folders.keys()].filter((folder) => path.dirname(folder) === folder);
  }

  /** Hard links to the backdated file that lie outside the copied folders, where a write would go unseen. */
  unseenNames(): number {
    const names = [...this.entries()].filter(([, entry]) => entry.kind === 'hard-link').length;
    return Number(this.backdated?.stats?.nlink ?? 1) - 1 - names;
  }
}
