import path from 'node:path/posix';
import { isProse, isSource } from '../../engine/fix/harness/file-kinds';
import type { FileVersions } from '../../engine/fix/harness/test-text';
import { hollowFindings } from '../../engine/fix/hollow/hollow-fix';
import type { SingledInput } from '../../engine/fix/hollow/singled-input';
import type { Hollow } from '../../engine/fix/judgement';
import { testFileMatcher } from '../../engine/fix/test-files';
import { ownName } from '../../engine/fix/test-ids';
import { codeFiles } from './code-files';
import type { Plan } from './plan';
import { decoded, openRevision, type Revision } from './revision';

const MOST_NAMES = 50;
const MOST_FILES = 100;

/** Judges the hunks that the targets need. Without `code`, those are taken to be all. */
export async function hollowOf(
  plan: Plan,
  targets: readonly string[],
  code?: readonly FileVersions[],
): Promise<Hollow | undefined> {
  const patched = await openRevision(plan.repository, plan.patched.commit);
  const texts = await patched.readAll(await filesOfTargets(plan, patched, targets));
  const tests = [...texts].map(([file, bytes]) => ({ path: file, text: decoded(bytes) }));
  const fix =
    code ??
    (await codeFiles(plan)).map((file) => ({
      path: file.path,
      before: decoded(file.before),
      after: decoded(file.after),
    }));
  let parent: Revision | undefined;
  let searches = 0;
  for (const { input, ...hollow } of hollowFindings({ code: fix, tests, targets })) {
    if (!input || ++searches > MOST_NAMES) return hollow;
    parent ??= await openRevision(plan.repository, plan.parent);
    if (!(await isNamedIn(parent, input))) return hollow;
  }
  return undefined;
}

/** Whether code or a document names the literal. A number turns up anywhere, so its file must name the function too. */
async function isNamedIn(revision: Revision, { values: [value = '', ...more], owner }: SingledInput): Promise<boolean> {
  if (more.length > 0 || value.includes('\n')) return false;
  const isTestFile = testFileMatcher([], '');
  const files = (await revision.search([value], true)).filter(
    (file) => (isSource(file) || isProse(file)) && !isTestFile(file),
  );
  return [...(await revision.readAll(files.slice(0, MOST_FILES))).values()].some((bytes) => {
    const withoutTests = decoded(bytes).replace(/>>> .*|#\[cfg\(test\)\][^]*/g, '');
    return withoutTests.includes(value) && (Number.isNaN(Number(value)) || withoutTests.includes(owner));
  });
}

/** Many runners leave the file out of an id, and some ids hold nothing that the file spells. */
async function filesOfTargets({ testChanges }: Plan, patched: Revision, targets: readonly string[]): Promise<string[]> {
  const names = [...new Set(targets.map(ownName))].filter((name) => name !== '').slice(0, MOST_NAMES);
  const isTestFile = testFileMatcher([], '');
  const isNamed = (file: string): boolean => targets.some((id) => id.includes(path.basename(file)));
  const holding = (await patched.search(names, false)).filter(
    (file) => isTestFile(file) || isNamed(file) || file.endsWith('.rs'),
  );
  const others = patched.files.filter((file) => isTestFile(file) && isNamed(file));
  const found = [...new Set([...testChanges.map((file) => file.path), ...holding, ...others])];
  // A script that runs its own checks is named nowhere in its log.
  return (found.length > 0 ? found : patched.files.filter(isTestFile)).slice(0, MOST_FILES);
}
