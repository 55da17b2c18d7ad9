import { statfsSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { resolveLinks } from '../files/paths';
import { temporaryRoot } from '../files/temporary';
import { fileSystemOf, may } from './machine';

/** Where a sandbox keeps what its commands write. */
export interface LayerStore {
  /** The folder in which the sandbox makes its temporary folder. */
  readonly parent: string;
  /** Otherwise the upper layers are in memory. */
  readonly isOnDisk: boolean;
  /** How much one run may write. */
  readonly writeLimitBytes: number;
}

const GIB = 1024 ** 3;
/** By magic number: ext4, XFS, Btrfs, F2FS and ZFS. Others, such as a container's overlayfs, hold no upper layer. */
const DISKS = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1]);

/** Memory is faster, so a disk is taken only for builds and where memory will not do. */
export function chooseLayerStore(builds: boolean, privileged: boolean): LayerStore {
  const wantsDisk = process.platform === 'linux' && (builds || !(privileged || memoryTakesUserAttributes()));
  const disk = wantsDisk ? [temporaryRoot(), resolveLinks('/var/tmp')].find(takesUpperLayer) : undefined;
  const room = disk === undefined ? totalmem() : freeBytes(disk);
  const writeLimitBytes = Math.floor(builds ? room / 2 : Math.min(GIB, room / 4));
  return { parent: disk ?? temporaryRoot(), isOnDisk: disk !== undefined, writeLimitBytes };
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
