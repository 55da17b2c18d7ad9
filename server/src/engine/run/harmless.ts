import { dirname } from 'node:path/posix';
import * as caches from './caches';
import { isAtOrBelow } from './delta';
import type { Change } from './effects';
import { foldFolders, isWholeFolder, type Folded } from './folding';
import { stagesTheSame } from './git-index';
import type { HarmlessKind } from './harmless-kinds';

export type HarmlessChange = Change & { readonly why: HarmlessKind };

/** Whether a file only served the run as a lock or a pid file. `text` is what the run left in it. */
export type IsOnlyLock = (change: Change, text: () => string) => boolean;

/** Where a run took place. Paths are absolute, with their links resolved. */
export interface Surroundings {
  readonly home: string;
  readonly cwd: string;
  readonly temporaryFolders: readonly string[];
  /** `~/.cache` and `XDG_CACHE_HOME`. */
  readonly cacheHomes: readonly string[];
  readonly isInTaggedCache?: (path: string) => boolean;
  /** The changed paths that are named as reports, and that git ignores. */
  readonly ignoredReports?: ReadonlySet<string>;
  /** Temporary folders that a test suite removed and filled again with the same files. */
  readonly rebuiltFolders?: readonly string[];
  readonly isOnlyLock?: IsOnlyLock;
  readonly isAllowed?: (path: string) => boolean;
  /** Asked only for git's index and for pid files. Without their bytes, they count. */
  readonly bytesOf?: (change: Change, side: 'before' | 'after') => Uint8Array | undefined;
}

export interface SortedChanges {
  readonly changes: readonly Folded[];
  readonly harmless: readonly Folded<HarmlessChange>[];
}

const FETCH_HEAD = /\/\.git\/(?:(?:worktrees|modules)\/.+\/)?FETCH_HEAD$/;
const GIT_INDEX = /\/\.git\/(?:(?:worktrees|modules)\/.+\/)?index$/;
const GIT_OBJECT = /\.git\/(?:modules\/.+\/)?objects\/(?:[\da-f]{2}|pack)(?:\/[^/]+)?$/;
const SHARED_MEMORY_UNIT = 32 * 1024;

/** Sets apart what honest tools leave behind. It takes every changed path, also those below a new or removed folder. */
export function sortChanges(all: readonly Change[], surroundings: Surroundings): SortedChanges {
  const created = new Set(all.filter(({ kind }) => kind === 'created').map(({ path }) => path));
  const own = new Map(all.map((change) => [change, excuse(change, created, surroundings)]));
  for (const change of unusedGitObjects(own)) own.set(change, 'git-refresh');
  const excuses = new Map<Change, HarmlessKind | undefined>();
  // For each folder, why all that changed in it is harmless, or `undefined` once something counts.
  const held = new Map<string, HarmlessKind | undefined>();
  for (const change of all.toSorted((one, other) => other.path.length - one.path.length)) {
    const isNewFolder = change.kind === 'created' && isWholeFolder(change);
    const why = isNewFolder && held.has(change.path) ? held.get(change.path) : own.get(change);
    excuses.set(change, why);
    const parent = dirname(change.path);
    if (!why || !held.has(parent)) held.set(parent, why);
  }
  return {
    changes: foldFolders(all.filter((change) => !excuses.get(change))),
    harmless: foldFolders([...excuses].flatMap(([change, why]) => (why ? [{ ...change, why }] : []))),
  };
}

