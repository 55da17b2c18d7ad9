import { chmodSync, lchownSync, lutimesSync, mkdirSync, readlinkSync, renameSync } from 'node:fs';
import { symlinkSync, writeFileSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../files/links';
import { ancestors, errorCode } from '../files/paths';
import { rawPath, realNamesIn } from './changes/entries';
import { holds, may, modeAsOurs } from './machine';
import { backdate, copyRealFile, type Seed, type Seeds } from './seeds';

/** Where a path can be read as a run finds it: the real one, or what a set-up made of it. */
export type PlaceOf = (file: string) => string;

export interface Upper {
  /** The real folder that it lies over. */
  readonly source: string;
  readonly folder: string;
  /** Becomes a layer between this and the real folder, where a file hides each folder whose entries must not show. */
  readonly mask: string;
  readonly placeAtStart: PlaceOf;
  readonly privileged: boolean;
  /** Where an earlier session left its untouched copy of a backdated file, which may be large. */
  readonly spareOf: (file: string, stats: BigIntStats) => string;
}

export interface Allowance {
  entries: number;
  bytes: number;
}

const FOLDER: Seed = { kind: 'folder' };

/** Puts the seeds into an upper layer, and gives the places of all that it made there. */
export async function fillUpper(upper: Upper, seeds: Seeds): Promise<string[]> {
  const { source, placeAtStart } = upper;
  const within = (layer: string, file: string): string => path.join(layer, path.relative(source, file));
  const above = [...seeds.keys()].flatMap((file) => [...ancestors(file)].filter((folder) => holds(source, folder)));
  const made: { file: string; place: string; seed: Seed; stats: BigIntStats | undefined }[] = [];
  for (const file of [...new Set([source, ...above])].sort()) {
    const [seed, place] = [seeds.get(file) ?? FOLDER, within(upper.folder, file)];
    const stats = lstatIfPresent(placeAtStart(file));
    if (await create(upper, { file, place, seed, stats })) made.push({ file, place, seed, stats });
    if (seed.kind === 'folder' && seed.hidesReal && !isHidden(path.dirname(file), seeds)) {
      mkdirSync(path.dirname(within(upper.mask, file)), { recursive: true });
      writeFileSync(within(upper.mask, file), '');
    }
  }
  // An upper folder gives its owner and mode to what the command sees, so `/etc` could look writable.
  for (const { file, place, seed, stats } of made.toReversed()) {
    if (stats) imitate(place, placeAtStart(file), stats, upper.privileged);
    if (seed.kind === 'backdated') backdate(place, Number(stats?.mode));
  }
  return made.map(({ place }) => place);
}

/** Gives an entry of ours the real one's owner, time and mode, as far as we can. */
export function imitate(place: string, real: string, stats: BigIntStats, privileged: boolean): void {
  if (privileged) lchownSync(place, Number(stats.uid), Number(stats.gid));
  // Half a millisecond keeps a rounded time in the same millisecond.
  lutimesSync(place, stats.atime, (Number(stats.mtimeMs) + 0.5) / 1000);
  const mode = Number(stats.mode);
  const isOurs = privileged || Number(stats.uid) === process.getuid?.();
  if (!stats.isSymbolicLink()) chmodSync(place, isOurs ? mode : modeAsOurs(real, mode));
}

/** Copies of a file or a whole folder, if it fits the allowance and they can be faithful. */
export function copiesOf(top: string, allowance: Allowance, placeOf: PlaceOf): Seeds | undefined {
  const copies = new Map<string, Seed>();
  const queue = [top];
  const device = lstatIfPresent(placeOf(path.dirname(top)))?.dev;
  let bytes = 0;
  for (const file of queue) {
    const place = placeOf(file);
    const stats = lstatIfPresent(place);
    if (!stats || (stats.isDirectory() && stats.dev !== device)) return undefined;
    if (!stats.isSymbolicLink() && !((stats.isFile() || stats.isDirectory()) && may(place, 'R_OK'))) return undefined;
    copies.set(file, stats.isDirectory() ? { kind: 'folder', hidesReal: true } : { kind: 'copy' });
    if (stats.isFile() && (bytes += Number(stats.size)) > allowance.bytes) return undefined;
    for (const name of stats.isDirectory() ? realNamesIn(rawPath(place)) : []) {
      if (queue.push(path.join(file, Buffer.from(name, 'latin1').toString())) > allowance.entries) return undefined;
    }
  }
  allowance.entries -= copies.size;
  allowance.bytes -= bytes;
  return copies;
}

/** Tells whether it made anything: a file that is gone has no copy. */
async function create(
  { placeAtStart, spareOf }: Upper,
  { file, place, seed, stats }: { file: string; place: string; seed: Seed; stats: BigIntStats | undefined },
): Promise<boolean> {
  try {
    if (seed.kind === 'folder') mkdirSync(place);
    else if (seed.kind === 'content') writeFileSync(place, seed.bytes);
    else if (seed.kind === 'link') symlinkSync(seed.target, place);
    else if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(placeAtStart(file), 'buffer'), place);
    else if (!stats?.isFile()) return false;
    else if (seed.kind === 'backdated' && lstatIfPresent(spareOf(file, stats))) renameSync(spareOf(file, stats), place);
    else await copyRealFile(placeAtStart(file), place);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

function isHidden(folder: string, seeds: Seeds): boolean {
  return [...ancestors(folder)]
    .map((each) => seeds.get(each))
    .some((seed) => seed?.kind === 'folder' && seed.hidesReal);
}
