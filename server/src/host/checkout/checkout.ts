import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { git, gitLine, type GitCall } from './git';
import { treeEntries, type ChangedFile } from './repository';

/**
 * Checks a commit out into a new repository that reads the source's objects. Unlike a worktree, that leaves
 * no trace in the source. Tags come along, for projects that take their version from them.
 */
export async function checkOut(source: GitCall, commit: string, target: string): Promise<void> {
  const answers = await gitLine(['rev-parse', '--show-object-format', '--git-common-dir'], source);
  const [format = '', commonFolder = ''] = answers.split('\n');
  const from = path.resolve(source.cwd, commonFolder);
  const to = path.join(target, '.git');
  const inTarget = { cwd: target, signal: source.signal };
  await mkdir(target, { recursive: true });
  await git(['init', '--quiet', '--template=', `--object-format=${format}`], inTarget);
  const alternates = [path.join(from, 'objects'), ...(source.drafts === undefined ? [] : [source.drafts])];
  await writeFile(path.join(to, 'objects/info/alternates'), `${alternates.join('\n')}\n`);
  if (existsSync(path.join(from, 'shallow'))) await copyFile(path.join(from, 'shallow'), path.join(to, 'shallow'));
  const tags = await git(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags'], source);
  await writeFile(path.join(to, 'packed-refs'), tags);
  await switchTo(inTarget, commit);

  if (!existsSync(path.join(target, '.gitmodules'))) return;
  for (const { path: name, submodule } of await treeEntries(source, commit)) {
    const cwd = path.join(source.cwd, name);
    if (submodule && existsSync(path.join(cwd, '.git'))) {
      await checkOut({ ...source, cwd }, submodule, path.join(target, name));
    }
  }
}

/** Rewrites only the files that differ, so that a build tool sees which ones did. */
export async function switchTo(checkout: GitCall, commit: string): Promise<void> {
  await git(['checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit], checkout);
}

/** Brings these files of a checkout to their state in another commit. git does it, so modes and links are right. */
export async function takeFiles(checkout: GitCall, commit: string, files: readonly ChangedFile[]): Promise<void> {
  const list = path.join(checkout.cwd, '.git', 'taken-files');
  const apply = async (command: readonly string[], chosen: readonly ChangedFile[]): Promise<void> => {
    if (chosen.length === 0) return;
    await writeFile(list, chosen.map((file) => file.path).join('\0'));
    await git([...command, '--quiet', `--pathspec-from-file=${list}`, '--pathspec-file-nul'], checkout);
  };
  const deleted = files.filter((file) => file.change === 'deleted');
  const present = files.filter((file) => file.change !== 'deleted');
  await apply(['rm', '--force'], deleted);
  await apply(['checkout', commit], present);
}
