import { hunkPlace, hunkSentence, hunksSummary, needPhrase, type Hunk } from '../../engine/fix/hunks/hunk';
import { markdownCode, markdownMessage, markdownText } from '../../engine/text/markdown';
import { githubAnnotations } from '../check/github';
import { unjudgedRemarks, type ClaimReport, type Unjudged } from './batch';
import { remarksOn, runText, type FixReport } from './verdict';

type Judged = FixReport | Unjudged | ClaimReport;

/** For a comment on a pull request, or a job's summary. */
export function fixMarkdown(report: Judged): string {
  const { verdict, reason, detail, remarks } = outcomeOf(report);
  const title = 'id' in report ? `${markdownText(report.id)}: ` : 'The fix is ';
  const head = [`### ${title}${verdict} (${markdownCode(reason)})`, markdownMessage(detail)];
  const list = remarks.map((line) => `${line.startsWith(' ') ? '  ' : ''}- ${markdownMessage(line.trim())}`).join('\n');
  if (!('predicate' in report)) return [...head, list].join('\n\n').trimEnd();
  const { basis, runs } = report.predicate;
  const { hunks = [] } = basis;
  const runRows = Object.entries(runs).map(([name, run]) => [name, markdownText(runText(run))]);
  return [
    ...head,
    ...(hunks.length > 0 ? [hunksSummary(hunks), table(['Hunk', 'Lines', 'Result'], hunks.map(hunkRow))] : []),
    ...(list === '' ? [] : [list]),
    `<details><summary>The runs</summary>\n\n${table(['Run', 'Result'], runRows)}\n\n</details>`,
    `Receipt: ${markdownCode(report.receipt)}`,
  ].join('\n\n');
}

/** The verdict, then the hunks at their lines. GitHub shows only the first few of a kind, so the unneeded lead. */
export function fixAnnotations(report: Judged): string {
  const { verdict, reason, detail, remarks } = outcomeOf(report);
  const { hunks = [], hollow } = 'predicate' in report ? report.predicate.basis : {};
  const severity = ({ verified: 'info', falsified: 'error', indeterminate: 'warning' } as const)[verdict];
  const lead = 'id' in report ? `${report.id}: ` : '';
  const marks = [false, null, true].flatMap((state) => hunks.filter(({ needed }) => needed === state));
  return githubAnnotations({
    annotations: [
      {
        severity,
        rule: `gateproof: ${verdict} (${reason})`,
        message: [lead + detail, ...remarks].join('\n'),
        place: reason === 'hollow-fix' && hollow ? { path: hollow.path, line: hollow.line } : undefined,
      },
      ...marks.map((hunk) => ({
        severity: hunk.needed === false ? ('warning' as const) : ('info' as const),
        rule: `gateproof: ${needPhrase(hunk)}`,
        message: lead + hunkSentence(hunk),
        place: { path: hunk.path, line: hunk.line, endLine: hunk.endLine },
      })),
    ],
    undecided: [],
  });
}

function outcomeOf(report: Judged): {
  verdict: FixReport['predicate']['verdict'];
  reason: string;
  detail: string;
  remarks: string[];
} {
  if (!('predicate' in report)) return { ...report, verdict: 'indeterminate', remarks: unjudgedRemarks(report) };
  const { verdict, gate_reason: reason, detail } = report.predicate;
  return { verdict, reason, detail, remarks: remarksOn(report.predicate) };
}

function hunkRow(hunk: Hunk): string[] {
  const phrase = markdownText(needPhrase(hunk));
  return [
    markdownText(hunkPlace(hunk)),
    `+${hunk.added} −${hunk.removed}`,
    hunk.needed === false ? `**${phrase}**` : phrase,
  ];
}

function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
