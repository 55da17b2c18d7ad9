import { readingText } from '../../engine/run/delta';
import type { Delta, GateEvidence, SubjectEvidence } from '../../engine/collector/evidence';
import { interpreterText } from '../../engine/collector/interpreter-text';
import { markdownCode, markdownMessage } from '../../engine/text/markdown';
import { probeMarkdown } from '../../engine/collector/explanation';
import { folded, table } from '../run/markdown-parts';
import { commandLine } from '../../engine/run/command-line';
import { REASON_WORDS } from '../../engine/evidence/words';
import { artifactsTable, changesTable, findingsOf, legsTable, matrixTable, runsTable } from './tables';
import { outsideOf } from '../../engine/collector/outside';
import { originPhrase } from '../run/origin';
import { outsideMarkdown } from '../run/outside';

const MOST_LISTED = 50;

/** A report for a pull request. `unprobed` holds one message for each subject that could not be probed. */
export function evidenceMarkdown(subjects: readonly SubjectEvidence[], unprobed: readonly string[] = []): string {
  return [
    '## Gateproof evidence',
    ...subjects.flatMap(({ gate }) => (gate ? [gateVerdict(gate)] : [])),
    ...(subjects.length > 0 ? [table(matrixTable(subjects)), 'A dash is a run that was not made.'] : []),
    ...unprobed.map((message) => `**Not probed:** ${markdownMessage(message)}`),
    ...subjects.flatMap(subjectBlocks),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function subjectBlocks(evidence: SubjectEvidence): string[] {
  const { legs, gate, artifacts, interpreter } = evidence;
  const deciding = legs.find(({ name }) => name === evidence.decidingLeg);
  const [first, last] = [legs[0], legs.at(-1)];
  return [
    `### ${markdownCode(evidence.path)}`,
    probeMarkdown(evidence),
    interpreter ? `Interpreter: ${markdownCode(interpreterText(interpreter))}` : '',
    ...(first && last ? [table(legsTable(evidence)), readings([{ ...first.live, after: last.live.after }])] : []),
    ...changeBlocks('Without the deploy flag it also changed:', evidence),
    folded('What it would have written', deciding?.diff, 'diff'),
    folded('What the deciding run printed', deciding && deciding.stdoutTail + deciding.stderrTail),
    ...(gate ? gateBlocks(gate) : []),
    outsideMarkdown(outsideOf(evidence)),
    '#### Artifacts',
    table(artifactsTable(artifacts)),
    findingsOf(evidence)
      .map((finding) => `- ${markdownMessage(finding)}`)
      .join('\n'),
    ...artifacts.map(({ deployed }) => folded('From the deployed copy to the candidate', deployed?.diff, 'diff')),
    `Recorded at ${evidence.recordedAt} by gateproof ${evidence.gateVersion}.`,
  ];
}

function gateVerdict({ outcome, reason, detail }: GateEvidence): string {
  const word = outcome === 'undecided' ? 'indeterminate' : outcome;
  return `**Gate ${word}** (${REASON_WORDS[reason] ?? markdownCode(reason)}): ${markdownMessage(detail)}`;
}

function gateBlocks(gate: GateEvidence): string[] {
  const last = gate.runs.at(-1);
  return [
    '#### Suite',
    `${markdownCode(commandLine(gate.suite))}, ${gate.isolated ? 'in the sandbox' : 'unprotected'}`,
    table(runsTable(gate)),
    ...(last ? ['Around the last run:', readings([last.live, ...last.watched])] : []),
    ...changeBlocks('In the sandbox the suite also changed:', gate),
    folded('What the last run printed', last?.outputTail),
  ];
}

function changeBlocks(heading: string, { cause, changes = [] }: SubjectEvidence | GateEvidence): string[] {
  const more = changes.length - MOST_LISTED;
  return [
    cause ? `The line that did it: ${originPhrase({ cause })}` : '',
    ...(changes.length > 0 ? [heading, table(changesTable(changes.slice(0, MOST_LISTED)))] : []),
    more > 0 ? `The JSON output lists ${more} more.` : '',
  ];
}

function readings(deltas: readonly Delta[]): string {
  const rows = deltas.map(({ path, before, after }) =>
    [path, readingText(before), readingText(after)].map((text) => ({ text, literal: true })),
  );
  return table({ headings: ['path', 'before', 'after'], rows });
}
