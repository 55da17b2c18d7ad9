import type { Classification, TestResult } from '../test-log/classification';
import { unreachableAmong, type Unreachable } from '../test-log/unreachable';
import { steadyText } from './steady-text';

/** How Python and JavaScript say that a name is not there. An attribute of `None` is a fault like any other. */
const MISSING_NAME = [
  /^(?:E +)?(?:NameError|ReferenceError)\b|AttributeError: (?!'NoneType')|got an unexpected keyword argument/,
  /\bis not a (?:function|constructor)\b/,
  // A property that is not there reads as `undefined`.
  /^(?:Received|actual): undefined$|\bexpected undefined to\b|(?:^|: )undefined (?:!==|==|deepEqual) |^\+ undefined$/m,
];

export function failureOf(test: TestResult | undefined): string | undefined {
  return test?.outcome === 'failed' ? test.failure : undefined;
}

export function unreachableOf(test: TestResult | undefined): Unreachable | undefined {
  if (test?.outcome !== 'failed' || test.cause !== 'setup-error') return undefined;
  return unreachableAmong(test.failure?.split('\n') ?? []);
}

/** Any test of something new fails in this way at the parent, whether or not the parent has a fault. */
export function lacksName(test: TestResult | undefined): boolean {
  return MISSING_NAME.some((pattern) => pattern.test(failureOf(test) ?? ''));
}

/** Whether a test fails in another way after the patch. Words that vary between runs of one side prove nothing. */
export function failsDifferently(
  before: readonly (string | undefined)[],
  after: readonly (string | undefined)[],
): boolean {
  const distinct = (texts: readonly (string | undefined)[], part: (text: string) => string): string[] => [
    ...new Set(texts.flatMap((text) => (text === undefined ? [] : part(text)))),
  ];
  const kindOf = (text: string): string => /^(?:E +)?([\w.]*)/.exec(text)?.[1] ?? '';
  // Python orders a set, and the rows of a diff, anew in each process, and a free port differs each time.
  const wordsOf = (text: string): string =>
    steadyText(text)
      .replace(/(?<=\{)[^{}:]{1,300}(?=\})/g, (items) => items.split(', ').sort().join())
      .replace(/(?<=\w:|port[ =])\d{5}\b/g, '*')
      .split('\n')
      .sort()
      .join('\n');
  return [wordsOf, kindOf].some((part) => {
    const [old, current] = [distinct(before, part), distinct(after, part)];
    return old.length === 1 && current.length === 1 && old[0] !== current[0];
  });
}

/** The service that a run could not reach. */
export function unreachableInRun({ tests, lines, reason }: Classification): Unreachable | undefined {
  if (reason !== 'setup-error') return undefined;
  const found = tests.flatMap((test) => unreachableOf(test) ?? []);
  return found.find(({ service }) => service) ?? unreachableAmong(lines.map(({ text }) => text)) ?? found[0];
}
