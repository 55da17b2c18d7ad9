import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { problem, success, type Result } from '../../engine/result';
import { decodeText } from '../../engine/text/encoding';
import { git, gitLine, gitList, objectFolderOf, tryGit, type GitCall } from './git';
import { treeEntries, type Repository, type TreeEntry } from './repository';

// A patch that is no commit yet is made one here. Its objects and its index lie in a temporary folder, so the
// user's repository is only read.

const LEFT_BY_RUNS = 'node_modules __pycache__ *.pyc .coverage .coverage.* .nyc_output .DS_Store .gateproof'.split(' ');
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'gateproof'],
    [`GIT_${role}_EMAIL`, 'gateproof@example.invalid'],
  ]),
);

/** The working tree, with what git neither tracks nor ignores. `leftOut` holds paths from the root. */
export async function commitWorkingTree(call: GitCall, leftOut: readonly string[]): Promise<string> {
  const draft = await startDraft(call);
  const head = await gitLine(['rev-parse', 'HEAD'], call);
  const submodules = existsSync(path.join(call.cwd, '.gitmodules')) ? await treeEntries(call, head) : [];
  const changedSubmodules: string[] = [];
  for (const { path: name } of submodules.filter(({ submodule }) => submodule)) {
    const cwd = path.join(call.cwd, name);
    if (!existsSync(path.join(cwd, '.git'))) continue;
    changedSubmodules.push(`160000 ${await commitWorkingTree({ ...call, cwd }, [])}\t${name}\0`);
  }
  // The user's index says what is staged and which files need no reading. git trusts it by its time.
  const index = path.resolve(call.cwd, await gitLine(['rev-parse', '--git-path', 'index'], call));
  await rm(draft.index, { force: true });
  if (existsSync(index)) await cp(index, draft.index, { preserveTimestamps: true });
  await git(['add', '--update'], draft.call);
  const patterns = [...LEFT_BY_RUNS, ...leftOut.map((name) => `/${name.replace(/[\\*?[]/g, '\\$&')}`)];
  const others = ['ls-files', '-z', '--others', '--exclude-standard', ...patterns.map((name) => `--exclude=${name}`)];
  // A name that ends in a slash is another repository.
  const untracked = (await gitList(others, draft.call)).filter((name) => !name.endsWith('/'));
  await git(['update-index', '--add', '--replace', '-z', '--stdin'], { ...draft.call, input: nulEnded(untracked) });
  await git(['update-index', '-z', '--index-info'], { ...draft.call, input: Buffer.from(changedSubmodules.join('')) });
  return commitDraft(draft.call, head);
}

/** The commit that a patch makes of `parent`, or git's reason why it does not apply. */
export async function commitPatch(
  { call, folder }: Repository,
  parent: string,
  patch: Buffer,
): Promise<Result<string>> {
  const text = decodeText(patch).text;
  if (text.trim() === '') return success(parent);
  const draft = await startDraft(call);
  await git(['read-tree', parent], draft.call);
  // A patch that went through an editor, a JSON string or PowerShell has other line ends, or lacks the last.
  const tidied = Buffer.from(text.replaceAll('\r\n', '\n').replace(/\n?$/, '\n'));
  const forms = patch.equals(tidied) ? [patch] : [patch, tidied];
  // Plain `diff -u` and `git diff --no-prefix` start a path without `a/`, and perhaps at the working folder.
  const strip = /^(?:--- "?a\/|\+\+\+ "?b\/|diff --git "?a\/)/m.test(text) ? ['-p1'] : ['-p0', '-p1'];
  const places = strip.flatMap((flag) => [[flag], ...(folder === '' ? [] : [[flag, `--directory=${folder}`]])]);
  let firstProblem: string | undefined;
  for (const flags of [...places, ...places.map((place) => [...place, '--ignore-whitespace'])]) {
    for (const input of forms) {
      const applied = await tryGit(['apply', '--cached', '--whitespace=nowarn', ...flags], { ...draft.call, input });
      if (applied.ok) return success(await commitDraft(draft.call, parent));
      firstProblem ??= applied.problem;
    }
  }
  return problem(firstProblem ?? 'git refused it');
}

/** `base` with these entries, by path. Where a path has none, its file is removed. */
export async function commitEntries(
  call: GitCall,
  base: string,
  entries: ReadonlyMap<string, Pick<TreeEntry, 'mode' | 'object'> | undefined>,
): Promise<string> {
  const draft = await startDraft(call);
  await git(['read-tree', base], draft.call);
  const lines = [...entries].map(
    ([file, entry]) => `${entry?.mode ?? 0} ${entry?.object ?? '0'.repeat(base.length)}\t${file}`,
  );
  await git(['update-index', '-z', '--index-info'], { ...draft.call, input: nulEnded(lines) });
  return commitDraft(draft.call, base);
}

/** The object's name. */
export async function storeBlob(call: GitCall, bytes: Buffer): Promise<string> {
  return gitLine(['hash-object', '-w', '--no-filters', '--stdin'], { ...(await startDraft(call)).call, input: bytes });
}

async function startDraft(call: GitCall): Promise<{ call: GitCall; index: string }> {
  if (call.drafts === undefined) throw new Error('A draft commit needs a folder for its objects.');
  await mkdir(call.drafts, { recursive: true });
  const index = `${call.drafts}.index`;
  const env = {
    ...IDENTITY,
    GIT_INDEX_FILE: index,
    GIT_OBJECT_DIRECTORY: call.drafts,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(await objectFolderOf(call)),
  };
  return { call: { ...call, env }, index };
}

async function commitDraft(draft: GitCall, parent: string): Promise<string> {
  const tree = await gitLine(['write-tree'], draft);
  if (tree === (await gitLine(['rev-parse', `${parent}^{tree}`], draft))) return parent;
  return gitLine(['commit-tree', '--no-gpg-sign', '-p', parent, '-m', 'Apply the patch', tree], draft);
}

function nulEnded(lines: readonly string[]): Buffer {
  return Buffer.from(lines.map((line) => `${line}\0`).join(''));
}
