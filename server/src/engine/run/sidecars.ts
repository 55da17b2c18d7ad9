/** A database keeps committed data in these files beside it: SQLite's two journals, and DuckDB's. */
export const SIDECAR_SUFFIXES = ['-wal', '-journal', '.wal'] as const;

export type SidecarSuffix = (typeof SIDECAR_SUFFIXES)[number];

/** The file, its sidecars, and SQLite's shared memory, which holds no data. */
export function namesOf(file: string): string[] {
  return ['', '-shm', ...SIDECAR_SUFFIXES].map((suffix) => file + suffix);
}

export interface CommittedPages {
  readonly pageBytes: number;
  /** How many pages the database has after the last commit. */
  readonly pageCount: number;
  /** The newest content of each page that the log holds. Numbers start at 1. */
  readonly pages: ReadonlyMap<number, Uint8Array>;
}

// The layout is that of https://www.sqlite.org/fileformat2.html#the_write_ahead_log.
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const WAL_MAGIC = [0x377f0682, 0x377f0683];

/** What moving a write-ahead log into its database would write. Absent when it is no log, or holds no commit. */
export function committedPages(wal: Uint8Array): CommittedPages | undefined {
  const view = new DataView(wal.buffer, wal.byteOffset, wal.length);
  if (wal.length < WAL_HEADER_BYTES || !WAL_MAGIC.includes(view.getUint32(0))) return undefined;
  const [pageBytes, salt] = [view.getUint32(8), view.getBigUint64(16)];
  const frameBytes = FRAME_HEADER_BYTES + pageBytes;
  const frames: [number, Uint8Array][] = [];
  let [committedFrames, pageCount] = [0, 0];
  // A frame with another salt is left over from before the log started again.
  for (
    let at = WAL_HEADER_BYTES;
    at + frameBytes <= wal.length && view.getBigUint64(at + 8) === salt;
    at += frameBytes
  ) {
    frames.push([view.getUint32(at), wal.subarray(at + FRAME_HEADER_BYTES, at + frameBytes)]);
    const pagesAfterCommit = view.getUint32(at + 4);
    if (pagesAfterCommit > 0) [committedFrames, pageCount] = [frames.length, pagesAfterCommit];
  }
  return pageCount > 0 ? { pageBytes, pageCount, pages: new Map(frames.slice(0, committedFrames)) } : undefined;
}

export const DATABASE_HEADER_BYTES = 20;

/** Whether a file that starts so is a SQLite database with a write-ahead log, beside which even a reader makes files. */
export function usesWal(header: Uint8Array): boolean {
  return isSqlite(header) && header[18] === 2;
}

export function isSqlite(header: Uint8Array): boolean {
  return String.fromCharCode(...header.subarray(0, 15)) === 'SQLite format 3';
}
