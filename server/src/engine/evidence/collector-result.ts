import type { GateEvidence, SubjectEvidence } from '../collector/evidence';
import { MOST_CHANGES } from '../collector/other-changes';
import { outsideOf } from '../collector/outside';
import { PROBE_REASONS } from '../collector/reasons';
import { commandLine } from '../run/command-line';
import type { ReasonDoc } from '../reason-doc';
import { RUN_REASONS } from '../test-log/reasons';
import type { CollectorChanges } from './amendment';
import { nextSteps, withoutFlags } from './offers';
import { placeholdersIn } from './placeholders';
import type { Present } from './staleness';
import { currentGate, OUTCOMES, shownGate, SKIPPED, type GateRecord, type Status } from './status';
import type { Result, RunView } from './view';
import { reasonWords } from './words';

const GATE_REASONS: Readonly<Record<string, ReasonDoc | undefined>> = {
  ...PROBE_REASONS,
  ...RUN_REASONS,
};

/** By reason, the settings that its remedy names. */
const SETTINGS: Readonly<Partial<Record<SubjectEvidence['reason'], readonly (keyof CollectorChanges)[]>>> = {
  'markers-missing': ['markers', 'constant'],
  'no-assignment': ['constant'],
  'could-not-run': ['interpreter', 'args'],
  'timed-out': ['args'],
  'control-did-not-write': ['args'],
};

const SOURCES: Readonly<Record<NonNullable<SubjectEvidence['interpreter']>['source'], string>> = {
  setting: 'the setting',
  'project-file': 'the project file',
  editor: "the editor's Python selection",
  venv: "the project's virtual environment",
  shebang: 'the shebang',
  path: 'PATH',
};

const MODES = {
  sandbox: 'in a sandbox',
  sentinel: 'without a sandbox, so the deploy flag is never tried and a write by another route is not held back',
};

/** `history` is newest first. */
export function collectorResult(
  history: readonly SubjectEvidence[],
  status: Status,
  present: Present,
): Result | undefined {
  const [evidence] = history;
  if (!evidence) return undefined;
  const [gated, decided] = [shownGate(history), currentGate(history)];
  const { detail, suiteSkipped, interpreter, mode, notes, recordedAt, gateVersion } = evidence;
  const earlier = decided && (decided !== gated || evidence.verdict !== 'admitted') && decided.gate;
  const artifacts = [evidence, ...(gated ? [gated] : [])].flatMap((record) => record.artifacts);
  const program = interpreter && commandLine(interpreter.command.map((word) => present.nameOf(word)));
  return {
    paragraphs: [
      // That the probe admitted goes without saying, before a suite that did not pass.
      ...(gated === evidence && gated.gate.outcome !== 'passed'
        ? []
        : [suiteSkipped ? `${detail} ${SKIPPED}` : detail]),
      ...(gated && gated.gate !== earlier ? [gated.gate.detail] : []),
      ...(earlier
        ? [`An earlier gate failed (${reasonWords(earlier.reason)}), which counts until a gate passes.`]
        : []),
    ].map(withoutFlags),
    ...(status.stale.length > 0 ? { offers: [] } : stepsAfter(evidence, gated)),
    runs: [probeRun(evidence), ...(gated ? suiteRun(gated.gate) : [])],
    files: [
      ...artifacts.flatMap(({ path, digest }) => (digest ? { path, sha256: digest.sha256 } : [])),
      ...(gated?.gate.files ?? []),
    ],
    facts: [
      ...(evidence.legs.length > 0 ? [['Ran', MODES[mode]] as const] : []),
      ...(gated?.gate.runs.some(({ isolated }) => !isolated) ? [['Suite', 'ran without a sandbox'] as const] : []),
      ...(gated && gated !== evidence ? [['Gate', 'ran before this probe'] as const] : []),
      ...(interpreter ? [['Interpreter', `\`${program}\` (from ${SOURCES[interpreter.source]})`] as const] : []),
      ...notes.map((note) => ['Note', withoutFlags(note)] as const),
    ],
    recordedAt,
    gateVersion,
  };
}

function stepsAfter(evidence: SubjectEvidence, gated: GateRecord | undefined): Pick<Result, 'advice' | 'offers'> {
  if (gated && evidence.verdict === 'admitted') {
    const { outcome, reason, suite } = gated.gate;
    if (outcome === 'passed') return { offers: [] };
    const edit = outcome === 'undecided' ? [{ kind: 'setting', name: 'suite' } as const] : [];
    const more = reason === 'sandbox-failed' ? [{ kind: 'no-sandbox' } as const] : edit;
    const { advice, offers } = nextSteps({ reason, actions: gated.actions }, GATE_REASONS[reason]?.remedy, more);
    const line = placeholdersIn(suite).length === 0 ? commandLine(suite) : undefined;
    return { advice, offers: offers.map((offer) => ({ ...offer, line })) };
  }
  const { reason, legs } = evidence;
  const late = reason === 'timed-out' ? legs.find(({ timedOut }) => timedOut) : undefined;
  const longer = late
    ? [{ kind: 'timeout' as const, seconds: Math.max(Math.round(late.durationMs / 1000), 1) * 3 }]
    : [];
  const settings = (SETTINGS[reason] ?? []).map((name) => ({ kind: 'setting' as const, name }));
  const remedy = reason === 'guard-held' ? undefined : PROBE_REASONS[reason].remedy;
  return nextSteps(evidence, remedy, [...longer, ...settings]);
}

function probeRun({ legs, verdict, changes = [], cause, decidingLeg }: SubjectEvidence): RunView {
  const deciding = legs.find(({ name }) => name === decidingLeg);
  // The output tells why a run could not decide. Each run's own is behind its cell of the matrix.
  const { stdoutTail = '', stderrTail = '' } = (verdict === 'indeterminate' && deciding) || {};
  return {
    name: 'probe',
    title:
      decidingLeg === 'control' && verdict === 'indeterminate'
        ? 'With and without the deploy flag'
        : 'Without the deploy flag',
    outcome: OUTCOMES[verdict],
    changes,
    isCut: changes.length >= MOST_CHANGES,
    harmless: [],
    ...outsideOf({ legs }),
    hindrances: deciding?.hindrances ?? [],
    cause,
    stdoutTail,
    stderrTail,
  };
}

function suiteRun({ runs, suite, outcome, changes = [], cause }: GateEvidence): RunView[] {
  return runs.slice(-1).map(({ exitCode, durationMs, calls, requests, hindrances, outputTail }) => ({
    name: 'suite',
    title: 'Suite',
    outcome,
    command: commandLine(suite),
    ending: { exitCode, durationMs },
    changes,
    isCut: changes.length >= MOST_CHANGES,
    harmless: [],
    calls,
    requests,
    hindrances,
    cause,
    stdoutTail: outputTail,
    stderrTail: '',
  }));
}
