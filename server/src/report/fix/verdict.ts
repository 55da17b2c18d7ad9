import {
  decidingRun,
  type FixPredicate,
  type FixRun,
  type NotedTests,
} from '../../engine/ledger/receipt/fix-statement';
import { hunkPlace, hunksSummary, needPhrase, type Hunk } from '../../engine/fix/hunks/hunk';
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
const MOST_HUNKS_SHOWN = 40;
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
    hunks: basis.hunks ?? [],
    hollow: basis.hollow ?? null,
    notes: basis.notes,
    log,
    runs,
  };
}

export function fixText({ predicate, receipt, log }: FixReport, paint: Paint): string {
  const { verdict, gate_reason, detail, runs, basis } = predicate;
  const stage = decidingRun(predicate);
  const width = Math.max(...Object.keys(runs).map((name) => name.length));
  const lines = verdict === 'verified' ? [] : (runs[stage]?.lines ?? []);
  return [
    `${paint(verdictTone(verdict), verdict)} (${gate_reason}): ${printable(detail)}`,
    '',
    ...Object.entries(runs).map(([name, run]) => `  ${name.padEnd(width)}  ${runText(run)}`),
    '',
    ...lines.map(({ line, text }) => `  ${paint('quiet', `${stage}:${line} |`)} ${printable(text)}`),
    ...(lines.length > 0 ? [''] : []),
    ...hunkLines(basis.hunks ?? [], paint),
    ...remarksOn(predicate),
    ...(verdict === 'verified' ? [] : [`Log:     ${printable(log)}`]),
    `Receipt: ${printable(receipt)}`,
  ].join('\n');
}

/** What a reader should know besides the verdict, a printable line each. An item of a list is indented. */
export function remarksOn(predicate: FixPredicate): string[] {
  const { verdict, gate_reason, basis, compared } = predicate;
  const remedy = gate_reason === 'coverage-gate' ? NO_FAILING_TEST : REASONS[gate_reason].remedy;
  const wholeRuns = compared === 'whole-runs' && verdict !== 'indeterminate';
  return [
    ...(wholeRuns ? ['The logs do not name every test, so whole runs were compared.'] : []),
    ...NOTED.flatMap(([list, words]) => notedText(predicate, list, words)),
    ...[...basis.notes, ...isolationLines(basis)].map(printable),
    ...(verdict === 'indeterminate' ? [remedy] : []),
    ...(gate_reason === 'missing-dependency'
      ? ['The tests run in a fresh checkout. If they need a file that git ignores, make it there with `--setup`.']
      : []),
  ];
}

/** Of many hunks, those that the targets do not need are shown first. */
export function hunkLines(hunks: readonly Hunk[], paint: Paint): string[] {
  if (hunks.length === 0) return [];
  const ranked = hunks.toSorted((one, other) => Number(one.needed !== false) - Number(other.needed !== false));
  const shown = hunks.length > MOST_HUNKS_SHOWN ? ranked.slice(0, MOST_HUNKS_SHOWN) : hunks;
  const placeOf = (hunk: Hunk): string => printable(hunkPlace(hunk));
  const width = Math.max(...shown.map((hunk) => placeOf(hunk).length));
  const markOf = (hunk: Hunk): string => (hunk.needed ? needPhrase(hunk) : paint('undecided', needPhrase(hunk)));
  return [
    hunksSummary(hunks),
    ...shown.map((hunk) => `  ${placeOf(hunk).padEnd(width)}  ${markOf(hunk)}`),
    ...(hunks.length > shown.length ? [`  and ${hunks.length - shown.length} more, which --format json lists`] : []),
    '',
  ];
}

function notedText(predicate: FixPredicate, list: keyof NotedTests, words: string): string[] {
  const ids = predicate[list];
  if (!ids) return [];
  // Where the verdict rests on tests that the patch changed, a reviewer needs every one.
  const namesEach = (list === 'changed_expectations' || list === 'edited') && predicate.verdict === 'verified';
  return namesEach ? [words, ...ids.map((id) => `  ${printable(id)}`)] : [`${words} ${listed(ids)}.`];
}

export function runText({ exit_code, reason, runner, counts, selected }: FixRun): string {
  const tally = [
    `${counts.passed} passed`,
    `${counts.failed} failed`,
    ...(counts.errors > 0 ? [plural(counts.errors, 'error')] : []),
    ...(counts.skipped > 0 ? [`${counts.skipped} skipped`] : []),
  ];
  return `exit ${exit_code}  ${reason}${runner === 'unknown' ? '' : `  (${runner}: ${tally.join(', ')})`}${selected ? ', only the deciding tests' : ''}`;
}
