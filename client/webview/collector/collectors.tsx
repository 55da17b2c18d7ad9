import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { EvidenceView } from '../../../server/src/protocol/panel';
import { filterRows, ranksOf, sortRows, withNewcomers } from '../model/rows';
import type { State } from '../model/state';
import { Matrix } from './matrix';
import { CollectorCard } from './card';

/** The matrix, and below it the selected collector. */
export function Collectors({ view, state }: { readonly view: EvidenceView; readonly state: State }): VNode {
  const { running, choices, reveal } = state;
  const collectors = useMemo(() => withNewcomers(view, running), [view, running]);
  const activity = useMemo(() => new Map(running.map((one) => [one.key, one])), [running]);
  // While work is under way the rows keep their places, so that they fill in instead of jumping about.
  const lastRanks = useRef<ReadonlyMap<string, number> | undefined>(undefined);
  const ranks = useMemo(
    () => (lastRanks.current = running.length > 0 && lastRanks.current ? lastRanks.current : ranksOf(collectors)),
    [collectors, running.length > 0],
  );
  const sorted = useMemo(() => sortRows(collectors, choices.sort, ranks), [collectors, choices.sort, ranks]);
  const rows = useMemo(
    () => filterRows(sorted, choices.filter, choices.status),
    [sorted, choices.filter, choices.status],
  );
  const selected = rows.find(({ key }) => key === choices.selected) ?? rows[0];
  return (
    <>
      <Matrix rows={rows} total={collectors.length} activity={activity} selected={selected?.key} state={state} />
      {selected && (
        <CollectorCard
          collector={selected}
          running={activity.get(selected.key)}
          busy={running.length > 0}
          choices={selected.key === choices.selected ? choices : { stepOpen: false }}
          reveal={reveal}
        />
      )}
    </>
  );
}
