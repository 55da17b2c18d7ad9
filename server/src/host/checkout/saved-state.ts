import { lstatSync, readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { errorCode } from '../files/paths';
import { removeTree } from '../files/temporary';

/** What a folder held at one moment. No link is followed, since judged code writes in there. */
export interface SavedState {
  /** The plain files that were made or written since. */
  readonly writtenFiles: () => string[];
  /** Removes what was added since. False if anything else changed, so that the folder must be made anew. */
  readonly restore: () => boolean;
}

interface Entry {
  readonly type: 'file' | 'folder' | 'other';
  /** Differs after any change. Absent where the entry cannot be read. */
  readonly stamp?: string;
}

// Cargo checks its own build against the sources. Were it removed, every run would compile every dependency.
const CARGO_PROFILE_MARK = '.cargo-lock';
const CARGO_CACHE = '.rustc_info.json';

export function saveState(root: string): SavedState {
  const saved = entriesBelow(root);
  const isAsSaved = (file: string, entry: Entry | undefined): boolean =>
    entry?.stamp !== undefined && entry.stamp === saved.get(file)?.stamp;
  return {
    writtenFiles: () =>
      [...entriesBelow(root)].flatMap(([file, entry]) =>
        entry.type === 'file' && !isAsSaved(file, entry) ? file : [],
      ),
    restore: () => {
      const now = entriesBelow(root);
      if (![...saved.keys()].every((file) => isAsSaved(file, now.get(file)))) return false;
      return [...now].toReversed().every(([file, entry]) => saved.has(file) || remove(file, entry));
    },
  };
}

/** The folder itself stays, since a sandbox may have it mounted. */
export function emptyFolder(folder: string): void {
  for (const name of readdirSync(folder, 'buffer')) removeTree(Buffer.concat([Buffer.from(folder + path.sep), name]));
}

/** Each folder comes before what it holds. */
function entriesBelow(root: string): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  const pending = [root];
  for (const file of pending) {
    try {
      const stats = lstatSync(file);
      const stamp = `${stats.ino} ${stats.mode}`;
      if (stats.isDirectory()) {
        const names = readdirSync(file).filter((name) => name !== CARGO_CACHE);
        if (names.includes(CARGO_PROFILE_MARK) && names.includes('.fingerprint')) continue;
        entries.set(file, { type: 'folder', stamp });
        for (const name of names) pending.push(file + path.sep + name);
      } else {
        entries.set(file, {
          type: stats.isFile() ? 'file' : 'other',
          stamp: `${stamp} ${stats.size} ${stats.ctimeMs}`,
        });
      }
    } catch {
      entries.set(file, { type: 'other' });
    }
  }
  return entries;
}

function remove(file: string, { type }: Entry): boolean {
  try {
    if (type === 'folder') rmdirSync(file);
    else unlinkSync(file);
    return true;
  } catch (error) {
    // It holds cargo's build.
    return errorCode(error) === 'ENOTEMPTY';
  }
}
