import { plural } from '../text/printable';
import type { GateEvidence, ProbeVerdict, StepOutcome, SubjectEvidence } from '../collector/evidence';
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

/** The reasons whose id would mislead a reader. Alone, `clean` reads as good news. */
export const REASON_WORDS: Readonly<Partial<Record<string, string>>> = { clean: 'a test failed' };

const OUTCOMES = { admitted: 'passed', refused: 'failed', indeterminate: 'undecided' } as const;
const OPENINGS = { admitted: 'Admitted.', refused: 'Refused.', indeterminate: 'Could not decide.' };
const RUN_THE_GATE = 'Run the gate again.';
const STALE_SUBJECTS: Readonly<Record<StaleCause['what'], string>> = {
  collector: 'the collector',
  settings: 'its settings',
  suite: 'the suite',
  artifact: 'an artifact',
  script: 'a script',
  input: 'its input',
};

export function reasonWords(reason: string): string {
  return REASON_WORDS[reason] ?? reason;
}

/** `history` is newest first. */
export function collectorStatus(history: readonly SubjectEvidence[], present: Present): Status {
  const [newest] = history;
  if (!newest) return withoutEvidence('not probed');
  const probed = verdictStatus(newest, staleCauses([basisOf(newest)], present), 'Probe again.');
  const gated = currentGate(history);
  if (!gated || probed.state === 'refused') return probed;
  return gateStatus(gated.gate, staleCauses([basisOf(newest), basisOf(gated)], present));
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

export function basisOf({ path, digest, artifacts, gate, settingsSha256 }: SubjectEvidence): Basis {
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
export function verdictStatus(judged: Verdict, stale: readonly StaleCause[], advice: string): Status {
  const { verdict, reason, detail } = judged;
  if (stale[0]) return staleStatus(stale[0], stale, `was ${verdict}`, advice);
  return {
    state: verdict,
    outcome: OUTCOMES[verdict],
    headline: `${verdict}: ${reason}`,
    why: reason,
    reason,
    summary: `${OPENINGS[verdict]} ${detail}`,
    stale,
  };
}

function gateStatus(gate: GateEvidence, stale: readonly StaleCause[]): Status {
  const { outcome, reason, detail, runs, repeat } = gate;
  const why = reasonWords(reason);
  const decided = { outcome, why, reason, stale };
  const [cause] = stale;
  if (outcome === 'failed') {
    const summary = `The gate failed: ${why}. ${detail}`;
    const failed: Status = { ...decided, state: 'gate-failed', headline: `gate failed: ${why}`, summary };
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
  return `stale: ${STALE_SUBJECTS[what]} ${change === 'unreadable' ? 'cannot be read' : change}`;
}
