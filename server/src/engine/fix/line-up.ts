import type { Classification, TestOutcome, TestResult } from '../test-log/classification';
import { unreachableOf } from './failures';
import type { FixCase, RepeatedRuns } from './judgement';
import { steadyText } from './steady-text';

type Change = (run: Classification) => Classification;

export interface LinedUp {
  readonly fix: FixCase;
  /** Gives the same ids to one more run of the patch's tests, such as one without a hunk. */
  readonly lineUp: Change;
}

/** Gives each test an id of its own that is the same in every run, so that the table can compare by id. */
export function linedUp(fix: FixCase): LinedUp {
  const steady = steadyIds(fix);
  const steadied = mapRuns(fix, steady);
  const { apart, apartInOldTests } = sharedIds(steadied);
  const separated = mapRuns(steadied, apart, apartInOldTests);
  return { fix: withDescriptionsResolved(withMendedConnections(separated)), lineUp: (run) => apart(steady(run)) };
}

function mapRuns(fix: FixCase, change: Change, changeOldTests = change): FixCase {
  return {
    ...fix,
    parent: mapRepeats(fix.parent, change),
    patched: mapRepeats(fix.patched, change),
    reference: fix.reference && change(fix.reference),
    original: fix.original && changeOldTests(fix.original),
    oldTests: fix.oldTests && changeOldTests(fix.oldTests),
  };
}

function mapRepeats([first, ...rest]: RepeatedRuns, change: Change): RepeatedRuns {
  return [change(first), ...rest.map(change)];
}

/** Ids that differ between runs of the same test files only by a UUID or a time get a `*` there, and a number. */
function steadyIds(fix: FixCase): Change {
  const runs = [...fix.parent, ...fix.patched].map(({ tests }) => new Set(tests.map(({ id }) => id)));
  const straysOf = (ids: ReadonlySet<string>, others: ReadonlySet<string>): string[] =>
    [...ids].filter((id) => !others.has(id)).map(steadyText);
  const [first = new Set<string>(), ...later] = runs;
  const varying = new Set(
    later.flatMap((ids) => {
      const gone = new Set(straysOf(first, ids));
      return straysOf(ids, first).filter((form) => gone.has(form));
    }),
  );
  if (varying.size === 0) return (run) => run;
  return (run) => {
    const counts = new Map<string, number>();
    const tests = run.tests.map((test) => {
      const form = steadyText(test.id);
      if (!varying.has(form) || runs.every((ids) => ids.has(test.id))) return test;
      const before = counts.get(form) ?? 0;
      counts.set(form, before + 1);
      return { ...test, id: numbered(form, before) };
    });
    return { ...run, tests };
  };
}

/**
 * One id may stand for several tests of one title, or for the rows of a `subTest`. That hides nothing if all of them
 * pass on one side, so only those that fail at the parent and do not pass with the patch are taken apart.
 */
function sharedIds({ parent, patched, original }: FixCase): { apart: Change; apartInOldTests: Change } {
  const byId = (run: Classification | undefined): Map<string, TestResult> =>
    new Map(run?.tests.map((test) => [test.id, test]));
  const [after, own] = [byId(patched[0]), byId(original)];
  const rowLabels = new Map<string, string[]>();
  /** For each of the parent's own tests of that title, its place among the patch's. */
  const oldPlaces = new Map<string, number[]>();
  for (const test of parent[0].tests) {
    const later = after.get(test.id);
    if (test.outcome !== 'failed' || !later || later.outcome === 'passed') continue;
    const labels = [...labelsOf(test), ...labelsOf(later)];
    if (test.rows && later.rows && !labels.includes('')) rowLabels.set(test.id, labels);
    else if (test.namesakes && test.namesakes.length === later.namesakes?.length) {
      const old = own.get(test.id);
      oldPlaces.set(test.id, placesAmong(test.namesakes, old ? (old.namesakes ?? [old]) : []));
    }
  }
  const apart = (isOld: boolean) => (run: Classification) => {
    if (rowLabels.size + oldPlaces.size === 0) return run;
    const tests = run.tests.flatMap((test): TestResult[] => {
      const [labels, places] = [rowLabels.get(test.id), oldPlaces.get(test.id)];
      if (labels) return rowsOf(test, labels);
      if (!places) return [test];
      return (test.namesakes ?? [test]).map((one, at) => ({
        ...one,
        id: numbered(test.id, isOld ? (places[at] ?? at) : at),
      }));
    });
    return { ...run, tests };
  };
  return { apart: apart(false), apartInOldTests: apart(true) };
}

