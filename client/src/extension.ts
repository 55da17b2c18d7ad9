import * as vscode from 'vscode';
import { resumeWorkspaceCheck } from './commands/check-workspace';
import { welcomeToExamples } from './commands/open-examples';
import { registerCommands } from './commands/register';
import { ReceiptsTree } from './panel/receipts-tree';
import { reportingFailure } from './notices';
import type { Server } from './server';
import { createServices } from './services';

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const services = createServices(context);
  const { server, model } = services;
  running = server;
  registerCommands(services);
  new ReceiptsTree(context, model);
  void reportingFailure(() => welcomeToExamples(services));
  context.subscriptions.push(
    resumeWorkspaceCheck(services),
    // The server learns the key when it starts.
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('gateproof.signingKey')) void reportingFailure(() => server.restart());
    }),
  );
  // A failed start leaves the commands in place, so that the status item can offer a restart.
  await reportingFailure(() => server.restart());
}

/** The server ends its process trees and removes its folders before it answers. */
export async function deactivate(): Promise<void> {
  await running?.stop();
}
