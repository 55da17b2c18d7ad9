import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { maskerFor } from '../run/secrets';
import {
  decidingRun,
  fixCaseOf,
  fixStatement,
  MOST_NAMES,
  type Basis,
  type FixClaim,
} from '../../engine/ledger/receipt/fix-statement';
import { environmentDrift, isManifest } from '../../engine/fix/environment';
import { editedTests } from '../../engine/fix/harness/test-text';
import { RUNS_TO_FALSIFY, type PatchFacts } from '../../engine/fix/judgement';
import { judgeFix } from '../../engine/fix/table';
import { patchBetween, treeOf } from '../../host/checkout/repository';
import { causeOf, errorCode } from '../../host/files/paths';
import { storedFilePath } from '../../host/ledger/layout';
import { storeFile } from '../../host/ledger/stored-files';
import { withTemporaryFolder } from '../../host/files/temporary';
import { openSigningKey } from '../ledger/keys';
import { prepareLedger } from '../../host/ledger/write';
import { locateLedger } from '../ledger/locate';
import { writeReceipt } from '../ledger/record';
import { setUpBench, type Bench } from './bench';
import { notesOn } from './notes';
import { planFor, type Plan } from './plan';
import { DEFAULT_REPEAT, type FixResult, type VerifyFixRequest } from './request';
import type { BenchRun } from './run-tests';
import { sidesOf, type Side } from './sides';
import { codeAfter } from './sort-changes';

/** Runs the tests at both revisions, judges the runs, and signs the verdict, whatever it is, into the ledger. */
export async function verifyFix(request: VerifyFixRequest): Promise<FixResult> {
  const ledger = locateLedger(request.cwd, request.ledger);
  return withTemporaryFolder(async (folder) => {
    const drafts = path.join(folder, 'objects');
    await mkdir(drafts).catch(explainFileError);
    const plan = await planFor(request, drafts).catch(explainFileError);
    const key = await openSigningKey(request.cwd, request.key);
    await prepareLedger(ledger);
    const patch = await patchBetween(plan.repository, plan.parent, plan.patched.commit);
    const { runs, basis } = await makeRuns(plan, folder).catch(explainFileError);
    request.onProgress?.('Signing the receipt');
    const outputs = new Map(runs.flatMap((run) => run.outputs.map(({ file, type }) => [file, type])));
    for (const [file, type] of outputs) await storeFile(ledger, { file }, type);
    const { sha256 } = await storeFile(ledger, patch, 'patch');
    const statement = fixStatement(await claimOf(plan, { ...basis, notes: notesOn(plan, runs) }, sha256), runs);
    const { predicate } = statement;
    const log = storedFilePath(ledger, {
      sha256: predicate.runs[decidingRun(predicate)]?.log_sha256 ?? '',
      type: 'log',
    });
    return { predicate, receipt: await writeReceipt(ledger, statement, key), ledger, log };
  });
}

/** Each side runs once in any case, so that a regrade has both. Repeats go on only while they can still matter. */
async function makeRuns(plan: Plan, folder: string): Promise<{ runs: BenchRun[]; basis: Basis }> {
  const { targets = [], repeat = DEFAULT_REPEAT } = plan.request;
  const sides = sidesOf(plan);
  const runs: BenchRun[] = [];
  const start = async (side: Side): Promise<Bench> => {
    const bench = await setUpBench({ plan, folder, side });
    runs.push(await bench.run(side.name));
    return bench;
  };
  const lastIsRed = (): boolean => {
    const { classification, obstacle } = runs.at(-1) ?? {};
    const hangs = classification?.reason === 'timeout' && targets.length > 0;
    return !obstacle && (classification?.passed === false || hangs);
  };

  const parent = await start(sides.parent);
  const isRed = lastIsRed();
  for (let number = 2; number <= repeat && lastIsRed(); number++) runs.push(await parent.run(`parent-${number}`));
  for (const side of [sides.original, isRed && sides.reference, sides.oldTests]) if (side) await start(side);
  const patched = await start(sides.patched);

  const known = {
    named_targets: targets,
    listed_targets: plan.request.targetsAreListed,
    named_guards: plan.request.guards,
    notes: [],
    environment_drift: await driftBetween(plan, parent, patched),
    patch: patchFacts(plan, runs),
    ends_well_in_time: endsWellInTime(runs),
  };
  for (let number = 2; ; number++) {
    const basis = { ...known, obstacle: firstObstacle(runs) };
    const { verdict, gateReason } = judgeFix(fixCaseOf(basis, runs));
    const wanted = gateReason === 'not-repeated' ? RUNS_TO_FALSIFY : verdict === 'indeterminate' ? 1 : repeat;
    if (number > wanted) return { runs, basis };
    runs.push(await patched.run(`patched-${number}`));
  }
}

function patchFacts(
  { testChanges, codeChanges, testAwareFiles, patched }: Plan,
  runs: readonly BenchRun[],
): PatchFacts {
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
  return {
    test_files: testChanges.slice(0, MOST_NAMES).map((file) => file.path),
    changes_code: codeChanges.length > 0,
    edited_tests: editedTests(ids, inTests),
    edited_in_code: editedTests(ids, inCode),
    test_aware_files: testAwareFiles,
    supplied_tests: patched.suppliedTests !== undefined,
  };
}

function endsWellInTime(runs: readonly BenchRun[]): boolean | undefined {
  const [parent, patched] = [runs.at(0), runs.at(-1)];
  if (!patched || parent?.classification.reason !== 'timeout') return undefined;
  return patched.durationMs < parent.durationMs / 2;
}

function firstObstacle(runs: readonly BenchRun[]): Basis['obstacle'] {
  const run = runs.find(({ obstacle }) => obstacle);
  return run?.obstacle && { ...run.obstacle, stage: run.name.startsWith('patched') ? 'patched' : 'parent' };
}

async function driftBetween(plan: Plan, parent: Bench, patched: Bench): Promise<string | undefined> {
  if (!parent.fingerprint || !patched.fingerprint) return undefined;
  const manifests = plan.codeChanges.map((file) => file.path).filter(isManifest);
  const declarations =
    manifests.length > 0 ? await patchBetween(plan.repository, plan.parent, plan.patched.commit, manifests) : '';
  return environmentDrift(parent.fingerprint, patched.fingerprint, declarations.toString(), plan.request.environment);
}

async function claimOf(plan: Plan, basis: Basis, patchSha256: string): Promise<FixClaim> {
  const { request, repository, parent, patched, reference } = plan;
  const mask = maskerFor(request.cwd);
  // A commit that was made only for the runs is gone afterwards. Whoever commits the same files gets its tree.
  const digest: Record<string, string> = patched.isCommitted
    ? { gitCommit: patched.commit }
    : { gitTree: await treeOf(repository, patched.commit) };
  return {
    title: request.title ?? `${parent.slice(0, 8)}..${patched.label}`,
    subject: [
      { name: 'fix.patch', digest: { sha256: patchSha256 } },
      { name: 'parent', digest: { gitCommit: parent } },
      { name: 'patched', digest },
      ...(reference === undefined ? [] : [{ name: 'reference', digest: { gitCommit: reference.commit } }]),
    ],
    command: mask.words(request.command),
    basis: { ...basis, patch_sha256: patchSha256, setup: request.setup && mask.text(request.setup) },
    recordedAt: new Date().toISOString(),
  };
}

function explainFileError(error: unknown): never {
  if (errorCode(error) === undefined) throw error;
  throw new UndecidedError(`Cannot prepare a temporary checkout: ${causeOf(error)}.`);
}
