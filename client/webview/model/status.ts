import type { Running, StatusState, SubjectView } from '../../../server/src/protocol/panel';
import type { Mark } from './mark';

/** In the order in which a reviewer should look. */
export const STATE_MARKS: Readonly<Record<StatusState, Mark>> = {
  refused: { tone: 'bad', icon: 'error', word: 'refused' },
  'gate-failed': { tone: 'bad', icon: 'error', word: 'gate failed' },
  indeterminate: { tone: 'undecided', icon: 'question', word: 'indeterminate' },
  'gate-undecided': { tone: 'undecided', icon: 'question', word: 'gate undecided' },
  stale: { tone: 'undecided', icon: 'history', word: 'stale' },
  admitted: { tone: 'good', icon: 'pass', word: 'admitted' },
  unprobed: { tone: 'quiet', icon: 'circle', word: 'not probed' },
};

export const STATES = Object.keys(STATE_MARKS) as readonly StatusState[];

export const PHASES: Readonly<Record<Running['phase'], string>> = {
  queued: 'waiting',
  probe: 'probing',
  suite: 'running the suite',
  safe: 'safe run',
  armed: 'armed run',
  causes: 'finding the lines',
};

export function markOf({ kind, status: { state } }: SubjectView, running?: Running): Mark {
  if (running)
    return { tone: 'busy', icon: running.phase === 'queued' ? 'history' : 'loading', word: PHASES[running.phase] };
  return state === 'unprobed' && kind === 'rehearsal'
    ? { ...STATE_MARKS[state], word: 'not rehearsed' }
    : STATE_MARKS[state];
}
