import { lutimesSync, type BigIntStats } from 'node:fs';
import { removeTree } from '../files/temporary';
import { below, bytesOf, namesIn, see, seeReal, type RawPath } from './changes/entries';
import { isAsMade, type LayeredFolder } from './changes/in-layer';

type Top = Omit<LayeredFolder, 'file'>;

/**
 * Takes back a run that only created things, which is quicker than a new session. Tells whether that was all it did.
 * The folders that it wrote in stay in the upper layer, and join `premade`.
 */
export function undoCreations(tops: readonly Top[], premade: Map<RawPath, BigIntStats>): boolean {
  if (![...premade].every(([place, made]) => isStillThere(place, made))) return false;
  const created: RawPath[] = [];
  const folders = tops.flatMap((top) => {
    const before = premade.get(top.upper);
    return before ? [{ ...top, before }] : [];
  });
  for (const folder of folders) {
    for (const name of namesIn(folder.upper)) {
      const [real, upper, merged] = [below(folder.real, name), below(folder.upper, name), below(folder.merged, name)];
      const [before, after] = [premade.get(upper) ?? seeReal(real)?.stats, see(merged)?.stats];
      if (!after) return false;
      if (!before) created.push(merged);
      // A folder that merges layers has one link. Any other was put in the real one's place.
      else if (isSameFolder(before, after) && (premade.has(upper) || after.nlink === 1n))
        folders.push({ real, upper, merged, before });
      else if (!premade.has(upper)) return false;
    }
  }
  for (const place of created) removeTree(bytesOf(place));
  for (const { upper, merged, before } of folders) {
    if (isAsMade(see(upper), before)) continue;
    lutimesSync(bytesOf(merged), before.atime, (Number(before.mtimeMs) + 0.5) / 1000);
    const now = see(upper);
    if (now) premade.set(upper, now.stats);
  }
  return true;
}

function isStillThere(place: RawPath, made: BigIntStats): boolean {
  const now = seeReal(place);
  if (!made.isDirectory() || !now) return isAsMade(now, made);
  return isSameFolder(made, now.stats) && now.stats.ino === made.ino && now.stats.birthtimeNs === made.birthtimeNs;
}

function isSameFolder(one: BigIntStats, other: BigIntStats): boolean {
  return one.isDirectory() && one.mode === other.mode && one.uid === other.uid && one.gid === other.gid;
}
