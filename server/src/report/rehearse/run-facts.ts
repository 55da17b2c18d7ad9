import type { RehearsalEntry } from '../../engine/config/schema';
import { commandLine } from '../../engine/run/command-line';
import { REHEARSAL_REASONS } from '../../engine/rehearse/reasons';
import type { Rehearsal, RehearsalRun } from '../../engine/ledger/rehearsal';

export function entryLine({ name, safe, armed = safe, env, armedEnv }: RehearsalEntry): string {
  return `  ${name}: ${commandLine(safe, env)}  (armed: ${commandLine(armed, armedEnv)})`;
}

export function runTitle({ name }: RehearsalRun, { runs }: Rehearsal): string {
  return name === 'armed' ? 'Armed run' : runs.length > 1 ? 'Safe run' : 'Command';
}

export function runCommand({ name, command }: RehearsalRun, { settings }: Rehearsal): string {
  return commandLine(command, name === 'safe' ? settings.env : settings.armedEnv);
}

export function runEnding({ exitCode, durationMs, suite }: RehearsalRun): string {
  const tests = suite ? [suite.passed ? 'tests passed' : 'a test failed'] : [];
  return [exitCode === null ? 'timed out' : `exit ${exitCode}`, ...tests, `${(durationMs / 1000).toFixed(1)} s`].join(
    ', ',
  );
}

export function whatToDo({ verdict, reason, nextStep }: Rehearsal): string | undefined {
  return nextStep ?? (verdict === 'refused' ? REHEARSAL_REASONS[reason].remedy : undefined);
}
