import { accessSync, constants, readFileSync, statfsSync } from 'node:fs';
import path from 'node:path';
import { resolveLinks, statIfPresent } from '../files/paths';

export interface RealMount {
  readonly at: string;
  /** False for images and the kernel's own file systems. */
  readonly takesLayer: boolean;
  readonly isReadOnly: boolean;
}

/** The sandbox has its own `/dev` and `/proc`, and sees `/sys` read-only. */
export const KERNEL_FOLDERS = ['/dev', '/proc', '/sys'];

const WITHOUT_LAYER = /^(?:squashfs|erofs|iso9660|autofs|proc|sysfs|nsfs|cgroup2?|devpts|devtmpfs|rpc_pipefs)$/;
/** CAP_SYS_ADMIN and CAP_NET_ADMIN, which root in a container often lacks. */
const NEEDED_CAPABILITIES = (1n << 21n) | (1n << 12n);

/** Outer mounts first. */
export function realMounts(): RealMount[] {
  const mounts = new Map<string, RealMount>();
  for (const fields of mountTable()) {
    const at = fields[4] ?? '';
    const type = fields[fields.indexOf('-') + 1] ?? '';
    mounts.set(at, { at, takesLayer: !WITHOUT_LAYER.test(type), isReadOnly: /^ro\b/.test(fields[5] ?? '') });
  }
  return [...mounts.values()]
    .filter(({ at }) => !KERNEL_FOLDERS.some((folder) => holds(folder, at)))
    .sort((one, other) => one.at.length - other.at.length);
}

/** Where bind mounts show the same file again. */
export function otherPathsOf(file: string): string[] {
  const mounts = mountTable().map((fields) => ({ device: fields[2], root: fields[3] ?? '', at: fields[4] ?? '' }));
  const own = mounts
    .filter(({ at }) => holds(at, file))
    .sort((one, other) => one.at.length - other.at.length)
    .at(-1);
  if (!own) return [];
  const [onDevice, inode] = [path.join(own.root, path.relative(own.at, file)), statIfPresent(file)?.ino];
  return mounts
    .filter(({ device, root }) => device === own.device && holds(root, onDevice))
    .map(({ root, at }) => path.join(at, path.relative(root, onDevice)))
    .filter((other) => other !== file && statIfPresent(other)?.ino === inode);
}

/** The machine's own root needs no user namespace, which would shut it out of other users' files. */
export function isPrivileged(): boolean {
  if (process.getuid?.() !== 0 || !/^\s*0\s+0\s+4294967295\s*$/.test(kernelText('/proc/self/uid_map'))) return false;
  const effective = /^CapEff:\s*(\w+)/m.exec(kernelText('/proc/self/status'))?.[1] ?? '0';
  return (BigInt(`0x${effective}`) & NEEDED_CAPABILITIES) === NEEDED_CAPABILITIES;
}

/** The Unix sockets that programs of the real machine have bound. */
export function realSockets(): string[] {
  const named = [...kernelText('/proc/net/unix').matchAll(/ \d+ (\/.*)$/gm)].map(([, file = '']) => file);
  return [...new Set(named)].filter((file) => statIfPresent(file)?.isSocket()).map(resolveLinks);
}

/** For real paths only, which need no normalising. Planning asks this thousands of times. */
export function holds(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

export function may(file: string, right: 'R_OK' | 'W_OK' | 'X_OK'): boolean {
  try {
    accessSync(file, constants[right]);
    return true;
  } catch {
    return false;
  }
}

/** We own our version of another user's folder, so its owner gets just the rights that we really have there. */
export function modeAsOurs(folder: string, mode: number): number {
  const rights = (may(folder, 'R_OK') ? 0o400 : 0) | (may(folder, 'W_OK') ? 0o200 : 0);
  return (mode & 0o7077) | rights | (may(folder, 'X_OK') ? 0o100 : 0);
}

/** Its magic number, or 0 for what cannot be reached. */
export function fileSystemOf(file: string): number {
  try {
    return statfsSync(file).type >>> 0;
  } catch {
    return 0;
  }
}

export function kernelText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function mountTable(): string[][] {
  const unescape = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8)));
  return kernelText('/proc/self/mountinfo')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' ').map(unescape));
}