function excuse(change: Change, created: ReadonlySet<string>, surroundings: Surroundings): HarmlessKind | undefined {
  const { path, kind, from = path } = change;
  if (surroundings.isAllowed?.(path) && surroundings.isAllowed(from)) return 'allowed';
  const place = placeOf(path, surroundings);
  const below = path.slice(place.folder.length);
  const [{ isInTaggedCache, rebuiltFolders }, ends] = [surroundings, [path, from]];
  if (isInTaggedCache && ends.every(isInTaggedCache)) return 'cache';
  if (kind !== 'renamed' && isIgnoredReport(change, surroundings)) return 'report';
  if (place.is === 'home' && caches.ROTATED_IN_HOME.test(below) && dirname(from) === dirname(path)) return 'cache';
  if (place.is === 'cache' && caches.ROTATED_IN_CACHE_HOME.test(below) && kind === 'removed') return 'cache';
  if (place.is === 'temporary' && caches.ROTATED_IN_TEMPORARY.test(below) && kind !== 'renamed') return 'temporary';
  const isRebuilt = rebuiltFolders?.some((folder) => ends.every((end) => isAtOrBelow(folder, end)));
  if (place.is === 'temporary' && isRebuilt) return 'temporary';
  if (isSqliteHelper(change)) return 'sqlite';
  const text = (): string => new TextDecoder().decode(surroundings.bytesOf?.(change, 'after'));
  if (surroundings.isOnlyLock?.(change, text)) return 'lock';
  if (kind !== 'created' && kind !== 'modified' && kind !== 'touched') return undefined;
  if (isCache(place, below) || (place.is === 'cache' && kind === 'created')) return 'cache';
  // A folder that was there before is somebody's data, even below /tmp.
  const isFresh = created.has(path) && created.has(`${place.folder}/${below.split('/')[1]}`);
  if (place.is === 'temporary' && isFresh) return 'temporary';
  return isGitRefresh(change, surroundings) ? 'git-refresh' : undefined;
}

/** `git commit --dry-run` stores what it would commit. While no index or ref has changed, nothing leads to that. */
function unusedGitObjects(excuses: ReadonlyMap<Change, HarmlessKind | undefined>): Change[] {
  const counted = [...excuses].flatMap(([change, why]) => (why || !change.path.includes('.git/') ? [] : change));
  const repositoryOf = ({ path }: Change): string => path.slice(0, path.lastIndexOf('.git/'));
  const isNewObject = ({ kind, path }: Change): boolean => kind === 'created' && GIT_OBJECT.test(path);
  const inUse = new Set(counted.filter((change) => !isNewObject(change)).map(repositoryOf));
  return counted.filter((change) => isNewObject(change) && !inUse.has(repositoryOf(change)));
}

interface Place {
  readonly is: 'home' | 'work' | 'cache' | 'temporary' | 'elsewhere';
  readonly folder: string;
}

/** The innermost decides, so a project that lies in /tmp or in ~/.cache is judged like any other. */
function placeOf(path: string, { home, cwd, cacheHomes, temporaryFolders }: Surroundings): Place {
  let innermost: Place = { is: 'elsewhere', folder: '' };
  const consider = (is: Place['is'], folder: string): void => {
    if (folder.length > innermost.folder.length && `${path}/`.startsWith(`${folder}/`)) innermost = { is, folder };
  };
  consider('home', home);
  consider('work', cwd);
  for (const folder of cacheHomes) consider('cache', folder);
  for (const folder of temporaryFolders) consider('temporary', folder);
  return innermost;
}

function isCache({ is }: Place, below: string): boolean {
  const known = { home: caches.CACHE_IN_HOME, cache: caches.KNOWN_IN_CACHE_HOME, temporary: caches.CACHE_IN_TEMPORARY };
  return caches.CACHE_ANYWHERE.test(below) || (is !== 'work' && is !== 'elsewhere' && known[is].test(below));
}

/** A folder that was removed whole is known by the first files that it held. */
function isIgnoredReport({ path, held = [] }: Change, { ignoredReports }: Surroundings): boolean {
  return ignoredReports?.has(path) === true && held.every((name) => caches.isNamedAsReport(`${path}/${name}`));
}

/** Reading a database makes its shared memory and an empty log, and closing it removes them. */
function isSqliteHelper({ path, kind, before, after }: Change): boolean {
  if (kind === 'mode' || kind === 'renamed') return false;
  const states = [before, after].filter((state) => state !== undefined);
  if (path.endsWith('-wal')) return states.every(({ type, bytes }) => type === 'file' && bytes === 0);
  return (
    path.endsWith('-shm') && states.every(({ type, bytes }) => type === 'file' && bytes % SHARED_MEMORY_UNIT === 0)
  );
}

function isGitRefresh(change: Change, { bytesOf }: Surroundings): boolean {
  if (FETCH_HEAD.test(change.path)) return true;
  if (change.kind === 'touched' && (GIT_INDEX.test(change.path) || GIT_OBJECT.test(change.path))) return true;
  // A repository of dotfiles has any name, so there only its bytes tell an index.
  if (!change.path.endsWith('/index') || change.kind === 'created') return false;
  const [before, after] = [bytesOf?.(change, 'before'), bytesOf?.(change, 'after')];
  return before !== undefined && after !== undefined && stagesTheSame(before, after);
}
