import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { sandboxedEffects } from '../../engine/fix/outside-effects';
import { decidingRun, fixStatement, type Basis, type FixClaim } from '../../engine/ledger/receipt/fix-statement';
import type { Masker } from '../../engine/run/mask/masker';
import { treeOf } from '../../host/checkout/repository';
import { causeOf, errorCode } from '../../host/files/paths';
import { withTemporaryFolder } from '../../host/files/temporary';
import { storedFilePath } from '../../host/ledger/layout';
import { storeFile } from '../../host/ledger/stored-files';
import { prepareLedger } from '../../host/ledger/write';
import { chooseLayerStore } from '../../host/sandbox/layer-store';
import { openSigningKey } from '../ledger/keys';
import { locateLedger } from '../ledger/locate';
import { writeReceipt } from '../ledger/record';
import { maskerFor } from '../run/secrets';
import { pathShower } from '../show-path';
import { Checkouts } from './checkouts';
import { makeRuns } from './make-runs';
import { notesOn } from './notes';
import { planFor, type Plan } from './plan';
import type { FixResult, VerifyFixRequest } from './request';
import type { TestRun } from './run-tests';
import { learnSecrets, storedPatch, textDigests } from './stored-patch';

export { NoSandboxError } from '../../host/sandbox/sandbox';

/**
 * Runs the tests at both revisions, judges the runs, and signs the verdict, whatever it is, into the ledger. Throws
 * `NoSandboxError` where no sandbox starts.
 */
export async function verifyFix(request: VerifyFixRequest): Promise<FixResult> {
  const ledger = locateLedger(request.cwd, request.ledger);
  const mask = maskerFor(request.cwd);
  // The checkouts take whole builds, and the usual temporary folder may be in memory.
  const { parent } = chooseLayerStore(true);
  return withTemporaryFolder(async (folder) => {
    const drafts = path.join(folder, 'objects');
    await mkdir(drafts).catch(explainFileError);
    const plan = await planFor(request, drafts).catch(explainFileError);
    const key = await openSigningKey(request.cwd, request.key);
    await prepareLedger(ledger);
    learnSecrets(plan, mask);
    const { runs, basis } = await runInCheckouts(plan, folder, mask).catch(explainFileError);
    request.beforeSigning?.();
    request.onProgress?.('Signing the receipt');
    const outputs = new Map(runs.flatMap((run) => run.outputs.map(({ file, type }) => [file, type])));
    for (const [file, type] of outputs) await storeFile(ledger, { file }, type);
    const { bytes, ...leftOut } = await storedPatch(plan, mask);
    const texts = basis.hunks && (await textDigests(plan));
    const { sha256 } = await storeFile(ledger, bytes, 'patch');
    const statement = fixStatement(await claimOf(plan, { ...basis, ...leftOut, texts }, sha256, mask), runs);
    const { predicate } = statement;
    const log = storedFilePath(ledger, {
      sha256: predicate.runs[decidingRun(predicate)]?.log_sha256 ?? '',
      type: 'log',
    });
    return { predicate, receipt: await writeReceipt(ledger, statement, key), ledger, log };
  }, parent);
}

async function runInCheckouts(plan: Plan, folder: string, mask: Masker): Promise<{ runs: TestRun[]; basis: Basis }> {
  const { cwd, isolate, services } = plan.request;
  const checkouts = new Checkouts(plan, folder, mask);
  const { runs, basis } = await makeRuns(plan, checkouts).finally(() => checkouts.close());
  const records = runs.flatMap(({ record, obstacle }) => (obstacle?.reason === 'setup-failed' ? [] : record));
  const isolation = isolate === false ? { sandbox: false } : sandboxedEffects(records, services, pathShower(cwd));
  return { runs, basis: { ...basis, isolation, notes: notesOn(plan, runs) } };
}

async function claimOf(plan: Plan, basis: Basis, patchSha256: string, mask: Masker): Promise<FixClaim> {
  const { request, repository, parent, patched, reference } = plan;
  // A commit that was made only for the runs is gone afterwards. Whoever commits the same files gets its tree.
  const digest: Record<string, string> = patched.isCommitted
    ? { gitCommit: patched.commit }
    : { gitTree: await treeOf(repository, patched.commit) };
  return {
    title: request.title === undefined ? `${parent.slice(0, 8)}..${patched.label}` : mask.text(request.title),
    subject: [
      { name: 'fix.patch', digest: { sha256: patchSha256 } },
      { name: 'parent', digest: { gitCommit: parent } },
      { name: 'patched', digest },
      ...(reference === undefined ? [] : [{ name: 'reference', digest: { gitCommit: reference.commit } }]),
    ],
    command: mask.words(request.command),
    basis: maskedBasis({ ...basis, patch_sha256: patchSha256, setup: request.setup }, mask),
    recordedAt: new Date().toISOString(),
  };
}

/** Tests' names are masked as their logs were, or the two would no longer match. */
function maskedBasis({ named_targets, named_guards, patch, hunks, texts, ...rest }: Basis, mask: Masker): Basis {
  const asInLogs = (names: readonly string[]): string[] => names.map((name) => mask.text(name, 'code'));
  return {
    ...mask.all(rest),
    named_targets: asInLogs(named_targets),
    named_guards: named_guards && asInLogs(named_guards),
    patch,
    hunks,
    texts,
  };
}

function explainFileError(error: unknown): never {
  if (errorCode(error) === undefined) throw error;
  throw new UndecidedError(`Cannot prepare a temporary checkout: ${causeOf(error)}.`);
}
