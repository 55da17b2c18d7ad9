import { isUtf8 } from 'node:buffer';
import { chmodSync, lstatSync, opendirSync, readdirSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import type { FileState } from '../../../engine/run/effects';

/** A path with one character for each byte, so that a name which is not UTF-8 survives. */
export type RawPath = string & { readonly isRaw: true };

/** One side of a comparison: an entry, and where it can be read. */
export interface FoundEntry {
  readonly stats: BigIntStats;
  readonly place: RawPath;
}

export const PERMISSION_BITS = 0o7777n;

export function rawPath(file: string): RawPath {
  return Buffer.from(file).toString('latin1') as RawPath;
}

export function below(folder: RawPath, name: string): RawPath {
  return (folder.endsWith(path.sep) ? folder + name : folder + path.sep + name) as RawPath;
}

export function bytesOf(file: RawPath): Buffer {
  return Buffer.from(file, 'latin1');
}

/** In a name that is not UTF-8, each high byte is written as `\xNN`. */
export function readablePath(file: RawPath): string {
  const readable = (name: string): string => {
    const bytes = Buffer.from(name, 'latin1');
    if (isUtf8(bytes)) return bytes.toString();
    return name.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  };
  return file.replace(/[^/]*[\x80-\xff][^/]*/g, readable);
}

/** An entry of the real machine. What we cannot reach there, the command could not either. */
export function seeReal(place: RawPath): FoundEntry | undefined {
  try {
    return see(place);
  } catch {
    return undefined;
  }
}

/** Throws where the entry cannot be looked at, since that must not pass for "unchanged". */
export function see(place: RawPath): FoundEntry | undefined {
  const stats = lstatSync(bytesOf(place), { bigint: true, throwIfNoEntry: false });
  return stats && { stats, place };
}

/** For the sandbox's own copies only: gives us back the right to read what a command locked. */
export function unlock({ stats, place }: FoundEntry): void {
  const needed = stats.isDirectory() ? 0o500n : stats.isFile() ? 0o400n : 0n;
  if ((stats.mode & needed) !== needed) chmodSync(bytesOf(place), Number((stats.mode & PERMISSION_BITS) | needed));
}

export function namesIn(folder: RawPath): string[] {
  return readdirSync(bytesOf(folder), 'latin1');
}

/** Reads a real folder only as far as the caller goes, so that a huge one costs nothing. */
export function* realNamesIn(folder: RawPath): Generator<string> {
  let listing;
  try {
    listing = opendirSync(bytesOf(folder), { encoding: 'latin1' });
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) yield entry.name;
  } catch {
    // The folder is closed to us, and so it was to the command.
  } finally {
    listing?.closeSync();
  }
}

export function typeOf(stats: BigIntStats): FileState['type'] {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'other';
}
