import type { LogLine } from '../classification';
import { keepDifference } from '../differences';
import { JavaScriptError } from '../javascript-errors';
import type { ReportedRun } from '../reported-run';
import { mochaPhase } from './mocha';
import { NodeTestReader } from './node-test';

const RESULT = /^( {0,256})(ok|not ok) \d{1,9} (?:- )?(.*)/;
const FIELD = /^(failureType|type|error|name|exitCode|code|actual|expected): (.*)/;
const DETAILS = ['code', 'actual', 'expected'];

interface Result {
  readonly id: string;
  readonly ok: boolean;
  readonly indent: number;
  readonly isParent: boolean;
  readonly line: LogLine;
  readonly fields: Map<string, LogLine>;
  /** Mocha's TAP gives an error as plain text, where Node's has a YAML block. */
  readonly plainError: JavaScriptError;
  readonly differences: string[];
  block: 'none' | 'open' | 'closed';
}

/** TAP as `node --test` writes it, and as Mocha does. */
export class NodeTapReader extends NodeTestReader {
  private result: Result | undefined;
  private previousIndent = 0;

  read(line: LogLine): void {
    const { text } = line;
    if (this.result?.block === 'open') return this.readBlock(this.result, line);
    const match = RESULT.exec(text);
    if (match) return this.openResult(match, line);
    if (text.startsWith('TAP version ')) this.restart(line);
    else if (text.startsWith('#') || text.startsWith('    ')) this.readComment(line);
    if (this.result?.block !== 'none' || !text.startsWith('  ')) return;
    if (text.trim() === '---') this.result.block = 'open';
    else this.result.plainError.read(line);
  }

  protected override settle(run: ReportedRun): void {
    this.closeResult(run);
    super.settle(run);
  }

  private resume(line: LogLine): ReportedRun {
    if (this.current?.summary) this.close();
    return this.runAt(line);
  }

  /** TAP from another program may have come before, which has no summary of this kind. */
  private restart(line: LogLine): void {
    this.close();
    this.runAt(line);
  }

  private readComment(line: LogLine): void {
    const { text } = line;
    const [, indent, title] = /^( {0,256})# Subtest: (.*)/.exec(text) ?? [];
    if (title === undefined && !text.startsWith('#')) return;
    if (this.current) this.closeResult(this.current);
    if (title !== undefined) {
      // A test printed the summary, as a comment.
      this.runAt(line).summary = undefined;
      this.outline.enter(indent?.length ?? 0, unescape(title));
    } else if (!this.readCount(line, this.current?.opening.text.startsWith('TAP') ? 'todo' : 'fail')) {
      this.readOutput(line, text.slice(2));
    }
  }

  private openResult([, spaces = '', word, rest = '']: RegExpExecArray, line: LogLine): void {
    const run = this.resume(line);
    this.closeResult(run);
    const indent = spaces.length;
    const directive = / # (?:SKIP|TODO)\b/i.exec(rest);
    const id = this.outline.idOf(indent, unescape(rest.slice(0, directive?.index)));
    const isParent = this.previousIndent > indent;
    this.previousIndent = indent;
    if (directive) run.list(id, 'skipped');
    else {
      const plainError = new JavaScriptError(line, mochaPhase(id));
      this.result = {
        id,
        ok: word === 'ok',
        indent,
        isParent,
        line,
        fields: new Map(),
        plainError,
        differences: [],
        block: 'none',
      };
    }
  }

  private readBlock(result: Result, line: LogLine): void {
    const text = line.text.slice(result.indent + 2);
    const [, name, value = ''] = FIELD.exec(text) ?? [];
    if (text === '...') result.block = 'closed';
    else if (result.fields.get('error')?.text.startsWith('|'))
      result.fields.set('error', { ...line, text: text.trim() });
    else if (name) result.fields.set(name, { ...line, text: value.replace(/^['"`]|['"`]$/g, '') });
    else if (text.startsWith('  ')) keepDifference(result.differences, text);
  }

  private closeResult(run: ReportedRun): void {
    const { result } = this;
    this.result = undefined;
    if (!result) return;
    const { id, fields } = result;
    const field = (name: string): string | undefined => fields.get(name)?.text;
    const isSuite = field('type') === 'suite';
    if (result.ok) return result.isParent || isSuite ? undefined : this.pass(run, id);
    this.sawFailure = true;
    if (field('failureType') === 'subtestsFailed') return;
    run.list(id, 'failed');
    if (fields.has('exitCode')) return run.fail(id, ...this.takeFatalError(result.line));
    const message = fields.get('error');
    if (!message) return this.fail(run, id, result.plainError);
    const phase = field('failureType') === 'hookFailed' ? 'setup-error' : isSuite ? 'collection-error' : 'clean';
    const error = new JavaScriptError(result.line, phase);
    error.read({ ...message, text: `${field('name') ?? 'Error'}: ${message.text}` });
    for (const [name, line] of fields)
      if (DETAILS.includes(name)) error.read({ ...line, text: `${name}: ${line.text}` });
    for (const text of result.differences) error.read({ ...message, text });
    this.fail(run, id, error);
  }
}

function unescape(title: string): string {
  return title.replace(/\\([#\\])/g, '$1');
}
