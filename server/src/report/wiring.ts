import { shorten } from '../engine/text/printable';
import type { JudgedCanary, WiringJudgement, WiringVerdict } from '../engine/wiring/judge-wiring';
import { printable, printableLines, type Paint, type Tone } from './terminal';

const TONES: Readonly<Record<WiringVerdict['verdict'], Tone>> = {
  'in-path': 'good',
  bypassed: 'bad',
  indeterminate: 'undecided',
};

const WORDS: Readonly<Record<WiringVerdict['reason'], readonly [meaning: string, remedy?: string]>> = {
  'canaries-told-apart': ['The pipeline tells a real failure and a pass from the runs that only look like them.'],
  'canary-mistaken': [
    'The pipeline gives a verdict that the test run does not support.',
    'Take the verdict from `gateproof run -- COMMAND`, and keep its exit code 3 apart from 0 and 1.',
  ],
  'sandbox-failed': [
    'The pipeline was not run, because there is no sandbox.',
    'See `gateproof doctor`, or pass `--mode sentinel` to run it without one, with your own rights and network.',
  ],
  timeout: ['The pipeline did not end in time.', 'Raise `--timeout`.'],
  'needs-outside': [
    'The pipeline asked something outside the sandbox, and got no answer.',
    'Name the service with `--read`.',
  ],
  'could-not-run': ['The pipeline could not run as it does on this machine.', 'Mend what the last line above names.'],
  'runner-not-called': [
    'The pipeline never called the test runner, so no sample run reached it.',
    'Name its runner with `--runner`, and check that it gets as far as the tests.',
  ],
  'same-outcome': [
    'A pass and a real failure have the same outcome, so the verdict is not there.',
    'If the pipeline prints its verdict, capture it with `--verdict REGEX`.',
  ],
  'unstable-outcome': [
    'The same test run gave two different outcomes.',
    'Make `--verdict` capture the verdict alone, without a time or an id.',
  ],
};

export function wiringText(result: WiringJudgement & { readonly detail?: string }, paint: Paint): string {
  const [meaning, remedy] = WORDS[result.reason];
  const width = Math.max(0, ...result.canaries.map((canary) => outcomeOf(canary).length));
  return [
    `${paint(TONES[result.verdict], result.verdict)} (${result.reason}): ${meaning}`,
    ...result.canaries.map((canary) =>
      `  ${canary.name.padEnd(18)}  ${outcomeOf(canary).padEnd(width)}  ${remark(canary, paint)}`.trimEnd(),
    ),
    ...(result.detail ? printableLines(result.detail).map((line) => `  ${paint('quiet', '|')} ${line}`) : []),
    ...(remedy ? [`  ${remedy}`] : []),
  ].join('\n');
}

function outcomeOf({ outcome }: JudgedCanary): string {
  return printable(shorten(outcome, 60));
}

function remark({ mistakenFor }: JudgedCanary, paint: Paint): string {
  return mistakenFor ? paint('bad', `taken for a ${mistakenFor === 'pass' ? 'pass' : 'real failure'}`) : '';
}
