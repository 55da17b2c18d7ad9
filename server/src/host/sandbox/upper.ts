import { chmodSync, chownSync, copyFileSync, lutimesSync, mkdirSync, readlinkSync } from 'node:fs';
import { symlinkSync, writeFileSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { lstatIfPresent } from '../files/links';
import { ancestors } from '../files/paths';
import { rawPath, realNamesIn } from './changes/entries';
import { foreignFolders } from './foreign-folders';
import { may, modeAsOurs } from './machine';

/** Real entries that get a copy in the upper layer beforehand, each folder before what it holds. */
export type Tree = ReadonlyMap<string, BigIntStats>;

export interface UpperSetting {
  readonly privileged: boolean;
  /** Places that the command is likely to write in. */
  readonly workplaces: readonly string[];
  /** Without privileges, only a folder that lies wholly in the upper layer can be renamed. */
  readonly copies: readonly Tree[];
  /** Our temporary folder, which is shown empty: an overlay fails every look at its own upper layer. */
  readonly folder: string;
  /** Whether the upper layers lie in that folder, and not in memory. */
  readonly isOnDisk: boolean;
}

/** Where a path can be read as a run finds it: the real one, or what a set-up made of it. */
export type PlaceOf = (file: string) => string;

export interface UpperPlaces {
  readonly upper: string;
  /** Becomes a layer between the upper one and the real folder, where a file hides each real folder that was copied. */
  readonly mask: string;
  readonly placeAtStart: PlaceOf;
}

export interface Allowance {
  entries: number;
  bytes: number;
}

/** Fills the upper layer for `source`, and gives what it made there. */
export function makeUpper(source: string, { upper, mask, placeAtStart }: UpperPlaces, setting: UpperSetting): string[] {
  const prefix = path.join(source, path.sep);
  const isBelow = (file: string): boolean => file.startsWith(prefix);
  const ours = setting.isOnDisk && isBelow(setting.folder) && lstatIfPresent(placeAtStart(setting.folder));
  const trees = [...setting.copies, new Map(ours ? [[setting.folder, ours]] : [])];
  const copies = new Map(trees.flatMap((tree) => [...tree]).filter(([file]) => isBelow(file)));
  const tops = [...copies.keys()].filter((file) => !copies.has(path.dirname(file)));
  const ways = [
    ...(setting.privileged ? [] : foreignFolders(source, setting.workplaces)),
    ...tops.flatMap((top) => [...ancestors(path.dirname(top))].filter(isBelow)),
  ];
  const within = (layer: string, file: string): string => path.join(layer, path.relative(source, file));
  const entries = [...new Set([source, ...ways, ...copies.keys()])].sort().flatMap((file) => {
    const real = placeAtStart(file);
    const stats = copies.get(file) ?? lstatIfPresent(real);
    return stats ? [{ real, stats, place: within(upper, file) }] : [];
  });

  for (const top of tops.filter((file) => copies.get(file)?.isDirectory())) {
    mkdirSync(path.dirname(within(mask, top)), { recursive: true });
    writeFileSync(within(mask, top), '');
  }
  for (const { real, stats, place } of entries) {
    if (stats.isDirectory()) mkdirSync(place, { recursive: true });
    else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(real, 'buffer'), place);
    else copyFileSync(real, place);
  }
  // An upper folder gives its owner and mode to what the command sees, so `/etc` could look writable.
  for (const { real, stats, place } of entries.toReversed()) {
    if (setting.privileged) chownSync(place, Number(stats.uid), Number(stats.gid));
    // Half a millisecond keeps a rounded time in the same millisecond.
    lutimesSync(place, stats.atime, (Number(stats.mtimeMs) + 0.5) / 1000);
    const mode = Number(stats.mode);
    const isOurs = setting.privileged || Number(stats.uid) === process.getuid?.();
    if (!stats.isSymbolicLink()) chmodSync(place, isOurs ? mode : modeAsOurs(real, mode));
  }
  return entries.map(({ place }) => place);
}

/** A file or a whole folder, if it fits the allowance and a copy can be faithful. */
export function treeToCopy(top: string, allowance: Allowance, placeOf: PlaceOf): Tree | undefined {
  const tree = new Map<string, BigIntStats>();
  const queue = [top];
  const device = lstatIfPresent(placeOf(path.dirname(top)))?.dev;
  let bytes = 0;
  for (const file of queue) {
    const place = placeOf(file);
    const stats = lstatIfPresent(place);
    if (!stats || (stats.isDirectory() && stats.dev !== device)) return undefined;
    if (!stats.isSymbolicLink() && !((stats.isFile() || stats.isDirectory()) && may(place, 'R_OK'))) return undefined;
    tree.set(file, stats);
    if (stats.isFile() && (bytes += Number(stats.size)) > allowance.bytes) return undefined;
    for (const name of stats.isDirectory() ? realNamesIn(rawPath(place)) : []) {
      if (queue.push(path.join(file, Buffer.from(name, 'latin1').toString())) > allowance.entries) return undefined;
    }
  }
  allowance.entries -= tree.size;
  allowance.bytes -= bytes;
  return tree;
}
