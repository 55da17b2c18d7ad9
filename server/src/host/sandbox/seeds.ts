import { chmodSync, constants, copyFileSync, statSync, utimesSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { SMALL_FILE_BYTES } from '../files/file-digest';

/** What stands at a path when a run starts, in place of what is really there. */
export type Seed =
  /** It is made if it is absent. It shows the real entries, unless it `hidesReal`. */
  | { readonly kind: 'folder'; readonly hidesReal?: boolean }
  /** The real file or link as it is now, whatever other programs do to it later. */
  | { readonly kind: 'copy' }
  /** A writable copy of the real file, too old for any "skip while fresh" logic. */
  | { readonly kind: 'backdated' }
  /** Other bytes, with the real file's mode and time. */
  | { readonly kind: 'content'; readonly bytes: Uint8Array }
  | { readonly kind: 'link'; readonly target: string };

/** By absolute path, with the links in it resolved. The folders above each are made too. */
export type Seeds = ReadonlyMap<string, Seed>;

export const LONG_AGO = new Date('2001-01-01T00:00:00Z');
const OWNER_READ_WRITE = 0o600;

/** The later one wins, except that a plain folder, which only asks to exist, replaces nothing. */
export function combine(earlier: Seeds, later: Seeds): Seeds {
  const counts = ([file, seed]: [string, Seed]): boolean =>
    !earlier.has(file) || seed.kind !== 'folder' || seed.hidesReal === true;
  return new Map([...earlier, ...[...later].filter(counts)]);
}

export async function copyRealFile(file: string, place: string): Promise<void> {
  if (statSync(file).size <= SMALL_FILE_BYTES) copyFileSync(file, place);
  else await copyFile(file, place, constants.COPYFILE_FICLONE);
}

export function backdate(place: string, mode: number): void {
  // A write that only a file mode stops is no guard's doing, and root would not be stopped.
  chmodSync(place, mode | OWNER_READ_WRITE);
  utimesSync(place, LONG_AGO, LONG_AGO);
}
