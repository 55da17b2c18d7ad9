import path from 'node:path';
import { testFileMatcher } from '../../engine/fix/test-files';
import { displayPath, isInside, statIfPresent } from '../../host/files/paths';
import { Projects } from '../../host/files/projects';
import { walk } from '../../host/files/walk';
import { takingTurns } from '../../host/turns';
import { digestOf, filesNamedBy } from '../rehearse/named-files';

const MOST_FILES = 500;
// Only code counts, since a suite may write logs and data beside its tests.
const CODE = /\.(?:(?:ba)?sh|bats|py|[cm]?[jt]sx?|rb|pl|t|go|rs)$/;

/**
 * The files that hold a suite's tests, as they are now: the scripts that its command names, and the test files in
 * the folders that it names. A command that names no test, such as `pytest` or `npm test`, has those of its folder.
 */
export async function suiteFiles(
  { command, cwd }: { readonly command: readonly string[]; readonly cwd: string },
  signal?: AbortSignal,
): Promise<{ readonly path: string; readonly sha256: string }[]> {
  const named = filesNamedBy([command], cwd).filter(({ role, path: file }) => role === 'script' && isInside(cwd, file));
  const isTest = testFileMatcher([], '');
  const folders = command
    .slice(1)
    .map((word) => path.resolve(cwd, word))
    .filter((folder) => isInside(cwd, folder) && statIfPresent(folder)?.isDirectory());
  const namesTests = folders.length > 0 || named.some(({ path: file }) => isTest(displayPath(file, cwd)));
  const files = new Map(named.map((file) => [file.path, file.sha256]));
  const takeTurn = takingTurns(signal);
  for (const folder of namesTests ? folders : [cwd]) {
    // What a project file excludes from checks still runs.
    for await (const { kind, path: file } of walk(folder, new Projects(() => Promise.resolve(undefined)))) {
      await takeTurn();
      if (files.size >= MOST_FILES) break;
      if (kind !== 'file' || !CODE.test(file) || !isTest(displayPath(file, cwd))) continue;
      for (const { sha256 } of digestOf(file, 'script')) files.set(file, sha256);
    }
  }
  return [...files].map(([file, sha256]) => ({ path: file, sha256 }));
}
