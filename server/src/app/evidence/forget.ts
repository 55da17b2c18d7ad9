import { rm } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { causeOf, displayPath } from '../../host/files/paths';
import { requireKnownFormat } from '../../host/ledger/format';
import type { Ledger } from '../../host/ledger/layout';
import { namesIn } from '../../host/ledger/read';
import { listReceipts } from '../ledger/list-receipts';

export interface RecordFolder {
  readonly ledger: Ledger;
  /** It holds the records of one collector or rehearsal. */
  readonly folder: string;
}

/** Removes the records that no receipt signs, and counts those that stay. */
export async function forgetRecords(places: readonly RecordFolder[]): Promise<{ forgotten: number; signed: number }> {
  const counts = { forgotten: 0, signed: 0 };
  for (const { ledger, folder } of places) {
    const records = namesIn(folder).filter((name) => name.endsWith('.json'));
    if (records.length === 0) continue;
    requireKnownFormat(ledger);
    // A record is named after its time, and its receipt gives the same one.
    const times = (await listReceipts(ledger, [])).receipts.map(({ recordedAt }) => recordedAt.replaceAll(':', ''));
    const unsigned = records.filter((name) => !times.some((time) => name.startsWith(time)));
    try {
      // Oldest first, so that an interruption never leaves an older verdict in place of the newest.
      for (const name of unsigned) await rm(path.join(folder, name));
      // A rehearsal keeps the contents of changed files beside its records.
      if (unsigned.length === records.length) await rm(folder, { recursive: true });
    } catch (error) {
      throw new UndecidedError(`Cannot remove the records in ${displayPath(folder)}: ${causeOf(error)}.`);
    }
    counts.forgotten += unsigned.length;
    counts.signed += records.length - unsigned.length;
  }
  return counts;
}
