import { changesPhrase } from '../../engine/run/change-text';
import { mapOutside } from '../../engine/run/paths';
import { hasChanged } from '../../engine/run/delta';
import type { Delta, LegEvidence, Reading } from '../../engine/collector/evidence';
import type { CollectorView, KnownArtifact, SubjectView } from '../../engine/evidence/view';
import { markdownBlock, markdownCode, markdownMessage, markdownText } from '../../engine/text/markdown';
import { plural, printable, shortDigest } from '../../engine/text/printable';
import { LEGS } from '../../engine/collector/plan';
import type { Status } from '../../engine/evidence/status';
import { reasonWords } from '../../engine/evidence/words';
import { outsideMarkdown } from '../run/outside';

export { markdownText };

/** Shortens an absolute path for the reader. */
export type NamePath = (file: string) => string;

interface LiveDelta {
  readonly delta: Delta;
  readonly isCopy: boolean;
}

const MARKS = { passed: '✓', failed: '✗', undecided: '?' };

const ROLES: Readonly<Record<KnownArtifact['role'], string>> = {
  collector: 'The collector',
  suite: 'The suite',
  artifact: 'The artifact',
  deployed: 'The deployed copy',
  live: 'The live file',
  log: 'The stored log',
  patch: 'The stored patch',
};

const MATCHES: Readonly<Record<KnownArtifact['now'], string>> = {
  matches: '✓ still matches',
  changed: '✗ no longer matches',
  vanished: '✗ no longer exists',
  unreadable: '? cannot be read',
};

export function reasonText(reason: string): string {
  return printable(reasonWords(reason));
}

export function statusLine({ outcome, headline }: Status): string {
  return `${outcome ? MARKS[outcome] : '○'} ${headline}`;
}

/** One line for a CodeLens. It holds none of the user's text. */
export function verdictLine(subject: SubjectView): string {
  if (subject.kind === 'rehearsal') return statusLine(subject.status);
  const { status, evidence, realChanges } = subject;
  const alarm = realChanges.length > 0 && 'live data CHANGED';
  if (!evidence || status.stale.length > 0) return [statusLine(status), alarm].filter(Boolean).join(' · ');
  const others = evidence.changes?.length ? [`also changed ${plural(evidence.changes.length, 'other path')}`] : [];
  return [statusLine(status), ...others, alarm || liveLine(subject), shortDigest(evidence.digest.sha256)].join(' · ');
}

function staleHover(status: Status): string[] {
  const { outcome, stale, advice = '' } = status;
  const heading = outcome ? `**${markdownText(statusLine(status))}**` : `**Stale evidence.** ${advice}`;
  return [heading, stale.map(({ message }) => `- ${markdownText(message)}`).join('\n')];
}

/** Markdown. `links` go on the first line, as long hovers scroll. */
export function subjectHover(subject: SubjectView, name: NamePath, links: readonly string[] = []): string | undefined {
  const { status, result } = subject;
  if (!result) return undefined;
  const isStale = status.stale.length > 0;
  const [heading = '', ...paragraphs] = isStale
    ? staleHover(status)
    : [
        `**${statusLine(status)}** · ${subject.kind === 'rehearsal' ? markdownCode(subject.safe) : collectorMode(subject)}`,
        ...result.paragraphs.map(markdownMessage),
        ...(result.advice ? [`**What to do.** ${markdownMessage(result.advice)}`] : []),
        ...result.runs.flatMap((run) => (run.name === 'armed' ? [] : outsideMarkdown(mapOutside(run, name)))),
        ...(subject.kind === 'collector' ? collectorReadings(subject, name) : []),
      ];
  const changed = subject.kind === 'collector' ? subject.realChanges.map(({ path }) => markdownCode(name(path))) : [];
  const alarm =
    changed.length > 0 && `**A run really changed ${changed.join(', ')}**, which has not been seen restored.`;
  return [[heading, ...links].join(' · '), alarm, ...paragraphs].filter(Boolean).join('\n\n');
}

