import type { StandingState } from '../../../server/src/protocol/panel';
import type { Mark } from './mark';

/** In the order in which a reviewer should look. */
export const STANDING_MARKS: Readonly<Record<StandingState, Mark>> = {
  refused: { tone: 'bad', icon: 'error', word: 'refused' },
  'gate-failed': { tone: 'bad', icon: 'error', word: 'gate failed' },
  indeterminate: { tone: 'undecided', icon: 'question', word: 'indeterminate' },
  'gate-undecided': { tone: 'undecided', icon: 'question', word: 'gate undecided' },
  stale: { tone: 'undecided', icon: 'history', word: 'stale' },
  admitted: { tone: 'good', icon: 'pass', word: 'admitted' },
  unprobed: { tone: 'quiet', icon: 'circle', word: 'not probed' },
};

export const STANDINGS = Object.keys(STANDING_MARKS) as readonly StandingState[];
