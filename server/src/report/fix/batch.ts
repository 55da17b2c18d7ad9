import { hunkPlace } from '../../engine/fix/hunks/hunk';
import type { FixVerdict, UnjudgedReason } from '../../engine/fix/judgement';
import { FIX_REASONS } from '../../engine/fix/reasons';
import { listed } from '../../engine/fix/test-ids';
import { printable, type Paint } from '../terminal';
import { verdictTone } from '../verdict-tone';
import { fixJson, type FixReport } from './verdict';

/** A claim that got no runs and no receipt. */
export interface Unjudged {
  readonly reason: UnjudgedReason;
  readonly detail: string;
}

export type ClaimReport = { readonly id: string; readonly line: number } & (FixReport | Unjudged);

const VERDICTS: readonly FixVerdict[] = ['verified', 'falsified', 'indeterminate'];

export function verdictOf(claim: ClaimReport): FixVerdict {
  return 'predicate' in claim ? claim.predicate.verdict : 'indeterminate';
}

export function unjudgedJson({ reason, detail }: Unjudged): object {
  const nothing = { targets: [], regressions: [], hunks: [], compared: 'whole-runs', notes: [], log: null, runs: {} };
  return { verdict: 'indeterminate', gate_reason: reason, stage: 'patched', receipt: null, detail, ...nothing };
}

export function unjudgedText(unjudged: Unjudged, paint: Paint): string {
  const head = `${paint('undecided', 'indeterminate')} (${unjudged.reason}): ${printable(unjudged.detail)}`;
  return [head, ...unjudgedRemarks(unjudged)].join('\n');
}

/** The other reasons' details say what to do. */
export function unjudgedRemarks({ reason }: Unjudged): string[] {
  return reason === 'sandbox-failed' ? [FIX_REASONS[reason].remedy] : [];
}

export function batchJson(claims: readonly ClaimReport[]): object {
  const fixes = claims.map((claim) => ({
    id: claim.id,
    line: claim.line,
    ...('predicate' in claim ? fixJson(claim) : unjudgedJson(claim)),
  }));
  return { fixes, ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, countOf(claims, verdict)])) };
}

export function progressText(claim: ClaimReport, done: number, total: number): string {
  return `[${done}/${total}] ${printable(claim.id)}: ${verdictOf(claim)} (${reasonOf(claim)})`;
}

export function batchText(claims: readonly ClaimReport[], paint: Paint): string {
  const heading = ['claim', 'verdict', 'reason', 'receipt'];
  const rows = claims.map((claim) =>
    [claim.id, verdictOf(claim), reasonOf(claim), 'receipt' in claim ? claim.receipt : '-'].map(printable),
  );
  const widths = heading.map((title, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), title.length),
  );
  const padded = (row: readonly string[]): string[] => row.map((cell, at) => cell.padEnd(widths[at] ?? 0));
  const painted = (row: readonly string[]): string[] =>
    padded(row).map((cell, at) => (at === 1 ? paint(verdictTone(row[1] ?? ''), cell) : cell));
  const remedies = new Set(claims.flatMap((claim) => ('predicate' in claim ? [] : unjudgedRemarks(claim))));
  const details = [...claims.flatMap(detailOf).map(printable), ...remedies];
  return [
    ...[padded(heading), ...rows.map(painted)].map((cells) => cells.join('  ').trimEnd()),
    '',
    ...(details.length > 0 ? [...details, ''] : []),
    `${VERDICTS.map((verdict) => `${countOf(claims, verdict)} ${verdict}`).join(', ')}.`,
  ].join('\n');
}

function detailOf(claim: ClaimReport): string[] {
  const where = claim.id === `line ${claim.line}` ? claim.id : `${claim.id} (line ${claim.line})`;
  if (!('predicate' in claim)) return [`${where}: ${claim.detail}`];
  const { verdict, detail, changed_expectations: changed, basis } = claim.predicate;
  const outside = basis.isolation?.changes?.map(({ path }) => path) ?? [];
  const unneeded = basis.hunks?.filter(({ needed, by }) => needed === false && by.length === 0).map(hunkPlace) ?? [];
  return [
    verdict !== 'verified' && detail,
    unneeded.length > 0 && `No test needs this change: ${listed(unneeded)}.`,
    verdict === 'verified' && changed && `The patch changes what this test expects: ${changed.join(', ')}.`,
    outside.length > 0 && `Without the sandbox, the tests would have changed ${listed(outside)}.`,
  ].flatMap((line) => (line ? `${where}: ${line}` : []));
}

function reasonOf(claim: ClaimReport): string {
  return 'predicate' in claim ? claim.predicate.gate_reason : claim.reason;
}

function countOf(claims: readonly ClaimReport[], verdict: FixVerdict): number {
  return claims.filter((claim) => verdictOf(claim) === verdict).length;
}
