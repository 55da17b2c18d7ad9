import { randomBytes } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import { COMMANDS } from '../../../server/src/protocol/names';
import type { FromPanel, SubjectView, ToPanel } from '../../../server/src/protocol/panel';
import { PANEL_TYPE, showSource, textColumn } from '../documents';
import { reportingFailure } from '../notices';
import type { Runs } from '../runs/runs';
import type { EvidenceModel } from './model';
import { parsePanelMessage } from './panel-messages';

type Selection = Extract<ToPanel, { type: 'select' | 'selectReceipt' }>;

/** Hosts the one evidence panel. */
export class EvidencePanel {
  private panel: vscode.WebviewPanel | undefined;
  /** A page that is loading or hidden hears nothing. It says `ready`, and is then told everything. */
  private listening = false;
  private selection: Selection | undefined;
  private selectedKey: string | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly model: EvidenceModel,
    private readonly runs: Runs,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
        deserializeWebviewPanel: (restored) => Promise.resolve(this.adopt(restored)),
      }),
      model.onDidChange((change) => (change.type === 'view' ? this.sendView() : this.post(change))),
      runs.onDidChange(() => this.sendRunning()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendView()),
    );
  }

  /** The card that the reader chose last, while the panel is in sight. */
  get selected(): { readonly key: string | undefined; readonly hasFocus: boolean } | undefined {
    return this.panel?.visible ? { key: this.selectedKey, hasFocus: this.panel.active } : undefined;
  }

  show({ selection, preserveFocus }: { selection?: Selection; preserveFocus: boolean }): void {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus };
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else this.adopt(vscode.window.createWebviewPanel(PANEL_TYPE, 'Evidence', beside));
    this.selection = selection;
    this.sendSelection();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // A restored panel arrives only when its tab is first shown, which can be after another was opened.
    this.panel?.dispose();
    this.panel = panel;
    const dist = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    panel.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'client/media/icon.png');
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    panel.webview.html = pageOf(panel.webview, dist);
    panel.webview.onDidReceiveMessage((received: unknown) => {
      const message = parsePanelMessage(received);
      if (message) void reportingFailure(() => this.obey(message));
    });
    panel.onDidChangeViewState(() => (this.listening &&= panel.visible));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.listening = false;
    });
  }

  /** A key counts only when the evidence has it, so the page cannot name a file of its own choosing. */
  private async obey(message: FromPanel): Promise<unknown> {
    const { executeCommand } = vscode.commands;
    const subject = 'key' in message ? this.model.subject(message.key) : undefined;
    const collector = subject?.kind === 'collector' ? subject : undefined;
    const artifact = 'artifact' in message ? collector?.artifacts[message.artifact] : undefined;
    switch (message.type) {
      case 'ready':
        this.listening = true;
        this.sendView();
        this.sendRunning();
        return this.model.view ?? this.model.refresh();
      case 'refresh':
        return this.model.refresh(true);
      case 'cancel':
        return this.runs.cancelAll();
      case 'probeAll':
      case 'rehearseAll':
      case 'rehearseCommand':
        return executeCommand(COMMANDS[message.type]);
      case 'export':
        return executeCommand(COMMANDS.exportEvidence);
      case 'copy':
        return vscode.env.clipboard.writeText(message.sha256);
      case 'probe':
      case 'runGate':
        return collector && executeCommand(COMMANDS[message.type], vscode.Uri.file(collector.key));
      case 'forget':
        return subject && executeCommand(COMMANDS.forgetEvidence, message.key);
      case 'rehearse':
        return subject && executeCommand(COMMANDS.rehearse, message.key);
      case 'save':
        return subject && executeCommand(COMMANDS.saveSubject, subject.key);
      case 'dismiss':
        return collector && executeCommand(COMMANDS.dismissChanges, collector.key);
      case 'selected':
        return (this.selectedKey = subject?.key);
      case 'openChange':
        return executeCommand(COMMANDS.showChange, message);
      case 'allowPath':
      case 'takeOffer':
        return executeCommand(COMMANDS[message.type], message);
      case 'openCause':
        return causesIn(subject).includes(message.path) && showSource(message.path, message.line);
      case 'openSource':
        return collector && showSource(collector.key, collector.evidence?.sourceCheck.assignmentLine);
      case 'openArtifact':
        return artifact && showSource(artifact.path);
      case 'openDiff':
        return artifact?.deployed && !artifact.deployed.noDiff && showDiff(artifact.deployed.path, artifact.path);
      case 'openReceipt': {
        const receipt = this.model.receipt(message.key);
        if (receipt?.signature.state !== 'verified') return receipt && showSource(receipt.key);
        return executeCommand(COMMANDS.showReceipt, vscode.Uri.file(receipt.key));
      }
    }
  }

  private sendView(): void {
    const { view } = this.model;
    if (view) this.post({ type: 'view', view, trusted: vscode.workspace.isTrusted });
    this.sendSelection();
  }

  private sendRunning(): void {
    this.post({ type: 'running', running: this.runs.running });
  }

  private sendSelection(): void {
    if (!this.selection || !this.listening || !this.model.view) return;
    this.post(this.selection);
    this.selection = undefined;
  }

  private post(message: ToPanel): void {
    if (this.listening) void this.panel?.webview.postMessage(message);
  }
}

/** The files in which the evidence names a causing line. */
function causesIn(subject: SubjectView | undefined): string[] {
  const deeds = (subject?.result?.runs ?? []).flatMap((run) => [
    run,
    ...run.changes.flatMap((change) => [change, ...(change.inside ?? [])]),
    ...run.calls,
    ...run.requests,
  ]);
  return deeds.flatMap(({ cause }) => (cause ? [cause, ...(cause.callers ?? [])] : [])).map((place) => place.path);
}

async function showDiff(deployed: string, candidate: string): Promise<void> {
  const sides = [deployed, candidate].map((file) => vscode.Uri.file(file));
  const title = `${path.basename(candidate)} (deployed ↔ candidate)`;
  await vscode.commands.executeCommand('vscode.diff', ...sides, title, { viewColumn: textColumn() });
}

function pageOf(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomBytes(16).toString('base64');
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Gateproof evidence</title>
    <link rel="stylesheet" href="${asset('webview.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${asset('webview.js')}"></script>
  </body>
</html>`;
}
