import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { CollectorView } from '../../../server/src/protocol/panel';
import { filterRows, ranksOf, sortRows } from '../model/rows';
import type { State } from '../model/state';
import { Matrix } from './matrix';
import { Card } from '../card/card';
import { decidingStep, stepsOf } from '../model/steps';
import { Artifacts } from './artifacts';
import { LiveDelta, WouldHaveWritten } from './live-delta';
import { RunningStrip, StepBar } from './step-bar';
import { StepDetail } from './step-detail';

interface CollectorsProps {
  readonly collectors: readonly CollectorView[];
  readonly state: State;
  readonly isCurrent: boolean;
}

/** The matrix, and below it the selected collector. */
export function Collectors({ collectors, state, isCurrent }: CollectorsProps): VNode {
  const { running, choices } = state;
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
        <Card subject={selected} state={state} isCurrent={isCurrent}>
          <Readings collector={selected} state={state} />
        </Card>
      )}
    </>
  );
}

/** What only a collector's card has: the live file around each run, and the digests of what was probed. */
function Readings({ collector, state }: { readonly collector: CollectorView; readonly state: State }): VNode | null {
  const { key, evidence } = collector;
  const running = state.running.find((each) => each.key === key);
  if (running) return <RunningStrip running={running} />;
  if (!evidence) return null;
  const choices = state.choices.selected === key ? state.choices : undefined;
  const steps = stepsOf(collector);
  const deciding = decidingStep(steps, evidence);
  const step = steps.find(({ id }) => id === choices?.step) ?? deciding;
  return (
    <>
      <WouldHaveWritten evidence={evidence} />
      <div class="panes">
        <LiveDelta
          step={step?.kind === 'source' ? deciding : step}
          chooser={<StepBar collector={collector} steps={steps} chosen={step?.id} />}
        >
          {step && (
            <StepDetail collectorKey={key} step={step} open={choices?.stepOpen ?? false} reveal={state.reveal} />
          )}
        </LiveDelta>
        <Artifacts collector={collector} />
      </div>
    </>
  );
}
