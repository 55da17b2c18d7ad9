import path from 'node:path';
import type { SandboxFault } from '../../engine/run/effects';
import { lstatIfPresent } from '../files/links';
import { ancestors } from '../files/paths';
import { temporaryRoot } from '../files/temporary';
import { foreignFolders } from './foreign-folders';
import { holds } from './machine';
import { combine, type Seeds } from './seeds';
import { Session, StartError, type SessionSetting } from './session';
import type { Tracing } from './strace';
import { copiesOf, type Allowance } from './upper';

const MOST_COPIED = { entries: 20_000, bytes: 128 * 1024 * 1024 };

/** The sessions of one sandbox. Starting one takes longer than many a command, so it serves until it is spoiled. */
export class Sessions {
  current: Session | undefined;
  /** Whether the current one is as it started, apart from its files. */
  isAsNew = false;
  /** What the commands get as TMPDIR, once a rename out of the usual one has failed. */
  temporaryFolder: string | undefined;
  /** The ended session of the set-up, whose layers lie under those of the later ones. */
  private setup: Session | undefined;
  /** The one before the current one, where nothing but its tracing was in the way. */
  private waiting: { readonly session: Session; readonly tracing: string } | undefined;
  /** What an ordinary user's overlays need in their upper layers beforehand. */
  private aids: Seeds | undefined;
  private readonly mended = new Set<string>();
  private readonly joined = new Set<string>();
  private readonly allowance: Allowance;

  constructor(public setting: SessionSetting) {
    this.allowance = { ...MOST_COPIED, bytes: Math.min(MOST_COPIED.bytes, setting.writeLimitBytes / 8) };
  }

  /** Throws a `StartError`. Only a start with the real mounts tells: versions, kernels and file systems all have a say. */
  async start(isSetup = false): Promise<Session> {
    const { current } = this;
    const mayServe = current && this.isAsNew && !current.conversation.hasEnded && current.hasNetwork === isSetup;
    if (mayServe && current.layers?.restore()) return current;
    await (isSetup ? this.close() : this.endCurrent());
    const startWith = (setting: SessionSetting): Promise<Session> =>
      Session.start({ ...setting, setup: this.setup }, isSetup, () => this.aidsSoFar());
    try {
      this.current = await startWith(this.setting);
    } catch (error) {
      if (!(error instanceof StartError) || !this.setting.strace) throw error;
      // This strace may be too old, or tracing forbidden.
      this.current = await startWith({ ...this.setting, strace: undefined });
      this.setting = { ...this.setting, strace: undefined };
    }
    this.isAsNew = true;
    return this.current;
  }

  /** A session's tracing is fixed. First runs and repeats take turns, so the session of the other kind is kept. */
  async retrace(tracing: Tracing): Promise<void> {
    const { current, waiting, setting } = this;
    const [old, wanted] = [JSON.stringify(setting.tracing), JSON.stringify(tracing)];
    if (old === wanted) return;
    this.setting = { ...setting, tracing };
    if (waiting?.tracing !== wanted) await this.endWaiting();
    const next = this.waiting?.session;
    this.waiting = current && this.isAsNew && !current.hasNetwork ? { session: current, tracing: old } : undefined;
    if (!this.waiting) await this.endCurrent();
    [this.current, this.isAsNew] = [next, true];
  }

  /** For a change of setting, after which no session that has started can serve. */
  async outdate(): Promise<void> {
    this.isAsNew = false;
    await this.endWaiting();
  }

  /** Tells whether the next run would be spared any of these faults. */
  mend(faults: readonly SandboxFault[]): boolean {
    if (this.setting.privileged) return false;
    const [before, { mounts }] = [this.aidsSoFar(), this.setting];
    for (const fault of faults) {
      if (fault.path === undefined) continue;
      const aids = this.mended.has(fault.path) ? undefined : this.aidsFor(fault, fault.path);
      this.mended.add(fault.path);
      if (aids?.size) this.aids = combine(this.aidsSoFar(), aids);
    }
    if (this.aids === before) this.joinLayers(faults);
    return this.aids !== before || this.setting.mounts !== mounts;
  }

  async close(): Promise<void> {
    await Promise.all([this.endWaiting(), this.endCurrent()]);
    await this.setup?.close();
    this.setup = undefined;
  }

  private async endWaiting(): Promise<void> {
    const { waiting } = this;
    this.waiting = undefined;
    await waiting?.session.close();
  }

  private async endCurrent(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    if (current?.hasNetwork) {
      await current.conversation.end();
      this.setup = current;
    } else await current?.close();
  }

  private aidsSoFar(): Seeds {
    const { privileged, workplaces, seeds } = this.setting;
    return (this.aids ??= privileged ? new Map() : this.foldersOnTheWayTo([...workplaces, ...seeds.keys()]));
  }

  private aidsFor({ code, destination }: SandboxFault, file: string): Seeds | undefined {
    const placeAtStart = (each: string): string => this.setup?.layers?.viewOf(each) ?? each;
    const stats = lstatIfPresent(placeAtStart(file));
    const copies = (): Seeds | undefined => copiesOf(file, this.allowance, placeAtStart);
    if (code === 'EOVERFLOW') return (stats?.isDirectory() ? undefined : copies()) ?? this.foldersOnTheWayTo([file]);
    if (code !== 'EXDEV') return undefined;
    // Only a folder that lies wholly in the upper layer can be renamed.
    if (stats) return stats.isDirectory() ? copies() : undefined;
    return destination !== undefined && holds(temporaryRoot(), file)
      ? this.moveTemporaryFolder(destination)
      : undefined;
  }

  /** No rename leads from one overlay to another, so temporary files are made in the one where they end up. */
  private moveTemporaryFolder(destination: string): Seeds | undefined {
    const { mounts, unlisted } = this.setting;
    const layer = mounts.layerOver(destination);
    if (layer === undefined || this.temporaryFolder !== undefined) return undefined;
    this.temporaryFolder = path.join(layer, '.gateproof-tmp');
    this.setting = { ...this.setting, unlisted: [...unlisted, this.temporaryFolder] };
    return new Map([[this.temporaryFolder, { kind: 'folder' }]]);
  }

  /** The last resort for renames between overlays: their folders are rebuilt in the one of `/`, with copies of their files. */
  private joinLayers(faults: readonly SandboxFault[]): void {
    const { mounts } = this.setting;
    const realFolderOf = (file: string): string => [...ancestors(path.dirname(file))].find(lstatIfPresent) ?? '/';
    const folders = faults.flatMap(({ code, path: from, destination: to }) =>
      code === 'EXDEV' && from && to && mounts.layerOver(from) !== mounts.layerOver(to)
        ? [from, to].map(realFolderOf)
        : [],
    );
    const fresh = [...new Set(folders)].filter((folder) => !this.joined.has(folder) && this.joined.add(folder));
    // A set-up's writes lie in the layers as they were.
    if (fresh.length > 0 && !this.setup) this.setting = { ...this.setting, mounts: mounts.joining(fresh) };
  }

  private foldersOnTheWayTo(places: readonly string[]): Seeds {
    const layers = [...this.setting.mounts.lowers.keys()].filter((layer) => layer !== '/');
    return new Map(
      layers.flatMap((layer) => foreignFolders(layer, places)).map((folder) => [folder, { kind: 'folder' }]),
    );
  }
}
