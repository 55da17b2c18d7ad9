import { DecodeStream } from 'encoding-sniffer';
import type { Classification, LogLine } from './classification';
import { combine } from './combine';
import { decide } from './decision-table';
import { LineCleaner } from './line-cleaner';
import { LineSplitter } from './line-splitter';
import { NO_TESTS } from './reported-run';
import { exitOfTests, type StatedExit } from './stated-exits';
import { Surroundings } from './surroundings';
import { TaskOutput } from './task-output';

export interface ClassifierOptions {
  /** Lists every test that the log names, so memory grows with their number. */
  readonly nameTests?: boolean | undefined;
  /** The command that wrote the log. It may show what the log does not, as `mocha --dry-run` does. */
  readonly command?: readonly string[] | undefined;
  /** Whether Mocha was set to report every test as passed and run none. Asked only of a log of Mocha's. */
  readonly isMochaDry?: (() => Promise<boolean>) | undefined;
  /** The runners were asked to show their skips, so a log that still hides them is no pass. */
  readonly mustShowSkips?: boolean | undefined;
}

const SAMPLE_LENGTH = 512;
/** A test may print a stray zero byte; an archive or a program starts with many. */
const ZEROS_IN_BINARY = 4;

/** Classifies one log: `write` its bytes in chunks of any size, then `finish`. */
export class LogClassifier {
  private readonly nameTests: boolean;
  private readonly isMochaDry: ClassifierOptions['isMochaDry'];
  private readonly mustShowSkips: boolean;
  private readonly decoder = new DecodeStream({ transportLayerEncodingLabel: 'utf-8' });
  private readonly cleaner = new LineCleaner();
  private readonly splitter = new LineSplitter((text, number) => this.output.read(this.cleaner.clean(text), number));
  private readonly surroundings = new Surroundings();
  private readonly output: TaskOutput;
  private sample = '';

  constructor({ nameTests = false, command, isMochaDry, mustShowSkips = false }: ClassifierOptions = {}) {
    this.isMochaDry = isMochaDry;
    this.mustShowSkips = mustShowSkips;
    this.nameTests = nameTests;
    this.output = new TaskOutput(this.surroundings, nameTests);
    if (command) this.output.hints.readCommand({ line: 0, text: `$ ${command.join(' ')}` });
  }

  write(chunk: Uint8Array): void {
    this.decoder.write(chunk);
    for (let text: unknown; typeof (text = this.decoder.read()) === 'string';) this.take(text);
  }

  /** The exit code that the log itself gives for its tests, as a CI job's does. Call it after the last `write`. */
  async statedExit(): Promise<StatedExit | undefined> {
    await this.end();
    const runs = this.output.runs.filter((run) => run.summary || run.announced);
    const start = runs.length > 0 ? Math.min(...runs.map((run) => run.opening.line)) : 0;
    return exitOfTests(this.surroundings.around(runs).exits, start);
  }

  async finish(exitCode: number): Promise<Classification> {
    await this.end();
    const tasks = await this.output.finish(exitCode);
    const note = this.isBinary ? 'The log is a binary file.' : tasks.find((task) => task.refusal)?.refusal;
    const { surroundings, nameTests } = this;
    const ofMocha = tasks.flatMap(({ runs }) => runs).filter(({ runner }) => runner === 'mocha');
    // A failure shows that the tests did run, whatever the settings seem to say.
    if (exitCode === 0 && ofMocha.length > 0 && (await this.isMochaDry?.()))
      for (const run of ofMocha) run.discountAllPasses();
    const { whole, runners } = combine(note ? [] : tasks, { exitCode, surroundings, nameTests });
    const { skipsHidden, possibleSkips } = whole;
    if (skipsHidden && this.mustShowSkips) whole.addToSummary({ passed: -possibleSkips });
    const { runner, summary, signs, tests, details } = whole;
    const { passed, reason, shownBy } = decide({ exitCode, counts: summary?.counts, signs });
    return {
      passed,
      reason,
      runner,
      runners,
      counts: summary?.counts ?? NO_TESTS,
      lines: inOrder([...((shownBy && signs.get(shownBy)) ?? []), ...(summary?.lines ?? [])]),
      coverageBarMissed: signs.has('coverage'),
      ...(skipsHidden && { skipsHidden }),
      ...(nameTests && whole.endsInPanic && { endsInPanic: true }),
      ...(signs.has('stray-error') && { strayError: signs.get('stray-error')?.[0] }),
      tests: [...tests.values()].map((test) => details.addTo(test)),
      ...(note && { note }),
    };
  }

  private get isBinary(): boolean {
    return this.sample.split('\0').length > ZEROS_IN_BINARY;
  }

  private take(text: string): void {
    if (this.sample.length < SAMPLE_LENGTH) this.sample = (this.sample + text).slice(0, SAMPLE_LENGTH);
    if (!this.isBinary) this.splitter.write(text);
  }

  private async end(): Promise<void> {
    if (this.decoder.writableEnded) return;
    for await (const text of this.decoder.end()) this.take(String(text));
    this.splitter.end();
  }
}

function inOrder(lines: readonly LogLine[]): LogLine[] {
  return [...new Map(lines.map((line) => [line.line, line])).values()].sort((a, b) => a.line - b.line);
}
