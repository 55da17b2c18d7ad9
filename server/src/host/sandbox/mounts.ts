import path from 'node:path';
import { traceLinks } from '../files/links';
import { statIfPresent } from '../files/paths';
import type { Layout, View } from './sentinel/layout';
import { holds, may, realSockets, type RealMount } from './machine';
import { stagedPath } from './sentinel/copies';

/** Where the command finds its input and the stand-in programs. */
export const OWN_FOLDER = '/dev/gateproof';

export interface MountRequest {
  /** The stage, which is the sandbox's root. Without one, the real root goes under a layer. */
  readonly stage: { readonly root: string; readonly layout: Layout } | undefined;
  readonly realMounts: readonly RealMount[];
  readonly privileged: boolean;
  readonly layersSharedMemory: boolean;
  readonly shared: readonly string[];
  readonly replacements: Readonly<Record<string, string>>;
}

export interface MountPlan {
  /** The real folders that get a layer. */
  readonly layered: readonly string[];
  /** The real folders that the sandbox shows through those layers. */
  readonly shown: readonly string[];
  /** `placeOf` says where a folder's layer is mounted. What has none is shown read-only. */
  readonly argsFor: (placeOf: (folder: string) => string | undefined, ownFolder: string) => string[];
}

export function planMounts(request: MountRequest): MountPlan {
  const { stage, realMounts } = request;
  const shared = request.shared.map((folder) => traceLinks(folder).real);
  const whole = (source: string, layered: boolean): View => ({ source, at: source, layered });
  const tops = stage ? borrowedBy(stage.layout) : [whole('/', true), whole('/sys', false)];
  if (request.layersSharedMemory && statIfPresent('/dev/shm')) tops.push(whole('/dev/shm', true));
  const borrowed = tops.flatMap((top) => [top, ...(top.layered ? mountsBelow(top, realMounts) : [])]);
  const ours = [
    ...(stage ? stageBinds(stage, shared, request.layersSharedMemory) : []),
    ...shared.map((folder) => ['--bind', folder, folder]),
    ...Object.entries(request.replacements).map(([real, file]) => ['--ro-bind', file, real]),
  ];

  const covering = new Map(borrowed.filter(({ layered }) => layered).map((view) => [view, widestLayer(view, request)]));

  const argsFor: MountPlan['argsFor'] = (placeOf, ownFolder) => {
    const layerOf = (view: View): string | undefined => {
      const folder = covering.get(view);
      const place = folder && placeOf(folder);
      return folder && place && path.join(place, path.relative(folder, view.source));
    };
    const mount = (view: View): string[] => {
      const layer = layerOf(view);
      const isReadOnly = realMounts.findLast(({ at }) => holds(at, view.source))?.isReadOnly;
      return layer ? [isReadOnly ? '--ro-bind' : '--bind', layer, view.at] : ['--ro-bind-try', view.source, view.at];
    };
    const readOnly = borrowed.filter((view) => !layerOf(view));
    return [
      ...(stage ? [['--bind', stage.root, '/']] : borrowed.slice(0, 1).map(mount)),
      ['--dev', '/dev', '--proc', '/proc', '--bind', ownFolder, OWN_FOLDER],
      ...borrowed.slice(stage ? 0 : 1).map(mount),
      ...socketsIn(readOnly).map((socket) => ['--ro-bind', '/dev/null', socket]),
      ...ours,
      // Otherwise it would take writes without limit, and out of our sight.
      ['--remount-ro', '/dev'],
    ].flat();
  };
  return { layered: [...new Set(covering.values())], shown: [...covering.keys()].map(({ source }) => source), argsFor };
}

/** Each layer takes time to mount and to read, so neighbours share the widest one that the kernel allows. */
function widestLayer({ source }: View, { realMounts, privileged }: MountRequest): string {
  if (holds('/dev', source)) return source;
  const holdsMount = (folder: string): boolean => realMounts.some(({ at }) => at !== folder && holds(folder, at));
  let folder = source;
  while (folder !== '/' && !realMounts.some(({ at }) => at === folder)) {
    const parent = path.dirname(folder);
    if (!privileged && (holdsMount(parent) || !may(parent, 'R_OK'))) break;
    folder = parent;
  }
  return folder;
}

function borrowedBy(layout: Layout): View[] {
  const entries = [...layout.entries()].flatMap(([file, entry]) =>
    entry.kind === 'mount' ? [{ source: file, at: file, layered: entry.layered }] : [],
  );
  return [...entries, ...layout.views];
}

/** A layer covers one file system, and leaves out what is mounted inside it. */
function mountsBelow(top: View, mounts: readonly RealMount[]): View[] {
  return mounts.flatMap(({ at: source, takesLayer }) => {
    if (source === top.source || !holds(top.source, source)) return [];
    const stats = statIfPresent(source);
    if (!stats?.isDirectory() && !stats?.isFile()) return [];
    const layered = takesLayer && stats.isDirectory() && may(source, 'R_OK');
    return [{ source, at: path.join(top.at, path.relative(top.source, source)), layered }];
  });
}

/** Also adds the folders that these are mounted on to the layout. */
function stageBinds(
  { root, layout }: NonNullable<MountRequest['stage']>,
  shared: readonly string[],
  layersSharedMemory: boolean,
): string[][] {
  const { guarded, views } = layout;
  if (!layersSharedMemory && !layout.get('/dev/shm')) layout.set('/dev/shm', { kind: 'folder' });
  const borrowed = borrowedBy(layout);
  const isBorrowed = (point: string): boolean => borrowed.some(({ at }) => holds(at, point));
  for (const point of ['/dev', '/proc', ...shared]) {
    if (!layout.get(point) && !isBorrowed(point)) layout.set(point, { kind: 'mount-point' });
  }
  const shadows = views.flatMap(({ source, at }) =>
    guarded?.stats && holds(source, guarded.real)
      ? [['--bind', stagedPath(root, guarded.real), path.join(at, path.relative(source, guarded.real))]]
      : [],
  );
  return [...[...layout.entriesOf('/dev').keys()].map((file) => ['--bind', stagedPath(root, file), file]), ...shadows];
}

/** A layer cuts a socket off from the program behind it, but a read-only mount does not. */
function socketsIn(readOnly: readonly View[]): string[] {
  const folders = readOnly.filter(({ source }) => source !== '/sys' && statIfPresent(source)?.isDirectory());
  if (folders.length === 0) return [];
  return realSockets().flatMap((socket) =>
    folders
      .filter(({ source }) => holds(source, socket))
      .map(({ source, at }) => path.join(at, path.relative(source, socket))),
  );
}
