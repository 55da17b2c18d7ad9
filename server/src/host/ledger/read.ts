import { readdirSync, readFileSync, statSync } from 'node:fs';
import { UndecidedError } from '../../engine/errors';
import { MAX_RECEIPT_BYTES } from '../../engine/ledger/receipt/envelope';
import { problem, success, type Result } from '../../engine/result';
import { causeOf, displayPath, errorCode } from '../files/paths';

/** Nothing but a log is larger than a receipt may be. */
export function readBounded(file: string): Result<Uint8Array> {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return problem('it is not a plain file');
    if (stats.size > MAX_RECEIPT_BYTES) return problem(`it is larger than the limit of ${MAX_RECEIPT_BYTES >> 20} MB`);
    return success(readFileSync(file));
  } catch (error) {
    return problem(causeOf(error));
  }
}

/** Sorted, and without the hidden files that systems and editors leave about. An absent folder is empty. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
    throw new UndecidedError(`Cannot read the ledger's ${displayPath(folder)}: ${causeOf(error)}.`);
  }
}
