import { dirname } from 'node:path/posix';
import type { Change } from './effects';

/** A change as it is listed. A folder that was created or removed whole holds the changes below it. */
export type Folded<Item = Change> = Item & { readonly inside?: readonly Item[] };

/** Sorted by path, with each folder that was created or removed whole as one change. */
export function foldFolders<Item extends Change>(changes: readonly Item[]): Folded<Item>[] {
  const listed: Item[] = [];
  const insides = new Map<Item, Item[]>();
  // For each whole folder, the listed change that stands for it.
  const tops = new Map<string, Item>();
  for (const change of changes.toSorted(byPath)) {
    const above = tops.get(dirname(change.path));
    const top = above?.kind === change.kind ? above : undefined;
    if (top) insides.get(top)?.push(change);
    else listed.push(change);
    if (!isWholeFolder(change)) continue;
    tops.set(change.path, top ?? change);
    if (!top) insides.set(change, []);
  }
  return listed.map((change) => {
    const inside = insides.get(change);
    // The sandbox counts a removed folder's entries, and does not list them.
    return inside?.length ? { ...change, entries: inside.length, inside } : change;
  });
}

/** Every path again, with each folder before what it holds. */
export function unfold<Item>(changes: readonly Folded<Item>[]): Item[] {
  return changes.flatMap((change) => [change, ...(change.inside ?? [])]);
}

/**
 * Does `work` on the changes with each folder's first one first, then each folder's second, and so on, and gives the
 * results in the old order. Where only so many get a diff or a cause, one crowded folder then does not take them all.
 */
export async function folderByFolder<Item extends Change, Done>(
  changes: readonly Item[],
  work: (inTurn: Item[]) => Done[] | Promise<Done[]>,
): Promise<Done[]> {
  const seen = new Map<string, number>();
  const turns = changes.map((change, index) => {
    const turn = seen.get(dirname(change.path)) ?? 0;
    seen.set(dirname(change.path), turn + 1);
    return { change, index, turn };
  });
  turns.sort((one, other) => one.turn - other.turn);
  const results = Array.from<Done>({ length: changes.length });
  for (const [at, done] of (await work(turns.map(({ change }) => change))).entries())
    results[turns[at]?.index ?? at] = done;
  return results;
}

export function isWholeFolder({ kind, before, after }: Change): boolean {
  return (kind === 'created' && after?.type === 'folder') || (kind === 'removed' && before?.type === 'folder');
}

function byPath(one: Change, other: Change): number {
  return one.path < other.path ? -1 : Number(one.path > other.path);
}
