import path from 'node:path';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import { isRestored, unrestored, type Settled } from '../../engine/evidence/real-changes';
import { sha256 } from '../../engine/text/digest';
import { statIfPresent } from '../../host/files/paths';
import { evidenceFolder, type Ledger } from '../../host/ledger/layout';
import { readBounded } from '../../host/ledger/read';
import { writeWhole } from '../../host/ledger/write';
import { toStoredPath } from '../ledger/stored-paths';
import { fileState } from './file-state';

/** Where a collector's records may lie. */
interface Place {
  readonly collector: string;
  readonly ledgers: readonly Ledger[];
}

/** For a ledger that cannot be written. */
const remembered = new Map<string, string>();

/**
 * Which real changes need no more attention. A file that has its old bytes now is noted as settled, since its next
 * change is no longer that run's doing. `history` is newest first.
 */
export async function settleRestored(place: Place, history: readonly SubjectEvidence[]): Promise<Settled> {
  const settled = new Map(unrestored(history).map(({ path: file }) => [file, settledAt(place, file)]));
  const recordedAt = history[0]?.recordedAt ?? '';
  for (const change of unrestored(history, settled)) {
    if (!isRestored(change, await fileState(change.path))) continue;
    settled.set(change.path, recordedAt);
    await settle(place, change.path, recordedAt).catch(() => undefined);
  }
  return settled;
}

/** Notes beside the collector's records that its changes to this file are dealt with, up to the record of this time. */
export async function settle({ collector, ledgers }: Place, file: string, recordedAt: string): Promise<void> {
  remembered.set(`${collector}\0${file}`, recordedAt);
  for (const ledger of ledgers) {
    const note = noteOf(collector, ledger, file);
    if (statIfPresent(path.dirname(note))) await writeWhole(ledger, note, recordedAt);
  }
}

function settledAt({ collector, ledgers }: Place, file: string): string {
  const notes = ledgers.map((ledger) => readBounded(noteOf(collector, ledger, file)));
  const times = notes.flatMap((note) => (note.ok ? Buffer.from(note.value).toString().trim() : []));
  const known = [...times.filter((time) => Date.parse(time) > 0), remembered.get(`${collector}\0${file}`) ?? ''];
  return known.sort().at(-1) ?? '';
}

function noteOf(collector: string, ledger: Ledger, file: string): string {
  const name = `settled-${sha256(toStoredPath(ledger, file)).slice(0, 16)}`;
  return path.join(evidenceFolder(ledger, toStoredPath(ledger, collector)), name);
}
