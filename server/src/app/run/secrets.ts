import { homedir } from 'node:os';
import path from 'node:path';
import type { Change } from '../../engine/run/effects';
import { holdsSecrets, maskFile } from '../../engine/run/mask/file-text';
import { Masker } from '../../engine/run/mask/masker';
import type { PlannedRun } from '../../engine/run/plan';
import { filesBelow } from '../../host/files/nearby-files';
import { ancestors, isInside, namesIfReadable, resolveLinks, statIfPresent } from '../../host/files/paths';
import { isTopOfProject } from '../../host/files/project-top';
import { notePrivateRead } from './private-copies';
import { filesAtHome, LARGEST_SETTINGS_BYTES, learnPrivateFile, learnPublicFile } from './secret-files';

// A backup reads thousands of files, and prints none of them.
const MOST_SPELLINGS = 20_000;
const MOST_PRIVATE_FILES = 2000;
const MOST_PUBLIC_FILES = 300;
const MAY_HOLD_SECRETS = /env|token|password|secret|credential|key/i;
const OTHERS = { read: 0o004, enter: 0o001 };

const knowHome = new WeakSet<Masker>();

/** It knows the secrets in our environment, and in the `.env` and key files above and just below each folder. */
export function maskerFor(...folders: readonly string[]): Masker {
  const mask = new Masker();
  mask.learnVariables(process.env);
  const ways = folders.map(upToProject);
  const above = [...new Set(ways.flat())].flatMap((folder) =>
    namesIfReadable(folder).map((name) => path.join(folder, name)),
  );
  const starts = new Set(ways.flatMap((way) => [...way.slice(0, 1), ...way.slice(-1)]));
  for (const file of new Set([...above, ...[...starts].flatMap((start) => filesBelow(start, MAY_HOLD_SECRETS))])) {
    if (holdsSecrets(file)) learnPrivateFile(mask, file);
  }
  return mask;
}

/**
 * Learns the secrets of each file that a run reads. A suite's own fixtures are passed over unless they are private:
 * their made-up passwords are in the names of its tests.
 */
export function readsLearner(mask: Masker, { cwd, isSuite }: PlannedRun): (file: string) => void {
  const left = { private: MOST_PRIVATE_FILES, public: MOST_PUBLIC_FILES };
  return (file) => {
    const stats = statIfPresent(file);
    if (!stats?.isFile()) return;
    if (holdsSecrets(file) || !(stats.mode & OTHERS.read)) notePrivateRead(mask, file);
    if (holdsSecrets(file)) return learnPrivateFile(mask, file);
    if (mask.size >= MOST_SPELLINGS || stats.size > LARGEST_SETTINGS_BYTES) return;
    if (!(stats.mode & OTHERS.read)) {
      if (left.private-- > 0) learnPrivateFile(mask, file);
    } else if (!(isSuite && isInside(cwd, file)) && left.public-- > 0) {
      const isPrivate = /\/\.?secrets?\/[^/]+$/.test(file) || whyPrivate({ path: file }, cwd);
      (isPrivate ? learnPrivateFile : learnPublicFile)(mask, file);
    }
  };
}

/** For runs whose reads nobody sees. */
export function learnHomeFolder(mask: Masker): void {
  if (knowHome.has(mask)) return;
  knowHome.add(mask);
  const isClosed = (file: string): boolean => !((statIfPresent(file)?.mode ?? OTHERS.read) & OTHERS.read);
  for (const file of filesAtHome()) if (holdsSecrets(file) || isClosed(file)) learnPrivateFile(mask, file);
}

/**
 * Why no text of a file may be kept or shown, as words that can follow "since". No pattern finds every secret, so
 * only what anybody on this machine may read is kept. `cwd` is the folder of the run.
 */
export function whyPrivate(file: string | Pick<Change, 'path' | 'before' | 'after'>, cwd: string): string | undefined {
  const change = typeof file === 'string' ? { path: resolveLinks(file) } : file;
  if (holdsSecrets(change.path) || (typeof file === 'string' && holdsSecrets(file))) return 'such a file holds secrets';
  if (process.platform === 'win32') return undefined;
  const modes = [statIfPresent(change.path), change.before, change.after].flatMap((state) => state?.mode ?? []);
  // Many systems close the home folder, and `mktemp` closes its own. That says nothing of what lies in them.
  const places = [cwd, homedir()].map(resolveLinks);
  const isClosed = (folder: string): boolean =>
    !((statIfPresent(folder)?.mode ?? OTHERS.enter) & OTHERS.enter) && !places.some((place) => isInside(folder, place));
  const isPrivate =
    modes.some((mode) => !(mode & OTHERS.read)) || [...ancestors(path.dirname(change.path))].some(isClosed);
  return isPrivate ? 'other users cannot read it' : undefined;
}

/** The masked text of each file, for showing a causing line. */
export async function maskedSources(files: Iterable<string>, cwd: string): Promise<Map<string, string>> {
  const sources = new Map<string, string>();
  let mask: Masker | undefined;
  for (const file of new Set(files)) {
    const source = (await import('../../host/files/source-file')).readSourceFile(path.resolve(cwd, file), true);
    if (source.kind !== 'text' || holdsSecrets(file)) continue;
    learnPublicFile((mask ??= maskerFor(cwd)), path.resolve(cwd, file));
    sources.set(file, maskFile(file, source.text, mask));
  }
  return sources;
}

function upToProject(folder: string): string[] {
  const way = [...ancestors(folder)];
  return way.slice(0, Math.max(way.findIndex(isTopOfProject), 0) + 1);
}
