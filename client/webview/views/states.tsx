import type { VNode } from 'preact';
import type { LedgerProblem, RunningCollector } from '../../../server/src/protocol/panel';
import { baseName, number, visible } from '../model/format';
import { usePage } from '../page-context';
import { Icon } from '../parts/icon';
import { Notice } from '../parts/notice';
import { Prose } from '../parts/text';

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
  const { send } = usePage();
  return (
    <section class="empty">
      <Icon name="beaker" />
      <h2>No evidence yet</h2>
      <p>A probe runs a collector against a stand-in for its live file, and records what it wrote.</p>
      {send ? (
        <p>
          Open a Python or shell collector and run <strong>Gateproof: Probe This Collector</strong>. To list it here,
          give it a <code class="inline"># gateproof: collector</code> comment.
        </p>
      ) : (
        <p>
          Run <code class="inline">gateproof probe COLLECTOR</code>, then export again.
        </p>
      )}
    </section>
  );
}

/** The live region is always there, since a screen reader misses one that appears with its text. */
export function Progress({ running }: { readonly running: readonly RunningCollector[] }): VNode {
  const active = running.find(({ phase }) => phase !== 'queued');
  const waiting = running.filter(({ phase }) => phase === 'queued').length;
  const facts = [active && activityOf(active), waiting > 0 && `${number(waiting)} waiting`];
  return (
    <div class="progress" role="status">
      {running.length > 0 && (
        <>
          <Icon name="loading" />
          <span>
            <strong>{active ? `Probing ${visible(baseName(active.key))}` : 'Starting'}</strong>{' '}
            <span class="muted">{facts.filter(Boolean).join(' · ')}</span>
          </span>
        </>
      )}
    </div>
  );
}

export function activityOf({ phase, currentLeg, legs, runs = [], repeat = 1 }: RunningCollector): string {
  if (phase === 'suite') return `gate run ${Math.min(runs.length + 1, repeat)} of ${repeat}`;
  if (phase === 'queued') return '';
  return currentLeg ?? legs.at(-1)?.name ?? 'source check';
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
