import path from 'node:path';
import { entriesOf, hasRehearsalsNear, ledgerFolders, outdatesSurvey } from '../../app/evidence/editor';
import { Poller } from '../../app/evidence/poller';
import { projectFolder, surveyFolders, type Survey } from '../../app/evidence/survey';
import type { EvidenceView } from '../../protocol/panel';
import type { ServerContext } from '../feature';
import type { Keys } from './keys';
import { REHEARSALS, Subjects, type SubjectChange } from './subjects';
import { Turns } from './turns';

export interface StoreListener {
  subjectChanged(change: SubjectChange): void;
  viewOutdated(): void;
}

const SETTLE_MS = 100;
// For more files than this, as after a checkout, a new walk costs no more and leaves the server time to answer.
const MOST_EXAMINED = 200;
const SHAPES_THE_WALK = ['.gateproof', 'ledger.json', '.gitignore'];
const SIGNED_FILE = /[\\/]\.gateproof[\\/](rehearsals[\\/])?(receipts|quarantine|logs)([\\/]|$)/;
const IN_LEDGER = /[\\/]\.gateproof[\\/]/;

/** All the evidence of the workspace. It follows the disk, and says what has changed. */
export class EvidenceStore {
  readonly subjects: Subjects;
  private readonly turns: Turns;
  private surveying: Promise<Survey> | undefined;
  private folders: readonly string[];
  /** Folders in which something was rehearsed, which a walk may not meet. */
  private readonly otherHomes = new Set<string>();
  private readonly ledgers = new Poller((folder) => this.ledgerChanged(folder));
  private isOutdated = false;

  constructor(
    private readonly context: ServerContext,
    private readonly keys: Keys,
    private readonly listener: StoreListener,
  ) {
    this.folders = context.workspace.folders;
    this.turns = new Turns((message) => context.connection.console.error(message));
    this.subjects = new Subjects(
      context,
      this.turns,
      () => this.survey(),
      (change) => listener.subjectChanged(change),
    );
  }

  /** What lies in the workspace, and what was run outside it. */
  async survey(): Promise<Survey> {
    const walked = await (this.surveying ??= surveyFolders(this.folders));
    const probed = this.subjects.all.flatMap(({ kind, key, result }) => (kind === 'collector' && result ? key : []));
    return { ...walked, probed, ledgerHomes: [...walked.ledgerHomes, ...this.otherHomes] };
  }

  /** Makes the ledger in this folder count, wherever it lies. */
  async include(home: string): Promise<void> {
    if (this.otherHomes.has(home)) return;
    this.otherHomes.add(home);
    await this.subjects.reread([REHEARSALS]);
  }

  async view(fresh: boolean, signal: AbortSignal): Promise<EvidenceView> {
    if (fresh) this.surveying = undefined;
    const { readEvidenceView } = await import('../../app/evidence/read-view');
    // Other readings need not wait for the walk.
    await this.survey();
    return this.turns.take(async () => {
      const { folders, subjects } = this;
      const survey = await this.survey();
      this.ledgers.only(ledgerFolders(survey, folders));
      return readEvidenceView({
        folders,
        survey,
        signal,
        trustedKeys: this.keys.named(),
        sessions: subjects.sessions,
        adopt(collectors, rehearsals) {
          subjects.adopt(collectors, rehearsals, survey);
          return (reading) => subjects.get(reading.key) as ReturnType<typeof reading.view>;
        },
      });
    });
  }

  async opened(file: string): Promise<void> {
    await this.subjects.collector(file);
    if (hasRehearsalsNear(file, this.folders)) await this.include(projectFolder(file, this.folders));
  }

  /** Walks the workspace again only if a collector, a project or a ledger has come or gone. */
  async filesChanged(files: readonly string[]): Promise<void> {
    this.subjects.filesChanged(files);
    const others = files.filter((file) => !IN_LEDGER.test(file));
    if (others.length > MOST_EXAMINED || files.some((file) => SHAPES_THE_WALK.includes(path.basename(file))))
      return this.reset();
    if (files.some((file) => SIGNED_FILE.test(file))) this.viewOutdated();
    const walked = await this.surveying;
    for (const file of others) {
      if (walked && (await outdatesSurvey(file, walked, this.context.workspace.projects))) return this.reset();
    }
  }

  reset(): void {
    const { workspace } = this.context;
    const removed = this.folders.filter((folder) => !workspace.folders.includes(folder));
    const hasLeft = (file: string): boolean =>
      !workspace.holds(file) && removed.some((folder) => `${file}${path.sep}`.startsWith(`${folder}${path.sep}`));
    this.folders = workspace.folders;
    this.surveying = undefined;
    for (const home of this.otherHomes) if (hasLeft(home)) this.otherHomes.delete(home);
    this.subjects.dropWhere(hasLeft);
    this.subjects.rereadAll();
    this.viewOutdated();
  }

  viewOutdated(): void {
    if (this.isOutdated) return;
    this.isOutdated = true;
    setTimeout(() => {
      this.isOutdated = false;
      this.listener.viewOutdated();
    }, SETTLE_MS).unref();
  }

  /** The first record of a known collector concerns only that collector. */
  private ledgerChanged(folder: string): void {
    const entries = entriesOf(folder);
    if (entries.length === 0 || !entries.every((entry) => this.subjects.follows(entry))) this.viewOutdated();
  }
}
