import type { FailureCause, LogLine } from '../classification';
import { JavaScriptError } from '../javascript-errors';
import { detach, quote, type ReportedRun } from '../reported-run';
import { isTestFile, NodeTestReader } from './node-test';

const ENTRY = /^( {0,128})([✔✖▶﹣⚠]) (.*)/;
const TIME_AND_NOTE = / \(\d{1,9}(?:\.\d{1,9})?ms\)( # .*)?$/;

interface Failure {
  readonly id: string;
  readonly indent: number;
  readonly isParent: boolean;
  readonly error: JavaScriptError;
  /** For a whole file. */
  readonly death?: readonly [FailureCause, LogLine];
}

/** `node --test --test-reporter=spec`. Node 20 gives an error under its test, and Node 22 only after the summary. */
export class NodeSpecReader extends NodeTestReader {
  private failure: Failure | undefined;
  private readonly unexplained = new Map<string, Failure>();
  private recapping = false;
  private previousIndent = 0;
  private previousLine = '';

  read(line: LogLine): void {
    const { text } = line;
    const [, indent = '', mark, rest = ''] = ENTRY.exec(text) ?? [];
    if (!mark && this.failure && text.search(/\S/) > this.failure.indent) return this.failure.error.read(line);
    if (this.current) this.closeFailure(this.current);
    if (!mark) {
      if (text.startsWith('#') || !this.readCount(line, 'todo')) this.readOutput(line, text);
    } else if (rest === 'failing tests:') this.recapping = true;
    else if (this.recapping && this.previousLine.startsWith('test at ')) this.readRecap(rest, line);
    else this.readEntry(indent.length, mark, rest, line);
    this.previousLine = text;
  }

  protected override settle(run: ReportedRun): void {
    this.closeFailure(run);
    for (const { id, isParent, error, death } of this.unexplained.values()) {
      if (!isParent) run.fail(id, ...(death ?? ['crashed', error.title]));
    }
    this.unexplained.clear();
    this.recapping = false;
    super.settle(run);
  }

  private readEntry(indent: number, mark: string, rest: string, line: LogLine): void {
    const suffix = TIME_AND_NOTE.exec(rest);
    // Only the start of a suite and a test that never began have no time.
    if (!suffix && mark !== '▶' && (mark !== '✖' || !this.current || this.current.summary)) return;
    if (this.current?.summary) this.close();
    const run = this.runAt(line);
    const isParent = this.previousIndent > indent;
    this.previousIndent = indent;
    if (mark === '▶' && !suffix) return this.outline.enter(indent, rest);
    const id = this.outline.idOf(indent, rest.slice(0, suffix?.index));
    if (suffix?.[1] || mark === '﹣') run.list(id, 'skipped');
    else if (mark === '✖') {
      this.sawFailure ||= isParent;
      if (!isParent) run.list(id, 'failed');
      const death = !isParent && isTestFile(id) && { death: this.takeFatalError(line) };
      this.failure = { id, indent, isParent, error: new JavaScriptError(line, 'clean'), ...death };
    } else if (!isParent) this.pass(run, id);
  }

  private readRecap(title: string, line: LogLine): void {
    this.runAt(line);
    const failure = this.unexplained.get(title);
    if (failure) this.failure = { ...failure, indent: 0, error: new JavaScriptError(line, 'clean') };
    this.unexplained.delete(title);
  }

  private closeFailure(run: ReportedRun): void {
    if (!this.failure) return;
    const { id, error, death } = this.failure;
    if (death && error.statement?.text.trim() === "'test failed'") run.fail(id, ...death);
    else if (error.statement) this.fail(run, id, error);
    else if (run.hasRoom(this.unexplained.size)) {
      const kept = { ...this.failure, id: detach(id), error: new JavaScriptError(quote(error.title), 'clean') };
      this.unexplained.set(detach(error.title.text.trim().slice(2)), kept);
    }
    this.failure = undefined;
  }
}
