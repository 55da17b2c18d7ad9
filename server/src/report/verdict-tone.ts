import type { Tone } from './terminal';

/** For the verdict of any kind of receipt. */
export function verdictTone(verdict: string): Tone {
  if (['verified', 'admitted', 'passed'].includes(verdict)) return 'good';
  return ['falsified', 'refused', 'failed'].includes(verdict) ? 'bad' : 'undecided';
}
