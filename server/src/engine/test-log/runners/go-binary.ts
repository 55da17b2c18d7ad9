import type { FailureCause, LogLine, TestResult } from '../classification';
import { machineCause } from '../machine-errors';
import { detach, MOST_REMEMBERED, quote, type ReportedRun } from '../reported-run';

const MOST_MESSAGES = 8;

/** What one Go test binary has printed. Its package is named only on the last line. */
export class GoBinary {
  started: LogLine | undefined;
  /** The top-level test that has begun and has no result yet. */
  running: string | undefined;
  /** A bare PASS or FAIL, which ends a binary that ran to its end. */
  lastWord: string | undefined;
  panic: LogLine | undefined;
  misuse: LogLine | undefined;
  ranNothing = false;
  previous = '';
  private readonly counts = { passed: 0, failed: 0, skipped: 0 };
  private readonly results: TestResult[] = [];
  private readonly failures = new Map<string, LogLine>();
  /** The test whose messages come next: they follow its start with -v, and otherwise its result. */
  speaker = '';
  private readonly troubles = new Map<string, readonly [FailureCause, LogLine]>();
  /** What each test said, without the place, which moves with any edit. */
  private readonly messages = new Map<string, LogLine[]>();
  private readonly parents = new Set<string>();

  begin(run: ReportedRun, name: string, line: LogLine): void {
    this.started ??= quote(line);
    this.speaker = name;
    const slash = name.lastIndexOf('/');
    if (slash < 0) this.running = name;
    else if (run.hasRoom(this.parents.size)) this.parents.add(detach(name.slice(0, slash)));
  }

  end(run: ReportedRun, word: string, name: string, line: LogLine): void {
    this.started ??= quote(line);
    if (name === this.running) this.running = undefined;
    // A test passes even when all its subtests are skipped, so only those count.
    const isParent = this.parents.delete(name);
    const outcome = word === 'FAIL' ? 'failed' : word === 'PASS' ? 'passed' : 'skipped';
    if (!isParent || (outcome === 'failed' && this.counts.failed === 0)) this.counts[outcome]++;
    if (outcome === 'failed') {
      this.lastWord = undefined;
      this.speaker = name;
      if (run.hasRoom(this.failures.size)) this.failures.set(detach(name), quote(line));
      if (run.hasRoom(this.results.length)) this.results.push({ id: detach(name), outcome, cause: 'clean' });
    } else if (run.nameTests) {
      this.messages.delete(name);
      this.results.push({ id: detach(name), outcome });
    }
  }

  readMessage(run: ReportedRun, line: LogLine): void {
    const said = this.messages.get(this.speaker) ?? [];
    if (run.nameTests && said.length < MOST_MESSAGES) {
      said.push(quote({ ...line, text: line.text.replace(/^\s*\S{1,500}\.go:\d{1,9}: /, '') }));
      this.messages.set(detach(this.speaker), said);
    }
    const cause = /\b(?:want|expected|actual)\b/.test(line.text) ? undefined : machineCause(line.text);
    if (cause && this.troubles.size < MOST_REMEMBERED) this.troubles.set(detach(this.speaker), [cause, quote(line)]);
  }

  pass(run: ReportedRun, name: string, line: LogLine): void {
    for (const result of this.results) if (result.outcome !== 'failed') record(run, name, result);
    if (this.ranNothing) run.addToSummary({}, line);
    else if (this.started) run.addToSummary({ ...this.counts, failed: 0 }, line);
    else {
      // Without -v a package counts as one test. With -list its tests are named and not run.
      const passed = Number(!/^(?:Test|Example|Benchmark|Fuzz)\w*$/.test(this.previous));
      run.addToSummary({ passed }, line);
      run.possibleSkips += passed;
    }
  }

  fail(run: ReportedRun, name: string, line: LogLine): void {
    const { counts, panic, lastWord, misuse } = this;
    for (const result of this.results) {
      const [cause, trouble] = (result.outcome === 'failed' && this.troubleOf(result.id)) || [];
      record(run, name, cause ? { id: result.id, outcome: 'failed', cause } : result);
      const [first, ...rest] = trouble ? [trouble] : (this.messages.get(result.id) ?? []);
      if (first && result.outcome === 'failed')
        run.describeFailure(`${name}::${result.id}`, {
          cause: cause ?? 'clean',
          line: first,
          details: rest.map(({ text }) => text),
        });
    }
    run.endsInPanic ||= panic !== undefined && lastWord === undefined;
    if (this.running !== undefined) run.runningTest = `${name}::${this.running}`;
    run.addToSummary({ ...counts, errors: Number(counts.failed === 0) }, line);
    for (const [test, failure] of this.failures) run.mark(...(this.troubleOf(test) ?? ['clean', failure]));
    if (panic?.text.startsWith('panic: test timed out after')) run.mark('run-timeout', panic);
    else if (panic?.text.includes('unexpected call to os.Exit')) run.mark('run-crashed', panic);
    else if (counts.failed > 0 && (lastWord === 'FAIL' || panic)) return;
    else if (misuse && !this.started) run.mark('run-usage-error', misuse);
    else if (lastWord) run.mark('setup-error', line);
    else run.mark('run-crashed', panic ?? line);
  }

  /** A parent fails with its subtests, so their trouble is its own. */
  private troubleOf(test: string): readonly [FailureCause, LogLine] | undefined {
    return (
      this.troubles.get(test) ??
      [...this.troubles].find(([name]) => name.startsWith(`${test}/`) && this.failures.has(name))?.[1]
    );
  }
}

function record(run: ReportedRun, name: string, result: TestResult): void {
  run.record({ ...result, id: `${name}::${result.id}` });
}
