import { readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { messageOf, UsageError } from '../../engine/errors';

const PLAIN_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'part of its path is not a folder',
  EACCES: 'permission is denied',
  EPERM: 'the operation is not permitted',
  EISDIR: 'it is a folder, not a file',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  ENAMETOOLONG: 'its name is too long',
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** A file system error as words that can follow "cannot read FILE: ". */
export function causeOf(error: unknown): string {
  return PLAIN_CAUSES[errorCode(error) ?? ''] ?? messageOf(error);
}

/** Follows links. Whatever cannot be reached counts as absent. */
export function statIfPresent(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Reads a file that the user named. `role` is what the error calls it, such as "the collector". */
export function readNamedFile(file: string, role: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new UsageError(`Cannot read ${role} ${displayPath(file)}: ${causeOf(error)}.`);
  }
}

/** Resolves the links in as much of the path as exists. */
export function resolveLinks(file: string): string {
  const whole = realpathIfPresent(file);
  if (whole !== undefined) return whole;
  const way = [file];
  for (let parent = path.dirname(file); parent !== way.at(-1); parent = path.dirname(parent)) way.push(parent);
  // Thousands of folders may be missing, so the nearest one that is there is sought in growing steps.
  let [missing, present, real] = [0, way.length, way.at(-1) ?? file];
  for (let step = 1; present - missing > 1; step *= 2) {
    const middle = Math.min(missing + step, Math.floor((missing + present) / 2));
    const found = realpathIfPresent(way[middle] ?? file);
    if (found === undefined) missing = middle;
    else [present, real] = [middle, found];
  }
  const names = way.slice(0, Math.min(present, way.length - 1)).map((each) => path.basename(each));
  return path.join(real, names.reverse().join(path.sep));
}

function realpathIfPresent(file: string): string | undefined {
  try {
    return realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** Whether `file` is `folder` or lies below it. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Relative, with forward slashes, where the file lies inside the folder; absolute otherwise. */
export function displayPath(file: string, folder = process.cwd()): string {
  const absolute = path.resolve(folder, file);
  return isInside(folder, absolute) ? path.relative(folder, absolute).replaceAll(path.sep, '/') || '.' : absolute;
}

/** The folder and each one above it, nearest first. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder; ; current = path.dirname(current)) {
    yield current;
    if (path.dirname(current) === current) return;
  }
}

/** None where the folder cannot be read. */
export function namesIfReadable(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
