import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { ancestors, statIfPresent } from '../files/paths';
import { lstatIfPresent, traceLinks } from '../files/links';
import { isTopOfProject } from '../files/project-top';
import type { GuardedFile } from './sentinel/layout';
import { holds, type RealMount } from './machine';

export interface PlacesRequest {
  /** The folders that the command works in. They are writable, and what it writes there vanishes. */
  readonly folders: readonly string[];
  /** Files that are always copied, such as the script to run. */
  readonly files?: readonly string[];
  /** A file that gets a backdated stand-in, whose fate can be read afterwards. It need not exist. */
  readonly guarded?: string;
  /** Paths that stay visible even in the system's temporary folder, which is otherwise empty. */
  readonly visible?: readonly string[];
}

/** `near` the command's work, the user's `own` other files, the `outer` system, or left out. */
export type Zone = 'near' | 'own' | 'outer' | 'hidden';

/** The real paths that decide the shape of a stage, with their links resolved. */
export interface Places {
  /** Every folder on the way to a place that matters. */
  readonly spine: ReadonlySet<string>;
  /** Every symbolic link on those ways. */
  readonly links: ReadonlySet<string>;
  readonly files: readonly string[];
  /** Mount points that can only be shown read-only. */
  readonly withoutLayer: ReadonlySet<string>;
  readonly guarded: GuardedFile | undefined;
  /** Whether a path lies in a folder that the command works in, and not among the guarded file's neighbours. */
  readonly isWork: (file: string) => boolean;
  readonly zoneOf: (file: string) => Zone;
}

const KERNEL_FOLDERS = ['/dev', '/proc'];

/** The whole machine as it is. The stage holds only the folders that cannot take a layer. */
export function wholeMachine(mounts: readonly RealMount[]): Places {
  return {
    spine: new Set(['/', ...foldersAbove(mounts)]),
    links: new Set(),
    files: [],
    withoutLayer: withoutLayer(mounts),
    guarded: undefined,
    isWork: () => false,
    zoneOf: (file) => (KERNEL_FOLDERS.includes(file) ? 'hidden' : 'outer'),
  };
}

/** An ordinary user cannot put a layer on a folder with a mount below it. */
function foldersAbove(mounts: readonly RealMount[]): string[] {
  const folders = mounts.flatMap(({ at }) => [...ancestors(path.dirname(at))]);
  return [...new Set(folders)].filter(lstatIfPresent);
}

function withoutLayer(mounts: readonly RealMount[]): Set<string> {
  return new Set(['/sys', ...mounts.filter(({ takesLayer }) => !takesLayer).map(({ at }) => at)]);
}

export function findPlaces(request: PlacesRequest, mounts: readonly RealMount[], privileged: boolean): Places {
  const spine = new Set<string>();
  const links = new Set<string>();
  const reach = (file: string): string => {
    const trace = traceLinks(path.resolve(file));
    for (const link of trace.links) links.add(link);
    for (const end of [trace.real, ...trace.links])
      for (const folder of ancestors(path.dirname(end))) spine.add(folder);
    return trace.real;
  };
  const open = (folder: string): string => {
    const real = reach(folder);
    spine.add(real);
    return real;
  };

  const files = (request.files ?? []).map(reach);
  const guarded = request.guarded === undefined ? undefined : reach(request.guarded);
  const guardedFolders = [request.guarded, guarded].flatMap((file) => (file ? [open(path.dirname(file))] : []));
  const holders = [...files.map((file) => path.dirname(file)), ...guardedFolders];
  const work = request.folders.map(open);
  const focus = [...work, ...holders];
  const home = open(homedir());
  const temporary = [tmpdir(), ...(process.platform === 'win32' ? [] : ['/tmp'])].map(open);
  const emptied = [...temporary, ...(process.platform === 'linux' ? [open('/run')] : [])];
  const inSight = mounts.filter(({ at }) => !emptied.some((folder) => holds(folder, at)));
  for (const folder of privileged ? [] : foldersAbove(inSight)) spine.add(folder);

  const isBroad = (folder: string): boolean =>
    [...ancestors(folder)].length <= 2 || [home, ...emptied].some((inner) => holds(folder, inner));
  // Scripts in `bin` and data in `data` have their settings and libraries one folder up.
  const parents = holders.filter((folder) => !isTopOfProject(folder)).map((folder) => path.dirname(folder));
  const near = [...focus, ...parents.filter((parent) => !isBroad(parent))];
  // Of a folder such as the home folder, only the entries themselves are near.
  const [shallow, deep] = [near.filter(isBroad), near.filter((folder) => !isBroad(folder))];
  const visible = visiblePaths(request.visible ?? [], emptied);

  const isWork = (file: string): boolean =>
    work.some((folder) => holds(folder, file)) && !guardedFolders.some((folder) => holds(folder, file));
  const zoneOf = (file: string): Zone => {
    const parent = path.dirname(file);
    if (KERNEL_FOLDERS.includes(file) || parent === '/dev') return 'hidden';
    if (parent === path.dirname(parent)) return 'outer';
    if (shallow.includes(parent) || deep.some((folder) => file.startsWith(folder + path.sep))) return 'near';
    if (emptied.includes(parent) && !visible.some((kept) => holds(file, kept))) return 'hidden';
    return [home, ...temporary].some((folder) => folder !== path.dirname(folder) && holds(folder, file))
      ? 'own'
      : 'outer';
  };
  return {
    spine,
    links,
    files,
    withoutLayer: withoutLayer(mounts),
    isWork,
    zoneOf,
    guarded: guarded ? { real: guarded, stats: lstatIfPresent(guarded) } : undefined,
  };
}

/** Programs and inputs that the environment points at. The runtime folder is left out for the sockets in it. */
function visiblePaths(named: readonly string[], emptied: readonly string[]): string[] {
  const fromEnvironment = Object.entries(process.env)
    .flatMap(([name, value = '']) => (name === 'XDG_RUNTIME_DIR' ? [] : value.split(path.delimiter)))
    .filter((value) => emptied.some((folder) => value.startsWith(folder + path.sep)))
    .filter((value) => statIfPresent(value)?.isSocket() === false);
  return [...named, ...fromEnvironment]
    .filter((file) => path.isAbsolute(file))
    .map((file) => traceLinks(file))
    .flatMap((trace) => [trace.real, ...trace.links]);
}
