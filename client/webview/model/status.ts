import type { StatusState } from '../../../server/src/protocol/panel';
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
