import type { LogLine } from '../classification';
import { LogReader } from '../log-reader';
import { MOST_REMEMBERED, quote, type ReportedRun } from '../reported-run';
import { GoBinary } from './go-binary';

const PACKAGE =
  /^(ok|FAIL|\?|)\s{1,9}([^\s:]{1,500})\s{1,9}(\d{1,9}\.\d{1,3}s|\(cached\)|\[(?:build failed|setup failed|no test files)\]|coverage: 0\.0% of)(.*)/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S{1,2000}) \(-?[\d.]{1,12}s\)$/;
// Anything else there is `[no tests to run]`, whole or damaged.
const AFTER_A_PASS = /^(?:\s{1,9}coverage: (?:\[no statements\]|[^[]*))?$/;
const LOAD_ERROR = String.raw`^(?:go: |\S{1,500}\.go:\d{1,9}:\d{1,9}: |\t\S{1,500}: )`;
const MISSING = new RegExp(
  `${LOAD_ERROR}(?:(?:no required module provides|cannot find(?: module providing)?) package "?([^\\s;:"]{1,500})|missing go.sum entry|module lookup disabled|updates to go.mod needed|\\S{1,500}@v\\S{1,100}: )`,
);
const MISUSE =
  /^(?:flag provided but not defined: |invalid (?:boolean )?value "|stat .{1,1000}: directory not found|pattern \S{1,500}: |go: (?:go.mod file not found|cannot find main module)|no Go files in |testing: invalid regexp|package \S{1,500} is not in (?:std|GOROOT))/;

interface Ending {
  readonly key: string;
  readonly match: RegExpExecArray;
  readonly line: LogLine;
}

export class GoReader extends LogReader {
  protected readonly runner = 'go';
  /** With `-json` the packages' lines interleave. Plain output has the one key ''. */
  private readonly binaries = new Map<string, GoBinary>();
  /** A package's last line in the middle of a test: the binary died, unless that test goes on to report. */
  private doubtful: Ending | undefined;
  private missing: { readonly path: string | undefined; readonly line: LogLine } | undefined;

  read(line: LogLine): void {
    if (!line.text.startsWith('{"')) return this.readText('', line);
    const event = parseEvent(line.text);
    if (event) this.readText(event.key, { ...line, text: event.output.trimEnd() });
  }

  override finish(exitCode: number): readonly ReportedRun[] {
    this.acceptDoubtful();
    // The go command can give up before it names any package.
    const misuse = this.binaries.get('')?.misuse;
    if (exitCode !== 0 && !this.current && misuse) this.runAt(misuse).abort('run-usage-error', misuse);
    if (exitCode !== 0 && this.missing) this.runAt(this.missing.line).abort('missing-dependency', this.missing.line);
    const started = [...this.binaries.values()].find((binary) => binary.started)?.started;
    if (started) this.current?.mark('run-crashed', started);
    for (const [key, { running }] of this.binaries) {
      if (running !== undefined && this.current) this.current.runningTest = key ? `${key}::${running}` : running;
    }
    return super.finish(exitCode);
  }

  private readText(key: string, line: LogLine): void {
    const { text } = line;
    const match = PACKAGE.exec(text);
    const begins = text.startsWith('=== RUN ');
    if (match || begins) this.acceptDoubtful();
    if (!this.binaries.has(key) && this.binaries.size < MOST_REMEMBERED) this.binaries.set(key, new GoBinary());
    const binary = this.binaries.get(key);
    if (!binary) return;
    const [, word, name = ''] = (text.endsWith('s)') && RESULT.exec(text)) || [];
    if (match && binary.running) this.doubtful = { key, match, line };
    else if (match) this.endPackage({ key, match, line });
    else if (begins) binary.begin(this.runAt(line), text.slice(8).trim(), line);
    else if (word) {
      if (name === binary.running && key === this.doubtful?.key) this.doubtful = undefined;
      binary.end(this.runAt(line), word, name, line);
    } else this.readMessage(binary, line);
    binary.previous = text;
  }

  private readMessage(binary: GoBinary, line: LogLine): void {
    const { text } = line;
    if (text === 'PASS' || text === 'FAIL') binary.lastWord = text;
    else if (text.startsWith('panic: ')) binary.panic ??= quote(line);
    else if (text === 'testing: warning: no tests to run') binary.ranNothing = true;
    else if (text === 'no packages to test') this.runAt(line).addToSummary({}, line);
    else if (MISUSE.test(text)) binary.misuse = quote(line);
    else if (/^=== (?:CONT|NAME) /.test(text)) binary.speaker = text.slice(9).trim();
    else if (text.includes(': ')) {
      if (binary.started && this.current) binary.readMessage(this.current, line);
      const missing = MISSING.exec(text);
      if (missing) this.missing = { path: missing[1], line: quote(line) };
    }
  }

  private acceptDoubtful(): void {
    if (this.doubtful) this.endPackage(this.doubtful);
    this.doubtful = undefined;
  }

  private endPackage({ key, match: [, word, name = '', status = '', rest = ''], line }: Ending): void {
    const run = this.runAt(line);
    const binary = this.binaries.get(key) ?? new GoBinary();
    this.binaries.delete(key);
    // With -json every test that runs is reported.
    binary.ranNothing ||= word !== 'ok' || !AFTER_A_PASS.test(rest) || (key !== '' && !binary.started);
    // Without -v, only this shows that every test skipped.
    binary.ranNothing ||= !binary.started && (rest || binary.previous).endsWith('coverage: 0.0% of statements');
    if (word !== 'FAIL') binary.pass(run, name, line);
    else if (status.startsWith('[')) this.failToBuild(run, binary, name, line);
    else binary.fail(run, name, line);
  }

  private failToBuild(run: ReportedRun, binary: GoBinary, name: string, line: LogLine): void {
    const { missing } = this;
    this.missing = undefined;
    const misuse = binary.misuse ?? this.binaries.get('')?.misuse;
    const isOwn = missing?.path !== undefined && moduleOf(missing.path) === moduleOf(name);
    if (misuse) run.mark('run-usage-error', misuse);
    run.fail(name, missing && !isOwn ? 'missing-dependency' : 'collection-error', missing?.line ?? line);
    run.addToSummary({ errors: 1 }, line);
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
