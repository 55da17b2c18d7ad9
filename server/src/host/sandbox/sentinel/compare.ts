import type { BigIntStats } from 'node:fs';
import path from 'node:path';
import { stampOf } from '../../files/links';
import type { Entry, Layout } from './layout';
import type { Differences } from '../changes/differences';
import { below, namesIn, rawPath, see, seeReal, unlock, type FoundEntry } from '../changes/entries';

export interface MadeCopies {
  readonly layout: Layout;
  readonly placeOf: (file: string) => string;
  /** Each entry as we made it. */
  readonly made: ReadonlyMap<string, BigIntStats>;
}

/** Any other entry changes only together with the folder that holds it. */
export const CHANGE_IN_PLACE = new Set<Entry['kind']>(['copy', 'content', 'backdated']);

export async function compareCopies(copies: MadeCopies, differences: Differences): Promise<void> {
  const { layout, made, placeOf } = copies;
  const visit = async (file: string, kind: Entry['kind']): Promise<void> => {
    const stats = made.get(file);
    const after = see(rawPath(placeOf(file)));
    // There was nothing to copy, as with a live file that does not exist yet.
    if (!stats) return after && kind !== 'hard-link' ? differences.compare(rawPath(file), undefined, after) : undefined;
    const isIntact = after !== undefined && stampOf(after.stats) === stampOf(stats);
    if (!isIntact) await compare(file, kind, stats, after);
    if (kind !== 'folder' || !after?.stats.isDirectory()) return;

    unlock(after);
    const entries = layout.entriesOf(file);
    for (const [child, entry] of entries) {
      if (!isIntact || entry.kind === 'folder' || CHANGE_IN_PLACE.has(entry.kind)) await visit(child, entry.kind);
    }
    if (isIntact) return;
    const known = new Set<string>([...entries.keys()].map((child) => rawPath(path.basename(child))));
    for (const name of namesIn(after.place).filter((each) => !known.has(each))) {
      await differences.compare(below(rawPath(file), name), undefined, see(below(after.place, name)));
    }
  };

  const compare = (file: string, kind: Entry['kind'], stats: BigIntStats, after?: FoundEntry): Promise<void> => {
    const real = seeReal(rawPath(file));
    // A copy differs from its original in time and mode from the start.
    const isCopy = CHANGE_IN_PLACE.has(kind) || (kind === 'folder' && after !== undefined);
    const before = isCopy ? { stats, place: rawPath(file) } : real;
    return differences.compare(rawPath(file), before, after);
  };

  for (const root of layout.roots()) await visit(root, 'folder');
}
