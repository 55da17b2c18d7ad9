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
}

export interface Allowance {
  entries: number;
  bytes: number;
}

/**
 * Fills the upper layer for `source`, and gives what it made there. `mask` becomes a layer between that and the real
 * folder, where a file hides each real folder that was copied.
 */
export function makeUpper(source: string, upper: string, mask: string, setting: UpperSetting): string[] {
  const prefix = path.join(source, path.sep);
  const isBelow = (file: string): boolean => file.startsWith(prefix);
  const copies = new Map(setting.copies.flatMap((tree) => [...tree]).filter(([file]) => isBelow(file)));
  const tops = [...copies.keys()].filter((file) => !copies.has(path.dirname(file)));
  const ways = [
    ...(setting.privileged ? [] : foreignFolders(source, setting.workplaces)),
    ...tops.flatMap((top) => [...ancestors(path.dirname(top))].filter(isBelow)),
  ];
  const within = (layer: string, file: string): string => path.join(layer, path.relative(source, file));
  const entries = [...new Set([source, ...ways, ...copies.keys()])].sort().flatMap((real) => {
    const stats = copies.get(real) ?? lstatIfPresent(real);
    return stats ? [{ real, stats, place: within(upper, real) }] : [];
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
export function treeToCopy(top: string, allowance: Allowance): Tree | undefined {
  const tree = new Map<string, BigIntStats>();
  const queue = [top];
  const device = lstatIfPresent(path.dirname(top))?.dev;
  let bytes = 0;
  for (const file of queue) {
    const stats = lstatIfPresent(file);
    if (!stats || stats.dev !== device) return undefined;
    if (!stats.isSymbolicLink() && !((stats.isFile() || stats.isDirectory()) && may(file, 'R_OK'))) return undefined;
    tree.set(file, stats);
    if (stats.isFile() && (bytes += Number(stats.size)) > allowance.bytes) return undefined;
    for (const name of stats.isDirectory() ? realNamesIn(rawPath(file)) : []) {
      if (queue.push(path.join(file, Buffer.from(name, 'latin1').toString())) > allowance.entries) return undefined;
    }
  }
  allowance.entries -= tree.size;
  allowance.bytes -= bytes;
  return tree;
}
