import type { Command } from 'commander';
import { writeReport, type WrittenReport } from '../../app/evidence/report';
import { plural, printable } from '../../report/terminal';
import { EXIT } from '../exit-codes';
import { collect, formatOption, ledgerOption } from '../options';
import { printJson, printNote, printText } from '../output';

interface ReportOptions {
  readonly out: string;
  readonly ledger?: string;
  readonly publicKey?: readonly string[];
  readonly format: 'text' | 'json';
}

export function register(program: Command): void {
  program
    .command('report')
    .description('write the recorded evidence as one self-contained HTML page')
    .requiredOption('--out <file>', 'the page to write')
    .addOption(ledgerOption())
    .option('--public-key <file>', 'a key whose signatures count (repeatable; default: your own)', collect)
    .addOption(formatOption())
    .action(report);
}

async function report({ out, ledger, publicKey, format }: ReportOptions): Promise<void> {
  const written = await writeReport({ cwd: process.cwd(), out, ledger, publicKeys: publicKey });
  if (format === 'json') printJson(written);
  else printText(describe(written));
  for (const problem of written.problems) printNote(`gateproof: ${printable(problem)}`);
  const empty = written.collectors.recorded + written.rehearsals.recorded + written.receipts.total === 0;
  if (empty)
    printNote('gateproof: No evidence is recorded here. Run gateproof rehearse, probe, gate or verify-fix first.');
  process.exitCode = empty || written.problems.length > 0 ? EXIT.undecided : EXIT.ok;
}

function describe({ path, collectors, rehearsals, receipts }: WrittenReport): string {
  const withParts = (whole: string, parts: Readonly<Record<string, number>>): string => {
    const present = Object.entries(parts).flatMap(([name, total]) => (total > 0 ? [`${total} ${name}`] : []));
    return present.length > 0 ? `${whole} (${present.join(', ')})` : whole;
  };
  const unprobed = collectors.total - collectors.recorded;
  const unverified = receipts.total - receipts.verified;
  const ofCollectors = withParts(plural(collectors.total, 'collector'), {
    stale: collectors.stale,
    'not probed': unprobed,
  });
  const ofReceipts = withParts(plural(receipts.total, 'receipt'), {
    retracted: receipts.retracted,
    'not verified': unverified,
  });
  const ofRehearsals = withParts(plural(rehearsals.total, 'rehearsal'), {
    stale: rehearsals.stale,
    'not run': rehearsals.total - rehearsals.recorded,
  });
  return `Wrote ${printable(path)}: ${[...(rehearsals.total > 0 ? [ofRehearsals] : []), ofCollectors, ofReceipts].join(', ')}.`;
}
