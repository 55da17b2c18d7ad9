import { rm } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { causeOf, displayPath } from '../../host/files/paths';
import { requireKnownFormat } from '../../host/ledger/format';
import type { Ledger } from '../../host/ledger/layout';
import { namesIn } from '../../host/ledger/read';

export interface RecordFolder {
  readonly ledger: Ledger;
  /** It holds the records of one collector or rehearsal. */
  readonly folder: string;
}

/**
 * Removes every record, and counts them. One that stayed would become the newest, and bring back a verdict that was
 * superseded. Receipts stay, and hold their own copy of what they sign.
 */
export async function forgetRecords(places: readonly RecordFolder[]): Promise<number> {
  let forgotten = 0;
  for (const { ledger, folder } of places) {
    const records = namesIn(folder).filter((name) => name.endsWith('.json'));
    if (records.length === 0) continue;
    requireKnownFormat(ledger);
    try {
      // Oldest first, so that an interruption never leaves an older verdict in place of the newest.
      for (const name of records) await rm(path.join(folder, name));
      await rm(folder, { recursive: true });
    } catch (error) {
      throw new UndecidedError(`Cannot remove the records in ${displayPath(folder)}: ${causeOf(error)}.`);
    }
    forgotten += records.length;
  }
  return forgotten;
}
