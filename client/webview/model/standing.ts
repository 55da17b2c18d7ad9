import type { CollectorView, GateEvidence } from '../../../server/src/protocol/panel';
import type { Mark } from './mark';

/** Where a collector stands, in the order in which a reviewer should look. */
export const STANDINGS = [
  'refused',
  'gate-failed',
  'indeterminate',
  'gate-undecided',
  'stale',
  'admitted',
  'unprobed',
] as const;

export type Standing = (typeof STANDINGS)[number];

export const STANDING_MARKS: Readonly<Record<Standing, Mark>> = {
  refused: { tone: 'bad', icon: 'error', word: 'refused' },
  'gate-failed': { tone: 'bad', icon: 'error', word: 'gate failed' },
  indeterminate: { tone: 'undecided', icon: 'question', word: 'indeterminate' },
  'gate-undecided': { tone: 'undecided', icon: 'question', word: 'gate undecided' },
  stale: { tone: 'undecided', icon: 'history', word: 'stale' },
  admitted: { tone: 'good', icon: 'pass', word: 'admitted' },
  unprobed: { tone: 'quiet', icon: 'circle', word: 'not probed' },
};

export function standingOf(collector: CollectorView): Standing {
  if (!collector.evidence) return 'unprobed';
  if (collector.stale.length > 0) return 'stale';
  if (collector.evidence.verdict !== 'admitted') return collector.evidence.verdict;
  const outcome = gateOf(collector)?.outcome ?? 'passed';
  return outcome === 'passed' ? 'admitted' : `gate-${outcome}`;
}

/** The few words that go with the standing. */
export function reasonOf(collector: CollectorView): string {
  const { evidence } = collector;
  if (!evidence) return '';
  if (collector.stale.length > 0) return `was ${evidence.verdict}`;
  const gate = gateOf(collector);
  if (evidence.verdict !== 'admitted' || !gate || gate.outcome === 'passed') return evidence.reason;
  // Alone, the id of a clean failure would read as good news.
  return gate.reason === 'clean' ? 'a test failed' : gate.reason;
}

export function gateOf({ evidence, earlierGate }: CollectorView): GateEvidence | undefined {
  return evidence?.gate ?? earlierGate?.gate;
}
