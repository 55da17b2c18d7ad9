import * as vscode from 'vscode';
import { LEG_LABELS } from '../../../server/src/protocol/names';
import type { SubjectView } from '../../../server/src/protocol/panel';
import { reportingFailure } from '../notices';
import type { EvidenceModel } from '../panel/model';
import { plainLine } from '../plain-text';
import type { BatchObserver, Job, Runs } from '../runs/runs';
import { start } from '../runs/start';
import { report } from './results';

/** Collectors and rehearsals as tests. It shows recorded evidence too, wherever the run was made. */
export class TestingView {
  private created: vscode.TestController | undefined;
  /** What each item's result was last drawn from. */
  private readonly shown = new Map<string, string>();
  private readonly inBatch = new Set<string>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly services: { readonly model: EvidenceModel; readonly runs: Runs },
    private readonly jobsFor: (keys: readonly string[]) => Job[],
  ) {
    context.subscriptions.push(
      services.model.onDidChange((change) => {
        if (change.type === 'view') this.showAll();
        if (change.type === 'subject') this.show([change.subject]);
      }),
    );
  }

  /** Mirrors a batch as one test run. */
  observe(jobs: readonly Job[], asked?: vscode.TestRunRequest): BatchObserver {
    const itemOf = ({ key, name, kind }: Job): vscode.TestItem =>
      this.itemFor(key, kind === 'rehearsal' ? name : undefined);
    const items = jobs.map(itemOf);
    const run = this.controller.createTestRun(asked ?? new vscode.TestRunRequest(items), 'Gateproof', false);
    for (const item of items) {
      run.enqueued(item);
      this.inBatch.add(item.id);
      this.shown.set(item.id, 'enqueued');
    }
    return {
      token: run.token,
      started: (job) => run.started(itemOf(job)),
      ended: (job) => {
        const subject = this.services.model.subject(job.key);
        report(run, itemOf(job), subject);
        // A run that was cancelled takes no more results, so those are drawn again afterwards.
        if (!run.token.isCancellationRequested) this.shown.set(job.key, stateOf(subject));
      },
      close: () => {
        run.end();
        for (const { key } of jobs) this.inBatch.delete(key);
        this.showAll();
      },
    };
  }

  /** Made on first use, since a controller puts the Testing icon in the activity bar of every workspace. */
  private get controller(): vscode.TestController {
    if (this.created) return this.created;
    const controller = vscode.tests.createTestController('gateproof', 'Gateproof');
    controller.refreshHandler = () => this.services.model.refresh(true);
    controller.createRunProfile(
      'Probe or Rehearse',
      vscode.TestRunProfileKind.Run,
      (asked) => this.runAsked(asked),
      true,
    );
    this.context.subscriptions.push(controller);
    return (this.created = controller);
  }

  /** One run of a collector means nothing alone, so asking for it probes the collector. */
  private async runAsked(asked: vscode.TestRunRequest): Promise<void> {
    const included = asked.include ?? [...this.controller.items].map(([, item]) => item);
    const parents = [...new Set(included.map((item) => item.parent ?? item))];
    const chosen = parents.filter((item) => !asked.exclude?.includes(item));
    const request = new vscode.TestRunRequest(chosen, [], asked.profile, false, asked.preserveFocus);
    const testing = { observe: (jobs: readonly Job[]): BatchObserver => this.observe(jobs, request) };
    await reportingFailure(() => start({ ...this.services, testing }, this.jobsFor(chosen.map(({ id }) => id))));
  }

  private showAll(): void {
    const { model } = this.services;
    for (const [key] of this.created?.items ?? []) {
      if (model.subject(key) || this.inBatch.has(key)) continue;
      this.controller.items.delete(key);
      this.shown.delete(key);
    }
    this.show(model.all);
  }

  private show(subjects: readonly SubjectView[]): void {
    const outdated = subjects.flatMap((subject) => {
      const { key, status, notStarted } = subject;
      const isTyped = subject.kind === 'rehearsal' && subject.projectFile === undefined;
      const item = this.itemFor(key, subject.kind === 'rehearsal' ? subject.name : undefined);
      item.description = plainLine([status.headline, isTyped && 'not saved', notStarted].filter(Boolean).join(' · '));
      if (this.inBatch.has(key) || stateOf(subject) === (this.shown.get(key) ?? '')) return [];
      this.shown.set(key, stateOf(subject));
      return { subject, item };
    });
    if (outdated.length === 0) return;
    const request = new vscode.TestRunRequest(outdated.map(({ item }) => item));
    const run = this.controller.createTestRun(request, 'Recorded evidence', false);
    for (const { subject, item } of outdated) report(run, item, subject);
    run.end();
  }

  /** It has no range, or the editor would draw its failure over the inlay hint. The diagnostic marks that line. */
  private itemFor(key: string, rehearsalName: string | undefined): vscode.TestItem {
    const { controller } = this;
    const known = controller.items.get(key);
    if (known) return known;
    const uri = rehearsalName === undefined ? vscode.Uri.file(key) : undefined;
    const item = controller.createTestItem(key, plainLine(rehearsalName ?? vscode.workspace.asRelativePath(key)), uri);
    for (const [order, [leg, label]] of uri ? Object.entries(LEG_LABELS).entries() : []) {
      item.children.add(Object.assign(controller.createTestItem(leg, label), { sortText: String(order) }));
    }
    controller.items.add(item);
    return item;
  }
}

function stateOf(subject: SubjectView | undefined): string {
  if (!subject?.result) return subject?.notStarted ?? '';
  const { status, result, notStarted } = subject;
  return JSON.stringify([status.outcome && [result.recordedAt, status.summary], notStarted]);
}
