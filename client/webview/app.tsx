import { Fragment, type VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useReducer } from 'preact/hooks';
import type { EvidenceView, SubjectView } from '../../server/src/protocol/panel';
import type { Host } from './host';
import { moment, shortPath, visible } from './model/format';
import { withNewcomers } from './model/rows';
import { initialState, reduce, type State } from './model/state';
import { PageContext, usePage, type Page } from './page-context';
import { Button } from './parts/button';
import { Notice } from './parts/notice';
import { Collectors } from './collector/collectors';
import { Rehearsals } from './views/rehearsals';
import { Empty, Loading, Problems, Progress } from './views/states';
import { Summary } from './views/summary';
import { Verdicts } from './views/verdicts';

export function App({ host }: { readonly host: Host }): VNode {
  const [state, dispatch] = useReducer(reduce, host.savedChoices, initialState);
  const { view, trusted, choices } = state;
  useLayoutEffect(() => host.listen(dispatch), [host]);
  useEffect(() => host.saveChoices?.(choices), [host, choices]);
  const page = useMemo(
    (): Page => ({
      send: host.send,
      copy: host.copy,
      run: trusted ? host.send : undefined,
      dispatch,
      choose: (chosen) => dispatch({ type: 'choose', choices: chosen }),
      pathOf: (file) => visible(view ? shortPath(file, view) : file),
      explanations: view?.explanations,
    }),
    [host, trusted, view?.folders, view?.explanations],
  );
  return (
    <PageContext.Provider value={page}>
      <div class="page">
        <Header state={state} />
        <main>
          {state.error !== undefined && <Failure message={state.error} dismissible={view !== undefined} />}
          <Content state={state} />
        </main>
        {view && (
          <footer>
            {host.send ? 'Read' : 'Exported'} {moment(view.readAt)} by gateproof {view.gateVersion}.
            {!host.send && ' Staleness and signatures were checked then. Icons: Codicons by Microsoft, CC BY 4.0.'}
          </footer>
        )}
      </div>
    </PageContext.Provider>
  );
}

function Header({ state: { view, running } }: { readonly state: State }): VNode {
  const { send, run } = usePage();
  const busy = running.length > 0;
  const hasCollectors = view !== undefined && view.collectors.length > 0;
  const hasEntries = view !== undefined && view.rehearsals.some(({ canRun }) => canRun);
  const hasEvidence =
    view !== undefined &&
    (view.receipts.length > 0 || [...view.collectors, ...view.rehearsals].some((one) => one.result));
  return (
    <header class={busy ? 'masthead working' : 'masthead'}>
      <h1 class={busy ? 'unseen' : undefined}>
        <span class="brand">Gateproof</span> Evidence
      </h1>
      {!send && <span class="muted">{view?.folders.map(visible).join(', ')}</span>}
      <Progress running={running} />
      <div class="actions">
        {send && busy ? (
          <Button icon="stop" onClick={() => send({ type: 'cancel' })}>
            Cancel
          </Button>
        ) : (
          run && (
            <>
              {hasEntries && (
                <Button icon="runAll" primary={!hasCollectors} onClick={() => run({ type: 'rehearseAll' })}>
                  Rehearse All
                </Button>
              )}
              {hasCollectors && (
                <Button icon="runAll" primary onClick={() => run({ type: 'probeAll' })}>
                  Probe All
                </Button>
              )}
            </>
          )
        )}
        {send && hasEvidence && (
          <Button icon="export" label="Export as HTML" onClick={() => send({ type: 'export' })} />
        )}
        {send && <Button icon="refresh" label="Read the ledger again" onClick={() => send({ type: 'refresh' })} />}
      </div>
    </header>
  );
}

function Content({ state }: { readonly state: State }): VNode | null {
  const { running, choices, error } = state;
  const view = useMemo(() => state.view && withNewcomers(state.view, running), [state.view, running]);
  const { send, run } = usePage();
  const [fault, retry] = useErrorBoundary() as [unknown, () => void];
  useEffect(retry, [state.view]);
  if (fault) return <Failure message="The evidence has a shape that this page cannot draw." dismissible={false} />;
  if (!view) return error === undefined ? <Loading /> : null;
  const hasRows = view.collectors.length > 0;
  const hasRehearsals = view.rehearsals.length > 0;
  const first = !hasRows || (hasRehearsals && rehearsalsLead(view, state)) ? 'rehearsal' : 'collector';
  const current = (hasRows && hasRehearsals && choices.kind) || first;
  const sections = [
    <Fragment key="collectors">
      {hasRows && hasRehearsals && <h2>Collectors</h2>}
      {(hasRows || view.receipts.length > 0) && <Summary view={view} chosen={state.choices.status} />}
      {hasRows && <Collectors collectors={view.collectors} state={state} isCurrent={current === 'collector'} />}
    </Fragment>,
    <Rehearsals key="rehearsals" rehearsals={view.rehearsals} state={state} isCurrent={current === 'rehearsal'} />,
  ];
  return (
    <>
      {send && !run && (
        <Notice tone="quiet" icon="shield" title="Restricted Mode">
          Recorded evidence is shown, and nothing runs. Trust this workspace to rehearse or probe.
        </Notice>
      )}
      <Problems problems={view.problems} />
      {hasRows || hasRehearsals || view.receipts.length > 0 ? (
        <>
          {first === 'rehearsal' ? sections.reverse() : sections}
          {(hasRows || view.receipts.length > 0) && (
            <Verdicts receipts={view.receipts} choices={state.choices} reveal={state.reveal} />
          )}
        </>
      ) : (
        <Empty />
      )}
    </>
  );
}

/** The kind of work that ran last comes first. */
function rehearsalsLead({ collectors, rehearsals }: EvidenceView, { running: [active] }: State): boolean {
  const newest = (subjects: readonly SubjectView[]): string =>
    subjects.reduce((time, { result }) => (result && result.recordedAt > time ? result.recordedAt : time), '');
  return active ? active.kind === 'rehearsal' : newest(rehearsals) > newest(collectors);
}

function Failure({ message, dismissible }: { readonly message: string; readonly dismissible: boolean }): VNode {
  const { send, dispatch } = usePage();
  const action = dismissible ? (
    <Button icon="close" label="Dismiss" onClick={() => dispatch({ type: 'dismissError' })} />
  ) : (
    send && <Button onClick={() => send({ type: 'refresh' })}>Try Again</Button>
  );
  return (
    <Notice tone="bad" icon="error" title="That did not work" role="alert" action={action}>
      {visible(message)} {send && 'If the cause is unclear, run Gateproof: Doctor.'}
    </Notice>
  );
}
