import type { CollectorFacts, Marker } from '../../analysis/collector/facts';
import { lineAround } from '../../../text/span';
import type { Rule } from '../rule';
import { GUARD, pythonCollector, WRITE } from './examples';
import { fixesSupplying, nameMarkers } from './marker-missing';

const PROMISE = '"""Writing SNAPSHOT_PATH.resolve() needs --deploy."""\n';

export const markerNotInCode: Rule<CollectorFacts> = {
  id: 'collector/marker-not-in-code',
  severity: 'error',
  summary: 'A marker stands only in comments, docstrings or help text.',
  happens: 'A text search for the marker succeeds, and a run without the deploy flag still writes the live file.',
  why: 'The rule is documented and not implemented, so a reader trusts a guard that does not exist.',
  remedy: 'Write the guard that the text describes, then probe the collector.',
  limits:
    'A string of one word counts as code unless it is printed or given as help, and so does an expression inside an f-string. A marker in code is no proof of a working guard.',
  examples: [
    { fileName: 'collect.py', bad: pythonCollector(WRITE, PROMISE), good: pythonCollector(GUARD + WRITE, PROMISE) },
  ],
  check(facts) {
    if (!facts.isWhole) return [];
    const byLine = new Map<number, Marker[]>();
    for (const marker of facts.markers) {
      const [first] = marker.occurrences;
      if (!first || marker.isInCode) continue;
      const line = lineAround(facts.text, first.start).start;
      byLine.set(line, [...(byLine.get(line) ?? []), marker]);
    }
    return [...byLine.values()].map((markers) => {
      const spans = markers.flatMap(({ occurrences }) => occurrences.slice(0, 1));
      return {
        span: { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) },
        message: `${nameMarkers(markers)} stand${markers.length === 1 ? 's' : ''} only in comments, docstrings or help text: the rule is documented, not implemented.`,
        fixes: fixesSupplying(markers, facts),
      };
    });
  },
};
