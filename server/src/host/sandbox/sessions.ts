import type { SandboxFault } from '../../engine/run/effects';
import { lstatIfPresent } from '../files/links';
import { Session, StartError, type SessionSetting } from './session';
import { treeToCopy, type Allowance } from './upper';

const MOST_COPIED = { entries: 20_000, bytes: 128 * 1024 * 1024 };

/** The sessions of one sandbox. Starting one takes longer than many a command, so it serves until it is spoiled. */
export class Sessions {
  current: Session | undefined;
  /** Whether the current one still shows the state that it started with. */
  isAsNew = false;
  /** The ended session of the set-up, whose layers lie under those of the later ones. */
  private setup: Session | undefined;
  private readonly mended = new Set<string>();
  private readonly allowance: Allowance;

  constructor(public setting: SessionSetting) {
    this.allowance = { ...MOST_COPIED, bytes: Math.min(MOST_COPIED.bytes, setting.writeLimitBytes / 8) };
  }

  /** Throws a `StartError`. Only a start with the real mounts tells: versions, kernels and file systems all have a say. */
  async start(isSetup = false, meanwhile?: () => Promise<void>): Promise<Session> {
    const { current } = this;
    if (current && this.isAsNew && !current.conversation.hasEnded && current.hasNetwork === isSetup) return current;
    await (isSetup ? this.close() : this.endCurrent());
    const startWith = (setting: SessionSetting): Promise<Session> =>
      Session.start({ ...setting, setup: this.setup }, isSetup, meanwhile);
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

  /** Tells whether the next run would be spared any of these faults. */
  mend(faults: readonly SandboxFault[]): boolean {
    const before = this.setting;
    for (const { code, path: file } of before.privileged ? [] : faults) {
      if (file === undefined || this.mended.has(file) || !['EXDEV', 'EOVERFLOW'].includes(code)) continue;
      this.mended.add(file);
      const { workplaces, copies } = this.setting;
      const isFolder = lstatIfPresent(this.placeAtStart(file))?.isDirectory();
      const tree = isFolder === (code === 'EXDEV') && treeToCopy(file, this.allowance, this.placeAtStart);
      if (tree) this.setting = { ...this.setting, copies: [...copies, tree] };
      else if (code === 'EOVERFLOW') this.setting = { ...this.setting, workplaces: [...workplaces, file] };
    }
    if (this.setting !== before) this.isAsNew = false;
    return this.setting !== before;
  }

  async endCurrent(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    if (current?.hasNetwork) {
      await current.conversation.end();
      this.setup = current;
    } else await current?.close();
  }

  async close(): Promise<void> {
    await this.endCurrent();
    await this.setup?.close();
    this.setup = undefined;
  }

  private readonly placeAtStart = (file: string): string => this.setup?.layers?.viewOf(file) ?? file;
}
