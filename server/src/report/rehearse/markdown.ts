import { harmByCause, harmPhrase } from '../../engine/run/by-cause';
import { extentOf, harmlessPhrase } from '../../engine/run/change-text';
import type { ListedChange, Rehearsal, RehearsalRun } from '../../engine/ledger/rehearsal';
import { markdownCode, markdownMessage } from '../../engine/text/markdown';
import { folded, table } from '../run/markdown-parts';
import { runCommand, runEnding, runTitle, whatToDo } from './run-facts';
import { originPhrase, placeText } from '../run/origin';
import { outsideMarkdown } from '../run/outside';

// A comment on a pull request holds 65,536 characters.
const MOST_ROWS = 50;
const MOST_CAUSES = 10;
const MOST_DIFF_CHARACTERS = 10_000;

/** A report for a pull request. It takes paths as they are to be shown. */
export function rehearsalsMarkdown(rehearsals: readonly Rehearsal[]): string {
  return ['## Gateproof rehearsals', ...rehearsals.flatMap(rehearsalBlocks)].filter(Boolean).join('\n\n');
}

function rehearsalBlocks(rehearsal: Rehearsal): string[] {
  const { name, verdict, reason, detail, runs, notes, recordedAt, gateVersion } = rehearsal;
  const advice = whatToDo(rehearsal);
  return [
    `### ${markdownCode(name)}`,
    `**${verdict}** (${markdownCode(reason)}): ${markdownMessage(detail)}`,
    ...runs.flatMap((run) => runBlocks(run, rehearsal)),
    ...notes.map(markdownMessage),
    advice ? `**Next:** ${markdownMessage(advice)}` : '',
    `Rehearsed in a sandbox at ${recordedAt} by gateproof ${gateVersion}.`,
  ];
}

function runBlocks(run: RehearsalRun, rehearsal: Rehearsal): string[] {
  const { changes, harmless } = run;
  const rows = changes
    .slice(0, MOST_ROWS)
    .map((change) => [
      { text: change.kind },
      { text: change.from === undefined ? change.path : `${change.from} → ${change.path}`, literal: true },
      { text: extentOf(change) },
      change.cause ? { text: placeText(change.cause), literal: true } : { text: '' },
    ]);
  const remarks = [
    ...(changes.length > MOST_ROWS ? [`${changes.length - MOST_ROWS} more changes`] : []),
    ...(harmless.length > 0 ? [harmlessPhrase(harmless)] : []),
  ];
  return [
    `**${runTitle(run, rehearsal)}:** ${markdownCode(runCommand(run, rehearsal))} (${runEnding(run)})`,
    rows.length > 0 ? table({ headings: ['change', 'path', 'size', 'line'], rows }) : 'It changed no file that counts.',
    remarks.map((remark) => `- ${remark}`).join('\n'),
    outsideMarkdown(run),
    rehearsal.verdict === 'refused' && run.name === 'safe' ? causesOf(run) : '',
    folded('What it wrote', diffsOf(changes), 'diff'),
    folded('What it printed', run.stdoutTail + run.stderrTail),
  ];
}

function causesOf(run: RehearsalRun): string {
  const items = harmByCause(run)
    .slice(0, MOST_CAUSES)
    .map((harm) => `- ${originPhrase(harm) || 'No line was found'}: ${markdownCode(harmPhrase(harm))}`);
  return items.length > 0 ? `What caused it:\n\n${items.join('\n')}` : '';
}

function diffsOf(changes: readonly ListedChange[]): string {
  let all = '';
  for (const { path, diff } of changes) {
    if (diff && all.length + diff.length <= MOST_DIFF_CHARACTERS) all += `=== ${path}\n${diff}\n`;
  }
  return all;
}
