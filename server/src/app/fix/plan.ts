import path from 'node:path';
import { UsageError } from '../../engine/errors';
import { isPython } from '../../engine/fix/ask-for-names';
import { isData, isSource } from '../../engine/fix/harness/file-kinds';
import { globMatcher, testFileMatcher } from '../../engine/fix/test-files';
import { isDependencyFolder } from '../../host/checkout/dependencies';
import {
  changedFiles,
  openRepository,
  resolveCommit,
  untrackedPaths,
  type Repository,
} from '../../host/checkout/repository';
import { displayPath, isInside } from '../../host/files/paths';
import { goWithOwnFlags } from '../test-log/go-launcher';
import { patchedCommit, type PatchedCommit } from './patch-source';
import type { VerifyFixRequest } from './request';
import { openRevision } from './revision';
import { sortChanges, testAwareFiles, type Change } from './sort-changes';

const SETTINGS = /\.(?:conf|cfg|properties)$/;

/** All that is known before anything runs. */
export interface Plan {
  readonly request: VerifyFixRequest;
  readonly repository: Repository;
  readonly parent: string;
  readonly patched: PatchedCommit;
  /** The known good fix, and the test files in which the patch differs from it. */
  readonly reference: { readonly commit: string; readonly tests: readonly Change[] } | undefined;
  readonly changes: readonly Change[];
  /** A file that holds both is in both lists. */
  readonly testChanges: readonly Change[];
  readonly codeChanges: readonly Change[];
  /** Changed files that count as tests for some other reason than a test file's name. */
  readonly harnessFiles: readonly string[];
  /** The changed data files, where those are all that the patch has for a fix. */
  readonly dataFiles: readonly string[];
  readonly testAwareFiles: readonly string[];
  readonly dependencyFolders: readonly string[];
  /** The names at a checkout's root. */
  readonly topNames: ReadonlySet<string>;
  readonly languages: ReadonlySet<'python' | 'node' | 'go'>;
  /** The `go` program, where a script sets its own GOFLAGS. */
  readonly goWithOwnFlags: string | undefined;
}

/** `drafts` is an empty temporary folder, which must last as long as the plan is used. */
export async function planFor(request: VerifyFixRequest, drafts: string): Promise<Plan> {
  checkRequest(request);
  const repository = await openRepository(request.cwd, request.signal, drafts);
  const parent = await resolveCommit(repository, request.parent ?? 'HEAD', 'parent');
  const untracked = await untrackedPaths(repository);
  const dependencyFolders = untracked.filter((name) => isDependencyFolder(path.join(repository.root, name)));
  const patched = await patchedCommit(request, repository, parent, dependencyFolders);
  const after = await openRevision(repository, patched.commit);
  const { files } = after;
  if (repository.folder !== '' && !files.some((file) => file.startsWith(`${repository.folder}/`))) {
    throw new UsageError(`The working folder, ${repository.folder}, is not in the patched revision.`);
  }
  const hasTestName = testFileMatcher(globsOf('tests', request, repository, files), repository.folder);
  const isTestFile = (file: string): boolean => hasTestName(file) || patched.suppliedTests?.includes(file) === true;
  const isCodeFile = globMatcher(globsOf('code', request, repository, files), repository.folder);
  const changesFrom = async (commit: string): Promise<Change[]> => {
    const before = await openRevision(repository, commit);
    const sorting = { repository, before, after, command: request.command, isTestFile, isCodeFile };
    return sortChanges(sorting, await changedFiles(repository, commit, patched.commit));
  };
  const reference = request.reference && (await resolveCommit(repository, request.reference, 'reference'));
  const changes = await changesFrom(parent);
  const codeChanges = changes.filter(({ holds }) => holds !== 'tests');
  const code = codeChanges.map((file) => file.path);
  const known = [...files, ...changes.map((file) => file.path), ...dependencyFolders];
  const uses = {
    python: request.command.some(isPython) || files.some((file) => file.endsWith('.py')),
    node: files.some((file) => /\.[cm]?[jt]sx?$/.test(file)),
    go: files.some((file) => file.endsWith('_test.go')),
  };
  return {
    request,
    repository,
    parent,
    patched,
    reference: reference ? { commit: reference, tests: (await changesFrom(reference)).filter(holdsTests) } : undefined,
    changes,
    testChanges: changes.filter(holdsTests),
    codeChanges,
    harnessFiles: changes.filter((file) => file.holds === 'tests' && !isTestFile(file.path)).map((file) => file.path),
    dataFiles: code.some(isSource) ? [] : code.filter((file) => isData(file) || SETTINGS.test(file)),
    testAwareFiles: testAwareFiles(changes, isCodeFile),
    dependencyFolders,
    topNames: new Set(known.map((file) => file.split('/')[0] ?? '')),
    languages: new Set((['python', 'node', 'go'] as const).filter((language) => uses[language])),
    goWithOwnFlags: await goWithOwnFlags(request.command, request.cwd, (file) =>
      after.read(path.posix.join(repository.folder, file)),
    ),
  };
}

export function checkRequest({
  cwd,
  patch,
  patched,
  command,
  targets = [],
  environment,
  junit,
  isolate,
  services = {},
}: VerifyFixRequest): void {
  if (!command[0]) throw new UsageError('No test command is given. Put it after --.');
  if (patch && patched !== undefined) throw new UsageError('Give the patch as --patched or as --patch, not both.');
  if (targets.some((target) => target.trim() === '')) throw new UsageError('A --target is empty.');
  if (environment !== undefined && !/^[\da-f]{64}$/.test(environment)) {
    throw new UsageError("--environment takes a whole sha256: the env_sha256 of an earlier receipt's parent run.");
  }
  if (isolate === false && (services.network || services.read?.length)) {
    throw new UsageError('--read and --network need the sandbox. With --no-isolate every request is real.');
  }
  if (junit !== undefined && (path.isAbsolute(junit) || !isInside(cwd, path.resolve(cwd, junit)))) {
    throw new UsageError('--junit takes a relative path below the working folder, since each checkout writes its own.');
  }
}

function holdsTests({ holds }: Change): boolean {
  return holds !== 'code';
}

function globsOf(
  flag: 'tests' | 'code',
  request: VerifyFixRequest,
  { folder }: Repository,
  files: readonly string[],
): string[] {
  const globs = (request[flag] ?? []).map((glob) => (path.isAbsolute(glob) ? displayPath(glob, request.cwd) : glob));
  const idle = globs.find((glob) => !files.some(globMatcher([glob], folder)));
  if (idle !== undefined) throw new UsageError(`--${flag} ${idle} matches no file in the patched revision.`);
  return globs;
}
