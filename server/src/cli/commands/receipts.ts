import type { Command } from 'commander';
import { UsageError } from '../../engine/errors';
import { generateKey, ownPublicKeys, readPublicKeys } from '../../app/ledger/keys';
import { listReceipts } from '../../app/ledger/list-receipts';
import { locateExistingLedger } from '../../app/ledger/locate';
import { showReceipt } from '../../app/ledger/show-receipt';
import { verifyReceipts } from '../../app/ledger/verify-receipts';
import { regrade } from '../../app/ledger/regrade/regrade';
import { pathsFrom } from '../../app/show-path';
import {
  listingJson,
  listingText,
  receiptText,
  regradeJson,
  regradeText,
  verificationJson,
  verificationText,
} from '../../report/ledger/receipts';
import { printable } from '../../report/terminal';
import { EXIT, worstExit } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import { collect, formatOption, keyOption, ledgerOption } from '../options';
import { paintFor, printJson, printNote, printText } from '../output';

interface Options {
  readonly key?: string;
  readonly ledger?: string;
  readonly publicKey?: readonly string[];
  readonly from?: string;
  readonly dryRun?: boolean;
  readonly format: 'text' | 'json';
}

const shown = (file: string): string => pathsFrom(process.cwd())(file);

export function register(program: Command): void {
  const receipts = program.command('receipts').description('make a key; verify, list, show or regrade receipts');
  receipts
    .command('keygen')
    .description('write an Ed25519 key, and its public half to the same name with .pub')
    .addOption(keyOption())
    .addOption(formatOption())
    .action(keygen);
  receipts
    .command('verify')
    .description('check signatures, and stored logs against their digests')
    .argument('[file...]', 'receipts (default: the whole ledger)')
    .option('--public-key <file>', 'a key to trust (required, repeatable)', collect)
    .addOption(ledgerOption())
    .addOption(formatOption())
    .action(verify);
  receipts
    .command('list')
    .description('list the receipts, and count those that were retracted')
    .option('--public-key <file>', 'a key to trust besides your own (repeatable)', collect)
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption())
    .action(list);
  receipts
    .command('show')
    .description('verify one receipt, and print what it says')
    .argument('<receipt>', 'its id, the start of that, or its file')
    .option('--public-key <file>', 'a key to trust besides your own (repeatable)', collect)
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption())
    .action(show);
  receipts
    .command('regrade')
    .description('judge every receipt again from its stored logs')
    .option('--from <records.jsonl>', "regrade another pipeline's verdicts into the ledger")
    .option('--dry-run', 'say what would change, and write nothing')
    .option('--public-key <file>', 'a key to trust besides the signing key (repeatable)', collect)
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption())
    .action(runRegrade);
}

async function keygen({ key, format }: Options): Promise<void> {
  const { keyFile, publicKeyFile, keyId, inRepository } = await generateKey(process.cwd(), key);
  const [secret, shared] = [shown(keyFile), shown(publicKeyFile)];
  if (format === 'json') printJson({ key: secret, public_key: shared, keyid: keyId });
  else printText(`Private key: ${printable(secret)}\nPublic key:  ${printable(shared)}\nKey id:      ${keyId}`);
  if (inRepository) printNote('The private key lies in a git work tree. Move it out, so that it is never committed.');
}

async function verify(files: string[], { publicKey = [], ledger, format }: Options): Promise<void> {
  const cwd = process.cwd();
  if (publicKey.length === 0) {
    throw new UsageError(
      'Name the key to trust with --public-key FILE. Yours is signing-key.pem.pub in ~/.config/gateproof.',
    );
  }
  const result = await verifyReceipts({ cwd, ledger, files, trusted: readPublicKeys(cwd, publicKey) });
  if (format === 'json') printJson(verificationJson(result, shown));
  else printText(verificationText(result, shown, paintFor('stdout')));
  const failed = result.damaged.length > 0 || result.receipts.some((receipt) => receipt.problems.length > 0);
  if (failed) process.exitCode = EXIT.failed;
  else if (result.receipts.length === 0) nothingChecked('The ledger holds no receipts, so nothing was verified.');
}

async function list({ publicKey = [], key, ledger, format }: Options): Promise<void> {
  const cwd = process.cwd();
  const trusted = [...ownPublicKeys(cwd, key), ...readPublicKeys(cwd, publicKey)];
  const listing = await listReceipts(locateExistingLedger(cwd, ledger), trusted);
  if (format === 'json') printJson(listingJson(listing, shown));
  else printText(listingText(listing, shown, paintFor('stdout')));
  if (listing.damaged.length > 0) process.exitCode = EXIT.undecided;
}

async function show(name: string, { publicKey = [], key, ledger, format }: Options): Promise<void> {
  const cwd = process.cwd();
  const trusted = [...ownPublicKeys(cwd, key), ...readPublicKeys(cwd, publicKey)];
  const { checked, statement, hunks } = await showReceipt(name, { cwd, ledger, trusted });
  const { file, problems, quarantined } = checked;
  if (format === 'json')
    printJson({ path: shown(file), verified: problems.length === 0, problems, quarantined, statement });
  else printText(receiptText(checked, statement, hunks, shown, paintFor('stdout')));
  if (problems.length > 0) process.exitCode = EXIT.failed;
}

async function runRegrade({ publicKey, format, dryRun = false, ...options }: Options): Promise<void> {
  const result = await regrade({
    ...options,
    dryRun,
    publicKeys: publicKey,
    cwd: process.cwd(),
    signal: interruptSignal(),
  });
  if (format === 'json') printJson(regradeJson(result, dryRun, shown));
  else printText(regradeText(result, dryRun, paintFor('stdout')));
  const { kept, changed, skipped } = result;
  process.exitCode = worstExit(skipped.map((item) => (item.failedVerification ? EXIT.failed : EXIT.undecided)));
  if (kept.length + changed.length + skipped.length === 0) nothingChecked('There was nothing to regrade.');
}

function nothingChecked(message: string): void {
  printNote(message);
  process.exitCode = EXIT.undecided;
}