function labelsOf({ rows = [] }: TestResult): string[] {
  const labels = rows.map(({ label }) => steadyText(label.slice(1, -1)));
  return labels.map(
    (label, at) => label && `${label}${numbered('', labels.slice(0, at).filter((other) => other === label).length)}`,
  );
}

/** A log names only the rows that fail, so in a test that ran to its end the others passed. */
function rowsOf(test: TestResult, known: readonly string[]): TestResult[] {
  const failing = labelsOf(test);
  if (failing.includes('') || (test.outcome !== 'passed' && !test.rows)) return [test];
  const rows = [...new Set([...known, ...failing])].map((label): TestResult => {
    return { ...(test.rows?.[failing.indexOf(label)] ?? { outcome: 'passed' }), id: `${test.id}[${label}]` };
  });
  return [{ id: test.id, outcome: 'passed' }, ...rows];
}

/** Both lists ran on the parent's code, so a test that the patch left alone has the same result in each. */
function placesAmong(all: readonly TestOutcome[], old: readonly TestOutcome[]): number[] {
  const resultOf = (test: TestOutcome): string =>
    test.outcome === 'failed' ? steadyText(test.failure ?? '') : test.outcome;
  let next = 0;
  return old.map((test, at) => {
    const last = all.length - (old.length - at);
    const place = all.findIndex((other, index) => index >= next && index <= last && resultOf(other) === resultOf(test));
    next = Math.max(place, next) + 1;
    return next - 1;
  });
}

function numbered(id: string, before: number): string {
  return before === 0 ? id : `${id}[#${before + 1}]`;
}

/** A connection that fails only at the parent shows the fault: the patch starts that server, or copes without it. */
function withMendedConnections(fix: FixCase): FixCase {
  const passing = new Set(fix.patched[0].tests.filter(({ outcome }) => outcome === 'passed').map(({ id }) => id));
  const asFault: Change = (run) => {
    const mended = new Set(run.tests.filter((test) => passing.has(test.id) && unreachableOf(test)));
    if (mended.size === 0) return run;
    const tests = run.tests.map((test): TestResult =>
      mended.has(test) ? { ...test, outcome: 'failed', cause: 'clean' } : test,
    );
    return { ...run, tests, ...(run.reason === 'setup-error' && { passed: false, reason: 'clean' }) };
  };
  return { ...fix, parent: mapRepeats(fix.parent, asFault), original: fix.original && asFault(fix.original) };
}

/** unittest prints a test's docstring beside its outcome, so SWE-bench lists many a test by that line. */
function withDescriptionsResolved(fix: FixCase): FixCase {
  const described = new Map<string, string[]>();
  for (const { id, description } of fix.patched[0].tests) {
    if (description !== undefined) described.set(description, [...(described.get(description) ?? []), id]);
  }
  const failed = new Set(fix.parent[0].tests.filter(({ outcome }) => outcome === 'failed').map(({ id }) => id));
  const resolve = (name: string, wanted: (id: string) => boolean): string[] => {
    const ids = described.get(name.trim()) ?? [name.trim()];
    // Two tests may share a docstring, and each list means those of its own kind.
    return ids.some(wanted) ? ids.filter(wanted) : ids;
  };
  return {
    ...fix,
    namedTargets: fix.namedTargets.flatMap((name) => resolve(name, (id) => failed.has(id))),
    namedGuards: fix.namedGuards?.flatMap((name) => resolve(name, (id) => !failed.has(id))),
  };
}
