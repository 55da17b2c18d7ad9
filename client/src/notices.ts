import * as vscode from 'vscode';
import { plainLine } from './plain-text';
import type { Work } from './server';

const SHOW = {
  passed: vscode.window.showInformationMessage,
  failed: vscode.window.showErrorMessage,
  undecided: vscode.window.showWarningMessage,
};

/** Shows a notification without waiting for it. Each entry of `actions` is a button. */
export function notify(
  outcome: keyof typeof SHOW,
  message: string,
  actions: Readonly<Record<string, () => unknown>> = {},
): void {
  void SHOW[outcome](plainLine(message), ...Object.keys(actions)).then((chosen) => {
    if (chosen) void reportingFailure(() => actions[chosen]?.());
  });
}

/** Where the user's action ends: a failure becomes one notification, and a cancellation none. */
export async function reportingFailure(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) notify('failed', messageOf(error));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `task` under a progress notification with a Cancel button. */
export async function withProgress<Result>(title: string, task: (work: Work) => Promise<Result>): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: plainLine(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) =>
    task({ token, report: (message) => progress.report({ message: plainLine(message) }) }),
  );
}
