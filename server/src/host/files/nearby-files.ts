import { opendirSync, type Dirent } from 'node:fs';
import path from 'node:path';

const NEVER_ENTERED = /^(?:\.|(?:node_modules|__pycache__|venv|vendor|target)$)/;
const DEEPEST = 3;
const MOST_ENTRIES = 2000;

/** The files in the folders below one, ignored or not, nearest first. It stops early, so it is quick in any tree. */
export function filesBelow(top: string): string[] {
  const [folders, files] = [[{ folder: top, depth: 0 }], [] as string[]];
  let room = MOST_ENTRIES;
  for (const { folder, depth } of folders) {
    // One crowded folder must leave room for its neighbours.
    for (const entry of firstEntries(folder, Math.min(room, MOST_ENTRIES / 10))) {
      room--;
      const file = path.join(folder, entry.name);
      if (!entry.isDirectory()) files.push(file);
      else if (depth < DEEPEST && !NEVER_ENTERED.test(entry.name)) folders.push({ folder: file, depth: depth + 1 });
    }
    if (room === 0) break;
  }
  return files;
}

function firstEntries(folder: string, most: number): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const listing = opendirSync(folder);
    try {
      for (let entry; entries.length < most && (entry = listing.readSync());) entries.push(entry);
    } finally {
      listing.closeSync();
    }
  } catch {
    // A folder that cannot be read has nothing to tell.
  }
  return entries;
}
