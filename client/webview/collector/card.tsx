import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CollectorView, RunningCollector, SubjectEvidence } from '../../../server/src/protocol/panel';
import { commandLine, moment, visible } from '../model/format';
import { STATE_MARKS } from '../model/status';
import type { Choices, State } from '../model/state';
import { decidingStep, stepsOf } from '../model/steps';
import { usePage } from '../page-context';
import { Button } from '../parts/button';
import { Notice } from '../parts/notice';
import { Staleness } from '../parts/staleness';
import { Badge } from '../parts/badge';
import { Fact, Prose } from '../parts/text';
import { Artifacts } from './artifacts';
import { LiveDelta, WouldHaveWritten } from './live-delta';
import { CausingLine, SideEffects } from './side-effects';
import { RunningStrip, StepBar } from './step-bar';
import { StepDetail } from './step-detail';

const SCROLL_MARGIN = 10;

interface CollectorCardProps {
  readonly collector: CollectorView;
  readonly running: RunningCollector | undefined;
  /** Whether anything runs, this collector or another. */
  readonly busy: boolean;
  readonly choices: Pick<Choices, 'step' | 'stepOpen'>;
  readonly reveal: State['reveal'];
}

/** The selected collector: its outcome and why, its readings, and the bytes that they hold for. */
export function CollectorCard(props: CollectorCardProps): VNode {
  const { collector, running, busy, reveal } = props;
  const { run } = usePage();
  const { key, evidence, status, notStarted } = collector;
  const mark = STATE_MARKS[status.state];
  const vanished = collector.stale.some(({ what, change }) => what === 'collector' && change === 'vanished');
  const probe = evidence ? 'Probe Again' : 'Probe';
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (reveal?.target === 'subject') showCard(card.current);
  }, [reveal, running === undefined]);
  return (
    <section ref={card} class={`subject ${running ? 'busy' : mark.tone}`} aria-labelledby="subject">
      <div class="subject-head">
        <h2 id="subject">{visible(collector.name)}</h2>
        {!running && <Badge mark={mark} pill />}
        {!running && evidence && <code class="reason">{status.why}</code>}
        {run && (
          <div class="actions">
            {!vanished && (
              <Button icon="play" label={probe} disabled={busy} onClick={() => run({ type: 'probe', key })}>
                <span class="roomy">{probe}</span>
              </Button>
            )}
            {!vanished && (collector.hasSuite || collector.gate) && (
              <Button icon="beaker" label="Run Gate" disabled={busy} onClick={() => run({ type: 'runGate', key })}>
                <span class="roomy">Run Gate</span>
              </Button>
            )}
            {evidence && (
              <Button
                icon="trash"
                label="Forget This Evidence"
                disabled={busy}
                onClick={() => run({ type: 'forget', key })}
              />
            )}
          </div>
        )}
      </div>
      {!running && notStarted !== undefined && (
        <Notice tone="undecided" icon="warning" title="The last run did not start">
          <Prose text={notStarted} />
        </Notice>
      )}
      {running ? (
        <>
          <p class="muted">Its readings and digests appear here when the run ends.</p>
          <RunningStrip running={running} />
        </>
      ) : evidence ? (
        <Recorded {...props} evidence={evidence} />
      ) : (
        <p class="muted">
          Nothing is known of how this collector behaves.{' '}
          <Prose text={run ? 'Probe it to find out.' : 'Run `gateproof probe` on it to find out.'} />
        </p>
      )}
    </section>
  );
}

function Recorded({ collector, evidence, choices, reveal }: CollectorCardProps & { evidence: SubjectEvidence }): VNode {
  const steps = stepsOf(collector);
  const deciding = decidingStep(steps, evidence);
  const step = steps.find(({ id }) => id === choices.step) ?? deciding;
  return (
    <div class={collector.stale.length > 0 ? 'recorded stale' : 'recorded'}>
      <Staleness status={collector.status} />
      <p>
        <Prose text={evidence.detail} /> <Prose text={collector.gate?.detail ?? ''} />
      </p>
      <CausingLine collector={collector} evidence={evidence} />
      <div class="panes">
        <LiveDelta
          step={step?.kind === 'source' ? deciding : step}
          chooser={<StepBar collector={collector} steps={steps} chosen={step?.id} />}
        >
          {step && <StepDetail collectorKey={collector.key} step={step} open={choices.stepOpen} reveal={reveal} />}
        </LiveDelta>
        <div class="pane">
          <Artifacts collector={collector} />
          <WouldHaveWritten evidence={evidence} />
          <SideEffects collector={collector} evidence={evidence} />
        </div>
      </div>
      <Remedy collector={collector} evidence={evidence} />
      <Circumstances collector={collector} evidence={evidence} />
    </div>
  );
}

interface EvidenceProps {
  readonly collector: CollectorView;
  readonly evidence: SubjectEvidence;
}

function Remedy({ collector, evidence }: EvidenceProps): VNode | null {
  const { explanations } = usePage();
  const { state, reason = '' } = collector.status;
  const remedy = state.startsWith('gate-')
    ? explanations?.run[reason]?.remedy
    : evidence.reason !== 'guard-held' && explanations?.probe[evidence.reason]?.remedy;
  if (!remedy || collector.stale.length > 0) return null;
  return (
    <Notice tone="quiet" icon="info" title="What to do">
      <Prose text={remedy} />
    </Notice>
  );
}

function Circumstances({ collector: { earlierGate }, evidence }: EvidenceProps): VNode {
  const { pathOf } = usePage();
  const { interpreter, mode, notes } = evidence;
  return (
    <dl class="facts circumstances">
      <Fact name="Recorded">
        {moment(evidence.recordedAt)} by gateproof {visible(evidence.gateVersion)}
        {earlierGate && `; the gate ran ${moment(earlierGate.recordedAt)}`}
      </Fact>
      <Fact name="Ran">
        {mode === 'sandbox'
          ? 'in a sandbox'
          : 'without a sandbox, so the deploy flag is never tried and a write by another route is not held back'}
      </Fact>
      {interpreter && (
        <Fact name="Interpreter">
          <code>{commandLine(interpreter.command.map(pathOf))}</code> (from {SOURCES[interpreter.source]})
        </Fact>
      )}
      {notes.map((note) => (
        <Fact name="Note">
          <Prose text={note} />
        </Fact>
      ))}
    </dl>
  );
}

const SOURCES: Readonly<Record<NonNullable<SubjectEvidence['interpreter']>['source'], string>> = {
  setting: 'the setting',
  'project-file': 'the project file',
  editor: "the editor's Python selection",
  venv: "the project's virtual environment",
  shebang: 'the shebang',
  path: 'PATH',
};

/** Scrolls only when the readings or the collector's digest are out of sight, and then no further than keeps the matrix in view. */
function showCard(card: HTMLElement | null): void {
  const matrix = document.getElementById('matrix')?.getBoundingClientRect();
  if (!card || !matrix) return;
  const ends = ['.readings', '.hash'].map((part) => card.querySelector(part)?.getBoundingClientRect().bottom ?? 0);
  const overhang = Math.max(...ends) - window.innerHeight;
  if (matrix.top >= 0 && overhang <= 0) return;
  window.scrollBy(0, Math.min(overhang + SCROLL_MARGIN, matrix.top - SCROLL_MARGIN));
}
