import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { CollectorView, EvidenceView, ReceiptView, StatusState } from '../../../server/src/protocol/panel';
import { count, moment, number, visible } from '../model/format';
import type { Mark } from '../model/mark';
import { STATE_MARKS, STATES } from '../model/status';
import { changedPaths, stepsOf } from '../model/steps';
import { usePage } from '../page-context';
import { Link } from '../parts/button';
import { Icon } from '../parts/icon';

const ALWAYS_COUNTED: readonly StatusState[] = ['admitted', 'refused'];
const TILES = [...new Set([...ALWAYS_COUNTED, ...STATES])];
const NAMES_SHOWN = 3;
/** What a reviewer reads first: how many were admitted and refused, why, and whether live data was touched. */
export function Summary({ view, chosen }: { readonly view: EvidenceView; readonly chosen?: StatusState }): VNode {
  const { collectors, receipts } = view;
  const refusals = useMemo(() => <Refusals collectors={collectors} />, [collectors]);
  const live = useMemo(() => collectors.length > 0 && <LiveData collectors={collectors} />, [collectors]);
  const signed = useMemo(() => receipts.length > 0 && <Signatures receipts={receipts} />, [receipts]);
  return (
    <section class="summary" aria-label="Summary">
      {collectors.length > 0 && <Tiles collectors={collectors} chosen={chosen} />}
      <div class="assurances">
        {refusals}
        {live}
        {signed}
      </div>
    </section>
  );
}

function Tiles({ collectors, chosen }: { collectors: readonly CollectorView[]; chosen?: StatusState }): VNode {
  const { choose } = usePage();
  const states = collectors.map(({ status }) => status.state);
  return (
    <div class="tiles" role="group" aria-label="Collectors by outcome">
      {TILES.map((status) => {
        const total = states.filter((other) => other === status).length;
        if (total === 0 && status !== chosen && !ALWAYS_COUNTED.includes(status)) return null;
        const { tone, icon, word } = STATE_MARKS[status];
        return (
          <button
            key={status}
            type="button"
            class={`tile ${total > 0 ? tone : 'quiet'}`}
            aria-pressed={status === chosen}
            title={status === chosen ? 'Show every collector' : 'Show only these in the matrix'}
            onClick={() => choose({ status: status === chosen ? undefined : status })}
          >
            <Icon name={icon} />
            <b>{number(total)}</b> {word}
          </button>
        );
      })}
    </div>
  );
}

function Refusals({ collectors }: { readonly collectors: readonly CollectorView[] }): VNode | null {
  const refused = collectors.filter(({ status }) => status.state === 'refused');
  const whys = refused.map(({ status }) => status.why);
  const causes = [...new Set(whys)].map((why) => `${why} (${number(whys.filter((each) => each === why).length)})`);
  if (causes.length === 0) return null;
  return (
    <Assurance tone="bad" icon="error" word="Refused">
      {causes.join(', ')}
    </Assurance>
  );
}

function LiveData({ collectors }: { readonly collectors: readonly CollectorView[] }): VNode {
  const { pathOf, dispatch, run } = usePage();
  const runs = collectors.flatMap((collector) =>
    stepsOf(collector).flatMap((step) => (step.kind === 'source' ? [] : [{ collector, step }])),
  );
  const few = (files: readonly string[]): string => {
    const distinct = [...new Set(files)];
    return distinct.length > NAMES_SHOWN ? count(distinct.length, 'file') : distinct.map(pathOf).join(', ');
  };
  const changed = collectors.filter(({ realChanges }) => realChanges.length > 0);
  if (changed.length > 0) {
    return (
      <>
        {changed.map(({ key, name, realChanges }) => (
          <Assurance tone="bad" icon="warning" word="Live data changed">
            {few(realChanges.map(({ path }) => path))} really changed under{' '}
            <Link onClick={() => dispatch({ type: 'select', key })}>{visible(name)}</Link> on{' '}
            {moment(realChanges[0]?.recordedAt ?? '')}. Check it, and restore it if need be.{' '}
            {run && <Link onClick={() => run({ type: 'dismiss', key })}>Dismiss</Link>}
          </Assurance>
        ))}
      </>
    );
  }
  // A suite in the sandbox changes only copies.
  if (runs.some(({ step }) => changedPaths(step).length > 0 && !(step.kind === 'run' && step.run.isolated))) {
    return (
      <Assurance tone="quiet" icon="history" word="Live data was changed">
        That has since been restored or dismissed.
      </Assurance>
    );
  }
  if (runs.length === 0) {
    return (
      <Assurance tone="quiet" icon="shield" word="No readings yet">
        No collector has been run.
      </Assurance>
    );
  }
  const current = runs.some(({ collector }) => collector.status.stale.length === 0);
  return (
    <Assurance tone={current ? 'good' : 'quiet'} icon="shield" word="Live data untouched">
      {few(runs.flatMap(({ collector }) => collector.evidence?.livePath ?? []))}, unchanged in{' '}
      {count(runs.length, 'run')}
      {current ? '' : ', on evidence that is now stale'}
    </Assurance>
  );
}

function Signatures({ receipts }: { readonly receipts: readonly ReceiptView[] }): VNode {
  const total = (holds: (receipt: ReceiptView) => boolean): number => receipts.filter(holds).length;
  const failed = total(({ signature }) => signature.state === 'failed');
  const unchecked = total(({ signature }) => signature.state === 'unchecked');
  const retracted = total(({ quarantined }) => quarantined);
  const mark: Mark =
    failed > 0
      ? { tone: 'bad', icon: 'warning', word: `${count(failed, 'receipt')} ${failed === 1 ? 'is' : 'are'} invalid` }
      : unchecked > 0
        ? { tone: 'undecided', icon: 'unverified', word: `${count(unchecked, 'receipt')} signed by an untrusted key` }
        : { tone: 'good', icon: 'verified', word: 'Every signature is valid' };
  return (
    <Assurance {...mark}>
      <Link onClick={() => document.getElementById('verdicts')?.focus()}>{count(receipts.length, 'receipt')}</Link>
      {retracted > 0 && `, ${number(retracted)} retracted by a regrade`}
    </Assurance>
  );
}

function Assurance({ tone, icon, word, children }: Mark & { readonly children: ComponentChildren }): VNode {
  return (
    <p class={`assurance ${tone}`}>
      <Icon name={icon} />
      <span>
        <strong>{word}:</strong> {children}
      </span>
    </p>
  );
}
