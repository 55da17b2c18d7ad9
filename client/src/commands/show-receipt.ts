import path from 'node:path';
import { currentEditor, uriFrom } from '../documents';
import type { Services } from '../services';

/** Shows what a receipt signs. The payload of one that does not verify is not shown, since anyone could have written it. */
export async function showReceipt({ server, model, reports }: Services, argument: unknown): Promise<void> {
  const uri = uriFrom(argument) ?? currentEditor()?.document.uri;
  if (uri?.scheme !== 'file') throw new Error('Open a receipt first.');
  const receipt = await server.request('gateproof/receipt', { uri: uri.toString() });
  if (!receipt.verified) throw new Error(`${path.basename(uri.fsPath)} is not verified: ${receipt.why}.`);
  const retracted = model.receipt(uri.fsPath)?.quarantined ? '\n// A regrade has retracted this verdict.' : '';
  const heading = `// The signature is verified with your key. This is what it signs.${retracted}`;
  await reports.show(`Receipt ${receipt.id}`, `${heading}\n${receipt.payload}`, 'jsonc');
}
