import { copyFileSync, mkdirSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../files/links';
import { ancestors, errorCode } from '../files/paths';
import { KERNEL_FOLDERS, may } from './machine';
import type { Mount, MountRequest } from './mount-request';
import { imitate } from './upper';

/** For one folder. Each mount slows the start, so a folder that would need more is shown read-only as a whole. */
const MOST = { copies: 1000, copiedBytes: 32 * 1024 * 1024, mountedFiles: 150 };

interface Entry {
  readonly file: string;
  readonly stats: BigIntStats;
}

/**
 * An ordinary user cannot put an overlay on a folder with a mount below it, and so not on `/`. Such folders are
 * rebuilt in `tree`, which takes the overlay in their place. Each of their other subfolders gets one of its own.
 */
export function buildRootTree(tree: string, { realMounts, workplaces, seeds, joined = [] }: MountRequest): Mount[] {
  const mountPoints = realMounts.map(({ at }) => at);
  const parents = new Set(
    ['/', ...mountPoints.map((at) => path.dirname(at)), ...joined].flatMap((at) => [...ancestors(at)]),
  );
  // A folder that cannot be listed may still lead to these.
  const known = [...mountPoints, ...workplaces].flatMap((place) => [...ancestors(place)]);
  const mounts: Mount[] = [];

  const visit = ({ file: folder, stats }: Entry, isInTree: boolean): void => {
    const entries = entriesOf(folder, known);
    const files = entries.filter((entry) => entry.stats.isFile());
    const copied = filesToCopy(files.filter(({ file }) => !seeds.has(file)));
    const fits = files.length - copied.size <= (may(folder, 'W_OK') ? MOST.mountedFiles : 0);
    const isRebuilt = folder === '/' || (fits && may(folder, 'R_OK'));
    mkdirSync(tree + folder, { recursive: true });
    if (!isRebuilt) mounts.push({ at: folder });
    else if (!isInTree) mounts.push({ at: folder, layer: '/' });

    for (const entry of entries) {
      const { file } = entry;
      const isCopied = isRebuilt && rebuild(entry, tree + file, copied.has(file));
      if (parents.has(file)) visit(entry, isRebuilt);
      else if (KERNEL_FOLDERS.includes(file)) continue;
      else if (entry.stats.isDirectory()) {
        const takesLayer = may(file, 'R_OK') && realMounts.find(({ at }) => at === file)?.takesLayer !== false;
        if (takesLayer || isRebuilt) mounts.push({ at: file, ...(takesLayer && { layer: file }) });
      } else if (entry.stats.isFile() && isRebuilt && !isCopied) mounts.push({ at: file });
      else if (!isRebuilt && (entry.stats.isSocket() || entry.stats.isFIFO())) mounts.push({ at: file, isCut: true });
    }
    imitate(tree + folder, folder, stats, false);
  };
  const stats = lstatIfPresent('/');
  if (stats) visit({ file: '/', stats }, false);
  return mounts;
}

function entriesOf(folder: string, known: readonly string[]): Entry[] {
  const listed = may(folder, 'R_OK') ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
  const files = new Set([...listed, ...known.filter((file) => file !== folder && path.dirname(file) === folder)]);
  return [...files].flatMap((file) => {
    const stats = lstatIfPresent(file);
    return stats ? [{ file, stats }] : [];
  });
}

/** A single file cannot take an overlay, so those that we could really change are copied, the smallest first. */
function filesToCopy(files: readonly Entry[]): Set<string> {
  const changeable = files.filter(
    ({ file }) => may(file, 'R_OK') && (may(file, 'W_OK') || may(path.dirname(file), 'W_OK')),
  );
  const bySize = changeable.sort((one, other) => Number(one.stats.size - other.stats.size)).slice(0, MOST.copies);
  let bytes = 0;
  return new Set(
    bySize.filter(({ stats }) => (bytes += Number(stats.size)) <= MOST.copiedBytes).map(({ file }) => file),
  );
}

/** Makes a link, a copy, or something to mount on. Tells whether it made a copy. */
function rebuild({ file, stats }: Entry, place: string, isCopied: boolean): boolean {
  try {
    if (stats.isDirectory()) mkdirSync(place);
    else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(file, 'buffer'), place);
    else if (isCopied) copyFileSync(file, place);
    else if (stats.isFile()) writeFileSync(place, '');
    if (stats.isFile() || stats.isSymbolicLink()) imitate(place, file, stats, false);
    return isCopied;
  } catch (error) {
    // Another program has removed it meanwhile.
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}
