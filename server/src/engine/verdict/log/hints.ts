import type { LogLine } from '../classification';
import { quote, type Sign } from './run';

type Hint = readonly [sign: Sign, pattern: RegExp];

const COVERAGE =
  /^(?:Coverage failure: total of|ERROR: Coverage for |ERROR: Uncovered |\S{1,3} Error: [\d.]{1,8}% \w{1,10} coverage does not meet|error: Coverage is below the failure threshold)/;

/** What a launcher, a shell or a dying runtime prints. */
const HINTS: readonly Hint[] = [
  ['run-usage-error', /^\S{1,200}: (?:line \d{1,6}: |\d{1,6}: )?\S{1,200}: (?:command )?not found$/],
  ['run-usage-error', /^\S{1,200} is not recognized as (?:an internal|the name)|^zsh: command not found/],
  ['run-usage-error', /^\S{0,200}python[\w.]{0,8}: (?:No module named|can't open file)/],
  ['run-usage-error', /^npm (?:ERR!|error) (?:Missing script|could not determine executable|npx canceled|code ENOENT)/],
  ['run-usage-error', /^[\w. -]{1,60}: error: (?:unrecognized arguments|argument )/],
  ['run-timeout', /^\+{3,200} Timeout \+{3}|^Timeout \(\d{1,3}:\d\d:\d\d/],
  [
    'run-crashed',
    /^[.FEsx]{0,200}Fatal Python error: |^FATAL ERROR: |^KeyboardInterrupt$|^Segmentation fault|^Killed$/,
  ],
  ['missing-dependency', /^(?:E {1,8})?ModuleNotFoundError: No module named/],
];
const ANY_HINT = new RegExp(HINTS.map(([, pattern]) => pattern.source).join('|'));

/** Lines outside any runner's structure. They explain a run only where the runner does not. */
export class Hints {
  coverage: LogLine | undefined;
  readonly signs = new Map<Sign, LogLine>();

  read(line: LogLine): void {
    if (COVERAGE.test(line.text)) this.coverage = quote(line);
    if (!ANY_HINT.test(line.text)) return;
    const sign = HINTS.find(([, pattern]) => pattern.test(line.text))?.[0];
    if (sign && !this.signs.has(sign)) this.signs.set(sign, quote(line));
  }
}
