import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { CollectorView, Running } from '../../../server/src/protocol/panel';
import { visible } from '../model/format';
import type { Mark } from '../model/mark';
import { STATE_MARKS } from '../model/status';
import { cellsOf, labelOf, type Cell, type StepId } from '../model/steps';
import { usePage } from '../page-context';
import { ShortDigest } from '../parts/digest';
import { Badge } from '../parts/badge';
import { activityOf } from '../views/states';

interface RowProps {
  readonly collector: CollectorView;
  readonly running: Running | undefined;
  readonly selected: boolean;
  readonly openStep: StepId | undefined;
}

const QUEUED: Mark = { tone: 'quiet', icon: 'circle', word: 'queued' };
const RUNNING: Mark = { tone: 'busy', icon: 'loading', word: 'running' };

/** Draws again only when this row changed. Every `running` message brings new objects, even for rows that only wait. */
export function MatrixRow(props: RowProps): VNode {
  const { collector, running, selected, openStep } = props;
  const progress = running?.phase === 'queued' ? 'queued' : running;
  return useMemo(() => <Row {...props} />, [collector, progress, selected, openStep]);
}

function Row({ collector, running, selected, openStep }: RowProps): VNode {
  const { send, choose } = usePage();
  const { key, name, evidence, gate, notStarted } = collector;
  const { state: status, stale, why } = collector.status;
  const select = (event: MouseEvent): void => {
    const opensStep = event.target instanceof Element && event.target.closest('.step button');
    if (!opensStep && !selected) choose({ selected: key, step: undefined, stepOpen: false });
  };
  return (
    <tr aria-selected={selected} class={stale.length > 0 && !running ? 'stale' : undefined} onClick={select}>
      <th scope="row" class="name">
        <button
          type="button"
          name="name"
          class={send ? 'link' : undefined}
          tabIndex={selected ? 0 : -1}
          title={send ? 'Go to the source' : undefined}
          onClick={() => send?.({ type: 'openSource', key })}
        >
          {visible(name)}
        </button>
        {evidence && !running && (
          <small>
            <ShortDigest sha256={evidence.digest.sha256} />
            {status === 'admitted' && gate && ` gate ${gate.runs.length}/${gate.repeat}`}
          </small>
        )}
      </th>
      {cellsOf(collector, running).map((cell) => (
        <StepCell key={cell.id} cell={cell} collector={collector} settled={!running} open={cell.id === openStep} />
      ))}
      <td class="outcome">
        <Badge mark={running ? (running.phase === 'queued' ? QUEUED : RUNNING) : STATE_MARKS[status]} />
        <small
          title={
            running
              ? undefined
              : visible(notStarted ?? `${collector.status.summary} (${collector.status.reason ?? status})`)
          }
        >
          {running ? activityOf(running) : notStarted === undefined ? why : 'did not start'}
        </small>
      </td>
    </tr>
  );
}

interface CellProps {
  readonly cell: Cell;
  readonly collector: CollectorView;
  /** Whether the step is recorded, and so has output to open. */
  readonly settled: boolean;
  readonly open: boolean;
}

function StepCell({ cell, collector, settled, open }: CellProps): VNode {
  const { dispatch } = usePage();
  if (cell.kind === 'gap') {
    return (
      <td class="step gap" colSpan={cell.span}>
        <span>{cell.word}</span>
      </td>
    );
  }
  const badge = <Badge mark={cell.mark} />;
  return (
    <td class={`step ${cell.mark.tone}`}>
      {settled ? (
        <button
          type="button"
          name={cell.id}
          class="cell"
          tabIndex={-1}
          aria-label={`${labelOf(cell.id)}: ${cell.mark.word}`}
          aria-expanded={open}
          onClick={() => dispatch({ type: 'openStep', key: collector.key, step: cell.id })}
        >
          {badge}
        </button>
      ) : (
        <span class="cell">{badge}</span>
      )}
    </td>
  );
}
