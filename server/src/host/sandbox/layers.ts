import { closeSync, existsSync, fstatSync, lstatSync, mkdirSync, openSync } from 'node:fs';
import { symlinkSync, writeFileSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import type { Differences } from './changes/differences';
import { rawPath, seeReal, type RawPath } from './changes/entries';
import { isAsMade, LayerComparison } from './changes/in-layer';
import { fileSystemOf, holds, KERNEL_FOLDERS, type RealMount } from './machine';
import { makeUpper, type UpperSetting } from './upper';

export interface LayerSetting extends UpperSetting {
  readonly realMounts: readonly RealMount[];
  readonly unlisted: readonly string[];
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
  private mountedAtMs = 0;

  /** `setup` has the state to start from, where that is not the real one. */
  constructor(
    private readonly folder: SessionFolder,
    private readonly sources: readonly string[],
    private readonly setting: LayerSetting,
    private readonly setup: Layers | undefined,
  ) {}

  /** Writes the table for `mount -a`. Its paths are numbers and links, since options cannot hold every name. */
  prepare(firstLines: readonly string[]): void {
    const { outside } = this.folder;
    const options = OPTIONS[this.setting.privileged ? 'privileged' : 'ordinary'];
    const lines = this.sources.map((source, index) => {
      const [written, mask] = [`written/${index}`, `${index}k`];
      const lowers = (this.setup?.layersOf(source) ?? [source]).map((lower, depth) => {
        symlinkSync(lower, `${outside}/${index}l${depth}`);
        return `${index}l${depth}`;
      });
      for (const folder of [`${index}m`, `${written}w`]) mkdirSync(`${outside}/${folder}`);
      const places = { upper: `${outside}/${written}`, mask: `${outside}/${mask}`, placeAtStart: this.placeAtStart };
      for (const made of makeUpper(source, places, this.setting)) this.madePlaces.push(made);
      if (existsSync(places.mask)) lowers.unshift(mask);
      this.lowers.set(source, lowers);
      const folders = `lowerdir=${lowers.join(':')},upperdir=${written},workdir=${written}w`;
      return `layer${index} ${index}m overlay ${folders},${options},index=off,xino=on,volatile 0 0`;
    });
    writeFileSync(`${outside}/fstab`, [...firstLines, ...lines, ''].join('\n'));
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
    const source = this.sources.findLast((top) => holds(top, file));
    const descriptor = source === undefined ? undefined : this.mounted.get(source);
    if (source === undefined || descriptor === undefined) return undefined;
    // The slash makes a look-up of the top itself follow our link to the overlay.
    return `${heldPath(descriptor)}/${path.relative(source, file)}`;
  }

  /** Tells whether anything was written at all. */
  async compare(differences: Differences): Promise<boolean> {
    if (this.isUntouched()) return false;
    const mountPoints = new Set([...KERNEL_FOLDERS, ...this.setting.realMounts.map(({ at }) => at)].map(rawPath));
    const { premade, mountedAtMs } = this;
    const unlisted = new Set(this.setting.unlisted.map(rawPath));
    const comparison = new LayerComparison({ premade, mountPoints, unlisted, mountedAtMs }, differences);
    for (const [source, descriptor] of this.mounted) {
      if (this.setting.unlisted.some((folder) => holds(folder, source))) continue;
      const top = {
        file: rawPath(source),
        real: rawPath(this.placeAtStart(source)),
        upper: rawPath(`${this.folder.outside}/written/${this.sources.indexOf(source)}`),
        merged: rawPath(heldPath(descriptor)),
      };
      await differences.tolerating(() => comparison.compareLayer(top));
    }
    return true;
  }

  /**
   * The lower layers with which another overlay starts from this one's state. The kernel refuses a lower layer that
   * lies inside another, as ours may on a disk, so the overlay itself serves wherever it can.
   */
  layersOf(source: string): string[] | undefined {
    const mount = this.mountOf(source);
    if (mount === undefined) return undefined;
    if (!STACKED.has(fileSystemOf(source))) return [mount];
    const layers = [`written/${this.sources.indexOf(source)}`, ...(this.lowers.get(source) ?? [])];
    return layers.map((layer) => `${this.folder.inside}/${layer}`);
  }

  close(): void {
    for (const descriptor of this.mounted.values()) closeSync(descriptor);
    this.mounted.clear();
  }

  private readonly placeAtStart = (file: string): string => this.setup?.viewOf(file) ?? file;

  private isUntouched(): boolean {
    return [...this.premade].every(([place, made]) => isAsMade(seeReal(place), made));
  }
}

/** A path to something that we hold open. */
export function heldPath(descriptor: number): string {
  return `/proc/${process.pid}/fd/${descriptor}`;
}
