import type { Doubt, TestOutcome, TestResult } from './classification';

type Failed = Extract<TestOutcome, { outcome: 'failed' }>;

const PRECEDENCE = ['passed', 'skipped', 'passed-on-retry', 'failed'];

export function worse(a: TestOutcome, b: TestOutcome): boolean {
  const severity = (test: TestOutcome): number =>
    PRECEDENCE.indexOf(test.outcome) + Number(test.outcome === 'failed' && test.cause === 'clean');
  return severity(a) > severity(b);
}

/** What a log says of its tests beyond one outcome for each id. Runners print these parts far from each other. */
export class TestDetails {
  readonly descriptions = new Map<string, string>();
  /** By a test's id, or by its file's. The empty key stands for every test. */
  readonly doubts = new Map<string, Doubt>();
  private readonly listed = new Map<string, TestOutcome['outcome'][]>();
  private readonly reports = new Map<string, { readonly failed: Failed; readonly row: string | undefined }[]>();

  list(id: string, outcome: TestOutcome['outcome']): void {
    append(this.listed, id, outcome);
  }

  report(id: string, failed: Failed, row: string | undefined): void {
    append(this.reports, id, { failed, row });
  }

  absorb(other: TestDetails): void {
    for (const [id, description] of other.descriptions) this.descriptions.set(id, description);
    for (const [id, doubt] of other.doubts) this.doubts.set(id, doubt);
    for (const [id, outcomes] of other.listed) for (const outcome of outcomes) this.list(id, outcome);
    for (const [id, reports] of other.reports) for (const report of reports) append(this.reports, id, report);
  }

  addTo(result: TestResult): TestResult {
    const { id } = result;
    const description = this.descriptions.get(id);
    const namesakes = this.namesakesOf(result);
    const known = { ...(description !== undefined && { description }), ...(namesakes && { namesakes }) };
    if (result.outcome !== 'failed') {
      const doubt = this.doubts.get(id) ?? this.doubts.get(id.split('::', 1)[0] ?? '') ?? this.doubts.get('');
      return { ...result, ...known, ...(doubt && { doubt }) };
    }
    const reports = this.reports.get(id) ?? [];
    const failure = [...new Set(reports.map(({ failed }) => failed.failure))].join('\n');
    const rows = reports.some(({ row }) => row) && reports.map(({ failed, row = '' }) => ({ ...failed, label: row }));
    return { ...result, ...known, ...(failure !== '' && { failure }), ...(rows && { rows }) };
  }

  /** Reports come in the order of the list. */
  private namesakesOf(result: TestResult): TestOutcome[] | undefined {
    const outcomes = this.listed.get(result.id) ?? [];
    if (outcomes.length < 2 || outcomes.includes('failed') !== (result.outcome === 'failed')) return undefined;
    const reports = this.reports.get(result.id) ?? [];
    const cause = result.outcome === 'failed' ? result.cause : 'clean';
    let next = 0;
    return outcomes.map((outcome) =>
      outcome === 'failed' ? (reports[next++]?.failed ?? { outcome, cause }) : { outcome },
    );
  }
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
