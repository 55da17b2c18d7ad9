import path from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type CodeLens } from 'vscode-languageserver/node';
import { differsFromDisk, isQuarantined } from '../../app/evidence/editor';
import { COMMANDS } from '../../protocol/names';
import type { ResultOf } from '../../protocol/requests';
import { printable } from '../../report/terminal';
import { fileOf } from '../workspace';
import type { Keys } from './keys';

const ENVELOPE = /^\s*\{/;
const IN_TOTO = '"application/vnd.in-toto+json"';

export async function decode(file: string, keys: Keys): Promise<ResultOf<'gateproof/receipt'>> {
  const { decodeReceipt } = await import('../../app/ledger/list-receipts');
  return decodeReceipt(file, keys.trusted());
}

/** An envelope is unreadable base64, so its first line says whether it verifies, and offers what it signs. */
export async function receiptLenses(document: TextDocument, keys: Keys): Promise<CodeLens[]> {
  const file = fileOf(document.uri);
  const text = document.getText();
  if (!file?.toLowerCase().endsWith('.json') || !ENVELOPE.test(text) || !text.includes(IN_TOTO)) return [];
  const lens = (title: string, command = ''): CodeLens => ({
    range: Range.create(0, 0, 0, 0),
    command: { title, command, arguments: [document.uri] },
  });
  if (differsFromDisk(file, text)) return [lens('○ edited, so its signature is not checked')];
  const receipt = await decode(file, keys);
  if (!receipt.verified) return [lens(`✗ not verified: ${plain(receipt.why)}`)];
  const { verifyReceipts } = await import('../../app/ledger/verify-receipts');
  const checked = await verifyReceipts({ cwd: path.dirname(file), files: [file], trusted: keys.trusted() });
  const [fault] = checked.receipts.flatMap(({ problems }) => problems);
  if (fault !== undefined) return [lens(`✗ invalid: ${plain(fault)}`)];
  return [
    lens(isQuarantined(file) ? '○ retracted by a regrade · signature verified' : '✓ signature verified'),
    lens('Show Payload', COMMANDS.showReceipt),
    lens('Show Evidence', COMMANDS.showEvidence),
  ];
}

/** A CodeLens would draw `$(name)` as an icon. */
function plain(text: string): string {
  return printable(text).replaceAll('$(', '$ (');
}
