import path from 'node:path';
import { UndecidedError, UsageError } from '../../engine/errors';
import { commitEntries, commitPatch, commitWorkingTree } from '../../host/checkout/draft-commits';
import {
  changedFiles,
  hasUncommittedChanges,
  resolveCommit,
  treeEntries,
  type Repository,
} from '../../host/checkout/repository';
import { displayPath, isInside, resolveLinks } from '../../host/files/paths';
import { locateLedger } from '../ledger/locate';
import type { VerifyFixRequest } from './request';

/** There is nothing to judge, so nothing is run or signed. */
export class EmptyPatchError extends UndecidedError {}

export class PatchDoesNotApplyError extends UsageError {}

/** The patch as a commit, in whichever form it came. */
export interface PatchedCommit {
  readonly commit: string;
  /** What the receipt's title calls it. */
  readonly label: string;
  /** Whether the user's repository has this commit. */
  readonly isCommitted: boolean;
  /** The files of the tests that came with the claim. */
  readonly suppliedTests?: readonly string[];
}

export async function patchedCommit(
  request: VerifyFixRequest,
  repository: Repository,
  parent: string,
  dependencyFolders: readonly string[],
): Promise<PatchedCommit> {
  const own = await ownPatch(request, repository, parent, dependencyFolders);
  if ((await changedFiles(repository, parent, own.commit)).length === 0) {
    throw new EmptyPatchError(`The patch is empty, so it claims no fix. ${await whyEmpty(request, repository)}`.trim());
  }
  if (request.testPatch === undefined) return own;
  // As in SWE-bench, these files are the benchmark's, whatever the patch does to them.
  const withTests = await applied(repository, parent, request.testPatch, 'test patch');
  const files = (await changedFiles(repository, parent, withTests)).map((file) => file.path);
  const entries = new Map((await treeEntries(repository.call, withTests)).map((entry) => [entry.path, entry]));
  const commit = await commitEntries(
    repository.call,
    own.commit,
    new Map(files.map((file) => [file, entries.get(file)])),
  );
  return { ...own, commit, isCommitted: false, suppliedTests: files };
}

async function ownPatch(
  request: VerifyFixRequest,
  repository: Repository,
  parent: string,
  dependencyFolders: readonly string[],
): Promise<PatchedCommit> {
  if (request.patched !== undefined) {
    const commit = await resolveCommit(repository, request.patched, 'patched');
    return { commit, label: commit.slice(0, 8), isCommitted: true };
  }
  if (request.patch !== undefined) {
    return { commit: await applied(repository, parent, request.patch, 'patch'), label: 'patch', isCommitted: false };
  }
  // The patch is stored in the ledger, so it must hold neither the ledger nor the key.
  const keys = request.key === undefined ? [] : [request.key, `${request.key}.pub`];
  const ours = [locateLedger(request.cwd, request.ledger).dir, ...keys]
    .map((file) => resolveLinks(path.resolve(request.cwd, file)))
    .filter((file) => isInside(repository.root, file))
    .map((file) => displayPath(file, repository.root));
  const commit = await commitWorkingTree(repository.call, [...dependencyFolders, ...ours]);
  return { commit, label: 'working tree', isCommitted: false };
}

async function applied(repository: Repository, parent: string, patch: Buffer, role: string): Promise<string> {
  const commit = await commitPatch(repository, parent, patch);
  if (commit.ok) return commit.value;
  throw new PatchDoesNotApplyError(`The ${role} does not apply to ${parent.slice(0, 8)}. git says: ${commit.problem}`);
}

async function whyEmpty({ patched, patch, title }: VerifyFixRequest, repository: Repository): Promise<string> {
  const lastCommit = 'To judge the last commit, give --parent HEAD~1.';
  if (patched === undefined && patch === undefined) return `The working tree is the same as the parent. ${lastCommit}`;
  if (title === undefined && (await hasUncommittedChanges(repository))) {
    return `The working tree has uncommitted changes. To judge those, leave out ${patch ? '--patch' : '--patched'}.`;
  }
  return patch ? '' : `Both revisions hold the same files. ${lastCommit}`;
}
