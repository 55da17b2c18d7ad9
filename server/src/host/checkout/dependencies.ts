import { constants, copyFileSync, existsSync, readdirSync, type Dirent } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { throwIfCancelled } from '../../engine/errors';
import { isInside, resolveLinks, statIfPresent } from '../files/paths';

export interface Dependencies {
  readonly workTree: string;
  readonly checkout: string;
  /** From the work tree's root. */
  readonly folders: readonly string[];
  /** Copies every package anew, for a command that may install. Otherwise those that can be are linked. */
  readonly copy: boolean;
  /** A temporary folder, where copies wait between two checkouts. */
  readonly spare: string;
  readonly signal?: AbortSignal;
}

const USUAL_NAMES = ['node_modules', '.venv', 'venv', '__pypackages__', 'vendor', 'bower_components'];
// Runners write to these, and a checkout starts without them.
const CACHES = /^(\.cache|\.vite|\.vite-temp|\.vitest|\.tmp|__pycache__)$/;
// The folders that lead to packages. They are always made anew, so that what is added to them stays in the checkout.
const ABOVE_PACKAGES = /^(@[^/]+|\.bin|bin|Scripts|[Ll]ib(64)?(\/(python|pypy)[^/]+)?(\/site-packages)?)$/;
// Where a virtual environment spells out its own path or the work tree's.
const HOLDS_PATHS = /^(\.?bin|Scripts)\/[^/]+$|site-packages\/([^/]+\.(pth|egg-link)|_[^/]*(editable|impl)[^/]*\.py)$/;
const SMALL_BYTES = 1024 * 1024;

export function isDependencyFolder(folder: string): boolean {
  const known = USUAL_NAMES.includes(path.basename(folder)) || existsSync(path.join(folder, 'pyvenv.cfg'));
  return known && statIfPresent(folder)?.isDirectory() === true;
}

/** Gives the checkout its own view of the dependency folders. Whatever led into the work tree leads into it. */
export async function provideDependencies(wanted: Dependencies): Promise<void> {
  for (const [index, folder] of wanted.folders.entries()) {
    const [target, spare] = [path.join(wanted.checkout, folder), path.join(wanted.spare, String(index))];
    if (!existsSync(path.dirname(target)) || existsSync(target)) continue;
    if (existsSync(spare)) await rename(spare, target);
    else await mirror({ ...wanted, copy: wanted.copy || needsCopy(wanted, folder) }, folder, '');
  }
}

/** Call it before a checkout is removed. The next one, at the same path, then needs no second copy. */
export async function setDependenciesAside(wanted: Dependencies): Promise<void> {
  if (wanted.copy) return;
  await mkdir(wanted.spare, { recursive: true });
  for (const [index, folder] of wanted.folders.entries()) {
    const copy = path.join(wanted.checkout, folder);
    if (!needsCopy(wanted, folder) || resolveLinks(copy) !== copy || !existsSync(copy)) continue;
    const caches = (await readdir(copy)).filter((name) => CACHES.test(name));
    for (const name of caches) await rm(path.join(copy, name), { recursive: true, force: true });
    await rename(copy, path.join(wanted.spare, String(index)));
  }
}

/** Node follows a link, and looks for a package's own imports and files from where it really lies. */
function needsCopy({ workTree }: Dependencies, folder: string): boolean {
  if (path.basename(folder) !== 'node_modules') return false;
  const real = resolveLinks(path.join(workTree, folder));
  return isInside(workTree, real) || linkedPackages(real).length > 0;
}

/** Where the links in a node_modules folder lead. */
function linkedPackages(modules: string): string[] {
  const entries = statIfPresent(modules)?.isDirectory() ? readdirSync(modules, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    const file = path.join(modules, entry.name);
    return entry.isSymbolicLink() ? [resolveLinks(file)] : entry.name.startsWith('@') ? linkedPackages(file) : [];
  });
}

