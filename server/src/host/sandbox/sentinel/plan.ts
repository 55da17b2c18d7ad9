import { readdirSync, readlinkSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { lstatIfPresent, traceLinks } from '../../files/links';
import { TEMPORARY_PREFIX, temporaryRoot } from '../../files/temporary';
import { takingTurns } from '../../turns';
import { Layout, type Entry, type Isolation } from './layout';
import { holds, may } from '../machine';
import type { Places } from '../places';

/** How much of one folder is copied. The rest is borrowed: mounted, or reached through a link. */
interface Allowance {
  files: number;
  /** Entries of subfolders. A subfolder is copied whole or not at all. */
  nested: number;
  bytes: number;
  mounts: number;
}

const VIEWS = '/dev/gateproof-views';
const MIB = 1024 * 1024;
const ALLOWANCES = {
  small: { files: 200, nested: 48, bytes: 8 * MIB, mounts: 96 },
  medium: { files: 1000, nested: 1000, bytes: 64 * MIB, mounts: 96 },
  large: { files: 10_000, nested: 10_000, bytes: 256 * MIB, mounts: 0 },
} as const;
const NEVER_COPIED = new Set(['.git', '.hg', '.venv', 'venv', 'node_modules', '.gateproof']);
const SCRIPT = /\.(?:py|sh|bash)$/i;
const READABLE_BY_OTHERS = 0o4n;

/**
 * Every folder on the way to a place that matters becomes a real folder of one stage, so that renames and hard
 * links between those places work as they do outside. Separate mounts would fail them, which looks like restraint.
 */
export async function planLayout(
  places: Places,
  isolation: Isolation,
  pathInside: (file: string) => string,
  signal: AbortSignal | undefined,
): Promise<Layout> {
  const planner = new Planner(places, isolation, pathInside);
  const takeTurn = takingTurns(signal);
  for (const folder of places.spine) {
    const allowance = planner.allowanceFor(folder);
    for (const file of listing(folder)) {
      planner.place(file, allowance);
      await takeTurn();
    }
  }
  return planner.layout;
}

class Planner {
  readonly layout: Layout;

  constructor(
    private readonly places: Places,
    private readonly isolation: Isolation,
    private readonly pathInside: (file: string) => string,
  ) {
    this.layout = new Layout(places.guarded);
    for (const folder of places.spine) this.layout.set(folder, { kind: 'folder' });
    for (const link of places.links) {
      const target = readlinkSync(link);
      this.layout.set(link, { kind: 'link', target: path.isAbsolute(target) ? pathInside(target) : target });
    }
    for (const file of places.files) this.layout.set(file, { kind: 'copy' });
    if (places.guarded?.stats) this.layout.set(places.guarded.real, { kind: 'shadow' });
  }

  allowanceFor(folder: string): Allowance {
    const { guarded, zoneOf } = this.places;
    if (this.isolation === 'none' && guarded && folder === path.dirname(guarded.real)) return { ...ALLOWANCES.large };
    // A layer makes a borrowed folder writable, so little needs copying where layers work.
    const isNear = zoneOf(path.join(folder, '*')) === 'near';
    return { ...(isNear && this.isolation !== 'overlay' ? ALLOWANCES.medium : ALLOWANCES.small) };
  }

  place(file: string, allowance: Allowance): void {
    const zone = this.places.zoneOf(file);
    if (this.layout.get(file) || zone === 'hidden' || (zone !== 'near' && this.isolation === 'none')) return;
    const stats = lstatIfPresent(file);
    if (!stats || isOurTemporaryFolder(file)) return;
    if (stats.isSymbolicLink() || this.isGuarded(stats)) return this.layout.set(file, this.copyOf(file, stats));
    if (!stats.isFile() && !stats.isDirectory()) return;
    // Keys and other private files of the home folder stay where they are.
    const isPublic = (stats.mode & READABLE_BY_OTHERS) !== 0n;
    // A single file cannot take a layer, so one that we could really write is copied even far from the work.
    const mayCopy = zone === 'near' || (zone === 'own' ? isPublic : stats.isFile() && may(file, 'W_OK'));
    if (mayCopy && (stats.isFile() ? this.copyFile(file, stats, allowance) : this.copyFolder(file, allowance))) return;
    if (this.isolation === 'none') this.linkOrLeaveOut(file);
    else this.layout.set(file, this.borrow(file, stats.isDirectory(), this.takesLayer(file, stats), allowance));
  }

  /** A write through such a link is real, so none leads to the data around the guarded file. */
  private linkOrLeaveOut(file: string): void {
    const mayLink = this.places.isWork(file) || NEVER_COPIED.has(path.basename(file));
    if (mayLink) this.layout.set(file, { kind: 'link', target: file });
    else this.layout.leftOut.push(file);
  }

  private copyFile(file: string, stats: BigIntStats, allowance: Allowance): boolean {
    const bytes = Number(stats.size);
    if (allowance.files === 0 || bytes > allowance.bytes / 2 || !may(file, 'R_OK')) return false;
    allowance.files--;
    allowance.bytes -= bytes;
    this.layout.set(file, { kind: 'copy' });
    return true;
  }

  private copyFolder(folder: string, allowance: Allowance): boolean {
    if (NEVER_COPIED.has(path.basename(folder)) || !may(folder, 'R_OK')) return false;
    const queue = [folder];
    const found = new Map<string, BigIntStats>();
    let bytes = 0;
    for (const file of queue) {
      const stats = lstatIfPresent(file);
      if (!stats || !(stats.isDirectory() || stats.isFile() || stats.isSymbolicLink())) continue;
      found.set(file, stats);
      if (stats.isFile()) bytes += Number(stats.size);
      const children = stats.isDirectory() ? listing(file) : [];
      const size = queue.length + children.length - 1;
      if (size > allowance.nested / 2 || bytes > allowance.bytes / 2) return false;
      queue.push(...children);
    }
    allowance.nested -= found.size - 1;
    allowance.bytes -= bytes;
    for (const [file, stats] of found) this.layout.set(file, this.copyOf(file, stats));
    return true;
  }

  private copyOf(file: string, stats: BigIntStats): Entry {
    if (stats.isDirectory()) return { kind: 'folder' };
    if (!stats.isSymbolicLink()) return { kind: this.isGuarded(stats) ? 'shadow-name' : 'copy' };
    if (this.isolation !== 'none') return { kind: 'link', target: readlinkSync(file) };
    // Without a sandbox, a link that kept its target would lead out of the stage to the real file.
    const { real } = traceLinks(file);
    const staged = this.places.spine.has(real) || this.places.zoneOf(real) === 'near';
    return { kind: 'link', target: staged ? this.pathInside(real) : real };
  }

  private takesLayer(file: string, stats: BigIntStats): boolean {
    if (this.isolation !== 'overlay' || this.places.withoutLayer.has(file)) return false;
    return stats.isDirectory() || this.places.zoneOf(file) !== 'outer';
  }

  private borrow(file: string, isFolder: boolean, layered: boolean, allowance: Allowance): Entry {
    // A single file cannot take a layer, so it is reached through a layered view of its folder.
    if (isFolder ? allowance.mounts > 0 || this.places.zoneOf(file) === 'outer' : allowance.mounts > 0 && !layered) {
      allowance.mounts--;
      return { kind: 'mount', isFolder, layered: layered && may(file, 'R_OK') };
    }
    return { kind: 'link', target: path.join(this.viewOf(path.dirname(file), layered), path.basename(file)) };
  }

  private viewOf(source: string, layered: boolean): string {
    const { views, guarded } = this.layout;
    const known = views.find((view) => view.source === source);
    if (known) return known.at;
    // An absent file cannot be shadowed inside a view, so there a write has to fail.
    const hidesWrites = guarded !== undefined && !guarded.stats && holds(source, guarded.real);
    const at = `${VIEWS}/${views.length}`;
    views.push({ source, at, layered: layered && !hidesWrites });
    return at;
  }

  private isGuarded(stats: BigIntStats): boolean {
    const guarded = this.layout.guarded?.stats;
    return guarded !== undefined && stats.ino === guarded.ino && stats.dev === guarded.dev;
  }
}

/** Scripts come first, because they find their neighbours by their own resolved path and so must be copies. */
function listing(folder: string): string[] {
  try {
    const files = readdirSync(folder).map((name) => path.join(folder, name));
    return [...files.filter((file) => SCRIPT.test(file)), ...files.filter((file) => !SCRIPT.test(file))];
  } catch {
    return [];
  }
}

function isOurTemporaryFolder(file: string): boolean {
  const name = path.basename(file);
  return name.startsWith(TEMPORARY_PREFIX) && path.dirname(file) === temporaryRoot();
}
