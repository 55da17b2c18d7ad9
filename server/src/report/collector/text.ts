import type { Cause } from '../../engine/run/effects';
import { changesPhrase } from '../../engine/run/change-text';
import { hasChanged, readingText } from '../../engine/run/delta';
import type { Delta, GateEvidence, LegName, OtherChange, SubjectEvidence } from '../../engine/collector/evidence';
import { interpreterText } from '../../engine/collector/interpreter-text';
import { changesOf } from '../../engine/collector/gate-judgement';
import { explainProbe, MODE_WORDS } from '../../engine/collector/explanation';
import { stepOutcome } from '../../engine/collector/judgement';
import { LEGS } from '../../engine/collector/plan';
import { commandLine } from '../../engine/run/command-line';
import { printable, printableLines, shortDigest, type Paint } from '../terminal';
import { changeLines } from '../run/changes';
import { artifactsTable, findingsOf, matrixTable, runsTable, TONES, type Cell, type Table } from './tables';
import { outsideOf } from '../../engine/collector/outside';
import { flagsFor } from '../../engine/run/next-actions';
import { originLines, placeText } from '../run/origin';
import { outsideLines } from '../run/outside';

/** How evidence is drawn. `sources` holds the text of each file that a cause names, by its path as shown. */
export interface Drawing {
  readonly paint: Paint;
  readonly sources?: ReadonlyMap<string, string>;
}

const SHOWN_LINES = 12;
const LABEL_WIDTH = 12;

/** The matrix, and then each subject in full. */
export function probeText(subjects: readonly SubjectEvidence[], drawing: Drawing): string {
  const details = subjects.map((subject) => subjectText(subject, drawing));
  return [tableLines(matrixTable(subjects), drawing.paint).join('\n'), ...details].join('\n\n');
}

export function subjectText(evidence: SubjectEvidence, drawing: Drawing): string {
  const { paint } = drawing;
  const { path, verdict, reason, mode, legs, gate, interpreter, livePath } = evidence;
  const { happened, facts, why, remedy } = explainProbe(evidence);
  const leg = legs.find(({ name }) => name === evidence.decidingLeg);
  const deltas = [...legs, ...(gate?.runs ?? []).filter(({ isolated }) => !isolated)].map(({ live }) => live);
  const liveState = deltas.some(hasChanged) ? 'changed' : 'the real one is as it was';
  const labelled = [
    ...(interpreter ? [['Interpreter', interpreterText(interpreter)] as const] : []),
    ...(livePath ? [['Live file', legs.length > 0 ? `${livePath} (${liveState})` : livePath] as const] : []),
    ...facts,
    ...(verdict === 'admitted' ? [] : ([['Why', why] as const, ['What to do', remedy] as const] as const)),
  ];
  const body = [
    printable(happened),
    ...causeLines(evidence.cause, drawing),
    ...labelled.map(([label, value]) => labelledLine(label, value, paint)),
    ...(leg && verdict === 'indeterminate' ? quoted(leg.stderrTail || leg.stdoutTail, paint) : []),
    ...otherChangeLines('Without the deploy flag, it also changed:', evidence.changes, paint),
    ...(gate ? gateLines(gate, drawing) : []),
    ...outsideLines(outsideOf(evidence), paint),
    ...tableLines(artifactsTable(evidence.artifacts), paint),
    ...findingsOf(evidence).map(printable),
  ];
  const headline = `${paint('strong', printable(path))}: ${paint(TONES[stepOutcome(verdict)], verdict)} (${reason})`;
  return [
    legs.length > 0 ? `${headline}, ${MODE_WORDS[mode]}` : headline,
    ...body.map((line) => line && `  ${line}`),
  ].join('\n');
}

