import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  DidChangeWatchedFilesNotification,
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type Diagnostic,
  type WorkDoneProgressParams,
} from 'vscode-languageserver/node';
import type { CheckedText } from '../../app/check/checker';
import { checkOnDisk, filesBelow } from '../../app/check/editor';
import type { CheckWorkspaceResult } from '../../protocol/check';
import { plural } from '../../report/terminal';
import type { ServerContext } from '../feature';
import { fileOf, uriOf } from '../workspace';
import type { Analyses } from './analyses';
import { diagnosticsOf } from './diagnostics';

const FILES_PER_REPORT = 100;

/** Fills Problems with the findings of files that are not open, and keeps those up to date. */
export class WorkspaceCheck {
  /** The files of the last check that had something to show. */
  private readonly shown = new Set<string>();
  private isWatching = false;

  constructor(
    private readonly context: ServerContext,
    private readonly analyses: Analyses,
  ) {}

  async run({ workDoneToken }: WorkDoneProgressParams, token: CancellationToken): Promise<CheckWorkspaceResult> {
    const progress = this.context.connection.window.attachWorkDoneProgress(workDoneToken);
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    if (token.isCancellationRequested) controller.abort();
    progress.begin('Checking the workspace', undefined, undefined, true);
    try {
      this.watchShownFiles();
      return await this.checkAll(controller.signal, (files) => progress.report(plural(files, 'file')));
    } catch (error) {
      throw controller.signal.aborted ? new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.') : error;
    } finally {
      progress.done();
    }
  }

  async diagnosticsWhenClosed(uri: string): Promise<Diagnostic[]> {
    const file = fileOf(uri);
    const { checker } = this.analyses;
    if (file === undefined || !this.shown.has(file) || (await checker.isExcluded(file))) return [];
    const onDisk = await checkOnDisk(file, checker);
    return onDisk ? diagnosticsOf(TextDocument.create(uri, '', 0, onDisk.text), onDisk.checked) : [];
  }

  /** Checks again those of these files that Problems shows; all of them when none is named. */
  refresh(files: Iterable<string> = this.shown): void {
    for (const file of files) if (this.shown.has(file)) this.context.refreshDiagnostics(uriOf(file));
  }

  private async checkAll(signal: AbortSignal, onProgress: (files: number) => void): Promise<CheckWorkspaceResult> {
    const { workspace, documents, connection, refreshDiagnostics } = this.context;
    const { checker } = this.analyses;
    const totals = { files: 0, findings: 0, skipped: 0 };
    const outdated = new Set(this.shown);
    const openUris = new Map(documents.keys().map((uri) => [fileOf(uri), uri]));
    for await (const file of filesBelow(workspace.folders, checker, signal)) {
      const uri = openUris.get(file) ?? uriOf(file);
      const open = documents.get(uri);
      const onDisk = open ? undefined : await checkOnDisk(file, checker);
      const checked: CheckedText | undefined = open ? await this.analyses.of(open) : onDisk?.checked;
      if (!checked) continue;
      if (checked.document && ++totals.files % FILES_PER_REPORT === 0) onProgress(totals.files);
      totals.findings += checked.findings.filter(({ severity }) => severity !== 'info').length;
      if (checked.incomplete) totals.skipped++;
      if (checked.findings.length === 0 && !checked.incomplete) continue;
      this.shown.add(file);
      outdated.delete(file);
      if (!onDisk || documents.get(uri)) continue;
      await connection.sendDiagnostics({
        uri,
        diagnostics: diagnosticsOf(TextDocument.create(uri, '', 0, onDisk.text), checked),
      });
    }
    for (const file of outdated) {
      this.shown.delete(file);
      refreshDiagnostics(openUris.get(file) ?? uriOf(file));
    }
    return totals;
  }

  private watchShownFiles(): void {
    const { client, connection } = this.context;
    if (this.isWatching || !client.capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
    this.isWatching = true;
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
      .catch(() => undefined);
  }
}
