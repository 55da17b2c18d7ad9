import type { VNode } from 'preact';
import type { LedgerProblem, Running } from '../../../server/src/protocol/panel';
import { number, visible } from '../model/format';
import type { State } from '../model/state';
import { labelOf } from '../model/steps';
import { usePage } from '../page-context';
import { Button } from '../parts/button';
import { Icon } from '../parts/icon';
import { Notice } from '../parts/notice';
import { Prose } from '../parts/text';
import { PHASES } from '../model/status';

const PROBLEMS_SHOWN = 3;

export function Loading(): VNode {
  return (
    <p class="empty" role="status">
      <Icon name="loading" />
      Reading the ledger…
    </p>
  );
}

export function Empty(): VNode {
  const { send, run } = usePage();
  return (
    <section class="empty">
      <Icon name="beaker" />
      <h2>No evidence yet</h2>
      <p>A rehearsal runs a command with its writes thrown away, and shows what it would have changed.</p>
      {run && (
        <Button icon="play" primary onClick={() => run({ type: 'rehearseCommand' })}>
          Rehearse a Command
        </Button>
      )}
      {send ? (
        <p>
          For a script that writes a live snapshot, open it and run <strong>Gateproof: Probe This Collector</strong>.
        </p>
      ) : (
        <p>
          Run <code class="inline">gateproof rehearse -- COMMAND</code> or{' '}
          <code class="inline">gateproof probe COLLECTOR</code>, then export again.
        </p>
      )}
    </section>
  );
}

/** The live region is always there, since a screen reader misses one that appears with its text. */
export function Progress({ running }: Pick<State, 'running'>): VNode {
  const active = running.find(({ phase }) => phase !== 'queued');
  const waiting = running.filter(({ phase }) => phase === 'queued').length;
  const doing = active ? `${active.kind === 'collector' ? 'Probing' : 'Rehearsing'} ${active.name}` : 'Starting';
  const facts = [active && activityOf(active), waiting > 0 && `${number(waiting)} waiting`];
  return (
    <div class="progress" role="status">
      {running.length > 0 && (
        <>
          <Icon name="loading" />
          <span>
            <strong>{visible(doing)}</strong> <span class="muted">{facts.filter(Boolean).join(' · ')}</span>
          </span>
        </>
      )}
    </div>
  );
}

export function activityOf({ phase, currentLeg, legs, runs = [], repeat = 1 }: Running): string {
  if (phase === 'suite') return `gate run ${Math.min(runs.length + 1, repeat)} of ${repeat}`;
  if (phase !== 'probe') return phase === 'queued' ? '' : PHASES[phase];
  return labelOf(currentLeg ?? legs.at(-1)?.name ?? 'source').toLowerCase();
}

export function Problems({ problems }: { readonly problems: readonly LedgerProblem[] }): VNode | null {
  if (problems.length === 0) return null;
  const list = (part: readonly LedgerProblem[]): VNode => (
    <ul>
      {part.map(({ message }) => (
        <li>
          <Prose text={message} />
        </li>
      ))}
    </ul>
  );
  return (
    <Notice tone="undecided" icon="warning" title="Some evidence may be missing">
      {list(problems.slice(0, PROBLEMS_SHOWN))}
      {problems.length > PROBLEMS_SHOWN && (
        <details>
          <summary class="disclosure">
            <Icon name="chevronRight" />
            {number(problems.length - PROBLEMS_SHOWN)} more
          </summary>
          {list(problems.slice(PROBLEMS_SHOWN))}
        </details>
      )}
    </Notice>
  );
}
