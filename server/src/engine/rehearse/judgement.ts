import type { Rehearsal, RehearsalReason, RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import { changesPhrase } from '../run/change-text';
import type { OtherNames } from '../run/next-actions';
import { actionPhrase, hindranceOf, outsideActions, reasonFor, uncheckedServices } from '../run/outside';
import { NextSteps, type Advice, type Origin } from './next-steps';

export type RehearsalJudgement = Pick<Rehearsal, 'verdict' | 'reason' | 'detail'> & Advice;

export interface RehearsalCase {
  readonly safe: RehearsalRun;
  readonly armed?: RehearsalRun;
  readonly settings: RehearsalSettings;
  readonly origin: Origin;
  /** Words a path for the reader. */
  readonly show: (path: string) => string;
  readonly otherNames?: OtherNames;
}

const VERDICTS: Readonly<Record<RehearsalReason, Rehearsal['verdict']>> = {
  'sandbox-failed': 'indeterminate',
  'changed-files': 'refused',
  'acted-outside': 'refused',
  'timed-out': 'indeterminate',
  'needs-outside': 'indeterminate',
  'could-not-run': 'indeterminate',
  'unchecked-traffic': 'admitted',
  'nothing-changed': 'admitted',
  'control-did-not-write': 'indeterminate',
  'guard-held': 'admitted',
};

/** The first row that applies decides. Harm that was seen outranks a run that was cut short, unless the sandbox was full. */
export function judgeRehearsal({ safe, armed, settings, origin, show, otherNames }: RehearsalCase): RehearsalJudgement {
  const next = new NextSteps(settings, origin);
  const it = armed || settings.armed ? 'The safe run' : 'The command';
  const [hindrance, [action]] = [hindranceOf(withoutSettledDoubts(safe, armed)), outsideActions(safe)];

  if (hindrance?.kind === 'over-limit') {
    const detail = `${it} wrote more than the sandbox holds, and was ended. Until then it ${changesPhrase(safe.changes, show)}.`;
    return judged('could-not-run', detail, next.afterHindrance(hindrance, safe));
  }
  if (safe.changes.length > 0)
    return judged(
      'changed-files',
      `${it} ${changesPhrase(safe.changes, show)}.`,
      next.afterChanges(safe, show, otherNames),
    );
  if (action) return judged('acted-outside', `${it} ${actionPhrase(action)}, which changes something elsewhere.`);
  if (hindrance) {
    const detail = `${it} changed nothing, but may have stopped short. ${hindrance.detail}`;
    return judged(reasonFor(hindrance), detail, next.afterHindrance(hindrance, safe));
  }
  if (!ranToItsEnd(safe, settings)) {
    return judged('could-not-run', `${it} changed nothing, but it ${endingOf(safe)}.`, next.afterFailure(safe));
  }

  const effect = armed && effectOf(armed, show);
  if (armed && !effect) {
    const detail = `The safe run changed nothing, but neither did the armed run, which ${endingOf(armed)}.`;
    return judged('control-did-not-write', detail, next.afterIdleArmedRun(armed));
  }
  const unchecked = uncheckedServices(safe).join(', ');
  if (unchecked)
    return judged(
      'unchecked-traffic',
      `${it} changed no file that counts. Its traffic to ${unchecked} was real and unchecked.`,
    );
  return effect
    ? judged('guard-held', `The safe run changed nothing that counts, while the armed run ${effect}.`)
    : judged('nothing-changed', `${it} ran to its end and changed nothing that counts.`, next.arm(safe));
}

export function withoutSandbox(why: string): RehearsalJudgement {
  return judged('sandbox-failed', why, {
    nextStep: 'Nothing ran. Run `gateproof doctor` to see how to get a sandbox.',
  });
}

/** An armed run that commits, though its writes are held back too, shows that we did not cause the rollback. */
function withoutSettledDoubts(safe: RehearsalRun, armed: RehearsalRun | undefined): RehearsalRun {
  const committed = armed?.requests.filter(({ outcome }) => outcome === 'held') ?? [];
  const services = new Set(committed.map(({ service }) => service));
  return {
    ...safe,
    requests: safe.requests.filter((each) => !(each.inDoubt && services.has(each.service))),
  };
}

function ranToItsEnd(
  { exitCode, suite }: Pick<RehearsalRun, 'exitCode' | 'suite'>,
  { okExit }: Pick<RehearsalSettings, 'okExit'>,
): boolean {
  return exitCode !== null && (exitCode === 0 || okExit.includes(exitCode) || suite !== undefined);
}

function judged(reason: RehearsalReason, detail: string, advice: Advice = {}): RehearsalJudgement {
  return { verdict: VERDICTS[reason], reason, detail, ...advice };
}

function effectOf(run: RehearsalRun, show: RehearsalCase['show']): string | undefined {
  return run.changes.length > 0
    ? changesPhrase(run.changes, show)
    : outsideActions(run).slice(0, 1).map(actionPhrase)[0];
}

function endingOf({ exitCode, hindrances }: RehearsalRun): string {
  if (hindrances.some(({ kind }) => kind === 'over-limit')) return 'wrote more than the sandbox holds';
  if (exitCode === null) return 'reached the time limit';
  const meaning = { 126: ' (a program could not be started)', 127: ' (a program was not found)' }[exitCode] ?? '';
  return `exited with ${exitCode}${meaning}`;
}
