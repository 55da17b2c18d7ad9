import path from 'node:path';
import { statIfPresent } from '../files/paths';
import { holds, may, realSockets, type RealMount } from './machine';
import type { Mount, MountRequest } from './mount-request';
import { buildRootTree } from './root-tree';

/** Where the command finds its input and the stand-in programs. */
export const OWN_FOLDER = '/dev/gateproof';

/** What is mounted where. It is the same for all sessions of a sandbox. */
export class MountPlan {
  /** Each real folder that gets an overlay, and the folder that serves as its lower layer. */
  readonly lowers: ReadonlyMap<string, string>;
  /** Outer ones first. */
  private readonly mounts: readonly Mount[];

  constructor(private readonly request: MountRequest) {
    const { privileged, realMounts, seeds } = request;
    const root = privileged ? '/' : path.join(request.folder, `root${request.joined?.length ?? ''}`);
    const machine = privileged
      ? [{ at: '/', layer: '/' }, ...realMounts.flatMap(mountFor)]
      : buildRootTree(root, request);
    const sharedMemory = statIfPresent('/dev/shm') ? [{ at: '/dev/shm', layer: '/dev/shm' }] : [];
    // A seeded file lies in the overlay round it, so nothing may cover it.
    const isSeededFile = ({ at }: Mount): boolean => (seeds.get(at)?.kind ?? 'folder') !== 'folder';
    this.mounts = [...machine.filter((mount) => !isSeededFile(mount)), { at: '/sys' }, ...sharedMemory];
    this.lowers = new Map(this.mounts.flatMap(({ layer }) => (layer ? [[layer, layer === '/' ? root : layer]] : [])));
  }

  /** The same, but with these real folders in one layer. */
  joining(folders: readonly string[]): MountPlan {
    return new MountPlan({ ...this.request, joined: [...(this.request.joined ?? []), ...folders] });
  }

  /** The folder whose overlay shows this path, if any does. */
  layerOver(file: string): string | undefined {
    if (this.request.shared.some((folder) => holds(folder, file))) return undefined;
    return this.mounts.findLast(({ at }) => holds(at, file))?.layer;
  }

  /** Bubblewrap's arguments. `mountOf` says where an overlay is mounted. Where that failed, the folder is read-only. */
  argsFor(mountOf: (layer: string) => string | undefined, ownFolder: string): string[] {
    const { realMounts, shared, replacements } = this.request;
    const [root = [], ...others] = this.mounts.map(({ at, layer, isCut }) => {
      const overlay = layer && mountOf(layer);
      if (!layer || !overlay) return ['--ro-bind-try', isCut ? '/dev/null' : at, at];
      const isReadOnly = realMounts.findLast((mount) => holds(mount.at, at))?.isReadOnly;
      return [isReadOnly ? '--ro-bind' : '--bind', path.join(overlay, path.relative(layer, at)), at];
    });
    const isLayered = (file: string): boolean => mountOf(this.layerOver(file) ?? '') !== undefined;
    const hasReadOnlyFolder = this.mounts.some(({ at }) => at !== '/sys' && !isLayered(at));
    // An overlay cuts a socket off from the program behind it, but a read-only mount does not.
    const sockets = hasReadOnlyFolder ? realSockets().filter((socket) => !isLayered(socket)) : [];
    return [
      root,
      ['--dev', '/dev', '--proc', '/proc', '--bind', ownFolder, OWN_FOLDER],
      // The kernel's settings, and even the modes of its files in there, are the real machine's and yield to any root.
      process.getuid?.() === 0 ? ['--remount-ro', '/proc'] : [],
      ...others,
      ...sockets.map((socket) => ['--ro-bind', '/dev/null', socket]),
      ...shared.map((folder) => ['--bind', folder, folder]),
      ...Object.entries(replacements).map(([real, file]) => ['--ro-bind', file, real]),
      // Otherwise it would take writes without limit, and out of our sight.
      ['--remount-ro', '/dev'],
    ].flat();
  }
}

/** An overlay covers one file system, and leaves out what is mounted inside it. */
function mountFor({ at, takesLayer }: RealMount): Mount[] {
  const stats = at === '/' ? undefined : statIfPresent(at);
  if (!stats?.isDirectory() && !stats?.isFile()) return [];
  return [{ at, ...(takesLayer && stats.isDirectory() && may(at, 'R_OK') && { layer: at }) }];
}
