import path from 'node:path/posix';
import { isManifest } from '../../engine/fix/environment';
import {
  becomesTestAware,
  hasHarnessName,
  isData,
  isProse,
  isRustTestModule,
  isSample,
  isSource,
  looksLikeHelper,
} from '../../engine/fix/harness/file-kinds';
import { folderSpellings, moduleWord } from '../../engine/fix/harness/references';
import { isSharedSettings, withTestsOf } from '../../engine/fix/harness/test-parts';
import type { ChangedFile, Repository } from '../../host/checkout/repository';
import { namedHarness } from './named-harness';
import type { Revision } from './revision';

/** A changed file, with its two versions. Text that is not there, or is of no use, is empty. */
export interface Change extends ChangedFile {
  readonly before: string;
  readonly after: string;
  /** `both` for a file such as package.json, or Rust with tests inside, in which the patch changes each part. */
  readonly holds: 'tests' | 'code' | 'both';
}

export interface Sorting {
  readonly repository: Repository;
  readonly before: Revision;
  readonly after: Revision;
  readonly command: readonly string[];
  readonly isTestFile: (file: string) => boolean;
  /** What the user declared to be code, whatever it looks like. */
  readonly isCodeFile: (file: string) => boolean;
}

/** Parts what a patch changes into the code, and the tests with their harness. */
export async function sortChanges(sorting: Sorting, files: readonly ChangedFile[]): Promise<Change[]> {
  const { repository, before, after, command, isTestFile, isCodeFile } = sorting;
  const named = new Set([
    ...(await namedHarness(before, repository.folder, command)),
    ...(await namedHarness(after, repository.folder, command)),
  ]);
  const isHarness = (file: string): boolean => isTestFile(file) || hasHarnessName(file) || named.has(file);
  const texts = files
    .map((file) => file.path)
    .filter((file) => isSource(file) || isProse(file) || isSharedSettings(file) || file.endsWith('.t'));
  const [old, current] = await Promise.all([before.readAll(texts), after.readAll(texts)]);
  const changes: Change[] = [];
  for (const file of files) {
    const versions = { before: old.get(file.path) ?? '', after: current.get(file.path) ?? '' };
    const change = { ...file, ...versions, holds: 'code' as const };
    if (isCodeFile(file.path)) changes.push(change);
    else if (isHarness(file.path) || (await servesOnlyTests(sorting, change, isHarness))) {
      changes.push({ ...change, holds: 'tests' });
    } else changes.push({ ...change, holds: partsChanged(change) });
  }
  return changes;
}

/** The patch's code with the parent's tests. */
export function codeAfter({ path: file, before, after, holds }: Change): string {
  return holds === 'both' ? withTestsOf(file, after, before) : after;
}

export function testAwareFiles(changes: readonly Change[], isCodeFile: Sorting['isCodeFile']): string[] {
  return changes
    .filter((change) => change.holds !== 'tests' && isSource(change.path) && !isCodeFile(change.path))
    .filter((change) => becomesTestAware(change.before, codeAfter(change)))
    .map((change) => change.path);
}

function partsChanged({ path: file, before, after, change }: Change): Change['holds'] {
  // Tests inside a source file cannot run where the rest of that file is absent.
  if (change !== 'modified' && !isSharedSettings(file)) return 'code';
  const mixed = (code: string, tests: string): string =>
    withTestsOf(file, code, tests)
      .replace(/\n\s*\n/g, '\n')
      .trim();
  const unchanged = mixed(before, before);
  if (mixed(before, after) === unchanged) return 'code';
  return mixed(after, before) === unchanged ? 'tests' : 'both';
}

/** A helper module or a file of expected values, wherever it lies: tests use it, and no code does. */
async function servesOnlyTests(
  sorting: Sorting,
  change: Change,
  isHarness: (file: string) => boolean,
): Promise<boolean> {
  const { path: file, before, after } = change;
  const revision = change.change === 'added' ? sorting.after : sorting.before;
  const users = async (strings: readonly string[], wholeWords = false): Promise<string[]> =>
    (await revision.search(strings, wholeWords)).filter((other) => other !== file && !isProse(other));
  const isCode = (user: string): boolean => !isHarness(user) && isCodeOrManifest(user);
  if (isProse(file) && /^\s{0,40}>>> /m.test(before + after)) return true;
  if (isRustTestModule(file, before || after)) return true;
  if (isSource(file)) {
    if (!looksLikeHelper(file, before || after)) return false;
    return !(await users([moduleWord(file)], true)).some(isCode);
  }
  if (!(isData(file) || isSample(file)) || isManifest(file) || isSharedSettings(file)) return false;
  const folderUsers = await users(folderSpellings(file));
  if (folderUsers.some(isCode)) return false;
  // In a repository without source, the data is the product.
  const sources = revision.files.filter((other) => isSource(other) && !isHarness(other));
  if (sources.length === 0) return false;
  const isDataFolder = !sources.some((source) => path.dirname(source) === path.dirname(file));
  const { base, name } = path.parse(file);
  const readers = [...(await users([base, `/${name}'`, `/${name}"`])), ...(isDataFolder ? folderUsers : [])];
  return readers.some(isHarness) && !readers.some(isCode);
}

function isCodeOrManifest(file: string): boolean {
  return isSource(file) || isManifest(file) || path.extname(file) === '';
}
