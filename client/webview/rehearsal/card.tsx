import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Rehearsal, RehearsalView, RunningRehearsal } from '../../../server/src/protocol/panel';
import { moment, visible } from '../model/format';
import type { State } from '../model/state';
import { usePage } from '../page-context';
import { Button } from '../parts/button';
import { ShortDigest } from '../parts/digest';
import { Notice } from '../parts/notice';
import { Staleness } from '../parts/staleness';
import { Badge } from '../parts/badge';
import { Fact, Prose } from '../parts/text';
import { markOf } from './marks';
import { RunPane } from './run-pane';

const FILES_SHOWN = 8;

interface CardProps {
  readonly rehearsal: RehearsalView;
  readonly phase: RunningRehearsal['phase'] | undefined;
  /** Whether anything runs, this rehearsal or something else. */
  readonly busy: boolean;
  readonly reveal: State['reveal'];
}

/** One rehearsal: its verdict, and its safe and armed runs side by side. */
export function RehearsalCard({ rehearsal, phase, busy, reveal }: CardProps): VNode {
  const { run, send } = usePage();
  const { key, name, evidence, status, canRun, notStarted } = rehearsal;
  const mark = markOf(rehearsal, phase);
  const again = evidence ? 'Rehearse Again' : 'Rehearse';
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (reveal?.target === 'rehearsal') card.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [reveal]);
  return (
    <section ref={card} class={`rehearsal ${mark.tone}`} aria-labelledby="rehearsal">
      <div class="subject-head">
        <h3 id="rehearsal">{visible(name)}</h3>
        <Badge mark={mark} pill />
        {!phase && evidence && <code class="reason">{status.why}</code>}
        <div class="actions">
          {run && canRun && (
            <Button icon="play" label={again} disabled={busy} onClick={() => run({ type: 'rehearse', key })}>
              <span class="roomy">{again}</span>
            </Button>
          )}
          {send && evidence && (
            <Button
              icon="trash"
              label="Forget This Evidence"
              disabled={busy}
              onClick={() => send({ type: 'forget', key })}
            />
          )}
        </div>
      </div>
      {!phase && notStarted && (
        <Notice tone="undecided" icon="warning" title="The last attempt did not start">
          <Prose text={notStarted} />
        </Notice>
      )}
      {phase ? (
        <p class="muted">What it would change appears here when the run ends.</p>
      ) : evidence ? (
        <Recorded key={evidence.recordedAt} rehearsal={rehearsal} evidence={evidence} />
      ) : (
        <p class="muted">
          Nothing is known yet of what <code class="inline">{visible(rehearsal.safe)}</code> would change.
        </p>
      )}
    </section>
  );
}

function Recorded({ rehearsal, evidence }: { readonly rehearsal: RehearsalView; readonly evidence: Rehearsal }): VNode {
  const { explanations, pathOf } = usePage();
  const { verdict, reason, detail, nextStep, runs, notes, files, cwd, settings } = evidence;
  const isStale = rehearsal.status.stale.length > 0;
  const advice = nextStep ?? (verdict === 'admitted' ? undefined : explanations?.rehearsal[reason]?.remedy);
  return (
    <div class={isStale ? 'recorded stale' : 'recorded'}>
      <Staleness status={rehearsal.status} />
      <p>
        <Prose text={detail} />
      </p>
      <div class={runs.length > 1 ? 'panes' : 'pane'}>
        {runs.map((run) => (
          <RunPane rehearsal={rehearsal} evidence={evidence} run={run} />
        ))}
      </div>
      {advice && !isStale && (
        <Notice tone="quiet" icon="info" title="What to do">
          <Prose text={advice} />
        </Notice>
      )}
      <dl class="facts circumstances">
        <Fact name="Recorded">
          {moment(evidence.recordedAt)} by gateproof {visible(evidence.gateVersion)}, in {pathOf(cwd)}
        </Fact>
        {files.length > 0 && (
          <Fact name="Holds for">
            {files.slice(0, FILES_SHOWN).map(({ path, sha256 }) => (
              <div>
                {pathOf(path)} <ShortDigest sha256={sha256} />
              </div>
            ))}
            {files.length > FILES_SHOWN && `and ${files.length - FILES_SHOWN} more`}
          </Fact>
        )}
        {settings.allow.length > 0 && <Fact name="Allowed">{settings.allow.map(pathOf).join(', ')}</Fact>}
        {notes.map((note) => (
          <Fact name="Note">
            <Prose text={note} />
          </Fact>
        ))}
      </dl>
    </div>
  );
}
