import type * as vscode from 'vscode';
import { Answers } from './answers';
import { EvidenceModel } from './panel/model';
import { EvidencePanel } from './panel/panel';
import { Reports } from './reports';
import { collectorJobs } from './runs/collector-jobs';
import { rehearsalJob } from './runs/rehearsal-jobs';
import { Runs, type Job } from './runs/runs';
import { Server } from './server';
import { Status } from './status';
import { TestingView } from './testing/testing-view';

/** The extension's long-lived parts. Every command gets them. */
export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly server: Server;
  readonly answers: Answers;
  readonly model: EvidenceModel;
  readonly runs: Runs;
  readonly panel: EvidencePanel;
  readonly testing: TestingView;
  readonly reports: Reports;
  readonly status: Status;
}

export function createServices(context: vscode.ExtensionContext): Services {
  const server = new Server(context);
  const answers = new Answers(context.workspaceState);
  const model = new EvidenceModel(context, server);
  const runs = new Runs(context, server);
  const jobsFor = (keys: readonly string[]): Job[] => {
    const subjects = keys.flatMap((key) => model.subject(key) ?? []).filter(({ canRun }) => canRun);
    const files = subjects.flatMap(({ kind, key }) => (kind === 'collector' ? key : []));
    return [
      ...collectorJobs({ server, answers }, 'probe', files),
      ...subjects.flatMap((subject) => (subject.kind === 'rehearsal' ? rehearsalJob({ server, model }, subject) : [])),
    ];
  };
  return {
    context,
    server,
    answers,
    model,
    runs,
    panel: new EvidencePanel(context, model, runs),
    testing: new TestingView(context, { model, runs }, jobsFor),
    reports: new Reports(context, server),
    status: new Status(context, server),
  };
}
