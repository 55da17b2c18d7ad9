import type { RehearsalView, RunningRehearsal } from '../../../server/src/protocol/panel';
import type { Mark } from '../model/mark';
import { STATE_MARKS } from '../model/status';

export const PHASES: Readonly<Record<RunningRehearsal['phase'], string>> = {
  queued: 'waiting',
  safe: 'safe run',
  armed: 'armed run',
  causes: 'finding the lines',
};

export function markOf({ status: { state } }: RehearsalView, phase?: RunningRehearsal['phase']): Mark {
  if (phase) return { tone: 'busy', icon: phase === 'queued' ? 'history' : 'loading', word: PHASES[phase] };
  return state === 'unprobed' ? { ...STATE_MARKS[state], word: 'not rehearsed' } : STATE_MARKS[state];
}
