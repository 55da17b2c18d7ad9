import * as vscode from 'vscode';
import { LEG_LABELS } from '../../../server/src/protocol/names';
import type { LegEvidence, RunView, StepOutcome, SubjectView } from '../../../server/src/protocol/panel';
import { plainLines } from '../plain-text';

/** Draws a status. Refused is `failed`, indeterminate is `errored`, and no verdict is `skipped`. */
export function report(run: vscode.TestRun, item: vscode.TestItem, subject: SubjectView | undefined): void {
  const { status, result, notStarted } = subject ?? {};
  const legs = (subject?.kind === 'collector' && status?.stale.length === 0 && subject.evidence?.legs) || [];
  for (const [id, child] of item.children) {
    const leg = legs.find(({ name }) => name === id);
    // The view gives a parent its worst child's state, and counts an error as worse than a failure.
    if (!leg || (leg.outcome === 'undecided' && status?.outcome !== 'undecided')) run.skipped(child);
    else setState(run, child, leg.outcome, describeLeg(leg), leg.durationMs);
    if (leg) run.appendOutput(`${describeLeg(leg)}\n\n`.replaceAll('\n', '\r\n'), undefined, child);
  }
  if (status?.outcome && result) {
    const parts = [`${subject?.name}: ${status.summary}`, ...result.runs.flatMap(describeRun)];
    run.appendOutput(`${plainLines(parts.join('\n\n'))}\n\n`.replaceAll('\n', '\r\n'), undefined, item);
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

function describeRun({ title, command, ending, stdoutTail, stderrTail }: RunView): string[] {
  if (!ending) return [];
  const heading = `${title}: ${ending.exitCode === null ? 'timed out' : `exit code ${ending.exitCode}`}`;
  return [[heading, `$ ${command}`, stdoutTail.trimEnd(), stderrTail.trimEnd()].filter(Boolean).join('\n')];
}

function describeLeg(leg: LegEvidence): string {
  const ending = leg.timedOut ? 'timed out' : `exit code ${leg.exitCode ?? 'unknown'}`;
  const heading = `${LEG_LABELS[leg.name]}: ${leg.wrote ? 'wrote' : 'did not write'} the copy of the live file, ${ending}`;
  const parts = [heading, `$ ${leg.command.join(' ')}`, leg.stdoutTail.trimEnd(), leg.stderrTail.trimEnd()];
  return parts.filter(Boolean).map(plainLines).join('\n');
}
