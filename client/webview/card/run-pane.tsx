import type { VNode } from 'preact';
import type { ListedChange, RunView, SubjectView } from '../../../server/src/protocol/panel';
import type { ChangeActions } from '../changes/change-detail';
import { ChangeTree } from '../changes/change-tree';
import { count, duration, visible } from '../model/format';
import { outcomeMark } from '../model/mark';
import { usePage } from '../page-context';
import { Badge } from '../parts/badge';
import { Fold } from '../parts/fold';
import { Fact, OutputTail } from '../parts/text';
import { Outside, totalOf } from './outside';

export function hasContent({ ending, changes, calls, requests, hindrances, stdoutTail, stderrTail }: RunView): boolean {
  return (
    ending !== undefined ||
    [changes, calls, requests, hindrances, stdoutTail, stderrTail].some(({ length }) => length > 0)
  );
}

/** Such as "2 changes, 1 request". Reads are no effect. */
export function effectsOf({ changes, isCut, calls, requests }: RunView): string {
  const totals = {
    change: changes.length,
    request: totalOf(requests.filter(({ outcome }) => outcome === 'held')),
    call: calls.filter(({ effect }) => effect === 'changes').length,
  };
  const parts = Object.entries(totals).flatMap(([noun, total]) => (total > 0 ? count(total, noun) : []));
  return `${isCut ? 'at least ' : ''}${parts.join(', ')}`;
}

export function RunPane({ subject, run }: { readonly subject: SubjectView; readonly run: RunView }): VNode {
  const { send, run: trusted } = usePage();
  const { name, title, outcome, command, ending, changes, harmless, stdoutTail, stderrTail } = run;
  const address = ({ path }: ListedChange) => ({ key: subject.key, run: name, path });
  const canAllow =
    subject.canRun && (name === 'safe' || (name === 'probe' && subject.status.reason === 'changed-files'));
  const actions: ChangeActions = {
    openChange: send && ((change) => send({ type: 'openChange', ...address(change) })),
    allowPath: canAllow && trusted ? (change) => trusted({ type: 'allowPath', ...address(change) }) : undefined,
    needsLine: name === 'safe',
  };
  // A collector's live file is told apart, and a suite that changes nothing may still have failed.
  const word = effectsOf(run) || (subject.kind === 'rehearsal' ? 'no change' : (outcome ?? ''));
  const label = name === 'probe' ? 'runs without the deploy flag' : title.toLowerCase();
  return (
    <section class="run" aria-label={title}>
      <div class="run-head">
        <h4>{title}</h4>
        <Badge mark={outcome ? outcomeMark(outcome, word) : { tone: 'quiet', icon: 'diff', word }} />
        {ending && (
          <span class="tag">
            {ending.exitCode === null ? 'timed out' : `exit ${ending.exitCode}`} · {duration(ending.durationMs)}
          </span>
        )}
      </div>
      {command && <code class="command">{visible(command)}</code>}
      {changes.length > 0 && (
        <ChangeTree label={`Changes of the ${label}`} changes={changes} detailed={name === 'safe'} {...actions} />
      )}
      <Outside run={run} />
      {harmless.length > 0 && (
        <Fold summary={count(harmless.length, 'harmless change')}>
          <ChangeTree label={`Harmless changes of the ${label}`} changes={harmless} />
        </Fold>
      )}
      {(stdoutTail || stderrTail) && (
        <Fold summary="Output" startsOpen={outcome === 'undecided' || (name === 'suite' && outcome === 'failed')}>
          <dl class="facts tails">
            {Object.entries({ stdout: stdoutTail, stderr: stderrTail }).map(
              ([stream, tail]) =>
                tail && (
                  <Fact name={stream === 'stdout' ? 'Printed' : 'Errors'}>
                    <OutputTail label={`${stream} of the ${label}`} text={tail} />
                  </Fact>
                ),
            )}
          </dl>
        </Fold>
      )}
    </section>
  );
}
