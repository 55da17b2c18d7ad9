import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { EvidenceView, RehearsalRun, RehearsalView, RunningRehearsal } from '../../../server/src/protocol/panel';
import { count, visible } from '../model/format';
import { STATES } from '../model/status';
import type { State } from '../model/state';
import { usePage } from '../page-context';
import { moveFocus } from '../parts/arrow-keys';
import { Badge } from '../parts/badge';
import { RehearsalCard } from './card';
import { markOf } from './marks';

/** The list, where there are several, and below it the selected rehearsal. */
export function Rehearsals({ view, state }: { readonly view: EvidenceView; readonly state: State }): VNode | null {
  const { rehearsing, running, choices, reveal } = state;
  // While work is under way the rows keep their places.
  const order = useRef<readonly string[]>([]);
  const rows = useMemo(() => {
    if (rehearsing.length === 0) order.current = worstFirst(view.rehearsals).map(({ key }) => key);
    const known = new Map([...rehearsing.map(newcomer), ...view.rehearsals].map((one) => [one.key, one]));
    return [...new Set([...order.current, ...known.keys()])].flatMap((key) => known.get(key) ?? []);
  }, [view.rehearsals, rehearsing]);
  const selected = rows.find(({ key }) => key === choices.rehearsal) ?? rows[0];
  const phaseOf = ({ key }: RehearsalView): RunningRehearsal['phase'] | undefined =>
    rehearsing.find((one) => one.key === key)?.phase;
  if (!selected) return null;
  return (
    <section class="rehearsals" aria-labelledby="rehearsals">
      <div class="section-head">
        <h2 id="rehearsals">Rehearsals</h2>
        <span class="muted">What each command would change. Nothing real was written.</span>
      </div>
      {rows.length > 1 && <List rows={rows} selected={selected} phaseOf={phaseOf} />}
      <RehearsalCard
        key={selected.key}
        rehearsal={selected}
        phase={phaseOf(selected)}
        busy={rehearsing.length + running.length > 0}
        reveal={reveal}
      />
    </section>
  );
}

interface ListProps {
  readonly rows: readonly RehearsalView[];
  readonly selected: RehearsalView;
  readonly phaseOf: (rehearsal: RehearsalView) => RunningRehearsal['phase'] | undefined;
}

function List({ rows, selected, phaseOf }: ListProps): VNode {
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
                </button>
              </th>
              {[0, 1].map((index) => (
                <td class="effect">{effectOf(row.evidence?.runs[index])}</td>
              ))}
              <td>
                <Badge mark={markOf(row, phaseOf(row))} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function effectOf(run: RehearsalRun | undefined): string {
  if (!run) return '–';
  const calls = run.calls.filter(({ effect }) => effect === 'changes').length;
  const effects = [run.changes.length > 0 && count(run.changes.length, 'change'), calls > 0 && count(calls, 'call')];
  return effects.filter(Boolean).join(', ') || 'no change';
}

function worstFirst(rehearsals: readonly RehearsalView[]): RehearsalView[] {
  const rank = ({ status }: RehearsalView): number => STATES.indexOf(status.state);
  return rehearsals.toSorted((one, other) => rank(one) - rank(other));
}

/** Any command can be rehearsed, so one that runs now may be new to the view. */
function newcomer({ key, name }: RunningRehearsal): RehearsalView {
  const status = { state: 'unprobed', headline: '', why: '', summary: '', stale: [] } as const;
  return { key, name, cwd: '', safe: '', canRun: false, status };
}
