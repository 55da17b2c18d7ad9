import { readdirSync, statSync, type Dirent } from 'node:fs';
import path from 'node:path';

const NEVER_ENTERED = /^(?:\.|(?:node_modules|__pycache__|venv|vendor|target)$)/;
const DEEPEST = 2;
const MOST_FOLDERS = 60;
/** The size of a folder's own list, which stands for a few hundred names. */
const CROWDED_BYTES = 16 * 1024;

/** The files with a fitting name just below a folder, ignored or not. It stops early, since every run waits for it. */
export function filesBelow(top: string, names: RegExp): string[] {
  const [folders, files] = [[{ folder: top, depth: 0 }], [] as string[]];
  for (const { folder, depth } of folders) {
    for (const entry of entriesOf(folder)) {
      if (!entry.isDirectory()) {
        if (names.test(entry.name)) files.push(path.join(folder, entry.name));
      } else if (depth < DEEPEST && folders.length < MOST_FOLDERS && !NEVER_ENTERED.test(entry.name)) {
        folders.push({ folder: folder + path.sep + entry.name, depth: depth + 1 });
      }
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return statSync(folder).size > CROWDED_BYTES ? [] : readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
