import { commandLine } from '../../engine/run/command-line';
import type { Call, Cause, Hindrance, ServiceRequest } from '../../engine/run/effects';
import { totalOf, type OutsideEffects } from '../../engine/run/outside';
import { markdownCode, markdownMessage } from '../../engine/text/markdown';
import { shorten } from '../../engine/text/printable';
import { plural, printable, type Paint } from '../terminal';
import { placeText } from './origin';

type Shown = OutsideEffects & { readonly hindrances?: readonly Hindrance[] };

/** One line of the list, for the terminal and for Markdown. `text` is the user's. */
interface Row {
  readonly label: string;
  readonly text?: string;
  readonly remark: string;
  readonly body?: string;
  readonly isHarm?: boolean;
}

const MOST_ROWS = 10;
const LONGEST_LINE = 200;
const CALL_REMARKS = { changes: 'changes something', reads: 'only reads', unknown: 'its effect is unknown' } as const;

/** Requests by service, as changes are listed by folder. Then the calls, and what else hindered the run. */
export function outsideLines(run: Shown, paint: Paint): string[] {
  const linesOf = ({ label, text, remark, body, isHarm }: Row): string[] => [
    [paint(isHarm ? 'bad' : 'undecided', label), text && printable(text), remark && paint('quiet', printable(remark))]
      .filter(Boolean)
      .join('  '),
    ...(body ? [`  ${paint('quiet', printable(shorten(body, LONGEST_LINE)))}`] : []),
  ];
  return [
    ...byService(run.requests).flatMap(([service, rows]) => [
      paint('strong', printable(service)),
      ...rows.flatMap(linesOf).map((line) => `  ${line}`),
    ]),
    ...callRows(run.calls).flatMap(linesOf),
    ...hindrancesOf(run).map((detail) => `${paint('undecided', 'hindered')}  ${printable(detail)}`),
  ];
}

export function outsideMarkdown(run: Shown): string {
  const item = ({ label, text, remark, body }: Row): string =>
    `- ${[label.trim(), text && markdownCode(text), body && `with ${markdownCode(body)}`, remark && `(${markdownMessage(remark)})`].filter(Boolean).join(' ')}`;
  return [
    ...byService(run.requests).flatMap(([service, rows]) => [
      `- ${markdownCode(service)}`,
      ...rows.map((row) => `  ${item(row)}`),
    ]),
    ...callRows(run.calls).map(item),
    ...hindrancesOf(run).map((detail) => `- ${markdownMessage(detail)}`),
  ].join('\n');
}

function byService(requests: readonly ServiceRequest[]): [service: string, rows: Row[]][] {
  return [...new Set(requests.map(({ service }) => service))].map((service) => {
    const own = requests.filter((request) => request.service === service);
    const listed = (['held', 'blocked', 'rolled-back'] as const).flatMap((outcome) =>
      cut(own.filter((request) => request.outcome === outcome).map(requestRow)),
    );
    const sent = own.filter(({ outcome }) => outcome === 'sent');
    const [reads, real] = [
      totalOf(sent.filter(({ unchecked }) => !unchecked)),
      totalOf(sent.filter(({ unchecked }) => unchecked)),
    ];
    return [
      service,
      [
        ...listed,
        ...(reads > 0 ? [{ label: 'sent    ', remark: plural(reads, 'read') }] : []),
        ...(real > 0 ? [{ label: 'sent    ', remark: `${plural(real, 'connection')}, real and unchecked` }] : []),
      ],
    ];
  });
}

function requestRow({ outcome, summary, count = 1, body, program, cause }: ServiceRequest): Row {
  const remarks = [count > 1 && `${count} times`, !cause && program?.[0] && `from ${program[0]}`, origin(cause)];
  return {
    label: outcome.replace('-', ' ').padEnd(8),
    text: shorten(summary, LONGEST_LINE),
    remark: remarks.filter(Boolean).join('  '),
    body,
    isHarm: outcome === 'held',
  };
}

function callRows(calls: readonly Call[]): Row[] {
  return cut(
    calls.map(({ command, effect, cause }) => ({
      label: 'blocked',
      text: shorten(commandLine(command), LONGEST_LINE),
      remark: [CALL_REMARKS[effect], origin(cause)].filter(Boolean).join('  '),
    })),
  );
}

function cut(rows: readonly Row[]): Row[] {
  return rows.length > MOST_ROWS
    ? [...rows.slice(0, MOST_ROWS), { label: '…', remark: `and ${rows.length - MOST_ROWS} more` }]
    : [...rows];
}

/** A time-out shows in the run's heading. */
function hindrancesOf({ hindrances = [] }: Shown): string[] {
  return hindrances.flatMap(({ kind, detail }) => (kind === 'timed-out' ? [] : detail)).slice(0, MOST_ROWS);
}

function origin(cause: Cause | undefined): string | undefined {
  return cause && `by ${placeText(cause)}`;
}
