import type { CollectorView, EvidenceView, Running, Status, StatusState } from '../../../server/src/protocol/panel';
import { matchesWords, shortPath } from './format';
import { STATE_MARKS, STATES } from './status';

export interface Sort {
  readonly by: 'name' | 'outcome';
  readonly descending: boolean;
}

const UNPROBED: Status = { state: 'unprobed', headline: 'not probed', why: '', summary: '', stale: [] };
const collator = new Intl.Collator('en', { numeric: true });

/** Anything can be run, so what runs now may be new to the view. */
export function withNewcomers(view: EvidenceView, running: readonly Running[]): EvidenceView {
  const known = new Set([...view.collectors, ...view.rehearsals].map(({ key }) => key));
  const newcomers = running.filter(({ key }) => !known.has(key));
  if (newcomers.length === 0) return view;
  const ofKind = (wanted: Running['kind']) =>
    newcomers
      .filter(({ kind }) => kind === wanted)
      .map(({ key, name }) => ({ key, name, status: UNPROBED, canRun: false, canSave: false, unsavedReads: [] }));
  const collector = { kind: 'collector', artifacts: [], pairs: [], hasSuite: false, realChanges: [] } as const;
  return {
    ...view,
    collectors: [
      ...view.collectors,
      ...ofKind('collector').map((one) => ({ ...one, ...collector, name: shortPath(one.key, view) })),
    ],
    rehearsals: [
      ...view.rehearsals,
      ...ofKind('rehearsal').map((one) => ({
        ...one,
        kind: 'rehearsal' as const,
        cwd: '',
        placeholders: [],
        lacksSecret: false,
        safe: '',
      })),
    ],
  };
}

export function ranksOf(collectors: readonly CollectorView[]): ReadonlyMap<string, number> {
  return new Map(collectors.map((collector) => [collector.key, STATES.indexOf(collector.status.state)]));
}

export function sortRows(
  collectors: readonly CollectorView[],
  sort: Sort,
  ranks: ReadonlyMap<string, number>,
): CollectorView[] {
  const rank = ({ key }: CollectorView): number => (sort.by === 'outcome' ? (ranks.get(key) ?? STATES.length) : 0);
  const sorted = collectors.toSorted((one, other) => rank(one) - rank(other) || collator.compare(one.name, other.name));
  return sort.descending ? sorted.reverse() : sorted;
}

export function filterRows(
  collectors: readonly CollectorView[],
  filter: string,
  wanted: StatusState | undefined,
): CollectorView[] {
  const matches = matchesWords(filter);
  return collectors.filter(({ name, status: { state, why, reason }, evidence, notStarted }) => {
    const shown = [name, STATE_MARKS[state].word, notStarted === undefined ? why : 'did not start', reason];
    return (!wanted || state === wanted) && matches(shown, evidence?.digest.sha256);
  });
}
