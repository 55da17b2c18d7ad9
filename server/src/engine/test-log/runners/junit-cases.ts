import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../errors';
import type { FailureCause, LogLine, TestCounts } from '../classification';
import { javaScriptCause, JavaScriptError } from '../javascript-errors';
import { pythonCause, Traceback } from '../python-errors';
import { LONGEST_READ, NO_TESTS, type Phase, type ReportedRun } from '../reported-run';
import { mochaPhase } from './mocha';
import { isTestFile } from './node-test';
import { Report } from './pytest-failures';

type Element = Readonly<Record<string, unknown>>;

// Node leaves a suite that a time-out cuts short without its tag's name.
const SUITE_TAGS = ['testsuite', 'undefined'];

interface Case {
  readonly element: Element;
  readonly id: string;
}

interface PlacedCase extends Case {
  /** Vitest reports a suite's failed hook as a case. */
  readonly isSuite: boolean;
  readonly wasRetried: boolean;
}

/** Fills the run from the report's test cases. Returns what is wrong with the XML, if anything is. */
export function readJUnitCases(xml: string, run: ReportedRun): string | undefined {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) return validity.err.msg;
  let document: Element;
  try {
    const options = { ignoreAttributes: false, attributeNamePrefix: '@', parseTagValue: false, htmlEntities: true };
    document = new XMLParser({ ...options, alwaysCreateTextNode: true }).parse(xml) as Element;
  } catch (error) {
    return messageOf(error);
  }
  const roots = [...children(document, 'testsuites'), ...children(document, 'testsuite')];
  const cases = roots.flatMap((root) => casesOf(root, []));
  const suites = new Set(cases.map(({ id }) => id.slice(0, Math.max(id.lastIndexOf(' > '), 0))));
  const counts = { ...NO_TESTS };
  // pytest writes an empty case for each attempt before the last.
  const listsAttempts = xml.includes('<testsuite name="pytest"');
  for (const [index, { element, id }] of cases.entries()) {
    const isAttempt = (at: number): boolean =>
      listsAttempts && cases[at]?.id === cases[at + 1]?.id && isEmpty(cases[at]?.element);
    const outcome =
      !isAttempt(index) && readCase({ element, id, isSuite: suites.has(id), wasRetried: isAttempt(index - 1) }, run);
    if (outcome) counts[outcome]++;
  }
  // A suite can declare a problem that belongs to none of its cases.
  if (counts.failed + counts.errors === 0 && !xml.includes('type="todo"') && roots.some(declaresProblem))
    counts.errors = 1;
  run.conclude(counts, run.opening);
  return undefined;
}

function casesOf(suite: Element, outer: readonly string[]): Case[] {
  const own = children(suite, 'testcase').map((element) => {
    const [name, group] = [textOf(element, '@name'), textOf(element, '@classname')];
    // Node gives every case the class "test", and nests suites instead.
    if (group === 'test') return { element, id: [...outer, name].join(' > ') };
    return { element, id: group === '' || group === name ? name : `${group}::${name}` };
  });
  return [
    ...own,
    ...SUITE_TAGS.flatMap((tag) => children(suite, tag)).flatMap((inner) =>
      casesOf(inner, [...outer, textOf(inner, '@name')]),
    ),
  ];
}

function readCase({ element, id, isSuite, wasRetried }: PlacedCase, run: ReportedRun): keyof TestCounts | undefined {
  const has = (tag: string): boolean => children(element, tag).length > 0;
  const isFile = isTestFile(id);
  const failures =
    textOf(children(element, 'skipped')[0] ?? {}, '@type') === 'todo' ? [] : children(element, 'failure');
  const phase = isFile ? 'collection-error' : isSuite ? 'setup-error' : mochaPhase(id);
  const problems = [
    ...failures.map((failure) => [failure, phase] as const),
    ...children(element, 'error').map((error) => [error, errorPhase(error, id)] as const),
  ];
  const causes = problems.map(([problem, place]) => {
    const cause = causeOf(problem, place);
    const message = (textOf(problem, '@message') || textOf(problem, '#text')).split('\n', 1)[0] ?? '';
    run.report(id, { cause, line: { line: run.opening.line, text: `${id}: ${message}` } });
    return cause;
  });
  if (causes.length > 0) run.list(id, 'failed');
  if (causes.length > 0) return causes.includes('clean') ? 'failed' : 'errors';
  if (isFile) return undefined;
  const skipped = has('skipped') || /^(?:notrun|disabled|skipped)$/.test(textOf(element, '@status'));
  run.list(
    id,
    skipped ? 'skipped' : wasRetried || has('flakyFailure') || has('flakyError') ? 'passed-on-retry' : 'passed',
  );
  return skipped ? 'skipped' : 'passed';
}

/** Writers disagree on what `<error>` means. It counts against the code only with a traceback that says where. */
function errorPhase(error: Element, id: string): Phase {
  const message = textOf(error, '@message');
  if (message === 'collection failure' || /_FailedTest|Test suite failed to run/.test(id)) return 'collection-error';
  return !message.startsWith('failed on ') && textOf(error, '#text').startsWith('Traceback (most')
    ? 'clean'
    : 'setup-error';
}

function causeOf(problem: Element, given: Phase): FailureCause {
  const [type, message] = [textOf(problem, '@type'), textOf(problem, '@message').slice(0, LONGEST_READ)];
  const phase = /^(?:hookFailed|cancelledByParent)$/.test(type) ? 'setup-error' : given;
  const lines: LogLine[] = textOf(problem, '#text')
    .split('\n')
    .map((text) => ({ line: 0, text: text.slice(0, LONGEST_READ).trimEnd() }))
    .filter(({ text }) => text !== '');
  const title = { line: 0, text: message };
  if (/(?:ClassNotFoundException|NoClassDefFoundError)$/.test(type)) return 'missing-dependency';
  if (/(?:TestTimedOutException|testTimeoutFailure)$/.test(type)) return 'timeout';
  if (/^(?:failed on \w{1,10} with ")?worker '/.test(message)) return 'crashed';
  if (lines.some(({ text }) => text.startsWith('E  ')))
    return readInto(new Report('', phase, title), lines).judge().cause;
  if (lines[0]?.text.startsWith('Traceback (most')) return readInto(new Traceback(), lines).failure(phase, title).cause;
  const statement = /^\w{1,60}Error$/.test(type) ? `${type}: ${message}` : message;
  const isAssertion = lines.some(({ text }) => /^\s{0,8}(?:cause: )?AssertionError/.test(text));
  if (isAssertion) return phase;
  const told = [pythonCause(statement, phase), javaScriptCause(statement, phase)].find((cause) => cause !== phase);
  return told ?? readInto(new JavaScriptError(title, phase), lines).cause;
}

function readInto<Sink extends { read(line: LogLine): void }>(sink: Sink, lines: readonly LogLine[]): Sink {
  for (const line of lines) sink.read(line);
  return sink;
}

function isEmpty(element: Element = {}): boolean {
  return ['failure', 'error', 'skipped'].every((tag) => children(element, tag).length === 0);
}

function declaresProblem(suite: Element): boolean {
  const declared = ['@failures', '@errors'].some((name) => Number(textOf(suite, name)) > 0);
  return declared || children(suite, 'error').length > 0 || children(suite, 'testsuite').some(declaresProblem);
}

function children(element: Element, tag: string): Element[] {
  return [element[tag]].flat().filter((child): child is Element => typeof child === 'object' && child !== null);
}

function textOf(element: Element, key: string): string {
  const value = element[key];
  return typeof value === 'string' ? value : '';
}
