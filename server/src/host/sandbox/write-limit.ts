import { statfsSync } from 'node:fs';
import { below, rawPath, realNamesIn, seeReal } from './changes/entries';

const MIB = 1024 * 1024;
const GIB = 1024 * MIB;
const ENTRIES_PER_GIB = 250_000;
const POLL_MS = 50;
const LAST_FREE_BYTES = 256 * MIB;
const LAST_FREE_ENTRIES = 10_000;

/** A hard stop somewhat above the limit, so that we see the limit passed before the command sees an error. */
export function layerSizeOptions(limitBytes: number): string {
  return `size=${Math.ceil(limitBytes * 1.25) + MIB},nr_inodes=${Math.ceil(mostEntries(limitBytes) * 1.25)}`;
}

export interface WrittenPlaces {
  /** A file system that only this run writes to. */
  readonly memory: string;
  /** Our folders on disks. */
  readonly disk: readonly string[];
}

/** Calls `onReached` once a run has written too much. The returned function stops it, and tells whether it did. */
export function watchWrites({ memory, disk }: WrittenPlaces, limitBytes: number, onReached: () => void): () => boolean {
  const watches = [memoryWatch(memory, limitBytes), ...disk.map((folder) => diskWatch(folder, limitBytes))];
  const isOver = (): boolean => watches.some((watch) => watch());
  let reached = false;
  const timer = setInterval(() => {
    if (!reached && (reached = isOver())) onReached();
  }, POLL_MS);
  return () => {
    clearInterval(timer);
    return reached || isOver();
  };
}

function mostEntries(limitBytes: number): number {
  return ENTRIES_PER_GIB * Math.max(1, limitBytes / GIB);
}

function freeIn(folder: string): { bytes: number; entries: number } {
  const { bavail, bsize, ffree } = statfsSync(folder);
  return { bytes: bavail * bsize, entries: ffree };
}

function memoryWatch(folder: string, limitBytes: number): () => boolean {
  const atStart = freeIn(folder);
  return () => {
    const free = freeIn(folder);
    return atStart.bytes - free.bytes > limitBytes || atStart.entries - free.entries > mostEntries(limitBytes);
  };
}

/** Other programs fill and free the same disk, so its free space only says when to count our own files. */
function diskWatch(folder: string, limitBytes: number): () => boolean {
  const [startedMs, atStart] = [Date.now(), freeIn(folder)];
  let countBelow = { bytes: atStart.bytes - limitBytes, entries: atStart.entries - mostEntries(limitBytes) };
  return () => {
    const free = freeIn(folder);
    if (free.bytes < Math.min(LAST_FREE_BYTES, atStart.bytes / 2)) return true;
    if (free.entries < Math.min(LAST_FREE_ENTRIES, atStart.entries / 2)) return true;
    // Files that are open and removed cannot be counted.
    if (atStart.bytes - free.bytes > limitBytes + 8 * GIB) return true;
    if (free.bytes >= countBelow.bytes && free.entries >= countBelow.entries) return false;
    const written = writtenSince(folder, startedMs);
    const left = { bytes: limitBytes - written.bytes, entries: mostEntries(limitBytes) - written.entries };
    countBelow = { bytes: free.bytes - left.bytes, entries: free.entries - left.entries };
    return left.bytes < 0 || left.entries < 0;
  };
}

function writtenSince(top: string, startedMs: number): { bytes: number; entries: number } {
  const written = { bytes: 0, entries: 0 };
  const folders = [rawPath(top)];
  for (const folder of folders) {
    for (const name of realNamesIn(folder)) {
      const entry = seeReal(below(folder, name));
      if (entry?.stats.isDirectory()) folders.push(entry.place);
      if (!entry || entry.stats.ctimeMs < startedMs) continue;
      written.bytes += Number(entry.stats.blocks) * 512;
      written.entries++;
    }
  }
  return written;
}
