import * as vscode from 'vscode';
import { CHECK_WORKSPACE, type CheckWorkspaceResult } from '../../../server/src/protocol/check';
import { notify, reportingFailure, withProgress } from '../notices';
import type { Services } from '../services';

export async function checkWorkspace({ server, answers }: Services): Promise<void> {
  const { files, findings, skipped } = await withProgress('Checking the workspace', (work) =>
    server.send<CheckWorkspaceResult>(CHECK_WORKSPACE, {}, work),
  );
  await answers.set('checksWorkspace', true);
  if (findings + skipped > 0) await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
  if (skipped > 0) notify('undecided', `Files that could not be checked to their end: ${skipped}. Problems says why.`);
  else if (files === 0) notify('undecided', 'No script was found, so nothing was checked.');
  else if (findings === 0) notify('passed', `No errors or warnings. Files checked: ${files}.`);
}

/** The findings last only as long as the server, which also ends when the window reloads or its first root goes. */
export function resumeWorkspaceCheck({ server, answers }: Services): vscode.Disposable {
  return server.onDidChangeState(() => {
    if (server.state !== 'running' || !answers.get('checksWorkspace')) return;
    void reportingFailure(() =>
      server.send(CHECK_WORKSPACE, {}).catch((error: unknown) => {
        if (server.state === 'running') throw error;
      }),
    );
  });
}
