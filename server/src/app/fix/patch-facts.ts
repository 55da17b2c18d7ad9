import path from 'node:path/posix';
import { editedTests, editedUnnamed } from '../../engine/fix/harness/test-text';
import type { PatchFacts } from '../../engine/fix/judgement';
import { stepsOf } from '../../engine/fix/steps';
import { MOST_NAMES } from '../../engine/ledger/receipt/fix-statement';
import type { Plan } from './plan';
import { openRevision } from './revision';
import type { TestRun } from './run-tests';
import { codeAfter } from './sort-changes';

/** The last of the runs is the patched one. */
export async function patchFacts(plan: Plan, runs: readonly TestRun[]): Promise<PatchFacts> {
  const { request, repository, testChanges, codeChanges, testAwareFiles, patched } = plan;
  const ids = runs.at(-1)?.classification.tests.map(({ id }) => id) ?? [];
  const text = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
  const inTests = testChanges.map((file) => ({
    path: file.path,
    before: text(file.holds === 'both' ? codeAfter(file) : file.before),
    after: text(file.after),
  }));
  // Rust's tests are always carried, and they may share a name with the function that they test.
  const inCode = codeChanges
    .filter((file) => !file.path.endsWith('.rs'))
    .map((file) => ({ path: file.path, before: text(file.before), after: text(codeAfter(file)) }));
  const edited = editedTests(ids, inTests);
  const { read } = await openRevision(repository, patched.commit);
  return {
    test_files: testChanges.slice(0, MOST_NAMES).map((file) => file.path),
    changes_code: codeChanges.length > 0,
    edited_tests: edited,
    edited_unnamed: editedUnnamed(edited, inTests).slice(0, MOST_NAMES),
    edited_in_code: editedTests(ids, inCode),
    test_aware_files: testAwareFiles,
    supplied_tests: patched.suppliedTests !== undefined,
    steps: await stepsOf(request.command, (file) => read(path.join(repository.folder, file))),
  };
}
