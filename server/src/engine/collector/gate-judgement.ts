import { RUN_REASONS } from '../test-log/reasons';
import { plural } from '../text/printable';
import { hasChanged } from '../run/delta';
import type { Delta, GateEvidence, GateRun, StepOutcome } from './evidence';
import { actionPhrase, hindranceOf, outsideActions, reasonFor, uncheckedServices } from '../run/outside';

export type GateJudgement = Pick<GateEvidence, 'outcome' | 'reason' | 'detail'>;

type RunFacts = Pick<GateRun, 'passed' | 'live' | 'watched' | 'calls' | 'requests' | 'hindrances' | 'cancelled'>;

const MOST_NAMED = 5;

/** The classifier decides, never the exit code. A change to a watched path or a service fails even a green run. */
export function runOutcome(run: RunFacts): StepOutcome {
  if (changesOf(run).length > 0 || outsideActions(run).length > 0) return 'failed';
  if (run.cancelled || hindranceOf(run) !== undefined || run.passed === null) return 'undecided';
  return run.passed ? 'passed' : 'failed';
}

export function changesOf({ live, watched }: Pick<GateRun, 'live' | 'watched'>): Delta[] {
  return [live, ...watched].filter(hasChanged);
}

/** The runs stop at the first that is not green, so the last one decides. `nameOf` words a path. */
export function judgeGate(last: GateRun, repeat: number, nameOf: (file: string) => string): GateJudgement {
  const run = `run ${last.number} of ${repeat}`;
  const names = changesOf(last).flatMap(({ path, entries = [] }) =>
    entries.length > 0 ? entries.map((entry) => `${nameOf(path)}/${entry}`) : [nameOf(path)],
  );
  if (names.length > 0) {
    const named = names.slice(0, MOST_NAMED).map((name) => `\`${name}\``);
    const more = names.length > MOST_NAMED ? ' and more' : '';
    const cancelled = last.cancelled ? ', which was cancelled' : '';
    const spared = last.isolated ? ' That was in the sandbox, so the real files are as they were.' : '';
    return {
      outcome: 'failed',
      reason: 'watched-path-changed',
      detail: `${named.join(', ')}${more} changed during ${run}${cancelled}.${spared}`,
    };
  }
  const [action] = outsideActions(last);
  if (action) {
    const detail = `In ${run} the suite ${actionPhrase(action)}, which changes something elsewhere. The sandbox held that back.`;
    return { outcome: 'failed', reason: 'acted-outside', detail };
  }
  const { outcome, reason } = last;
  if (outcome === 'passed') {
    const unchecked = uncheckedServices(last).join(', ');
    const also = unchecked && ` The traffic to ${unchecked} was real and unchecked.`;
    return {
      outcome,
      reason,
      detail: `${plural(repeat, 'green run')} of ${repeat}, and no watched path changed.${also}`,
    };
  }
  const hindrance = hindranceOf(last);
  const hindered = hindrance && reasonFor(hindrance);
  return {
    outcome,
    reason: hindered === 'timed-out' ? 'timeout' : (hindered ?? reason),
    detail: `The suite's ${run} ${outcome === 'failed' ? 'is red' : 'cannot be judged'}. ${hindrance?.detail ?? RUN_REASONS[reason].meaning}`,
  };
}
