import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { testFileMatcher } from '../../engine/fix/test-files';
import { sha256 } from '../../engine/text/digest';
import { displayPath, isInside, statIfPresent } from '../../host/files/paths';
import { Projects } from '../../host/files/projects';
import { walk } from '../../host/files/walk';
import { takingTurns } from '../../host/turns';
import { digestOf, filesNamedBy } from '../rehearse/named-files';

const MOST_FILES = 500;
// Only code counts, since a suite may write logs and data beside its tests.
const CODE = /\.(?:(?:ba)?sh|bats|py|[cm]?[jt]sx?|rb|pl|t|go|rs)$/;
/** What a runner reads in its working folder to decide which tests run, and how. */
const RUNNER_SETTINGS = [
  {
    runner: /^(?:py\.?test|tox)$/,
    file: /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|conftest\.py)$/,
  },
  { runner: /^(?:p?npm|yarn|jest|vitest|mocha)$/, file: /^(?:(?:jest|vite|vitest)\.config|\.mocharc)\.\w+$/ },
];

interface SuiteCommand {
  readonly command: readonly string[];
  readonly cwd: string;
}

type SuiteFile = { readonly path: string; readonly sha256: string };

/** The files that hold a suite's tests, as they are now: the scripts that its command names, its test files and its runner's settings. */
export async function suiteFiles(suite: SuiteCommand, signal?: AbortSignal): Promise<SuiteFile[]> {
  const files = new Set([...namedScripts(suite), ...(await findTests(suite, signal)).files]);
  return [...files].flatMap((file) => digestOf(file, 'script')).map(({ role: _role, ...file }) => file);
}

/** The test files in the folders that a command names. One that names no test, such as `pytest`, has those of its folder. */
export async function findTests(
  suite: SuiteCommand,
  signal?: AbortSignal,
): Promise<{ readonly folders: string[]; readonly files: string[] }> {
  const { command, cwd } = suite;
  const isTest = testFileMatcher([], '');
  const named = command
    .slice(1)
    .map((word) => path.resolve(cwd, word))
    .filter((folder) => isInside(cwd, folder) && statIfPresent(folder)?.isDirectory());
  const namesTests = named.length > 0 || namedScripts(suite).some((file) => isTest(displayPath(file, cwd)));
  const folders = (namesTests ? named : [cwd]).filter(statIfPresent);
  const files: string[] = [];
  const takeTurn = takingTurns(signal);
  for (const folder of folders) {
    // What a project file excludes from checks still runs.
    for await (const { kind, path: file } of walk(folder, new Projects(() => Promise.resolve(undefined)))) {
      await takeTurn();
      if (files.length >= MOST_FILES) break;
      if (kind === 'file' && CODE.test(file) && isTest(displayPath(file, cwd))) files.push(file);
    }
  }
  const runners = RUNNER_SETTINGS.filter(({ runner }) => command.some((word) => runner.test(path.basename(word))));
  if (runners.length === 0) return { folders, files };
  const settings = (await readdir(cwd).catch(() => []))
    .filter((name) => runners.some(({ file }) => file.test(name)))
    .map((name) => path.join(cwd, name))
    .filter((file) => statIfPresent(file)?.isFile());
  return { folders: [...new Set([...folders, cwd])], files: [...new Set([...files, ...settings])] };
}

/** A suite that is one script has that script's digest. Any other has that of its command and all its files. */
export function suiteDigest({ command, cwd }: SuiteCommand, files: readonly SuiteFile[], script?: SuiteFile): string {
  const others = files.filter((file) => file.path !== script?.path);
  if (script && others.length === 0) return script.sha256;
  const listing = [...(script ? [script] : []), ...others].map(
    (file) => `${displayPath(file.path, cwd)} ${file.sha256}`,
  );
  return sha256(JSON.stringify([...command, ...listing.sort()]));
}

function namedScripts({ command, cwd }: SuiteCommand): string[] {
  return filesNamedBy([command], cwd).flatMap(({ role, path: file }) =>
    role === 'script' && isInside(cwd, file) ? file : [],
  );
}
