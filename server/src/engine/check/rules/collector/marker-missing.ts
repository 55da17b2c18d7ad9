import type { CollectorFacts, Marker } from '../../analysis/collector/facts';
import { lineAround, type Span } from '../../../text/span';
import type { Fix, Rule } from '../rule';
import { GUARD, pythonCollector, WRITE } from './examples';

export const markerMissing: Rule<CollectorFacts> = {
  id: 'collector/marker-missing',
  severity: 'error',
  summary: 'A required marker is nowhere in the collector.',
  happens: 'The probe refuses this collector as `markers-missing`, and runs none of it.',
  why: 'A collector that never names the deploy flag, or never resolves its destination, has no way to tell a trial run from one that replaces live data.',
  remedy:
    'Compare the resolved destination with `SNAPSHOT_PATH.resolve()`, and stop when they are equal and `--deploy` is absent. If your guard uses other names, set `deployFlag`, `constant` or `markers` in `gateproof.json`.',
  limits: 'This is a text search. Only the probe shows whether the guard works.',
  examples: [{ fileName: 'collect.py', bad: pythonCollector(WRITE), good: pythonCollector(GUARD + WRITE) }],
  check(facts) {
    const missing = facts.markers.filter(({ occurrences }) => occurrences.length === 0);
    if (missing.length === 0) return [];
    const message = `${nameMarkers(missing)} ${missing.length === 1 ? 'is' : 'are'} nowhere in this collector, so the probe refuses it.`;
    return [{ span: facts.assignments[0] ?? firstLine(facts.text), message, fixes: fixesSupplying(missing, facts) }];
  },
};

export function nameMarkers(markers: readonly Marker[]): string {
  return `The marker${markers.length === 1 ? '' : 's'} ${markers.map(({ marker }) => `\`${marker}\``).join(' and ')}`;
}

/** The guard fix, unless the project asks for markers of its own that the guard would not supply. */
export function fixesSupplying(markers: readonly Marker[], { settings, guardFix }: CollectorFacts): Fix[] {
  const supplied = [settings.deployFlag, settings.constant, `${settings.constant}.resolve()`];
  const fix = markers.every(({ marker }) => supplied.includes(marker)) ? guardFix() : undefined;
  return fix ? [fix] : [];
}

export function firstLine(text: string): Span {
  const { start, end } = lineAround(text, 0);
  return { start, end: text[end - 1] === '\r' ? end - 1 : end };
}
