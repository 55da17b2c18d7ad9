import { statfsSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { resolveLinks, statIfPresent } from '../files/paths';
import { temporaryRoot } from '../files/temporary';
import { fileSystemOf, isPrivileged, may } from './machine';
import type { Seeds } from './seeds';

/** Where a sandbox keeps what its commands write. */
export interface LayerStore {
  /** The folder in which the sandbox makes its temporary folder. */
  readonly parent: string;
  /** Otherwise the upper layers are in memory. */
  readonly isOnDisk: boolean;
  /** How much one run may write. */
  readonly writeLimitBytes: number;
  /** The size of the copies that lie there before a run starts. */
  readonly seededBytes: number;
}

const GIB = 1024 ** 3;
const MOST_SEEDED_IN_MEMORY = 16 * 1024 * 1024;
/** By magic number: ext4, XFS, Btrfs, F2FS and ZFS. Others, such as a container's overlayfs, hold no upper layer. */
const DISKS = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1]);

/** Memory is faster, so a disk is taken only for builds, for large copies and where memory will not do. */
export function chooseLayerStore(builds: boolean, seeds: Seeds = new Map()): LayerStore {
  const copied = [...seeds].filter(([, { kind }]) => kind === 'copy' || kind === 'backdated');
  const seededBytes = copied.reduce((sum, [file]) => sum + (statIfPresent(file)?.size ?? 0), 0);
  const fitsMemory = !builds && seededBytes <= MOST_SEEDED_IN_MEMORY && (memoryTakesUserAttributes() || isPrivileged());
  const wantsDisk = process.platform === 'linux' && !fitsMemory;
  const disk = wantsDisk ? [temporaryRoot(), resolveLinks('/var/tmp')].find(takesUpperLayer) : undefined;
  const room = disk === undefined ? totalmem() : freeBytes(disk);
  const writeLimitBytes = Math.floor(builds ? room / 2 : Math.min(GIB, room / 4));
  return { parent: disk ?? temporaryRoot(), isOnDisk: disk !== undefined, writeLimitBytes, seededBytes };
}

function takesUpperLayer(folder: string): boolean {
  return may(folder, 'W_OK') && DISKS.has(fileSystemOf(folder));
}

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** An ordinary user's overlay needs them to record a replaced folder, and before Linux 6.6 only a disk has them. */
function memoryTakesUserAttributes(): boolean {
  const [major = 0, minor = 0] = release().split('.', 2).map(Number);
  return major > 6 || (major === 6 && minor >= 6);
}
