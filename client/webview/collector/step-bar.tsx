import type { ComponentChildren, VNode } from 'preact';
import type { CollectorView, Running } from '../../../server/src/protocol/panel';
import { outcomeMark, type Mark } from '../model/mark';
import { labelOf, stepMark, stepTitle, type Step, type StepId } from '../model/steps';
import { usePage } from '../page-context';
import { moveFocus } from '../parts/arrow-keys';
import { Icon } from '../parts/icon';

// A gate may be asked for any number of runs and stop at the first.
const MOST_EMPTY_MARKS = 50;

interface StepBarProps {
  readonly collector: CollectorView;
  readonly steps: readonly Step[];
  readonly chosen: StepId | undefined;
}

/** Chooses the step whose readings and output are shown. Gate runs form a strip, one mark a run. */
export function StepBar({ collector, steps, chosen }: StepBarProps): VNode | null {
  const { choose } = usePage();
  if (steps.length < 2) return null;
  const { gate } = collector;
  const runs = steps.filter(({ kind }) => kind === 'run');
  const green = runs.filter((step) => stepMark(step).tone === 'good').length;
  const logs = new Set(gate?.runs.map(({ maskedSha256 }) => maskedSha256)).size;
  const agreement = runs.length < 2 ? '' : logs === 1 ? ', logs agree' : `, ${logs} different logs`;
  const option = (step: Step): VNode => {
    const { tone, icon, word } = stepMark(step);
    const label = `${stepTitle(step)}: ${word}`;
    return (
      <button
        type="button"
        role="radio"
        name={String(step.id)}
        class={`${step.kind === 'run' ? 'run-mark' : 'chip'} ${tone}`}
        aria-checked={step.id === chosen}
        aria-label={label}
        title={label}
        tabIndex={step.id === chosen ? 0 : -1}
        onClick={() => choose({ selected: collector.key, step: step.id })}
      >
        <Icon name={icon} />
        {step.kind !== 'run' && labelOf(step.id)}
      </button>
    );
  };
  return (
    <div
      class="step-bar"
      role="radiogroup"
      aria-label="Step"
      onKeyDown={(event) => moveFocus(event, [event.currentTarget])?.click()}
    >
      <div class="chips">{steps.filter(({ kind }) => kind !== 'run').map(option)}</div>
      {gate && (
        <Strip unreached={gate.repeat - runs.length} caption={`${green} of ${gate.repeat} green${agreement}`}>
          {runs.map(option)}
        </Strip>
      )}
    </div>
  );
}

export function RunningStrip({ running }: { readonly running: Running }): VNode | null {
  const { phase, runs = [], repeat = 1 } = running;
  if (phase !== 'suite') return null;
  const marks: Mark[] = runs.map(({ outcome }) => outcomeMark(outcome));
  if (runs.length < repeat) marks.push({ tone: 'busy', icon: 'loading', word: 'running' });
  return (
    <Strip unreached={repeat - marks.length} caption={`${runs.length} of ${repeat} done`}>
      {marks.map(({ tone, icon, word }, index) => (
        <span class={`run-mark ${tone}`} role="img" aria-label={`gate run ${index + 1}: ${word}`}>
          <Icon name={icon} />
        </span>
      ))}
    </Strip>
  );
}

function Strip(props: { unreached: number; caption: string; children: ComponentChildren }): VNode {
  return (
    <div class="strip">
      <span class="muted">Gate runs</span>
      {props.children}
      {Array.from({ length: Math.min(props.unreached, MOST_EMPTY_MARKS) }, () => (
        <span class="run-mark unreached" title="not reached" />
      ))}
      <span class="muted">{props.caption}</span>
    </div>
  );
}
