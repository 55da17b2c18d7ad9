import { shorten } from '../engine/text/printable';
import type { JudgedCanary, WiringJudgement, WiringVerdict } from '../engine/wiring/judge-wiring';
import { WIRING_REASONS } from '../engine/wiring/reasons';
import { printable, printableLines, type Paint, type Tone } from './terminal';

const TONES: Readonly<Record<WiringVerdict['verdict'], Tone>> = {
  'in-path': 'good',
  bypassed: 'bad',
  indeterminate: 'undecided',
};

export function wiringText(result: WiringJudgement & { readonly detail?: string }, paint: Paint): string {
  const { meaning, remedy } = WIRING_REASONS[result.reason];
  const width = Math.max(0, ...result.canaries.map((canary) => outcomeOf(canary).length));
  return [
    `${paint(TONES[result.verdict], result.verdict)} (${result.reason}): ${meaning}`,
    ...result.canaries.map((canary) =>
      `  ${canary.name.padEnd(18)}  ${outcomeOf(canary).padEnd(width)}  ${remark(canary, paint)}`.trimEnd(),
    ),
    ...(result.detail ? printableLines(result.detail).map((line) => `  ${paint('quiet', '|')} ${line}`) : []),
    ...(result.verdict === 'in-path' ? [] : [`  ${remedy}`]),
  ].join('\n');
}

function outcomeOf({ outcome }: JudgedCanary): string {
  return printable(shorten(outcome, 60));
}

function remark({ mistakenFor }: JudgedCanary, paint: Paint): string {
  return mistakenFor ? paint('bad', `taken for a ${mistakenFor === 'pass' ? 'pass' : 'real failure'}`) : '';
}