/** A package from `npm link` that has the project linked into it in turn. */
function leadsBack({ workTree }: Dependencies, inner: string, source: string): boolean {
  const real = resolveLinks(source);
  if (!/^(@[^/]+\/)?[^/]+$/.test(inner) || isInside(workTree, real)) return false;
  return linkedPackages(path.join(real, 'node_modules')).some((target) => isInside(workTree, target));
}

async function mirror(wanted: Dependencies, folder: string, inner: string): Promise<void> {
  throwIfCancelled(wanted.signal);
  await mkdir(path.join(wanted.checkout, folder, inner));
  const entries = await readdir(path.join(wanted.workTree, folder, inner), { withFileTypes: true });
  const isTop = inner === '' || ABOVE_PACKAGES.test(inner);
  const kept = entries.filter((entry) => !(isTop && CACHES.test(entry.name)));
  // Every entry settles first, so that nothing still writes while a failed checkout is removed.
  const results = await Promise.allSettled(
    kept.map((entry) => mirrorEntry(wanted, folder, path.posix.join(inner, entry.name), entry)),
  );
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

async function mirrorEntry(wanted: Dependencies, folder: string, inner: string, entry: Dirent): Promise<void> {
  const source = path.join(wanted.workTree, folder, inner);
  const target = path.join(wanted.checkout, folder, inner);
  if (entry.isSymbolicLink()) {
    return leadsBack(wanted, inner, source)
      ? mirror(wanted, folder, inner)
      : link(redirected(wanted, folder, source), target);
  }
  if (entry.isDirectory())
    return wanted.copy || ABOVE_PACKAGES.test(inner) ? mirror(wanted, folder, inner) : link(source, target);
  if (!entry.isFile()) return;
  // Thousands of small files are copied much faster synchronously, and each folder still takes its turn.
  if (wanted.copy && !HOLDS_PATHS.test(inner)) return copyFileSync(source, target, constants.COPYFILE_FICLONE);
  const { size, mode } = await stat(source);
  if (size > SMALL_BYTES && !wanted.copy) return link(source, target);
  const content = size <= SMALL_BYTES && HOLDS_PATHS.test(inner) ? await readFile(source) : undefined;
  if (!content || content.includes(0)) return copyFile(source, target, constants.COPYFILE_FICLONE);
  return writeFile(target, relocated(content, wanted), { mode });
}

/** A link to a workspace package, or to another dependency, is turned to the checkout's own. */
function redirected({ workTree, checkout, folders }: Dependencies, folder: string, source: string): string {
  const real = resolveLinks(source);
  const realFolder = resolveLinks(path.join(workTree, folder));
  if (isInside(realFolder, real)) return path.join(checkout, folder, path.relative(realFolder, real));
  if (!isInside(workTree, real)) {
    // A node_modules that is linked from another clone has its workspace links in that clone.
    const sibling = path.join(checkout, folder, path.relative(realFolder, real));
    const isWorkspace = isInside(path.dirname(realFolder), real) && existsSync(path.join(sibling, 'package.json'));
    return isWorkspace ? sibling : real;
  }
  const moved = path.join(checkout, path.relative(workTree, real));
  // An interpreter may live in an ignored folder, and it is not code under test.
  const isInterpreter = path.basename(path.dirname(source)) === 'bin' && !existsSync(moved);
  return isInterpreter && !folders.some((each) => isInside(path.join(workTree, each), real)) ? real : moved;
}

/** Latin-1 gives every byte back as it was. */
function relocated(content: Buffer, { workTree, checkout }: Dependencies): Buffer {
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const [from, to] = [asBytes(workTree), asBytes(checkout)];
  const [first = '', ...others] = content.toString('latin1').split(from);
  return Buffer.from(first + others.map((rest) => (/^[\w.-]/.test(rest) ? from : to) + rest).join(''), 'latin1');
}

/** Windows makes a junction without special rights. The type means nothing elsewhere. */
function link(destination: string, target: string): Promise<void> {
  return symlink(destination, target, statIfPresent(destination)?.isFile() ? 'file' : 'junction');
}
