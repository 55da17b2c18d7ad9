import type { CheckReport } from '../../engine/check/check-report';
import type { Severity } from '../../engine/check/rules/rule';
import { plural, printable } from '../../engine/text/printable';
import type { Paint, Tone } from '../terminal';
import { codeFrame } from './code-frame';
import { positioned, type Positioned } from './positioned';

const TONES: Readonly<Record<Severity, Tone>> = { error: 'bad', warning: 'undecided', info: 'quiet' };

export function findingsText(report: Pick<CheckReport, 'reported'>, paint: Paint): string {
  return positioned(report)
    .map((entry) => `${findingText(entry, paint)}\n\n`)
    .join('');
}

export function skippedText({ skipped }: Pick<CheckReport, 'skipped'>, paint: Paint): string {
  return skipped
    .map(({ path, why }) => `${printable(path)}: ${paint('undecided', 'not fully checked')}: ${printable(why)}.\n`)
    .join('');
}

/** `changesAre` says whether the report's changes were written or only shown. */
export function summaryText(report: CheckReport, changesAre: 'written' | 'shown'): string {
  const findings = report.reported.flatMap((file) => file.findings);
  const count = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  const tallies = [
    [count('error'), 'error'],
    [count('warning'), 'warning'],
    [count('info'), 'note'],
  ] as const;
  const found =
    tallies.flatMap(([number, noun]) => (number > 0 ? plural(number, noun) : [])).join(', ') ||
    (report.skipped.length > 0 ? 'nothing found in what could be read' : 'no findings');
  const sentences = [
    report.files === 0 ? 'Nothing was checked.' : `Checked ${plural(report.files, 'file')}: ${found}.`,
  ];

  if (report.skipped.length > 0) sentences.push(`${plural(report.skipped.length, 'file')} could not be fully checked.`);
  if (report.baselinesWritten.length > 0) {
    sentences.push(`Wrote ${plural(report.baselined, 'finding')} to ${printable(report.baselinesWritten.join(', '))}.`);
  } else if (report.baselined > 0) sentences.push(`The baseline hides ${report.baselined}.`);
  if (report.changes.length > 0) {
    const fixes = report.changes.reduce((sum, change) => sum + change.fixes, 0);
    const verb = changesAre === 'written' ? 'Fixed' : 'Would fix';
    sentences.push(`${verb} ${plural(fixes, 'finding')} in ${plural(report.changes.length, 'file')}.`);
  }
  const fixable = findings.filter(({ severity, fixes }) => severity !== 'info' && fixes?.length);
  const safe = fixable.filter(({ fixes }) => fixes?.some((fix) => fix.safety === 'safe')).length;
  if (changesAre === 'written' && safe > 0) sentences.push(`--fix mends ${safe}.`);
  if (fixable.length > safe && changesAre === 'written') {
    sentences.push(`--fix --unsafe-fixes mends ${fixable.length - safe}${safe > 0 ? ' more' : ''}.`);
  }
  return sentences.join(' ');
}

function findingText({ file, lines, finding, range }: Positioned, paint: Paint): string {
  const tone = TONES[finding.severity];
  const place = paint('strong', `${printable(file.path)}:${range.line}:${range.column}:`);
  const [fix] = finding.fixes ?? [];
  return [
    `${place} ${paint(tone, finding.severity)} ${paint('quiet', finding.rule)}: ${printable(finding.message)}`,
    ...codeFrame(file.text, lines, finding.span, paint, tone),
    ...(finding.related ?? []).flatMap(({ span, message }) => [
      `  Line ${lines.lineOf(span.start)}: ${printable(message)}`,
      ...codeFrame(file.text, lines, span, paint, 'quiet').slice(-2),
    ]),
    ...(fix ? [`  Fix (${fix.safety}): ${printable(fix.title)}`] : []),
  ].join('\n');
}
