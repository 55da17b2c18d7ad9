import type { Call, Cause, Change, FileState } from '../../engine/run/effects';
import { changesPhrase } from '../../engine/run/change-text';
import { unfold } from '../../engine/run/folding';
import { commandLine } from '../../engine/run/command-line';
import type { CollectorView, RehearsalView } from '../../engine/evidence/view';
import type { ListedChange } from '../../engine/ledger/rehearsal';
import { markdownBlock, markdownCode, markdownMessage } from '../../engine/text/markdown';
import { plural, shortDigest, shorten } from '../../engine/text/printable';
import { statusLine, type NamePath } from '../evidence/inline';

/** What one line did during a safe run. */
export interface Blame {
  readonly cause: Cause;
  readonly changes: readonly ListedChange[];
  readonly calls: readonly Call[];
}

/** A link that the reader can follow, or nothing where the editor has none. */
export type LinkTo = (action: 'diff' | 'allow', change: Change) => string | undefined;

const MOST_SHOWN = 3;

/** The lines that a refusal rests on, while it stands. */
export function blamesOf({ status, evidence }: RehearsalView): Blame[] {
  const safe = status.state === 'refused' ? evidence?.runs[0] : undefined;
  const byLine = new Map<string, { cause: Cause; changes: ListedChange[]; calls: Call[] }>();
  const at = (cause: Cause): { changes: ListedChange[]; calls: Call[] } => {
    const place = `${cause.line} ${cause.path}`;
    const blame = byLine.get(place) ?? { cause, changes: [], calls: [] };
    byLine.set(place, blame);
    return blame;
  };
  for (const change of unfold(safe?.changes ?? [])) if (change.cause) at(change.cause).changes.push(change);
  for (const call of safe?.calls ?? []) if (call.cause && call.effect === 'changes') at(call.cause).calls.push(call);
  return [...byLine.values()];
}

/** The lines that a collector's refusal or failed gate rests on, while its files are as they were. */
export function causesOf({ status, evidence, gate }: CollectorView): Cause[] {
  const failure = status.state === 'refused' ? evidence : status.state === 'gate-failed' ? gate : undefined;
  if (!failure || status.stale.length > 0) return [];
  const watched = (failure.changes ?? []).filter((change) => change.watched);
  const causes = [failure, ...watched].flatMap(({ cause }) => cause ?? []);
  return [...new Map(causes.map((cause) => [`${cause.line} ${cause.path}`, cause])).values()];
}

export function blameMessage({ cause, changes, calls }: Blame, { safe }: RehearsalView, name: NamePath): string {
  const [call] = calls;
  const deeds = [
    ...(changes.length > 0 ? [changesPhrase(changes, name)] : []),
    ...(call ? [`called \`${shorten(commandLine(call.command), 80)}\``] : []),
    ...(calls.length > 1 ? [`made ${plural(calls.length - 1, 'more call')}`] : []),
  ];
  return `This line ${deeds.join(' and ')} during \`${shorten(safe, 100)}\`${inTest(cause)}.`;
}

export function inTest({ test }: Cause): string {
  return test === undefined ? '' : `, in the test ${test}`;
}

/** Markdown. */
export function blameHover({ changes, calls }: Blame, view: RehearsalView, name: NamePath, linkTo: LinkTo): string {
  const described = changes.slice(0, MOST_SHOWN).map((change) => {
    const links = [change.text !== undefined || change.diff ? linkTo('diff', change) : '', linkTo('allow', change)];
    const heading = [`${markdownCode(name(change.path))} **${change.kind}**`, ...links.filter(Boolean)].join(' · ');
    return `${heading}\n${markdownBlock(`before  ${reading(change.before)}\nafter   ${reading(change.after)}`)}`;
  });
  return [
    `**${statusLine(view.status)}** · in the sandbox, so nothing really changed`,
    ...described,
    ...(changes.length > MOST_SHOWN ? [`And ${plural(changes.length - MOST_SHOWN, 'more change')}.`] : []),
    ...calls.slice(0, MOST_SHOWN).map(({ command }) => `Blocked: ${markdownCode(commandLine(command))}`),
  ].join('\n\n');
}

/** Markdown, for the place where the script reads its switch. */
export function rehearsalHover({ status, evidence, safe }: RehearsalView): string {
  const paragraphs = [evidence?.detail ?? '', evidence?.nextStep ?? ''].filter(Boolean).map(markdownMessage);
  return [`**${statusLine(status)}** · ${markdownCode(safe)}`, ...paragraphs].join('\n\n');
}

function reading(state: FileState | undefined): string {
  if (!state) return 'absent';
  const size = state.type === 'file' ? plural(state.bytes, 'byte') : state.type;
  const digest = state.sha256 === undefined ? '' : `  sha256 ${shortDigest(state.sha256)}`;
  return `${size}  mode ${state.mode.toString(8)}${digest}`;
}
