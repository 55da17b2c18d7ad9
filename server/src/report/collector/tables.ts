import { extentOf } from '../../engine/run/change-text';
import { hasChanged } from '../../engine/run/delta';
import { LEG_NAMES, type ArtifactEvidence, type Delta, type GateEvidence } from '../../engine/collector/evidence';
import type { LegEvidence, OtherChange, StepOutcome, SubjectEvidence } from '../../engine/collector/evidence';
import { changesOf } from '../../engine/collector/gate-judgement';
import { stepOutcome } from '../../engine/collector/judgement';
import { LEGS } from '../../engine/collector/plan';
import { REASON_WORDS } from '../../engine/evidence/words';
import { plural, shortDigest, type Tone } from '../terminal';
import { hindranceOf } from '../../engine/run/outside';

/** The same tables serve the terminal and Markdown. A `literal` is a path or a digest, and is shown as code. */
export interface Cell {
  readonly text: string;
  readonly tone?: Tone;
  readonly literal?: boolean;
}
import { briefOrigin } from '../run/origin';

export interface Table {
  readonly headings: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

export const TONES: Readonly<Record<StepOutcome, Tone>> = { passed: 'good', failed: 'bad', undecided: 'undecided' };

const NOT_REACHED: Cell = { text: '-', tone: 'quiet' };

export function matrixTable(subjects: readonly SubjectEvidence[]): Table {
  const row = ({ path, sourceCheck, legs, verdict, reason }: SubjectEvidence): Cell[] => [
    literal(path),
    {
      text: { passed: 'ok', failed: 'FAIL', undecided: 'error' }[sourceCheck.outcome],
      tone: TONES[sourceCheck.outcome],
    },
    ...LEG_NAMES.map((name) => legCell(legs.find((leg) => leg.name === name))),
    { text: `${verdict} (${reason})`, tone: TONES[stepOutcome(verdict)] },
  ];
  const labels = LEG_NAMES.map((name) => LEGS[name].label.toLowerCase());
  return { headings: ['collector', 'source', ...labels, 'outcome'], rows: subjects.map(row) };
}

export function legsTable({ legs }: SubjectEvidence): Table {
  const rows = legs.map((leg) => [
    { text: LEGS[leg.name].label },
    legCell(leg),
    { text: String(leg.exitCode ?? 'none') },
    { text: `${leg.durationMs} ms` },
    deltaCell([leg.standIn]),
    deltaCell([leg.live]),
    { text: LEGS[leg.name].explanation },
  ]);
  return { headings: ['run', 'result', 'exit', 'time', 'the copy', 'the real file', 'what it must do'], rows };
}

export function runsTable({ runs }: GateEvidence): Table {
  const rows = runs.map((run) => [
    { text: String(run.number) },
    {
      text: run.cancelled ? 'cancelled' : (REASON_WORDS[run.reason] ?? run.reason),
      tone: TONES[run.outcome],
    },
    { text: `${run.counts.passed} passed, ${run.counts.failed} failed` },
    { text: String(run.exitCode) },
    { text: `${run.durationMs} ms` },
    deltaCell(changesOf(run)),
    literal(shortDigest(run.logSha256)),
    literal(shortDigest(run.maskedSha256)),
  ]);
  return { headings: ['run', 'result', 'tests', 'exit', 'time', 'watched', 'log', 'masked log'], rows };
}

export function changesTable(changes: readonly OtherChange[]): Table {
  const rows = changes.map((change) => [
    { text: change.watched ? `${change.kind} (watched)` : change.kind },
    literal(change.from === undefined ? change.path : `${change.from} → ${change.path}`),
    { text: extentOf(change) },
    briefOrigin(change) ? literal(briefOrigin(change)) : NOT_REACHED,
  ]);
  return { headings: ['change', 'path', 'size', 'made by'], rows };
}

export function artifactsTable(artifacts: readonly ArtifactEvidence[]): Table {
  const row = (role: string, { path, digest }: Pick<ArtifactEvidence, 'path' | 'digest'>): Cell[] => [
    { text: role },
    literal(path),
    { text: String(digest?.bytes ?? '-') },
    { text: String(digest?.lines ?? '-') },
    digest ? literal(digest.sha256) : { text: 'missing', tone: 'undecided' },
  ];
  const rows = artifacts.flatMap((artifact) => [
    row(artifact.role, artifact),
    ...(artifact.deployed ? [row('deployed', artifact.deployed)] : []),
  ]);
  return { headings: ['role', 'file', 'bytes', 'lines', 'sha256'], rows };
}

/** Sentences whose backticked parts are code. */
export function findingsOf({ artifacts, gate, notes }: SubjectEvidence): string[] {
  const masked = new Set(gate?.runs.map((run) => run.maskedSha256)).size;
  const agreement = masked === 1 ? 'The logs agree' : `There are ${masked} different logs`;
  const pairs = [
    ['The pair that passed', gate?.pair],
    ['It supersedes', gate?.supersedes],
  ] as const;
  return [
    ...artifacts.flatMap(comparisonOf),
    ...(gate && gate.runs.length > 1 ? [`${agreement} once temporary paths and timings are masked.`] : []),
    ...pairs.flatMap(([label, pair]) =>
      pair ? [`${label}: collector \`${pair.collectorSha256}\`, suite \`${pair.suiteSha256}\`.`] : [],
    ),
    ...notes,
  ];
}

function comparisonOf({ path, digest, deployed }: ArtifactEvidence): string[] {
  if (!deployed || !digest) return [];
  if (!deployed.digest) return [`\`${path}\` has no deployed copy yet.`];
  if (deployed.identical) return [`\`${path}\` is identical to its deployed copy.`];
  const { linesAdded, linesRemoved } = deployed;
  const lines = linesAdded === undefined ? '' : `: ${plural(linesAdded, 'line')} added, ${linesRemoved} removed`;
  return [`\`${path}\` differs from its deployed copy${lines}.`];
}

function legCell(leg: LegEvidence | undefined): Cell {
  if (!leg) return NOT_REACHED;
  const tone = TONES[leg.outcome];
  const mustWrite = LEGS[leg.name].must === 'change';
  if (leg.wrote || leg.changedWatched) return { text: mustWrite ? 'wrote' : 'WROTE', tone };
  if (leg.outcome === 'failed') return { text: leg.removedOthers ? 'CHANGED' : 'ACTED', tone };
  if (leg.outcome === 'passed') return leg.notOffered ? { text: 'not offered', tone: 'quiet' } : { text: 'held', tone };
  if (leg.timedOut) return { text: 'timeout', tone };
  return { text: mustWrite && !hindranceOf(leg) ? 'no write' : 'error', tone };
}

function deltaCell(deltas: readonly Delta[]): Cell {
  const fields = new Set(
    deltas.flatMap<string>(({ changed, sidecars }) => sidecars?.map(({ suffix }) => suffix) ?? changed),
  );
  return { text: deltas.some(hasChanged) ? `changed: ${[...fields].join(', ')}` : 'no change' };
}

function literal(text: string): Cell {
  return { text, literal: true };
}
