import type { ChangeKind } from '../../../engine/run/effects';
import { sha256 } from '../../../engine/text/digest';
import { below, type RawPath, type FoundEntry } from './entries';

export interface Difference {
  readonly file: RawPath;
  readonly kind: ChangeKind;
  readonly from?: RawPath;
  readonly before?: FoundEntry;
  readonly after?: FoundEntry;
  /** What a created, removed or renamed folder holds, by relative path. */
  readonly inside?: ReadonlyMap<string, FoundEntry> | undefined;
}

/** Lists each entry of a created folder, and joins a removal with the creation of the very same thing. */
export function pairRenames(found: readonly Difference[], fingerprintOf: (entry: FoundEntry) => string): Difference[] {
  const removals = found.filter(({ kind }) => kind === 'removed');
  const creations = found.filter(({ kind }) => kind === 'created');
  const fingerprint = (entry: FoundEntry, inside: Difference['inside']): string => {
    const lines = [...(inside ?? [])].map(([name, each]) => `${name}\0${fingerprintOf(each)}`);
    // Empty folders are all alike, so only the time tells a moved one from a new one.
    const time = inside?.size === 0 ? entry.stats.mtimeMs : '';
    return `${fingerprintOf(entry)} ${time} ${sha256(lines.sort().join('\0'))}`;
  };
  const unpaired = new Map<string, Difference[]>();
  for (const removal of creations.length > 0 ? removals : []) {
    const key = removal.before ? fingerprint(removal.before, removal.inside) : '';
    const alike = unpaired.get(key) ?? [];
    alike.push(removal);
    unpaired.set(key, alike);
  }

  const sizes = new Set(removals.map(({ inside }) => inside?.size));
  const hasRemovedFolder = removals.some(({ inside }) => inside);
  const paired = new Set<Difference>();
  const listed: Difference[] = [];
  for (const creation of creations) {
    const { file, after, inside } = creation;
    const origin =
      after && unpaired.size > 0 && sizes.has(inside?.size)
        ? unpaired.get(fingerprint(after, inside))?.pop()
        : undefined;
    if (origin) {
      paired.add(origin);
      listed.push({ ...creation, kind: 'renamed', from: origin.file, before: origin.before });
      continue;
    }
    listed.push({ file, kind: 'created', after });
    // Sorting a deep tree into its subfolders is slow, and serves only to find a folder that was moved there.
    for (const child of (hasRemovedFolder ? childrenOf : descendantsOf)(file, inside)) creations.push(child);
  }
  return [...found.filter((each) => each.kind !== 'created' && !paired.has(each)), ...listed];
}

function descendantsOf(folder: RawPath, inside: Difference['inside']): Difference[] {
  return [...(inside ?? [])].map(([name, after]) => ({ file: below(folder, name), kind: 'created', after }));
}

function childrenOf(folder: RawPath, inside: Difference['inside']): Iterable<Difference> {
  const children = new Map<string, Difference & { readonly inside: Map<string, FoundEntry> | undefined }>();
  // A folder comes before what it holds.
  for (const [name, after] of inside ?? []) {
    const cut = name.search(process.platform === 'win32' ? /\\/ : /\//);
    if (cut >= 0) children.get(name.slice(0, cut))?.inside?.set(name.slice(cut + 1), after);
    else {
      const own = after.stats.isDirectory() ? new Map<string, FoundEntry>() : undefined;
      children.set(name, { file: below(folder, name), kind: 'created', after, inside: own });
    }
  }
  return children.values();
}
