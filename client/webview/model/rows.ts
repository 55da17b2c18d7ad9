import type { CollectorView, EvidenceView, RunningCollector } from '../../../server/src/protocol/panel';
import { matchesWords, shortPath } from './format';
import { reasonOf, STANDING_MARKS, standingOf, STANDINGS, type Standing } from './standing';

export interface Sort {
  readonly by: 'name' | 'outcome';
  readonly descending: boolean;
}

const collator = new Intl.Collator('en', { numeric: true });

/** Any file can be probed, so one that runs now may be new to the view. */
export function withNewcomers(view: EvidenceView, running: readonly RunningCollector[]): readonly CollectorView[] {
  const known = new Set(view.collectors.map(({ key }) => key));
  const newcomers = running
    .filter(({ key }) => !known.has(key))
    .map(({ key }) => ({ key, name: shortPath(key, view), stale: [], pairs: [], hasSuite: false }));
  return newcomers.length === 0 ? view.collectors : [...view.collectors, ...newcomers];
}

export function ranksOf(collectors: readonly CollectorView[]): ReadonlyMap<string, number> {
  return new Map(collectors.map((collector) => [collector.key, STANDINGS.indexOf(standingOf(collector))]));
}

export function sortRows(
  collectors: readonly CollectorView[],
  sort: Sort,
  ranks: ReadonlyMap<string, number>,
): CollectorView[] {
  const rank = ({ key }: CollectorView): number => (sort.by === 'outcome' ? (ranks.get(key) ?? STANDINGS.length) : 0);
  const sorted = collectors.toSorted((one, other) => rank(one) - rank(other) || collator.compare(one.name, other.name));
  return sort.descending ? sorted.reverse() : sorted;
}

export function filterRows(
  collectors: readonly CollectorView[],
  filter: string,
  wanted: Standing | undefined,
): CollectorView[] {
  const matches = matchesWords(filter);
  return collectors.filter((collector) => {
    const standing = standingOf(collector);
    const words = [
      collector.name,
      STANDING_MARKS[standing].word,
      reasonOf(collector),
      collector.evidence?.digest.sha256,
    ];
    return (!wanted || standing === wanted) && matches(words);
  });
}
