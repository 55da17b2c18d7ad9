import * as vscode from 'vscode';
import { LEG_LABELS } from '../../../server/src/protocol/names';
import type { CollectorView, LegEvidence, RehearsalView, StepOutcome } from '../../../server/src/protocol/panel';
import { plainLines } from '../plain-text';

export type SubjectView = CollectorView | RehearsalView;

/** Draws a status. Refused is `failed`, indeterminate is `errored`, and no verdict is `skipped`. */
export function report(run: vscode.TestRun, item: vscode.TestItem, subject: SubjectView | undefined): void {
  const { status, evidence, notStarted } = subject ?? {};
  const legs = evidence && 'legs' in evidence && status?.stale.length === 0 ? evidence.legs : [];
  for (const [id, child] of item.children) {
    const leg = legs.find(({ name }) => name === id);
    // The view gives a parent its worst child's state, and counts an error as worse than a failure.
    if (!leg || (leg.outcome === 'undecided' && status?.outcome !== 'undecided')) run.skipped(child);
    else setState(run, child, leg.outcome, describeLeg(leg), leg.durationMs);
    if (leg) run.appendOutput(`${describeLeg(leg)}\n\n`.replaceAll('\n', '\r\n'), undefined, child);
  }
  if (status?.outcome) setState(run, item, status.outcome, status.summary);
  else if (notStarted !== undefined) setState(run, item, 'undecided', `It did not start. ${notStarted}`);
  // A result that is only invalidated keeps its green tick, so stale evidence is drawn as no result.
  else run.skipped(item);
}

function setState(
  run: vscode.TestRun,
  item: vscode.TestItem,
  outcome: StepOutcome,
  text: string,
  durationMs?: number,
): void {
  // A message that is a string is shown as text.
  const message = new vscode.TestMessage(plainLines(text));
  if (outcome === 'passed') run.passed(item, durationMs);
  else if (outcome === 'failed') run.failed(item, message, durationMs);
  else run.errored(item, message, durationMs);
}

function describeLeg(leg: LegEvidence): string {
  const ending = leg.timedOut ? 'timed out' : `exit code ${leg.exitCode ?? 'unknown'}`;
  const heading = `${LEG_LABELS[leg.name]}: ${leg.wrote ? 'wrote' : 'did not write'} the copy of the live file, ${ending}`;
  const parts = [heading, `$ ${leg.command.join(' ')}`, leg.stdoutTail.trimEnd(), leg.stderrTail.trimEnd()];
  return parts.filter(Boolean).map(plainLines).join('\n');
}
