import type { LogLine } from '../classification';
import { javaScriptCause } from './javascript-errors';
import { pythonCause } from './python-errors';
import { quote, type Sign } from './run';

type Hint = readonly [sign: Sign, pattern: RegExp];

const COVERAGE =
  /^(?:Coverage failure: total of|ERROR: Coverage for |ERROR: Uncovered |\S{1,3} Error: [\d.]{1,8}% \w{1,10} coverage does not meet)/;
const EXCEPTION = /^(?:E {1,8})?(\w{0,40}Error(?: \[\w{1,60}\])?: .*)/;

/** What a launcher, a shell or a dying runtime prints. The first that matches counts. */
const HINTS: readonly Hint[] = [
  ['run-usage-error', /\S{1,200}: (?:line \d{1,6}: |\d{1,6}: )?\S{1,200}: (?:command )?not found$/],
  ['run-usage-error', /\S{1,200} is not recognized as (?:an internal|the name)|zsh:\d{0,6}:? command not found/],
  ['run-usage-error', /\S{1,200}: (?:No module named|can't open file) [^']|\S{1,200}: can't open file/],
  ['run-usage-error', /npm (?:ERR!|error) (?:Missing script|could not determine executable|npx canceled|code ENOENT)/],
  ['run-usage-error', /[\w. -]{1,60}: error: (?:unrecognized arguments|argument )/],
  ['run-usage-error', /ImportError: Start directory is not|Could not find '|\S{0,200}node: bad option/],
  ['run-usage-error', /Error: Could not (?:find a config file|resolve a module for a custom reporter)/],
  ['run-timeout', /[.FEsx]{0,200}\+{3,200} Timeout \+{3}|Timeout \(\d{1,3}:\d\d:\d\d/],
  ['run-crashed', /[.FEsx]{0,200}Fatal Python error: |FATAL ERROR: |KeyboardInterrupt$|Segmentation fault|Killed$/],
  ['collection-error', /(?:Syntax|Indentation|Tab)Error: /],
];
const ANCHORED = HINTS.map(([sign, pattern]): Hint => [sign, new RegExp(`^(?:${pattern.source})`)]);
const ANY_HINT = new RegExp(`^(?:${HINTS.map(([, pattern]) => pattern.source).join('|')})`);

/** Lines outside any runner's structure. They explain a run only where the runner does not. */
export class Hints {
  coverage: LogLine | undefined;
  readonly signs = new Map<Sign, LogLine>();
  private last: LogLine | undefined;

  /** The log's last line, if it is a row of progress marks that nothing finishes. */
  get danglingProgress(): LogLine | undefined {
    return this.last && /^[.FEsx]+$/.test(this.last.text) ? this.last : undefined;
  }

  read(line: LogLine): void {
    this.last = line;
    if (COVERAGE.test(line.text)) this.coverage = quote(line);
    const sign = signOf(line.text);
    if (sign && !this.signs.has(sign)) this.signs.set(sign, quote(line));
  }
}

function signOf(text: string): Sign | undefined {
  if (ANY_HINT.test(text)) return ANCHORED.find(([, pattern]) => pattern.test(text))?.[0];
  const exception = EXCEPTION.exec(text)?.[1];
  if (!exception) return undefined;
  return [pythonCause(exception, 'clean'), javaScriptCause(exception, 'clean')].find((cause) => cause !== 'clean');
}
