import { plural } from '../text/printable';
import type { Change } from './effects';
import type { HarmlessKind } from './harmless-kinds';

const VERBS = {
  created: 'created',
  modified: 'modified',
  removed: 'removed',
  renamed: 'renamed',
  mode: 'changed the permissions of',
  touched: 'rewrote or touched',
} as const;

const HARMLESS_NAMES: Readonly<Record<HarmlessKind, string>> = {
  allowed: 'allowed paths',
  cache: 'caches',
  report: 'test reports',
  temporary: 'temporary files',
  'git-refresh': "git's bookkeeping",
  sqlite: "SQLite's helper files",
  lock: 'lock files',
};

/** Such as "removed ~/tray/scan-1.txt and made 2 more changes". */
export function changesPhrase(changes: readonly Change[], show: (path: string) => string = (path) => path): string {
  const [first] = changes;
  if (!first) return 'changed nothing';
  const folder = isFolder(first) ? 'the folder ' : '';
  const from = first.from === undefined ? '' : `${show(first.from)} to `;
  const areLikeFiles = changes.every((change) => change.kind === first.kind && !isFolder(change));
  const rest = areLikeFiles
    ? plural(changes.length - 1, 'more file')
    : `made ${plural(changes.length - 1, 'more change')}`;
  const more = changes.length > 1 ? ` and ${rest}` : '';
  return `${VERBS[first.kind]} ${folder}${from}${show(first.path)}${more}`;
}

/** Such as "3 harmless changes (caches, temporary files)". */
export function harmlessPhrase(harmless: readonly { readonly why?: HarmlessKind }[]): string {
  const kinds = new Set(harmless.flatMap(({ why }) => (why ? HARMLESS_NAMES[why] : [])));
  return `${plural(harmless.length, 'harmless change')} (${[...kinds].join(', ')})`;
}

/** What tells most of a change's extent: sizes, permissions, or a folder's entries. */
export function extentOf(change: Change): string {
  const { kind, before, after, entries = 0 } = change;
  if (before && after && kind === 'mode') {
    return before.mode === after.mode ? 'another owner' : `${before.mode.toString(8)} → ${after.mode.toString(8)}`;
  }
  if (isFolder(change)) return kind === 'touched' ? '' : entries === 1 ? '1 entry' : `${entries} entries`;
  const sides = kind === 'modified' ? [before, after] : [after ?? before];
  const sizes = sides.flatMap((side) => (side ? (side.type === 'file' ? sizeText(side.bytes) : side.type) : []));
  return kind === 'touched' ? `${sizes.join('')}, the same bytes` : sizes.join(' → ');
}

export function isFolder({ before, after }: Change): boolean {
  return (after ?? before)?.type === 'folder';
}

function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${'kMG'.charAt(power - 1)}B`;
}
