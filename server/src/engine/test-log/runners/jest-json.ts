import type { LogLine } from '../classification';
import { JavaScriptError, JavaScriptFailures } from '../javascript-errors';
import { LogReader } from '../log-reader';
import { LONGEST_READ, type Phase, type ReportedRun } from '../reported-run';

type Fields = Readonly<Record<string, unknown>>;

const START = /^\{"num(Failed|Total)TestSuites":\d/;
const COLOUR = /\x1b\[[\d;]{0,20}m/g;

/** `jest --json`, and Vitest's JSON reporter, which copies it. The report is one line, so this takes whole lines. */
export class JestJsonReader extends LogReader {
  protected runner = 'jest';

  read(line: LogLine): void {
    const first = line.text.startsWith('{"num') ? START.exec(line.text)?.[1] : undefined;
    if (!first) return;
    this.runner = first === 'Failed' ? 'jest' : 'vitest';
    const run = this.runAt(line);
    run.format = 'json';
    run.announced = true;
    const report = parse(line.text);
    if (report) readReport(report, run);
    this.close();
  }
}

function readReport(report: Fields, run: ReportedRun): void {
  const count = (name: string): number => Number(report[`num${name}`]) || 0;
  const failures = new JavaScriptFailures();
  let errors = 0;
  for (const file of listOf(report, 'testResults')) {
    const name = textOf(file['name']);
    const tests = listOf(file, 'assertionResults');
    for (const test of tests) readTest(test, name, run, failures);
    if (file['status'] !== 'failed' || tests.some((test) => test['status'] === 'failed')) continue;
    const message = textOf(file['message']).replace(/^.*Test suite failed to run.*/, '');
    failures.add(run, [name], errorOf(message, name, tests.length > 0 ? 'setup-error' : 'collection-error', run));
    errors++;
  }
  failures.settle(run);
  const counts = { passed: count('PassedTests'), failed: count('FailedTests'), errors };
  run.conclude({ ...counts, skipped: count('PendingTests') + count('TodoTests') }, run.opening);
  if (report['wasInterrupted'] === true) run.mark('run-crashed', run.opening);
  if (report['success'] === false && counts.failed + errors === 0) run.mark('stray-error', run.opening);
}

function readTest(test: Fields, file: string, run: ReportedRun, failures: JavaScriptFailures): void {
  const id = [file, test['ancestorTitles'], test['title']].flat().map(textOf).filter(Boolean).join(' > ');
  const [message] = [test['failureMessages']].flat();
  if (test['status'] === 'failed') {
    run.list(id, 'failed');
    failures.add(run, [id], errorOf(textOf(message), id, 'clean', run));
  } else if (test['status'] !== 'passed') run.list(id, 'skipped');
  else run.list(id, Number(test['invocations']) > 1 || message ? 'passed-on-retry' : 'passed');
}

function errorOf(message: string, id: string, phase: Phase, { opening: { line } }: ReportedRun): JavaScriptError {
  const error = new JavaScriptError({ line, text: id }, phase);
  for (const text of message.replace(COLOUR, '').split('\n')) {
    if (text.trim() !== '') error.read({ line, text: text.slice(0, LONGEST_READ) });
  }
  return error;
}

function parse(text: string): Fields | undefined {
  try {
    return JSON.parse(text) as Fields;
  } catch {
    return undefined;
  }
}

function listOf(fields: Fields, name: string): Fields[] {
  return [fields[name]].flat().filter((item): item is Fields => typeof item === 'object' && item !== null);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
