import type {
  CollectorView,
  EvidenceView,
  RunningCollector,
  Status,
  StatusState,
} from '../../../server/src/protocol/panel';
import { matchesWords, shortPath } from './format';
import { STATE_MARKS, STATES } from './status';

export interface Sort {
  readonly by: 'name' | 'outcome';
  readonly descending: boolean;
}

const UNPROBED: Status = { state: 'unprobed', headline: 'not probed', why: '', summary: '', stale: [] };
const collator = new Intl.Collator('en', { numeric: true });

/** Any file can be probed, so one that runs now may be new to the view. */
export function withNewcomers(view: EvidenceView, running: readonly RunningCollector[]): readonly CollectorView[] {
  const known = new Set(view.collectors.map(({ key }) => key));
  const newcomers = running
    .filter(({ key }) => !known.has(key))
    .map(({ key }) => ({
      key,
      name: shortPath(key, view),
      status: UNPROBED,
      stale: [],
      artifacts: [],
      pairs: [],
      hasSuite: false,
    }));
  return newcomers.length === 0 ? view.collectors : [...view.collectors, ...newcomers];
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
  return collectors.filter(({ name, status: { state, why }, evidence, notStarted }) => {
    const shown = [name, STATE_MARKS[state].word, notStarted === undefined ? why : 'did not start'];
    return (!wanted || state === wanted) && matches(shown, evidence?.digest.sha256);
  });
}
