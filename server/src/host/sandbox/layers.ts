import { closeSync, existsSync, fstatSync, lstatSync, mkdirSync, openSync, renameSync } from 'node:fs';
import { symlinkSync, writeFileSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { lstatIfPresent, stampOf } from '../files/links';
import { errorCode } from '../files/paths';
import type { Differences } from './changes/differences';
import { rawPath, seeReal, type RawPath } from './changes/entries';
import { isAsMade, LayerComparison, type LayeredFolder } from './changes/in-layer';
import type { LayerStore } from './layer-store';
import { fileSystemOf, holds, KERNEL_FOLDERS, type RealMount } from './machine';
import type { MountPlan } from './mounts';
import type { Seeds } from './seeds';
import { undoCreations } from './undo';
import { fillUpper } from './upper';

export interface LayerSetting {
  readonly privileged: boolean;
  readonly realMounts: readonly RealMount[];
  readonly mounts: MountPlan;
  readonly seeds: Seeds;
  readonly unlisted: readonly string[];
  /** Our temporary folder. */
  readonly folder: string;
  readonly store: LayerStore;
}

/** A session's own folder. */
export interface SessionFolder {
  /** Its path in the session's mount namespace. */
  readonly inside: string;
  /** Where we reach it. */
  readonly outside: string;
}

// With privileges, a folder can be renamed and a mode changed without a copy.
const OPTIONS = { privileged: 'redirect_dir=on,metacopy=on', ordinary: 'userxattr' };
/** By magic number: overlayfs and eCryptfs. The kernel allows only one more overlay on top of these. */
const STACKED = new Set([0x794c7630, 0xf15f]);

/**
 * The throw-away overlays of one session. They are mounted in its namespace, and we hold each of them open, so that
 * they can be read after every process in there has ended. They vanish with our last descriptor, even if we are killed.
 *
 * In the session's folder, overlay N is mounted at `Nm`. Its upper layer is `written/N`, and its lower ones are `Nk`,
 * which masks some real folders, and the links `Nl0`, `Nl1` and so on.
 */
export class Layers {
  private readonly premade = new Map<RawPath, BigIntStats>();
  private readonly madePlaces: string[] = [];
  private readonly mounted = new Map<string, number>();
  private readonly lowers = new Map<string, readonly string[]>();
  /** For the place of each backdated copy, where it is kept for the next session. */
  private readonly spares = new Map<string, string>();
  private readonly sources: readonly string[];
  private mountedAtMs = 0;

  /** `setup` has the state to start from, where that is not the real one. */
  constructor(
    private readonly folder: SessionFolder,
    private readonly setting: LayerSetting,
    private readonly setup: Layers | undefined,
  ) {
    this.sources = [...setting.mounts.lowers.keys()];
  }

  /** Writes the table for `mount -a`. Its paths are numbers and links, since options cannot hold every name. */
  async prepare(firstLines: readonly string[]): Promise<void> {
    const { outside } = this.folder;
    const options = OPTIONS[this.setting.privileged ? 'privileged' : 'ordinary'];
    const lines = [...firstLines];
    for (const [index, source] of this.sources.entries()) {
      const [written, mask] = [`written/${index}`, `${index}k`];
      const lowers = (this.setup?.layersOf(source) ?? [this.lowerOf(source)]).map((lower, depth) => {
        symlinkSync(lower, `${outside}/${index}l${depth}`);
        return `${index}l${depth}`;
      });
      for (const folder of [`${index}m`, `${written}w`]) mkdirSync(`${outside}/${folder}`);
      await this.seed(source, `${outside}/${written}`, `${outside}/${mask}`);
      if (existsSync(`${outside}/${mask}`)) lowers.unshift(mask);
      this.lowers.set(source, lowers);
      const folders = `lowerdir=${lowers.join(':')},upperdir=${written},workdir=${written}w`;
      lines.push(`layer${index} ${index}m overlay ${folders},${options},index=off,xino=on,volatile 0 0`);
    }
    writeFileSync(`${outside}/fstab`, [...lines, ''].join('\n'));
    this.mountedAtMs = Date.now();
  }

  /** Takes hold of those that did mount, and returns the rest. */
  open(): string[] {
    // Mounting changes the times of the upper folders, so what counts as untouched is noted only now.
    for (const place of this.madePlaces) this.premade.set(rawPath(place), lstatSync(place, { bigint: true }));
    const { dev } = lstatSync(`${this.folder.outside}/fstab`);
    return this.sources.filter((source, index) => {
      const descriptor = openSync(`${this.folder.outside}/${index}m`, 'r');
      const isMounted = fstatSync(descriptor).dev !== dev;
      if (isMounted) this.mounted.set(source, descriptor);
      else closeSync(descriptor);
      return !isMounted;
    });
  }

  /** Where a folder's overlay is mounted in the session's namespace. */
  mountOf(source: string): string | undefined {
    return this.mounted.has(source) ? `${this.folder.inside}/${this.sources.indexOf(source)}m` : undefined;
  }

  /** Where we can read a real path as the commands have left it, if an overlay covers it. */
  viewOf(file: string): string | undefined {
    const source = this.setting.mounts.layerOver(file);
    const top = source && this.topOf(source);
    return source && top && top + path.relative(source, file);
  }

  /** The slash at its end makes a look-up follow our link to the overlay. */
  topOf(source: string): string | undefined {
    const descriptor = this.mounted.get(source);
    return descriptor === undefined ? undefined : `${heldPath(descriptor)}/`;
  }

  /** Bubblewrap's arguments for the seeded contents, such as a hidden key's, that no overlay covers. */
  uncoveredSeeds(): string[] {
    return [...this.setting.seeds].flatMap(([file, seed], index) => {
      if (seed.kind !== 'content' || this.viewOf(file) !== undefined) return [];
      const mode = Number(lstatIfPresent(file)?.mode ?? 0);
      writeFileSync(`${this.folder.outside}/seed${index}`, seed.bytes, { mode });
      return ['--ro-bind', `${this.folder.inside}/seed${index}`, file];
    });
  }

  async compare(differences: Differences): Promise<void> {
    if (this.isUntouched()) return;
    const mountPoints = new Set([...KERNEL_FOLDERS, ...this.setting.realMounts.map(({ at }) => at)].map(rawPath));
    const { premade, mountedAtMs } = this;
    const unlisted = new Set(this.setting.unlisted.map(rawPath));
    const comparison = new LayerComparison({ premade, mountPoints, unlisted, mountedAtMs }, differences);
    for (const [source, top] of this.tops()) {
      if (this.setting.unlisted.some((folder) => holds(folder, source))) continue;
      await differences.tolerating(() => comparison.compareLayer(top));
    }
  }

  /** Tells whether the overlays show the state that they started with, or could be brought back to it. */
  restore(): boolean {
    try {
      return this.isUntouched() || undoCreations([...this.tops().values()], this.premade);
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      return false;
    }
  }

  /**
   * The lower layers with which another overlay starts from this one's state. The kernel refuses a lower layer that
   * lies inside another, as ours may on a disk, so the overlay itself serves wherever it can.
   */
  layersOf(source: string): string[] | undefined {
    const mount = this.mountOf(source);
    if (mount === undefined) return undefined;
    if (!STACKED.has(fileSystemOf(this.lowerOf(source)))) return [mount];
    const layers = [`written/${this.sources.indexOf(source)}`, ...(this.lowers.get(source) ?? [])];
    return layers.map((layer) => `${this.folder.inside}/${layer}`);
  }

  close(): void {
    for (const descriptor of this.mounted.values()) closeSync(descriptor);
    this.mounted.clear();
    for (const [place, spare] of this.spares) {
      const made = this.premade.get(rawPath(place));
      if (made && isAsMade(seeReal(rawPath(place)), made)) renameSync(place, spare);
    }
    this.spares.clear();
  }

  private tops(): Map<string, LayeredFolder> {
    const topOf = (source: string, descriptor: number): LayeredFolder => ({
      file: rawPath(source),
      real: rawPath(this.setup?.topOf(source) ?? this.lowerOf(source)),
      upper: rawPath(`${this.folder.outside}/written/${this.sources.indexOf(source)}`),
      merged: rawPath(`${heldPath(descriptor)}/`),
    });
    return new Map([...this.mounted].map(([source, descriptor]) => [source, topOf(source, descriptor)]));
  }

  private lowerOf(source: string): string {
    return this.setting.mounts.lowers.get(source) ?? source;
  }

  private async seed(source: string, folder: string, mask: string): Promise<void> {
    const { mounts, seeds, privileged, store } = this.setting;
    const own = new Map([...seeds].filter(([file]) => mounts.layerOver(file) === source));
    const placeAtStart = (file: string): string => this.setup?.viewOf(file) ?? file;
    // The name holds the real file's stamp, so that a copy is never used once that has changed.
    const spareOf = (file: string, stats: BigIntStats): string => {
      const spare = path.join(this.setting.folder, `spare ${stampOf(stats)}`);
      if (store.isOnDisk) this.spares.set(path.join(folder, path.relative(source, file)), spare);
      return spare;
    };
    const made = await fillUpper({ source, folder, mask, placeAtStart, privileged, spareOf }, own);
    for (const place of made) this.madePlaces.push(place);
  }

  private isUntouched(): boolean {
    return [...this.premade].every(([place, made]) => isAsMade(seeReal(place), made));
  }
}

/** A path to something that we hold open. */
export function heldPath(descriptor: number): string {
  return `/proc/${process.pid}/fd/${descriptor}`;
}
