import path from 'node:path';
import { trackCollector } from '../../app/evidence/collector-view';
import { recordFolders } from '../../app/evidence/editor';
import type { Tracked } from '../../app/evidence/tracked';
import type { CollectorView, SubjectEvidence } from '../../protocol/panel';
import type { ServerContext } from '../feature';
import { Changes } from './changes';
import type { Turns } from './turns';
import { editedFiles } from './unsaved';

export interface CollectorChange {
  readonly key: string;
  /** Absent when it is no longer followed. */
  readonly collector: CollectorView | undefined;
  readonly earlier: CollectorView | undefined;
  /** Whether the client's copy of the whole view needs it. */
  readonly listed: boolean;
}

/** The evidence of the workspace's collectors and of every open file, kept up to date with disk and editor. */
export class CollectorStore {
  readonly unrecorded = new Map<string, SubjectEvidence[]>();
  private readonly tracked = new Map<string, { reading: Tracked<CollectorView>; shown: CollectorView }>();
  private readonly notStarted = new Map<string, string>();
  private listed = new Set<string>();
  private readonly changes: Changes = new Changes(
    (files) => void this.reread(files, (file) => this.changes.isFollowed(file)),
  );

  constructor(
    private readonly context: ServerContext,
    private readonly turns: Turns,
    private readonly onChange: (change: CollectorChange) => void,
  ) {}

  /** What is known now. It reads nothing, so typing never waits for the ledger. */
  peek(file: string): CollectorView | undefined {
    return this.tracked.get(file)?.shown;
  }

  async read(file: string): Promise<CollectorView | undefined> {
    if (!this.tracked.has(file)) await this.reread([file]);
    return this.peek(file);
  }

  get withEvidence(): CollectorView[] {
    return [...this.tracked.values()].flatMap(({ shown }) => (shown.evidence ? shown : []));
  }

  /** Whether a new record in this folder is noticed here, so that the whole view need not be read again. */
  follows(recordFolder: string): boolean {
    return this.changes.dependingOn(recordFolder).some((file) => this.listed.has(file));
  }

  /** Takes a reading that was made for the whole view. */
  adopt(reading: Tracked<CollectorView>): CollectorView {
    this.follow(reading.key, reading.files);
    return this.show(reading, false);
  }

  /** The whole view has been read. A collector that has left it stays only while it is open. */
  listOnly(files: readonly string[]): void {
    const earlier = this.listed;
    this.listed = new Set(files);
    for (const file of earlier) if (!this.listed.has(file) && !this.context.isOpen(file)) this.drop(file);
  }

  /** For a workspace folder that was removed. It waits its turn, or a reading under way would bring them back. */
  dropWhere(isGone: (file: string) => boolean): void {
    void this.turns.logging(async () => {
      for (const file of this.tracked.keys()) {
        if (!isGone(file)) continue;
        this.listed.delete(file);
        if (!this.context.isOpen(file)) this.drop(file);
      }
    });
  }

  /** An attempt to run it is over. Resolves once the listener has heard of it. */
  async attempted(file: string, end: { unrecorded?: SubjectEvidence; notStarted?: string } = {}): Promise<void> {
    if (end.unrecorded) this.unrecorded.set(file, [end.unrecorded, ...(this.unrecorded.get(file) ?? [])]);
    if (end.notStarted === undefined) this.notStarted.delete(file);
    else this.notStarted.set(file, end.notStarted);
    await this.reread([file]);
  }

  /** A document was opened, edited or closed. */
  textChanged(file: string): void {
    for (const key of this.changes.dependingOn(file)) {
      const reading = this.tracked.get(key)?.reading;
      if (reading) this.show(reading, true);
    }
  }

  closed(file: string): void {
    this.textChanged(file);
    if (!this.listed.has(file)) this.drop(file);
  }

  filesChanged(files: readonly string[]): void {
    for (const file of files) for (const changed of [file, path.dirname(file)]) this.changes.notice(changed);
  }

  rereadAll(): void {
    this.changes.noticeEverything();
  }

  private drop(file: string): void {
    const earlier = this.peek(file);
    this.tracked.delete(file);
    this.changes.follow(file, []);
    if (earlier?.evidence) this.onChange({ key: file, collector: undefined, earlier, listed: false });
  }

  private follow(file: string, files: readonly string[]): void {
    const records = recordFolders(file, this.context.workspace.folders).map(({ folder }) => folder);
    this.changes.follow(file, [...records, ...files]);
  }

  private reread(files: readonly string[], isStillWanted = (_file: string): boolean => true): Promise<void> {
    return this.turns.logging(async () => {
      const scope = { folders: this.context.workspace.folders, unrecorded: this.unrecorded };
      for (const file of files) {
        if (!isStillWanted(file)) continue;
        if (!this.tracked.has(file)) this.follow(file, [file]);
        const reading = await trackCollector(file, scope);
        this.follow(file, reading.files);
        this.show(reading, true);
      }
    });
  }

  private show(reading: Tracked<CollectorView>, tellsClient: boolean): CollectorView {
    const { key } = reading;
    const earlier = this.peek(key);
    const notStarted = this.notStarted.get(key);
    const shown = { ...reading.view(editedFiles(this.context)), ...(notStarted !== undefined && { notStarted }) };
    this.tracked.set(key, { reading, shown });
    if (shown.evidence) this.listed.add(key);
    if (!earlier || gistOf(earlier) !== gistOf(shown)) {
      this.onChange({ key, collector: shown, earlier, listed: tellsClient && this.listed.has(key) });
    }
    return shown;
  }
}

function gistOf({ evidence, earlierGate, gate: _gate, ...rest }: CollectorView): string {
  return JSON.stringify([evidence?.recordedAt, earlierGate?.recordedAt, rest]);
}
