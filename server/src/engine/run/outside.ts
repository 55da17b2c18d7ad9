import { inBackticks } from '../text/printable';
import { commandLine } from './command-line';
import type { Call, Hindrance, ServiceRequest } from './effects';

/** What a run did beyond this machine's files. */
export interface OutsideEffects {
  readonly calls: readonly Call[];
  readonly requests: readonly ServiceRequest[];
}

export type OutsideAction = Call | ServiceRequest;

/** Stands for a service of which only a failed connection is known. */
export const UNKNOWN_SERVICE = 'an unknown address';

/** Summaries in our own words, for where no request is known. The first may go on to say more. */
export const CONNECTION = 'a connection';
export const LOOK_UP = 'a look-up of its name';

const LONGEST_QUOTE = 120;

/** The writes that the sandbox held back. Each counts as a changed file does. */
export function outsideActions({ calls, requests }: OutsideEffects): OutsideAction[] {
  return [
    ...calls.filter(({ effect }) => effect === 'changes'),
    ...requests.filter(({ outcome }) => outcome === 'held'),
  ];
}

/** Like requests are folded into one. */
export function totalOf(requests: readonly ServiceRequest[]): number {
  return requests.reduce((sum, { count = 1 }) => sum + count, 0);
}

/** Such as "called `git push`" or "tried to send `DELETE /items/7` to api.example.com:443". */
export function actionPhrase(action: OutsideAction): string {
  if ('command' in action) return `called ${quoted(commandLine(action.command))}`;
  const { summary, service } = action;
  if (summary === LOOK_UP) return `looked up ${service}`;
  if (service === UNKNOWN_SERVICE || summary === CONNECTION) return `tried to connect to ${service}`;
  const what = summary.startsWith(`${CONNECTION} `) ? `open ${summary}` : `send ${quoted(summary)}`;
  return `tried to ${what} to ${service}`;
}

const FIRST_TO_LAST: readonly Hindrance['kind'][] = [
  'over-limit',
  'timed-out',
  'service',
  'needs-outside',
  'sandbox',
  'prompt',
  'unfinished',
  'step-failed',
];

/**
 * Every table asks this. A hindered run that did no harm shows nothing, since it may have stopped before the harm. Of
 * several hindrances it gives the one that most likely caused the others.
 */
export function hindranceOf(
  run: OutsideEffects & { readonly hindrances: readonly Hindrance[] },
): Hindrance | undefined {
  const unanswered =
    run.requests.find(({ outcome }) => outcome === 'blocked') ?? run.calls.find(({ effect }) => effect !== 'changes');
  const all = [
    ...(unanswered ? [needsOutside(unanswered)] : []),
    ...run.hindrances,
    ...run.requests.filter(({ inDoubt }) => inDoubt).map(doubtAbout),
  ];
  return FIRST_TO_LAST.flatMap((kind) => all.find((hindrance) => hindrance.kind === kind) ?? [])[0];
}

/** The reason id of a verdict that this hindrance leaves open. */
export function reasonFor({ kind }: Hindrance): 'timed-out' | 'needs-outside' | 'could-not-run' {
  return kind === 'timed-out' || kind === 'needs-outside' ? kind : 'could-not-run';
}

export function uncheckedServices({ requests }: Pick<OutsideEffects, 'requests'>): string[] {
  return [...new Set(requests.filter(({ unchecked }) => unchecked).map(({ service }) => service))];
}

function needsOutside(action: OutsideAction): Hindrance {
  const subject = 'program' in action && action.program?.[0] ? quoted(action.program[0]) : 'It';
  return { kind: 'needs-outside', detail: `${subject} ${actionPhrase(action)}, which the sandbox blocked.` };
}

function doubtAbout({ summary }: ServiceRequest): Hindrance {
  const detail = `It looked for the result of ${quoted(summary)}, which was held back, and then rolled back. It might have committed the real result.`;
  return { kind: 'sandbox', detail };
}

function quoted(text: string): string {
  return inBackticks(text, LONGEST_QUOTE);
}
