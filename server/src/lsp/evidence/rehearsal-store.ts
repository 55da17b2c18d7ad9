import path from 'node:path';
import { rehearsalPlaces } from '../../app/evidence/editor';
import type { TrackedRehearsal } from '../../app/evidence/rehearsal-views';
import type { Survey } from '../../app/evidence/survey';
import type { Rehearsal, RehearsalView } from '../../protocol/panel';
import type { ServerContext } from '../feature';
import { Changes } from './changes';
import type { Turns } from './turns';
import { editedFiles } from './unsaved';

export interface RehearsalChange {
  readonly key: string;
  /** Absent when it is gone. */
  readonly rehearsal: RehearsalView | undefined;
  readonly earlier: RehearsalView | undefined;
  /** False when the client is about to get the whole view. */
  readonly tellsClient: boolean;
}

const ALL = 'rehearsals';

/** The workspace's rehearsals, kept up to date with disk and editor. They are few, and are read together. */
export class RehearsalStore {
  unrecorded: readonly Rehearsal[] = [];
  private tracked = new Map<string, { reading: TrackedRehearsal; shown: RehearsalView }>();
  private readonly notStarted = new Map<string, string>();
  private first: Promise<void> | undefined;
  private readonly changes = new Changes(() => void this.reread());

  constructor(
    private readonly context: ServerContext,
    private readonly turns: Turns,
    private readonly survey: () => Promise<Survey>,
    private readonly onChange: (change: RehearsalChange) => void,
  ) {}

  /** What is known now. It reads nothing. */
  peek(): RehearsalView[] {
    return [...this.tracked.values()].map(({ shown }) => shown);
  }

  async read(): Promise<TrackedRehearsal[]> {
    await (this.first ??= this.reread());
    return this.readings;
  }

  get readings(): TrackedRehearsal[] {
    return [...this.tracked.values()].map(({ reading }) => reading);
  }

  get(key: string): RehearsalView | undefined {
    return this.tracked.get(key)?.shown;
  }

  /** Takes the readings that were made for the whole view. */
  adopt(readings: readonly TrackedRehearsal[], survey: Survey, tellsClient = false): RehearsalView[] {
    this.first ??= Promise.resolve();
    const { folders } = this.context.workspace;
    this.changes.follow(ALL, [...rehearsalPlaces(survey, folders), ...readings.flatMap(({ files }) => files)]);
    return this.show(readings, tellsClient);
  }

  /** An attempt to run one is over. Resolves once the listener has heard of it. */
  async attempted(key: string, end: { unrecorded?: Rehearsal; notStarted?: string } = {}): Promise<void> {
    if (end.unrecorded) this.unrecorded = [...this.unrecorded, end.unrecorded];
    if (end.notStarted === undefined) this.notStarted.delete(key);
    else this.notStarted.set(key, end.notStarted);
    await this.reread();
  }

  /** Drops those of these that no ledger holds, and counts them. */
  forget(history: readonly Rehearsal[]): number {
    const { length } = this.unrecorded;
    this.unrecorded = this.unrecorded.filter((each) => !history.includes(each));
    return length - this.unrecorded.length;
  }

  /** A document was opened, edited or closed. */
  textChanged(file: string): void {
    const { readings } = this;
    if (readings.some(({ files }) => files.includes(file))) this.show(readings, true);
  }

  filesChanged(files: readonly string[]): void {
    for (const file of files) for (const changed of [file, path.dirname(file)]) this.changes.notice(changed);
  }

  rereadAll(): void {
    if (this.first) this.changes.mark([ALL]);
  }

  async reread(): Promise<void> {
    // Other readings need not wait for the walk.
    await this.survey().catch(() => undefined);
    await this.turns.logging(async () => {
      const { readRehearsals } = await import('../../app/evidence/read-view');
      const survey = await this.survey();
      const scope = { folders: this.context.workspace.folders, unrecordedRehearsals: this.unrecorded };
      this.adopt(await readRehearsals(survey, scope), survey, true);
    });
  }

  private show(readings: readonly TrackedRehearsal[], tellsClient: boolean): RehearsalView[] {
    const before = this.tracked;
    const isEdited = editedFiles(this.context);
    this.tracked = new Map(
      readings.map((reading) => {
        const notStarted = this.notStarted.get(reading.key);
        const shown = { ...reading.view(isEdited), ...(notStarted !== undefined && { notStarted }) };
        return [reading.key, { reading, shown }];
      }),
    );
    for (const key of new Set([...this.tracked.keys(), ...before.keys()])) {
      const [rehearsal, earlier] = [this.tracked.get(key)?.shown, before.get(key)?.shown];
      if (gistOf(rehearsal) !== gistOf(earlier)) this.onChange({ key, rehearsal, earlier, tellsClient });
    }
    return this.peek();
  }
}

function gistOf(view: RehearsalView | undefined): string {
  return JSON.stringify({ ...view, evidence: view?.evidence?.recordedAt });
}
