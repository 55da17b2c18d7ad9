import path from 'node:path';
import { LedgerReader, trackCollector } from '../../app/evidence/collector-view';
import { recordFolders, rehearsalPlaces } from '../../app/evidence/editor';
import type { TrackedRehearsal } from '../../app/evidence/rehearsal-views';
import type { Session, Survey } from '../../app/evidence/survey';
import type { Tracked } from '../../app/evidence/tracked';
import type { CollectorView, SubjectView } from '../../protocol/panel';
import type { ServerContext } from '../feature';
import { Changes } from './changes';
import type { Turns } from './turns';
import { editedFiles } from './unsaved';

export interface SubjectChange {
  readonly key: string;
  /** Absent when it is gone, or no longer followed. */
  readonly subject: SubjectView | undefined;
  readonly earlier: SubjectView | undefined;
  /** Whether the client's copy of the whole view needs it. */
  readonly tellsClient: boolean;
}

/** Each collector is read alone, by its path. Rehearsals are few, and are read together under this name. */
export const REHEARSALS = 'rehearsals';

const LOOKS_LIKE_A_TEST = /test|spec/i;

/** The workspace's collectors and rehearsals, and every open file's evidence, kept up to date with disk and editor. */
export class Subjects {
  readonly sessions = new Map<string, Session>();
  /** As they were last read. */
  rehearsals: readonly TrackedRehearsal[] = [];
  private readonly tracked = new Map<string, { reading: Tracked; shown: SubjectView }>();
  /** The keys in the client's view. */
  private listed = new Set<string>();
  private readonly changes: Changes = new Changes(
    (sources) => void this.reread(sources, (source) => this.changes.isFollowed(source)),
  );

  constructor(
    private readonly context: ServerContext,
    private readonly turns: Turns,
    private readonly survey: () => Promise<Survey>,
    private readonly onChange: (change: SubjectChange) => void,
  ) {}

  /** What is known now. It reads nothing, so typing never waits for the ledger. */
  get(key: string): SubjectView | undefined {
    return this.tracked.get(key)?.shown;
  }

  get all(): SubjectView[] {
    return [...this.tracked.values()].map(({ shown }) => shown);
  }

  async collector(file: string): Promise<CollectorView | undefined> {
    if (!this.tracked.has(file)) await this.reread([file]);
    const subject = this.get(file);
    return subject?.kind === 'collector' ? subject : undefined;
  }

  async readRehearsals(): Promise<readonly TrackedRehearsal[]> {
    if (!this.changes.isFollowed(REHEARSALS)) await this.reread([REHEARSALS]);
    return this.rehearsals;
  }

  /** Whether a new record in this folder is noticed here, so that the whole view need not be read again. */
  follows(recordFolder: string): boolean {
    return this.changes.dependingOn(recordFolder).some((file) => this.listed.has(file));
  }

  /** Takes the readings that were made for the whole view. A collector that has left it stays only while it is open. */
  adopt(collectors: readonly Tracked<CollectorView>[], rehearsals: readonly TrackedRehearsal[], survey: Survey): void {
    for (const reading of collectors) this.showCollector(reading, false);
    this.showRehearsals(rehearsals, survey, false);
    const earlier = this.listed;
    this.listed = new Set([...collectors, ...rehearsals].map(({ key }) => key));
    for (const key of earlier) if (!this.listed.has(key) && !this.context.isOpen(key)) this.drop(key, false);
  }

  /** For a workspace folder that was removed. It waits its turn, or a reading under way would bring them back. */
  dropWhere(isGone: (key: string) => boolean): void {
    void this.turns.logging(async () => {
      for (const key of this.tracked.keys()) {
        if (!isGone(key) || this.get(key)?.kind !== 'collector') continue;
        this.listed.delete(key);
        if (!this.context.isOpen(key)) this.drop(key, false);
      }
    });
  }

  remember(key: string, change: (earlier: Session) => Session): void {
    const earlier = this.sessions.get(key) ?? {};
    this.sessions.set(key, { ...earlier, ...change(earlier) });
  }

