import type { ComponentChildren, VNode } from 'preact';
import type { Cause, RunView, ServiceRequest } from '../../../server/src/protocol/panel';
import { commandLine, count, number, visible } from '../model/format';
import { Fold } from '../parts/fold';
import { Icon } from '../parts/icon';
import { Prose } from '../parts/text';
import { CauseLink } from './cause-link';

const MOST_LISTED = 10;
const CALL_EFFECTS = { changes: 'changes something elsewhere', reads: 'only reads', unknown: 'may do anything' };

/** Requests by service, as changes are listed by folder. Then the calls, and what else hindered the run. */
export function Outside({ run: { requests, calls, hindrances, outcome } }: { readonly run: RunView }): VNode {
  const services = [...new Set(requests.map(({ service }) => service))];
  const needsLine = outcome === 'failed';
  return (
    <>
      {services.map((service) => (
        <Service name={service} requests={requests.filter((each) => each.service === service)} needsLine={needsLine} />
      ))}
      <Listed class="blocked" noun="call" items={calls}>
        {({ command, effect, cause }) => (
          <>
            <Icon name="blocked" />
            <p>
              Blocked <code class="inline">{visible(commandLine(command))}</code>, which {CALL_EFFECTS[effect]}.{' '}
              <Origin cause={cause} needsLine={needsLine && effect === 'changes'} />
            </p>
          </>
        )}
      </Listed>
      <Listed class="blocked" noun="problem" items={hindrances}>
        {({ detail }) => (
          <>
            <Icon name="warning" />
            <p>
              <Prose text={detail} />
            </p>
          </>
        )}
      </Listed>
    </>
  );
}

interface ServiceProps {
  readonly name: string;
  readonly requests: readonly ServiceRequest[];
  readonly needsLine: boolean;
}

function Service({ name, requests, needsLine }: ServiceProps): VNode {
  const having = (outcome: ServiceRequest['outcome']): ServiceRequest[] =>
    requests.filter((request) => request.outcome === outcome && !request.unchecked);
  const [reads, rolledBack, real] = [
    having('sent'),
    having('rolled-back'),
    requests.filter(({ unchecked }) => unchecked),
  ];
  const list = (some: readonly ServiceRequest[]): VNode => (
    <Listed class="requests" noun="request" items={some}>
      {(request) => <Request request={request} needsLine={needsLine} />}
    </Listed>
  );
  return (
    <div class="frame service" role="group" aria-label={`Requests to ${visible(name)}`}>
      <strong>{visible(name)}</strong>
      {real.length > 0 && (
        <p class="real">
          <Icon name="warning" /> {count(totalOf(real), 'connection')}: this traffic was real, and nobody checked it.
        </p>
      )}
      {list([...having('held'), ...having('blocked')])}
      {rolledBack.length > 0 && (
        <Fold summary={`${count(totalOf(rolledBack), 'write')} that it rolled back itself`}>{list(rolledBack)}</Fold>
      )}
      {reads.length > 0 && <Fold summary={`${count(totalOf(reads), 'read')} sent`}>{list(reads)}</Fold>}
    </div>
  );
}

function Request({ request, needsLine }: { readonly request: ServiceRequest; readonly needsLine: boolean }): VNode {
  const { outcome, summary, body, count: times = 1, program, cause } = request;
  return (
    <>
      <span class={`outcome-word ${outcome}`}>{outcome.replace('-', ' ')}</span>
      <div>
        <code>{visible(summary)}</code>
        {times > 1 && <span class="muted"> {number(times)} times</span>}
        {!cause && program?.[0] && <span class="muted"> from {visible(program[0])}</span>}{' '}
        <Origin cause={cause} needsLine={needsLine && outcome === 'held'} />
        {body && <code class="body">{visible(body)}</code>}
      </div>
    </>
  );
}

function Origin({
  cause,
  needsLine,
}: {
  readonly cause: Cause | undefined;
  readonly needsLine: boolean;
}): VNode | null {
  if (cause) return <CauseLink cause={cause} />;
  return needsLine ? <span class="muted">No line was found.</span> : null;
}

interface ListedProps<Item> {
  readonly class: string;
  readonly noun: string;
  readonly items: readonly Item[];
  readonly children: (item: Item) => ComponentChildren;
}

function Listed<Item>({ class: name, noun, items, children: draw }: ListedProps<Item>): VNode | null {
  const list = (some: readonly Item[]): VNode => (
    <ul class={name}>
      {some.map((item) => (
        <li>{draw(item)}</li>
      ))}
    </ul>
  );
  if (items.length <= MOST_LISTED) return items.length > 0 ? list(items) : null;
  return (
    <>
      {list(items.slice(0, MOST_LISTED))}
      <Fold summary={`${number(items.length - MOST_LISTED)} more, of ${count(items.length, noun)}`}>
        {list(items.slice(MOST_LISTED))}
      </Fold>
    </>
  );
}

export function totalOf(requests: readonly ServiceRequest[]): number {
  return requests.reduce((sum, { count: times = 1 }) => sum + times, 0);
}
