import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { GateRun, LegEvidence, SourceCheck } from '../../../server/src/protocol/panel';
import { commandLine, duration, number, visible } from '../model/format';
import type { State } from '../model/state';
import { COLUMNS, stepTitle, type Step } from '../model/steps';
import { usePage } from '../page-context';
import { Digest } from '../parts/digest';
import { Icon } from '../parts/icon';
import { Fact, LogLines, OutputTail, Prose } from '../parts/text';

interface StepDetailProps {
  readonly collectorKey: string;
  readonly step: Step;
  readonly open: boolean;
  readonly reveal: State['reveal'];
}

/** What a cell of the matrix opens: the step's command, exit code, duration and output. */
export function StepDetail({ collectorKey, step, open, reveal }: StepDetailProps): VNode {
  const { choose } = usePage();
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (reveal?.target === 'step' && open) box.current?.scrollIntoView({ block: 'nearest' });
  }, [reveal]);
  return (
    <section ref={box} class="step-detail" aria-label={`Details of the ${stepTitle(step)}`}>
      <button
        type="button"
        class="disclosure"
        aria-expanded={open}
        onClick={() => choose({ selected: collectorKey, step: step.id, stepOpen: !open })}
      >
        <Icon name="chevronRight" />
        <strong>{stepTitle(step)}</strong> <span class="muted">{headline(step)}</span>
      </button>
      {open && (
        <dl class="facts">
          {step.kind === 'source' && <SourceFacts check={step.check} />}
          {step.kind === 'leg' && <LegFacts leg={step.leg} />}
          {step.kind === 'run' && <RunFacts run={step.run} suite={step.suite} />}
        </dl>
      )}
    </section>
  );
}

function headline(step: Step): string {
  if (step.kind === 'source') return 'markers and assignment';
  const { exitCode, durationMs } = step.kind === 'leg' ? step.leg : step.run;
  const ending = step.kind === 'leg' && step.leg.timedOut ? 'timed out' : `exit ${exitCode ?? 'unknown'}`;
  return `${ending} · ${duration(durationMs)}`;
}

function SourceFacts({ check: { missingMarkers, assignmentLine } }: { readonly check: SourceCheck }): VNode {
  return (
    <>
      <Fact name="Purpose">{COLUMNS.source.purpose}</Fact>
      <Fact name="Markers">
        {missingMarkers.length === 0 ? 'all present' : 'missing'}
        {missingMarkers.map((marker) => (
          <>
            {' '}
            <code class="inline">{visible(marker)}</code>
          </>
        ))}
      </Fact>
      <Fact name="Assignment">{assignmentLine === undefined ? 'none found' : `line ${assignmentLine}`}</Fact>
    </>
  );
}

function LegFacts({ leg }: { readonly leg: LegEvidence }): VNode {
  return (
    <>
      <Fact name="Purpose">{COLUMNS[leg.name].purpose}</Fact>
      <Command words={leg.command} />
      <Fact name="Output">
        <OutputTail label="End of standard output" text={leg.stdoutTail} />
      </Fact>
      <Fact name="Errors">
        <OutputTail label="End of standard error" text={leg.stderrTail} />
      </Fact>
    </>
  );
}

function RunFacts({ run, suite }: { readonly run: GateRun; readonly suite: readonly string[] }): VNode {
  const { explanations } = usePage();
  const counts = Object.entries<number>({ ...run.counts }).filter(([name, total]) => total > 0 || name === 'passed');
  return (
    <>
      <Command words={suite} />
      <Fact name="Reason">
        <code class="reason">{explanations?.words[run.reason] ?? run.reason}</code>:{' '}
        <Prose text={explanations?.run[run.reason] ?? ''} />
      </Fact>
      <Fact name="Tests">
        {counts.map(([name, total]) => `${number(total)} ${name}`).join(', ')} ({visible(run.runner)})
      </Fact>
      {run.lines.length > 0 && (
        <Fact name="Decided by">
          <LogLines lines={run.lines} />
        </Fact>
      )}
      <Fact name="Log">
        <Digest sha256={run.logSha256} of="the log" />
      </Fact>
      <Fact name="Masked log">
        <Digest sha256={run.maskedSha256} of="the masked log" />
      </Fact>
      <Fact name="Output">
        <OutputTail label="End of the log" text={run.outputTail} />
      </Fact>
    </>
  );
}

function Command({ words }: { readonly words: readonly string[] }): VNode {
  const { pathOf } = usePage();
  return (
    <Fact name="Command">
      <code>{commandLine(words.map(pathOf))}</code>
    </Fact>
  );
}
