import { createReadStream, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { StoredFile } from '../../engine/ledger/receipt/statement';
import { sha256OfFile } from '../files/file-digest';
import { causeOf, errorCode } from '../files/paths';
import { storedFilePath, type Ledger } from './layout';
import { publish, withDraft } from './write';

/** Bytes in memory, or a file of any size. */
export type LogSource = Uint8Array | { readonly file: string };

/** Storing the same bytes again replaces the stored copy, which mends one that was damaged. */
export function storeFile(ledger: Ledger, source: LogSource, type: StoredFile['type']): Promise<StoredFile> {
  return withDraft(ledger, async (draft) => {
    await writeFile(draft, 'file' in source ? chunksOf(source.file) : source, { flag: 'wx', flush: true });
    const stored = { sha256: await sha256OfFile(draft), type };
    await publish(draft, storedFilePath(ledger, stored));
    return stored;
  });
}

/** Opens the file only when it is first read, so that an error always has a listener. */
export async function* chunksOf(file: string): AsyncGenerator<Uint8Array> {
  yield* createReadStream(file) as AsyncIterable<Uint8Array>;
}

/** Words that say what is wrong with a stored file, or nothing when it still has its digest. */
export async function storedFileFault(file: string, expectedSha256: string): Promise<string | undefined> {
  try {
    if (!statSync(file).isFile()) return 'is not a plain file';
    return (await sha256OfFile(file)) === expectedSha256 ? undefined : 'was altered: it no longer matches its digest';
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? 'is missing' : `cannot be read: ${causeOf(error)}`;
  }
}
