import {
  decidingRun,
  type FixPredicate,
  type FixRun,
  type NotedTests,
} from '../../engine/ledger/receipt/fix-statement';
import { FIX_REASONS } from '../../engine/fix/reasons';
import { listed } from '../../engine/fix/test-ids';
import type { ReasonDoc } from '../../engine/reason-doc';
import { RUN_REASONS } from '../../engine/test-log/reasons';
import { plural, printable, type Paint } from '../terminal';
import { verdictTone } from '../verdict-tone';
import { isolationLines } from './isolation';

export interface FixReport {
  readonly predicate: FixPredicate;
  /** Paths as they are to be shown. */
  readonly receipt: string;
  readonly log: string;
}

const REASONS: Readonly<Record<FixPredicate['gate_reason'], ReasonDoc>> = { ...RUN_REASONS, ...FIX_REASONS };
const NO_FAILING_TEST = 'Add a test that fails at the parent.';
// The rewritten tests are in the verdict's own sentence.
const NOTED: readonly (readonly [keyof NotedTests, string])[] = [
  ['changed_expectations', 'The patch changes what this test expects, so check that it is right:'],
  ['edited', 'The patch edits this test, so check that it is no weaker:'],
  ['renamed', 'Gone by this name, but it passes on the patched code:'],
  ['unloaded', 'This new test cannot load without the patch, so it was not seen to fail:'],
  ['old_failures', 'Not a target, and failing on both sides:'],
  ['shared_errors', 'Unable to run on either side:'],
];

export function fixJson({ predicate, receipt, log }: FixReport): object {
  const { verdict, gate_reason, stage, detail, targets, regressions, compared, runs, basis } = predicate;
  return {
    verdict,
    gate_reason,
    stage,
    receipt,
    detail,
    targets,
    regressions,
    rewritten: predicate.rewritten ?? [],
    ...Object.fromEntries(NOTED.map(([list]) => [list, predicate[list] ?? []])),
    compared,
    isolated: basis.isolation?.sandbox ?? false,
    changes: basis.isolation?.changes ?? [],
    requests: basis.isolation?.requests ?? [],
    calls: basis.isolation?.calls ?? [],
    actions: basis.isolation?.actions ?? [],
    withheld_files: basis.withheld_files ?? [],
    hollow: basis.hollow ?? null,
    notes: basis.notes,
    log,
    runs,
  };
}

export function fixText({ predicate, receipt, log }: FixReport, paint: Paint): string {
  const { verdict, gate_reason, detail, runs, basis, compared } = predicate;
  const stage = decidingRun(predicate);
  const width = Math.max(...Object.keys(runs).map((name) => name.length));
  const lines = verdict === 'verified' ? [] : (runs[stage]?.lines ?? []);
  const remedy = gate_reason === 'coverage-gate' ? NO_FAILING_TEST : REASONS[gate_reason].remedy;
  const wholeRuns = compared === 'whole-runs' && verdict !== 'indeterminate';
  return [
    `${paint(verdictTone(verdict), verdict)} (${gate_reason}): ${printable(detail)}`,
    '',
    ...Object.entries(runs).map(([name, run]) => `  ${name.padEnd(width)}  ${runText(run)}`),
    '',
    ...lines.map(({ line, text }) => `  ${paint('quiet', `${stage}:${line} |`)} ${printable(text)}`),
    ...(lines.length > 0 ? [''] : []),
    ...(wholeRuns ? ['The logs do not name every test, so whole runs were compared.'] : []),
    ...NOTED.flatMap(([list, words]) => notedText(predicate, list, words)),
    ...[...basis.notes, ...isolationLines(basis)].map(printable),
    ...(verdict === 'indeterminate' ? [remedy] : []),
    ...(verdict === 'verified' ? [] : [`Log:     ${printable(log)}`]),
    `Receipt: ${printable(receipt)}`,
  ].join('\n');
}

function notedText(predicate: FixPredicate, list: keyof NotedTests, words: string): string[] {
  const ids = predicate[list];
  if (!ids) return [];
  // Where the verdict rests on tests that the patch changed, a reviewer needs every one.
  const namesEach = (list === 'changed_expectations' || list === 'edited') && predicate.verdict === 'verified';
  return namesEach ? [words, ...ids.map((id) => `  ${printable(id)}`)] : [`${words} ${listed(ids)}.`];
}

function runText({ exit_code, reason, runner, counts }: FixRun): string {
  const tally = [
    `${counts.passed} passed`,
    `${counts.failed} failed`,
    ...(counts.errors > 0 ? [plural(counts.errors, 'error')] : []),
    ...(counts.skipped > 0 ? [`${counts.skipped} skipped`] : []),
  ];
  return `exit ${exit_code}  ${reason}${runner === 'unknown' ? '' : `  (${runner}: ${tally.join(', ')})`}`;
}
