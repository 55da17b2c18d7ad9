import type { ComponentChildren, VNode } from 'preact';
import type { Delta, Reading, SubjectEvidence } from '../../../server/src/protocol/panel';
import { number, visible } from '../model/format';
import { outcomeMark, type Mark } from '../model/mark';
import { labelOf, stepTitle, type Step } from '../model/steps';
import { usePage } from '../page-context';
import { ShortDigest } from '../parts/digest';
import { Badge } from '../parts/badge';
import { Diff } from '../parts/text';

type Field = Delta['changed'][number];

/** Changes that the three columns cannot show. */
const UNSEEN: Readonly<Partial<Record<Field, string>>> = {
  ctimeNs: 'Its change time moved, which shows a write that was undone.',
  inode: 'It was replaced by another file.',
  event: 'The watch saw a write that left no trace.',
};

interface LiveDeltaProps {
  readonly step: Step | undefined;
  /** Stands beside the heading where it fits. */
  readonly chooser: VNode;
  readonly children: ComponentChildren;
}

export function LiveDelta({ step, chooser, children }: LiveDeltaProps): VNode {
  const isCopy = step?.kind === 'run' && step.run.isolated;
  return (
    <section class="pane" aria-labelledby="live-delta">
      <div class="pane-head">
        <h4 id="live-delta">Before and after</h4>
        {chooser}
      </div>
      {children}
      {step && step.kind !== 'source' ? (
        <div class="frame">
          <table class="readings" aria-label={`Readings around the ${stepTitle(step)}`}>
            <thead>
              <tr>
                <th scope="col">Reading</th>
                <th scope="col">Bytes</th>
                <th scope="col">sha256</th>
                <th scope="col">mtime (ns)</th>
              </tr>
            </thead>
            <Readings
              title={isCopy ? 'Copy of the live file' : 'Live file'}
              delta={step.kind === 'leg' ? step.leg.live : step.run.live}
            />
            {step.kind === 'leg' ? (
              <Readings title="Its copy" delta={step.leg.standIn} standIn={step.id === 'control' ? 'due' : 'barred'} />
            ) : (
              step.run.watched.map((delta) => (
                <Readings title={isCopy ? 'Watched, as a copy' : 'Watched'} delta={delta} />
              ))
            )}
          </table>
        </div>
      ) : (
        <p class="muted">The collector never ran, so there are no readings.</p>
      )}
    </section>
  );
}

export function WouldHaveWritten({ evidence }: { readonly evidence: SubjectEvidence }): VNode | null {
  const leg = evidence.legs.find(({ name, wrote }) => wrote && name !== 'control');
  if (!leg) return null;
  const { before, after } = leg.standIn;
  const sameBytes = before.exists && after.exists && before.sha256 === after.sha256;
  return (
    <section aria-labelledby="written">
      <h4 id="written">What it would have written</h4>
      {leg.diff && !sameBytes ? (
        <Diff label={`The change that the "${labelOf(leg.name)}" run made to the copy`} text={leg.diff} />
      ) : (
        <p class="muted">
          {!after.exists
            ? 'It left no file behind.'
            : sameBytes
              ? 'It wrote the file and left the same bytes in it.'
              : `No diff, since ${leg.noDiff ?? 'it is binary or large'}.`}
        </p>
      )}
    </section>
  );
}

interface ReadingsProps {
  readonly title: string;
  readonly delta: Delta;
  /** For the copy, whether this run is meant to write it. */
  readonly standIn?: 'due' | 'barred';
}

function Readings({ title, delta, standIn }: ReadingsProps): VNode {
  const { pathOf } = usePage();
  const shown = delta.changed.some((field) => !UNSEEN[field]);
  const remarks = shown ? [] : delta.changed.flatMap((field) => UNSEEN[field] ?? []);
  if (delta.sidecars?.length)
    remarks.push(`Changed beside it: ${delta.sidecars.map(({ suffix }) => suffix).join(', ')}`);
  if (delta.entries?.length) remarks.push(`Changed inside: ${delta.entries.map(visible).join(', ')}`);
  return (
    <tbody class={standIn === 'due' ? 'good' : 'bad'}>
      <tr>
        <th scope="rowgroup" colSpan={4}>
          <div class="readings-title">
            <strong>{title}</strong>
            <span class="muted path">{standIn ? '' : pathOf(delta.path)}</span>
            <Badge mark={deltaMark(delta, standIn)} />
          </div>
        </th>
      </tr>
      <ReadingRow name="before" reading={delta.before} changed={[]} />
      <ReadingRow name="after" reading={delta.after} changed={delta.changed} />
      {remarks.length > 0 && (
        <tr>
          <td colSpan={4} class="remark">
            {remarks.join(' ')}
          </td>
        </tr>
      )}
    </tbody>
  );
}

function deltaMark({ changed }: Delta, standIn: ReadingsProps['standIn']): Mark {
  const wrote = changed.length > 0;
  if (standIn === 'due')
    return wrote ? outcomeMark('passed', 'written, as due') : outcomeMark('undecided', 'unchanged');
  return wrote ? outcomeMark('failed', standIn ? 'written' : 'changed') : outcomeMark('passed', 'unchanged');
}

function ReadingRow({ name, reading, changed }: { name: string; reading: Reading; changed: readonly Field[] }): VNode {
  const value = (field: Field, content: ComponentChildren): ComponentChildren =>
    changed.includes(field) || changed.includes('exists') ? (
      <mark>
        {content}
        <span class="unseen"> (changed)</span>
      </mark>
    ) : (
      content
    );
  return (
    <tr>
      <th scope="row">{name}</th>
      {reading.exists ? (
        <>
          <td>{value('bytes', number(reading.bytes))}</td>
          <td>{value('sha256', <ShortDigest sha256={reading.sha256} />)}</td>
          <td>{value('mtimeNs', reading.mtimeNs)}</td>
        </>
      ) : (
        <td colSpan={3}>{value('exists', 'absent')}</td>
      )}
    </tr>
  );
}
