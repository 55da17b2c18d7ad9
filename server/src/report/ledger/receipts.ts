import type { Hunk } from '../../engine/fix/hunks/hunk';
import type { DamagedFile, ReceiptListing, ListedReceipt } from '../../engine/ledger/contents';
import type { SignatureState } from '../../engine/ledger/receipt/envelope';
import type { CheckedReceipt, Regrade, Verification } from '../../engine/ledger/findings';
import type { Statement } from '../../engine/ledger/receipt/statement';
import { shorten } from '../../engine/text/printable';
import { hunkLines } from '../fix/verdict';
import { plural, printable, type Paint } from '../terminal';
import { verdictTone } from '../verdict-tone';

/** Words a path for the reader. */
type Show = (file: string) => string;

const SIGNATURES: Readonly<Record<SignatureState, string>> = {
  verified: 'signed',
  invalid: 'EDITED',
  untrusted: 'unknown key',
  unsigned: 'unsigned',
};

export function listingJson({ receipts, damaged }: ReceiptListing, show: Show): object {
  const retracted = receipts.filter((receipt) => receipt.quarantine).length;
  return {
    standing: receipts.length - retracted,
    retracted,
    receipts: receipts.map((receipt) => ({
      id: receipt.id,
      path: show(receipt.file),
      kind: receipt.kind,
      subject: receipt.subject,
      verdict: receipt.verdict,
      gate_reason: receipt.gateReason || null,
      recorded_at: receipt.recordedAt,
      signature: receipt.signature,
      quarantined: receipt.quarantine !== undefined,
      explanation: receipt.quarantine?.explanation ?? null,
      supersedes: receipt.supersedes ?? null,
      superseded_by: receipt.supersededBy ?? null,
    })),
    damaged: damageJson(damaged, show),
  };
}

export function listingText({ receipts, damaged }: ReceiptListing, show: Show, paint: Paint): string {
  const retracted = receipts.filter((receipt) => receipt.quarantine).length;
  const header = ['ID', 'TIME (UTC)', 'KIND', 'VERDICT', 'REASON', 'SIGNATURE', 'SUBJECT'];
  const rows = receipts.map(rowOf);
  const widths = header.map((title, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), title.length),
  );
  const line = (cells: readonly string[]): string =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  return [
    ...(rows.length > 0 ? [paint('strong', line(header))] : []),
    ...rows.map((row, at) => (receipts[at]?.quarantine ? paint('quiet', line(row)) : line(row))),
    ...damageLines(damaged, show, paint),
    `${plural(receipts.length - retracted, 'standing receipt')}, ${retracted} retracted` +
      `${damaged.length > 0 ? `, ${plural(damaged.length, 'damaged file')}` : ''}.`,
  ].join('\n');
}

export function verificationJson({ receipts, damaged }: Verification, show: Show): object {
  const failed = receipts.filter((receipt) => receipt.problems.length > 0).length;
  return {
    verified: receipts.length - failed,
    failed,
    receipts: receipts.map(({ file, problems, signed, logsChecked, quarantined }) => ({
      path: show(file),
      verified: problems.length === 0,
      problems,
      ...(signed && { id: signed.id, verdict: signed.verdict, gate_reason: signed.gateReason }),
      logs_checked: logsChecked,
      quarantined,
    })),
    damaged: damageJson(damaged, show),
  };
}

export function verificationText({ receipts, damaged }: Verification, show: Show, paint: Paint): string {
  const failed = receipts.filter((receipt) => receipt.problems.length > 0).length;
  return [
    ...receipts.map((receipt) => checkedLine(receipt, show, paint)),
    ...damageLines(damaged, show, paint),
    `${receipts.length - failed} of ${plural(receipts.length, 'receipt')} verified` +
      `${damaged.length > 0 ? `, and the ledger has ${plural(damaged.length, 'fault')}` : ''}.`,
  ].join('\n');
}

