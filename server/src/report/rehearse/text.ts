import { harmlessPhrase } from '../../engine/run/change-text';
import { harmByCause, harmPhrase } from '../../engine/run/by-cause';
import type { Rehearsal, RehearsalRun } from '../../engine/ledger/rehearsal';
import { shorten } from '../../engine/text/printable';
import { plural, printable, printableLines, type Paint } from '../terminal';
import { verdictTone } from '../verdict-tone';
import { changeLines } from '../run/changes';
import { runCommand, runEnding, runTitle, whatToDo } from './run-facts';
import { originLines, placeText } from '../run/origin';
import { outsideLines } from '../run/outside';

/** Other verdicts have findings, which a long output would push out of sight. */
const OUTPUT_LINES = { admitted: 200, other: 20 };
const MOST_FRAMES = 5;
const LONGEST_LINE = 200;
// After a refusal the armed run is only background.
const BRIEFLY = { changes: 8, diffs: 0 };

/** It takes paths as they are to be shown, and by the same paths the text of the files that hold a cause. */
export function rehearsalText(rehearsal: Rehearsal, sources: ReadonlyMap<string, string>, paint: Paint): string {
  const { name, verdict, reason, detail, runs, notes } = rehearsal;
  const advice = whatToDo(rehearsal);
  const blocks = [
    [`${paint('strong', printable(name))}: ${paint(verdictTone(verdict), verdict)} (${reason})`, printable(detail)],
    ...runs.flatMap((run) => [
      runLines(run, rehearsal, paint),
      ...(verdict === 'refused' ? frames(run, sources, paint) : []),
    ]),
    [
      ...notes.map(printable),
      ...(runs.some(({ changes }) => changes.length > 0)
        ? [paint('quiet', 'All of this happened in a sandbox. Your files are as they were.')]
        : []),
      ...(advice ? [`${paint('strong', 'Next:')} ${printable(advice)}`] : []),
    ],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

export function tallyText(rehearsals: readonly Rehearsal[], paint: Paint): string {
  const parts = (['refused', 'indeterminate', 'admitted'] as const).flatMap((verdict) => {
    const count = rehearsals.filter((each) => each.verdict === verdict).length;
    return count > 0 ? paint(verdictTone(verdict), `${count} ${verdict}`) : [];
  });
  return `${plural(rehearsals.length, 'rehearsal')}: ${parts.join(', ')}.`;
}

function runLines(run: RehearsalRun, rehearsal: Rehearsal, paint: Paint): string[] {
  const { name, changes, harmless } = run;
  const { verdict, reason } = rehearsal;
  // The safe run's output is the plan that the user came to read.
  const showsOutput = name === 'safe' || reason === 'control-did-not-write';
  const body = [
    ...(changes.length === 0 ? [paint('quiet', harmless.length > 0 ? 'no change that counts' : 'no changes')] : []),
    ...changeLines(changes, paint, name === 'armed' && verdict !== 'admitted' ? BRIEFLY : undefined),
    ...(harmless.length > 0 ? [paint('quiet', harmlessPhrase(harmless))] : []),
    ...outsideLines(run, paint),
    ...(showsOutput ? outputLines(run, OUTPUT_LINES[verdict === 'admitted' ? verdict : 'other'], paint) : []),
  ];
  const title = paint('strong', `${runTitle(run, rehearsal)}:`);
  const heading = `${title} ${printable(runCommand(run, rehearsal))}  ${paint('quiet', `(${runEnding(run)})`)}`;
  return [heading, ...body.map((line) => `  ${line}`)];
}

function outputLines({ stdoutTail, stderrTail }: RehearsalRun, most: number, paint: Paint): string[] {
  const lines = [stdoutTail, stderrTail].flatMap((tail) => (tail.trim() === '' ? [] : printableLines(tail.trimEnd())));
  const cut = lines.length > most ? [paint('quiet', `… (the last ${most} lines; \`--format json\` has more)`)] : [];
  return [
    ...cut,
    ...lines.slice(-most).map((line) => `${paint('quiet', '|')} ${shorten(line, LONGEST_LINE)}`.trimEnd()),
  ];
}

function frames(run: RehearsalRun, sources: ReadonlyMap<string, string>, paint: Paint): string[][] {
  const all = run.name === 'safe' ? harmByCause(run) : [];
  const shown = all.slice(0, MOST_FRAMES).map((harm) => {
    const subject = harm.cause ? printable(placeText(harm.cause)) : 'No line was found. It';
    return [`  ${paint('strong', subject)} ${printable(harmPhrase(harm))}`, ...originLines(harm, sources, paint)];
  });
  const more = all.length - shown.length;
  return more > 0 ? [...shown, [paint('quiet', `  … and ${plural(more, 'more cause')}`)]] : shown;
}
