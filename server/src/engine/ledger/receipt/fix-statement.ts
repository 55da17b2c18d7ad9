import type { Classification, TestCounts } from '../../test-log/classification';
import type {
  FixCase,
  FixJudgement,
  FixVerdict,
  GateReason,
  Hollow,
  Obstacle,
  PatchFacts,
  RepeatedRuns,
  Stage,
} from '../../fix/judgement';
import type { Hunk } from '../../fix/hunks/hunk';
import { widened } from '../../fix/hunks/select-tests';
import type { Isolation } from '../../fix/outside-effects';
import { judgeFix } from '../../fix/table';
import { sha256 } from '../../text/digest';
import { GATE_VERSION } from '../../version';
import {
  PREDICATE_TYPES,
  STATEMENT_TYPE,
  type GateStatement,
  type Predicate,
  type SignedRun,
  type Statement,
  type StoredFile,
  type SignedArtifact,
} from './statement';

/** Tests that a reader should know of. A list that would be empty is left out. */
export type NotedTests = {
  readonly [
    List in 'changed_expectations' | 'rewritten' | 'renamed' | 'edited' | 'old_failures' | 'shared_errors' | 'unloaded'
  ]?: readonly string[];
};

export interface FixPredicate extends Predicate, NotedTests {
  readonly verdict: FixVerdict;
  readonly gate_reason: GateReason;
  readonly stage: Stage;
  readonly runs: Readonly<Record<string, FixRun>>;
  readonly command: readonly string[];
  readonly targets: readonly string[];
  readonly regressions: readonly string[];
  readonly compared: FixJudgement['compared'];
  readonly basis: Basis;
}

export type FixRun = SignedRun & RunFiles & { readonly runner: string; readonly counts: TestCounts };

/** What a run left behind. From this alone a regrade can read the run again. */
export interface RunFiles {
  readonly exit_code: number;
  readonly log_sha256: string;
  readonly env_sha256?: string;
  /** `null` when a JUnit report was expected and the run wrote none. */
  readonly report_sha256?: string | null;
  /** For a repeat that was narrowed to the tests that decide, their ids. */
  readonly selected?: readonly string[];
}

/** What the verdict rests on besides the logs. A regrade carries it over. */
export interface Basis {
  readonly named_targets: readonly string[];
  /** The targets are a benchmark's FAIL_TO_PASS, and the guards its PASS_TO_PASS. */
  readonly listed_targets?: boolean;
  readonly named_guards?: readonly string[];
  readonly patch?: PatchFacts;
  readonly ends_well_in_time?: boolean;
  readonly notes: readonly string[];
  readonly setup?: string;
  readonly patch_sha256?: string;
  /** The changed files whose text the stored patch leaves out. `why` can follow "since". */
  readonly withheld_files?: readonly { readonly path: string; readonly why: string }[];
  /** A secret in the stored patch was masked, so it may no longer apply. */
  readonly patch_masked?: boolean;
  /** Absent from another pipeline's records, and from the receipts of 0.1, whose tests ran in no sandbox. */
  readonly isolation?: Isolation;
  readonly environment_drift?: string;
  readonly obstacle?: Obstacle;
  /** Absent unless the tests verified the patch, and with `--no-hunks`. */
  readonly hunks?: readonly Hunk[];
  /** With `hunks`, the `textDigest` of each changed text file, by which an editor knows that the marks still hold. */
  readonly texts?: readonly { readonly path: string; readonly sha256: string }[];
  readonly hollow?: Hollow;
  /** Present when another pipeline made the runs. The digest covers its verdict, exit codes and logs. */
  readonly record?: { readonly id: string; readonly sha256: string };
}

export interface FixClaim {
  readonly title: string;
  readonly subject: readonly SignedArtifact[];
  readonly command: readonly string[];
  readonly basis: Basis;
  readonly recordedAt: string;
}

export interface ObservedRun {
  /** `parent` and `patched`, their repeats such as `parent-2`, `original`, `old-tests` or `reference`. */
  readonly name: string;
  readonly files: RunFiles;
  readonly classification: Classification;
}

export const MOST_NAMES = 1000;

