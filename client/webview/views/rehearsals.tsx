import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { RehearsalView, Running } from '../../../server/src/protocol/panel';
import { Card } from '../card/card';
import { effectsOf } from '../card/run-pane';
import { count, visible } from '../model/format';
import { markOf, STATES } from '../model/status';
import type { State } from '../model/state';
import { usePage } from '../page-context';
import { moveFocus } from '../parts/arrow-keys';
import { Badge } from '../parts/badge';

interface RehearsalsProps {
  readonly rehearsals: readonly RehearsalView[];
  readonly state: State;
  readonly isCurrent: boolean;
}

/** The list, where there are several, and below it the selected rehearsal. */
export function Rehearsals({ rehearsals, state, isCurrent }: RehearsalsProps): VNode | null {
  const { running, choices } = state;
  // While work is under way the rows keep their places.
  const order = useRef<readonly string[]>([]);
  const rows = useMemo(() => {
    if (running.length === 0) order.current = worstFirst(rehearsals).map(({ key }) => key);
    const known = new Map(rehearsals.map((one) => [one.key, one]));
    return [...new Set([...order.current, ...known.keys()])].flatMap((key) => known.get(key) ?? []);
  }, [rehearsals, running]);
  const selected = rows.find(({ key }) => key === choices.rehearsal) ?? rows[0];
  if (!selected) return null;
  return (
    <section class="rehearsals" aria-labelledby="rehearsals">
      <div class="section-head">
        <h2 id="rehearsals">Rehearsals</h2>
        <span class="muted">What {rows.length > 1 ? count(rows.length, 'command') : 'the command'} would change.</span>
      </div>
      {rows.length > 1 && <List rows={rows} selected={selected} running={running} />}
      <Card key={selected.key} subject={selected} state={state} isCurrent={isCurrent} />
    </section>
  );
}

interface ListProps {
  readonly rows: readonly RehearsalView[];
  readonly selected: RehearsalView;
  readonly running: readonly Running[];
}

function List({ rows, selected, running }: ListProps): VNode {
  const { choose } = usePage();
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTableSectionElement }): void => {
    const row = moveFocus(event, [...event.currentTarget.rows])?.closest('tr');
    if (row) choose({ rehearsal: rows[row.sectionRowIndex]?.key });
  };
  return (
    <div class="frame rehearsal-frame">
      <table class="rehearsal-list" role="grid" aria-labelledby="rehearsals">
        <thead>
          <tr>
            <th scope="col">Rehearsal</th>
            <th scope="col" class="effect" title="The command as given. It must change nothing.">
              Safe run
            </th>
            <th scope="col" class="effect" title="The same job with the safety off. It should change something.">
              Armed run
            </th>
            <th scope="col">Outcome</th>
          </tr>
        </thead>
        <tbody onKeyDown={onKeyDown}>
          {rows.map((row) => (
            <tr key={row.key} aria-selected={row === selected} onClick={() => choose({ rehearsal: row.key })}>
              <th scope="row">
                <button type="button" tabIndex={row === selected ? 0 : -1}>
                  {visible(row.name)}
                </button>{' '}
                <span class="tag">{row.projectFile && !row.canSave ? 'saved' : 'not saved'}</span>
              </th>
              {[row.result?.runs[0], row.result?.runs[1]].map((run) => (
                <td class="effect">{run ? effectsOf(run) || 'no change' : '–'}</td>
              ))}
              <td>
                <Badge
                  mark={markOf(
                    row,
                    running.find(({ key }) => key === row.key),
                  )}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function worstFirst(rehearsals: readonly RehearsalView[]): RehearsalView[] {
  const rank = ({ status }: RehearsalView): number => STATES.indexOf(status.state);
  return rehearsals.toSorted((one, other) => rank(one) - rank(other));
}