  /** A document was opened, edited or closed. */
  textChanged(file: string): void {
    for (const source of this.changes.dependingOn(file)) {
      const readings = source === REHEARSALS ? this.rehearsals : [this.tracked.get(source)?.reading];
      for (const reading of readings) if (reading) this.show(reading, true);
    }
  }

  closed(file: string): void {
    this.textChanged(file);
    if (!this.listed.has(file)) this.drop(file, false);
  }

  filesChanged(files: readonly string[]): void {
    for (const file of files) {
      this.changes.notice(file);
      // A new test may lie at any depth below its suite's folder.
      const isTest = LOOKS_LIKE_A_TEST.test(this.context.workspace.within(file));
      for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
        this.changes.notice(folder);
        if (!isTest) break;
      }
    }
  }

  rereadAll(): void {
    this.changes.noticeEverything();
  }

  /** Resolves once the listener has heard of what changed. */
  async reread(sources: readonly string[], isStillWanted = (_source: string): boolean => true): Promise<void> {
    // Other readings need not wait for the walk.
    if (sources.includes(REHEARSALS)) await this.survey().catch(() => undefined);
    await this.turns.logging(async () => {
      const scope = { folders: this.context.workspace.folders, sessions: this.sessions };
      const reader = new LedgerReader(scope);
      for (const source of sources.filter(isStillWanted)) {
        if (source === REHEARSALS) {
          const [{ readRehearsals }, survey] = await Promise.all([
            import('../../app/evidence/read-view'),
            this.survey(),
          ]);
          this.showRehearsals(await readRehearsals(survey, scope), survey, true);
        } else {
          if (!this.tracked.has(source)) this.follow(source, [source]);
          this.showCollector(await trackCollector(source, scope, reader), true);
        }
      }
    });
  }

  private follow(file: string, files: readonly string[]): void {
    const records = recordFolders(file, this.context.workspace.folders).map(({ folder }) => folder);
    this.changes.follow(file, [...records, ...files]);
  }

  private showCollector(reading: Tracked<CollectorView>, tellsClient: boolean): void {
    this.follow(reading.key, reading.files);
    this.show(reading, tellsClient);
  }

  private showRehearsals(readings: readonly TrackedRehearsal[], survey: Survey, tellsClient: boolean): void {
    const places = rehearsalPlaces(survey, this.context.workspace.folders);
    this.changes.follow(REHEARSALS, [...places, ...readings.flatMap(({ files }) => files)]);
    const gone = this.rehearsals.filter(({ key }) => !readings.some((reading) => reading.key === key));
    this.rehearsals = readings;
    for (const reading of readings) this.show(reading, tellsClient);
    for (const { key } of gone) this.drop(key, tellsClient);
  }

  private show(reading: Tracked, tellsClient: boolean): void {
    const { key } = reading;
    const earlier = this.get(key);
    const { notStarted, startOffer } = this.sessions.get(key) ?? {};
    const shown = { ...reading.view(editedFiles(this.context)), notStarted, startOffer };
    this.tracked.set(key, { reading, shown });
    if (shown.result || shown.kind === 'rehearsal') this.listed.add(key);
    if (earlier && gistOf(earlier) === gistOf(shown)) return;
    this.onChange({ key, subject: shown, earlier, tellsClient: tellsClient && this.listed.has(key) });
  }

  private drop(key: string, tellsClient: boolean): void {
    const earlier = this.get(key);
    this.tracked.delete(key);
    this.changes.follow(key, []);
    if (earlier?.result || earlier?.kind === 'rehearsal')
      this.onChange({ key, subject: undefined, earlier, tellsClient });
  }
}

/** A record never changes, so its time stands for all that is drawn from it. */
function gistOf(subject: SubjectView): string {
  return JSON.stringify({ ...subject, result: subject.result?.recordedAt, evidence: undefined, gate: undefined });
}
