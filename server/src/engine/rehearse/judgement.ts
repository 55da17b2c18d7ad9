import type { Rehearsal, RehearsalReason, RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import { plural, shorten } from '../text/printable';
import { changesPhrase } from '../run/change-text';
import { commandLine } from '../run/command-line';
import { nextSteps, type Origin } from './next-steps';

export type RehearsalJudgement = Pick<Rehearsal, 'verdict' | 'reason' | 'detail' | 'nextStep'>;

export interface RehearsalCase {
  readonly safe: RehearsalRun;
  readonly armed?: RehearsalRun;
  readonly settings: RehearsalSettings;
  readonly origin: Origin;
  /** Words a path for the reader. */
  readonly show: (path: string) => string;
}

const VERDICTS: Readonly<Record<RehearsalReason, Rehearsal['verdict']>> = {
  'sandbox-failed': 'indeterminate',
  'changed-files': 'refused',
  'acted-outside': 'refused',
  'timed-out': 'indeterminate',
  'needs-outside': 'indeterminate',
  'could-not-run': 'indeterminate',
  'nothing-changed': 'admitted',
  'control-did-not-write': 'indeterminate',
  'guard-held': 'admitted',
};

const LONGEST_CALL = 120;

/** The first row that applies decides. Harm that was seen outranks a run that was cut short, unless the sandbox was full. */
export function judgeRehearsal({ safe, armed, settings, origin, show }: RehearsalCase): RehearsalJudgement {
  const next = nextSteps(settings, origin);
  const it = armed || settings.armed ? 'The safe run' : 'The command';
  const [acted, read] = [callOf(safe, 'changes'), callOf(safe, 'reads')];
  if (safe.overLimit) {
    const detail = `${it} wrote more than the sandbox holds, and was ended. Until then it ${changesPhrase(safe.changes, show)}.`;
    return judged('could-not-run', detail, 'Rehearse it on less data.');
  }
  if (safe.changes.length > 0) return judged('changed-files', `${it} ${changesPhrase(safe.changes, show)}.`);
  if (acted) return judged('acted-outside', `${it} called ${acted}, which changes something elsewhere.`);
  if (safe.timedOut) {
    const detail = `${it}, or something that it started, still ran after ${plural(settings.timeoutSeconds, 'second')}.`;
    return judged('timed-out', detail, next.moreTime());
  }
  if (read || safe.connections > 0) {
    const tried = read ? `called ${read}, which got no answer` : 'tried to connect, and the sandbox blocked that';
    return judged('needs-outside', `${it} changed nothing, but it ${tried}.`, next.network(safe));
  }
  if (safe.faults[0])
    return judged('could-not-run', `${it} may have done less than it would outside. ${safe.faults[0]}`);
  if (!ranToItsEnd(safe, settings)) {
    return judged('could-not-run', `${it} changed nothing, but it ${endingOf(safe)}.`, next.afterFailure(safe));
  }
  if (!armed) return judged('nothing-changed', `${it} ran to its end and changed nothing that counts.`, next.arm(safe));

  const armedCall = callOf(armed, 'changes');
  if (armed.changes.length === 0 && !armedCall) {
    const detail = `The safe run changed nothing, but neither did the armed run, which ${endingOf(armed)}.`;
    return judged('control-did-not-write', detail, next.afterIdleArmedRun(armed));
  }
  const effect = armed.changes.length > 0 ? changesPhrase(armed.changes, show) : `called ${armedCall}`;
  return judged('guard-held', `The safe run changed nothing that counts, while the armed run ${effect}.`);
}

export function withoutSandbox(why: string): RehearsalJudgement {
  return judged('sandbox-failed', why, 'Nothing ran. Run `gateproof doctor` to see how to get a sandbox.');
}

export function ranToItsEnd(
  { exitCode, suite }: Pick<RehearsalRun, 'exitCode' | 'suite'>,
  { okExit }: Pick<RehearsalSettings, 'okExit'>,
): boolean {
  return exitCode !== null && (exitCode === 0 || okExit.includes(exitCode) || suite !== undefined);
}

function judged(reason: RehearsalReason, detail: string, nextStep?: string): RehearsalJudgement {
  return { verdict: VERDICTS[reason], reason, detail, ...(nextStep && { nextStep }) };
}

function callOf({ calls }: RehearsalRun, effect: 'changes' | 'reads'): string | undefined {
  const call = calls.find((each) => each.effect === effect);
  return call && `\`${shorten(commandLine(call.command), LONGEST_CALL)}\``;
}

function endingOf({ exitCode, overLimit }: RehearsalRun): string {
  if (overLimit) return 'wrote more than the sandbox holds';
  if (exitCode === null) return 'reached the time limit';
  const meaning = { 126: ' (a program could not be started)', 127: ' (a program was not found)' }[exitCode] ?? '';
  return `exited with ${exitCode}${meaning}`;
}
