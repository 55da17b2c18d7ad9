import type { ListedChange } from '../../../server/src/protocol/panel';
import { number } from '../model/format';

const sizes = new Intl.NumberFormat('en', { notation: 'compact', style: 'unit', unit: 'byte', unitDisplay: 'narrow' });

export const KINDS: Readonly<Record<ListedChange['kind'], { readonly word: string; readonly meaning: string }>> = {
  created: { word: 'created', meaning: 'It did not exist before' },
  modified: { word: 'modified', meaning: 'Its content changed' },
  removed: { word: 'removed', meaning: 'It is gone afterwards' },
  renamed: { word: 'renamed', meaning: 'It was moved here' },
  mode: { word: 'chmod', meaning: 'Its permissions changed' },
  touched: { word: 'touched', meaning: 'The same bytes were written again, or only its time changed' },
};

export const EXCUSES: Readonly<Record<NonNullable<ListedChange['why']>, string>> = {
  allowed: 'an allowed path',
  cache: 'a cache',
  report: 'test report',
  temporary: 'a temporary file',
  'git-refresh': "git's bookkeeping",
  sqlite: "SQLite's helper file",
  lock: 'a lock or pid file',
};

export function isFolder({ before, after }: ListedChange): boolean {
  return (after ?? before)?.type === 'folder';
}

export function shortSize({ before, after, entries = 0 }: ListedChange): string {
  const state = after ?? before;
  if (state?.type === 'folder') return `${number(entries)} inside`;
  if (state?.type !== 'file') return state?.type ?? '';
  // The compact form of a billion bytes is "1BB".
  return sizes
    .format(state.bytes)
    .replace(/([KMB]?)B$/, (_, scale: string) => ` ${{ K: 'k', B: 'G' }[scale] ?? scale}B`);
}