function collectorMode({ evidence, gate }: CollectorView): string {
  if (evidence?.legs.length === 0) return 'not run';
  const isReal = evidence?.mode === 'sentinel' || gate?.runs.some(({ isolated }) => !isolated);
  return isReal ? 'without a sandbox' : 'in the sandbox';
}

function collectorReadings(collector: CollectorView, name: NamePath): string[] {
  const { evidence, gate, status } = collector;
  const deltas = liveDeltas(collector);
  const leg =
    gate && status.state !== 'refused' ? undefined : evidence?.legs.find((each) => each.name === evidence.decidingLeg);
  const live = leg
    ? { delta: leg.live, isCopy: false }
    : (deltas.find(({ delta }) => hasChanged(delta)) ?? deltas.at(-1));
  return [leg ? describeLeg(leg) : '', otherChanges(collector, name), live ? liveReadings(live, name) : ''];
}

/** Markdown. */
export function artifactsHover(artifacts: readonly KnownArtifact[], name: NamePath): string {
  const digests = [...new Set(artifacts.map(({ sha256 }) => sha256))];
  const sections = digests.map((digest) => {
    const owners = artifacts.filter(({ sha256 }) => sha256 === digest);
    const lines = owners.map(
      ({ role, path, now }) => `${ROLES[role]} ${markdownCode(name(path))}: **${MATCHES[now]}**`,
    );
    return [...lines, `sha256 ${markdownCode(digest)}`].join('\n\n');
  });
  return sections.join('\n\n---\n\n');
}

function liveLine(collector: CollectorView): string {
  const changed = liveDeltas(collector).filter(({ delta }) => hasChanged(delta));
  if (changed.some(({ isCopy }) => !isCopy)) return 'live file was changed';
  return liveDeltas(collector).length === 0 ? 'not run' : 'live file unchanged';
}

/** A suite in the sandbox sees a copy of the live file. */
function liveDeltas({ evidence, gate }: CollectorView): LiveDelta[] {
  return [
    ...(evidence?.legs ?? []).map(({ live }) => ({ delta: live, isCopy: false })),
    ...(gate?.runs ?? []).map(({ live, isolated }) => ({ delta: live, isCopy: isolated === true })),
  ];
}

/** What the runs without the deploy flag changed besides the live file. */
function otherChanges({ evidence }: CollectorView, name: NamePath): string {
  const changes = evidence?.changes ?? [];
  return changes.length === 0 ? '' : `Without the deploy flag it also ${markdownText(changesPhrase(changes, name))}.`;
}

function describeLeg({ name, exitCode, timedOut, wrote, standIn: { after } }: LegEvidence): string {
  const ending = `The run “${LEGS[name].label}” ${timedOut ? 'timed out' : `ended with exit code ${exitCode ?? 'unknown'}`}`;
  if (!wrote) return `${ending} and did not write the copy of the live file.`;
  if (!after.exists) return `${ending} and removed the copy of the live file.`;
  const digest = markdownCode(shortDigest(after.sha256));
  return `${ending} and wrote ${plural(after.bytes, 'byte')} to the copy of the live file, sha256 ${digest}`;
}

/** A hover draws a table without padding, so the readings line up in a code block. */
function liveReadings({ delta: live, isCopy }: LiveDelta, name: NamePath): string {
  const sizeOf = (reading: Reading): string => (reading.exists ? plural(reading.bytes, 'byte') : 'absent');
  const width = Math.max(sizeOf(live.before).length, sizeOf(live.after).length);
  const lines = (['before', 'after'] as const).map((when) => {
    const reading = live[when];
    const rest = reading.exists ? `  sha256 ${shortDigest(reading.sha256)}  mtime ${reading.mtimeNs} ns` : '';
    return `${when.padEnd(8)}${sizeOf(reading).padStart(width)}${rest}`;
  });
  const heading = `${isCopy ? "The sandbox's copy of" : 'The live file'} ${markdownCode(name(live.path))} ${hasChanged(live) ? '**changed**' : 'is **unchanged**'}:`;
  return `${heading}\n${markdownBlock(lines.join('\n'))}`;
}