/** The matrix and the subject, and the gate's own verdict last. */
export function gateText(evidence: SubjectEvidence, gate: GateEvidence, drawing: Drawing): string {
  const word = gate.outcome === 'undecided' ? 'indeterminate' : gate.outcome;
  // Alone, `clean` reads as good news.
  const reason = gate.reason === 'clean' ? '' : ` (${gate.reason})`;
  const flags = flagsFor(evidence.actions ?? []);
  const next = flags && `\nIf the suite may use that service, add ${printable(flags)}`;
  const verdict = `Gate ${drawing.paint(TONES[gate.outcome], word)}${reason}: ${printable(gate.detail)}`;
  return `${probeText([evidence], drawing)}\n\n${verdict}${next}`;
}

export function legProgress(file: string, name: LegName): string {
  return `Probing ${file}: ${LEGS[name].label.toLowerCase()}`;
}

/** What is said before the suite starts. */
export function admittedLine({ path, reason, mode, digest, changes = [] }: SubjectEvidence, paint: Paint): string {
  const also = changes.length > 0 ? `, and it also ${printable(changesPhrase(changes))}` : '';
  const basis = `${reason}, ${MODE_WORDS[mode]}, sha256 ${shortDigest(digest.sha256)}`;
  return `${paint('good', 'OK')} ${printable(path)} is admitted (${basis})${also}`;
}

function gateLines(gate: GateEvidence, drawing: Drawing): string[] {
  const { paint } = drawing;
  const last = gate.runs.at(-1);
  return [
    labelledLine('Suite', `${commandLine(gate.suite)}${gate.isolated ? ' (in the sandbox)' : ''}`, paint),
    '',
    ...tableLines(runsTable(gate), paint),
    ...(last ? changesOf(last).flatMap((delta) => deltaLines(delta, gate.isolated)) : []),
    ...causeLines(gate.cause, drawing),
    ...(last && !last.passed ? quoted(last.outputTail, paint) : []),
    ...otherChangeLines('In the sandbox, the suite also changed:', gate.changes, paint),
    '',
  ];
}

function deltaLines(delta: Delta, isolated = false): string[] {
  const where = isolated ? ' in the sandbox' : '';
  if (delta.entries && isolated) return [`${printable(delta.path)} changed${where}`];
  const sidecars = (delta.sidecars ?? []).map((sidecar) => ({ ...sidecar, path: delta.path + sidecar.suffix }));
  const files = sidecars.length > 0 && delta.changed.includes('event') ? sidecars : [delta, ...sidecars];
  return files.flatMap(({ path, before, after }) => [
    `${printable(path)} changed${where}`,
    `  before: ${readingText(before)}`,
    `  after:  ${readingText(after)}`,
  ]);
}

function causeLines(cause: Cause | undefined, { paint, sources }: Drawing): string[] {
  if (!cause) return [];
  const test = cause.test === undefined ? '' : `, in ${cause.test}`;
  return [labelledLine('Caused by', `${placeText(cause)}${test}`, paint), ...originLines({ cause }, sources, paint)];
}

function otherChangeLines(heading: string, changes: readonly OtherChange[] | undefined, paint: Paint): string[] {
  return changes?.length
    ? [paint('undecided', heading), ...changeLines(changes, paint).map((line) => `  ${line}`)]
    : [];
}

function labelledLine(label: string, value: string, paint: Paint): string {
  return `${paint('quiet', `${label}:`.padEnd(LABEL_WIDTH))} ${printable(value)}`;
}

function quoted(output: string, paint: Paint): string[] {
  const lines = output.trim() === '' ? [] : printableLines(output.trimEnd()).slice(-SHOWN_LINES);
  return lines.map((line) => `${paint('quiet', '|')} ${line}`);
}

function tableLines({ headings, rows }: Table, paint: Paint): string[] {
  const all: (readonly Cell[])[] = [headings.map((text) => ({ text, tone: 'quiet' })), ...rows];
  const widths = headings.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, printable(row[column]?.text ?? '').length), 0),
  );
  const show = ({ text, tone }: Cell, column: number): string => {
    const padded = printable(text).padEnd(column === widths.length - 1 ? 0 : (widths[column] ?? 0));
    return tone ? paint(tone, padded) : padded;
  };
  return all.map((row) => row.map(show).join('  '));
}
