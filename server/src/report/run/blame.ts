import { removesData } from '../../engine/collector/other-changes';
import type { RunView, SubjectView } from '../../engine/evidence/view';
import type { ListedChange } from '../../engine/ledger/rehearsal';
import { harmByCause, type Harm } from '../../engine/run/by-cause';
import { changesPhrase } from '../../engine/run/change-text';
import { commandLine } from '../../engine/run/command-line';
import type { Cause, Change, FileState } from '../../engine/run/effects';
import { actionPhrase } from '../../engine/run/outside';
import { markdownBlock, markdownCode, markdownMessage, markdownText } from '../../engine/text/markdown';
import { plural, shortDigest, shorten } from '../../engine/text/printable';
import { statusLine, type NamePath } from '../evidence/inline';
import { outsideMarkdown } from './outside';

/** What one line did in a run that failed. With no change and no action, it wrote the live file. */
export interface Blame extends Harm {
  readonly cause: Cause;
  readonly run: RunView;
}

/** A link that the reader can follow, or nothing where the editor has none. */
export type LinkTo = (action: 'diff' | 'allow', change: Change) => string | undefined;

const MOST_SHOWN = 3;

/** The lines that the newest result rests on, as they were numbered then. */
export function blamesOf(subject: SubjectView): Blame[] {
  return failedRuns(subject).flatMap((run) => {
    const harms = harmByCause({ ...run, changes: harmfulChanges(subject, run) });
    const blames = harms.flatMap(({ cause, ...harm }) => (cause ? { ...harm, cause, run } : []));
    const isListed = blames.some(({ cause }) => cause.path === run.cause?.path && cause.line === run.cause.line);
    return run.cause && !isListed ? [{ cause: run.cause, run, changes: [], actions: [] }, ...blames] : blames;
  });
}

export function blameMessage(blame: Blame, { key, name, status }: SubjectView, show: NamePath): string {
  const { cause, changes, actions, run } = blame;
  const deeds = [
    ...(changes.length > 0 ? [changesPhrase(changes, show)] : []),
    ...actions.slice(0, 1).map(actionPhrase),
    ...(actions.length > 1 ? [`made ${plural(actions.length - 1, 'more attempt')}`] : []),
  ];
  const during = run.command ? `during \`${shorten(run.command, 100)}\`` : 'without the deploy flag';
  const whose = run.name === 'safe' || cause.path === key ? '' : `${name}: `;
  const test = cause.test === undefined ? '' : `, in the test ${cause.test}`;
  const message = `${whose}This line ${deeds.join(' and ') || 'wrote the live file'} ${during}${test}.`;
  return status.stale.length > 0 ? `Stale: ${message} ${status.advice ?? ''}` : message;
}

/** Markdown. `links` go on the first line, as long hovers scroll. */
export function blameHover(
  blame: Blame,
  { status, result }: SubjectView,
  name: NamePath,
  links: string[],
  linkTo: LinkTo,
): string {
  const { changes, actions, cause } = blame;
  const described = changes.slice(0, MOST_SHOWN).map((change) => describe(change, name, linkTo));
  const held = {
    calls: actions.filter((each) => 'command' in each),
    requests: actions.filter((each) => 'service' in each),
  };
  const withoutLine = <Action extends object>(action: Action): Action => ({ ...action, cause: undefined });
  const isReal = blame.run.requests.some(({ unchecked }) => unchecked);
  const where = isReal ? 'this was held back, and other traffic was real' : 'in the sandbox, so nothing really changed';
  return [
    [`**${statusLine(status)}** · ${where}`, ...links].join(' · '),
    result?.advice && `**What to do.** ${markdownMessage(result.advice)}`,
    ...described,
    changes.length > MOST_SHOWN && `And ${plural(changes.length - MOST_SHOWN, 'more change')}.`,
    outsideMarkdown({ calls: held.calls.map(withoutLine), requests: held.requests.map(withoutLine) }),
    callersOf(cause, name),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function callersOf({ callers = [] }: Cause, name: NamePath): string {
  const places = callers.map(({ path, line }) => markdownCode(`${name(path)}:${line}`));
  return places.length > 0 ? `Called from ${places.join(', from ')}.` : '';
}

function failedRuns({ result }: SubjectView): RunView[] {
  return result?.runs.filter(({ outcome }) => outcome === 'failed') ?? [];
}

/** A collector and its suite may write logs and previews. */
function harmfulChanges(subject: SubjectView, { name, changes }: RunView): ListedChange[] {
  if (subject.kind === 'rehearsal') return changes.flatMap((change) => [change, ...(change.inside ?? [])]);
  const countsRemovals = name === 'probe' && subject.evidence?.reason === 'changed-files';
  return changes.filter((change) => change.watched || (countsRemovals && removesData(change)));
}

function describe(change: Change, name: NamePath, linkTo: LinkTo): string {
  const { path, kind, text, diff, noDiff, program, before, after } = change;
  const by = program ? ` by ${markdownCode(shorten(commandLine(program), 60))}` : '';
  const heading = [
    `${markdownCode(name(path))} **${kind}**${by}`,
    text !== undefined || diff ? linkTo('diff', change) : noDiff && `no diff, since ${markdownText(noDiff)}`,
    linkTo('allow', change),
  ];
  return `${heading.filter(Boolean).join(' · ')}\n${markdownBlock(`before  ${reading(before)}\nafter   ${reading(after)}`)}`;
}

function reading(state: FileState | undefined): string {
  if (!state) return 'absent';
  const size = state.type === 'file' ? plural(state.bytes, 'byte') : state.type;
  const digest = state.sha256 === undefined ? '' : `  sha256 ${shortDigest(state.sha256)}`;
  return `${size}  mode ${state.mode.toString(8)}${digest}`;
}
