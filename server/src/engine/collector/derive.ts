import { plural } from '../text/printable';
import { GATE_VERSION } from '../version';
import { hasChanged } from '../run/delta';
import type { SubjectEvidence } from './evidence';
import { judgeLegs, judgeSource, legOutcome, stepOutcome, type Judgement } from './judgement';
import { legPhrase, LEGS } from './plan';
import { legChanges, legFacts } from './leg-facts';
import type { LegsRun, Observation } from './observation';
import { mergeChanges, MOST_CHANGES, removesData } from './other-changes';
import { allowAction, serviceActions } from '../run/next-actions';
import { outsideOf } from './outside';

type Findings = Judgement &
  Pick<SubjectEvidence, 'legs' | 'changes' | 'notes' | 'overlay' | 'needsConsent' | 'actions'>;

const NO_LEGS = { legs: [], changes: [], notes: [] } as const;

const CRLF =
  'The script has CRLF line ends, and a shell takes each carriage return for part of the last word. Save it with LF.';

/** Judges what a probe saw, and gives it the shape that the JSON output, the ledger and receipts hold. */
export function deriveEvidence(observation: Observation): SubjectEvidence {
  const { path, digest, settings, settingsSha256, source, mode, trial, artifacts, recordedAt } = observation;
  const bySource = judgeSource(source, settings);
  const { verdict, reason, detail, ...findings } = findingsOf(observation, bySource);
  const { missingMarkers, assignmentLine } = source;
  const isCrlfAtFault = source.hasShellCrlf && verdict === 'indeterminate' && findings.legs.length > 0;
  return {
    path,
    verdict,
    reason,
    detail: isCrlfAtFault ? `${CRLF} ${detail}` : detail,
    mode,
    ...findings,
    ...(trial && { livePath: trial.live, interpreter: trial.interpreter }),
    digest,
    settingsSha256,
    sourceCheck: {
      outcome: bySource ? stepOutcome(bySource.verdict) : 'passed',
      missingMarkers,
      ...(assignmentLine !== undefined && { assignmentLine }),
    },
    artifacts,
    recordedAt,
    gateVersion: GATE_VERSION,
  };
}

function findingsOf(observation: Observation, bySource: Judgement | undefined): Findings {
  const { trial } = observation;
  if (bySource) return { ...bySource, ...NO_LEGS };
  if (!trial) throw new Error('A collector whose source passes is always tried.');
  if (trial.kind === 'run') return legFindings(trial, observation);
  return { ...trial.judgement, ...NO_LEGS, ...(trial.needsConsent && { needsConsent: true }) };
}

function legFindings(trial: LegsRun, { mode, settings, show, source }: Observation): Findings {
  const control = trial.legs.find(({ name }) => LEGS[name].must === 'change');
  const legs = trial.legs
    .map((leg) => legFacts(leg, trial.paths, settings, leg === control ? undefined : control))
    .map((facts) => ({ ...facts, outcome: legOutcome(facts, mode) }));
  const changes = mergeChanges(
    trial.legs.flatMap((leg) =>
      legChanges(leg, trial.paths, control).map((change) => ({ ...change, legs: [leg.name] })),
    ),
  );
  const disturbed = legs.find(({ live }) => hasChanged(live));
  const notes = [
    mode === 'sandbox' &&
      disturbed &&
      `Another program changed the real live file during ${legPhrase(disturbed.name)}.`,
    legs.some(({ notOffered }) => notOffered) &&
      `It has no \`${settings.outFlag}\` flag. If another flag names its destination, set \`outFlag\` in gateproof.json.`,
    changes.length > MOST_CHANGES && `The list leaves out ${plural(changes.length - MOST_CHANGES, 'more change')}.`,
  ];
  const judged = judgeLegs({ offersOut: source.offersOut, legs, changes, mode, settings, show });
  const reads = serviceActions(outsideOf({ legs })).filter(({ kind }) => kind === 'read');
  const actions =
    judged.reason === 'changed-files'
      ? allowAction(changes.filter(removesData), show)
      : judged.reason === 'needs-outside'
        ? reads
        : [];
  return {
    ...judged,
    ...(actions.length > 0 && { actions }),
    ...(mode === 'sandbox' && { overlay: true }),
    legs: legs.map((leg) => (leg.name === judged.decidingLeg ? { ...leg, outcome: stepOutcome(judged.verdict) } : leg)),
    changes: changes.slice(0, MOST_CHANGES),
    notes: [...trial.notes, ...notes.filter((note) => typeof note === 'string')],
  };
}
