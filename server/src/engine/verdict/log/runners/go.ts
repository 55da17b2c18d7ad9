import type { LogLine, TestResult } from '../../classification';
import { Reader } from '../reader';
import { detach, MOST_REMEMBERED, quote, type Run } from '../run';

const PACKAGE =
  /^(ok|FAIL|\?|)\s{1,9}([^\s:]{1,500})\s{1,9}(\d{1,9}\.\d{1,3}s|\(cached\)|\[(?:build failed|setup failed|no test files)\]|coverage: 0\.0% of)(.*)/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S{1,2000}) \(-?[\d.]{1,12}s\)$/;
const LOAD_ERROR = String.raw`^(?:go: |\S{1,500}\.go:\d{1,9}:\d{1,9}: |\t\S{1,500}: )`;
const MISSING = new RegExp(
  `${LOAD_ERROR}(?:(?:no required module provides|cannot find(?: module providing)?) package "?([^\\s;:"]{1,500})|missing go.sum entry|module lookup disabled|updates to go.mod needed|\\S{1,500}@v\\S{1,100}: )`,
);
const MISUSE =
  /^(?:flag provided but not defined: |invalid (?:boolean )?value "|stat .{1,1000}: directory not found|pattern \S{1,500}: |go: (?:go.mod file not found|cannot find main module)|no Go files in |testing: invalid regexp|package \S{1,500} is not in (?:std|GOROOT))/;

/** What one test binary has printed. Its package is named only on the last line. */
class Binary {
  passed = 0;
  skipped = 0;
  failed = 0;
  started: LogLine | undefined;
  readonly results: TestResult[] = [];
  readonly failures: LogLine[] = [];
  readonly parents = new Set<string>();
  /** A bare PASS or FAIL, which ends a binary that ran to its end. */
  lastWord: string | undefined;
  panic: LogLine | undefined;
  misuse: LogLine | undefined;
  ranNothing = false;
  previous = '';
}

export class GoReader extends Reader {
  protected readonly runner = 'go';
  /** With `-json` the packages' lines interleave. Plain output has the one key ''. */
  private readonly binaries = new Map<string, Binary>();
  private missing: { readonly path: string | undefined; readonly line: LogLine } | undefined;

  read(line: LogLine): void {
    if (!line.text.startsWith('{"')) return this.readText('', line);
    const event = parseEvent(line.text);
    if (event) this.readText(event.key, { ...line, text: event.output.trimEnd() });
  }

  override finish(exitCode: number): readonly Run[] {
    // The go command can give up before it names any package.
    const misuse = this.binaries.get('')?.misuse;
    if (exitCode !== 0 && !this.current && misuse) this.runAt(misuse).abort('run-usage-error', misuse);
    if (exitCode !== 0 && this.missing) this.runAt(this.missing.line).abort('missing-dependency', this.missing.line);
    const started = [...this.binaries.values()].find((binary) => binary.started)?.started;
    if (started) this.current?.mark('run-crashed', started);
    return super.finish(exitCode);
  }

  private readText(key: string, line: LogLine): void {
    const { text } = line;
    if (!this.binaries.has(key) && this.binaries.size >= MOST_REMEMBERED) return;
    let binary = this.binaries.get(key);
    if (!binary) this.binaries.set(key, (binary = new Binary()));
    const ending = PACKAGE.exec(text);
    const result = text.endsWith('s)') ? RESULT.exec(text) : null;
    if (ending) {
      this.binaries.delete(key);
      this.endPackage(binary, ending, line);
    } else if (result) this.readResult(binary, result, line);
    else if (text.startsWith('=== RUN ')) {
      this.runAt(line);
      binary.started ??= quote(line);
      const parent = text.slice(8, Math.max(text.lastIndexOf('/'), 8)).trim();
      if (parent && this.current?.hasRoom(binary.parents.size)) binary.parents.add(detach(parent));
    } else if (text === 'PASS' || text === 'FAIL') binary.lastWord = text;
    else if (text.startsWith('panic: ')) binary.panic ??= quote(line);
    else if (text === 'testing: warning: no tests to run') binary.ranNothing = true;
    else if (text === 'no packages to test') this.runAt(line).addToSummary({}, line);
    else if (MISUSE.test(text)) binary.misuse = quote(line);
    else {
      const missing = MISSING.exec(text);
      if (missing) this.missing = { path: missing[1], line: quote(line) };
    }
    binary.previous = text;
  }

  private readResult(binary: Binary, [, word, name = '']: RegExpExecArray, line: LogLine): void {
    const run = this.runAt(line);
    binary.started ??= quote(line);
    const id = detach(name);
    // A test passes even when all its subtests are skipped.
    const isParent = binary.parents.delete(name);
    if (word === 'FAIL') {
      binary.failed += Number(!isParent || binary.failed === 0);
      binary.lastWord = undefined;
      if (binary.failures.length < 3) binary.failures.push(quote(line));
      if (run.hasRoom(binary.results.length)) binary.results.push({ id, outcome: 'failed', cause: 'clean' });
      return;
    }
    if (!isParent) binary[word === 'PASS' ? 'passed' : 'skipped']++;
    if (this.nameTests) binary.results.push({ id, outcome: word === 'PASS' ? 'passed' : 'skipped' });
  }

  private endPackage(
    binary: Binary,
    [, word, name = '', status = '', rest = '']: RegExpExecArray,
    line: LogLine,
  ): void {
    const run = this.runAt(line);
    const { passed, skipped } = binary;
    const isRed = word === 'FAIL';
    for (const result of binary.results) {
      if (isRed || result.outcome !== 'failed') run.record({ ...result, id: `${name}::${result.id}` });
    }
    if (isRed && status.startsWith('[')) this.failToBuild(run, binary, name, line);
    else if (isRed) this.failPackage(run, binary, line);
    else if (word !== 'ok' || binary.ranNothing || rest.includes('[no tests to run]')) run.addToSummary({}, line);
    else if (binary.started) run.addToSummary({ passed, skipped }, line);
    // Without -v a package counts as one test. With -list its tests are named and not run.
    else run.addToSummary({ passed: Number(!/^(?:Test|Example|Benchmark|Fuzz)\w*$/.test(binary.previous)) }, line);
  }

  private failToBuild(run: Run, binary: Binary, name: string, line: LogLine): void {
    const { missing } = this;
    this.missing = undefined;
    const misuse = binary.misuse ?? this.binaries.get('')?.misuse;
    const isOwn = missing?.path !== undefined && moduleOf(missing.path) === moduleOf(name);
    if (misuse) run.mark('run-usage-error', misuse);
    run.fail(name, missing && !isOwn ? 'missing-dependency' : 'collection-error', missing?.line ?? line);
    run.addToSummary({ errors: 1 }, line);
  }

  private failPackage(run: Run, binary: Binary, line: LogLine): void {
    const { passed, skipped, failed, panic, lastWord, misuse } = binary;
    run.addToSummary({ passed, skipped, failed, errors: Number(failed === 0) }, line);
    for (const failure of binary.failures) run.mark('clean', failure);
    if (panic?.text.startsWith('panic: test timed out after')) run.mark('run-timeout', panic);
    else if (panic?.text.includes('unexpected call to os.Exit')) run.mark('run-crashed', panic);
    else if (failed > 0 && (lastWord === 'FAIL' || panic)) return;
    else if (misuse && !binary.started) run.mark('run-usage-error', misuse);
    else if (lastWord) run.mark('setup-error', line);
    else run.mark('run-crashed', panic ?? line);
  }
}

function parseEvent(text: string): { readonly key: string; readonly output: string } | undefined {
  if (!text.includes('"Action":"') || !text.includes('"Output":"')) return undefined;
  try {
    const { Package: key, Output: output } = JSON.parse(text) as Record<string, unknown>;
    return typeof output === 'string' ? { key: typeof key === 'string' ? key : '', output } : undefined;
  } catch {
    return undefined;
  }
}

/** A guess, since the log does not name the module: a code host's paths take three parts to name one. */
function moduleOf(path: string): string {
  return path.split('/', /^(?:github|gitlab|bitbucket|codeberg|golang)\./.test(path) ? 3 : 2).join('/');
}
