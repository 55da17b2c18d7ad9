import { existsSync } from 'node:fs';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Explanation } from '../../engine/ledger/explanation';
import { storedJson } from '../../engine/ledger/json';
import type { StoredFile } from '../../engine/ledger/receipt/statement';
import { partOf, QUARANTINE_FILES, storedFilePath, storedName, type Ledger } from './layout';
import { chunksOf } from './stored-files';
import { publish, withDraft } from './write';

export interface Retracted {
  readonly id: string;
  readonly holds: 'receipt' | 'record';
  /** Its bytes, unchanged. */
  readonly content: Uint8Array | string;
  /** The stored files that are its evidence. */
  readonly files: readonly StoredFile[];
  /** Where the ledger held it. A record was never there. */
  readonly file?: string;
}

export function quarantineFolder(ledger: Ledger, id: string): string {
  return path.join(partOf(ledger, 'quarantine'), id);
}

/**
 * The folder appears whole, and only then does the receipt leave its old place. Cut off at any point, or run
 * twice at once, this loses nothing, and running it again finishes the move.
 */
export function quarantine(ledger: Ledger, retracted: Retracted, explanation: Explanation): Promise<void> {
  const folder = quarantineFolder(ledger, retracted.id);
  const kept = path.join(folder, QUARANTINE_FILES[retracted.holds]);
  return withDraft(ledger, async (draft) => {
    await mkdir(draft);
    await writeFile(path.join(draft, QUARANTINE_FILES[retracted.holds]), retracted.content, {
      flag: 'wx',
      flush: true,
    });
    await writeFile(path.join(draft, QUARANTINE_FILES.explanation), storedJson(explanation), {
      flag: 'wx',
      flush: true,
    });
    for (const file of retracted.files) {
      await writeFile(path.join(draft, storedName(file)), chunksOf(storedFilePath(ledger, file)), {
        flag: 'wx',
        flush: true,
      });
    }
    await publish(draft, folder).catch(async (error: unknown) => {
      if (!existsSync(kept)) throw error;
      // Whatever is there already, the copy that outlives the original must be a good one.
      await publish(path.join(draft, path.basename(kept)), kept);
    });
    if (retracted.file === undefined) return;
    for (const made of [folder, path.dirname(folder), ledger.dir]) await flushFolder(made);
    await rm(retracted.file, { force: true });
  });
}

/** Makes a rename last through a power cut. Windows cannot open a folder, and does not need to. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
