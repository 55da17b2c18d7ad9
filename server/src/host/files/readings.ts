import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync, statSync, watch } from 'node:fs';
import type { BigIntStats, FSWatcher } from 'node:fs';
import path from 'node:path';
import { throwIfCancelled } from '../../engine/errors';
import type { Reading } from '../../engine/collector/evidence';
import { sha256 } from '../../engine/text/digest';
import { sha256OfFile, SMALL_FILE_BYTES } from './file-digest';
import { errorCode, namesIfReadable } from './paths';
import { lstatIfPresent, stampOf } from './links';
import { readWhatIsQueued } from '../process/run-process';
import { takingTurns } from '../turns';

export interface TreeReading {
  /** For a folder: the size of all that it holds, and a digest of their names and contents. */
  readonly reading: Reading;
  /** A value for each entry below a folder, which differs after any change to that entry. */
  readonly entries: ReadonlyMap<string, string>;
}

/** A small file is read whole every time. A larger one is hashed again only when its stamp differs. */
export class FileReader {
  private readonly digests = new Map<string, string>();
  private readonly takeTurn: () => Promise<void>;

  constructor(private readonly signal: AbortSignal | undefined) {
    this.takeTurn = takingTurns(signal);
  }

  /** Follows links. What cannot be read has an empty digest, and its other fields still show any change. */
  async file(file: string): Promise<Reading> {
    const stats = statFollowing(file);
    return stats ? readingOf(stats, Number(stats.size), await this.digest(file, stats)) : { exists: false };
  }

  /** Spares a large copy the hashing, for as long as it stays as it is now. */
  noteCopy(file: string, original: Reading): void {
    const stats = statFollowing(file);
    if (original.exists && Number(stats?.size) === original.bytes && stats)
      this.digests.set(`${file} ${stampOf(stats)}`, original.sha256);
  }

  /** Links below the top are read as links, so that a loop cannot hold it up. */
  async tree(top: string): Promise<TreeReading> {
    const topStats = statFollowing(top);
    const entries = new Map<string, string>();
    if (!topStats?.isDirectory()) return { reading: await this.file(top), entries };
    const contents = createHash('sha256');
    let bytes = 0;
    const queue = namesIfReadable(top).sort();
    for (const name of queue) {
      const file = path.join(top, name);
      const stats = lstatIfPresent(file);
      if (!stats) continue;
      const digest = await this.digest(file, stats);
      contents.update(`${name}\0${digest}\0`);
      entries.set(name, `${stampOf(stats)} ${digest}`);
      if (stats.isDirectory()) for (const child of namesIfReadable(file).sort()) queue.push(`${name}/${child}`);
      else bytes += Number(stats.size);
      await this.takeTurn();
    }
    return { reading: readingOf(topStats, bytes, contents.digest('hex')), entries };
  }

  private async digest(file: string, stats: BigIntStats): Promise<string> {
    try {
      if (stats.isSymbolicLink()) return sha256(readlinkSync(file));
      if (!stats.isFile()) return '';
      return stats.size <= SMALL_FILE_BYTES ? sha256(readFileSync(file)) : await this.largeDigest(file, stats);
    } catch (error) {
      throwIfCancelled(this.signal);
      if (errorCode(error) === undefined) throw error;
      return '';
    }
  }

  private async largeDigest(file: string, stats: BigIntStats): Promise<string> {
    const key = `${file} ${stampOf(stats)}`;
    const known = this.digests.get(key);
    if (known) return known;
    const digest = await sha256OfFile(file, { signal: this.signal });
    this.digests.set(key, digest);
    return digest;
  }
}

export interface NameWatch {
  /** The files that the system has reported an event for. It is complete once `stop` has returned. */
  readonly touched: ReadonlySet<string>;
  readonly stop: () => Promise<void>;
}

export function watchNames(files: readonly string[]): NameWatch {
  const touched = new Set<string>();
  // Other systems also report events from just before the watch began, which for a file that exists would be ours.
  const watched = files.filter((file) => process.platform === 'linux' || !lstatIfPresent(file));
  const watchers = watched.flatMap((file) => watchName(file, () => touched.add(file)));
  const stop = async (): Promise<void> => {
    await readWhatIsQueued();
    for (const watcher of watchers) watcher.close();
  };
  return { touched, stop };
}

function watchName(file: string, onEvent: () => void): FSWatcher[] {
  try {
    const watcher = watch(path.dirname(file), (_event, name) => {
      if (name === path.basename(file)) onEvent();
    });
    return [watcher.on('error', () => watcher.close())];
  } catch {
    // The folder is absent or the system has no watch to spare. The readings still stand.
    return [];
  }
}

function readingOf({ mtimeNs, ctimeNs, ino }: BigIntStats, bytes: number, digest: string): Reading {
  return { exists: true, bytes, sha256: digest, mtimeNs: `${mtimeNs}`, ctimeNs: `${ctimeNs}`, inode: `${ino}` };
}

function statFollowing(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
