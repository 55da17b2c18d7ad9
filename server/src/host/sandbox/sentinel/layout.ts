import type { BigIntStats } from 'node:fs';
import path from 'node:path';

/** `overlay` and `bind` are bubblewrap with and without overlay mounts; `none` is the sentinel fallback. */
export type Isolation = 'overlay' | 'bind' | 'none';

/** What stands at one path of the stage. */
export type Entry =
  | { readonly kind: 'folder' }
  | { readonly kind: 'copy' }
  | { readonly kind: 'content'; readonly bytes: Uint8Array }
  | { readonly kind: 'link'; readonly target: string }
  /** A backdated copy of the guarded file, and a further name (a hard link) of that copy. */
  | { readonly kind: 'shadow' }
  | { readonly kind: 'shadow-name' }
  /** The real entry, mounted read-only or under a throw-away layer. */
  | { readonly kind: 'mount'; readonly isFolder: boolean; readonly layered: boolean }
  /** An empty folder on which something else is mounted. */
  | { readonly kind: 'mount-point' };

/** A second sight of a real folder, which the links to its large files point into. */
export interface View {
  readonly source: string;
  readonly at: string;
  readonly layered: boolean;
}

export interface GuardedFile {
  readonly real: string;
  /** Absent when the file does not exist yet. */
  readonly stats: BigIntStats | undefined;
}

/** The tree that a command sees, keyed by the real paths that its entries stand for. */
export class Layout {
  readonly views: View[] = [];
  /** What was too large to copy and too close to live data to link to, in sentinel mode. */
  readonly leftOut: string[] = [];
  private readonly folders = new Map<string, Map<string, Entry>>();

  constructor(readonly guarded: GuardedFile | undefined) {}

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
    if (!this.get(parent)) this.set(parent, { kind: 'folder' });
    this.entriesOf(parent).set(file, entry);
  }

  *entries(): Generator<[string, Entry]> {
    for (const entries of this.folders.values()) yield* entries;
  }

  /** The file system roots in use: one, except on Windows. */
  roots(): string[] {
    return [...this.folders.keys()].filter((folder) => path.dirname(folder) === folder);
  }

  /** Hard links to the guarded file that lie outside the copied folders, where a write would go unseen. */
  unseenNames(): number {
    const names = [...this.entries()].filter(([, entry]) => entry.kind === 'shadow-name').length;
    return Number(this.guarded?.stats?.nlink ?? 1) - 1 - names;
  }
}
