import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Change } from '../../engine/run/effects';
import { holdsSecrets, isEnvFile, maskFile } from '../../engine/run/mask/file-text';
import { Masker } from '../../engine/run/mask/masker';
import { decodeText } from '../../engine/text/encoding';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import { ancestors, isInside, resolveLinks, statIfPresent } from '../../host/files/paths';
import { isTopOfProject } from '../../host/files/project-top';

const OTHERS = { read: 0o004, enter: 0o001 };

/** It knows the secrets in our environment, and in the `.env` files from each folder up to the top of its project. */
export function maskerFor(...folders: readonly string[]): Masker {
  const mask = new Masker();
  mask.learnVariables(process.env);
  for (const folder of new Set(folders.flatMap(upToProject))) {
    for (const name of namesIn(folder).filter(isEnvFile)) learnEnvFile(mask, path.join(folder, name));
  }
  return mask;
}

export function learnEnvFile(mask: Masker, file: string): void {
  const stats = statIfPresent(file);
  if (!stats?.isFile() || stats.size > SMALL_FILE_BYTES) return;
  try {
    mask.learnVariables(parseEnv(decodeText(readFileSync(file)).text) as Record<string, string>);
  } catch {
    // What we cannot read, the command cannot either.
  }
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
    if (source.kind === 'text' && !holdsSecrets(file))
      sources.set(file, maskFile(file, source.text, (mask ??= maskerFor(cwd))));
  }
  return sources;
}

function upToProject(folder: string): string[] {
  const way = [...ancestors(folder)];
  return way.slice(0, Math.max(way.findIndex(isTopOfProject), 0) + 1);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
