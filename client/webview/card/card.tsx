import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Offer, Result, SubjectView } from '../../../server/src/protocol/panel';
import { moment, visible } from '../model/format';
import type { State } from '../model/state';
import { markOf } from '../model/status';
import { usePage } from '../page-context';
import { Badge } from '../parts/badge';
import { Button } from '../parts/button';
import { ShortDigest } from '../parts/digest';
import type { IconName } from '../parts/icon';
import { Notice } from '../parts/notice';
import { Fact, Prose } from '../parts/text';
import { CauseLink, SubjectContext } from './cause-link';
import { hasContent, RunPane } from './run-pane';

const FILES_SHOWN = 8;

interface CardProps {
  readonly subject: SubjectView;
  readonly state: State;
  /** Of the cards on the page, the one that the editor's commands mean. */
  readonly isCurrent: boolean;
  /** What only this kind of subject has. It stands below the changes. */
  readonly children?: ComponentChildren;
}

/** Any subject: what happened, what to do, the changes, and then the bytes that this holds for. */
export function Card({ subject, state, isCurrent, children }: CardProps): VNode {
  const { send, choose, run } = usePage();
  const { kind, key, name, result, status, notStarted, startOffer } = subject;
  const running = state.running.find((each) => each.key === key);
  const busy = state.running.length > 0;
  const mark = markOf(subject, running);
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isCurrent) send?.({ type: 'selected', key });
  }, [isCurrent, key]);
  useLayoutEffect(() => {
    if (isCurrent && state.reveal?.target === 'subject') showStart(card.current);
  }, [state.reveal, running === undefined]);
  const makeCurrent = isCurrent ? undefined : () => choose({ kind });
  return (
    <section
      ref={card}
      class={`card ${kind} ${mark.tone}`}
      aria-labelledby={`${kind}-name`}
      onPointerDown={makeCurrent}
      onFocusIn={makeCurrent}
    >
      <div class="card-head">
        <h3 id={`${kind}-name`}>{visible(name)}</h3>
        <Badge mark={mark} pill />
        {!running && result && <span title={status.reason}>{status.why}</span>}
        <Actions subject={subject} busy={busy} />
      </div>
      {!running && notStarted !== undefined && (
        <Notice tone="undecided" icon="warning" title="The last attempt did not start">
          <Prose text={notStarted} />
          {run && startOffer && (
            <div class="offers">
              <OfferButton subject={subject} offer={startOffer} busy={busy} />
            </div>
          )}
        </Notice>
      )}
      {running ? (
        <>
          <p class="muted">The result appears here when the run ends.</p>
          {children}
        </>
      ) : result ? (
        <SubjectContext.Provider value={subject}>
          <Recorded key={result.recordedAt} subject={subject} result={result} busy={busy}>
            {children}
          </Recorded>
        </SubjectContext.Provider>
      ) : (
        <p class="muted">
          Nothing is known yet of what{' '}
          <code class="inline">{visible(subject.kind === 'rehearsal' ? subject.safe : name)}</code> would change.
        </p>
      )}
    </section>
  );
}

function Actions({ subject, busy }: { readonly subject: SubjectView; readonly busy: boolean }): VNode | null {
  const { run } = usePage();
  if (!run) return null;
  const { key, result, canRun, canSave } = subject;
  const button = (type: 'probe' | 'runGate' | 'rehearse' | 'save', icon: IconName, label: string): VNode => (
    <Button icon={icon} label={label} disabled={busy} onClick={() => run({ type, key })}>
      <span class={type === 'save' ? undefined : 'roomy'}>{type === 'save' ? 'Save' : label}</span>
    </Button>
  );
  const again = result ? ' Again' : '';
  return (
    <div class="actions">
      {canRun && subject.kind === 'rehearsal' && button('rehearse', 'play', `Rehearse${again}`)}
      {canRun && subject.kind === 'collector' && button('probe', 'play', `Probe${again}`)}
      {canRun &&
        subject.kind === 'collector' &&
        (subject.hasSuite || subject.gate) &&
        button('runGate', 'beaker', 'Run Gate')}
      {canSave && button('save', 'save', 'Save in gateproof.json')}
      {result && (
        <Button
          icon="trash"
          label="Forget This Evidence"
          disabled={busy}
          onClick={() => run({ type: 'forget', key })}
        />
      )}
    </div>
  );
}

