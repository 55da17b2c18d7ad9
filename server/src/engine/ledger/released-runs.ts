import type { Hindrance, ServiceRequest } from '../run/effects';
import { totalOf, UNKNOWN_SERVICE } from '../run/outside';
import { isRecord } from './json';

// Version 0.1 told a run's hindrances in fields that differ for each command. Programs read those in our JSON, and
// signed fields are never removed, so they are derived on the way out and read back on the way in.

interface Run {
  readonly requests: readonly ServiceRequest[];
  readonly hindrances: readonly Hindrance[];
}

export const OVER_LIMIT: Hindrance = { kind: 'over-limit', detail: 'It wrote more than the sandbox holds.' };

/** Gives a stored run of version 0.1 the fields that it lacks. */
export function upgradeRun(stored: unknown): unknown {
  if (!isRecord(stored) || 'hindrances' in stored) return stored;
  const { faults, obstacle, environmentError, overLimit, timedOut, connections, blockedConnections } = stored;
  const told = (kind: Hindrance['kind'], details: unknown): unknown[] =>
    [details ?? []].flat().map((detail: unknown) => ({ kind, detail }));
  const count = connections ?? blockedConnections;
  return {
    calls: [],
    ...stored,
    requests: count ? [{ ...UNKNOWN_CONNECTION, count }] : [],
    hindrances: [
      ...(overLimit ? [OVER_LIMIT] : []),
      ...(timedOut ? told('timed-out', 'It reached the time limit.') : []),
      ...told('sandbox', faults ?? obstacle),
      ...told('unfinished', environmentError),
    ],
  };
}

const UNKNOWN_CONNECTION: ServiceRequest = {
  service: UNKNOWN_SERVICE,
  summary: 'a connection',
  outcome: 'blocked',
  effect: 'unknown',
};

export function releasedRehearsalRun<Item extends Run>(run: Item): Item {
  const faults = run.hindrances.filter(({ kind }) => kind === 'sandbox').map(({ detail }) => detail);
  const overLimit = run.hindrances.some(({ kind }) => kind === 'over-limit');
  return { ...run, connections: blockedCount(run), faults, ...(overLimit && { overLimit }) };
}

export function releasedEvidence<Evidence extends { legs: readonly Run[]; gate?: { runs: readonly Run[] } }>(
  evidence: Evidence,
): Evidence {
  const released = (field: string) => (run: Run) => ({
    ...run,
    [field]: run.hindrances.find(({ kind }) => kind !== 'timed-out')?.detail.replace(/^It printed `(.*)`\.$/, '$1'),
    blockedConnections: blockedCount(run) || undefined,
  });
  const { legs, gate } = evidence;
  return {
    ...evidence,
    legs: legs.map(released('environmentError')),
    ...(gate && { gate: { ...gate, runs: gate.runs.map(released('obstacle')) } }),
  };
}

function blockedCount({ requests }: Run): number {
  return totalOf(requests.filter(({ outcome }) => outcome === 'blocked'));
}
