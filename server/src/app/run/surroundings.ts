import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { CACHE_TAG, isNamedAsReport } from '../../engine/run/caches';
import { isFolder } from '../../engine/run/change-text';
import type { Change } from '../../engine/run/effects';
import type { Surroundings } from '../../engine/run/harmless';
import { globFor } from '../../engine/run/next-actions';
import type { PlannedRun } from '../../engine/run/plan';
import { namesTests } from '../../engine/run/test-commands';
import { lstatIfPresent } from '../../host/files/links';
import { ancestors, isInside, resolveLinks } from '../../host/files/paths';
import { holds } from '../../host/sandbox/machine';
import type { SandboxResult } from '../../host/sandbox/runner';

/** Looks up on the real machine what it takes to tell a run's harmless changes from the others. */
export async function surroundingsOf(
  run: PlannedRun,
  env: NodeJS.ProcessEnv,
  outcome: SandboxResult,
): Promise<Surroundings> {
  const { HOME = homedir(), TMPDIR = tmpdir(), XDG_CACHE_HOME } = env;
  const [home, cwd] = [resolveLinks(HOME), resolveLinks(run.cwd)];
  const cacheHomes = [XDG_CACHE_HOME, path.join(home, '.cache')].flatMap((folder) =>
    folder ? resolveLinks(folder) : [],
  );
  const temporaryFolders = [TMPDIR, '/tmp', '/var/tmp', '/dev/shm'].filter(Boolean).map(resolveLinks);
  const isSuite = run.isSuite ?? namesTests(run.command);
  const remade = isSuite
    ? (outcome.remade ?? []).filter((folder) => temporaryFolders.some((top) => isInside(top, folder)))
    : [];
  return {
    home,
    cwd,
    cacheHomes,
    temporaryFolders,
    isAllowed: run.rule.isAllowed,
    isOnlyLock: outcome.isOnlyLock,
    bytesOf: outcome.contentOf,
    isInTaggedCache: taggedCaches(outcome, [home, cwd, ...cacheHomes, ...temporaryFolders]),
    ignoredReports: await ignoredReports(outcome.changes),
    rebuiltFolders: remade.filter((folder) => isRebuilt(folder, outcome.changes)),
  };
}

/** A tag at or above one of `places` is passed over: it tells a backup to skip them, and says nothing of what they hold. */
function taggedCaches({ changes, contentOf }: SandboxResult, places: readonly string[]): (file: string) => boolean {
  const isTag = (bytes: Uint8Array | undefined): boolean =>
    Buffer.from(bytes ?? [])
      .toString('latin1')
      .startsWith(CACHE_TAG.start);
  const newTags = changes.filter(
    (change) => change.kind === 'created' && path.basename(change.path) === CACHE_TAG.name,
  );
  // A run that tags a folder which was there before does not make it a cache.
  const known = new Map<string, boolean>(
    newTags
      .filter((tag) => !existsSync(path.dirname(tag.path)) && isTag(contentOf(tag, 'after')))
      .map((tag) => [path.dirname(tag.path), true]),
  );
  const isTagged = (folder: string): boolean => {
    let answer = known.get(folder);
    if (answer !== undefined) return answer;
    answer = !places.some((place) => holds(folder, place)) && (isTag(tagIn(folder)) || isTagged(path.dirname(folder)));
    known.set(folder, answer);
    return answer;
  };
  const folders = new Set(changes.filter(isFolder).map((change) => change.path));
  return (file) => isTagged(folders.has(file) ? file : path.dirname(file));
}

function tagIn(folder: string): Uint8Array | undefined {
  const file = path.join(folder, CACHE_TAG.name);
  try {
    return lstatIfPresent(file)?.isFile() ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Git never says that a tracked file is ignored. */
async function ignoredReports(changes: readonly Change[]): Promise<Set<string>> {
  const byRepository = new Map<string, string[]>();
  for (const change of changes.filter((each) => isNamedAsReport(each.path, isFolder(each)))) {
    const root = [...ancestors(path.dirname(change.path))].find((folder) => existsSync(path.join(folder, '.git')));
    const name = isFolder(change) ? `${change.path}/` : change.path;
    if (root !== undefined && !byRepository.get(root)?.push(name)) byRepository.set(root, [name]);
  }
  const ignored = new Set<string>();
  for (const [cwd, names] of byRepository) {
    const { tryGit } = await import('../../host/checkout/git');
    const call = { cwd, input: Buffer.from(names.join('\0')), env: { GIT_LITERAL_PATHSPECS: '0' } };
    const answer = await tryGit(['check-ignore', '-z', '--stdin'], call).catch(() => undefined);
    for (const name of answer?.ok ? answer.value.toString().split('\0') : []) ignored.add(name.replace(/\/$/, ''));
  }
  return ignored;
}

/** It was removed and made again, and each file that it held is back, under that name or one with a new time in it. */
function isRebuilt(folder: string, changes: readonly Change[]): boolean {
  const own = changes.filter((change) => isInside(folder, change.path));
  const shapeOf = (file: string): string => globFor(`in/${path.relative(folder, file)}`);
  const back = new Set(own.filter(({ after }) => after).map((change) => shapeOf(change.path)));
  try {
    const earlier = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
      (entry) => !entry.isDirectory(),
    );
    return earlier.every((entry) => back.has(shapeOf(path.join(entry.parentPath, entry.name))));
  } catch {
    return false;
  }
}
