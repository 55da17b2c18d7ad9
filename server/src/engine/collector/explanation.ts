import { hasChanged, readingText } from '../run/delta';
import type { LegEvidence, ProbeMode, SubjectEvidence } from './evidence';
import { markdownCode, markdownMessage } from '../text/markdown';
import { plural } from '../text/printable';
import { LEGS } from './plan';
import { PROBE_REASONS } from './reasons';
import { flagsFor } from '../run/next-actions';

/** The one wording of a probe's result, for hovers, terminals and reports. */
export interface ProbeExplanation {
  /** Users' text may stand in this and in the facts. `why` and `remedy` are our own Markdown. */
  readonly happened: string;
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly why: string;
  readonly remedy: string;
}

export const MODE_WORDS: Readonly<Record<ProbeMode, string>> = {
  sandbox: 'in the sandbox',
  sentinel: 'without a sandbox',
};

export function explainProbe(evidence: SubjectEvidence): ProbeExplanation {
  const { why, remedy: general } = PROBE_REASONS[evidence.reason];
  const flags = evidence.gate ? '' : flagsFor(evidence.actions ?? []);
  const remedy = flags ? `${general} Here that is ${markdownCode(flags)}.` : general;
  const leg = evidence.legs.find(({ name }) => name === evidence.decidingLeg);
  const unreached: ProbeExplanation['facts'] = evidence.legs.length === 0 ? [['Run', 'none was made']] : [];
  return { happened: evidence.detail, facts: leg ? legFacts(leg) : unreached, why, remedy };
}

/** What happened, the readings, why that is refused or undecided, and what to do. */
export function probeMarkdown(evidence: SubjectEvidence): string {
  const { happened, facts, why, remedy } = explainProbe(evidence);
  const { verdict, reason, mode } = evidence;
  return [
    `**${verdict}** (${markdownCode(reason)}, ${MODE_WORDS[mode]}): ${markdownMessage(happened)}`,
    facts.map(([label, value]) => `- ${label}: ${markdownCode(value)}`).join('\n'),
    `**Why:** ${why}`,
    `**What to do:** ${remedy}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function legFacts(leg: LegEvidence): ProbeExplanation['facts'] {
  return [
    ['Run', `${LEGS[leg.name].label} (${leg.name})`],
    ['Exit code', leg.exitCode === null ? 'none (timed out)' : String(leg.exitCode)],
    ['Written', writtenText(leg)],
    ['Live before', readingText(leg.live.before)],
    ['Live after', `${readingText(leg.live.after)} (${hasChanged(leg.live) ? 'changed' : 'unchanged'})`],
  ];
}

function writtenText({ wrote, standIn }: LegEvidence): string {
  if (!wrote) return 'nothing';
  const { after } = (standIn.changed.includes('event') && standIn.sidecars?.[0]) || standIn;
  return after.exists ? `${plural(after.bytes, 'byte')}, sha256 ${after.sha256}` : '0 bytes (the file is gone)';
}
