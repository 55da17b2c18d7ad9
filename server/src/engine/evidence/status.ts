import { plural } from '../text/printable';
import type { GateEvidence, ProbeVerdict, StepOutcome, SubjectEvidence } from '../collector/evidence';
import { reasonWords } from './words';
import { agree, staleCauses, type Basis, type Present, type StaleCause } from './staleness';

export type StatusState = ProbeVerdict | 'gate-failed' | 'gate-undecided' | 'stale' | 'unprobed';

/** Where a collector or a rehearsal stands. Every surface draws this, and none works it out for itself. */
export interface Status {
  readonly state: StatusState;
  /** Green, red or neither. Absent when no verdict holds now. */
  readonly outcome?: StepOutcome;
  /** Such as "gate failed: a test failed". It holds none of the user's text. */
  readonly headline: string;
  /** The few words that go beside the state. */
  readonly why: string;
  /** The id of the reason for `outcome`. */
  readonly reason?: string;
  /** Sentences that give the verdict and what happened. Backticks mark code. */
  readonly summary: string;
  /** Empty while the evidence describes the files. */
  readonly stale: readonly StaleCause[];
  /** What renews stale evidence, such as "Run the gate again." */
  readonly advice?: string;
}

/** What one run decided. */
export interface Verdict {
  readonly verdict: ProbeVerdict;
  readonly reason: string;
  readonly detail: string;
}

export type GateRecord = SubjectEvidence & { readonly gate: GateEvidence };

export const OUTCOMES = { admitted: 'passed', refused: 'failed', indeterminate: 'undecided' } as const;
const OPENINGS = { admitted: 'Admitted.', refused: 'Refused.', indeterminate: 'Could not decide.' };
export const SKIPPED = 'The suite was not run, since the probe did not admit the collector.';
const RUN_THE_GATE = 'Run the gate again.';
const STALE_SUBJECTS: Readonly<Record<StaleCause['what'], string>> = {
  collector: 'the collector',
  settings: 'its settings',
  suite: 'the suite',
  artifact: 'an artifact',
  script: 'a script',
  input: 'its input',
};

/** `history` is newest first. `newTests` are the suite's test files that its last gate did not see. */
export function collectorStatus(
  history: readonly SubjectEvidence[],
  present: Present,
  newTests: readonly string[] = [],
): Status {
  const [newest] = history;
  if (!newest) return withoutEvidence('not probed');
  const probed = verdictStatus(newest, staleCauses([basisOf(newest)], present), 'Probe again.');
  const [gated, last] = [currentGate(history), shownGate(history)];
  if (!gated || !last || probed.state === 'refused') {
    if (!newest.suiteSkipped || !probed.outcome) return probed;
    return { ...probed, headline: `${probed.headline} · suite not run`, summary: `${probed.summary} ${SKIPPED}` };
  }
  const added = { inputs: newTests.map((path) => ({ what: 'suite' as const, path })) };
  const stale = staleCauses([basisOf(newest), basisOf(last), added], present);
  const undecided = newest.verdict === 'indeterminate' ? newest : last === gated ? undefined : last.gate;
  return gateStatus(gated.gate, stale, undecided);
}

/** The gate whose runs are shown. After a failure, that may be a later one which could not decide. */
export function shownGate(history: readonly SubjectEvidence[]): GateRecord | undefined {
  return currentGate(history) && history.find((record): record is GateRecord => record.gate !== undefined);
}

/**
 * The gate that still speaks. A failed one stands until a gate passes, whatever is edited or probed meanwhile.
 * Any other gives way to a later probe that did not admit, or that was of other bytes.
 */
export function currentGate(history: readonly SubjectEvidence[]): GateRecord | undefined {
  const gates = history.filter((record): record is GateRecord => record.gate !== undefined);
  const decided = gates.find(({ gate }) => gate.outcome !== 'undecided');
  if (decided?.gate.outcome === 'failed') return decided;
  const [last, newest] = [gates[0], history[0]];
  if (!last || !newest) return undefined;
  const later = history.slice(0, history.indexOf(last));
  return later.every(({ verdict }) => verdict === 'admitted') && agree(basisOf(last), basisOf(newest))
    ? last
    : undefined;
}

function basisOf({ path, digest, artifacts, gate, settingsSha256 }: SubjectEvidence): Basis {
  const others = artifacts
    .filter((artifact) => artifact.path !== path)
    .map((artifact) => ({ what: artifact.role, path: artifact.path, sha256: artifact.digest?.sha256 }));
  const tests = (gate?.files ?? []).map((file) => ({ ...file, what: 'suite' as const }));
  return { inputs: [{ what: 'collector', path, sha256: digest.sha256 }, ...others, ...tests], settingsSha256 };
}

export function withoutEvidence(headline: string): Status {
  return { state: 'unprobed', headline, why: '', summary: 'Nothing is known of how it behaves.', stale: [] };
}

/** A verdict holds only for the files that it was reached on. */
export function verdictStatus(
  judged: Verdict,
  stale: readonly StaleCause[],
  advice: string,
  kind?: 'rehearsal',
): Status {
  const { verdict, reason, detail } = judged;
  const why = reasonWords(reason, kind);
  if (stale[0]) return staleStatus(stale[0], stale, `was ${verdict}`, advice);
  return {
    state: verdict,
    outcome: OUTCOMES[verdict],
    headline: `${verdict}: ${why}`,
    why,
    reason,
    summary: `${OPENINGS[verdict]} ${detail}`,
    stale,
  };
}

function gateStatus(
  gate: GateEvidence,
  stale: readonly StaleCause[],
  later?: Pick<Verdict, 'reason' | 'detail'>,
): Status {
  const { outcome, reason, detail, runs, repeat } = gate;
  const why = reasonWords(reason);
  const decided = { outcome, why, reason, stale };
  const [cause] = stale;
  if (outcome === 'failed') {
    const summary = later
      ? `An earlier gate failed: ${why}. The newest run could not decide. ${later.detail}`
      : `The gate failed: ${why}. ${detail}`;
    const headline = `gate failed: ${why}${later ? ` · newest run undecided: ${reasonWords(later.reason)}` : ''}`;
    const failed: Status = { ...decided, state: 'gate-failed', headline, summary };
    if (!cause) return failed;
    return {
      ...failed,
      headline: `${failed.headline} · ${staleWords(cause)}, so run the gate again`,
      summary: `${summary} ${cause.message} ${RUN_THE_GATE}`,
      advice: RUN_THE_GATE,
    };
  }
  if (cause) {
    return staleStatus(cause, stale, `the gate ${outcome === 'passed' ? 'had passed' : 'was undecided'}`, RUN_THE_GATE);
  }
  if (outcome === 'undecided') {
    const headline = `gate indeterminate: ${why}`;
    return { ...decided, state: 'gate-undecided', headline, summary: `Could not decide. ${detail}` };
  }
  const headline = `gate passed: ${runs.length} of ${plural(repeat, 'run')}`;
  return { ...decided, state: 'admitted', headline, why: 'gate passed', summary: `The gate passed. ${detail}` };
}

function staleStatus(first: StaleCause, stale: readonly StaleCause[], why: string, advice: string): Status {
  return { state: 'stale', headline: staleWords(first), why, summary: `${first.message} ${advice}`, stale, advice };
}

function staleWords({ what, change }: StaleCause): string {
  if (what === 'suite' && change === 'appeared') return 'stale: a test is new';
  return `stale: ${STALE_SUBJECTS[what]} ${change === 'unreadable' ? 'cannot be read' : change}`;
}
