import { isSqlite } from '../run/sidecars';

// The layout is that of https://www.sqlite.org/fileformat2.html.
const HEADER_BYTES = 100;
const SMALLEST_PAGE = 512;
const INDEX_LEAF = 10;
const TABLE_LEAF = 13;

/** About how many entries the tables and indexes of a SQLite database hold. Absent for any other file. */
export function countRows(file: Uint8Array | undefined): number | undefined {
  if (!file || file.length < HEADER_BYTES || !isSqlite(file)) return undefined;
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const pageBytes = view.getUint16(16) === 1 ? 65_536 : view.getUint16(16);
  if (pageBytes < SMALLEST_PAGE) return undefined;
  const pages = Math.floor(file.length / pageBytes);
  // A page that was given up may still hold its old rows.
  const free = new Set<number>();
  for (let trunk = view.getUint32(32); trunk > 0 && trunk <= pages && !free.has(trunk);) {
    const at = (trunk - 1) * pageBytes;
    const leaves = Math.min(view.getUint32(at + 4), (pageBytes >> 2) - 2);
    for (let leaf = 0; leaf < leaves; leaf++) free.add(view.getUint32(at + 8 + leaf * 4));
    free.add(trunk);
    trunk = view.getUint32(at);
  }
  let rows = 0;
  // The first page holds the schema.
  for (let page = 2; page <= pages; page++) {
    const at = (page - 1) * pageBytes;
    if (!free.has(page) && (file[at] === TABLE_LEAF || file[at] === INDEX_LEAF)) rows += view.getUint16(at + 3);
  }
  return rows;
}