/** Nothing is shown of a receipt that no trusted key signed. */
export function receiptText(
  checked: CheckedReceipt,
  statement: Statement | undefined,
  hunks: readonly Hunk[],
  show: Show,
  paint: Paint,
): string {
  const heading = checkedLine(checked, show, paint);
  if (!statement) return heading;
  const { title, detail, recorded_at, gate_version, runs, supersedes } = statement.predicate;
  const facts = [
    ['Of', title],
    ['Says', detail],
    ['Recorded', `${recorded_at} by gateproof ${gate_version}`],
    ...statement.subject.map(({ name, digest }) => ['Subject', `${name} (${Object.entries(digest).flat().join(' ')})`]),
    ...Object.entries(runs).map(([name, run]) => ['Run', `${name}: exit ${run.exit_code}, ${run.reason}`]),
    ...(supersedes === null ? [] : [['Replaces', supersedes]]),
  ];
  const lines = facts.map(([label, value = '']) => `  ${paint('quiet', `${label}:`.padEnd(9))} ${printable(value)}`);
  return [heading, ...lines, '', ...hunkLines(hunks, paint)].join('\n').trimEnd();
}

export function regradeJson({ kept, changed, skipped }: Regrade, dryRun: boolean, show: Show): object {
  return {
    kept,
    changed: changed.map(({ id, from, to, gateReason, explanation, receipt, quarantine }) => ({
      id,
      from,
      to,
      gate_reason: gateReason,
      explanation,
      ...(receipt && quarantine && { receipt: show(receipt), quarantine: show(quarantine) }),
    })),
    skipped: skipped.map(({ where, why }) => ({ path: where, why })),
    dry_run: dryRun,
  };
}

export function regradeText({ kept, changed, skipped }: Regrade, dryRun: boolean, paint: Paint): string {
  const moved = dryRun ? 'would be quarantined and superseded' : 'quarantined and superseded';
  return [
    ...changed.map(
      ({ id, from, to, gateReason }) =>
        `${printable(id)}: ${printable(from)} -> ${paint(verdictTone(to), to)} (${gateReason})`,
    ),
    ...skipped.map(({ where, why }) => `${paint('bad', 'not regraded')} ${printable(`${where}: ${why}`)}.`),
    `${kept.length} kept, ${changed.length} ${moved}${skipped.length > 0 ? `, ${skipped.length} not regraded` : ''}.`,
  ].join('\n');
}

function rowOf(receipt: ListedReceipt): string[] {
  const { id, recordedAt, kind, verdict, gateReason, signature, subject, quarantine } = receipt;
  const time = recordedAt.slice(0, 19).replace('T', ' ');
  const retraction = quarantine ? `  (retracted: now ${quarantine.to})` : '';
  const cells = [id, time, kind, verdict, gateReason || '-', SIGNATURES[signature]].map((cell) => shorten(cell, 70));
  return [...cells, shorten(subject + retraction, 300)].map(printable);
}

function checkedLine(
  { file, problems, signed, logsChecked, quarantined }: CheckedReceipt,
  show: Show,
  paint: Paint,
): string {
  if (!signed || problems.length > 0)
    return `${paint('bad', 'FAILED')} ${printable(`${show(file)}: ${problems.join('; ')}`)}.`;
  const remarks = [
    ...(quarantined ? [', since retracted'] : []),
    ...(logsChecked ? [] : [' (signature only: no ledger is here to check its logs)']),
  ];
  return `${paint('good', 'ok')} ${printable(`${show(file)}: ${signed.verdict} (${signed.gateReason})`)}${remarks.join('')}`;
}

function damageLines(damaged: readonly DamagedFile[], show: Show, paint: Paint): string[] {
  return damaged.map(({ file, why }) => `${paint('bad', 'DAMAGED')} ${printable(`${show(file)}: ${why}`)}.`);
}

function damageJson(damaged: readonly DamagedFile[], show: Show): object[] {
  return damaged.map(({ file, why }) => ({ path: show(file), why }));
}
