import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { isRunnerSettings, isSource } from '../../engine/fix/harness/file-kinds';
import { testFileMatcher } from '../../engine/fix/test-files';
import { sha256 } from '../../engine/text/digest';
import { ancestors, displayPath, isInside, statIfPresent } from '../../host/files/paths';
import { Projects } from '../../host/files/projects';
import { readSourceFile } from '../../host/files/source-file';
import { walk } from '../../host/files/walk';
import { takingTurns } from '../../host/turns';
import { digestOf, filesNamedBy } from '../rehearse/named-files';

const MOST_FILES = 2000;
/** Besides the files that do nothing else, these can say which tests run, and how. */
const SHARED_SETTINGS = /^(?:pyproject\.toml|setup\.cfg|package\.json|Cargo\.toml|[Mm]akefile|.*\.mk)$/;
const RUNNER =
  /(?<![\w.-])(?:py\.?test|unittest|[tn]ox|jest|vitest|mocha|p?npm|yarn|make|just|prove|bats|rspec|cargo|go test|--test)(?![\w.-])/;
/** A test in these languages names its runner only to import it. */
const IMPORTS_RUNNER = /\.(?:py|[cm]?[jt]sx?|rb|bats)$/;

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

/**
 * The tests and runner's settings that a command may read, and the folders in which a new one would appear. A command
 * that names its tests has those. Any other, such as `pytest` or `make test`, has all in its folder: one too many
 * makes a gate stale for nothing, and one too few leaves it green.
 */
export async function findTests(
  suite: SuiteCommand,
  signal?: AbortSignal,
): Promise<{ readonly folders: string[]; readonly files: string[] }> {
  const { command, cwd } = suite;
  const matches = testFileMatcher([], '');
  const isTest = (file: string): boolean => matches(displayPath(file, cwd));
  const isSettings = (file: string): boolean =>
    isRunnerSettings(displayPath(file, cwd)) || SHARED_SETTINGS.test(path.basename(file));
  const named = command
    .map((word) => path.resolve(cwd, word.replace(/::.*/s, '')))
    .filter((place) => isInside(cwd, place) && statIfPresent(place));
  const [namedFolders, namedTests] = [named.filter(isFolder), named.filter((file) => !isFolder(file) && isTest(file))];
  const isWrapped = namedScripts(suite).some(callsRunner);
  const walked = isWrapped || namedFolders.length + namedTests.length === 0 ? [cwd].filter(isFolder) : namedFolders;
  // A script that holds its own tests reads no runner's settings.
  if (walked.length === 0 && !command.some((word) => RUNNER.test(word))) return { folders: [], files: [] };

  const tests: string[] = [];
  const settings = named.filter((file) => /\.(?:ini|toml|cfg)$/.test(file));
  const takeTurn = takingTurns(signal);
  for (const folder of walked) {
    // What a project file excludes from checks still runs.
    for await (const { kind, path: file } of walk(folder, new Projects(() => Promise.resolve(undefined)))) {
      await takeTurn();
      const found = isSettings(file) ? settings : isCode(file) && isTest(file) ? tests : undefined;
      if (kind === 'file' && found && found.length < MOST_FILES) found.push(file);
    }
  }
  const starts = [...walked, ...namedTests.map((file) => path.dirname(file))];
  const folders = [...new Set(starts.flatMap((start) => [...ancestors(start)]))].filter((each) => isInside(cwd, each));
  for (const folder of folders) {
    const files = (await readdir(folder).catch(() => [])).map((name) => path.join(folder, name));
    settings.push(...files.filter((file) => isSettings(file) && statIfPresent(file)?.isFile()));
  }
  return { folders, files: [...new Set([...tests, ...settings])] };
}

/** Only code counts, since a suite may write logs and data beside its tests. */
function isCode(file: string): boolean {
  return isSource(file) || /\.(?:bats|t)$/.test(file);
}

function isFolder(place: string): boolean {
  return statIfPresent(place)?.isDirectory() ?? false;
}

function callsRunner(script: string): boolean {
  const source =
    IMPORTS_RUNNER.test(script) || RUNNER.test(path.basename(script)) ? undefined : readSourceFile(script, true);
  return source?.kind === 'text' && RUNNER.test(source.text.replace(/^\s*#.*/gm, ''));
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
