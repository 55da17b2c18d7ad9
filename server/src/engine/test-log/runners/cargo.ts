import type { FailureCause, LogLine, TestCounts } from '../classification';
import { LogReader } from '../log-reader';
import { machineCause } from '../machine-errors';
import { detach, quote, tally, type ReportedRun } from '../reported-run';

const TARGET =
  /^ {1,8}(?:Running (?:unittests )?(\S{1,500}) \((?:.*[/\\])?(\w{1,200})-[\da-f]{16}(?:\.exe)?\)|Doc-tests (\S{1,200}))$/;
const TEST = /^test (.{1,2000}?) \.\.\.(?: |$)/;
const MISSING_CRATE =
  /^error\[E0463\]|^error\[E043[23]\].*(?:unlinked crate|undeclared crate|missing crate)|^ {1,12}\|.*(?:unlinked crate|undeclared crate|no external crate|missing crate)/;
const UNAVAILABLE = /^error: (?:no matching package|failed to (?:get `|download|select a version|load source for dep))/;
const NOT_BUILT =
  /^error: (?:could not compile `|failed to run custom build command|failed to (?:parse|load) manifest)|^ {1,8}--> \S{0,500}Cargo\.toml:/;
const MISUSE =
  /^error: (?:unexpected argument '|Unrecognized option: |no (?:test|bin|example|bench) target named|no library targets|package ID specification|could not find `Cargo.toml`|no such (?:sub)?command: `|.{0,100} not contain (?:this|these) feature)/;

/** One test binary, from "running N tests" on. */
interface Binary {
  readonly opening: LogLine;
  readonly size: number;
  sawFailure: boolean;
  result?: { readonly counts: Partial<TestCounts>; readonly line: LogLine };
  running?: string | undefined;
  report?: string | undefined;
  inOutput: boolean;
  /** The failed tests, by the cause that their output shows. */
  readonly failures: Map<string, readonly [FailureCause, LogLine]>;
  /** What each said after `panicked at`. */
  readonly panics: Map<string, LogLine[]>;
}

export class CargoReader extends LogReader {
  protected readonly runner = 'cargo';
  private target = '';
  private binary: Binary | undefined;
  private missingCrate: LogLine | undefined;

  read(line: LogLine): void {
    const { text } = line;
    const target = TARGET.exec(text);
    const size = /^running (\d{1,9}) tests?$/.exec(text)?.[1];
    if (target || size) {
      if (this.current) this.closeBinary(this.current);
      if (target) this.target = target[3] === undefined ? `${target[2]}::` : '';
      const opening = quote(line);
      if (size)
        this.binary = {
          opening,
          size: Number(size),
          sawFailure: false,
          inOutput: false,
          failures: new Map(),
          panics: new Map(),
        };
      this.runAt(line);
    } else if (text.startsWith('test result: ')) this.readResult(line);
    else if (text.includes('error: test failed, to rerun pass ')) this.runAt(line).announced = true;
    else if (this.binary && !this.binary.result) this.readTests(this.binary, line);
    else this.readCargo(line);
  }

  protected override settle(run: ReportedRun): void {
    this.closeBinary(run);
  }

  private readCargo(line: LogLine): void {
    const { text } = line;
    if (MISSING_CRATE.test(text)) this.missingCrate ??= quote(line);
    else if (UNAVAILABLE.test(text)) this.runAt(line).abort('missing-dependency', line);
    else if (MISUSE.test(text)) this.runAt(line).abort('run-usage-error', line);
    else if (NOT_BUILT.test(text)) {
      this.runAt(line).abort(this.missingCrate ? 'missing-dependency' : 'collection-error', this.missingCrate ?? line);
    } else if (/^\d{1,9} tests?, \d{1,9} benchmarks?$|^ {1,8}Executable \S.*\)$/.test(text)) {
      this.runAt(line).addToSummary({}, line);
    }
  }

  private readTests(binary: Binary, line: LogLine): void {
    const { text } = line;
    const report = /^---- (.{1,2000}) stdout ----$/.exec(text)?.[1];
    if (report) binary.report = this.idOf(report);
    if (report || text === 'failures:' || text === 'successes:') binary.inOutput = true;
    if (text === 'failures:') binary.sawFailure = true;
    if (binary.inOutput) return this.readOutput(binary, line);
    const quiet = / --- FAILED$/.exec(text);
    const [start = '', name] = TEST.exec(text) ?? [];
    const slow = /^test (\S{1,2000}) has been running for over /.exec(text)?.[1];
    if (name ?? slow) binary.running = this.idOf(name ?? slow ?? '');
    // With --nocapture a doc test's build errors come in place of its output.
    if (text.startsWith("Couldn't compile the test"))
      this.current?.fail(binary.running ?? '', 'collection-error', line);
    const id = quiet ? this.idOf(text.slice(0, quiet.index)) : binary.running;
    const word = quiet ? 'FAILED' : /^(ok|FAILED|ignored)(?:$|, | <| \()/.exec(text.slice(start.length))?.[1];
    if (!word || id === undefined) return;
    binary.running = undefined;
    const run = this.runAt(line);
    if (word !== 'FAILED') run.name(id, word === 'ok' ? 'passed' : 'skipped');
    else if (run.hasRoom(binary.failures.size)) binary.failures.set(detach(id), ['clean', quote(line)]);
  }

  /** A doc test is built when it runs, so its build errors appear as its output. */
  private readOutput({ report = '', failures, panics }: Binary, line: LogLine): void {
    const cause = failures.get(report)?.[0];
    if (cause !== 'clean') return;
    const said = panics.get(report);
    if (this.nameTests && / panicked at \S{1,500}:$/.test(line.text)) panics.set(report, []);
    else if (said && (said.length === 0 || (said.length < 3 && /^ {1,2}(?:left|right): /.test(line.text))))
      said.push(quote(line));
    const ofMachine = /^ {0,2}(?:left|right): /.test(line.text) ? undefined : machineCause(line.text);
    if (ofMachine) failures.set(report, [ofMachine, quote(line)]);
    if (!report.includes(' - ')) return;
    if (MISSING_CRATE.test(line.text)) failures.set(report, ['missing-dependency', quote(line)]);
    else if (line.text.startsWith("Couldn't compile the test")) failures.set(report, ['collection-error', quote(line)]);
  }

  private readResult(line: LogLine): void {
    const count = tally(line.text);
    const counts = { passed: count('passed', 'measured'), failed: count('failed'), skipped: count('ignored') };
    const { binary } = this;
    if (counts.failed === 0 && !line.text.startsWith('test result: ok.')) return;
    if (!binary) return this.runAt(line).addToSummary(counts, line);
    // A test printed a result that does not fit this binary.
    if (counts.failed === 0 && (binary.sawFailure || counts.passed + counts.skipped !== binary.size)) return;
    this.runAt(line);
    binary.result = { counts, line: quote(line) };
  }

  private closeBinary(run: ReportedRun): void {
    const { binary } = this;
    this.binary = undefined;
    if (!binary) return;
    if (!binary.result) run.runningTest = binary.running;
    if (!binary.result) return run.mark('run-crashed', binary.opening);
    run.addToSummary(binary.result.counts, binary.result.line);
    for (const [id, [cause, line]] of binary.failures) {
      run.fail(id, cause, line);
      const [first, ...rest] = cause === 'clean' ? (binary.panics.get(id) ?? []) : [line];
      if (first) run.describeFailure(id, { cause, line: first, details: rest.map(({ text }) => text) });
    }
  }

  /** A doc test's line number moves with any edit above it, so it is left out. */
  private idOf(name: string): string {
    return (
      this.target + name.replace(/ - (?:should panic|compile fail|compile)$/, '').replace(/ \(line \d{1,9}\)$/, '')
    );
  }
}