interface OfferProps {
  readonly subject: SubjectView;
  readonly offer: Offer;
  readonly busy: boolean;
}

function OfferButton({ subject: { key }, offer: { title }, busy }: OfferProps): VNode {
  const { run } = usePage();
  return (
    <Button disabled={busy} onClick={() => run?.({ type: 'takeOffer', key, title })}>
      {visible(title)}
    </Button>
  );
}

interface RecordedProps {
  readonly subject: SubjectView;
  readonly result: Result;
  readonly busy: boolean;
  readonly children: ComponentChildren;
}

function Recorded({ subject, result, busy, children }: RecordedProps): VNode {
  const { run, pathOf } = usePage();
  const { status, unsavedReads } = subject;
  const { paragraphs, advice, offers, files, facts } = result;
  const editsProject =
    (subject.kind === 'collector' || subject.projectFile) &&
    offers.some(({ action }) => action.kind === 'ok-exit' || action.kind === 'timeout');
  const runs = result.runs.filter(hasContent);
  const news =
    status.state === 'gate-failed'
      ? 'The gate failed, and files have changed since.'
      : 'This evidence no longer holds.';
  return (
    <div class={status.stale.length > 0 ? 'recorded stale' : 'recorded'}>
      {status.stale.length > 0 && (
        <Notice tone="undecided" icon="history" title={`${news} ${status.advice ?? ''}`}>
          <ul>
            {status.stale.map(({ message }) => (
              <li>{visible(message)}</li>
            ))}
          </ul>
        </Notice>
      )}
      <p>
        {paragraphs.map((text) => (
          <>
            <Prose text={text} />{' '}
          </>
        ))}
        {result.runs.map(
          ({ cause }) =>
            cause && (
              <>
                The write came from <CauseLink cause={cause} />.{' '}
              </>
            ),
        )}
      </p>
      {advice && (
        <Notice tone="quiet" icon="info" title="What to do">
          <Prose text={advice} />
          {run && offers.length > 0 && (
            <div class="offers">
              {offers.map((offer) => (
                <OfferButton subject={subject} offer={offer} busy={busy} />
              ))}
              {editsProject && <span class="muted">Accepted settings go into gateproof.json.</span>}
            </div>
          )}
        </Notice>
      )}
      {unsavedReads.length > 0 && (
        <p class="muted">It may read {visible(unsavedReads.join(', '))} until this window closes. Save keeps that.</p>
      )}
      {runs.length > 0 && (
        <div class={runs.length > 1 ? 'panes' : 'pane'}>
          {runs.map((each) => (
            <RunPane subject={subject} run={each} />
          ))}
        </div>
      )}
      {children}
      <dl class="facts circumstances">
        <Fact name="Recorded">
          {moment(result.recordedAt)} by gateproof {visible(result.gateVersion)}
        </Fact>
        {subject.kind === 'rehearsal' && files.length > 0 && (
          <Fact name="Holds for">
            {files.slice(0, FILES_SHOWN).map(({ path, sha256 }) => (
              <div>
                {pathOf(path)} <ShortDigest sha256={sha256} />
              </div>
            ))}
            {files.length > FILES_SHOWN && `and ${files.length - FILES_SHOWN} more, ${files.length} in all`}
          </Fact>
        )}
        {facts.map(([fact, text]) => (
          <Fact name={fact}>
            <Prose text={text} />
          </Fact>
        ))}
      </dl>
    </div>
  );
}

/** Scrolls no further than brings the verdict and its advice into view. */
function showStart(card: HTMLElement | null): void {
  for (const part of ['.recorded > p', '.recorded > .notice', ':scope > .notice', '.card-head'])
    card?.querySelector(part)?.scrollIntoView({ block: 'nearest' });
}
