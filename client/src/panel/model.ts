import * as vscode from 'vscode';
import type { EvidenceView, ReceiptView, SubjectView } from '../../../server/src/protocol/panel';
import { messageOf } from '../notices';
import type { Server } from '../server';

export type EvidenceChange =
  | { readonly type: 'view'; readonly view: EvidenceView }
  | { readonly type: 'subject'; readonly subject: SubjectView }
  | { readonly type: 'error'; readonly message: string };

/** The client's copy of the server's evidence. The panel, the Testing view and the receipts tree all show this. */
export class EvidenceModel {
  private latest: EvidenceView | undefined;
  private subjects = new Map<string, SubjectView>();
  private requests = 0;
  private shown = 0;
  private readonly changed = new vscode.EventEmitter<EvidenceChange>();
  readonly onDidChange = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      this.changed,
      server.on('gateproof/evidenceChanged', () => void this.refresh()),
      server.on('gateproof/subjectChanged', (subject) => this.replace(subject)),
      server.onDidChangeState(() => server.state === 'running' && void this.refresh()),
    );
  }

  /** Absent until the server has answered once. */
  get view(): EvidenceView | undefined {
    const collectors = this.all.filter((subject) => subject.kind === 'collector');
    const rehearsals = this.all.filter((subject) => subject.kind === 'rehearsal');
    return this.latest && { ...this.latest, collectors, rehearsals };
  }

  get all(): SubjectView[] {
    return [...this.subjects.values()];
  }

  subject(key: string): SubjectView | undefined {
    return this.subjects.get(key);
  }

  /** The keys of the collector that a file is, and of the rehearsals that ran it. */
  subjectsOf(file: string): string[] {
    const ran = this.all.filter(
      ({ kind, result }) => kind === 'rehearsal' && result?.files.some(({ path }) => path === file),
    );
    return [...(this.subjects.has(file) ? [file] : []), ...ran.map(({ key }) => key)];
  }

  receipt(key: string): ReceiptView | undefined {
    return this.latest?.receipts.find((receipt) => receipt.key === key);
  }

  /** A failure is passed to the listeners. */
  async refresh(fresh = false): Promise<void> {
    await this.read(fresh).catch((error: unknown) => this.changed.fire({ type: 'error', message: messageOf(error) }));
  }

  async read(fresh: boolean): Promise<EvidenceView> {
    const request = ++this.requests;
    const view = await this.server.request('gateproof/evidence', { fresh });
    // A caller goes on to use this view, even while a later request is still open.
    if (request > this.shown) {
      this.shown = request;
      this.latest = view;
      this.subjects = new Map([...view.collectors, ...view.rehearsals].map((subject) => [subject.key, subject]));
      this.publishCollectors();
      this.changed.fire({ type: 'view', view });
    }
    return view;
  }

  private replace(subject: SubjectView): void {
    const known = this.subjects.has(subject.key);
    this.subjects.set(subject.key, subject);
    if (!known) this.publishCollectors();
    this.changed.fire({ type: 'subject', subject });
  }

  /** The manifest's menus offer Probe for the files in this list. */
  private publishCollectors(): void {
    void vscode.commands.executeCommand('setContext', 'gateproof.collectors', [...this.subjects.keys()]);
  }
}
