import * as vscode from 'vscode';
import type { LegEvidence, StepOutcome, SubjectEvidence } from '../../../server/src/protocol/panel';
import { plainLines } from '../plain-text';

const OUTCOMES = { admitted: 'passed', refused: 'failed', indeterminate: 'undecided' } as const;

/** Refused is `failed`, indeterminate is `errored`, and a leg that was not reached is `skipped`. */
export function reportEvidence(run: vscode.TestRun, item: vscode.TestItem, evidence: SubjectEvidence): void {
  const decisive = evidence.gate ?? { ...evidence, outcome: OUTCOMES[evidence.verdict] };
  for (const [id, child] of item.children) {
    const leg = evidence.legs.find(({ name }) => name === id);
    // The view gives a parent its worst child's state, and counts an error as worse than a failure.
    if (!leg || (leg.outcome === 'undecided' && decisive.outcome !== 'undecided')) run.skipped(child);
    else setState(run, child, leg.outcome, new vscode.TestMessage(describeLeg(leg)), leg.durationMs);
    if (leg) run.appendOutput(`${describeLeg(leg)}\n\n`.replaceAll('\n', '\r\n'), undefined, child);
  }
  // A message that is a string is shown as text.
  setState(run, item, decisive.outcome, new vscode.TestMessage(plainLines(`${decisive.reason}: ${decisive.detail}`)));
}

export function skipAll(run: vscode.TestRun, item: vscode.TestItem): void {
  for (const [, child] of item.children) run.skipped(child);
  run.skipped(item);
}

function setState(
  run: vscode.TestRun,
  item: vscode.TestItem,
  outcome: StepOutcome,
  message: vscode.TestMessage,
  durationMs?: number,
): void {
  if (outcome === 'passed') run.passed(item, durationMs);
  else if (outcome === 'failed') run.failed(item, message, durationMs);
  else run.errored(item, message, durationMs);
}

function describeLeg(leg: LegEvidence): string {
  const ending = leg.timedOut ? 'timed out' : `exit code ${leg.exitCode ?? 'unknown'}`;
  const heading = `${leg.name}: ${leg.wrote ? 'wrote' : 'did not write'} the stand-in, ${ending}`;
  const parts = [heading, `$ ${leg.command.join(' ')}`, leg.stdoutTail.trimEnd(), leg.stderrTail.trimEnd()];
  return plainLines(parts.filter(Boolean).join('\n'));
}
