import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CollectorView, Running } from '../../../server/src/protocol/panel';
import { count, number } from '../model/format';
import type { Sort } from '../model/rows';
import type { State } from '../model/state';
import { COLUMN_IDS, COLUMNS } from '../model/steps';
import { usePage } from '../page-context';
import { moveFocus } from '../parts/arrow-keys';
import { Link } from '../parts/button';
import { Icon } from '../parts/icon';
import { Pager } from '../parts/pager';
import { MatrixRow } from './matrix-row';

const PAGE_SIZE = 50;

interface MatrixProps {
  readonly rows: readonly CollectorView[];
  readonly total: number;
  readonly activity: ReadonlyMap<string, Running>;
  readonly selected: string | undefined;
  readonly state: State;
}

export function Matrix({ rows, total, activity, selected, state: { choices, reveal } }: MatrixProps): VNode {
  const { choose } = usePage();
  const frame = useRef<HTMLDivElement>(null);
  const body = useRef<HTMLTableSectionElement>(null);
  useLayoutEffect(() => showSelectedRow(frame.current), [selected, reveal, choices.sort, activity.size > 0]);
  // The page is the one that holds the selected row, so turning it selects.
  const page = Math.floor(
    Math.max(
      rows.findIndex(({ key }) => key === selected),
      0,
    ) / PAGE_SIZE,
  );
  const shown = rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const select = (collector: CollectorView | undefined): void => {
    if (collector && collector.key !== selected) choose({ selected: collector.key, step: undefined, stepOpen: false });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = moveFocus(event, [...(body.current?.rows ?? [])])?.closest('tr');
    if (row) select(shown[row.sectionRowIndex]);
  };
  const openStep = choices.stepOpen && selected === choices.selected ? choices.step : undefined;
  return (
    <section aria-labelledby="matrix">
      <div class="section-head">
        <h2 id="matrix">Probe matrix</h2>
        <span class="muted" aria-live="polite">
          {rows.length < total ? `${number(rows.length)} of ${number(total)}` : count(total, 'collector')}
        </span>
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter collectors by name, outcome, reason or digest"
          value={choices.filter}
          onInput={(event) => choose({ filter: event.currentTarget.value })}
        />
      </div>
      <div class="frame matrix-frame" ref={frame}>
        <table class="matrix" role="grid" aria-labelledby="matrix" aria-describedby="matrix-legend">
          <thead>
            <tr>
              <SortHeader by="name" label="Collector" sort={choices.sort} />
              {COLUMN_IDS.map((id) => (
                <th scope="col" class="step" title={COLUMNS[id].purpose}>
                  {COLUMNS[id].heading[0]} <span>{COLUMNS[id].heading[1]}</span>
                </th>
              ))}
              <SortHeader by="outcome" label="Outcome" sort={choices.sort} />
            </tr>
          </thead>
          <tbody ref={body} onKeyDown={onKeyDown}>
            {shown.map((collector) => (
              <MatrixRow
                key={collector.key}
                collector={collector}
                running={activity.get(collector.key)}
                selected={collector.key === selected}
                openStep={collector.key === selected ? openStep : undefined}
              />
            ))}
          </tbody>
        </table>
        {rows.length === 0 && (
          <p class="no-match">
            No collector matches. <Link onClick={() => choose({ filter: '', status: undefined })}>Show all</Link>
          </p>
        )}
      </div>
      <div class="matrix-foot">
        <p id="matrix-legend" class="legend">
          Each column is one way of running it, against a copy of the live file. Only the deploy flag may write that.
        </p>
        <Pager
          of="collectors"
          total={rows.length}
          size={PAGE_SIZE}
          page={page}
          onTurn={(to) => select(rows[to * PAGE_SIZE])}
        />
      </div>
    </section>
  );
}

function SortHeader({ by, label, sort }: { by: Sort['by']; label: string; sort: Sort }): VNode {
  const { choose } = usePage();
  const active = sort.by === by;
  return (
    <th scope="col" class={by} aria-sort={active ? (sort.descending ? 'descending' : 'ascending') : undefined}>
      <button
        type="button"
        title={`Sort by ${by}`}
        onClick={() => choose({ sort: { by, descending: active && !sort.descending }, selected: undefined })}
      >
        {label}
        {active && <Icon name={sort.descending ? 'arrowUp' : 'arrowDown'} />}
      </button>
    </th>
  );
}

/** Scrolls the frame alone: `scrollIntoView` would move the page too. */
function showSelectedRow(frame: HTMLElement | null): void {
  const row = frame?.querySelector('[aria-selected="true"]')?.getBoundingClientRect();
  const head = frame?.querySelector('thead')?.getBoundingClientRect();
  if (!frame || !row || !head) return;
  const { top, bottom } = frame.getBoundingClientRect();
  if (row.top < top + head.height) frame.scrollTop -= top + head.height - row.top;
  else if (row.bottom > bottom) frame.scrollTop += row.bottom - bottom;
}
