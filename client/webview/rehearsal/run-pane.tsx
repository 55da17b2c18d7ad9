import type { VNode } from 'preact';
import type { ListedChange, Rehearsal, RehearsalRun, RehearsalView } from '../../../server/src/protocol/panel';
import { CauseLink, type ChangeActions } from '../changes/change-detail';
import { ChangeTree } from '../changes/change-tree';
import { commandLine, count, duration, number, visible } from '../model/format';
import type { Mark } from '../model/mark';
import { usePage } from '../page-context';
import { Fold } from '../parts/fold';
import { Icon } from '../parts/icon';
import { Badge } from '../parts/badge';
import { Fact, OutputTail, Prose } from '../parts/text';

const MOST_LISTED = 20;

interface RunPaneProps {
  readonly rehearsal: RehearsalView;
  readonly evidence: Rehearsal;
  readonly run: RehearsalRun;
}

export function RunPane({ rehearsal: { key, canRun }, evidence, run }: RunPaneProps): VNode {
  const { send, run: trusted } = usePage();
  const { name, changes, harmless, exitCode, stdoutTail, stderrTail } = run;
  const isSafe = name === 'safe';
  const title = !isSafe ? 'Armed run' : evidence.runs.length > 1 ? 'Safe run' : 'Command';
  const address = ({ path }: ListedChange) => ({ key, run: name, path });
  const actions: ChangeActions = {
    openChange: send && ((change) => send({ type: 'openChange', ...address(change) })),
    openCause: send && (({ path, line }) => send({ type: 'openCause', key, path, line })),
  };
  const allowPath: ChangeActions['allowPath'] =
    isSafe && canRun && trusted ? (change) => trusted({ type: 'allowPath', ...address(change) }) : undefined;
  const decides = evidence.verdict === 'indeterminate' && isSafe !== (evidence.reason === 'control-did-not-write');
  const variables = Object.entries(isSafe ? evidence.settings.env : evidence.settings.armedEnv);
  return (
    <section class="run" aria-label={title}>
      <div class="run-head">
        <h4>{title}</h4>
        <Badge mark={markOfRun(run, evidence)} />
        <span class="tag">
          {exitCode === null ? 'timed out' : `exit ${exitCode}`} · {duration(run.durationMs)}
        </span>
      </div>
      <code class="command">
        {visible(
          [
            ...variables.map(([variable, value]) => `${variable}=${commandLine([value])}`),
            commandLine(run.command),
          ].join(' '),
        )}
      </code>
      {changes.length > 0 && (
        <ChangeTree
          label={`Changes of the ${title.toLowerCase()}`}
          changes={changes}
          detailed={isSafe}
          allowPath={allowPath}
          {...actions}
        />
      )}
      <Blocked run={run} openCause={actions.openCause} />
      {harmless.length > 0 && (
        <Fold summary={count(harmless.length, 'harmless change')}>
          <ChangeTree label={`Harmless changes of the ${title.toLowerCase()}`} changes={harmless} />
        </Fold>
      )}
      {(stdoutTail || stderrTail) && (
        <Fold summary="Output" startsOpen={decides}>
          <dl class="facts tails">
            {Object.entries({ stdout: stdoutTail, stderr: stderrTail }).map(
              ([stream, tail]) =>
                tail && (
                  <Fact name={stream === 'stdout' ? 'Printed' : 'Errors'}>
                    <OutputTail label={`${stream} of the ${title.toLowerCase()}`} text={tail} />
                  </Fact>
                ),
            )}
          </dl>
        </Fold>
      )}
    </section>
  );
}

function Blocked({ run, openCause }: { readonly run: RehearsalRun } & ChangeActions): VNode | null {
  const { calls, requests, hindrances } = run;
  const connections = requests.reduce((sum, { outcome, count = 1 }) => sum + (outcome === 'blocked' ? count : 0), 0);
  const faults = hindrances.map(({ detail }) => detail);
  if (calls.length + connections + faults.length === 0) return null;
  return (
    <ul class="blocked" aria-label="What the sandbox stopped">
      {calls.slice(0, MOST_LISTED).map(({ command, effect, cause }) => (
        <li>
          <Icon name="blocked" />
          <p>
            Blocked <code class="inline">{visible(commandLine(command))}</code>, which{' '}
            {effect === 'reads' ? 'only reads' : 'changes something elsewhere'}.{' '}
            {cause && <CauseLink cause={cause} open={openCause} />}
          </p>
        </li>
      ))}
      {calls.length > MOST_LISTED && <li class="muted">and {number(calls.length - MOST_LISTED)} more calls</li>}
      {connections > 0 && (
        <li>
          <Icon name="blocked" />
          <p>Blocked {count(connections, 'attempt')} to connect.</p>
        </li>
      )}
      {faults.slice(0, MOST_LISTED).map((fault) => (
        <li>
          <Icon name="warning" />
          <p>
            <Prose text={fault} />
          </p>
        </li>
      ))}
    </ul>
  );
}

/** A safe run that changed nothing is green only when the verdict says that this shows something. */
function markOfRun({ name, changes, calls }: RehearsalRun, { verdict, reason }: Rehearsal): Mark {
  const acted = calls.some(({ effect }) => effect === 'changes');
  const word = changes.length > 0 ? count(changes.length, 'change') : acted ? 'acted outside' : 'no change';
  if (name === 'armed') {
    return reason === 'control-did-not-write'
      ? { tone: 'undecided', icon: 'question', word }
      : { tone: 'quiet', icon: 'diff', word };
  }
  if (verdict === 'refused') return { tone: 'bad', icon: 'close', word };
  return verdict === 'admitted' ? { tone: 'good', icon: 'check', word } : { tone: 'undecided', icon: 'question', word };
}
