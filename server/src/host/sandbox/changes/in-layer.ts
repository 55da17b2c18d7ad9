import type { BigIntStats } from 'node:fs';
import { stampOf } from '../../files/links';
import type { Differences } from './differences';
import {
  below,
  namesIn,
  readablePath,
  realNamesIn,
  see,
  seeReal,
  unlock,
  type RawPath,
  type FoundEntry,
} from './entries';

/** One folder under a layer: its path, as it was at the start, what the command wrote there, and both together. */
export interface LayeredFolder {
  readonly file: RawPath;
  readonly real: RawPath;
  readonly upper: RawPath;
  readonly merged: RawPath;
}

export interface LayerFacts {
  /** What we made in the upper layers, by their place there, as we left them. */
  readonly premade: ReadonlyMap<RawPath, BigIntStats>;
  /** The real machine shows another file system at these than a layer does. */
  readonly mountPoints: ReadonlySet<RawPath>;
  /** Folders whose changes are of no interest. */
  readonly unlisted: ReadonlySet<RawPath>;
  readonly mountedAtMs: number;
}

/** So many untouched entries, all still in sight, show that a folder was not replaced. */
const SAMPLE_SIZE = 16;
/** File times come from a clock that can lag ours by this much. */
const CLOCK_STEP_MS = 10;

/** Reads the upper layers, so that the cost follows the changes and not the size of the real folders. */
export class LayerComparison {
  constructor(
    private readonly facts: LayerFacts,
    private readonly differences: Differences,
  ) {}

  async compareLayer(top: LayeredFolder): Promise<void> {
    // The slash makes the look-up follow our link to the layer.
    await this.compareWritten({ ...top, merged: below(top.merged, '') }, true);
  }

  private async compareWritten(entry: LayeredFolder, isTop = false): Promise<void> {
    if (this.facts.unlisted.has(entry.file)) return;
    const premade = this.facts.premade.get(entry.upper);
    const isIntact = premade !== undefined && isAsMade(see(entry.upper), premade);
    const [real, after] = [seeReal(entry.real), see(entry.merged)];
    const before = premade ? { place: entry.real, stats: premade } : real;
    if (real && after && this.isOvertaken(entry.file, real, after)) return;
    if (!isIntact) await this.differences.compare(entry.file, before, after);
    if (!before?.stats.isDirectory() || !after?.stats.isDirectory()) return;

    // A folder that merges layers has one link. One with its true count lies in the upper layer alone.
    if (!isTop && !premade && after.stats.nlink > 1n) this.differences.remade.push(readablePath(entry.file));
    unlock(after);
    const written = new Set(namesIn(entry.upper));
    for (const name of written) await this.compareWritten(childOf(entry, name));
    if (!isTop && !isIntact && !this.showsRealEntries(entry, written)) await this.compareRest(entry, written);
  }

  /** A folder that was removed and made again, or renamed into place, is marked in a way that Node cannot read. */
  private showsRealEntries(folder: LayeredFolder, written: ReadonlySet<string>): boolean {
    let alike = 0;
    for (const name of realNamesIn(folder.real)) {
      if (written.has(name)) continue;
      const { file, real, merged } = childOf(folder, name);
      const [after, before] = [see(merged), seeReal(real)];
      if (!before || this.isRecent(before.stats.ctimeMs) || this.facts.mountPoints.has(file)) continue;
      if (!after || !isSameEntry(before, after)) return false;
      if (++alike === SAMPLE_SIZE) return true;
    }
    return false;
  }

  private async compareRest(folder: LayeredFolder, written: ReadonlySet<string>): Promise<void> {
    for (const name of new Set([...realNamesIn(folder.real), ...namesIn(folder.merged)])) {
      await this.differences.step();
      const entry = childOf(folder, name);
      if (written.has(name) || this.facts.mountPoints.has(entry.file)) continue;
      const [after, before] = [see(entry.merged), seeReal(entry.real)];
      if (before && after && isSameEntry(before, after)) continue;
      // The command wrote none of these, so a recent time is another program's doing on the real machine.
      const times = after ? [after.stats.ctimeMs, before?.stats.ctimeMs] : [before?.stats.birthtimeMs];
      if (times.some((time) => time !== undefined && this.isRecent(time))) continue;
      await this.differences.compare(entry.file, before, after);
      if (before?.stats.isDirectory() && after?.stats.isDirectory()) await this.compareRest(entry, new Set());
    }
  }

  /** The command only opened this file, and another program has written the real one since. */
  private isOvertaken(file: RawPath, { stats: real }: FoundEntry, { stats: copy }: FoundEntry): boolean {
    const isWrittenSince = real.isFile() && this.isRecent(real.mtimeMs) && copy.mtimeNs < real.mtimeNs;
    const looksOld = copy.mode === real.mode && copy.mtimeMs < this.facts.mountedAtMs - CLOCK_STEP_MS;
    return isWrittenSince && looksOld && !this.differences.writes?.mayHaveOldTime(readablePath(file));
  }

  private isRecent(timeMs: bigint): boolean {
    return timeMs >= this.facts.mountedAtMs && timeMs <= Date.now() + CLOCK_STEP_MS;
  }
}

export function isAsMade(entry: FoundEntry | undefined, made: BigIntStats): boolean {
  return entry !== undefined && stampOf(entry.stats) === stampOf(made) && entry.stats.mode === made.mode;
}

function childOf({ file, real, upper, merged }: LayeredFolder, name: string): LayeredFolder {
  return { file: below(file, name), real: below(real, name), upper: below(upper, name), merged: below(merged, name) };
}

function isSameEntry({ stats: one }: FoundEntry, { stats: other }: FoundEntry): boolean {
  // Layers report a file's own inode number, but not always a folder's.
  const isSameInode = one.isDirectory() || BigInt.asUintN(32, one.ino) === BigInt.asUintN(32, other.ino);
  return isSameInode && one.ctimeNs === other.ctimeNs && one.mtimeNs === other.mtimeNs && one.size === other.size;
}
