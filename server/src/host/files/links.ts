import { lstatSync, readlinkSync, realpathSync, type BigIntStats } from 'node:fs';
import path from 'node:path';

export interface LinkTrace {
  /** Where the path ends, whether or not anything is there. */
  readonly real: string;
  /** Each symbolic link on the way, by its own resolved path. */
  readonly links: readonly string[];
}

const MOST_LINKS = 40;

/** Follows an absolute path as the kernel would, dangling links too. `placeOf` says where each entry is read. */
export function traceLinks(file: string, placeOf = (entry: string) => entry): LinkTrace {
  if (hasNoLinks(placeOf(file))) return { real: file, links: [] };
  const links: string[] = [];
  let real = path.parse(file).root;
  const ahead = file.slice(real.length).split(path.sep);
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = path.join(real, name);
    if (links.length >= MOST_LINKS || !lstatIfPresent(placeOf(next))?.isSymbolicLink()) {
      real = next;
      continue;
    }
    links.push(next);
    const target = readlinkSync(placeOf(next));
    const targetRoot = path.parse(target).root;
    real = targetRoot || real;
    ahead.unshift(...target.slice(targetRoot.length).split(path.sep));
  }
  return { real, links };
}

/** One call answers for most paths, which are traced many times in each run. */
function hasNoLinks(file: string): boolean {
  try {
    return realpathSync.native(file) === file;
  } catch {
    return false;
  }
}

/** Does not follow a link. Whatever cannot be reached counts as absent. */
export function lstatIfPresent(file: string): BigIntStats | undefined {
  try {
    return lstatSync(file, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs after any change to the entry. */
export function stampOf(stats: BigIntStats): string {
  return `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
}
