import { watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { ancestors, resolveLinks, statIfPresent } from './files';

interface WatchedFolder {
  readonly inode: number;
  readonly watcher: FSWatcher;
  /** For each entry's name, the wanted paths that lie at or below it. */
  byEntry: ReadonlyMap<string, readonly string[]>;
  /** The wanted paths that name this folder itself. */
  itself: readonly string[];
}

type Interest = Pick<WatchedFolder, 'inode'> & { byEntry: Map<string, string[]>; itself: string[] };

/**
 * Watches files, and the entries of folders, whether or not they exist yet. A file is watched through its
 * folder, since editors and the ledger replace files by renaming.
 */
export class PathWatcher {
  private readonly folders = new Map<string, WatchedFolder>();

  /** `entry` is the name that changed, when the wanted path is a folder and the change lies inside it. */
  constructor(private readonly onChange: (wanted: string, entry?: string) => void) {}

  /** Replaces the watched paths. Call it again after a change, which may have made or removed a folder. */
  watch(wanted: Iterable<string>): void {
    const interests = interestsIn(wanted);
    for (const [folder, { inode, watcher }] of this.folders) {
      if (interests.get(folder)?.inode === inode) continue;
      watcher.close();
      this.folders.delete(folder);
    }
    for (const [folder, interest] of interests) {
      const watcher = this.folders.get(folder)?.watcher ?? this.open(folder);
      if (watcher) this.folders.set(folder, { ...interest, watcher });
    }
  }

  private open(folder: string): FSWatcher | undefined {
    try {
      const watcher = watch(folder, { persistent: false }, (_event, entry) => this.report(folder, entry));
      return watcher.on('error', () => this.report(folder, null));
    } catch {
      // The folder is unreadable, or the system has no watches left. Saving a file still brings a fresh reading.
      return undefined;
    }
  }

  private report(folder: string, entry: string | null): void {
    const watched = this.folders.get(folder);
    if (!watched) return;
    // An event that bears the folder's own name may be its removal, and a new folder can reuse the inode.
    const removed = entry === null || entry === path.basename(folder);
    if (removed) {
      watched.watcher.close();
      this.folders.delete(folder);
    }
    const below = removed ? [...watched.byEntry.values()].flat() : (watched.byEntry.get(entry) ?? []);
    for (const wanted of below) this.onChange(wanted);
    for (const wanted of watched.itself) this.onChange(wanted, removed ? undefined : entry);
  }
}

function interestsIn(wanted: Iterable<string>): Map<string, Interest> {
  const interests = new Map<string, Interest>();
  const interestIn = (folder: string): Interest | undefined => {
    const stats = interests.has(folder) ? undefined : statIfPresent(folder);
    if (stats?.isDirectory()) interests.set(folder, { inode: stats.ino, byEntry: new Map(), itself: [] });
    return interests.get(folder);
  };
  for (const file of new Set(wanted)) {
    interestIn(file)?.itself.push(file);
    for (const spelling of new Set([file, resolveLinks(file)])) {
      for (const step of ancestors(spelling)) {
        const parent = interestIn(path.dirname(step));
        if (!parent) continue;
        const entry = path.basename(step);
        if (!parent.byEntry.get(entry)?.push(file)) parent.byEntry.set(entry, [file]);
        break;
      }
    }
  }
  return interests;
}