/** It takes runs and no verdict, so nothing can be signed that the table did not decide. */
export function fixStatement(
  claim: FixClaim,
  runs: readonly ObservedRun[],
  supersedes: string | null = null,
): GateStatement<FixPredicate> {
  const judgement = judgeFix(fixCaseOf(claim.basis, runs));
  const statement: Statement<FixPredicate> = {
    _type: STATEMENT_TYPE,
    subject: claim.subject,
    predicateType: PREDICATE_TYPES.fix,
    predicate: {
      title: claim.title,
      verdict: judgement.verdict,
      gate_reason: judgement.gateReason,
      stage: judgement.stage,
      detail: judgement.detail,
      gate_version: GATE_VERSION,
      recorded_at: claim.recordedAt,
      command: claim.command,
      targets: judgement.targets.slice(0, MOST_NAMES),
      regressions: judgement.regressions.slice(0, MOST_NAMES),
      ...notedTests(judgement),
      compared: judgement.compared,
      supersedes,
      runs: Object.fromEntries(runs.map((run) => [run.name, signedRun(run)])),
      files: filesOf(claim.basis, runs),
      basis: claim.basis,
    },
  };
  return statement as GateStatement<FixPredicate>;
}

export function fixCaseOf(basis: Basis, runs: readonly ObservedRun[]): FixCase {
  const named = (name: string): Classification | undefined => runs.find((run) => run.name === name)?.classification;
  const side = (stage: Stage): RepeatedRuns => {
    const first = named(stage);
    if (!first) throw new Error(`A fix cannot be judged without its ${stage} run.`);
    const repeats = runs
      .filter((run) => run.name.startsWith(`${stage}-`))
      .map(({ files, classification }) =>
        files.selected ? widened(first, classification, files.selected) : classification,
      );
    return [first, ...repeats];
  };
  return {
    parent: side('parent'),
    patched: side('patched'),
    original: named('original'),
    reference: named('reference'),
    oldTests: named('old-tests'),
    namedTargets: basis.named_targets,
    targetsAreListed: basis.listed_targets,
    namedGuards: basis.named_guards,
    patch: basis.patch,
    endsWellInTime: basis.ends_well_in_time,
    isEmptyPatch: basis.patch_sha256 === sha256(''),
    environmentDrift: basis.environment_drift,
    obstacle: basis.obstacle,
    hollow: basis.hollow,
    imported: basis.record !== undefined,
  };
}

/** The name of the run whose log shows the reason. */
export function decidingRun({ gate_reason, stage, runs }: FixPredicate): string {
  const parentTests = gate_reason === 'test-rewritten' ? ['old-tests', 'original'] : [];
  return parentTests.find((name) => name in runs) ?? stage;
}

function notedTests(judgement: FixJudgement): NotedTests {
  const lists: Required<NotedTests> = {
    changed_expectations: judgement.changedExpectations,
    rewritten: judgement.rewritten,
    renamed: judgement.renamed,
    edited: judgement.edited,
    old_failures: judgement.oldFailures,
    shared_errors: judgement.sharedErrors,
    unloaded: judgement.unloaded,
  };
  const filled = Object.entries(lists).filter(([, ids]) => ids.length > 0);
  return Object.fromEntries(filled.map(([name, ids]) => [name, ids.slice(0, MOST_NAMES)]));
}

function signedRun({ files, classification: { passed, reason, runner, counts, lines } }: ObservedRun): FixRun {
  return { ...files, passed, reason, runner, counts, lines };
}

function filesOf(basis: Basis, runs: readonly ObservedRun[]): StoredFile[] {
  const distinct = (type: StoredFile['type'], digests: readonly (string | null | undefined)[]): StoredFile[] =>
    [...new Set(digests)].flatMap((digest) => (digest ? [{ sha256: digest, type }] : [])).sort(byDigest);
  const ofRuns = (field: Exclude<keyof RunFiles, 'exit_code' | 'selected'>) => runs.map((run) => run.files[field]);
  return [
    ...distinct('patch', [basis.patch_sha256]),
    ...distinct('log', ofRuns('log_sha256')),
    ...distinct('xml', ofRuns('report_sha256')),
    ...distinct('json', ofRuns('env_sha256')),
  ];
}

function byDigest(a: StoredFile, b: StoredFile): number {
  return a.sha256 < b.sha256 ? -1 : 1;
}
